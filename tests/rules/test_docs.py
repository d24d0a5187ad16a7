"""docs/rules.md lists every code, and its examples hold."""

import re
import tomllib
from pathlib import Path

import pytest

from replycheck.rules import RULES
from tests.rules.support import found, make_turn

PAGE = (Path(__file__).parents[2] / "docs" / "rules.md").read_text(encoding="utf-8")
EXAMPLES = tomllib.loads(PAGE.partition("## Examples")[2].split("```")[1].removeprefix("toml"))


def test_the_table_lists_every_code():
    assert re.findall(r"^\| `([A-Z_]+)` \|", PAGE, re.MULTILINE) == list(RULES)


def test_every_local_code_has_an_example():
    assert list(EXAMPLES) == [code for code, rule in RULES.items() if rule.check]


@pytest.mark.parametrize("code", EXAMPLES)
def test_example(code):
    context = dict(EXAMPLES[code])
    refused, quote, accepted, media = (context.pop(key, "") for key in ("refused", "quote", "accepted", "media"))
    turn = make_turn(**context)
    assert found(turn.check(refused, media)) == [(code, quote)]
    assert turn.check(accepted, media) == []
