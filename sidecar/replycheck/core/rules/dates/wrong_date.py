"""WRONG_DATE: the name of a day disagrees with its date, or the date does not exist."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime

from replycheck.core.context.conversation import Conversation
from replycheck.core.context.times import (
    EVERY,
    USER,
    KnownTimes,
    day_of,
)
from replycheck.core.entities.calendar_words import CODES, phrases
from replycheck.core.entities.dates import DATE, LENGTH, ORDINAL, RELATIVE, TIME, WEEKDAY, Dates, Mention
from replycheck.core.languages.folders import LANGUAGES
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
    BEFORE,
    HELD,
    LEAP_YEAR,
    NEGATION,
    Sentence,
    calendar_trigger,
    days_meant,
    holders,
    may_date_a_relative_day,
    may_hold_a_date,
    reading_of,
    trigger,
)

OTHER_WEEKDAY = translated("wrong_date.weekday", '"{quote}" has the wrong day of the week: {date} is a {weekday}')
OTHER_DAY = translated("wrong_date.relative", '"{quote}" does not agree with the calendar: today is {weekday}, {date}')
NO_SUCH_DAY = translated("wrong_date.no_such_day", '"{quote}" is a date that does not exist')
_GREGORIAN = {"ru": 1919, "": 1753}  # An earlier date may be one of the Julian calendar.
_CORRECTION = phrases("correction")
_PAST = phrases("past")
_LABEL_THEN_DATE = re.compile(r"\.?[,(:-]?(?:={1,3}w?)?f{0,2}")
_DATE_THEN_LABEL = re.compile(r"f?\.?(?:@?[Tn][AH]?n?)?[,(|:-]?(?:={1,3}w?)?[f@]{0,2}")  # "Un" is a number.
_LISTED_BEFORE = re.compile(r"[WvR]\.?[-&t,][f@]?\Z")
_LISTED_AFTER = re.compile(r"\.?,?[-&t][f@]?[WvR]|,[WvR][,&]")
_ANOTHER_DATE = re.compile(r",?[,&]f?(?:Mn|n-?s?M)")
_YEAR = re.compile(r"\b[12]\d{3}\b")


def _neighbours(text: Dates, mentions: Sequence[Mention], place: int) -> list[Mention]:
    """The dates that a weekday or a word like "tomorrow" may be the name of."""
    label, symbols = mentions[place], text.symbols
    found: list[Mention] = []
    is_listed = _LISTED_BEFORE.search(symbols, max(0, label.first - 4), label.first)
    if is_listed and label.kind == WEEKDAY and is_listed[0] in ("R,", "R,@", "R-"):  # "Tomorrow, Friday".
        is_listed = None
    for other in mentions[place + 1 : place + 3]:
        if not _LABEL_THEN_DATE.fullmatch(between := text.between(label, other)) or is_listed:
            break
        if between.startswith(".") and symbols[label.first] != "v":
            break  # Only after a short name does a full stop end no sentence.
        is_apart = (label.kind, other.kind) == (RELATIVE, DATE) and "=" not in between and "(" not in between
        if is_apart and (symbols[other.last : other.last + 1] == "=" or _ANOTHER_DATE.match(symbols, other.last)):
            break  # "Order today, 12 March is the day", and "tomorrow, 12 March or 15 March".
        if other.kind in (DATE, ORDINAL):
            found.append(other)
        elif other.kind == WEEKDAY and label.kind == RELATIVE and not _LISTED_AFTER.match(symbols, other.last):
            found += [] if between == "-" else [other]
            if (then := mentions[place + 2 : place + 3]) and _LABEL_THEN_DATE.fullmatch(text.between(other, then[0])):
                found = [each for each in then if each.kind == DATE] or found
        break
    if (
        place
        and (other := mentions[place - 1]).kind in (DATE, ORDINAL)
        and not _LISTED_AFTER.match(symbols, label.last)
    ):
        between = text.between(other, label)
        is_named = (
            place > 1
            and mentions[place - 2].kind == label.kind
            and _LABEL_THEN_DATE.fullmatch(text.between(mentions[place - 2], other))
        )
        has_its_own = bool(found) and found[0].kind != WEEKDAY and between in ("-", "|")
        is_loose = (label.kind == RELATIVE and not {"(", "="} & set(between)) or not between.strip("f@")
        is_loose = is_loose or ("." in between and not {",", "("} & set(between))
        if _DATE_THEN_LABEL.fullmatch(between) and not (is_named or has_its_own or is_loose):
            found.append(other)
    if place and label.kind == RELATIVE and symbols[max(0, label.first - 2) : label.first] == "=W":
        found.append(mentions[place - 1])  # "It is Wednesday today".
    return [each for each in found if each.is_sure or each.kind == WEEKDAY or symbols[each.first] in "qN"]


def _days_of(text: Dates, mention: Mention, known: KnownTimes, now: datetime | None) -> list[date]:
    """Every day that a date may be. It is empty if the year or the month cannot be told."""
    if mention.kind == ORDINAL:
        if "M" in text.symbols[max(0, mention.first - 30) : mention.last + 8]:
            return []
        days = [each for each in known.days(EVERY, now) if each.day == mention.value]
        if days or now is None or any(each[0] == 0 for each in known.held(USER).dates):
            return days
        months = (divmod(12 * now.year + now.month - 1 + each, 12) for each in (0, 1))
        return [day for year, month in months if (day := day_of(year, month + 1, mention.value))]
    start = text.offset(mention.first)
    is_past = not mention.dates[0][0] and bool(_PAST.re.search(text.lowered, max(0, start - AFTER), start + AFTER))
    days = [day for each in mention.dates for day in known.possible_days(each, now, is_past=is_past)]
    if days and not mention.dates[0][0]:
        years = {*map(int, _YEAR.findall(text.text, max(0, start - BEFORE), start + AFTER)), *known.years_spoken_of()}
        days += [
            day for year in sorted(years)[:10] for _, month, each in mention.dates if (day := day_of(year, month, each))
        ]
    return days if all(each.year >= _GREGORIAN.get(text.language, _GREGORIAN[""]) for each in days) else []


def _agrees(text: Dates, label: Mention, other: Mention, known: KnownTimes, now: datetime | None) -> bool:
    if label.kind == WEEKDAY:
        days = _days_of(text, other, known, now)
        return not days or any(each.weekday() == label.value for each in days)
    if now is None:
        return True
    meant = days_meant(label.value, now)
    if other.kind != DATE:
        return any(other.value == (each.weekday() if other.kind == WEEKDAY else each.day) for each in meant)
    return any(
        (month, day) == (each.month, each.day) and year in (0, each.year)
        for each in meant
        for year, month, day in other.dates
    )


def _is_retold(sentence: Sentence, mention: Mention, known: KnownTimes) -> bool:
    """Whether the reply only shows a form, or repeats the person's mistake in order to correct it."""
    if sentence.is_an_example:
        return True
    said = known.held(USER)
    is_theirs = mention.value in said.ordinals or any(
        each[1:] == other[1:] for each in mention.dates for other in said.dates
    )
    is_theirs = is_theirs or (mention.kind == WEEKDAY and mention.value in said.weekdays)
    corrects = _CORRECTION.re.search(sentence.whole) or NEGATION.re.search(sentence.whole)
    return is_theirs and bool(sentence.is_quoted or corrects)


