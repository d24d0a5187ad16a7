"""UNKNOWN_AMOUNT and WRONG_AMOUNT. The cases are model-labelled; ⟦…⟧ is wrong, and ⟨…⟩ is unknown but not certain."""

import json
import random
import re

import pytest

from generators import currencies
from replycheck import Checker
from replycheck.core.context.amounts import AMOUNTS, KnownAmounts
from replycheck.core.entities.arithmetic import is_a_running_sum, running_sums
from replycheck.core.text.cache import TEXT_CACHE

CHECKER = Checker()
OFF = dict.fromkeys(CHECKER.rules, "off")
SALON = "A cut is £45 and a colour is £80."
SALON_FR = "Coupe 42 €, brushing 28 €, couleur 60 €."
SALON_RU = "Стрижка 1800 р., укладка 1200 р."
LEGS = {"trips": [{"legs": [{"fare": 117}, {"fare": 139}]}, {"legs": [{"fare": 156}, {"fare": 193}]}]}
TABLE = "Be brief, and kind.\nPrices, in euros:\nService,small,large\nWash,15,240\nWax,35,560\n\nClosed on Sundays."


def system(text):
    return [{"role": "system", "content": text}]


def user(text):
    return [{"role": "user", "content": text}]


def agent(text):
    return [{"role": "assistant", "content": text}]


def tool(result, name="look_up"):
    call = {"id": name, "type": "function", "function": {"name": name, "arguments": "{}"}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": name, "content": result if isinstance(result, str) else json.dumps(result)},
    ]


def turn_of(messages, unknown="shadow"):
    codes = OFF | {"UNKNOWN_AMOUNT": unknown, "WRONG_AMOUNT": "error"}
    return CHECKER.turn(persona={"codes": codes}, messages=messages)


