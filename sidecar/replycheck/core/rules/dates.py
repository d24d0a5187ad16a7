"""WRONG_DATE and UNKNOWN_TIME: a date that contradicts the calendar, and a time or a date that nothing gave."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from functools import cache

from replycheck.core.context.conversation import Conversation
from replycheck.core.context.profile import Profile
from replycheck.core.context.times import (
    ARGUMENTS,
    EVERY,
    GIVEN,
    INSTRUCTIONS,
    KNOWN,
    RESULT,
    USER,
    KnownTimes,
    day_of,
    zones_in,
)
from replycheck.core.entities.calendar_words import CODES, phrases, phrases_of, words_of
from replycheck.core.entities.dates import DATE, LENGTH, ORDINAL, RELATIVE, TIME, WEEKDAY, Dates, Mention
from replycheck.core.entities.source_times import readings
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
    RuleFailedError,
    Subject,
    Trigger,
    blanked,
)
from replycheck.core.text import PhraseTable, Scan
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.sentences import sentence_spans
from replycheck.core.text.shapes import DIGIT, SPACE, ShapeSet

OTHER_WEEKDAY = translated("wrong_date.weekday", '"{quote}" has the wrong day of the week: {date} is a {weekday}')
OTHER_DAY = translated("wrong_date.relative", '"{quote}" does not agree with the calendar: today is {weekday}, {date}')
NO_SUCH_DAY = translated("wrong_date.no_such_day", '"{quote}" is a date that does not exist')
UNKNOWN = translated(
    "unknown_time.unknown",
    '"{quote}" is not a time or a date that you were given: remove it, or use one that you were given',
)

MAX_VALUES = 300
_MAX_FAULTS = 20
_BEFORE, _AFTER = 140, 60  # Only the words so near to a value can make it a fault.
_NEGATION_REACH = 35
_SMALL_HOURS = 4  # Until then, "tomorrow" may mean the day that has just begun.
_GREGORIAN = {"ru": 1919, "": 1753}  # An earlier date may be one of the Julian calendar.
_LEAP_YEAR = 2000

_EXAMPLE, _NEGATION, _CORRECTION = phrases("example"), phrases("negation"), phrases("correction")
_FREE, _UNSURE, _EVENT, _MODAL = phrases("free"), phrases("unsure"), phrases("event"), phrases("modal")
_SLOT, _DERIVED, _DURATION = phrases("free", "event", "hours"), phrases("derived"), phrases("duration")
_PAST = phrases("past")
_CONTRAST, _OFFER = phrases("contrast"), phrases("free", "modal", "hours")
_IN_A_RANGE = re.compile("F[nT][AHn]{0,2}[-t@&][nT]|[TAH][-t][nT]")
_LABEL_THEN_DATE = re.compile(r"\.?[,(:-]?(?:={1,3}w?)?f{0,2}")
_DATE_THEN_LABEL = re.compile(r"f?\.?(?:@?[Tn][AH]?n?)?[,(|:-]?(?:={1,3}w?)?[f@]{0,2}")  # "Un" is a number.
_LISTED_BEFORE = re.compile(r"[WvR]\.?[-&t,][f@]?\Z")
_LISTED_AFTER = re.compile(r"\.?,?[-&t][f@]?[WvR]|,[WvR][,&]")
_ANOTHER_DATE = re.compile(r",?[,&]f?(?:Mn|n-?s?M)")
_WOULD_LIKE = re.compile(r"(?:would|'d|you|looks?) like")
_OPENER = re.compile(r"\A[^,]{0,16},")
_ITEM = re.compile(r"\s*(?:[-*•|]|\d{1,2}[.)]\s)")
_YEAR = re.compile(r"\b[12]\d{3}\b")

_GROWING = re.compile(r"[nbywoTqhQLGMZ][-nwosTqhQLPMHUKf&t.,]{0,10}\Z")
_AT = frozenset({"at", "à", "в"})
_DIGIT = ShapeSet((DIGIT,))

SHAPES = ShapeSet(
    (DIGIT, ":hH", "012345", DIGIT),
    (DIGIT, "-./", DIGIT, DIGIT, "-./", DIGIT),
    (DIGIT, "-./", DIGIT, "-./", DIGIT, DIGIT),
    (DIGIT, "aApP", "mM."),
    (DIGIT, "hч"),
    (DIGIT, SPACE, "aApP", "mM."),
    (DIGIT, SPACE, "hч"),
    ("вВ", " ", DIGIT, DIGIT, ".", DIGIT, DIGIT),
)


def _table(cues: Iterable[str]) -> PhraseTable:
    table = PhraseTable()
    for cue in cues:
        table.add_cue(cue, 0)
    return table


def _words(code: str, symbols: str) -> list[str]:
    return [word for word, (symbol, _) in words_of(code).items() if symbol in symbols]


def _cues_of(code: str) -> Iterator[str]:
    """With the shapes, these find every mention that may be a fault. A bare "today" or "may" is too common."""
    words, figures = words_of(code), [*map(str, range(1, 40)), *(f"0{each}" for each in range(1, 10))]
    yield from (word for word in _words(code, "MWvRKGZ") if word != "may" and words[word] != ("R", 0))
    hours = [*figures[:23], *(word for word in _words(code, "w") if words[word][1] <= 25)]
    pairs = [(_words(code, "w"), _words(code, "AHp")), (_words(code, "hQ"), _words(code, "oPt"))]
    pairs += [
        ([*_words(code, "PL"), *_AT.intersection(words)], [*hours, *_words(code, "HQ")]),
        (_words(code, "@"), _words(code, "wH")),
    ]
    pairs += [(figures[:12], _words(code, "p"))]
    if "may" in words:
        days = [*figures, *_words(code, "ow"), *(each + ending for each in figures for ending in _words(code, "s"))]
        pairs += [(["may"], [*days, "the"]), ([*days, "of"], ["may"])]
    yield from (f"{one} {other}" for ones, others in pairs for one in ones for other in others)


@cache
def _cues() -> PhraseTable:
    return _table([*(cue for code in CODES for cue in _cues_of(code)), *phrases_of("due_today")])


def _trigger(profile: Profile) -> Trigger:
    return Trigger(shapes=SHAPES.shapes, phrases=[_cues()])


class _Sentence:
    """The words around a mention, lowered."""

    def __init__(self, text: Dates, start: int, end: int) -> None:
        floor = max(0, start - _BEFORE)
        window = text.text[floor : end + _BEFORE]
        spans = [
            (floor + one, floor + other)
            for one, other in sentence_spans(window)
            if one < end - floor and other > start - floor
        ]
        first, last = spans[0][0], spans[-1][1]
        self.before, self.after = text.lowered[first:start], text.lowered[end:last]
        self.whole, self.written = text.lowered[first:last], text.text[first:last]
        self.near = text.lowered[first : min(last, end + _AFTER)]
        line = text.lowered.rfind("\n", floor, start) + 1
        self.lead_in = text.lowered[floor:line] if line and (line == start or _ITEM.match(text.lowered, line)) else ""

    def has(self, words: LazyRegex) -> bool:
        return bool(words.re.search(self.near) or words.re.search(self.lead_in))

    def is_negated(self, reach: int = _BEFORE) -> bool:
        """Whether its clause has a negation within so many characters. "No problem," is a clause of its own."""
        before = _CONTRAST.re.split(self.before)[-1].rpartition(";")[2]
        after = _CONTRAST.re.split(self.after)[0].partition(";")[0]
        words = [*_OPENER.sub("", before)[-reach - 1 :].split(" ")[len(before) > reach :], *after[:reach].split(" ")]
        return bool(_NEGATION.re.search(" ".join(words)))

    @property
    def is_an_example(self) -> bool:
        return bool(
            _EXAMPLE.re.search(_WOULD_LIKE.sub("", self.before[-_AFTER:]))
            or _EXAMPLE.re.search(_WOULD_LIKE.sub("", self.lead_in))
        )

    @property
    def is_quoted(self) -> bool:
        return self.before.rstrip().endswith(tuple('"«“„')) and bool(re.match(r'[^"«“]{0,20}["»”“]', self.after))


def _reading(subject: Subject) -> tuple[Dates, KnownTimes]:
    scan, known = subject.scan, subject.conversation.times
    text = blanked(scan.text, [(link.start, link.end) for link in scan.links]) if scan.links else scan.text
    dates = known.read(text, subject.profile.language)
    if len(dates.mentions) > MAX_VALUES and sum(each.kind != LENGTH for each in dates.mentions) > MAX_VALUES:
        raise RuleFailedError(f"more than {MAX_VALUES} dates and times in the bubble")
    return dates, known


def _days_meant(offset: int, now: datetime) -> list[date]:
    is_late = now.hour < _SMALL_HOURS and bool(now.hour or now.minute)
    days = (now.toordinal() + offset - each for each in range(1 + is_late))
    return [date.fromordinal(each) for each in days if 0 < each <= date.max.toordinal()]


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
        is_apart = label.kind == RELATIVE and "=" not in between and "(" not in between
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
        if _DATE_THEN_LABEL.fullmatch(between) and not (is_named or has_its_own or is_loose):
            found.append(other)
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
    is_past = not mention.dates[0][0] and bool(_PAST.re.search(text.lowered, max(0, start - _AFTER), start + _AFTER))
    days = [day for each in mention.dates for day in known.possible_days(each, now, is_past=is_past)]
    if days and not mention.dates[0][0]:
        years = {*map(int, _YEAR.findall(text.text, max(0, start - _BEFORE), start + _AFTER)), *known.years_spoken_of()}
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
    meant = _days_meant(label.value, now)
    if other.kind != DATE:
        return any(other.value == (each.weekday() if other.kind == WEEKDAY else each.day) for each in meant)
    return any(
        (month, day) == (each.month, each.day) and year in (0, each.year)
        for each in meant
        for year, month, day in other.dates
    )


def _is_retold(sentence: _Sentence, mention: Mention, known: KnownTimes) -> bool:
    """Whether the reply only shows a form, or repeats the person's mistake in order to correct it."""
    if sentence.is_an_example:
        return True
    said = known.held(USER)
    is_theirs = mention.value in said.ordinals or any(
        each[1:] == other[1:] for each in mention.dates for other in said.dates
    )
    is_theirs = is_theirs or (mention.kind == WEEKDAY and mention.value in said.weekdays)
    corrects = _CORRECTION.re.search(sentence.whole) or _NEGATION.re.search(sentence.whole)
    return is_theirs and bool(sentence.is_quoted or corrects)


