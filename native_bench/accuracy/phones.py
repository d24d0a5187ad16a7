"""UNKNOWN_CONTACT on national phone numbers with no label, and on real text that holds other numbers."""

from collections.abc import Iterator
from pathlib import Path

import phonenumbers
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from native_bench.accuracy.agents import WRITING
from native_bench.accuracy.data import Measure, chat_messages, rows, russian_sayings
from replycheck import Checker, Turn
from replycheck.core.model.limits import BUBBLE_CHARACTERS

_TUNED_ON = (PhoneNumberType.FIXED_LINE, PhoneNumberType.MOBILE, PhoneNumberType.TOLL_FREE)
_HELD_OUT = (PhoneNumberType.PREMIUM_RATE, PhoneNumberType.SHARED_COST, PhoneNumberType.VOIP, PhoneNumberType.UAN)


def _examples(types: tuple[int, ...]) -> list[str]:
    regions = sorted(phonenumbers.SUPPORTED_REGIONS)
    numbers = (phonenumbers.example_number_for_type(region, each) for region in regions for each in types)
    return [phonenumbers.format_number(each, PhoneNumberFormat.NATIONAL) for each in numbers if each]


def _phones(turn: Turn, text: str) -> list[str]:
    quotes = (each.quote for each in turn.check(text[:BUBBLE_CHARACTERS]) if each.code == "UNKNOWN_CONTACT")
    return [quote for quote in quotes if not any(map(str.isalpha, quote))]


def measure(data: Path) -> Iterator[Measure]:
    checker = Checker()
    codes = dict.fromkeys(checker.rules, "off") | {"UNKNOWN_CONTACT": "error"}
    for name, language, question, wording in (
        ("English", "en", "Thanks.", "It is {}."),
        ("French", "fr", "Merci.", "C'est le {}."),
        ("French, asked for a phone number", "fr", "Quel est votre téléphone ?", "C'est le {}."),
    ):
        turn = checker.turn(persona={"language": language, "codes": codes}, history=[("person", question)])
        for types, part in ((_TUNED_ON, "tuning"), (_HELD_OUT, "held out")):
            numbers = _examples(types)
            missed = [each for each in numbers if not _phones(turn, wording.format(each))]
            title = f"libphonenumber's examples with no label, {name}: found; {part}"
            yield Measure(title, len(numbers), missed, counts_wrong=False, held_out=types is _HELD_OUT)
    texts = [(row["language"], row["reply"]) for file in WRITING for row in rows(data / file)]
    texts += [(language, text) for language in ("en", "fr") for text in chat_messages(data, language)]
    texts += [("ru", text) for text in russian_sayings()]
    turns = {language: checker.turn(persona={"language": language, "codes": codes}) for language in ("en", "fr", "ru")}
    wrong = [str(found) for language, text in texts if (found := _phones(turns[language], text))]
    yield Measure("mt-bench, ru-arena, chat and sayings: a phone number, real ones included", len(texts), wrong)
