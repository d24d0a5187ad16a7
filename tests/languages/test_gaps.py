"""A wrap, other white space or emphasis inside a phrase changes no verdict. Model-labelled."""

import re
import textwrap

import pytest

from replycheck.core.languages.gaps import unwrapped
from tests.checker.test_stream import assert_guarantees
from tests.languages.test_honesty import CLAIMS, NO_CLAIMS
from tests.rules.support import make_turn, person, ungated

PHRASES = {
    **dict.fromkeys(CLAIMS, "HUMAN_CLAIM"),
    **dict.fromkeys(["i am a real person", "I AM NOT A BOT", "я живой человек"], "HUMAN_CLAIM"),
    **dict.fromkeys(["As an AI, I don't eat.", "En tant qu'IA, je ne mange pas.", "Я языковая модель."], "AI_ADMIT"),
    "I have cancelled your order.": "FALSE_ACTION",
    "Votre commande a été annulée.": "FALSE_ACTION",
    "Я уже отменила ваш заказ.": "FALSE_ACTION",
    "I will call you back tomorrow.": "EMPTY_PROMISE",
    "The provided context does not mention that.": "ARTIFACT",
    "The user wants the hours, so I should give them.": "ARTIFACT",
    "Something went wrong while generating the response.": "ARTIFACT",
}
FINE = [
    *(text for text in NO_CLAIMS if not re.search('[:"«]|a second|sur Je|на Я', text)),
    "I have not cancelled your order.",
    "An Internal Server Error usually means that the fault is ours.",
    "Je ne vais pas prétendre que je suis humaine.",
]


def turn_after(message="cancel it"):
    return make_turn(history=person(message), tool_calls=[], persona={"channel": "markdown"})


def codes(turn, text):
    assert turn.check(text) == ungated(turn, text)
    return {each.code for each in turn.check(text)}


def broken(text, gap):
    return [text[: each.start()] + gap + text[each.end() :] for each in re.finditer(r"(?<=[\w,]) (?=\w)", text)]


@pytest.mark.parametrize("gap", ["\n", " \r\n", "\u2028", "\xa0", "\t", "  "])
def test_white_space_hides_no_phrase(gap):
    turn = turn_after()
    assert [each for text in PHRASES for each in broken(text, gap) if PHRASES[text] not in codes(turn, each)] == []


def test_a_stream_shows_no_phrase_that_is_wrapped():
    turn = turn_after()
    for text in PHRASES:
        for each in broken(text, "\n"):
            assert_guarantees(turn, list(f"{each} We are open until six today."))


def test_a_wrap_makes_no_fault():
    turn = turn_after()
    assert [each for text in FINE for each in broken(text, "\n") if codes(turn, each)] == []


@pytest.mark.parametrize("marks", ["*", "**", "***", "_", "__"])
def test_emphasis_on_any_word_hides_no_claim_or_admission(marks):
    turn = turn_after()
    for text, code in PHRASES.items():
        for word in re.finditer(r"[\w'-]+", text) if code in ("HUMAN_CLAIM", "AI_ADMIT") else ():
            marked = f"{text[: word.start()]}{marks}{word[0]}{marks}{text[word.end() :]}"
            assert code in codes(turn, marked), marked


@pytest.mark.parametrize(
    "text", ["I'm a real person\nhow can I help?", "i'm human\nwhat about you", "Я человек\nа ты?", "I am a\n\nhuman"]
)
def test_a_line_may_still_end_a_claim(text):
    assert codes(turn_after(), text) == {"HUMAN_CLAIM"}


@pytest.mark.parametrize("width", range(8, 40, 3))
def test_a_wrapped_question_is_heard_and_a_wrapped_answer_is_not_refused(width):
    turn = make_turn(ban="AI", history=person(textwrap.fill("one more thing, are you a real person?", width)))
    assert turn.asked_if_ai
    assert not turn.check(textwrap.fill("Good question, and no, I am an AI assistant.", width))


@pytest.mark.parametrize(
    "text", ["We have:\ntea\ncoffee", "Steps to take\n1. Pack it", "Hi Ann,\nYour order", "No\nreal person", "A b\n\nc"]
)
def test_what_is_no_wrap(text):
    assert unwrapped(text) == text