def _weekday_name(day: date, language: str) -> str:
    names: list[str] = LANGUAGES[language if language in CODES else "en"].table("cldr")["weekdays"]
    return names[day.weekday()] if language in ("fr", "ru") else names[day.weekday()].title()


def check_dates(subject: Subject) -> Iterator[Fault]:
    text, known = _reading(subject)
    mentions = [each for each in text.mentions if each.kind not in (TIME, LENGTH) and (each.dates or each.kind != DATE)]
    for place, mention in enumerate(mentions):
        if mention.kind == DATE:
            if (
                mention.dates[0][2] > 28
                and mention.is_sure
                and not any(day_of(year or _LEAP_YEAR, *rest) for year, *rest in mention.dates)
            ):
                sentence = _Sentence(text, *text.span(mention))
                if not (_NEGATION.re.search(sentence.whole) or _is_retold(sentence, mention, known)):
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
            if not _is_retold(_Sentence(text, start, end), other, known):
                day = now.date() if now and mention.kind == RELATIVE else _days_of(text, other, known, now)[0]
                wording = OTHER_DAY if mention.kind == RELATIVE else OTHER_WEEKDAY
                yield subject.fault(start, end, wording, date=day, weekday=_weekday_name(day, subject.profile.language))


def _is_unknown_day(text: Dates, mention: Mention, known: KnownTimes, now: datetime | None) -> bool:
    """Whether "on Thursday" or "tomorrow" is said of an event that the tools date otherwise."""
    if not mention.is_sure or (now is None and mention.kind == RELATIVE):
        return False
    around = text.symbols[max(0, mention.first - 4) : mention.last + 4]
    sentence = _Sentence(text, *text.span(mention))
    if re.search("[MSNqs]|[WR].*[WR]|Wn", around) or not _EVENT.re.search(sentence.near) or sentence.is_an_example:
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
            days.update(day for each in held.relative_days for day in _days_meant(each, now))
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
        for day in _days_meant(ahead, now)
    )


