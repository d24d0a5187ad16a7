"""Ids of orders, bookings and the like: where a reply may have one, and how a source is searched for it."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from string import ascii_letters, ascii_uppercase
from typing import NamedTuple

from replycheck.core.entities.amounts import is_priced
from replycheck.core.entities.fingerprints import Fingerprints
from replycheck.core.entities.id_words import AS_IN, Label, listed, may_follow_a_label, roles_of, spelled, spoken_words
from replycheck.core.entities.words import any_of
from replycheck.core.text.code_spans import code_spans
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.shapes import DIGIT, HYPHEN, SPACE, ShapeSet

MAX_LENGTH = 64
_MAX_GROUPS = 26
_MAX_OCCURRENCES = 200  # No source holds an id more often than this as a mere piece of other ones.
_LONGEST_AMOUNT = 6  # With more digits in a row, a number is no price and no size.
_GROUP_LENGTH = 4  # An id that is written in groups has none longer.

_CAPITAL = ascii_uppercase + "АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЭЮЯ"
_SIGN = DIGIT + _CAPITAL
_OF_LETTERS = (
    [ascii_uppercase] * 6,
    [_SIGN, HYPHEN + SPACE, _CAPITAL, HYPHEN + SPACE, _SIGN],
    [_SIGN, ",.", SPACE, _SIGN, ",.", SPACE, _SIGN],
)
_LETTER_SHAPES = ShapeSet(*_OF_LETTERS)
SHAPES = ShapeSet(
    [DIGIT] * 3,
    [ascii_letters + _CAPITAL, DIGIT],
    [DIGIT, _CAPITAL],
    [_SIGN, HYPHEN + SPACE, DIGIT, DIGIT + SPACE + HYPHEN],
    *_OF_LETTERS,
)

_JOIN = re.escape("-\u2010\u2011")
_TOKEN_END = rf"\w*+(?:[{_JOIN}]\w++|/\d++)*+"
# It matches from the first digit of a word. It leaves out most prices, times, dates and small numbers.
_FROM_A_DIGIT = LazyRegex(
    rf"""(?x) [0-9] (?<![$€£0-9].) (?<![0-9][.,:{_JOIN}].)
    (?: (?<=[\w{_JOIN}].) | (?![0-9]?(?:[a-z]{{2}})?\b(?![{_JOIN}/]|[,.]?[{SPACE}][{_SIGN}](?![a-zа-я])))
        (?![0-9]{{3}}[{_JOIN}][0-9][0-9][{_JOIN}][0-9][0-9]\b) (?![0-9]*+[.:][0-9])
        (?![0-9]{{0,5}}+(?:(?<![0-9]{{4}})[{SPACE}][0-9]{{3}})?[{SPACE}]?(?:[€₽%](?![0-9])|руб)) ) {_TOKEN_END}"""
)
# It matches a word of six capitals, or the first letter of a spelled one.
_IN_LETTERS = LazyRegex(
    rf"[A-Z](?<![\w{_JOIN}].)(?:[A-Z]{{5}}\b(?![{_JOIN}]\w)|(?=(?:[,.]?[{SPACE}{_JOIN}][A-Z]\b){{4}}))"
)
_REST_OF_WORD = LazyRegex(rf"[\w{_JOIN}]{{0,{MAX_LENGTH}}}(?<![{_JOIN}_])")  # It is for a text that is reversed.
_GROUP = rf"(?:[{_CAPITAL}]{{1,{_GROUP_LENGTH}}}+|(?=[\w{_JOIN}]{{0,{MAX_LENGTH}}}?\d)\w{_TOKEN_END})"
_GAP = rf"(?:[{SPACE}{_JOIN}]|[{SPACE}][{HYPHEN}][{SPACE}]|(?:[,.…]|\.\.\.)[{SPACE}])"
NEXT_GROUP = LazyRegex(rf"({_GAP})({_GROUP})(?![\w'’]|[.,:]\d)")
_PREVIOUS = LazyRegex(rf"(?<![\w'’$€£])(?<!\d[.,:])({_GROUP})({_GAP})\Z")
_SPOKEN = LazyRegex(
    lambda: (
        rf"(?<![\w'’])(?:(?:(?i:{any_of(spoken_words())})|[{_CAPITAL}]{{1,4}}|\d{{1,4}})\b(?:{AS_IN.re.pattern})?"
        rf"(?:{_GAP}(?:et |and )?|(?!\w))){{3,{_MAX_GROUPS}}}"
    )
)
_NO_ID = LazyRegex(
    lambda: (
        rf"""(?xi) \d\d?[-/]\d\d?(?:[-/](?:\d\d|\d{{4}}))? | \d{{4}}[-/]\d\d?[-/]\d\d?(?:t\d+)? | \d\d?h\d\d(?:-\w+)?
        | (?:19|20)\d\d[-/](?:19|20)\d\d | \d\d?-?[a-z]{{3}}-?20\d\d
        | \d\d[ ]\d\d[ ]20\d\d | \d+(?:[x×х]\d+)+[a-zа-я]{{0,2}}
        | \d{{1,5}}(?:-\d+)?-?{any_of(listed("unit"))}(?:[-/]\w+)? | 0x\w+"""
    )
)
_UNIT_AFTER = LazyRegex(
    lambda: rf"(?i)[{SPACE}]?%|[{SPACE}]{any_of(each for each in listed('unit') if len(each) > 1)}\b|[.,:]\d"
)
_CODE_BEFORE = LazyRegex(rf"\b([A-Z]{{3}})[{SPACE}]\Z")
_TELLING = LazyRegex(r"#[A-Z]{1,3}-?\d{6,}|(?:[a-z]+_)+\d{6,}|[A-Z]{2,5}-\d{6,}|(?=.*[A-Z])(?=(?:\D*\d){9})[A-Z\d]+")
STAND_IN = LazyRegex(r"(?i)xxx|ххх|\A\D*0[0 -]*\Z")  # It only shows a form, as `#W0000000` and `AB-XXXX1` do.
_ONLY_AN_ID = LazyRegex(rf"`[#№]?[\w {_JOIN}]+`")
_ADDRESS = LazyRegex(r"(?<![\w.+-])[\w.+-]*+@[\w.-]+")
_NO_WORD = LazyRegex(r"ABC|XYZ|[^AEIOUY]{5}|Q[^U]|[JQVXZ][^AEIOUYCPTZ]|[^AEIOUYNRDB][JXZ]")

_AS_LATIN = str.maketrans("авекмнорстух", "abekmhopctyx")
_WORD = LazyRegex(r"[^\W_]+")
_LONG_WORD = LazyRegex(r"[\w-]{4,}+")
_INNER_JOIN = LazyRegex(rf"[{_JOIN}](?<=\w.)(?=\d)")
_FIELD = LazyRegex(rf"(?m)^([\w -]{{1,40}}): #?([\w-]{{5,{MAX_LENGTH}}})$")
_LAST_WORD = LazyRegex(r"(?:[A-Z]?[^\W\dA-Z_]+|[A-Z]+)\Z")
_LETTERS = "abcdefghijklmnopqrstuvwxyzбгджзийлпфцчшщыэюя"


def key_of(written: str) -> str:
    """An id without its case and separators, and with Latin letters for the Cyrillic ones that look the same."""
    return "".join(_WORD.re.findall(written.lower())).translate(_AS_LATIN)


class Candidate(NamedTuple):
    """A stretch of a reply that may be an id."""

    start: int
    end: int
    groups: Sequence[str]  # They are the keys of its parts.
    before: Sequence[str] = ()  # These are the keys of the groups beside it, which may belong to it.
    after: Sequence[str] = ()

    @property
    def key(self) -> str:
        return "".join(self.groups)

    def keys(self) -> Iterator[str]:
        """The ways to read it: as it is, with its neighbours, or without a word or a count at its edge."""
        yield (key := self.key)
        for first in range(len(self.before) + 1):
            for last in range(len(self.after) + 1):
                yield "".join((*self.before[first:], key, *self.after[:last]))
        groups = list(self.groups)
        while len(groups) > 1 and groups[0].isalpha() and len(groups[0]) > 1 and len(key) - len(groups[0]) >= 3:
            yield (key := key[len(groups.pop(0)) :])
        while len(groups) > 1 and (
            len(groups[-1]) > 1 if groups[-1].isalpha() else len(groups[-1]) < len(groups[0]) - 1
        ):
            if len(key := key[: -len(groups.pop())]) >= 3:
                yield key


def anchors(text: str) -> list[tuple[int, int]]:
    """The spans of the words that may be an id or a group of one, in order. A short one needs a label."""
    spans, backwards = [], ""
    for match in _FROM_A_DIGIT.re.finditer(text):
        start, end = match.span()
        if start and text[start - 1] not in " #*(\n":
            backwards = backwards or text[::-1]
            if rest := _REST_OF_WORD.re.match(backwards, len(text) - start):
                start -= len(rest[0])
        if end - start > _GROUP_LENGTH or may_follow_a_label(text, start, end - start):
            spans.append((start, end))
    if _LETTER_SHAPES.is_in(text):
        return sorted([*spans, *(match.span() for match in _IN_LETTERS.re.finditer(text))])
    return spans


def _belong_together(left: str, gap: str, right: str) -> bool:
    """Short groups do. A comma or a full stop is a pause only in what is spelled out."""
    longest = max(len(left), len(right))
    return longest <= (2 if gap[0] in ",.…" else _GROUP_LENGTH)


def candidate_at(text: str, start: int, end: int, earliest: int) -> Candidate | None:
    """The word with this span, together with the groups around it, unless it is a date, a price or a size."""
    word = text[start:end]
    if len(word) > MAX_LENGTH or _is_a_measure(text, start, end):
        return None
    groups, before, after = [word], list[str](), list[str]()
    while len(groups) < _MAX_GROUPS and (found := _PREVIOUS.re.search(text, max(0, start - MAX_LENGTH), start)):
        if roles_of(found[1].lower()) - {"link", "verb", "number", "not_a_label"} or found[1] == "NO":  # "ID 4417"
            break
        if found.start() < earliest or not (found[1].isalpha() and _belong_together(found[1], found[2], groups[0])):
            before = [found[1]]
            break
        groups.insert(0, found[1])
        start = found.start()
    position = end
    while len(groups) + len(after) < _MAX_GROUPS and len(after) < 3 and (found := NEXT_GROUP.re.match(text, position)):
        if _is_a_measure(text, *found.span(2)):
            if len(groups) == 1 and word.isdigit() and len(word) <= 3 and len(found[2]) == 3:  # It is "12 500 €".
                return None
            break
        position = found.end()
        if after or not _belong_together(groups[-1], found[1], found[2]):
            after.append(found[2])
        else:
            groups.append(found[2])
            end = position
    return Candidate(start, end, *([*map(key_of, each)] for each in (groups, before, after)))


def _is_a_measure(text: str, start: int, end: int) -> bool:
    word = text[start:end].replace("\u2011", "-")
    if word.isdigit():
        if len(word) > _LONGEST_AMOUNT:
            return False
        code = _CODE_BEFORE.re.search(text, max(0, start - 4), start)
        is_money = is_priced(text, start, end) or (code is not None and is_priced(f"1 {code[1]}", 0, 1))
        return is_money or bool(_UNIT_AFTER.re.match(text, end))
    return bool(_NO_ID.re.fullmatch(word))


def spans_of_other_things(text: str) -> list[tuple[int, int]]:
    """The e-mail addresses and handles, and the code that holds more than an id between backticks."""
    code = [(start, end) for start, end in code_spans(text) if not _ONLY_AN_ID.re.fullmatch(text, start, end)]
    return [*code, *(each.span() for each in _ADDRESS.re.finditer(text))] if "@" in text else code


def spoken_candidates(text: str) -> Iterator[Candidate]:
    """What is spelled out with words, as in "four four one seven"."""
    for match in _SPOKEN.re.finditer(text):
        written = match[0].removesuffix("et ").removesuffix("and ").rstrip(f",.…{SPACE}{HYPHEN}")
        start, end = match.start(), match.start() + len(written)
        is_spoken = not spoken_words().keys().isdisjoint(_WORD.re.findall(written.lower())) or AS_IN.re.search(written)
        if is_spoken and not is_priced(text, end - 1, end) and not _UNIT_AFTER.re.match(text, end):
            yield Candidate(start, end, [*map(key_of, spelled(written))])


def is_an_id(text: str, candidate: Candidate, label: Label) -> bool:
    """Whether its label or its form shows an id. The plainer the label, the less the form has to show."""
    key, written = candidate.key, text[candidate.start : candidate.end]
    if STAND_IN.re.search(written) or _NO_ID.re.fullmatch(written):
        return False
    if key.isalpha():
        return (
            label >= Label.THING and len(key) >= 5 and (len(candidate.groups) > 4 or bool(_NO_WORD.re.search(written)))
        )
    if label is Label.NAMED:
        return len(key) >= 3
    if key.isdigit():
        is_count = key.endswith("00") or (len(key) == 4 and key[:2] in ("19", "20")) or len(candidate.groups) == 2
        has_colon = ":" in text[max(0, candidate.start - 5) : candidate.start]
        shortest = {Label.THING: 5 if has_colon else 4, Label.LOOSE: 7}.get(label)
        return shortest is not None and len(key) >= (max(shortest, 7) if is_count else shortest)
    if label and (written.isupper() or sum(map(str.isdigit, key)) > 4):
        is_a_model = label is Label.LOOSE and len(candidate.groups) > 1 and candidate.groups[-1].isalpha()
        return len(key) >= (4 if label is Label.THING else 6) and not is_a_model
    signed = text[max(0, candidate.start - 1) : candidate.end]
    return bool(_TELLING.re.fullmatch(written) or _TELLING.re.fullmatch(signed))


def formats_of(key: str) -> list[str]:
    """What an id shares with the others of its kind. An id of letters alone is only known by one that is nearly it."""
    digits = key.lstrip(_LETTERS)
    if key.isdigit():
        return [f"#{len(key)}"] if len(key) >= 6 and not key.endswith("000") else []
    near = [f"{key[:place]}?{key[place + 1 :]}" for place in range(6)] if len(key) == 6 else []
    if digits.isdigit():
        return [f"{key.removesuffix(digits)}#{len(digits)}", *near] if len(key) >= 5 else []
    return [f"*{len(key)}", *near] if digits and len(key) >= 6 else near


def formats_in(pieces: Iterable[str]) -> frozenset[str]:
    """The formats of the values that a decoded source has under a key such as `order_id`."""
    found: set[str] = set()
    for name, value in {field for piece in pieces for field in _FIELD.re.findall(piece)}:
        last = _LAST_WORD.re.search(name)
        is_named = last and roles_of(last[0].lower()) & {"thing", "id", "number"}
        if is_named and (value.isupper() or not value.isalpha()) and not re.search("(?i)phone|zip|post|model", name):
            found.update(formats_of(key_of(value)))
    return frozenset(found)


class Words(NamedTuple):
    """The words of a source with nothing between them, so that an id is found however either side spaces it."""

    packed: str
    starts: Sequence[int]  # They are the offsets of the words, and then the length of the text.

    @classmethod
    def of(cls, rows: Iterable[Iterable[str]]) -> "Words":
        parts, starts = [], array("I", [0])
        for row in rows:
            words = [*row, " "]
            starts.extend(accumulate(map(len, words), initial=starts.pop()))
            parts.append("".join(words).translate(_AS_LATIN))
        return cls("".join(parts), starts)

    def _prefixes(self, key: str) -> Iterator[str]:
        """For each place where the key ends a word, the part of its first word that comes before it."""
        packed, starts, place = self.packed, self.starts, -1
        for _ in range(_MAX_OCCURRENCES):
            if (place := packed.find(key, place + 1)) < 0:
                return
            end = place + len(key)
            if starts[bisect_right(starts, end) - 1] == end:
                yield packed[max(starts[bisect_right(starts, place) - 1], place - MAX_LENGTH) : place]

    def has(self, key: str) -> bool:
        """Whether it has the whole id. The letters and zeros before a number may be left out."""
        droppable = _LETTERS if key[0].isdigit() else ""
        return any(not prefix.rstrip("0").strip(droppable) for prefix in self._prefixes(key))

    def has_bare(self, key: str) -> bool:
        """Whether it has the id without the letters and zeros that the reply puts before it."""
        number = key.lstrip(_LETTERS)
        letters = key.removesuffix(number)
        if len(number) < 4 and not (number and letters and self.has(letters)):
            return False
        return any("" in self._prefixes(each) for each in {number, number.lstrip("0")} if len(each) >= 3)

    def has_ending(self, key: str) -> bool:
        return next(self._prefixes(key), None) is not None


def written_words(pieces: Iterable[str]) -> Words:
    """A hyphen before a digit ends no word, so a part of an id does not pass for a whole one."""
    return Words.of(_WORD.re.findall(_INNER_JOIN.re.sub("", each.lower())) for each in pieces)


def verbatim_words(pieces: Iterable[str]) -> Fingerprints:
    """The words that may be ids, as they are written."""
    words = (word for piece in pieces for word in set(_LONG_WORD.re.findall(piece)))
    return Fingerprints(word for word in words if word.isupper() or not word.isalpha())


def spelled_words(pieces: Iterable[str]) -> Words:
    return Words.of(spelled(_INNER_JOIN.re.sub("", each)) for each in pieces)


def unfinished(is_spoken: bool) -> str:
    """A regex for the groups at the end of a text, to which more may come."""
    group = rf"[{_CAPITAL}]{{1,{_GROUP_LENGTH}}}|(?=[\w{_JOIN}]{{0,3}}\d)[\w{_JOIN}]{{1,{_GROUP_LENGTH}}}"
    word = rf"|(?i:{any_of([*spoken_words(), *listed('as_in'), 'et', 'and'])})" if is_spoken else ""
    spelling = rf"(?:{AS_IN.re.pattern}|(?<=\b\w),? as(?: in)?\b)?" if is_spoken else ""
    return rf"(?<!\w)(?<!\d-)(?:(?:{group}{word})\b{spelling}[{HYPHEN},.…{SPACE}]{{1,4}}+){{1,{_MAX_GROUPS}}}+\Z"
