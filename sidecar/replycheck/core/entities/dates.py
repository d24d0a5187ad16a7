"""Dates, times and lengths of time, in figures or in words. The grammar is in the symbols of calendar_words.py."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from replycheck.core.entities.calendar_words import (
    AFTERNOON,
    CODES,
    DAY,
    EVENING,
    MONTH,
    MORNING,
    NIGHT,
    WORKING_DAY,
    calendar_words,
    language_of,
    lowered,
)
from replycheck.core.text import split_tokens
from replycheck.core.text.lazy_regex import LazyRegex

NOON = DAY // 2
DATE, ORDINAL, WEEKDAY, RELATIVE, TIME, LENGTH = "date", "ordinal", "weekday", "relative", "time", "length"

FIGURES = LazyRegex(  # They are one token.
    r"\d{4}-\d\d-\d\d(?:[t ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:z| ?utc|[+-]\d\d:?\d\d(?!:))?)?(?!\d)"
    r"|\d\d?-\d\d?-\d{4}(?![\d-])|\d++(?:[:./h]\d++|,\d{3}(?!\d))*+"
)
_WORDS = "(?:w(?:-?w|&w(?=[HM]))?)"
_NUMBER = f"(?:n|{_WORDS})"
_DAY = f"(?:n(?:-?s)?|(?:w-?)?o|{_WORDS})"
_PERIOD = "(?:A|f{0,2}p|[F@]f?p)"
_YEAR = r"(?:\.?,?f?y(?![UH]))?"
_FRACTION = f"(?:&[hQ]|Lf?Q|L{_NUMBER})"
_GRAMMAR = LazyRegex(
    "(?=[SNqMnbwoThQLGZWvRUH])(?:"
    "(?P<stamp>S)|(?P<figures>N)"
    rf"|(?P<month_first>M\.?f?(?:n(?:-?s)?|(?:w-?)?o)(?![AKHU]){_YEAR})"
    rf"|(?P<day_first>{_DAY}f?M(?!ns?(?![AKHp])){_YEAR})"
    f"|(?P<before_hour>(?:h|Q|{_NUMBER}U?)P(?:{_NUMBER}|Z){_PERIOD}?|(?:Q|(?<=@){_WORDS})t(?:{_NUMBER}|Z)(?![UH]){_PERIOD}?"
    f"|L(?:Q|ww?U?)[wH](?![UH]){_PERIOD}?|(?:[hQ]-?o|G|(?<=@)wUo){_PERIOD}?)"
    f"|(?P<clock>T{_PERIOD}?|qA|(?<=@)q(?![xUH])|Z{_FRACTION}?|{_NUMBER}(?:-?{_WORDS})?K?A|{_NUMBER}K{_PERIOD}?)"
    f"|(?P<hours>{_NUMBER}H(?:{_FRACTION}|{_NUMBER}(?![MHs])U?)?{_PERIOD}?|(?<=@)H{_PERIOD}?)"
    f"|(?P<length>(?:[nbq]|{_WORDS})(?:-|x)?U|b-?H|[UH]:[nb])"
    "|(?P<ordinal>n-?s|(?<=f)(?:w-?)?o(?![xU])|(?:(?<=[Wv])|(?<=[Wv][f.]))n(?![-t&]?[nT]?[AHKp]))"
    f"|(?P<bare>{_NUMBER}(?:-?{_WORDS})?{_PERIOD}|(?<=[@Ftp]){_NUMBER}(?:-?{_WORDS})?(?![xUy]|-[xU])|n(?=[-t&][nT][AHKp]))"
    "|(?P<short>q)|(?P<weekday>[Wv])|(?P<relative>R))"
)
_DIGITS = re.compile(r"\d+")
_BEFORE_A_DATE = frozenset({"on", "le", "на"})
_RANGE = re.compile(r"\.?(?:[-t@]|&)f?")

Date = tuple[int, int, int]  # It has the year, which is 0 if none is given, the month and the day. It may not exist.


class Mention(NamedTuple):
    kind: str
    first: int  # This is its first token, and `last` is the one after its end.
    last: int
    value: int = 0  # It is the minutes of a time or a length, a weekday, the days from today, or a day of a month.
    dates: tuple[Date, ...] = ()  # 03/04 has two readings.
    is_sure: bool = True  # If false, it may be something else, as "2 heures", "at 4" and "3/4" may.
    is_12_hour: bool = False  # It may mean twelve hours later.
    moment: datetime | None = None  # It is set if a stamp has a zone.


class Dates:
    """The mentions of one text."""

    def __init__(self, text: str, language: str = "", spans: Sequence[tuple[int, int]] | None = None) -> None:
        """With `spans`, which are in order, the rest of the text is not read, and stands as a line break."""
        self.text, self.lowered = text, lowered(text)
        self.language = language if language in CODES else language_of(self.lowered)
        self._words = words = calendar_words(self.language)
        joined = self.lowered
        for phrase in filter(joined.__contains__, words.joined):
            joined = joined.replace(phrase, words.joined[phrase])
        self.tokens: list[str] = []
        self._starts: list[int] = []
        reached = 0
        for start, end in [(0, len(text))] if spans is None else spans:
            if 0 < reached < start and joined[reached - 1] != "\n":
                self.tokens.append("\n")
                self._starts.append(reached)
            reached = end
            tokens, starts = split_tokens(joined, start, end, FIGURES.re.match)
            self.tokens += tokens
            self._starts += starts
        self.symbols = "".join(map(words.symbols.__getitem__, self.tokens))
        self.mentions: list[Mention] = []
        for found in _GRAMMAR.re.finditer(self.symbols):
            self.mentions += _READERS[found.lastgroup or ""](self, *found.span())

    def offset(self, token: int, *, end: bool = False) -> int:
        return self._starts[token] + (len(self.tokens[token]) if end else 0)

    def span(self, mention: Mention) -> tuple[int, int]:
        return self.offset(mention.first), self.offset(mention.last - 1, end=True)

    def between(self, one: Mention, other: Mention) -> str:
        return self.symbols[one.last : other.first]

    def is_range(self, one: Mention, other: Mention) -> bool:
        if not _RANGE.fullmatch(between := self.between(one, other)):
            return False
        return "&" not in between or "F" in self.symbols[max(0, one.first - 2) : one.first]

    def _value(self, token: int) -> int:
        word = self.tokens[token]
        return int(word) if self.symbols[token] in "nby" else self._words.values.get(word, 0)

    def _numbers(self, first: int, last: int) -> list[int]:
        """The numbers among these tokens. "Twenty five" and "dix-sept" are one each, and "ten thirty" is two."""
        numbers: list[int] = []
        is_open = False
        for token in range(first, last):
            if (symbol := self.symbols[token]) in "nbwoG":
                value = self._value(token)
                if is_open and symbol in "wo" and value < 10 and (numbers[-1] != 10 or value > 6):
                    numbers[-1] += value
                    is_open = False
                else:
                    numbers.append(value)
                    is_open = symbol == "w" and value % 10 == 0
            elif symbol not in "-&":
                is_open = False
        return numbers

    def _is_a_verb(self, token: int) -> bool:
        return self.tokens[token] in self._words.also_verbs and self.text[self.offset(token)].islower()

    def _stamp(self, first: int, last: int) -> Iterator[Mention]:
        if (written := self.tokens[first]).isdecimal():
            moment: datetime | None = datetime.fromtimestamp(int(written[:10]), UTC)
            yield Mention(DATE, first, last, is_sure=False, moment=moment)
            return
        moment = None
        if len(written) > 16:
            with suppress(ValueError):
                moment = datetime.fromisoformat(written.upper().replace(" UTC", "Z").replace("UTC", "Z"))
        date = int(written[:4]), int(written[5:7]), int(written[8:10])
        if 1 <= date[1] <= 12 and 1 <= date[2] <= 31 and 1000 < date[0] < 2200:
            yield Mention(DATE, first, last, 0, (date,), moment=moment if moment and moment.tzinfo else None)
            if len(written) >= 16:
                yield Mention(TIME, first, last, (60 * int(written[11:13]) + int(written[14:16])) % DAY)

    def _figures(self, first: int, last: int) -> Iterator[Mention]:
        written = self.tokens[first]
        one, other, *rest = map(int, _DIGITS.findall(written))
        if one > 99:
            dates = [(one, other, rest[0])]
        else:
            year = 0 if not rest else rest[0] if rest[0] > 99 else rest[0] + (2000 if rest[0] < 60 else 1900)
            dates = [(year, one, other) if each == "mdy" else (year, other, one) for each in self._words.date_orders]
            if other > 12:
                dates = [(year, one, other)] if "." not in written else []
        if valid := tuple(each for each in dates if 1 <= each[1] <= 12 and 1 <= each[2] <= 31):
            is_sure = bool(rest) and ("/" in written or len(written) > 8)
            if len(written) == 5 and first and self.tokens[first - 1] in _BEFORE_A_DATE:
                is_sure = "/" in written or (self.language != "en" and self.symbols[last : last + 1] != "x")
            yield Mention(DATE, first, last, 0, valid, is_sure)
        if not rest and "." in written and one < 24 and other < 60:
            yield Mention(TIME, first, last, 60 * one + other, is_sure=False, is_12_hour=one < 12)

    def _named_date(self, first: int, last: int) -> Iterator[Mention]:
        month = self.symbols.index("M", first)
        year = self._value(last - 1) if self.symbols[last - 1] == "y" else 0
        if 1 <= (day := self._numbers(first, last)[-1]) <= 39:
            # "Un mars" and "one March morning" are no dates.
            is_plain = self.symbols[first : first + 2] == "Mn" or "s" in self.symbols[first:last]
            is_sure = (is_plain or not self._is_a_verb(month)) and (day > 1 or self.symbols[first] != "w")
            yield Mention(DATE, first, last, 0, ((year, self._value(month), day),), is_sure)

    def _time(self, first: int, last: int, hour: int, minutes: int, is_sure: bool = True) -> Iterator[Mention]:
        symbols, written = self.symbols[first:last], self.tokens[first]
        if hour > 24 or abs(minutes) > 59:
            return
        is_12_hour = False
        if symbols[-1] in "Ap" and hour <= 12:
            period = self._value(last - 1)
            is_early = period == MORNING or (period == NIGHT and not 6 <= hour < 12)
            is_early |= symbols[-1] == "p" and period == AFTERNOON and 9 <= hour < 12
            hour = hour % 12 + (0 if is_early else 12)
        elif hour <= 12 and "Z" not in symbols and written[0] != "0":
            is_12_hour = self.language == "en" or hour < 6 or symbols[0] not in "Tn"
        yield Mention(TIME, first, last, (60 * hour + minutes) % DAY, (), is_sure, is_12_hour)

    def _hour_and_minutes(self, first: int, last: int) -> tuple[int, int]:
        symbols = self.symbols[first:last]
        if symbols[0] in "Tq":
            return int(_DIGITS.findall(self.tokens[first])[0]), int(([*_DIGITS.findall(self.tokens[first]), "0"])[1])
        numbers = self._numbers(first, last)
        if symbols[0] in "ZH":
            numbers.insert(0, 1 if symbols[0] == "H" else 12 * self._value(first))
        minutes = 30 if "h" in symbols else 15 if "Q" in symbols else sum(numbers[1:])
        return numbers[0], -minutes if "L" in symbols else minutes

    def _clock(self, first: int, last: int) -> Iterator[Mention]:
        hour, minutes = self._hour_and_minutes(first, last)
        symbols, written = self.symbols[first:last], self.tokens[first]
        if symbols == "q":
            yield from (each for each in self._figures(first, last) if each.kind == DATE)
        if "h" in written and symbols[0] == "T" and hour < 7:
            yield Mention(LENGTH, first, last, 60 * hour + minutes)
        is_a_length = symbols == "T" and (hour < 7 and written[0] != "0" and self.language != "en")
        is_sure = symbols not in ("q", "Z") and not is_a_length and self.symbols[last : last + 1] != "U"
        if symbols[0] != "q" or "." in written:
            yield from self._time(first, last, hour, minutes, is_sure)

    def _before_hour(self, first: int, last: int) -> Iterator[Mention]:
        symbols, numbers = self.symbols[first:last], self._numbers(first, last)
        if symbols[0] == "L" and "Q" not in symbols and "H" not in symbols:  # «без двадцати пять» is not 25.
            counted = [self._value(each) for each in range(first, last) if self.symbols[each] == "w"]
            numbers = [sum(counted[:-1]), counted[-1]]
        if "Z" in symbols or "H" in symbols:
            numbers.append(1 if "H" in symbols else 12 * self._value(first + symbols.index("Z")))
        minutes = 30 if symbols[0] in "hG" else 15 if "Q" in symbols else numbers[0]
        if "o" in symbols or "G" in symbols:  # These count within the hour that is not yet full.
            minutes -= 60
        elif "P" not in symbols:
            minutes = -minutes
        is_sure = symbols[0] in "QG" or "P" in symbols or "@" in self.symbols[first - 1 : first]
        yield from self._time(first, last, numbers[-1], minutes, is_sure)

    def _hours(self, first: int, last: int) -> Iterator[Mention]:
        hour, minutes = self._hour_and_minutes(first, last)
        has_period = self.symbols[last - 1] in "Ap"
        is_sure = has_period or (7 <= hour < 24 and (self.symbols[first - 1 : first] == "@" or last - first > 2))
        if not is_sure or self.language == "en":
            yield Mention(LENGTH, first, last, 60 * hour + minutes)
        if self.language != "en" or not is_sure or self.symbols[last - 1] != "U":
            yield from self._time(first, last, hour, minutes, is_sure and self.language != "en")

    def _length(self, first: int, last: int) -> Iterator[Mention]:
        unit = self._value(first if self.symbols[first] in "UH" else last - 1)
        if numbers := self._numbers(first, last):
            is_a_range = self.symbols[max(0, first - 2) : first] in ("n-", "nt", "n@")  # "5 to 7 days".
            for count in (self._value(first - 2), numbers[0]) if is_a_range else numbers[:1]:
                yield Mention(LENGTH, first, last, MONTH if unit == MONTH else unit * count)
                if unit == DAY and "x" in self.symbols[first : last + 1]:  # "5 business days", « 5 jours ouvrés ».
                    yield Mention(LENGTH, first, last, WORKING_DAY * count)

    def _ordinal(self, first: int, last: int) -> Iterator[Mention]:
        if 1 <= (day := self._numbers(first, last)[0]) <= 31:
            is_a_count = self.symbols[last : last + 1] in ("x", "U") and self.tokens[last].isalpha()
            yield Mention(ORDINAL, first, last, day, is_sure=not is_a_count)

    def _bare(self, first: int, last: int) -> Iterator[Mention]:
        hour, minutes = self._hour_and_minutes(first, last)
        has_period = self.symbols[last - 1] == "p"
        is_hour = self.symbols[first - 1 : first] == "@" or (
            self.language == "ru" and self._value(last - 1) in (MORNING, EVENING)
        )
        if has_period:  # «3 дня» and "3 nuits" are lengths too.
            yield Mention(LENGTH, first, last, hour * DAY)
        yield from self._time(first, last, hour, minutes, has_period and is_hour)

    def _weekday(self, first: int, last: int) -> Iterator[Mention]:
        if not self._is_a_verb(first):
            yield Mention(WEEKDAY, first, last, self._value(first), is_sure=self.symbols[first] == "W")

    def _relative(self, first: int, last: int) -> Iterator[Mention]:
        yield Mention(RELATIVE, first, last, self._value(first))


_READERS: dict[str, Callable[[Dates, int, int], Iterator[Mention]]] = {
    "stamp": Dates._stamp,
    "figures": Dates._figures,
    "short": Dates._figures,
    "month_first": Dates._named_date,
    "day_first": Dates._named_date,
    "before_hour": Dates._before_hour,
    "clock": Dates._clock,
    "hours": Dates._hours,
    "length": Dates._length,
    "ordinal": Dates._ordinal,
    "bare": Dates._bare,
    "weekday": Dates._weekday,
    "relative": Dates._relative,
}
