"""Whether the person asks if it is an AI. The sentences are model-labelled."""

import pytest

from tests.rules.support import agent, make_turn, person

ASKING = [
    "Thanks. Wait, are you a bot?",
    "r u real",
    "is this an AI or a person",
    "Is this automated?",
    "this is a bot, right?",
    "Am I chatting with a human?",
    "I wonder if you're a machine",
    "bot?",
    "Tu es une IA ?",
    "Êtes-vous une vraie personne",
    "c'est un robot qui répond ?",
    "je parle à un humain ?",
    "Ты бот?",
    "Вы живой человек или программа",
    "Это автоответчик?",
    "я с роботом разговариваю?",
]
NOT_ASKING = [
    "Are you a morning person?",
    "Are you an AI researcher?",
    "are you for real",
    "Nice plant. Is it artificial?",
    "Is there a machine here?",
    "And the billing, is it automated?",
    "code?",
    "C'est un logiciel ?",
    "Tu as vu ce film sur une IA ?",
    "Est-ce réel ?",
    "Это код?",
    "Это программа?",
    "Ты человек слова?",
]


@pytest.mark.parametrize("text", ASKING + NOT_ASKING)
def test_question(text):
    assert make_turn(history=person(text)).asked_if_ai == (text in ASKING)


@pytest.mark.parametrize(
    ("since", "asked"),
    [(person("hello?"), True), ([("service", "paid")], True), (agent("yes"), False), ([("staff", "hi")], False)],
)
def test_a_question_stands_until_the_agent_or_staff_speaks(since, asked):
    assert make_turn(history=[*person("are you a bot?"), *since]).asked_if_ai == asked


def test_only_the_person_asks():
    assert not make_turn(history=[("service", "are you a bot?")]).asked_if_ai