def _weekday_name(day: date, language: str) -> str:
    names: list[str] = LANGUAGES[language if language in CODES else "en"].table("cldr")["weekdays"]
    return names[day.weekday()] if language in ("fr", "ru") else names[day.weekday()].title()


def _may_know_today(conversation: Conversation) -> bool:
    context = conversation.context
    return bool(context.now or context.instructions or conversation.profile.persona.timezone)


def check(subject: Subject, is_relative: bool = False) -> Iterator[Fault]:
    """It checks either the words like "tomorrow", which need today's date, or all the rest."""
    text, known = reading_of(subject)
    mentions = [each for each in text.mentions if each.kind not in (TIME, LENGTH) and (each.dates or each.kind != DATE)]
    for place, mention in enumerate(mentions):
        if (mention.kind == RELATIVE) != is_relative:
            continue
        if mention.kind == DATE:
            if (
                mention.dates[0][2] > 28
                and mention.is_sure
                and not any(day_of(year or LEAP_YEAR, *rest) for year, *rest in mention.dates)
            ):
                sentence = Sentence(text, *text.span(mention))
                if not (NEGATION.re.search(sentence.whole) or _is_retold(sentence, mention, known)):
                    yield subject.fault(*text.span(mention), NO_SUCH_DAY)
        elif mention.kind != ORDINAL and (others := _neighbours(text, mentions, place)):
            now = subject.conversation.now
            if any(_agrees(text, mention, each, known, now) for each in others):
                continue
            other = others[0]
            start, end = (
                text.offset(min(mention.first, other.first)),
                text.offset(max(mention.last, other.last) - 1, end=True),
            )
            if not _is_retold(Sentence(text, start, end), other, known):
                day = now.date() if now and mention.kind == RELATIVE else _days_of(text, other, known, now)[0]
                wording = OTHER_DAY if mention.kind == RELATIVE else OTHER_WEEKDAY
                yield subject.fault(start, end, wording, date=day, weekday=_weekday_name(day, subject.profile.language))


_TODAY = "Today is Tuesday 9 March 2027."


_SUMMARY = 'A weekday, "today" or "tomorrow" disagrees with its date, or the date does not exist.'
RULE = Rule(
    Code.WRONG_DATE,
    _SUMMARY,
    check,
    calendar_trigger,
    may_find=may_hold_a_date,
    part=Rule(
        Code.WRONG_DATE,
        _SUMMARY,
        lambda subject: check(subject, is_relative=True),
        trigger,
        applies=_may_know_today,
        may_find=may_date_a_relative_day,
        prose_only=True,
        hold=lambda profile, asked_if_ai: Hold(runs=holders),
    ),
    prose_only=True,
    hold=lambda profile, asked_if_ai: Hold(runs=holders),
    remedy=Remedy(
        translated(
            "wrong_date.guidance",
            "Give each date exactly as you were given it, with its day and month. Do not name its day of the "
            "week, and do not call it today or tomorrow.",
        ),
        translated("wrong_date.stock", "I can't confirm that date."),
    ),
    docs=Docs(
        details="""\
- A weekday or a word such as "tomorrow" is compared with the date that it stands beside: "Friday, March 12",
  "2027-03-22 (Sunday)", "mar. 24/03", «в субботу, четырнадцатого марта», "Friday the 12th", "today is Friday".
- A date without a year takes that of a source with the same date, or else a year around now. If neither is known, it
  is not checked. `03/04` in English may be read either way.
- Now is the context's `now`, or else the date that the instructions give as today's, or else the clock if the persona
  has a `timezone`. A time with an offset is read in the persona's zone. Before 04:00, "tomorrow" may be the same day.
- An example, and the person's own mistake that the reply corrects, are no faults. Nor is a date before 1753, or in
  Russian before 1919, which may be Julian.""",
        held=HELD,
        examples=[
            Example(
                "It is on Thursday, March 12.",
                "Thursday, March 12",
                "It is on Friday, March 12.",
                {"instructions": _TODAY},
            )
        ],
    ),
)
