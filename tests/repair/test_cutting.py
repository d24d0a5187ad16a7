"""The patch keeps what is true beside a wrong value, where that is safe. The cases are model-labelled."""

import random

import pytest

from replycheck import Checker
from replycheck.core.rewriting.patch import THE_REST, patch

RESULT = """{"free": ["10:00", "11:30", "16:15"], "dates": ["2027-03-12", "2027-03-15"], "opens": "9:00",
"prices": "£30 £15 30 € 15 € 1500 ₽ 900 ₽", "orders": ["AB12345", "AB12399"], "link": "https://shop.example.com/book"}"""
CHECKER = Checker()
NO_TIME = "I don't have a confirmed date or time for that."
NO_PRICE = "I don't have that price to hand."
NO_PHONE = "I don't have a phone number for that, but I can help here."


def patched(text, language="en"):
    persona = {"language": language, "channel": "markdown", "codes": {"UNKNOWN_AMOUNT": "error"}}
    calls = [{"name": "find_slots", "arguments": "{}", "result": RESULT}]
    turn = CHECKER.turn(persona=persona, tool_calls=calls, history=[("person", "?")])
    result = patch(turn, text, turn.check(text))
    assert not any(each.acts for each in turn.check(result))
    return result.replace(THE_REST.say(language), "…")


CUTS = {
    "en": {
        "We have 10:00, 11:30 and 14:00.": "We have 10:00 and 11:30.",
        "We have 14:00, 10:00 and 11:30 on Friday. Any good?": "We have 10:00 and 11:30 on Friday. Any good?",
        "We have 10:00 am, 3:15 pm, and 4:15 pm free.": "We have 10:00 am and 4:15 pm free.",
        "We have 10:00 a.m., 11:30 a.m., or 2:00 p.m.": "We have 10:00 a.m. or 11:30 a.m.",
        "Would you like 10:00 or 14:00?": "Would you like 10:00?",
        "10:00, 14:00 and 11:30 are free.": "10:00 and 11:30 are free.",
        "We have 10:00, 11:30 and 14:00 free, so do tell me.": "We have 10:00 and 11:30 free, so do tell me.",
        "We have **10:00**, **11:30** and **14:00** 😊": "We have **10:00** and **11:30** 😊",
        "We have Friday at 14:00 and Monday at 11:30.": "We have Monday at 11:30.",
        "We have Friday at 10:00 and 14:00, and Monday at 11:30 and 14:20.":
            "We have Friday at 10:00, and Monday at 11:30.",
        "We have 10:00 with Ann, 14:00 with Tom and 11:30 with Jo.": "We have 10:00 with Ann and 11:30 with Jo.",
        "We have March 12, March 15 and March 19 available.": "We have March 12 and March 15 available.",
        "Your appointments are at 10:00, 11:30 and 14:00.": "Your appointments are at 10:00 and 11:30. …",
        "Your orders are AB12345, AB77777 and AB12399.": "Your orders are AB12345 and AB12399. …",
        "A cut is £30, a colour £57 and a trim £15.": "A cut is £30 and a trim £15. …",
        "A colour is £57 and a cut is £30.": "A cut is £30. …",
        "Prices: colour £57, cut £30, trim £15.": "Prices: cut £30, trim £15. …",
        "We open at 9:00, and you can call us on 020 7946 0958.": f"We open at 9:00. {NO_PHONE}",
        "Your table is ready; the deposit is £57.": f"Your table is ready. {NO_PRICE}",
        "We have:\n- 10:00\n- 14:00\n- 11:30\nWhich suits you?": "We have:\n- 10:00\n- 11:30\nWhich suits you?",
        "We have:\n\n1. 14:00\n2. 10:00\n3. 11:30": "We have:\n\n1. 10:00\n2. 11:30",
        "Our prices:\nColour: £57\nCut: £30\nTrim: £15": "Our prices:\nCut: £30\nTrim: £15\n…",
        "Our prices:\n- Cut: £30\n- Colour: £57": "Our prices:\n- Cut: £30\n\n…",
        "We have free slots at 10:00,\n11:30 and\n14:00. Bye.": "We have free slots at 10:00 and 11:30. Bye.",
        "A cut is £30\na colour is £57": "A cut is £30\n…",
        "See you on Saturday\nhttps://a.example.com/x": "See you on Saturday\nI don't have a link for that.",
        "You can book at\nhttps://a.example.com/x": "I don't have a link for that.",
        "Please call our team on\n020 7946 0958 or come to\nthe shop. Bye.": f"{NO_PHONE} Bye.",
    },
    "fr": {
        "Il nous reste 10h, 11h30 et 14h.": "Il nous reste 10h et 11h30.",
        "J'ai des créneaux à 14h00, à 10h00 ou à 11h30 vendredi.": "J'ai des créneaux à 10h00 ou à 11h30 vendredi.",
        "La coupe est à 30 €, la couleur à 57 € et la barbe à 15 €.": "La coupe est à 30 € et la barbe à 15 €. …",
        "La couleur coûte 57 € et la coupe coûte 30 €.": "La coupe coûte 30 €. …",
        "Il reste de la place le 12 mars, le 19 mars et le 15 mars.": "Il reste de la place le 12 mars et le 15 mars.",
    },
    "ru": {
        "Есть свободное время в 10:00, 11:30 и 14:00.": "Есть свободное время в 10:00 и 11:30.",
        "Свободно в 14:00, в 10:00 или в 11:30.": "Свободно в 10:00 или в 11:30.",
        "Могу записать на 10:00 или 14:00.": "Могу записать на 10:00.",
        "Стрижка стоит 1500 руб., а окрашивание — 4700 руб.": "Стрижка стоит 1500 руб. …",
        "Окрашивание — 4700 ₽, стрижка — 1500 ₽, укладка — 900 ₽.": "Стрижка — 1500 ₽, укладка — 900 ₽. …",
    },
}  # fmt: skip


