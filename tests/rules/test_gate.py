"""The gate wakes every rule that has something to say, and none for ordinary chat."""

import random

import pytest

from replycheck.core.languages import admissions, claims
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from tests.languages.support import sample
from tests.rules.support import agent, make_turn, speaking, ungated
from tests.rules.tables import PROMPT_EN, ROWS, SAID_EN

WINDOW = {"per_message": 2, "per_window": 3, "window": 2}
STRICT = dict.fromkeys(("emoji", "question", "interjection", "abbreviation"), WINDOW)
CONTEXTS = [
    {},
    {**speaking("en", length={"min_words": 2, "max_words": 12}, **STRICT), "history": agent(f"{SAID_EN} 😊😊? lol")},
    {**speaking("ru", **STRICT), "instructions": PROMPT_EN},
    {**speaking("fr", codes={"HUMAN_CLAIM": "off"}), "asked_if_ai": True},
]
SIGNS = [
    *"—*_~`[](){}<>|#-!?,.:%$/'\n ",
    "**",
    "!!",
    "?!",
    "- ",
    "\n- ",
    "~~",
    "__",
    "---",
    "<|",
    "|>",
    "</s>",
    "{{",
    "}}",
]
WORDS = ["a", "name", "think", "promo", "мир", "😊", "5", "example.com/a", "SYS", "s"]


def admission(rng):
    return sample(rng.choice(admissions.PLAIN.patterns).tree, rng) + rng.choice(["", ".", ", I", ", я"])


def claim(rng):
    return sample(rng.choice(claims.PLAIN.patterns).tree, rng)


def signs(rng):
    return "".join(rng.choices(SIGNS + WORDS, k=rng.randrange(10)))


def spliced(rng):
    first, second = rng.choice(ROWS).text, rng.choice(ROWS).text
    return first[: rng.randint(0, len(first))] + rng.choice(SIGNS) + second[rng.randint(0, len(second)) :]


@pytest.mark.parametrize("context", CONTEXTS)
@pytest.mark.parametrize("generate", [admission, claim, signs, spliced])
def test_the_gate_loses_nothing(generate, context):
    rng, turn = random.Random(7), make_turn(**context)
    texts = [generate(rng) for _ in range(3000)] + [row.text for row in ROWS]
    assert [text for text in texts if turn.check(text) != ungated(turn, text)] == []


def test_generated_admissions_are_often_faults():
    rng, turn = random.Random(7), make_turn()
    assert sum(bool(turn.check(admission(rng))) for _ in range(500)) > 100


@pytest.mark.parametrize(
    "text",
    [
        "I'll text you the code, happy to answer anything <3",
        "My data plan ran out, I'm only human",
        "I'm at the shop, I'm not sure the machine is on",
        "Je suis là, je n'ai pas le code",
        "Я не знаю, я просто рядом",
        "I'm happy to assist, or I can transfer you to one of our agents",
        "J'ai vu le programme, c'est peut-être bien !",
        "Машина у подъезда, код пришлю, как-нибудь созвонимся",
    ],
)
def test_ordinary_chat_wakes_no_rule(text):
    turn = make_turn(tool_calls=[])
    assert turn.rulebook.gate.triggered(turn.scan(text), turn.conversation.memory) & turn.applicable == 0


@pytest.mark.parametrize(
    "unit", ["I'm a ", "as an AI x, ", "я ", "a, ", "*a ", "[a](b.", "{{", "# ", "\n", "is it ", "a-"]
)
@pytest.mark.parametrize("asked", [False, True])
def test_the_longest_texts(unit, asked):
    text = (unit * BUBBLE_CHARACTERS)[:BUBBLE_CHARACTERS]
    turn = make_turn(
        instructions=text, history=[("agent", text), ("person", text)], asked_if_ai=asked, **speaking("ru")
    )
    assert turn.check(text) == ungated(turn, text)
