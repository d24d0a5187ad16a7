"""Each built-in rule's own examples hold, and docs/codes.md is what the rules say."""

import pytest

from generators import reference
from replycheck.rules import RULES
from tests.rules.support import found, make_turn


def test_the_page_is_not_stale():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.page(), "run `make docs`"


def test_every_local_rule_has_an_example():
    assert [code for code, rule in RULES.items() if rule.check and not rule.examples] == []


@pytest.mark.parametrize(("code", "example"), [(code, each) for code, rule in RULES.items() for each in rule.examples])
def test_example(code, example):
    turn = make_turn(**example.context)
    assert found(turn.check(example.refused, example.media)) == [(code, example.quote)]
    assert turn.check(example.accepted, example.media) == []
