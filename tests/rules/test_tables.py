import pytest

from tests.rules.support import found, make_turn, ungated
from tests.rules.tables import ROWS


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.text)
def test_row(row):
    turn = make_turn(**row.context)
    findings = turn.check(row.text, row.media)
    assert found(findings) == row.expected
    assert findings == ungated(turn, row.text, row.media)