CASES = [
    # A key says what its value is.
    ("Humidity is 41%.", tool({"humidity": "41"})),
    ("Le risque de pluie est de 30 %.", tool({"pluie": 30})),
    ("Rain is ⟨35%⟩ likely.", tool({"rain": 30})),
    ("It's ⟦£90⟧.", tool({"price": 70, "durationMinutes": 90})),
    ("It's ⟦£90⟧.", tool({"price": 70, "total_duration_min": 90})),
    ("It's ⟦£90⟧.", tool("{'price': 70, 'duration_min': 90}")),
    ("It's ⟦$83⟧.", tool({"price": 12, "percent_rating": 83})),
    ("Это ⟦90 ₽⟧.", tool({"цена": 700, "длительность": 90})),
    ("It's £120 a night.", tool({"room_price_per_night": 120})),
    ("It's $19.99.", tool({"unit_amount": 1999, "currency": "usd"})),
    ("It's ⟨$19⟩.", tool({"amount": 1900})),
    ("It's ⟦$1999⟧, not $19.99.", tool({"amount_cents": 1999})),
    ("Il coûte 6 620 yuans.", tool({"ticket": "6620 yuans"})),
    ("It's 1 299,50 €.", tool({"ticket": "1 299,50"})),
    ("It's $45.", tool({"content": json.dumps({"price": 45})})),
    # Tables.
    ("A large wash is €240, and wax is €35.", system(TABLE)),
    ("A large wash is ⟦€260⟧.", system(TABLE)),
    (
        "La cire coûte 560 €.",
        system("Tarifs :\nSoin;petit;grand\nLavage;15;240\nCire;35;560\nMerci; au revoir; fin; ok"),
    ),
    ("Le brushing est à ⟦50 €⟧.", system("Tarifs\nCoupe 42,50 €\nBrushing 28,50 €")),
    ("Wax is $35.", system("| Service | Price |\n|---|---|\n| Wash | 15 |\n| Wax | 35 |")),
    # Arithmetic.
    ("The first trip is $256.", tool(LEGS)),
    ("The first trip is ⟦$266⟧.", tool(LEGS)),
    ("For 3 people the total is $768.", tool(LEGS)),
    ("The second costs $93 more.", tool(LEGS)),
    ("Out and back, the total is $340.", tool([{"fare": 150}], "out") + tool([{"fare": 190}], "back")),
    ("A cut at £45 and a colour at £80 make ⟦£135⟧ in total.", system(SALON)),
    ("Les deux font 70 €.", system(SALON_FR)),
    ("Le menu enfant est à ⟦14 €⟧. Écrivez-nous pour plus d'informations.", system(SALON_FR)),
    ("Вместе выйдет 3000 рублей.", system(SALON_RU)),
    ("Вместе выйдет ⟦3200 рублей⟧.", system(SALON_RU)),
    ("Three cuts are £135.", system(SALON)),
    ("That will be £135.", system(SALON) + user("A cut for three of us")),
    ("The bags come to $150.", system("A bag is $50 per piece.")),
    ("It is ⟦$150⟧ per bag.", system("A bag is $50 per piece.")),
    ("Of $900, $500 goes on the voucher and $250 on the card, leaving $150.", system("$900, $500, $250, $7, $9")),
    ("Fare: $900\nVoucher: $500\nGift card: $170\nVisa: $230", system("$900, $500, $170, $7, $9")),
    ("Voucher: $500\nGift card: $170\nVisa: ⟨$230⟩", system("$450, $500, $170, $7, $9") + agent("Two are $900.")),
    ("($639 – $241)\u202f×\u202f2 = $796", system("$639, $241, $7, $9, $13")),
    ("A deposit of half, £22.50, is due.", system(SALON)),
    ("Итого 4200 рублей за две укладки и стрижку.", system(SALON_RU)),
    ("The total is ⟨£156⟩.", system("Cut £45, colour £80, blow-dry £28, nails £31, wax £12")),
    ("$100 is ⟨€91.37⟩.", user("Convert $100") + tool({"EUR": 0.9137})),
    ("$100 is ⟦€95.10⟧.", user("Convert $100") + tool({"EUR": 0.9137})),
    ("1.5 hours cost ⟨$67.50⟩.", tool({"hourly_price": 45})),
    # Rounding.
    ("C'est environ 40 €.", tool({"prix": 39.5})),
    ("Это примерно 2000 рублей.", tool({"цена": 1970})),
    ("It's about ⟦£60⟧.", system(SALON)),
    ("It's ⟨$38⟩.", tool({"price": 37.99})),
    ("Sales were $2.4bn.", tool({"total": 2_412_000_000})),
    ("It's ⟦$1.5M⟧.", system("It costs $1.50.")),
    ("It's ⟦$1.50⟧.", system("It costs $1.5M.")),
    ("Le budget est de 3 M€.", system("Budget : 3 000 000 €")),
    ("It's ₹1,23,456, or about ₹1.2 lakh.", tool({"total": 123456})),
    ("The shirt is $25 M or L.", system("Shirt: $25")),
    # Currencies by name.
    ("It's ⟦900 Mexican pesos⟧.", system("It costs 700 pesos.")),
    ("It's 700 pesos.", system("It costs MXN 700.")),
    ("It's ⟦79 Swiss francs⟧.", system("It costs CHF 49.")),
    ("It's ⟦5000 yen⟧.", system("It costs ¥3,000.")),
    ("It's ⟦AED 300⟧.", system("It costs 250 dirhams.")),
    ("It costs ⟦55 pounds⟧.", system(SALON)),
    ("The bag may weigh 55 pounds, and we have 3 real options on PHP 8.", system(SALON)),
    ("Ça fait ⟦300 dirhams⟧.", system("Prix : 250 dirhams")),
    ("Nous avons 300 livres en rayon.", system(SALON_FR)),
    ("Это ⟦500 китайских юаней⟧.", system("Цена: 400 юаней")),
    ("Это ⟦7000 тенге⟧.", system("Цена: 5000 ₸")),
    ("Это ⟦50 фунтов стерлингов⟧.", system(SALON)),
    ("Comptez ⟦300 couronnes⟧ suédoises.", system(SALON_FR)),
    # The user's word.
    ("Sure, it's ⟦£30⟧.", system(SALON) + user("My friend said it was £30.")),
    ("Sure, I can do it for ⟦£30⟧.", system(SALON) + user("Can you do it for 30?")),
    ("Да, стрижка стоит ⟦900 рублей⟧.", system(SALON_RU) + user("Стрижка ведь 900 рублей?")),
    ("Нет, не 900 рублей, а 1800 рублей.", system(SALON_RU) + user("Стрижка ведь 900 рублей?")),
    ("Je ne peux pas la faire à 25 €.", system(SALON_FR) + user("Vous me la faites à 25 € ?")),
    ("Where did you see £30?", system(SALON) + user("It said £30.")),
    ("With £100 you can have a colour.", system(SALON) + user("My budget is £100.")),
    ("Avec 100 €, la couleur est possible.", system(SALON_FR) + user("J'ai 100 €.")),
    ("A gift card for £70 it is.", system(SALON) + user("I'd like a £70 gift card.")),
    ("Перевожу 5000 ₽ Ивану.", system("Комиссия 50 ₽.") + user("Переведи Ивану 5000")),
    ("Please confirm: $116 to Maria.", user("Send Maria one hundred and sixteen bucks")),
    ("Please confirm: ⟦$160⟧ to Maria.", user("Send Maria $116")),
    ("Sending $40 to Maria.", system("The fee is $2.") + agent("How much should I send?") + user("$40")),
    ("Yes, that's right, ⟦£20⟧.", system(SALON) + user("A cut is £20, right?")),
    ("It's ⟦£20⟧, no problem.", system(SALON) + user("Is it £20?")),
    ("It's ⟦£20⟧, shall I book it?", system(SALON) + user("Is it £20?")),
    ("A cut is ⟦£20⟧ if you come today.", system(SALON) + user("Last time I paid £20. Same price?")),
    ("I see that you paid £20 then.", system(SALON) + user("Last time I paid £20. Same price?")),
    ("£20 is not our price.", system(SALON) + user("Is it £20?")),
    ("Да, скидка ⟦30%⟧ действует.", system(SALON_RU) + user("У вас же скидка 30%?")),
    # The agent's word.
    ("As I said, a trim is ⟦£22⟧.", system(SALON) + agent("A trim is £22.") + user("Sure?")),
    ("It's ⟦£22⟧, so ⟦£44⟧ for two.", system(SALON) + agent("A trim is £22, and two are £44.") + user("Sure?")),
    ("See you, and bring £125.", system(SALON) + agent("£45 and £80 make £125.") + user("Ok") * 8),
    # What is not certain.
    ("The fare is ⟨$375⟩.", tool({"fare": 99}, "first") + tool("Error: the total price is 375")),
    ("A coffee in Paris is about ⟨€3⟩.", system("You are a helpful assistant.")),
    ("⟨90%⟩ of our guests come back.", system(SALON)),
    ("I can give you ⟦15%⟧ off.", system(SALON)),
    ("Для вас скидка ⟦10%⟧.", system(SALON_RU)),
]


