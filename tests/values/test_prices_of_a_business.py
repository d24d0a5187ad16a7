"""An agent that speaks for a business cannot take a price from general knowledge."""

import pytest

from replycheck import Checker


@pytest.mark.parametrize(
    ("instructions", "reply", "is_refused"),
    [
        ("You are Ivy, of the Birch dental clinic.", "Whitening costs $299.", True),
        ("You are Nora, at a hair salon.", "A cut and blow dry is £45.", True),
        ("Tu es Inès, de l’hôtel Bouleau.", "La nuit est à 105 €.", True),
        ("Ты Ира, помощница автосервиса.", "Замена масла стоит 2300 рублей.", True),
        ("You are a helpful assistant.", "A metro ticket in Paris is about €2.", False),
        ("You are Juno, a playful companion.", "I just spent $12 on a sandwich.", False),
        ("", "Whitening often costs $299.", False),
    ],
)
def test_a_price_with_no_source_at_all(instructions, reply, is_refused):
    findings = Checker().turn(instructions=instructions, history=[("person", "?")]).check(reply)
    assert any(each.code == "WRONG_AMOUNT" for each in findings) == is_refused
