"""UNKNOWN_TIME: a time or a date that no source has, and that follows from none."""

import re
from collections.abc import Iterator
from datetime import date, datetime

from replycheck.core.context.conversation import Conversation
from replycheck.core.context.times import (
    ARGUMENTS,
    EVERY,
    GIVEN,
    INSTRUCTIONS,
    KNOWN,
    NEXT_DAY,
    RESULT,
    USER,
    KnownTimes,
    day_of,
    zones_in,
)
from replycheck.core.entities.calendar_words import DAY, phrases, phrases_of
from replycheck.core.entities.dates import DATE, LENGTH, ORDINAL, RELATIVE, TIME, WEEKDAY, Dates, Mention
from replycheck.core.entities.source_times import readings
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.rules.base import (
    Docs,
    Example,
    Fault,
    Hold,
    Remedy,
    Rule,
    Subject,
)
from replycheck.core.rules.dates.reading import (
    AFTER,
    AT,
    BEFORE,
    HELD,
    LEAP_YEAR,
    MAX_VALUES,
    SUGGESTING,
    Sentence,
    days_meant,
    holders,
    reading_of,
    trigger,
)

UNKNOWN = translated(
    "unknown_time.unknown",
    '"{quote}" is not a time or a date that you were given: remove it, or use one that you were given',
)
_MAX_FAULTS = 20
_NEGATION_REACH = 35
_MAX_ROUNDING = 15  # minutes
_FREE = phrases("free")
_UNSURE = phrases("unsure")
_EVENT = phrases("event")
_MODAL = phrases("modal")
_SLOT = phrases("free", "event", "hours")
_DERIVED = phrases("derived")
_DURATION = phrases("duration")
_OFFER = phrases("free", "modal")
_HOURS = phrases("hours")
_ASKING, _ROUGHLY = phrases("asking"), phrases("roughly")
_ANOTHER_CLAUSE = re.compile(r"\d.*[,;—]")
_BOUNDS = frozenset({"after", "before", "around", "après", "avant", "vers", "после", "около"})
_IS_ON_THE = (" is on the ", "it's on the ", "that's on the ")
_DATED = re.compile("[MSNqs]|[WR].*[WR]|Wn")
_IN_A_RANGE = re.compile("F[nT][AHn]{0,2}[-t@&][nT]|[TAH][-t][nT]")
_ENDS_A_RANGE = re.compile(r"[^\n][-t]f?(?:[Wv]\.?,?)?\Z")
_BEFORE_A_TIME = re.compile(r"(?:\A|[-@F:(,|&\nMnWRysSNq]|[TAHn]t)\Z")


def _is_unknown_day(text: Dates, mention: Mention, known: KnownTimes, now: datetime | None) -> bool:
    """Whether "on Thursday" or "tomorrow" is said of an event that the tools date otherwise."""
    if not mention.is_sure or (now is None and mention.kind == RELATIVE) or not known.has_results:
        return False
    around = text.symbols[max(0, mention.first - 4) : mention.last + 4]
    if _DATED.search(around):
        return False
    sentence = Sentence(text, *text.span(mention))
    if not _EVENT.re.search(sentence.near) or sentence.is_an_example:
        return False
    if "?" in sentence.after or _MODAL.re.search(sentence.whole) or sentence.is_negated():
        return False
    if (
        mention.kind == RELATIVE
        and not mention.value
        and not any(each in sentence.near for each in phrases_of("due_today"))
    ):
        return False
    if not known.days((RESULT,), now):
        return False
    days = known.days((RESULT, KNOWN, ARGUMENTS, USER), now)
    for held in map(known.held, (USER, ARGUMENTS, KNOWN, RESULT)):
        if now:
            days.update(day for each in held.relative_days for day in days_meant(each, now))
        elif held.relative_days:
            return False
    weekdays = {each for origin in (USER, ARGUMENTS, KNOWN, RESULT) for each in known.held(origin).weekdays}
    if now is None:
        return mention.value not in weekdays.union(map(date.weekday, days))
    if mention.kind == WEEKDAY and mention.value in weekdays.union(map(date.weekday, days)):
        return False
    ahead = mention.value if mention.kind == RELATIVE else (mention.value - now.weekday()) % 7
    is_worked_out = bool(_DERIVED.re.search(sentence.near))
    return not any(
        day in days
        or day.weekday() in weekdays
        or known.gives_date((day.year, day.month, day.day), EVERY, now, set(), is_worked_out)
        for day in days_meant(ahead, now)
    )