@pytest.mark.parametrize(("language", "text"), [(language, text) for language in CUTS for text in CUTS[language]])
def test_what_is_true_stays(language, text):
    assert patched(text, language) == CUTS[language][text]


@pytest.mark.parametrize(
    "text",
    [
        *("Which do you prefer, 10:00 or 14:00?", "The free slots are 10:00 and 14:00."),
        *("We have three slots: 10:00, 11:30 and 14:00.", "We have 3 slots: 10:00, 11:30 and 14:00."),
        *("We have 10:00, 11:30 and 14:00 (with Tom).", "We have 10:00, 11:30 and 14:00, which is with Tom."),
        *("We have 16:15, or 8:20 tomorrow.", "Today we have 14:00 or 10:00 tomorrow."),
        *("We have 10:00 and 11:30, and 14:00 tomorrow.", "We have slots between 10:00 and 14:00."),
        *("We have slots from 10:00 to 11:30 and 14:00 to 16:15.", "Ann and Tom are free at 10:00 and 14:00."),
        *("Your slot is at 14:00, and 10:00 is also free.", "If you come at 10:00, it ends at 14:00."),
        *("On Sundays a colour is £57 and a cut is £30.", "A colour is £57 and it comes with a £15 voucher."),
        *("It's £30 or £57 for members.", "For £30, you get a voucher of £57.", "A cut is £30, but a colour is £57."),
        *("We have tea, coffee, and cake is £57.", "A colour is £57, a cut £30 and a trim £15."),
    ],
)
def test_a_sentence_that_a_cut_could_falsify_is_replaced_whole(text):
    assert patched(text) in (NO_TIME, NO_PRICE)


def test_a_step_is_not_cut_out_of_its_list():
    assert patched("Do this:\n1. Pay £57\n2. Come in") == f"Do this:\n1. {NO_PRICE}\n2. Come in"


def test_any_row_of_slots_keeps_the_right_ones_in_order():
    chance, right = random.Random(3), ["10:00", "11:30", "16:15"]
    frames = [("en", "We have ", " or "), ("fr", "Il nous reste ", " ou "), ("ru", "Есть время в ", " и ")]
    for _ in range(60):
        language, head, joint = chance.choice(frames)
        slots = chance.sample(right, chance.randint(1, 3)) + chance.sample(["14:00", "17:45"], chance.randint(1, 2))
        chance.shuffle(slots)
        text, expected = (
            f"{head}{joint.join(filter(None, [', '.join(row[:-1]), row[-1]]))}."
            for row in (slots, [each for each in slots if each in right])
        )
        assert patched(text, language) == expected


def test_no_jumble_keeps_an_invented_value():
    chance = random.Random(4)
    pieces = ["10:00", "14:00", "£30", "£57", "We have", "free at", "Friday", "a cut is", "(", "**"]
    joints = [" ", " ", ", ", " and ", ", and ", "; ", "\n", ". ", ": ", "\n- ", "\n1. "]
    turn = CHECKER.turn(persona={"language": "en", "codes": {"UNKNOWN_AMOUNT": "error"}}, known_texts=[RESULT])
    for _ in range(400):
        text = "".join(chance.choice(pieces) + chance.choice(joints) for _ in range(chance.randint(1, 8)))
        findings = turn.check(text)
        if [each.quote for each in findings].count("£57") == text.count("£57"):
            assert "£57" not in patch(turn, text, findings), text
