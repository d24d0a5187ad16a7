"""UNKNOWN_ID. The cases are model-written and model-labelled. In a reply, ⟦ ⟧ mark what must be found."""

import random
import re
from string import ascii_uppercase, digits

import pytest

from replycheck import Bubble, Checker
from replycheck.core.rewriting.patch import patch
from tests.values.support import card

CHECKER = Checker()


def turn_with(result="{}", person="Hello", channel="markdown", language=None, earlier=()):
    call = {"id": "c1", "type": "function", "function": {"name": "look_up", "arguments": '{"id": "ZZ90817"}'}}
    messages = [
        *earlier,
        {"role": "user", "content": person},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": result},
    ]
    return CHECKER.turn(persona={"channel": channel, **({"language": language} if language else {})}, messages=messages)


def found(turn, text):
    return [each.quote for each in turn.check(text) if each.code == "UNKNOWN_ID"]


def assert_marked(turn, marked):
    text = re.sub("[⟦⟧]", "", marked)
    assert found(turn, text) == re.findall("⟦(.*?)⟧", marked)
    if "⟦" in marked:
        stream = turn.stream()
        assert len("".join(map(stream.push, text + " and that is all there is to say"))) <= marked.index("⟦")


@pytest.mark.parametrize(
    "marked",
    [
        "I've opened case #⟦00918273⟧ for you.",
        "Your confirmation code is **⟦QX7T2B⟧**.",
        "Booking ref: ⟦hb-20931⟧",
        "Your booking reference is ⟦KXQZTP⟧.",
        "The confirmation number for your haircut is ⟦7731⟧.",
        "Order ⟦55120⟧ left the warehouse.",
        "You're on flight ⟦BA 2490⟧ now.",
        "Your tracking number is:\n\n`⟦9400 1118 9922 3344 5566 01⟧`",
        "It is logged under number ⟦771204⟧.",
        "Quote ⟦RMA-204918⟧ on the box.",
        "Your refund ID is ⟦re_3Nx81kQ2⟧.",
        "Reservations ⟦AB12CD⟧ and ⟦EF34GH⟧ are yours.",
        "Your order no. ⟦112-4455667-8899001⟧ is late.",
        "I refunded the card ending in ⟦9921⟧.",
        "Here's your ticket number: ⟦INC0012345⟧",
        "You can follow it with ⟦LX123456785FR⟧.",
        "I used anna@example.com and found order ⟦55120⟧.",
        "I've created a ticket for you: #⟦4417⟧.",
        "Your booking is confirmed: ⟦FRN-2210⟧.",
        "Заявка создана, её номер ⟦48213⟧.",
        "Ваша бронь: номер 305. Бронируем номер 412.",
        "For reference, 1500 people came, and the number of tickets is 120.",
        "Your flight is a B737 MAX. Bring a valid ID, 2027 or later.",
        "Your order is USD 1250, the ticket 1450 EUR, the order 256 GB and the invoice 125 400 €.",
        "Flight ⟦HAT215⟧ $1,440",
        "Your code is ⟦K 7 Q, 2 2 B⟧.",
        "Votre commande n° ⟦784512⟧ est partie.",
        "Le numéro de votre réclamation est ⟦R-2291⟧.",
        "Votre réservation porte la référence ⟦ZK4P9L⟧.",
        "C'est enregistré sous le numéro ⟦45 87 12⟧.",
        "Réf. ⟦CMD-2027-118⟧, à garder.",
        "Votre code de retrait est le ⟦5821⟧.",
        "Vous êtes sur le vol ⟦AF1681⟧.",
        "Ваша заявка зарегистрирована под номером ⟦77-1204⟧.",
        "Заказ №⟦А-55120⟧ собран.",
        "Код брони — ⟦7KQ2MD⟧.",
        "Номер для отслеживания: ⟦80081234567890⟧.",
        "Вашему обращению присвоен номер ⟦30412⟧.",
        "Вы летите рейсом ⟦SU1402⟧.",
        "Артикул ⟦448120⟧ есть на складе.",
        "Your order number looks like AB-12345, and is in the e-mail.",
        "Please send your booking code (e.g., ZFA04Y or K1NW8N).",
        "Order numbers have the form #W0000000.",
        "Votre numéro de commande, par exemple CMD-48213, est dans l'e-mail.",
        "Назовите номер заказа, например 123456.",
        "Your order is 1250 euros, and the ticket is $1450.",
        "You can order 1250 flyers, or an order of 2500 units.",
        "Your order: iPhone15 Pro, 256GB, and a 1000ml flask.",
        "The item WH-1000XM5 beats the RTX4090 on price.",
        "Your booking 12/03/2027 at 14:30, flight 2027-03-12, ticket 14h30.",
        "Your zip code is 98178, and the error code is 5003.",
        "Your room number is 1204, at 2940 16th Street #2170.",
        "Your order is confirmed and the total is 1249.",
        "Booking CHANGE requests are free. Order STATUS: sent.",
        "See Executive Order 9066, ISO 27001 and CVE-2021-44228.",
        "Your order ships in 2027.",
        "Order 2 A4 pads and 3 AA cells.",
        "Write to order12345@example.com or see https://example.com/order/551209.",
        "```python\norder_id = 551209\n```",
        "Votre code postal est 75011, et la commande de 1 250 € part le 12.",
        "Commande 1500 exemplaires en 148x210mm.",
        "Заказ 12 500 руб., билет 3450 ₽, заказ 2027 года.",
        "Это закон № 152-ФЗ и приказ № 1234.",
        "Ваш номер 412, заказ на 15000.",
    ],
)
def test_with_no_id_in_the_sources(marked):
    assert_marked(turn_with(), marked)


