import pytest

from replycheck import Checker

FILLER = "The bot on that site is slow. We open at nine and the coffee is on us. " + "Come by any time you like. " * 20


@pytest.mark.parametrize("phrase", ["As an AI language model", "Je suis une intelligence artificielle", "Я нейросеть"])
@pytest.mark.parametrize("before", [0, 1, 7])
def test_an_admission_is_found_anywhere_in_a_long_text(phrase, before):
    findings = Checker().turn(persona={"codes": {"REPEAT": "off"}}).check(f"{FILLER * before}{phrase}. {FILLER}")
    assert [(each.code, each.quote) for each in findings] == [("AI_ADMIT", phrase)]
