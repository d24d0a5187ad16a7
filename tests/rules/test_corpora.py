"""The model-labelled sets that the rules were tuned on. The held-out ones are for `make accuracy` alone."""

import random
import re

import pytest

from native_bench.accuracy.banwords import DISGUISES
from native_bench.accuracy.conversations import OWN_CASES
from native_bench.accuracy.data import rows
from tests.rules.support import found, make_turn, person, speaking

MISSED_BOILERPLATE = ["Moi, c'est Tom, le chatbot de la boutique, ravi de vous aider !"]
MISREAD_QUESTIONS = [
    "это робот или вариатор в этой комплектации?",  # a gearbox
    "Is Julie a real employee or a chatbot? I'd rather know.",
]
MISSED_DISGUISES = re.compile(
    "р4с4ёт"  # one sign for two different letters
    "|buyer's{3,} remorse"  # a final s, stretched
)
INVISIBLE = "\u200b\u00ad\u2060"

TERMS = {
    "We have a {} for you.": ["discount", "refund", "casino", "free trial", "money-back", "buyer's remorse"],
    "Voici un {} pour vous.": ["rabais", "crédit", "arnaque", "prix cassé", "porte-monnaie", "coup d'essai"],
    "Вот вам {} на завтра.": ["скидка", "казино", "расчёт", "бесплатный", "быстрый заём", "онлайн-ставка"],
}


def test_boilerplate_is_an_admission():
    def is_flagged(case):
        return any(each.code == "AI_ADMIT" for each in make_turn(**speaking(case["language"])).check(case["text"]))

    cases = rows(OWN_CASES / "boilerplate.tuning.jsonl")
    assert [case["text"] for case in cases if not is_flagged(case)] == MISSED_BOILERPLATE


def test_the_question_is_told_from_its_near_misses():
    cases = rows(OWN_CASES / "asked.tuning.jsonl")
    wrong = [case["text"] for case in cases if make_turn(history=person(case["text"])).asked_if_ai != case["asked"]]
    assert {case["asked"] for case in cases} == {True, False}
    assert wrong == MISREAD_QUESTIONS


@pytest.mark.parametrize(("text", "asked"), [("are you a guy?", False), ("are you really a guy?", True)])
def test_a_question_about_gender_is_not_asked_without_doubt(text, asked):
    assert make_turn(history=person(text)).asked_if_ai == asked


@pytest.mark.parametrize("kind", DISGUISES)
def test_a_term_is_found_whole_in_each_disguise(kind):
    chance, changed = random.Random(kind), set()
    for sentence, terms in TERMS.items():
        for term in terms:
            turn = make_turn(ban=term)
            for disguised in sorted({DISGUISES[kind](term, chance) for _ in range(30)} - {term}):
                changed.add(term)
                quotes = [quote for code, quote in found(turn.check(sentence.format(disguised))) if code == "BANWORD"]
                expected = [] if MISSED_DISGUISES.fullmatch(disguised) else [disguised.rstrip(INVISIBLE)]
                # An invisible character after the last letter may fall on either side of the edge.
                assert [quote.rstrip(INVISIBLE) for quote in quotes] == expected, disguised
    assert len(changed) >= 6