def _is_unknown(text: Dates, mention: Mention, known: KnownTimes, now: datetime | None) -> bool:
    """Whether a time or a date, which no result has as it stands, is asserted and follows from no source."""
    times = readings(mention)
    sentence = _Sentence(text, *text.span(mention))
    is_free = sentence.has(_FREE) and not _UNSURE.re.search(sentence.before) and known.shows_its_sources
    is_free = is_free and not sentence.is_negated()
    origins = (
        (*([ARGUMENTS] if mention.kind == DATE or known.found_what_it_asked else ()), *GIVEN) if is_free else EVERY
    )
    if mention.kind == TIME:
        if not mention.is_sure and not _is_a_time(text, mention, sentence):
            return False
        if known.has_time(times, origins, now) or (is_free and known.knows_when_busy):
            return False
    elif any(
        known.has_date(each, origins, now) or not day_of(each[0] or _LEAP_YEAR, *each[1:]) for each in mention.dates
    ):
        return False
    if sentence.is_an_example or sentence.is_negated(_NEGATION_REACH):
        return False
    is_slot = sentence.has(_SLOT)
    if not ((is_slot and known.shows_its_sources) or known.looks_things_up):
        return False
    near = [
        each
        for each in text.mentions
        if each.kind == LENGTH and -60 < each.first - mention.first < 15 and each.first != mention.first
    ]
    lengths = {each.value for each in near}
    is_worked_out = bool(
        _DERIVED.re.search(f"{sentence.before[-_AFTER:]} {sentence.after[: _AFTER // 3]}")
    ) or text.symbols[mention.first - 1 : mention.first] in ("-", "t")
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