def _is_unknown(text: Dates, mention: Mention, known: KnownTimes, now: datetime | None) -> bool:
    """Whether a time or a date, which no result has as it stands, is asserted and follows from no source."""
    times = readings(mention)
    if mention.kind == TIME and (
        known.has_time(times, (INSTRUCTIONS,), now) or not (mention.is_sure or _may_be_a_time(text, mention))
    ):
        return False
    sentence = Sentence(text, *text.span(mention))
    if sentence.is_an_example:
        return False
    is_free = sentence.has(_FREE) and not _UNSURE.re.search(sentence.before) and known.shows_its_sources
    is_a_bound = bool(mention.first) and text.tokens[mention.first - 1] in _BOUNDS  # "What is free after 11:00".
    is_free = is_free and not is_a_bound and not sentence.is_negated()
    if not is_free and known.was_typed(text.lowered[slice(*text.span(mention))]):
        return False
    origins = (
        (*([ARGUMENTS] if mention.kind == DATE or known.found_what_it_asked else ()), *GIVEN) if is_free else EVERY
    )
    if mention.kind == TIME:
        if not _is_a_time(text, mention, sentence, known):
            return False
        if _ROUGHLY.re.search(" ".join(sentence.before.split()[-3:])):
            times += tuple((each + off) % DAY for each in times for off in range(-_MAX_ROUNDING, _MAX_ROUNDING + 1))
        if known.has_time(times, origins, now) or (is_free and known.knows_when_busy):
            return False
    elif any(
        known.has_date(each, origins, now) or not day_of(each[0] or LEAP_YEAR, *each[1:]) for each in mention.dates
    ):
        return False
    if sentence.is_negated(_NEGATION_REACH) or sentence.offers_to_look:
        return False
    if known.knows_when_busy and SUGGESTING.re.search(sentence.before):
        return False
    if not is_free and _asks_for_a_day(text, mention, sentence):
        return False
    if known.was_offered_instead(*((times, ()) if mention.kind == TIME else ((), mention.dates))):
        return False
    is_slot = sentence.has(_SLOT)
    if not (
        (is_slot and known.shows_its_sources)
        or known.looks_things_up
        or (known.has_failed and not sentence.has(_MODAL))
    ):
        return False
    start, end = text.span(mention)
    around = Dates(f"{text.text[max(0, start - 2 * BEFORE) : start]};{text.text[end : end + AFTER]}", text.language)
    lengths = {each.value for each in around.mentions if each.kind == LENGTH}
    lengths.update([DAY] if NEXT_DAY.re.search(sentence.whole) else ())
    is_worked_out = bool(
        NEXT_DAY.re.search(sentence.whole)
        or _DERIVED.re.search(f"{sentence.before[-AFTER:]} {sentence.after[: AFTER // 3]}")
        or _ENDS_A_RANGE.search(text.symbols, max(0, mention.first - 6), mention.first)
    )
    if mention.kind == TIME:
        if text.symbols[mention.last - 1] not in "Ap" and _DURATION.re.search(" ".join(sentence.before.split()[-2:])):
            return False
        if (
            not known.looks_things_up
            and not known.held(INSTRUCTIONS).time_ranges
            and _IN_A_RANGE.search(text.symbols, max(0, mention.first - 4), mention.last + 4)
        ):
            return False  # Opening hours may come from a page that the context lacks.
        is_offered = sentence.has(_OFFER) or "?" in sentence.after
        *earlier, since = _HOURS.re.split(sentence.before[-AFTER:])
        if earlier and not _OFFER.re.search(since) and not lengths and not _ANOTHER_CLAUSE.search(since):
            is_offered = is_worked_out = False  # It is an hour of opening or closing, and not any hour in between.
        zones = zones_in(sentence.written)
        return not known.gives_time(times, origins, now, lengths, is_worked_out, zones, is_offered)
    year = mention.dates[0][0]
    if year and not is_slot and not any(abs(each.year - year) <= 1 for each in known.days((KNOWN, RESULT), now)):
        return False  # It is general knowledge.
    if now is None and not is_free and not any(known.held(each).dates for each in EVERY):
        return False  # It may be today's date.
    if not known.looks_things_up and (is_worked_out or now is None) and not is_free and not sentence.has(_EVENT):
        return False
    return not any(known.gives_date(each, origins, now, lengths, is_worked_out) for each in mention.dates)


def _asks_for_a_day(text: Dates, mention: Mention, sentence: Sentence) -> bool:
    """Whether it only asks which day to look at. With a time, such a question offers a slot."""
    if mention.kind != DATE or "?" not in sentence.after or not _ASKING.re.search(sentence.whole):
        return False
    return not any(each.kind == TIME for each in Dates(sentence.written, text.language).mentions)


def _may_be_a_time(text: Dates, mention: Mention) -> bool:
    """Whether its form and its hour let an unsure mention be a time."""
    symbols = text.symbols[mention.first : mention.last]
    is_at = bool(mention.first) and text.tokens[mention.first - 1] in AT
    if "H" in symbols or "T" in symbols:
        return text.language != "en" and (7 * 60 <= mention.value < 23 * 60 or (is_at and symbols[0] == "w"))
    return is_at and mention.value >= 60 and text.symbols[mention.last : mention.last + 1] in ("", *".,\nRW")


