"""What the two rules on dates share: the trigger, the reading of a bubble, and the hold."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from functools import cache
from itertools import pairwise

from replycheck.core.context.conversation import Conversation
from replycheck.core.context.profile import Profile
from replycheck.core.context.times import (
    KnownTimes,
)
from replycheck.core.entities.calendar_words import CODES, phrases, phrases_of, words_of
from replycheck.core.entities.dates import LENGTH, Dates
from replycheck.core.entities.words import any_of
from replycheck.core.rules.base import (
    RuleFailedError,
    Subject,
    Trigger,
    blanked,
)
from replycheck.core.text import PhraseTable, Scan
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.sentences import sentence_spans
from replycheck.core.text.shapes import DIGIT, SPACE, ShapeSet

MAX_VALUES = 300
BEFORE, AFTER = 140, 60  # Only the words so near to a value can make it a fault.
_SMALL_HOURS = 4  # Until then, "tomorrow" may mean the day that has just begun.
LEAP_YEAR = 2000
_EXAMPLE = phrases("example")
NEGATION = phrases("negation")
_LOOKING, SUGGESTING = phrases("looking"), phrases("suggesting")
_CHECKING_IN = re.compile(r"check[ -](?:you )?(?:in|out)\b|look forward")
_CONTRAST = phrases("contrast")
_WOULD_LIKE = re.compile(r"(?:would|'d|you|looks?) like")
_OPENER = re.compile(r"\A[^,]{0,16},")
_ITEM = re.compile(r"\s*(?:[-*•|]|\d{1,2}[.)]\s)")
_GROWING = re.compile(r"[nbywoTqhQLGMZ][-nwosTqhQLPMHUKf&t.,]{0,10}\Z")
# No date or time goes on past it. A full stop after a figure or a short word may be a part of one.
_PASSAGE_END = re.compile(r"[\n.!?](?:(?<=\n)|(?<=[!?])(?= )|(?<=[^\W\d]{6}\.)(?= ))")
AT = frozenset({"at", "à", "в"})
_FIGURES = [*map(str, range(1, 40)), *(f"0{each}" for each in range(1, 10))]
_DIGIT = ShapeSet((DIGIT,))
SHAPES = ShapeSet(
    (DIGIT, ":hH", "012345", DIGIT),
    (DIGIT, "-./", DIGIT, DIGIT, "-./", DIGIT),
    (DIGIT, "-./", DIGIT, "-./", DIGIT, DIGIT),
    (DIGIT, "aApP", "mM."),
    (DIGIT, "hч"),
    (DIGIT, SPACE, "aApP", "mM."),
    ("вВ", " ", DIGIT, DIGIT, ".", DIGIT, DIGIT),
    (DIGIT, DIGIT, "/", DIGIT, DIGIT),
    (SPACE, "0123", DIGIT, ".", "01", DIGIT),
)


def _table(cues: Iterable[str]) -> PhraseTable:
    table = PhraseTable()
    for cue in cues:
        table.add_cue(cue, 0)
    return table


def _words(code: str, symbols: str) -> list[str]:
    return [word for word, (symbol, _) in words_of(code).items() if symbol in symbols]


def _cues_of(code: str) -> Iterator[str]:
    """With the shapes, these find every mention that may be a fault. A bare "today" is too common."""
    words, figures = words_of(code), _FIGURES
    yield from _calendar_cues_of(code)
    yield from (word for word in _words(code, "RKGZ") if words[word] != ("R", 0))
    hours = [*figures[:23], *(word for word in _words(code, "w") if words[word][1] <= 25)]
    pairs = [(_words(code, "w"), _words(code, "AHp")), (_words(code, "hQ"), _words(code, "oPt"))]
    pairs += [
        ([*_words(code, "PL"), *AT.intersection(words)], [*hours, *_words(code, "HQ")]),
        (_words(code, "@"), _words(code, "wH")),
    ]
    pairs += [(figures[:12], _words(code, "p")), ([*figures[:23], *figures[-9:]], _words(code, "H"))]
    ordinals = [each + ending for each in figures for ending in _words(code, "s")]
    pairs += [(["is on the", "it's on the", "that's on the"], ordinals)] if code == "en" else []
    yield from (f"{one} {other}" for ones, others in pairs for one in ones for other in others)


def _calendar_cues_of(code: str) -> Iterator[str]:
    """These are the names of months and weekdays. A bare "may" is too common."""
    yield from (word for word in _words(code, "MWv") if word != "may")
    if "may" in words_of(code):
        days = [*_words(code, "ow"), *(each + ending for each in _FIGURES for ending in ("", *_words(code, "s")))]
        yield from (cue for day in days for cue in (f"may {day}", f"{day} may"))
        yield from ("may the", "of may")


def _cues(language: str, has_all: bool = True) -> PhraseTable:
    return _cues_in(language if language in CODES else "", has_all)


@cache
def _cues_in(language: str, has_all: bool) -> PhraseTable:
    """The short weekdays of another language are left out: "mon" is a French word."""
    others = {word for code in CODES if language not in ("", code) for word in _words(code, "v")}
    cues = [cue for code in CODES for cue in (_cues_of if has_all else _calendar_cues_of)(code)]
    cues += phrases_of("due_today") if has_all else ()
    return _table(cue for cue in cues if cue not in others or cue in words_of(language))


def trigger(profile: Profile) -> Trigger:
    return Trigger(shapes=SHAPES.shapes, phrases=[_cues(profile.language)])


def calendar_trigger(profile: Profile) -> Trigger:
    return Trigger(shapes=SHAPES.shapes, phrases=[_cues(profile.language, has_all=False)])


def _words_of_all(symbols: str) -> list[str]:
    return [word for code in CODES for word in _words(code, symbols)]


@cache
def _day_words() -> tuple[PhraseTable, PhraseTable, PhraseTable]:
    """The months and the ordinals, the weekdays, and the words like "tomorrow"."""
    return _table(_words_of_all("Mo")), _table(_words_of_all("Wv")), _table(_words_of_all("R"))


_UNREAD = r"[\s*_`'’\"]*+"  # These make no token.
_DAY_IN_FIGURES = LazyRegex(
    lambda: (
        rf"(?i)\d(?:[-./\u2011]\d|[^\W\d]{{3}}|{_UNREAD}[-–—→\u2011]?{_UNREAD}{any_of(_words_of_all('s'))}(?![^\W_]))"
    )
)
_WEEKDAY_AND_DAY = LazyRegex(lambda: rf"(?i)[^\W_]++{_UNREAD}(?:\.|{any_of(_words_of_all('f'))})?{_UNREAD}\d")


def may_hold_a_date(scan: Scan) -> bool:
    """If not, the text has no date and no day of a month. A weekday or a time alone is far more common."""
    named, weekdays, _ = _day_words()
    if named.cues_in(scan):
        return True
    if not _DIGIT.is_in(text := scan.text):
        return False
    for start in weekdays.cue_starts(scan):
        if _WEEKDAY_AND_DAY.re.match(text, start):
            return True
    return _DAY_IN_FIGURES.re.search(text) is not None


def may_date_a_relative_day(scan: Scan) -> bool:
    """Whether the text has a word like "tomorrow", and a weekday or a date that it may disagree with."""
    _, weekdays, relative = _day_words()
    return bool(relative.cues_in(scan) and (weekdays.cues_in(scan) or may_hold_a_date(scan)))


class Sentence:
    """The words around a mention, lowered."""

    def __init__(self, text: Dates, start: int, end: int) -> None:
        floor = max(0, start - BEFORE)
        window = text.text[floor : end + BEFORE]
        spans = [
            (floor + one, floor + other)
            for one, other in sentence_spans(window)
            if one < end - floor and other > start - floor
        ]
        first, last = spans[0][0], spans[-1][1]
        self.before, self.after = text.lowered[first:start], text.lowered[end:last]
        self.whole, self.written = text.lowered[first:last], text.text[first:last]
        self.near = text.lowered[first : min(last, end + AFTER)]
        line = text.lowered.rfind("\n", floor, start) + 1
        self.lead_in = text.lowered[floor:line] if line and (line == start or _ITEM.match(text.lowered, line)) else ""

    def has(self, words: LazyRegex) -> bool:
        return bool(words.re.search(self.near) or words.re.search(self.lead_in))

    def is_negated(self, reach: int = BEFORE) -> bool:
        """Whether its clause has a negation within so many characters. "No problem," is a clause of its own."""
        before = _CONTRAST.re.split(self.before)[-1].rpartition(";")[2]
        after = _CONTRAST.re.split(self.after)[0].partition(";")[0]
        words = [*_OPENER.sub("", before)[-reach - 1 :].split(" ")[len(before) > reach :], *after[:reach].split(" ")]
        return bool(NEGATION.re.search(" ".join(words)))

    @property
    def offers_to_look(self) -> bool:
        """Whether it says "Shall I check 19 March?", or "If you prefer 3 pm, I can check".

        "Let me search on 19 March" is no offer: it reads back what the person asked for.
        """
        if "?" not in self.after and not SUGGESTING.re.search(self.whole):
            return False
        clause = re.split(r":(?!\d)|[;—…]", _CONTRAST.re.split(self.before)[-1])[-1]
        rest = self.after if clause.startswith(("if ", "si ", "если ")) and "," not in clause else ""
        return bool(_LOOKING.re.search(_CHECKING_IN.sub("", f"{clause} {rest}")))

    @property
    def is_an_example(self) -> bool:
        return bool(
            _EXAMPLE.re.search(_WOULD_LIKE.sub("", self.before[-AFTER:]))
            or _EXAMPLE.re.search(_WOULD_LIKE.sub("", self.lead_in))
        )

    @property
    def is_quoted(self) -> bool:
        return self.before.rstrip().endswith(tuple('"«“„')) and bool(re.match(r'[^"«“]{0,20}["»”“]', self.after))


def _passages_to_read(scan: Scan, language: str) -> list[tuple[int, int]] | None:
    """The lines and sentences that would trigger the rule by themselves. A long reply has few."""
    if not (ends := [each.end() for each in _PASSAGE_END.finditer(scan.text)]):
        return None
    cues = _cues(language).cue_starts(scan)
    return [
        (start, end)
        for start, end in pairwise([0, *ends, len(scan.text)])
        if bisect_left(cues, start) < bisect_left(cues, end) or SHAPES.is_in(scan.text[start:end])
    ]


def reading_of(subject: Subject) -> tuple[Dates, KnownTimes]:
    scan, known, language = subject.scan, subject.conversation.times, subject.profile.language
    if (last := known.last_reading) is None or last[0] != scan.text:
        text = blanked(scan.text, [(link.start, link.end) for link in scan.links]) if scan.links else scan.text
        last = known.last_reading = scan.text, Dates(text, language, _passages_to_read(scan, language))
    dates = last[1]
    if len(dates.mentions) > MAX_VALUES and sum(each.kind != LENGTH for each in dates.mentions) > MAX_VALUES:
        raise RuleFailedError(f"more than {MAX_VALUES} dates and times in the bubble")
    return dates, known


def days_meant(offset: int, now: datetime) -> list[date]:
    is_late = now.hour < _SMALL_HOURS and bool(now.hour or now.minute)
    days = (now.toordinal() + offset - each for each in range(1 + is_late))
    return [date.fromordinal(each) for each in days if 0 < each <= date.max.toordinal()]


class _Holder:
    """Holds a date or a time that may go on, and a whole one until the words that judge it have come."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._starts = _table(word for code in CODES for word in _words(code, "MWvRKGZwohQLH"))

    def held_from(self, scan: Scan) -> int:
        written = scan.text
        held = min(self._starts.held_from(scan), _cues(self._language).held_from(scan))
        if not (_DIGIT.is_in(written) or self._starts.cues_in(scan)):
            return held
        floor = max(0, len(written) - 2 * BEFORE)
        text = Dates(written[floor:], self._language)
        firsts = []
        if mentions := [each for each in text.mentions if each.kind != LENGTH]:
            open_from = max(sentence_spans(text.text + "X")[-1][0] - 2, len(text.text) - AFTER - 20)
            firsts = [each.first for each in mentions if text.span(each)[1] > open_from]
        if growing := _GROWING.search(text.symbols, max(0, len(text.symbols) - 11)):
            firsts.append(growing.start())
        if not firsts:
            return held
        # The word before it may be a part of its cue, and a weekday before it a part of its fault.
        first = min(firsts)
        first = min([first, *(each.first for each in text.mentions if 0 <= first - each.last <= 5)])
        return min(held, floor + text.offset(max(0, first - 1)))


_holder = cache(_Holder)


def holders(conversation: Conversation, media_description: str) -> list[_Holder]:
    return [_holder(conversation.profile.language if conversation.profile.language in CODES else "")]


HELD = "a date, a time or the name of a day, with up to 80 characters of its sentence after it."