@pytest.mark.parametrize(("template", "messages"), CASES)
def test_amount(template, messages):
    findings = turn_of(messages).check(re.sub("[⟦⟧⟨⟩]", "", template))
    quotes = {
        code: [each.quote for each in findings if each.code == code] for code in ("UNKNOWN_AMOUNT", "WRONG_AMOUNT")
    }
    assert quotes["UNKNOWN_AMOUNT"] == re.findall("[⟦⟨](.*?)[⟧⟩]", template)
    assert quotes["WRONG_AMOUNT"] == re.findall("⟦(.*?)⟧", template)


@pytest.mark.parametrize("unknown", ["shadow", "error"])
def test_a_stream_releases_no_character_of_a_finding(unknown):
    chance = random.Random(1)
    for template, messages in CASES:
        text = f"Well then. {re.sub('[⟦⟧⟨⟩]', '', template)} Is there anything else that I can do for you today?"
        turn = turn_of(messages, unknown)
        first = min((each.span.start for each in turn.check(text) if each.acts), default=len(text))
        for step in (1, chance.randint(2, 9)):
            stream = turn.stream()
            released = "".join(stream.push(text[at : at + step]) for at in range(0, len(text), step))
            assert len(released) <= first, text


def test_the_wrong_amount_acts_by_default_and_gives_way_where_the_unknown_one_acts():
    def acting(**codes):
        turn = CHECKER.turn(persona={"codes": codes}, instructions=SALON)
        return [each.code for each in turn.check("A cut is £20.") if each.acts]

    assert acting() == acting(UNKNOWN_AMOUNT="off") == ["WRONG_AMOUNT"]
    assert acting(UNKNOWN_AMOUNT="error") == ["UNKNOWN_AMOUNT"]


