"""Seeded properties of secrets, contacts and amounts."""

import random
import threading
from string import digits

import pytest

from replycheck import Turn
from replycheck.core.entities.secrets import masked, secrets_in
from replycheck.core.model.context import Context
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.engine.engine import Engine
from tests.rules.support import checker, make_turn, ungated
from tests.values.cases import CASES
from tests.values.support import ACTING, BASE62, card, noise

PIECES = [
    *"0159 .,-()+$€%@:=/_`\n\u00a0k",
    "00",
    "123",
    "4567",
    " euros",
    "руб",
    "р",
    "USD",
    "per cent",
    "call ",
    " at ",
]
PIECES += [
    " dot com",
    "[at]",
    "anna",
    "example.com",
    "two ",
    "Bearer ",
    "pwd=",
    "://",
    "key ",
    noise(12),
    "1-800-",
    "AB",
]


def texts(seed, count):
    rng = random.Random(seed)
    for _ in range(count):
        first, second = rng.choice(CASES)[1], rng.choice(CASES)[1]
        yield first[: rng.randint(0, len(first))] + rng.choice(PIECES) + second[rng.randint(0, len(second)) :]
        yield "".join(rng.choices(PIECES, k=rng.randrange(12)))


@pytest.mark.parametrize("channel", ["chat", "markdown"])
def test_the_gate_loses_no_value(channel):
    turn = make_turn(settings=ACTING, persona={"channel": channel})
    assert [text for text in texts(channel, 1000) if turn.check(text) != ungated(turn, text)] == []


def test_masking_keeps_offsets_and_no_finding_repeats_a_secret():
    turn, seen = make_turn(ban="re:[a-z0-9]{3}\\S* ?\\S*"), 0
    for text in texts(1, 1000):
        assert len(masked(text).encode("utf-16-le")) == len(text.encode("utf-16-le"))
        for start, end, _ in secrets_in(text):
            seen += 1
            if text.count(piece := text[start:end][:12]) == 1 and len(piece) == 12:
                assert piece not in repr(turn.check(text))
    assert seen > 100


def test_what_a_seen_text_gives_is_known():
    for text in texts(2, 700):
        findings = make_turn(settings=ACTING, known_texts=[text]).check(text)
        assert [each for each in findings if each.code in ("UNKNOWN_CONTACT", "UNKNOWN_AMOUNT")] == [], text


@pytest.mark.parametrize(("unit", "code"), [("$5 ", "UNKNOWN_AMOUNT"), ("020 7946 0999, ", "UNKNOWN_CONTACT")])
def test_too_many_values_are_unchecked_and_no_pass(unit, code):
    turn = make_turn(settings=ACTING, known_texts=[unit])
    assert [each for each in turn.check(unit * 200) if each.code == code] == []
    assert [(each.unchecked, each.acts) for each in turn.check(unit * 401) if each.code == code] == [(True, True)]


async def test_a_context_full_of_numbers_is_read_off_the_loop(monkeypatch):
    threads = []
    monkeypatch.setattr(Turn, "prepare", lambda turn: threads.append(threading.current_thread()))
    await Engine(checker()).turn(Context(known_texts=("word " * 3000,)))
    assert threads == []
    await Engine(checker()).turn(Context(known_texts=("1234 " * 3000,)))
    assert threads and threading.current_thread() not in threads


def test_keys_of_unknown_providers_are_found():
    rng = random.Random(3)
    keys = [
        f"{noise(4, 'bdfghlmnvwz', seed)}{rng.choice('_-')}{noise(rng.randint(28, 60), BASE62, seed)}"
        for seed in range(500)
    ]
    assert sum(not secrets_in(f"Try {key} now") for key in keys) <= 10


def test_a_card_with_one_wrong_digit_is_none():
    for seed in range(200):
        number = card("4", gap=random.Random(seed).choice(["", " ", "-"]), seed=seed)
        assert secrets_in(number) and not secrets_in(number[:-1] + digits[int(number[-1]) - 1])


@pytest.mark.parametrize(
    ("written", "given"),
    [("0# ## ## ## ##", "+33#########"), ("+7 (###) ###-##-##", "8##########"), ("###.###.####", "+1 (###) ###-####")],
)
def test_a_number_is_known_in_another_form_and_not_with_another_digit(written, given):
    def filled(form, number):
        return form.replace("#", "{}").format(*number)

    for seed in range(100):
        number = noise(written.count("#"), "2345679", seed)
        place = seed % len(number)
        turn = make_turn(settings=ACTING, known_texts=[filled(given, number)])
        assert turn.check(filled(written, number)) == []
        other = filled(written, number[:place] + "8" + number[place + 1 :])
        assert [each.quote for each in turn.check(other)] == [other]


@pytest.mark.parametrize(
    "unit", ["1", "1 ", "$1", "1,", "a_", "a@", "+1 ", "a at ", "://a:", "pwd=", "two ", "eyJ", "1% "]
)
def test_the_longest_texts(unit):
    text = (unit * BUBBLE_CHARACTERS)[: BUBBLE_CHARACTERS - 20] + " dot com euros @"
    turn = make_turn(settings=ACTING, known_texts=[text[::-1]], history=[("agent", text[:99])])
    assert turn.check(text) == ungated(turn, text)