def _is_a_time(text: Dates, mention: Mention, sentence: _Sentence) -> bool:
    """Whether "14 h" or "at ten", which may be something else, is a time here."""
    symbols = text.symbols[mention.first : mention.last]
    before = text.symbols[mention.first - 1 : mention.first]
    if "H" in symbols or "T" in symbols:
        is_plausible = text.language != "en" and (
            7 * 60 <= mention.value < 23 * 60 or (before == "@" and symbols[0] == "w")
        )
        is_plausible = is_plausible and not sentence.after.lstrip().startswith(
            ("de ", "d'", "avant", "après", "à l'avance")
        )
    else:
        is_plausible = before == "@" and mention.value >= 60 and text.tokens[mention.first - 1] in _AT
        is_plausible = is_plausible and text.symbols[mention.last : mention.last + 1] in ("", *".,\nRW")
    return is_plausible and bool(_FREE.re.search(sentence.near) or _EVENT.re.search(sentence.near))


def check_times(subject: Subject) -> Iterator[Fault]:
    text, known = _reading(subject)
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
        else:
            continue
        if mention.first >= end and is_unknown(text, mention, known, subject.conversation.now):
            yield subject.fault(*text.span(mention), UNKNOWN)
            faults, end = faults + 1, mention.last
            if faults == _MAX_FAULTS:
                return


class _Holder:
    """Holds a date or a time that may go on, and a whole one until the words that judge it have come."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._starts = _table(word for code in CODES for word in _words(code, "MWvRKGZwohQLH"))

    def held_from(self, scan: Scan) -> int:
        written = scan.text
        held = min(self._starts.held_from(scan), _cues().held_from(scan))
        if not (_DIGIT.is_in(written) or self._starts.cues_in(scan)):
            return held
        floor = max(0, len(written) - 2 * _BEFORE)
        text = Dates(written[floor:], self._language)
        open_from = max(sentence_spans(text.text + "X")[-1][0] - 2, len(text.text) - _AFTER - 20)
        firsts = [each.first for each in text.mentions if each.kind != LENGTH and text.span(each)[1] > open_from]
        if growing := _GROWING.search(text.symbols, max(0, len(text.symbols) - 11)):
            firsts.append(growing.start())
        if not firsts:
            return held
        # The word before it may be a part of its cue, and a weekday before it a part of its fault.
        first = min(firsts)
        first = min([first, *(each.first for each in text.mentions if 0 <= first - each.last <= 5)])
        return min(held, floor + text.offset(max(0, first - 1)))


_holder = cache(_Holder)


def _runs(conversation: Conversation, media_description: str) -> list[_Holder]:
    return [_holder(conversation.profile.language if conversation.profile.language in CODES else "")]


_TODAY = "Today is Tuesday 9 March 2027."
_HELD = "a date, a time or the name of a day, with up to 80 characters of its sentence after it."

RULES = [
    Rule(
        Code.WRONG_DATE,
        'A weekday, "today" or "tomorrow" disagrees with its date, or the date does not exist.',
        check_dates,
        _trigger,
        prose_only=True,
        hold=lambda profile, asked_if_ai: Hold(runs=_runs),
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
            held=_HELD,
            examples=[
                Example(
                    "It is on Thursday, March 12.",
                    "Thursday, March 12",
                    "It is on Friday, March 12.",
                    {"instructions": _TODAY},
                )
            ],
        ),
    ),
    Rule(
        Code.UNKNOWN_TIME,
        "An invented time or date: no source has it in any spelling, and it follows from none.",
        check_times,
        _trigger,
        prose_only=True,
        hold=lambda profile, asked_if_ai: Hold(runs=_runs),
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
- The person's own time or date is known, unless the reply says that it is free. A failed call vouches for nothing.
- A weekday or "tomorrow" with no date beside it counts only where it dates an event, and a tool gave other dates.
- A negated value and an example are no faults. A value that a source has for something else is not found.
- A bubble with more than {MAX_VALUES} dates and times is `unchecked`, for `WRONG_DATE` too.""",
            held=_HELD,
            examples=[
                Example(
                    "I have 9:30 on Friday.",
                    "9:30",
                    "I have half past four on Friday.",
                    {"known_texts": ['{"slots": ["16:30"]}']},
                )
            ],
        ),
    ),
]
