"""What time it is for the agent."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from replycheck.core.entities.calendar_words import lowered, phrases
from replycheck.core.entities.dates import DATE, TIME, WEEKDAY, Dates
from replycheck.core.model.context import Context
from replycheck.core.text.cache import per_text
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.pieces import in_pieces

_NOW, _LABEL, _EXAMPLE = phrases("now"), phrases("date_label"), phrases("example")
_YEAR = LazyRegex(r"20\d\d")
_BEFORE_THE_DATE = re.compile(r"[-=f:,(>Wv.TA@\n]{0,8}")
_BEFORE_THE_TIME = re.compile(r"[-=f,(.@:xWv)]{0,6}")
_REACH = 90
_MAX_YEARS = 50  # So many are read at each end of the instructions.


@dataclass(frozen=True)
class PastContext(Context):
    """The context of a reply that was written earlier, of which today's clock says nothing."""

    recorded_at: datetime | None = None  # It stands in for the clock.

    @classmethod
    def like(cls, context: Context, recorded_at: datetime | None = None) -> "PastContext":
        return cls(**{name: getattr(context, name) for name in Context.__dataclass_fields__}, recorded_at=recorded_at)


def current_time(context: Context, zone: tzinfo | None) -> datetime | None:
    """The caller's time, or else that of the instructions, or else the clock's if the persona has a zone."""
    now = context.now or stated_time(context.instructions)[0]
    if zone is None:
        return now
    now = now or (context.recorded_at if isinstance(context, PastContext) else datetime.now(zone))
    if now is None:
        return None
    try:
        return now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)
    except OverflowError:
        return now


@per_text(bytes_per_character=2)
def stated_time(instructions: str) -> tuple[datetime | None]:
    """The last date that the text gives as today's, at midnight if it has no time. The cache cannot hold None."""
    years = [(piece, each.end()) for piece in in_pieces([instructions]) for each in _YEAR.re.finditer(piece)]
    if len(years) > 2 * _MAX_YEARS:
        del years[_MAX_YEARS:-_MAX_YEARS]
    stated, labelled = [], []
    for piece, end in years:
        dates = Dates(piece[max(0, end - _REACH) : end + _REACH // 2])
        for place, mention in enumerate(dates.mentions):
            start, stop = dates.span(mention)
            if mention.kind != DATE or not start < min(end, _REACH) <= stop or not (moment := _moment(dates, place)):
                continue
            before = dates.lowered[:start]
            if _EXAMPLE.re.search(before.rpartition("\n")[2].rpartition(". ")[2]):
                continue
            if any(_leads_to_a_date(before[each.end() :], dates.language) for each in _NOW.re.finditer(before)):
                stated.append(moment)
            elif label := _LABEL.re.match(line := before.rpartition("\n")[2].rpartition(". ")[2].lstrip("-*# ")):
                labelled += [moment] if _leads_to_a_date(line[label.end() :], dates.language) else []
    # A bare "Date:" may be that of a booking, so it counts only if the text has no other year.
    return (stated[-1] if stated else labelled[0] if labelled and len(years) == 1 else None,)


def _leads_to_a_date(between: str, language: str) -> bool:
    return bool(
        _BEFORE_THE_DATE.fullmatch(Dates(lowered(between).replace(">", " ").replace("=", " "), language).symbols)
    )


def _moment(dates: Dates, place: int) -> datetime | None:
    mention = dates.mentions[place]
    if mention.moment or not mention.dates:
        return mention.moment if mention.dates else None
    readings = []
    for each in dict.fromkeys(mention.dates):
        with suppress(ValueError):
            readings.append(datetime(*each))
    if len(readings) > 1:  # Only a weekday tells 03/04 from 04/03.
        weekdays = {each.value for each in dates.mentions[max(0, place - 1) : place + 2] if each.kind == WEEKDAY}
        readings = [each for each in readings if each.weekday() in weekdays]
    if len(readings) != 1:
        return None
    times = (each for each in dates.mentions[place + 1 : place + 4] if each.kind == TIME)
    if (time := next(times, None)) and _BEFORE_THE_TIME.fullmatch(dates.between(mention, time)):
        return readings[0] + timedelta(minutes=time.value)
    return readings[0]
