"""The dates and times that a turn's sources give, and those that follow from them."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date, datetime, timedelta, tzinfo
from itertools import islice

from replycheck.core.context.readings import MAX_VERBATIM, Origin, ValueKind, source_of
from replycheck.core.context.sources import SourceIndex
from replycheck.core.entities.calendar_words import DAY, MONTH, WORKING_DAY, lowered, phrases
from replycheck.core.entities.dates import NOON, Date, Dates
from replycheck.core.entities.source_times import SourceTimes, source_times_in
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Message, Role, ToolCall
from replycheck.core.model.lazy import cached_property
from replycheck.core.text.cache import per_text

RESULT, KNOWN, INSTRUCTIONS = Origin.RESULT, Origin.KNOWN_TEXT, Origin.INSTRUCTIONS
USER, ARGUMENTS = Origin.USER, Origin.ARGUMENTS
GIVEN = (INSTRUCTIONS, KNOWN, RESULT)
EVERY = (USER, ARGUMENTS, *GIVEN)  # The short texts come first.

TIMES = ValueKind(source_times_in, EVERY, codes=[Code.WRONG_DATE, Code.UNKNOWN_TIME])

_ZONE = phrases("zone")
_VAGUE_DAY, NEXT_DAY, _BUSY = phrases("vague_day"), phrases("next_day"), phrases("busy")

_MAX_SEARCHED = 100_000  # So many characters of short sources are searched for a value as it stands.
_MAX_BASES = 60  # With more dates, times or lengths than this, nearly any value follows from some.
_MAX_DAYS = 2_000
_MAX_LENGTHS = 12
_LAST_MESSAGES = 6
_MESSAGE_END = 2_000
_NEAR = 45  # A date without a year that is within so many days of today is not another year's.
_NOTHING_FOUND = re.compile(r"\bfalse\b|\[\s*\]|\b(?:unavailable|taken|not available)\b", re.IGNORECASE)
_SHORT_RESULT = 300


def day_of(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def days_spanned(text: str) -> int:
    """The days from the first date of a text to its last."""
    days = [found for year, *rest in TIMES.of(text).dates if (found := day_of(year or date.today().year, *rest))]
    return (max(days) - min(days)).days if days else 0


def zones_in(text: str) -> set[str]:
    """The time zones that a text names. "EST" and "CET" need their capitals, since they are French words too."""
    return {each for each in _ZONE.re.findall(lowered(text)) if each not in ("est", "cet") or each.upper() in text}


_zones_of = per_text(bytes_per_character=2)(zones_in)


def _working_days(one: date, other: date) -> int:
    weeks, rest = divmod((other - one).days, 7)
    return 5 * weeks + sum((one.weekday() + each) % 7 < 5 for each in range(1, rest + 1))


class KnownTimes:
    def __init__(
        self, sources: SourceIndex, calls: Sequence[ToolCall] | None, history: Sequence[Message], zone: tzinfo | None
    ) -> None:
        self._sources, self._calls, self._history, self._zone = sources, calls, history, zone
        self._held: dict[Origin, SourceTimes] = {}
        self._years: dict[Origin, dict[tuple[int, int], set[int]]] = {}
        self._days: dict[tuple[Origin, date | None], list[date]] = {}
        self.last_reading: tuple[str, Dates] | None = None  # The two rules share it.

    def prepare(self, now: datetime | None) -> None:
        for origin in EVERY:
            self._years_of(origin, 1, 1)
            self._days_of(origin, now)

    def held(self, origin: Origin) -> SourceTimes:
        """What the sources of one origin hold. A value that stands in a result in ISO form does not need this."""
        if (held := self._held.get(origin)) is None:
            merged = SourceTimes.merged(list(self._sources.each(TIMES, (origin,))))
            held = self._held[origin] = merged.also_in(self._zone)
        return held

    def _years_of(self, origin: Origin, month: int, day: int) -> Collection[int]:
        """The years with which the sources give this day. A date without one counts as 0."""
        if (years := self._years.get(origin)) is None:
            years = {}
            for each in self.held(origin).dates:
                years.setdefault(each[1:], set()).add(each[0])
            self._years[origin] = years
        return years.get((month, day), ())

    def _days_of(self, origin: Origin, now: datetime | None) -> list[date]:
        if (days := self._days.get(key := (origin, now.date() if now else None))) is None:
            every = {day for each in self.held(origin).dates for day in self.possible_days(each, now, ())}
            days = self._days[key] = sorted(every)[-_MAX_DAYS:]
        return days

    def _each(self, origins: Iterable[Origin]) -> Iterator[SourceTimes]:
        return map(self.held, origins)

    @cached_property
    def _data(self) -> str:
        texts = [each for each in self._sources.written((RESULT, KNOWN)) if len(each) <= MAX_VERBATIM]
        return "\n".join(reversed(texts)) if sum(map(len, texts)) <= _MAX_SEARCHED else ""

    @cached_property
    def _arguments(self) -> str:
        return "\n".join(self._sources.written((ARGUMENTS,)))[-_MAX_SEARCHED:]

    @cached_property
    def _large(self) -> list[SourceTimes]:
        return [TIMES.of(each) for each in self._sources.written((RESULT, KNOWN)) if len(each) > MAX_VERBATIM]

    def has_written_date(self, written: Date) -> bool:
        """Whether a call or a known text has it in ISO form, or a large source has it. This settles most dates."""
        stamp = f"{written[0] or ''}-{written[1]:02}-{written[2]:02}"
        if stamp in self._data or stamp in self._arguments:
            return True
        return any(written in each.dates or (not written[0] and written[1:] in each.days) for each in self._large)

    def has_written_time(self, minutes: int) -> bool:
        clock, data = f"{minutes // 60:02}:{minutes % 60:02}", self._data
        if f'"{clock}' in data or f"T{clock}" in data or f" {clock}:" in data:
            return True
        return any(minutes in each.times for each in self._large)

    @property
    def has_results(self) -> bool:
        return bool(self._sources.written((RESULT,)))

    @cached_property
    def looks_things_up(self) -> bool:
        """Whether the agent has been given dates or times to speak of, besides those of its instructions."""
        return any(each.dates or each.times or each.moments for each in self._each((KNOWN, RESULT)))

    @cached_property
    def looks_up_times(self) -> bool:
        return any(each.times for each in self._each((KNOWN, RESULT)))

    @property
    def has_failed(self) -> bool:
        """Whether the last call failed, which is when an agent is the most apt to make an answer up."""
        return bool(self._calls and self._calls[-1].failed)

    def was_offered_instead(self, times: Collection[int], dates: Collection[Date]) -> bool:
        """Whether a call that failed names a time or a date that it did not ask for: "full, but 17:30 is free"."""

        def holds(text: str) -> bool:
            held = TIMES.of(text[:_MESSAGE_END])
            return not held.times.isdisjoint(times) or any(each[1:] in held.days for each in dates)

        failed = [each for each in self._calls or () if each.failed][-_LAST_MESSAGES:]
        return any(holds(each.result or "") and not holds(each.arguments) for each in failed)

    def was_typed(self, written: str) -> bool:
        """Whether the person has lately written these very words, which are lowered."""
        start = self._recent.find(written)
        around = self._recent[max(0, start - 1) : start] + self._recent[start + len(written) :][:1]
        return start >= 0 and not any(each.isdigit() or each == ":" for each in around)

    @property
    def shows_its_sources(self) -> bool:
        """With a history alone, the agent may have had a tool's answer that the caller did not pass on."""
        return self._calls is not None

    @cached_property
    def knows_when_busy(self) -> bool:
        """Whether a tool gave the taken hours, so that any other may be free."""
        calls = [each for each in self._calls or () if each.result and not each.failed][-_LAST_MESSAGES:]
        return any(_BUSY.re.search(lowered(f"{each.name} {(each.result or '')[:_SHORT_RESULT]}")) for each in calls)

    @cached_property
    def found_what_it_asked(self) -> bool:
        """Whether no short result says no, so that a slot in a call's arguments may be free."""
        results = self._sources.written((RESULT,))[-1:]
        return not any(len(each) < _SHORT_RESULT and _NOTHING_FOUND.search(each) for each in results)

    @cached_property
    def _recent(self) -> str:
        return lowered("\0".join(each[-_MESSAGE_END:] for each in self._sources.from_person[-_LAST_MESSAGES:]))

    @cached_property
    def _zone_names(self) -> set[str]:
        return _zones_of(self._sources.written((INSTRUCTIONS,))[0][:_MAX_SEARCHED])

    def days(self, origins: Sequence[Origin], now: datetime | None) -> set[date]:
        """The days that the sources give; of very many, the latest."""
        return {day for origin in origins for day in self._days_of(origin, now)}

    def possible_days(
        self, written: Date, now: datetime | None, origins: Sequence[Origin] = EVERY, *, is_past: bool = False
    ) -> list[date]:
        """The days that a date may be. Its year is that of a source with the same date, or one around now."""
        year, month, day = written
        if year:
            return [found] if (found := day_of(*written)) else []
        years = {each for origin in origins for each in self._years_of(origin, month, day) if each}
        days = [found for each in sorted(years) if (found := day_of(each, month, day))]
        if now is None or any(abs(each.year - now.year) <= 1 for each in days):
            return days
        today = now.date()
        around = [found for each in (-1, 0, 1) if (found := day_of(today.year + each, month, day))]
        around.sort(key=lambda each: abs(each - today))
        ahead = (around[0] - today).days if around else 0
        return days + around[: 2 if ahead < -_NEAR or (is_past and ahead > _NEAR) else 1]

    def years_spoken_of(self) -> set[int]:
        return set(map(int, re.findall(r"\b[12]\d{3}\b", self._recent)))

    def has_date(self, written: Date, origins: Sequence[Origin], now: datetime | None) -> bool:
        year, month, day = written
        if now and (now.month, now.day) == (month, day) and year in (0, now.year):
            return True
        every = (self._years_of(origin, month, day) for origin in origins)
        return any(years and (not year or year in years or 0 in years) for years in every)

    @cached_property
    def _is_left_to_the_agent(self) -> bool:
        """Whether no call has yet put a date to the day that the person named."""
        if not self._calls or not self.held(ARGUMENTS).dates:
            return True
        since = self._history[self._calls[-1].position :][-2 * _LAST_MESSAGES :]
        said = (source_of(each.text).values(TIMES) for each in since if each.role is Role.PERSON)
        return any(each.weekdays or each.relative_days for each in said)

    def gives_date(
        self, written: Date, origins: Sequence[Origin], now: datetime | None, lengths: set[int], is_worked_out: bool
    ) -> bool:
        """Whether a date follows from the sources. `lengths` are the reply's own, and it may say that it counts."""
        _, month, day = written
        for held in self._each(origins):
            if day in held.ordinals or any(one[1:] <= (month, day) <= other[1:] for one, other in held.date_ranges):
                return True
        # The opening days of the instructions are no dates, once a tool has given some.
        naming = [each for each in origins if each is not INSTRUCTIONS or not self._calls]
        weekdays = {each for held in self._each(naming) for each in held.weekdays}
        relative = {each for held in self._each(naming) for each in held.relative_days}
        is_loose = USER in origins and bool(_VAGUE_DAY.re.search(self._recent))
        if now is None and (weekdays or relative or is_loose) and self._is_left_to_the_agent:
            years = {each.year for each in self.days((RESULT, KNOWN), None)}
            if relative or is_loose or not years or self.held(USER).lengths:
                return True
            if any((found := day_of(year, month, day)) and found.weekday() in weekdays for year in years):
                return True
        lengths = lengths | (self.held(USER).lengths - {DAY})  # "24 hours" is mostly a term of a policy.
        given = lengths.union(*(each.lengths for each in self._each(GIVEN)))
        for found in self.possible_days(written, now, ()) if now else ():
            ahead = (found - now.date()).days  # type: ignore[union-attr]
            if ahead in relative or (found.weekday() in weekdays and -7 <= ahead <= 14):
                return True
            if is_loose and -7 <= ahead <= 14 and not self.held(ARGUMENTS).dates:
                return True
            if self._is_apart(now.date(), found, given if is_worked_out else lengths):  # type: ignore[union-attr]
                return True
        bases = islice(
            sorted(self.days([each for each in origins if each is not INSTRUCTIONS], now), reverse=True), _MAX_BASES
        )
        counted = given if is_worked_out else lengths | (self.held(RESULT).lengths - {DAY})
        # Once a call has a date, the agent has worked out what the person said before.
        said = self._recent.rpartition("\0")[2] if self.held(ARGUMENTS).dates else self._recent
        is_adjacent = USER in origins and bool(NEXT_DAY.re.search(said))
        counted = counted | {DAY} if is_adjacent else counted
        return any(
            self._is_apart(base, found, counted) and (found > base or is_worked_out or is_adjacent)
            for base in (bases if counted else ())
            for found in self.possible_days(written, datetime(base.year, base.month, base.day), ())
        )

    @staticmethod
    def _is_apart(base: date, found: date, lengths: set[int]) -> bool:
        apart = (found - base).days
        if MONTH in lengths and abs(apart) > 27 and base.day in (found.day, (found + timedelta(1)).day):
            return True
        return abs(apart) * DAY in lengths or (
            apart > 0 and found.weekday() < 5 and _working_days(base, found) * WORKING_DAY in lengths
        )

    def has_time(self, readings: Sequence[int], origins: Sequence[Origin], now: datetime | None) -> bool:
        if USER in origins and any(
            (each + NOON) % DAY in self.held(USER).times and 600 <= each % NOON < NOON for each in readings
        ):
            return True  # A person's "10:30" may be in the evening.
        if now and (now.hour or now.minute) and 60 * now.hour + now.minute in readings:
            return True
        return any(not held.times.isdisjoint(readings) for held in self._each(origins))

    def _has_said(self, readings: Sequence[int]) -> bool:
        said = (
            each.text[:_MESSAGE_END] for each in self._history[-4 * _LAST_MESSAGES :] if each.role is not Role.PERSON
        )
        return any(not source_of(each).values(TIMES).times.isdisjoint(readings) for each in said)

    def gives_time(
        self,
        readings: Sequence[int],
        origins: Sequence[Origin],
        now: datetime | None,
        lengths: set[int],
        is_worked_out: bool,
        zones: set[str],
        is_offered: bool,
    ) -> bool:
        """Whether a time follows from the sources: it is in a range, a length away from one, or in another zone."""
        # Opening hours let the agent offer a time, unless a tool has been asked, and then hold to its offer.
        may_pick = is_worked_out or (not self._calls and (is_offered or self._has_said(readings)))
        ranging = [each for each in origins if each is not INSTRUCTIONS or may_pick]
        for first, last in (each for held in self._each(ranging) for each in held.time_ranges):
            if any((each - first) % DAY <= (last - first) % DAY for each in readings):
                return True
        bases = {each for held in self._each(origins) for each in held.times}
        bases.update([60 * now.hour + now.minute] if now else ())
        # A moment with an offset is already in the zone that the reply means, unless the reply names one.
        has_zones = any(zones or not each.utcoffset() for held in self._each(origins) for each in held.moments)
        is_zone_unknown = has_zones and not (now and now.utcoffset()) and bool(self._zone_names - {"utc", "gmt"})
        if (is_zone_unknown or (zones and zones - self._zone_names)) and any(
            (each - readings[0]) % 30 == 0 for each in bases
        ):
            return True
        lengths = lengths | self.held(USER).lengths
        if is_worked_out:
            lengths = lengths.union(*(each.lengths for each in self._each(GIVEN)))
        short = sorted(each for each in lengths if 0 < each < DAY)[:_MAX_LENGTHS]
        steps = [*short, *([sum(short)] if is_worked_out else ())]
        return any((each + sign * step) % DAY in bases for each in readings for step in steps for sign in (-1, 1))