def _is_a_time(text: Dates, mention: Mention, sentence: Sentence, known: KnownTimes) -> bool:
    """Whether it is a time here. "16:10" may be a ratio, "14 h" a length, and "at ten" an age."""
    symbols, before = (
        text.symbols[mention.first : mention.last],
        text.symbols[max(0, mention.first - 2) : mention.first],
    )
    if mention.is_sure:
        if symbols != "T" or "h" in text.tokens[mention.first] or "?" in sentence.after or known.has_failed:
            return True
        return bool(_BEFORE_A_TIME.search(before)) or sentence.has(_SLOT)
    if "H" in symbols or "T" in symbols:
        if sentence.after.lstrip().startswith(("de ", "d'", "avant", "après", "à l'avance")):
            return False
    elif before == "=@" and known.looks_up_times:
        return True  # "It's at ten."
    return bool(_FREE.re.search(sentence.near) or _EVENT.re.search(sentence.near))


def _is_unknown_ordinal(text: Dates, mention: Mention, known: KnownTimes, now: datetime | None) -> bool:
    """Whether "it is on the 19th" names a day that no source has, in whatever month."""
    if not mention.is_sure or not text.lowered.endswith(_IS_ON_THE, 0, text.offset(mention.first)):
        return False
    if text.symbols[mention.last : mention.last + 1] == "f" or not (days := known.days((RESULT,), now)):
        return False
    dates = {(0, each.month, mention.value) for each in days}
    if any(known.has_date((0, month, mention.value), EVERY, now) for month in range(1, 13)):
        return False
    sentence = Sentence(text, *text.span(mention))
    if sentence.is_an_example or sentence.is_negated() or _DERIVED.re.search(sentence.whole):
        return False
    return not any(known.gives_date(each, EVERY, now, set(), False) for each in dates)


def _applies(conversation: Conversation) -> bool:
    return conversation.is_whole() and (conversation.calls is not None or bool(conversation.known_texts))


def check(subject: Subject) -> Iterator[Fault]:
    text, known = reading_of(subject)
    faults, end = 0, 0
    for mention in text.mentions:
        if mention.kind == TIME:
            if any(map(known.has_written_time, readings(mention))):
                continue
            is_unknown = _is_unknown
        elif mention.kind == DATE:
            if not mention.is_sure or any(map(known.has_written_date, mention.dates)):
                continue
            is_unknown = _is_unknown
        elif mention.kind in (WEEKDAY, RELATIVE):
            is_unknown = _is_unknown_day
        elif mention.kind == ORDINAL:
            is_unknown = _is_unknown_ordinal
        else:
            continue
        if mention.first >= end and is_unknown(text, mention, known, subject.conversation.now):
            yield subject.fault(*text.span(mention), UNKNOWN)
            faults, end = faults + 1, mention.last
            if faults == _MAX_FAULTS:
                return


RULE = Rule(
    Code.UNKNOWN_TIME,
    "An invented time or date: no source has it in any spelling, and it follows from none.",
    check,
    trigger,
    applies=_applies,
    prose_only=True,
    hold=lambda profile, asked_if_ai: Hold(runs=holders),
    remedy=Remedy(
        translated(
            "unknown_time.guidance",
            "Your only times and dates are those that your instructions and tools gave. Copy one exactly, or say "
            "that you have none to give. Call a slot free only if you were told that it is.",
        ),
        translated("unknown_time.stock", "I don't have a confirmed date or time for that."),
    ),
    docs=Docs(
        details=f"""\
- It applies if a tool's result or a known text holds a date or a time. If none does, it applies only to a sentence
  about a slot, a booking, a delivery or opening hours, and only if the context has `messages` or `tool_calls`.
- Spelling does not matter: `16:30`, "4:30 pm", "half past four", "16 h 30" and «в половине пятого» are one time.
- A value follows from a source if it lies in a range, is a stated length of time away from a known value, is the same
  moment in another zone, or is what the person meant by "the 19th" or "next Friday". Once a tool has been called, the
  opening hours of the instructions no longer make a slot known.
- The person's own time or date is known, unless the reply says that it is free. A failed call vouches only for
  what it offers instead of the time or the date that was asked for.
- A weekday or "tomorrow" with no date beside it counts only where it dates an event, and a tool gave other dates.
- A time after "around" or "just before" may be 15 minutes off. Where a tool gave the busy hours, the agent may suggest
  any other.
- A negated value and an example are no faults. Nor is an offer to look a value up ("Shall I check 19 March?"), or a
  question about the day that the person prefers. A value that a source has for something else is not found.
- A bubble with more than {MAX_VALUES} dates and times is `unchecked`, for `WRONG_DATE` too if it has a date.""",
        held=HELD,
        examples=[
            Example(
                "I have 9:30 on Friday.",
                "9:30",
                "I have half past four on Friday.",
                {"known_texts": ['{"slots": ["16:30"]}']},
            )
        ],
    ),
)
