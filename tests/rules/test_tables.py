import pytest

from replycheck.rules import RULES
from tests.rules.support import found, make_turn, ungated
from tests.rules.tables import ROWS


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.text)
def test_row(row):
    turn = make_turn(**row.context)
    findings = turn.check(row.text, row.media)
    assert found(findings) == row.expected
    assert findings == ungated(turn, row.text, row.media)


def test_every_local_rule_has_a_faulty_row():
    assert {code for row in ROWS for code, _ in row.expected} == {code for code, rule in RULES.items() if rule.check}