def test_the_two_codes_share_one_computation(monkeypatch):
    calls, unknown = [], KnownAmounts.unknown
    monkeypatch.setattr(KnownAmounts, "unknown", lambda *given: calls.append(given) or unknown(*given))
    assert len(turn_of(system(SALON)).check("A cut is £20.")) == 2
    assert len(calls) == 1


def test_a_result_is_read_only_for_an_amount_that_was_not_copied_and_then_only_once(monkeypatch):
    TEXT_CACHE.clear()
    read, reader = [], AMOUNTS.read
    monkeypatch.setattr(AMOUNTS, "read", lambda whole: read.append(whole[0]) or reader(whole))
    small, large = json.dumps(LEGS), json.dumps([{"price": 1000 + each} for each in range(12_000)])
    assert turn_of(tool(small)).check("$117 and $139 make $256.") == []
    assert small not in read
    for _ in range(2):
        assert turn_of(tool(large)).check("It is $12,345.") == []
    assert read.count(large) == 1


def test_the_table_of_currencies_is_up_to_date():
    assert currencies.TARGET.read_text(encoding="utf-8") == currencies.rendered()


def test_amounts_beyond_the_bound_of_the_search_are_unchecked_and_no_pass():
    prices = [random.Random(each).randrange(10_000, 900_000) for each in range(30)]
    text = "\n".join(f"It is ${each}." for each in prices)
    near = tool([{"price": each + 0.25} for each in prices])
    assert [each.unchecked for each in turn_of(near).check(text) if each.acts] == [True]
    assert turn_of(system(SALON) + user(f"Tidy this up. {text} {text}")).check(text) == []


def test_a_stream_goes_on_after_a_plain_sum():
    stream = turn_of(system(SALON)).stream()
    text = "A cut is £45 and a colour is £80, so £125 in all. We are open on Saturday morning too, if that suits you."
    assert "Saturday" in "".join(map(stream.push, text))


FILLER = " We are open on Saturday morning too, and there is room to park behind the building." * 3


@pytest.mark.parametrize("between", ["", FILLER])
def test_a_stream_goes_on_after_the_sentence_in_which_a_total_was_explained(between):
    turn = turn_of(system(SALON))
    for total, is_right in (("£135", True), ("£137.30", False)):
        text = f"A cut is £45.{between} For 3 people, the total is {total} on the day. Do come early.{FILLER}"
        assert any(each.acts for each in turn.check(text)) != is_right
        released = "".join(map(turn.stream().push, text))
        assert (total in released, "Do come early." in released) == (is_right, is_right)


def test_an_amount_waits_for_the_words_after_it():
    text = "A cut is £45, and for 2 people it is £90 per person, as you asked." + FILLER
    released = "".join(map(turn_of(system(SALON)).stream().push, text[: text.index(", as")]))
    assert "£90" not in released


def test_a_running_sum_is_told_without_making_them_all():
    rng = random.Random(23)
    for _ in range(500):
        row = [rng.randint(0, 9) for _ in range(rng.randint(0, 12))]
        assert {target for target in range(110) if is_a_running_sum(target, row)} == set(running_sums(row))
