"""The dates and times that a source holds, with what others may be worked out from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from datetime import datetime, tzinfo

from replycheck.core.entities.calendar_words import DAY, phrases
from replycheck.core.entities.dates import DATE, LENGTH, NOON, ORDINAL, RELATIVE, TIME, WEEKDAY, Date, Dates, Mention

_OPEN_RANGE = phrases("open_range")
_KEYS_OF_A_RANGE = re.compile(r"[,\n]*[tx]{1,2}:")
_NEXT_DAY = re.compile(r":\d\d\+1\b")  # A flight lands on the next day.
_RANGE_END = re.compile(r"to|until|till|end|close|fin|до")


@dataclass(slots=True)
class SourceTimes:
    dates: set[Date] = field(default_factory=set)
    days: set[tuple[int, int]] = field(default_factory=set)  # These are the month and the day of each written date.
    times: set[int] = field(default_factory=set)  # These are minutes after midnight.
    moments: set[datetime] = field(default_factory=set)  # These have a zone.
    weekdays: set[int] = field(default_factory=set)
    relative_days: set[int] = field(default_factory=set)
    ordinals: set[int] = field(default_factory=set)  # "The 19th".
    lengths: set[int] = field(default_factory=set)  # These are in minutes.
    time_ranges: set[tuple[int, int]] = field(default_factory=set)
    date_ranges: set[tuple[Date, Date]] = field(default_factory=set)

    @classmethod
    def merged(cls, every: Sequence["SourceTimes"]) -> "SourceTimes":
        if len(every) == 1:
            return every[0]
        every = [each for each in every if each is not NONE]
        return cls(*[set().union(*[getattr(each, name) for each in every]) for name in _FIELDS]) if every else NONE

    def also_in(self, zone: tzinfo | None) -> "SourceTimes":
        """With the date and the time that each moment has in this zone, or else in its own."""
        if not self.moments:
            return self
        local = [each.astimezone(zone) if zone else each for each in self.moments]
        dates = self.dates.union((each.year, each.month, each.day) for each in local)
        return replace(self, dates=dates, times=self.times.union(60 * each.hour + each.minute for each in local))


_FIELDS = [each.name for each in fields(SourceTimes)]
NONE = SourceTimes()


def readings(time: Mention) -> tuple[int, ...]:
    return (time.value, (time.value + NOON) % DAY) if time.is_12_hour else (time.value,)


def source_times_in(pieces: Iterable[str]) -> SourceTimes:
    held = SourceTimes()
    for piece in pieces:
        _add(held, Dates(piece))
    held.days = {each[1:] for each in held.dates}
    return NONE if held == NONE else held


def _add(held: SourceTimes, text: Dates) -> None:
    plain = {WEEKDAY: held.weekdays, RELATIVE: held.relative_days, ORDINAL: held.ordinals, LENGTH: held.lengths}
    latest: dict[str, Mention] = {}
    is_open = None
    if "+1" in text.text and _NEXT_DAY.search(text.text):
        held.lengths.add(DAY)
    for mention in text.mentions:
        before = latest.get(mention.kind)
        latest[mention.kind] = mention
        if mention.kind == DATE:
            held.dates.update(mention.dates)
            held.moments.update([mention.moment] if mention.moment else ())
            if before and before.dates and mention.dates and text.is_range(before, mention):
                held.date_ranges.add((before.dates[0], mention.dates[0]))
            held.dates.update(_same_month(text, mention))
        elif mention.kind == TIME:
            is_data = text.symbols[max(0, mention.first - 1)] in ":," and mention.value >= 10 * 60
            held.times.update([mention.value] if is_data else readings(mention))
            if before and _KEYS_OF_A_RANGE.fullmatch(text.between(before, mention)):
                # The start and the end of a flight or of a meeting leave no room between them.
                is_open = bool(_OPEN_RANGE.re.search(text.lowered)) if is_open is None else is_open
                if is_open and any(map(_RANGE_END.match, text.tokens[before.last : mention.first])):
                    held.time_ranges.add((before.value, mention.value))
            elif before and text.is_range(before, mention):
                last = readings(mention)[-1] if mention.value <= before.value else mention.value
                is_late = before.is_12_hour and before.value + NOON < last
                held.time_ranges.add((before.value + NOON * is_late, last))
        elif mention.kind != WEEKDAY or mention.is_sure or text.symbols[mention.last : mention.last + 1] != "x":
            plain[mention.kind].add(mention.value)
            if mention.kind == WEEKDAY and before and text.is_range(before, mention):
                held.weekdays.update((before.value + each) % 7 for each in range((mention.value - before.value) % 7))


def _same_month(text: Dates, mention: Mention) -> list[Date]:
    """The other days of "12 and 15 March" and of "March 12-14"."""
    symbols, first, last = text.symbols, mention.first, mention.last
    if "M" not in symbols[first:last]:
        return []
    year, month, day = mention.dates[0]
    if symbols[first] == "M":
        others = range(last, found.end()) if (found := _MORE_DAYS.match(symbols, last)) else range(0)
    else:
        others = (
            range(found.start(), first)
            if (found := _DAYS_BEFORE.search(symbols, max(0, first - 12), first))
            else range(0)
        )
    days = [day, *(int(text.tokens[each]) for each in others if symbols[each] == "n")]
    if any(symbols[each] in "-t" for each in others):
        days = list(range(min(days), max(days) + 1))
    return [(year, month, each) for each in days]


_MORE_DAYS = re.compile(r"(?:[-t&,]f?ns?(?![AHKM])){1,6}")
_DAYS_BEFORE = re.compile(r"(?:ns?[-t&,]f?W?)+\Z")
