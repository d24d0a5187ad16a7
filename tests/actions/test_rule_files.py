"""Rule files of `kind = "claim"`, and `personas` on any rule file."""

import pytest

from replycheck import Checker
from replycheck.core.model.context import ToolCall
from replycheck.core.model.errors import ConfigError

CLAIM = 'kind = "claim"\nterms = ["prescription is renewed"]\n'
TERMS = 'kind = "terms"\nterms = ["voucher"]\n'
DONE, FAILED = ToolCall("rx_renew", "{}", "ok"), ToolCall("rx_renew", "{}", "Error: no")


def load(folder, rule, **personas):
    (folder / "mine.rule.toml").write_text(rule)
    for name, text in personas.items():
        (folder / f"{name}.persona.toml").write_text(text)
    return Checker.load(folder)


def is_refused(turn, text):
    return "MINE" in {each.code for each in turn.check(text)}


@pytest.mark.parametrize("tool", ['"rx_renew"', '["other", "rx_*"]'])
@pytest.mark.parametrize(
    ("calls", "refused"),
    [(None, False), ([], True), ([DONE], False), ([FAILED], True), ([FAILED, DONE], False), ([ToolCall("find")], True)],
)
def test_a_claim_needs_its_tool(tmp_path, tool, calls, refused):
    checker = load(tmp_path, f'{CLAIM}requires_tool = {tool}\nrefused = ["Your prescription is renewed"]')
    assert is_refused(checker.turn(tool_calls=calls), "Your prescription is renewed.") == refused


@pytest.mark.parametrize(
    "text",
    ["Once your prescription is renewed, come by.", "No prescription is renewed.", "Your prescription is renewed?"],
)
def test_a_claim_is_stated_as_true(tmp_path, text):
    assert not is_refused(load(tmp_path, f'{CLAIM}requires_tool = "rx_renew"').turn(tool_calls=[]), text)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (CLAIM, "needs `requires_tool`"),
        (f"{CLAIM}requires_tool = 3", "expected a tool's name"),
        (f'{CLAIM}requires_tool = ""', "expected a tool's name"),
        ('kind = "claim"\nrequires_tool = "a"', "needs `terms`"),
        (f'{TERMS}requires_tool = "a"', 'belongs to kind = "claim"'),
        (f"{TERMS}personas = []", "names no persona"),
        (f'{TERMS}personas = ["norra"]', "mine.rule.toml:3.*'norra' is no persona.*nora"),
    ],
)
def test_a_bad_rule_file_is_refused(tmp_path, rule, cause):
    with pytest.raises(ConfigError, match=cause):
        load(tmp_path, rule, nora="")


@pytest.mark.parametrize(
    ("context", "applies"),
    [
        ({"persona_id": "nora"}, True),
        ({"persona_id": "child"}, True),
        ({"persona": {"extends": "child"}}, True),
        ({"persona_id": "base"}, False),
        ({"persona_id": "sam"}, False),
        ({"persona": {"extends": "sam"}}, False),
        ({"persona": {"language": "en"}}, False),
        ({}, False),
    ],
)
def test_a_rule_applies_to_its_personas_and_their_heirs(tmp_path, context, applies):
    personas = {"base": "", "nora": 'extends = "base"', "child": 'extends = "nora"', "sam": 'codes.MINE = "error"'}
    checker = load(tmp_path, f'{TERMS}personas = ["nora"]\nrefused = ["a voucher"]', **personas)
    assert is_refused(checker.turn(**context), "Have a voucher") == applies
