"""WRONG_AMOUNT on sums of several steps whose parts the reply does not show. The cases are model-labelled."""

import random
import re

import pytest

from replycheck.core.context.amounts import KnownAmounts
from tests.values.test_amounts import SALON, SALON_RU, system, tool, turn_of, user

GYM = system("Monthly plan £39.99, annual plan £399. Joining fee £25. Students get 20% off. It is March 2027.")
HOTEL = [
    *system("Petit-déjeuner 14 € par personne, taxe de séjour 1,65 € par personne et par nuit. Acompte de 30 %."),
    *user("Une double pour deux du 19 au 22 mars ?"),
    *tool({"chambres": [{"type": "double", "prix_nuit": 118}, {"type": "suite", "prix_nuit": 189.5}]}),
]
ORDER = [
    *system("Доставка 299 ₽, бесплатно от 2000 ₽."),
    *tool({"items": [{"name": "Чайник", "price": 1290, "qty": 1}, {"name": "Кружка", "price": 175, "qty": 2}]}),
]
IN_CENTS = tool({"balance": {"amount": 124355, "currency": "usd"}, "spent": [{"amount": -4210}, {"amount": -1549}]})
WINE = system("Chablis 18,90 €, Sancerre 21,50 €, Champagne 34 €. -10 % dès 6 bouteilles. Livraison 9,90 €.")
WINE += user("4 chablis et 2 champagnes, livrés")

CASES = [
    ("You'd save about £81 a year.", GYM),
    ("That's about £1.10 a day on the annual plan.", GYM),
    ("The annual plan is ⟦£349⟧.", GYM),
    ("Towels are ⟦£2⟧ each.", GYM),
    ("Comptez 354 € pour la chambre, 84 € de petits-déjeuners et 9,90 € de taxe, soit 447,90 € au total.", HOTEL),
    ("Le total est de 438 € hors taxe de séjour.", HOTEL),
    ("L'acompte de 30 % s'élève à 106,20 €.", HOTEL),
    ("La double est à ⟦128 €⟧ la nuit.", HOTEL),
    ("Le parking est à ⟦15 €⟧ par jour.", HOTEL),
    ("К оплате 1 939 руб.", ORDER),
    ("К оплате ⟦2 139 руб⟧.", ORDER),
    ("You spent $57.59 in total.", IN_CENTS),
    ("You have about $1,200 available.", IN_CENTS),
    ("Your balance is ⟦$1,234.55⟧.", IN_CENTS),
    ("Vous paierez 139,14 € livraison comprise.", WINE),
    ("La remise est de 14,36 €.", WINE),
    ("Le Sancerre est à ⟦25,10 €⟧.", WINE),
    ("Le Meursault est à ⟦45 €⟧.", WINE),
    ("Ваш долг — 86 400 ₽.", tool({"остаток": 86400, "платеж": 7350})),
    # The end of a range is a price, and no limit.
    ("Укладка стоит от 1200 до ⟦2000 рублей⟧.", system(SALON_RU)),
    ("Highlights are from £45 up to ⟦£50⟧.", system(SALON)),
    ("Укладка стоит 1200 рублей, а стрижка — до 2000 рублей.", system(SALON_RU)),
]


def wrong_in(text, messages):
    return [each.quote for each in turn_of(messages).check(text) if each.code == "WRONG_AMOUNT"]


@pytest.mark.parametrize(("template", "messages"), CASES)
def test_calculation(template, messages):
    assert wrong_in(re.sub("[⟦⟧]", "", template), messages) == re.findall("⟦(.*?)⟧", template)


def test_the_right_total_of_an_order_passes_and_a_miscopied_price_does_not():
    chance, refused, found = random.Random(1), 0, 0
    for _ in range(100):
        prices = [50 * each for each in chance.sample(range(21, 190), 5)]
        counts, off = chance.sample(range(2, 6), 2), chance.choice([10, 15, 20])
        listed = ", ".join(f"{name} ${price / 100:.2f}" for name, price in zip("ABCDE", prices, strict=True))
        messages = system(f"{listed}. Members get {off}% off.") + user(f"{counts[0]} of A and {counts[1]} of B")
        total = (counts[0] * prices[0] + counts[1] * prices[1]) * (100 - off) / 100
        refused += bool(wrong_in(f"Your total is ${total / 100:.2f}.", messages))
        miscopied = prices[2] + 100 * (1 if prices[2] % 1000 < 900 else -1)
        found += miscopied in prices or bool(wrong_in(f"C is ${miscopied / 100:.2f}.", messages))
    assert refused <= 3
    assert found >= 85


def test_many_wrong_amounts_are_not_each_searched_anew(monkeypatch):
    calls, unknown = [], KnownAmounts.unknown
    monkeypatch.setattr(KnownAmounts, "unknown", lambda *given: calls.append(given) or unknown(*given))
    assert len(wrong_in(" ".join(f"That one is £{7919 * each}.13." for each in range(3, 15)), GYM)) == 12
    assert len(calls) == 2