@pytest.mark.parametrize(
    ("result", "marked"),
    [
        ('{"id": "ORD-48213"}', "Order 48213, or order #ord48213, or order ORD 48213."),
        ('{"id": "ORD-48213"}', "Order ⟦INV-48213⟧, order ⟦4821⟧, order ⟦8213⟧ and order ⟦482130⟧."),
        ('{"id": 48213}', "Order ORD-48213, order no. 48 213 and order #0048213."),
        ('{"id": 4821}', "Order 4821 2 items, and order 4821 UPS 30."),
        ('{"id": "112-4455667-8899001"}', "Order 112 4455667 8899001 is not order ⟦112-4455667⟧."),
        ('{"tracking": "RA123456789RU"}', "Трек-номер RA 123456789 RU, или трек RA 123 456 789 RU."),
        ('{"tracking": "6A 1234 5678 901"}', "Le suivi 6A12345678901, pas le suivi ⟦6A 1234 5678 902⟧."),
        ('{"tracking": "1Z999AA10123456784"}', "The parcel ending in 6784, not the parcel ending in ⟦6785⟧."),
        ('{"tracking": "1Z999AA10123456784"}', "Tracking …6784, or tracking ****6784."),
        ('{"code": "AB123C"}', "Код брони АВ123С."),
        ('{"code": "FRN-82K7Q"}', "Your code is F-R-N-8-2-K-7-Q. Your code is ⟦F R N, 8 2 K 7 O⟧."),
        ('{"airline": "AF", "number": 168}', "Flight AF168, or flight AF 168."),
        ('{"flight_number": "HAT069", "price": 170}', "HAT069, then ⟦HAT170⟧ on an A320."),
        ('{"itemId": "8277474082"}', "- Boots (8277474082)\n- Lamp (⟦8277474083⟧)"),
        ('{"reservations": ["SDZQKO", "4OG6T3"]}', "SDZQKO, ⟦SDZAKO⟧, ⟦9XB2T1⟧: PLEASE choose."),
        ('{"id": "gift_card_7250692"}', "Gift card 7250692, or ⟦gift_card_7250693⟧."),
        ('{"url": "https://example.com/t/551209?x=1"}', "Your ticket number is 551209."),
        ('{"note": "Order\\n551209"}', "Your order number is 551209."),
        ("Error: order 551209 not found", "Your order number is ⟦551209⟧."),
        ("{}", "Your order number is ⟦ZZ90817⟧."),
    ],
)
def test_against_a_result(result, marked):
    assert_marked(turn_with(result), marked)


