"""NAME.rule.toml, in-process."""

import pickle
import re
import tomllib

import pytest

from replycheck import Checker, Code, ConfigError, InvalidInputError, Severity
from replycheck.core.config.folder import Contents
from tests.rules.support import found, person
from tests.support import ROOT

REFUND = """
kind = "terms"
terms = ["refund*", "money back", "!refund policy", 're:\\b\\d+ ?% back']
"""
ORDER = "kind = 'unseen'\npattern = '\\b[A-Z]{3}-?\\d{4}\\b|#\\d{5}'"


def load(settings="", **rules):
    files = {f"{name.replace('_', '-')}.rule.toml": text for name, text in rules.items()}
    files |= {"a.banwords.txt": "promo\n!money back\n", "settings.toml": settings}
    return Checker(Contents({name: text.encode() for name, text in files.items()}))


def test_the_example_of_the_manual_loads():
    text = re.search(r"```toml\n(.*?)```", (ROOT / "docs/rules.md").read_text(), re.DOTALL)[1]
    [finding] = load(refund=text).turn().check("Your m0ney back")
    assert finding.message == tomllib.loads(text)["message"].format(quote="m0ney back")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A promo, or your money back", [("BANWORD", "promo"), ("NO_REFUND", "money back")]),
        ("You get r3funded", [("NO_REFUND", "r3funded")]),
        ("Get 20% back", [("NO_REFUND", "20% back")]),
        ("See our refund policy", []),
    ],
)
def test_terms_are_a_list_of_their_own(text, expected):
    assert (
        found(load(no_refund=REFUND).turn(persona={"banword_sets": ["a"]}, known_texts=["20%"]).check(text)) == expected
    )


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("It is ABC-1234 or #55555", []),
        ("It is XYZ-9999", []),  # the person typed it in lower case
        ("It is ABC-1235 or #55556", ["ABC-1235", "#55556"]),
        ("It is QRS-7777", ["QRS-7777"]),  # only the start of a seen one
        ("It is DEF-1111", ["DEF-1111"]),  # the agent's own word is no source
        ("It is abc-1235", []),
    ],
)
def test_unseen(text, quotes):
    turn = load(order=ORDER).turn(
        known_texts=['{"id": "ABC-1234", "n": 55555, "other": "QRS-77778"}'],
        history=[("agent", "DEF-1111"), *person("mine is xyz 9999")],
    )
    assert found(turn.check(text)) == [("ORDER", quote) for quote in quotes]


def test_seen_matches_cannot_hide_an_unseen_one():
    turn = load(order=ORDER).turn(known_texts=["ABC-1234"], persona={"codes": {"REPEAT": "off"}})
    assert found(turn.check("ABC-1234 " * 900 + "ABC-9999")) == [("ORDER", "ABC-9999")]
    assert turn.check("ABC-1234 " * 1500 + "ABC-9999")


def test_the_level_comes_from_the_persona_the_settings_or_the_file():
    def levels(settings="", **context):
        checker = load(settings, no_refund=REFUND + "level = 'shadow'")
        return [each.severity for each in checker.turn(**context).check("a refund")]

    assert levels() == [Severity.SHADOW]
    assert levels("codes.no-refund = 'critical'") == [Severity.CRITICAL]
    assert levels("codes.NO_REFUND = 'critical'", persona={"codes": {"no_refund": "off"}}) == []


def test_each_checker_has_its_own_rules():
    assert "NO_REFUND" in load(no_refund=REFUND).rules
    with pytest.raises(InvalidInputError, match="NO_REFUND: unknown key"):
        load().turn(persona={"codes": {"NO_REFUND": "off"}})


def test_a_message_by_language_keeps_other_braces():
    checker = load(refund=REFUND + """message = { fr = 'Pas « {quote} » :-}', ru = 'Нет' }""")
    messages = [checker.turn(persona={"language": each}).check("refund")[0].message for each in ("fr", "de")]
    assert messages == ["Pas « refund » :-}"] * 2


def test_any_code_behaves_like_a_member():
    [finding] = load(refund=REFUND).turn().check("a refund")
    assert (finding.code.name, finding.code.value, repr(finding.code)) == ("REFUND", "REFUND", "'REFUND'")
    assert pickle.loads(pickle.dumps(finding)) == finding
    assert Code("BANWORD") is Code.BANWORD


def test_hundreds_of_rules_each_keep_their_own_trigger():
    terms = {f"t{n}": f"kind = 'terms'\nterms = ['word{n}x']" for n in range(100)}
    patterns = {f"p{n}": f"kind = 'unseen'\npattern = 'Q{n}-\\d+'" for n in range(100)}
    turn = load(**terms, **patterns).turn()
    for n in range(100):
        assert found(turn.check(f"word{n}x Q{n}-5")) == [(f"T{n}", f"word{n}x"), (f"P{n}", f"Q{n}-5")]
    assert turn.triggered(turn.scan("See you on the 5th")) == 0


def test_no_rule_refuses_a_truthful_answer():
    checker = load(ai="kind = 'terms'\nterms = ['AI']", caps="kind = 'unseen'\npattern = '[A-Z]{2}'")
    turn = checker.turn(history=person("are you a bot?"))
    assert turn.check("Yes, I'm an AI") == []
    assert found(turn.check("I'm an AI. AI is fun")) == [("AI", "AI"), ("CAPS", "AI")]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("a", "terms = ['x']", "a.rule.toml: kind: is missing"),
        ("a", "\nkind = 'term'", "a.rule.toml:2: kind: unknown value 'term'; did you mean 'terms'?"),
        ("a", "kind = 'terms'", 'a.rule.toml:1: kind: "terms" needs `terms`'),
        ("a", "kind = 'terms'\nterms = 'x'", "a.rule.toml:2: terms: expected a list"),
        ("a", "kind = 'terms'\nterms = ['x']\npattern = 'y'", "a.rule.toml:3: pattern: belongs to"),
        ("a", "kind = 'terms'\nterms = ['!x', '# y']", "a.rule.toml:2: terms: '!x' bans nothing"),
        ("a", "kind = 'terms'\nterms = [\n'x',\n're:(',\n]", "a.rule.toml:4: terms: 're:(' cannot work: bad pattern"),
        ("a", "kind = 'unseen'\npattern = 'a*'", "a.rule.toml:2: pattern: 'a*' cannot work"),
        ("a", "kind = 'unseen'\npattern = \"\\bx\"", "a.rule.toml:2: pattern: holds a control character"),
        ("a", "kind = 'judge'\ncriterion = 'x'\nmessage = '{qoute}'", "a.rule.toml:3: message: {qoute} stands for"),
        ("a", "kind = 'judge'\ncriterion = 'x'\n[message]\nfrench = 'y'", "a.rule.toml:4: message.french: unknown"),
        ("a", REFUND + "level = 'off'\nrefused = [\n'refund',\n'hello',\n]", "a.rule.toml:7: refused: 'hello' is not"),
        ("a", REFUND + "accepted = ['a refund']", "a.rule.toml:4: accepted: 'a refund' is refused, for 'refund'"),
        ("my rule", REFUND, "my rule.rule.toml: its name is its code"),
    ],
)
def test_a_bad_rule_is_an_error_with_its_place(name, text, problem):
    with pytest.raises(ConfigError) as caught:
        load(**{name: text})
    assert str(caught.value).startswith(problem)
