"""Prices and percentages: a number with a currency or a percent sign, on either side."""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

from replycheck.core.entities.numbers import AFTER_FIRST_DIGIT, hundredths, number_words, readings, spelled_before
from replycheck.core.entities.words import ValueLabels, any_of, words
from replycheck.core.text import PhraseTable, Scan
from replycheck.core.text.shapes import DIGIT, SPACE, ShapeSet

PERCENT = "%"
HUNDREDTHS = "¢"  # It stands for the minor unit of any currency.
_CLDR = json.loads(Path(__file__).with_name("currencies.json").read_bytes())
SIGNS = "".join(sorted(set(_CLDR["codes"].values())))
# These codes and the words of values.toml may touch their number. The rest of CLDR's stand apart from it.
_CODES = {"usd": "$", "cad": "$", "aud": "$", "eur": "€", "gbp": "£", "rub": "₽", "chf": "", "jpy": "¥"}
_NAMED = {"dollar": "$", "euro": "€", "pound": "£", "rouble": "₽", "percent": PERCENT, "hundredth": HUNDREDTHS}
_WORDS = {word: unit for name, unit in _NAMED.items() for word in words(name)}
_ALL_CODES = {code: sign for code, sign in _CLDR["codes"].items() if code not in words("code_homographs")}
_ALL_WORDS: dict[str, str] = _CLDR["names"] | _WORDS
_UNITS = {sign: sign for sign in SIGNS + PERCENT + HUNDREDTHS} | _ALL_WORDS
_UNITS |= {code.lower(): sign for code, sign in _ALL_CODES.items()}
_HOMOGRAPHS = frozenset(words("homographs"))
_SIGN_OR_WORD = re.compile(rf"[{SIGNS}%¢]|[^\W\d_]+").findall
_FRENCH_NATIONALITY = re.compile(r" (?:suédoi|danoi|norvégien|tchèque|islandai|égyptien|turque|libanai)").match
_PRICE_LABEL = ValueLabels(price=1)
# It is the "US" of "US dollars", or the "канадских" of "канадских долларов".
_NATIONALITY = r"(?:(?:[A-Z][A-Za-z.]{1,14}+[^\S\n]){1,2}|[а-я-]{2,20}(?:ск|цк)(?:ий|ая|их|ого|ие)[^\S\n])"
_UNIT_OPENINGS = [word.split()[0] for word in _WORDS if " " in word]  # the "pour" of "pour cent"
_MAGNITUDES = {"thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9}
_SCALES = {word: scale for name, scale in _MAGNITUDES.items() for word in words(name)}


def _either_case(letters: Iterator[str]) -> str:
    return "".join(sorted({each for letter in letters for each in (letter, letter.upper())}))


CUES = tuple(_UNITS)
# A unit that touches its number is one word with it, which no cue finds: `42euros`, `350р`, `USD49`.
_LETTERED = [unit for unit in (*_CODES, *_WORDS) if unit[:2].isalpha()]
SHAPES = ShapeSet(
    [DIGIT, *(_either_case(unit[index] for unit in _LETTERED if len(unit) > 1) for index in (0, 1))],
    [DIGIT, _either_case(unit for unit in _LETTERED if len(unit) == 1)],
    [*("".join(code[index].upper() for code in _CODES) for index in (1, 2)), DIGIT],
).shapes


class Amount(NamedTuple):
    start: int
    end: int
    values: tuple[int, ...]  # These are its readings in hundredths, the likelier first.
    unit: str  # It is a currency's sign, PERCENT, or empty for any currency.
    is_scaled: bool = False  # It has a word such as "million", and so may be rounded.


@cache
def _patterns() -> SimpleNamespace:
    gap, codes = f"[{SPACE}]", "|".join(_CODES).upper()
    number = f"[0-9]{AFTER_FIRST_DIGIT}"
    all_codes = any_of(_ALL_CODES)
    word_end = r"(?![^\W_]|['’]\w|-[^\W\d]|\.[^\W\d])"
    apart = rf"(?<={gap})(?:{all_codes}|(?i:{any_of(_CLDR['names'])}))"
    unit = rf"(?:[{SIGNS}%¢]|(?:(?i:{any_of([*_CODES, *_WORDS])}){word_end}|{apart}{word_end}))"
    scale = rf"(?i:{any_of(_SCALES)})(?![^\W_])"
    of = any_of(words("before_a_currency"))
    up_to, hundredth = any_of(words("up_to")), any_of(words("hundredth"))
    unit_may_follow = (
        rf"[0-9{SPACE},.'’*–—-]{{0,80}}+(?:[{SIGNS}%¢]|[^\W\d_])"  # It spares a date or an id the word lists.
    )
    # It starts with a plain class, which the engine skips to quickly; what stands before is looked back at.
    amount = rf"""(?x) (?P<number> [0-9] (?<![0-9].)
        (?: (?P<sign>(?<=[{SIGNS}].)) | (?P<spaced_sign>(?<=[{SIGNS}]{gap}.)(?<![0-9]...)(?<![0-9]{gap}...))
          | (?P<code>(?<=[A-Z].)(?<=\b(?:{codes}).)) | (?<=[A-Z]{{3}}{gap}.)(?<=\b{all_codes}{gap}.)(?<![0-9]{gap}.....)
          | (?P<bare>(?<!\w.)(?<![0-9][.,:].)(?={unit_may_follow})) )
        {AFTER_FIRST_DIGIT} )
        (?: (?: [-–—] | (?(bare){gap}{up_to}{gap}|(?!)) ) (?P<upper>{number}) )?
        (?: (?: {gap}(?(bare)|(?![MmBb]\b)) )? (?P<scale>{scale}) (?(bare) \.? (?:{gap}{of})? ) )?
        (?(bare) (?:\*\*)?(?:{gap}?|-)(?P<nationality>{_NATIONALITY})??(?P<unit>{unit})
            (?: (?: (?<=€) | (?<=euros){gap}(?=[0-9]{{2}}(?:[.,!?](?![0-9])|$)) ) (?P<cents>[0-9]{{2}})(?![0-9])
              | \.?{gap}(?P<named_cents>[0-9]{{1,2}}){gap}(?i:{hundredth})\b )? )"""
    spelled = PhraseTable()
    for word in _ALL_WORDS.keys() - _HOMOGRAPHS:
        spelled.add_cue(word, 0)
    return SimpleNamespace(
        amount=re.compile(amount),
        unit_after=re.compile(rf"(?:[.,][0-9]+)?{gap}?({unit})"),
        unit_words=spelled,
    )


def _between_figures() -> list[str]:
    return [*_CODES, *_WORDS, *_HOMOGRAPHS, *_UNIT_OPENINGS, *_SCALES, *words("up_to"), *words("before_a_currency")]


def unfinished() -> str:
    """A regex for an unfinished amount: figures, and whatever may stand between them and their last unit."""
    between = any_of(_between_figures())
    # A branch that starts with a set is quick to skip. Every code has three capitals.
    unit = rf"[A-Z{SIGNS}](?:(?<![A-Z])|[A-Z]{{2}}(?<={any_of(_ALL_CODES)}))"
    goes_on = rf"(?:[0-9{SPACE}{SIGNS}.,'’*–—-]|(?i:{between})(?![^\W\d_]))*+{_NATIONALITY}?"
    return rf"{unit}(?: | ?[0-9]{goes_on})\Z|[0-9]{goes_on}\Z"


def unfinished_in_words() -> tuple[list[str], str]:
    """The cues of an unfinished amount in words, and a regex for what may follow one."""
    return [
        *number_words()
    ], rf"(?i:{any_of([*number_words(), *words('number_joiners'), *_UNIT_OPENINGS])}[ -]){{1,12}}\Z"


def is_priced(text: str, start: int, end: int) -> bool:
    """Whether the number with this span has a unit."""
    return text[max(0, start - 2) : start].rstrip(SPACE).endswith(tuple(SIGNS)) or bool(
        _patterns().unit_after.match(text, end)
    )


def may_have_a_unit(short: str) -> bool:
    """A quick test for a text of a few words."""
    return not _UNITS.keys().isdisjoint(_SIGN_OR_WORD(short.lower()))


def _unit(written: str) -> str:
    return _UNITS.get(written.lower(), "")


def _amount(start: int, end: int, values: tuple[float, ...], unit: str, is_scaled: bool) -> Amount:
    if unit == HUNDREDTHS:
        values, unit = (values[0] / 100, *values), ""
    return Amount(start, end, tuple(map(hundredths, values)), unit, is_scaled)


def _in_figures(text: str) -> Iterator[Amount]:
    for match in _patterns().amount.finditer(text):
        number, sign, spaced_sign, code, bare, upper, scale, nationality, unit, cents, named_cents = match.groups()
        start, end = match.span()
        if bare is not None:
            if unit.lower() in _HOMOGRAPHS and not (
                nationality or _FRENCH_NATIONALITY(text, end) or _PRICE_LABEL.before(text, start)
            ):
                continue
        else:
            width = 1 if sign is not None or spaced_sign is not None else 3
            start -= width + (sign is None and code is None)
            unit = text[start : start + width]
        unit, values = _unit(unit), readings(upper or number)
        factor = _SCALES.get(scale.lower(), 1) if scale else 1
        if scale:
            values = tuple(value * factor for value in values)
        if cents or named_cents:
            values = (values[0] + int(cents or named_cents) / 100,)
        if upper:
            lower = tuple(value * factor for value in readings(number))
            # `10-15 %` is a range, and `chambre 9 à 150 €` is a thing and its price.
            if bare is None or values[0] / 5 <= lower[0] < values[0]:
                yield _amount(start, match.end("number"), lower, unit, bool(scale))
            start = match.start("upper")
        yield _amount(start, end, values, unit, bool(scale))


def _in_words(scan: Scan) -> Iterator[Amount]:
    text, patterns = scan.text, _patterns()
    for index in patterns.unit_words.cue_starts(scan):
        unit = text[index - 2 : index - 1].isalpha() and patterns.unit_after.match(text, index)
        if not unit or not (spelled := spelled_before(text, index)):
            continue
        start, value = spelled
        # "Not one dollar" and "my two cents" are figures of speech, and `12 thousand euros` is read already.
        if value > 1 and _unit(unit[0]) != HUNDREDTHS and not text[max(0, start - 2) : start].strip().isdigit():
            yield Amount(start, unit.end(), (100 * value,), _unit(unit[0]))


def amounts_in(scan: Scan, limit: int | None = None) -> list[Amount]:
    """The amounts of a text, in order. With `limit`, it stops looking once it has that many."""
    return sorted(islice(chain(_in_figures(scan.text), _in_words(scan)), limit))