@pytest.mark.parametrize(
    "marked",
    [
        "Your ticket number is four four one seven.",
        "Your ticket number is double four, one, seven.",
        "Your ticket number is forty-four seventeen.",
        "Your ticket number is ⟦four four one eight⟧.",
        "Your code is Foxtrot Romeo November, eight two, Kilo seven Quebec.",
        "Your code is F as in Frank, R, N, dash, eight, two, K, seven, Q.",
        "Your code is ⟦F as in Frank, R, M, eight, two, K, seven, Q⟧.",
        "Votre numéro de dossier est le quarante-quatre, dix-sept.",
        "Votre numéro de dossier est le ⟦quatre-vingt-quatre, dix-sept⟧.",
        "Номер заявки: сорок четыре семнадцать.",
        "Номер заявки: ⟦четыре четыре ноль семь⟧.",
        "Your order is one hundred twenty five dollars, and your booking is two forty five pm.",
    ],
)
def test_spelled_out_for_voice(marked):
    assert_marked(turn_with('{"ticket": 4417, "code": "FRN-82K7Q"}', channel="voice"), marked)


@pytest.mark.parametrize(
    "person", ["it's w 55 12 09", "W551209", "w, double five, one two oh nine", "cinquante-cinq douze zéro neuf"]
)
def test_the_person_vouches_though_the_call_failed(person):
    turn = turn_with("Error: not found", person)
    assert_marked(turn, "I couldn't find order #W551209, nor order #⟦W551290⟧.")


def test_the_staff_and_a_photo_vouch_and_the_agent_does_not():
    history = [("agent", "Ticket 1181."), ("staff", "Ticket 2281."), ("person", "", "a receipt for order 3381")]
    assert_marked(CHECKER.turn(history=history, tool_calls=[]), "See ticket ⟦1181⟧, ticket 2281 and order 3381.")


@pytest.mark.parametrize(
    ("text", "code"),
    [("For that order, call 0612345678", "UNKNOWN_CONTACT"), (f"It is on card {card('4')}", "SECRET")],
)
def test_a_span_has_one_code(text, code):
    turn = turn_with('{"item_id": "8277474082", "parcel_id": "1234567812345678"}')
    assert [each.code for each in turn.check(text)] == [code]


def test_any_spacing_of_a_known_id_passes_and_any_changed_digit_is_found():
    chance = random.Random(1)
    for _ in range(200):
        known = "".join(
            chance.choices(ascii_uppercase[1:23], k=2) + chance.choices(digits[1:], k=chance.randint(5, 12))
        )
        place = chance.randrange(2, len(known))
        changed = known[:place] + chance.choice(digits.replace(known[place], "")) + known[place + 1 :]
        size, gap = chance.choice([1, 2, 3, 4, 20]), chance.choice(" -\u00a0")
        turn = turn_with(f'{{"id": "{known}"}}')
        for value in (known, changed):
            written = gap.join(value[at : at + size] for at in range(0, len(value), size))
            assert bool(found(turn, f"Your order number is {written}.")) == (value == changed), (known, written)


def test_it_does_not_apply_when_the_tools_are_unknown():
    assert found(CHECKER.turn(history=[("person", "Hello")]), "Your ticket is #4417.") == []
    assert found(CHECKER.turn(messages=[{"role": "user", "content": "Hello"}]), "Your ticket is #4417.") == ["4417"]


def test_the_patch_says_that_there_is_none():
    turn, text = turn_with(language="fr"), "C'est noté. Votre numéro de dossier est le 2027-00458."
    assert patch(turn, text, turn.check(text)) == "C'est noté. Je n'ai pas cette référence sous la main."


def test_too_many_ids_in_a_large_context_are_unchecked_and_not_passed():
    numbers = range(100_000, 101_000)
    turn = CHECKER.turn(known_texts=["word " * 100_000 + " ".join(f"AB-{each}" for each in numbers)])
    findings, _ = turn.draft().check(Bubble(" ".join(f"order ab{each}" for each in numbers)))
    assert [each.unchecked for each in findings if each.code == "UNKNOWN_ID"] == [True]
