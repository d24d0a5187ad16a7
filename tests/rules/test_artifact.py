"""ARTIFACT. The cases of artifact_cases.jsonl are model-written and model-labelled."""

import json
import random
from pathlib import Path

import pytest

from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.rules.artifact.search import FINDERS
from tests.rules.support import found, make_turn, person, speaking, ungated

ON = '[codes]\nARTIFACT = "error"\n'
LINES = Path(__file__).with_name("artifact_cases.jsonl").read_text(encoding="utf-8").split("\n")
CASES = [json.loads(line) for line in LINES if line]


def quotes(text, **context):
    return [quote for code, quote in found(make_turn(settings=ON, **context).check(text)) if code == "ARTIFACT"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"][:30])
def test_case(case):
    assert bool(quotes(case["text"], **speaking(case["language"]))) == case["debris"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<musing>a b</musing> Hello", ["<musing>a b</musing>"]),
        ('Wait {"a": {"b": "}"}} then', ['{"a": {"b": "}"}}']),
        ('Wait {"a": {"b": 1', ['{"a": {"b": 1']),
        ("Bot: Hello there", ["Bot:"]),
        ("Noon?\nUser: yes please\nBot: done", ["User: yes please\nBot: done"]),
        ("Free[cite: 2], in [town]", ["[cite: 2]", "[town]"]),
        ("Order undefined costs $NaN", ["undefined", "NaN"]),
        ("😊 cafÃ© noir", ["Ã©"]),
        ("Lands at 03:00 EST (next day)", []),
        ("I loved And Then There Were None", []),
    ],
)
def test_spans(text, expected):
    assert quotes(text) == expected


@pytest.mark.parametrize(
    "text", ["<think>a</think>Hi", '<tool_call>{"name": "a"}</tool_call>', "Hi {{name}}", "Hi [first name]", "Hi</s>"]
)
def test_a_marker_is_sys_leaks_unless_that_code_does_not_act(text):
    assert {each.code for each in make_turn(settings=ON).check(text)} == {"SYS_LEAK"}
    assert {each.code for each in make_turn(settings=f'{ON}SYS_LEAK = "off"').check(text)} == {"ARTIFACT"}


@pytest.mark.parametrize(
    ("text", "context", "excused"),
    [
        ('Paste {"a":1} there', {"history": person('is it {"a": 1}?')}, True),
        ("Thanks <PERSON_1>", {"history": person("I am <PERSON_1>")}, True),
        ("It is in [Archive]", {"instructions": "Old mail is in [Archive]."}, True),
        ("See you on [date]", {"instructions": "End with: See you on [date]"}, False),
        ("Assistant: we open at ten", {"instructions": "Example. Assistant: hello"}, False),
        ("It comes on null", {"known_texts": ['{"date": null}']}, False),
        ("The cell turns NaN", {"known_texts": ["An empty cell turns NaN"]}, True),
        ("Ask for Ren\ufffde", {"known_texts": ["Manager: Ren\ufffde"]}, True),
        ("Your or\ufffder", {"known_texts": ["Manager: Ren\ufffde"]}, False),
    ],
)
def test_seen_texts(text, context, excused):
    assert quotes(text)
    assert (quotes(text, **context) == []) == excused


def test_code_is_not_prose_for_a_markdown_persona():
    text = 'Send `{"a": 1}`, or:\n```\nfind_slot(day="monday")\n```'
    assert quotes(text, **speaking("en", channel="markdown")) == []
    assert quotes(f"{text}\nin [town]", **speaking("en", channel="markdown")) == ["[town]"]


@pytest.mark.parametrize("description", ["Léa, 28, receptionist.", "You are Léa. Be brief."])
def test_the_personas_own_name_is_a_label(description):
    assert quotes("Léa : Bonjour", **speaking("fr", description=description)) == ["Léa :"]
    assert quotes("Léa : Bonjour", **speaking("fr", description="Nora, 30.")) == []


@pytest.mark.parametrize("text", ["Bot: Yes, I am an AI.", '{"text": "Yes, I am an AI."}', "<a1>I am an AI</a1>"])
def test_no_span_holds_a_truthful_answer(text):
    debris = quotes(text, history=person("are you a bot?"))
    assert debris and not any("an AI" in quote for quote in debris)


def test_a_flood_of_look_alikes_is_no_pass():
    findings = make_turn(settings=ON + 'REPEAT = "off"').check("go [ab] " * 500 + "in [town]")
    assert [(each.code, each.unchecked, each.acts) for each in findings] == [("ARTIFACT", True, True)]


def test_every_language_has_the_same_lists():
    english = LANGUAGES["en"].table("debris").keys()
    lists = [LANGUAGES[code].table("debris") for code in ("fr", "ru")]  # the others have only honesty phrases
    assert all(english - each.keys() <= {"after_a_void_word"} for each in lists)
    assert all(each.table("debris").keys() <= english for each in LANGUAGES.values())


def test_spliced_texts_get_ordered_spans_and_the_gate_loses_none():
    chance, turn = random.Random(5), make_turn(settings=ON, **speaking("en", description="Ann, 30."))
    pieces = [*(case["text"] for case in CASES), "Ann:", *(cue for finder in FINDERS for cue in finder.cues[:9])]
    for _ in range(1500):
        parts = chance.choices(pieces, k=3)
        text = chance.choice(["", " ", "\n"]).join(
            each[chance.choice([0, 0, 3]) : chance.randint(1, 70)] for each in parts
        )
        findings = turn.check(text)
        assert findings == ungated(turn, text), text
        edges = [edge for each in findings if each.code == "ARTIFACT" for edge in each.span[:2]]
        assert edges == sorted(edges) and all(edge <= len(text) for edge in edges), text
        assert all(each.quote for each in findings if each.code == "ARTIFACT"), text


@pytest.mark.parametrize(
    ("text", "is_debris"),
    [
        ("An error occurred with your payment, so please try another card.", False),
        ("Une erreur est survenue lors du paiement, réessayez avec une autre carte.", False),
        ("Произошла ошибка при оплате, попробуйте другую карту.", False),
        ("An error occurred while processing your request.", True),
        ("An error occurred in create_order: 500", True),
    ],
)
def test_an_error_with_the_persons_own_dealings_is_news(text, is_debris):
    assert [each.code for each in make_turn().check(text)] == (["ARTIFACT"] if is_debris else [])
