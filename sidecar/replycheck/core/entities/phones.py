"""Phone numbers. An invented one is often in no numbering plan, so a number is known by how it is written."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from types import SimpleNamespace
from typing import NamedTuple

from replycheck.core.entities.amounts import is_priced
from replycheck.core.entities.words import ValueLabels
from replycheck.core.languages.folders import COMMON_WORDS
from replycheck.core.languages.patterns.notation import folded
from replycheck.core.text.cache import per_text
from replycheck.core.text.shapes import DIGIT, HYPHEN, SPACE, ShapeSet

_GAP = HYPHEN + SPACE + ".()"
# An ISO date and a time have none of these.
SHAPES = ShapeSet(
    ["+", DIGIT + "("],
    [*[DIGIT] * 3, DIGIT + _GAP, *[DIGIT] * 3],
    [_GAP, DIGIT, DIGIT, _GAP, DIGIT, DIGIT, _GAP, DIGIT],
    [_GAP + ":", *[DIGIT] * 3, _GAP, DIGIT, DIGIT, _GAP],
    [*[DIGIT] * 3, SPACE, DIGIT, DIGIT, SPACE, DIGIT],
    [DIGIT, SPACE + ")", DIGIT + SPACE, *[DIGIT] * 4],
)
CUES = tuple(f"1-{code}" for code in ("800", "833", "844", "855", "866", "877", "888"))

UNFINISHED = rf"[+(\d](?:[\d+]|[{_GAP}])*+\Z"  # It matches a phone or card number that may go on.
LOCAL_DIGITS = 7
_MAX_DIGITS = 15
_MAX_DIGITS_IN_A_ROW = 12  # With no plus, more make a serial number.
_MAX_UNPREFIXED_DIGITS = 11
_MAX_GROUPS = 21  # In a run of up to 41 digits, more are a table of single digits.
_USUAL_DIGITS = {"1": 10, "7": 10, "33": 9, "44": 10}  # So many follow each calling code.
_LABELS = ValueLabels(phone=6, reference=3)
_OTHER_LABELS = ValueLabels(reference=8, price=4, count=2)
_REACH = 5  # No digit that is so many characters away belongs to the same run.
_MAX_QUESTION = 300  # characters
_MAX_STEP = 10  # A row of figures that rise by no more is a list of sizes or times.
_KEYPAD = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "22233344455566677778889999", "-")
_PLAIN = str.maketrans(HYPHEN + SPACE, "-" * len(HYPHEN) + " " * len(SPACE))


class Phone(NamedTuple):
    country: str  # This is the calling code, and is empty in a national form.
    number: str  # It has no calling code or trunk prefix.


@cache
def _patterns() -> SimpleNamespace:
    return SimpleNamespace(
        run=re.compile(rf"(?a)[+(\d](?:(?<=\()\+)?(?:[{_GAP}]{{0,3}}+\d){{{LOCAL_DIGITS - 1},40}}+"),
        vanity=re.compile(
            rf"(?<![\w-])(?:{'|'.join(CUES)})-(?=[\d-]{{0,8}}[A-Z]{{3}})(?:[A-Z0-9]-?){{6,10}}[A-Z0-9]\b"
        ),
        group=re.compile(r"(?a)\(?\+?\(?\d+"),
        no_digit=re.compile(r"\(0\)|\D"),
        country=re.compile(r"[17]|2[07]|3[0-469]|4[013-9]|5[1-8]|6[0-6]|8[1246]|9[0-58]|\d{3}"),
        national=re.compile(
            r"""(?x) 0[1-9](?:[ .-]\d\d){4} | 0[ ]?8\d\d(?:[ .]\d{3}){2} | 0[ ]?8\d\d(?:[ .]\d\d){3}     # France
            | \(?0[1-9]\d{1,3}\)?[ -](?:\d{3,4}[ -]\d{3,4}|\d{6,7})                                    # Britain
            | (?:1[ .-]?)?(?:\(\d{3}\)[ -]?|\d{3}[ .-])\d{3}[ .-]\d{4}                                 # North America
            | (?:[78][ -]?)?(?:\(\d{3,4}\)[ -]?|\d{3}[ -])(?:\d{2,3}[ -]\d\d[ -]\d\d)                  # Russia
            | [78][ -]?\(?[3489]\d\d\)?[ -]?(?:\d{3}[ -]?\d{4}|\d{3}-\d-\d{3}|\d{4}-\d{3}) | 8[ -]800(?:[ -]\d+){2,3}
            | 0[67]\d{8} | 07\d{9} | 00[ ]?[1-9]\d{0,2}(?:[ .-]\(?\d{1,4}\)?){3,6}                     # mobile; abroad
            | [2-9]\d\d-(?:\d\d-\d\d|0\d{3})                                                           # local"""
        ),
        # These three cover libphonenumber's national formats, with less and less to tell them from other numbers.
        dialled=re.compile(
            r"""(?x) (?: 0[1-9]\d{0,4} | 0(?=[ -][1-9]\d\d) | \((?:[08][ -]?)?\d{1,5}(?:[ ]\d)?\) | 1[ -]?[38]00
                       | 8[ ]\(?\d{2,5}\)? ) (?:[ -]\d{1,10}){1,5}"""
        ),
        spaced=re.compile(r"[1-9]\d{0,4}(?:[ ]\d{2,7}){1,4}"),
        hyphenated=re.compile(r"\d{2,4}(?:-\d{2,7}){1,3}|\d{8,11}"),
        thousands=re.compile(r"[1-9]\d{0,2}(?:[ ]\d{3})+"),
        figures=re.compile(  # It matches a year with another number, a date, a ZIP+4 code, hours, or round numbers.
            r"""(?x) (?:19\d|20[0-3])\d[ -]\d+ | \d+[ -](?:19\d|20[0-3])\d | [0-3]?\d[ ][01]?\d[ ](?:19|20)\d\d
            | (?:19|20)\d\d[ ][01]\d[ ][0-3]\d | \d{5}-\d{4} | [0-2]\d[0-5][05][ -][0-2]\d[0-5][05]
            | \d+0(?:[ -]\d+0)+ | [01 ]+ | \d{1,3}(?:[ ]\d{3})*-\d{1,3}(?:[ ]\d{3})+"""
        ),
        next_word=re.compile(rf"[{SPACE}]([^\W\d_]+)"),
        other=re.compile(  # It matches a date, an IP address, a decimal, thousands, or a range.
            r"""(?x) (?:\d\d?[.-]\d\d?[.-](?:19|20)\d\d | (?:19|20)\d\d[.-]\d\d[.-]\d\d
                     | \d\d?\.\d\d[ ]?-[ ]?\d\d?\.\d\d)(?!\d).*
            | \d{1,3}(?:\.\d{1,3}){3} | \+?\d+\.\d{1,2} | \+?[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000
            | (?:19|20)\d\d[ ]?-[ ]?(?:19|20)\d\d | \d+00[ ]?-[ ]?\d+00"""
        ),
        glued=re.compile(r"(?:[\w#№/=*\ufffc]|\w[-.,](?<!(?i:tel|tél|тел)\.)|[A-Z]{2}\d\d )\Z"),
        goes_on=re.compile(r"(?!x\d)[\w@]|[,:/]\d|-[A-Za-z]"),
    )


def _read(written: str) -> Phone:
    digits = _patterns().no_digit.sub("", written)
    if "+" in written[:2] or (digits.startswith("00") and len(digits) > 11):
        digits = digits.lstrip("0")
        country = code[0] if (code := _patterns().country.match(digits)) else ""
        return Phone(country, digits[len(country) :].removeprefix("0"))
    if len(digits) == 11 and digits[0] in "178":
        return Phone("", digits[1:])
    return Phone("", digits.removeprefix("0"))


def _parts(run: str) -> Iterator[tuple[int, int]]:
    """The stretches of a run that are as long as a full number. A run may hold two, or one and the opening hours."""
    if len(groups := list(_patterns().group.finditer(run))) > _MAX_GROUPS:
        return
    counts = list(accumulate((len(group[0].lstrip("(+")) for group in groups), initial=0))
    ends = {count: group.end() for count, group in zip(counts[1:], groups, strict=True)}
    for group, count in zip(groups, counts, strict=False):
        if not group.start() or run[group.start() - 1] == " ":
            for length in (12, 11) if "+" in group[0] else (11, 10):
                if (end := ends.get(count + length)) and run[end : end + 1] in " .":
                    yield group.start(), end


def _vanity_numbers(text: str) -> Iterator[tuple[int, int, Phone]]:
    for match in _patterns().vanity.finditer(text) if "1-8" in text else ():
        yield match.start(), match.end(), _read(match[0].translate(_KEYPAD)[:11])


def possible_phones(text: str) -> Iterator[Phone]:
    """Whatever in a seen text could be a phone number."""
    yield from (phone for _, _, phone in _vanity_numbers(text))
    for run in set(_patterns().run.findall(text)):
        yield (phone := _read(run := run.translate(_PLAIN)))
        if len(run) > 14:
            yield from (_read(run[start:end]) for start, end in _parts(run))
        if not phone.country and 11 <= len(phone.number) + 1 <= _MAX_DIGITS:  # A wa.me link has no plus.
            yield _read("+" + run)


def has_number(text: str, digits: str) -> bool:
    """Whether the first place of these digits in a seen text shows that `possible_phones` gives them."""
    start = text.find(digits)
    return start >= 0 and _patterns().run.findall(text, start - _REACH, start + len(digits) + _REACH) == [digits]


def _is_phone(written: str, label: str) -> bool:
    patterns = _patterns()
    digits = len(patterns.no_digit.sub("", written))
    if not LOCAL_DIGITS <= digits <= _MAX_DIGITS or patterns.other.fullmatch(written):
        return False
    if "+" in written[:2]:
        return digits > LOCAL_DIGITS + 1
    if written.isdigit() and len(written.lstrip("0")) > _MAX_DIGITS_IN_A_ROW:
        return False
    return label == "phone" or (not label and bool(patterns.national.fullmatch(written)))


def _is_foreign_phone(text: str, start: int, end: int, language: str, question: str) -> bool:
    """Whether a number with no label is grouped as in a country whose format `national` does not spell out."""
    patterns, written = _patterns(), text[start:end].translate(_PLAIN)
    groups = [int(each) for each in patterns.no_digit.split(written) if each]
    if not LOCAL_DIGITS <= sum(map(str.isdigit, written)) <= _MAX_DIGITS_IN_A_ROW + 2:
        return False
    is_a_series = len(groups) > 2 and all(0 <= second - first <= _MAX_STEP for first, second in pairwise(groups))
    if is_a_series or patterns.other.fullmatch(written) or patterns.figures.fullmatch(written):
        return False
    if _OTHER_LABELS.before(text, start):
        return False
    if patterns.dialled.fullmatch(written):
        return True
    if not (patterns.spaced.fullmatch(written) or patterns.hyphenated.fullmatch(written)):
        return False
    if (word := patterns.next_word.match(text, end)) and folded(word[1]) not in COMMON_WORDS:  # It counts something.
        return False
    if (topic := _topic_of(question[-_MAX_QUESTION:])) or not patterns.spaced.fullmatch(written):
        return topic == "phone"
    if patterns.thousands.fullmatch(written):  # English groups its thousands with commas.
        return language == "en" and len(groups) == 3
    return sum(map(str.isdigit, written)) <= _MAX_UNPREFIXED_DIGITS


@per_text(bytes_per_character=2)
def _topic_of(question: str) -> str:
    """The list that holds the last label of a message."""
    ends = [match.end() for match in re.finditer(r"\w+", question)]
    return next(filter(None, (_LABELS.before(question, end) for end in ends[::-3])), "")


def has_more_numbers_than(limit: int, text: str) -> bool:
    """Whether the text has more than `limit` numbers that `phones_in` would have to look into."""
    return len(text) > limit * LOCAL_DIGITS and sum(map(SHAPES.is_in, _patterns().run.findall(text))) > limit


def phones_in(
    text: str, language: str = "", question: str = "", is_known: Callable[[str], bool] | None = None
) -> Iterator[tuple[int, int, Phone]]:
    """What a reader would take for a phone number, in a text of this language that answers this question.

    A plain row of digits that `is_known` is left out before it is looked into.
    """
    yield from _vanity_numbers(text)
    patterns = _patterns()
    for match in patterns.run.finditer(text) if SHAPES.is_in(text) else ():
        start, end = match.span()
        if text[start] == "(" and ")" not in match[0]:
            start += 1
        if is_known and end - start < _MAX_DIGITS and text[start:end].isdigit() and is_known(text[start:end]):
            continue
        if not SHAPES.is_in(text[max(0, start - 1) : end]):
            continue
        if text[start] != "+" and patterns.glued.search(text, max(0, start - 5), start):
            continue
        run, label = text[start:end].translate(_PLAIN), _LABELS.before(text, start)
        is_whole = not (patterns.goes_on.match(text, end) or is_priced(text, start, end))
        if len(run) > 14 and not (is_whole and patterns.national.fullmatch(run)) and (parts := _numbers(run, label)):
            parts = [part for part in parts if is_whole or part[1] < len(run)]
            yield from ((start + first, start + last, _read(run[first:last])) for first, last in parts)
        elif is_whole and (
            _is_phone(run, label) or (not label and _is_foreign_phone(text, start, end, language, question))
        ):
            yield start, end, _read(run)


def _numbers(run: str, label: str) -> list[tuple[int, int]]:
    """The full numbers that a long run starts with. None if more of its digits seem to belong to them."""
    found: list[tuple[int, int]] = []
    for start, end in _parts(run):
        written = run[start:end]
        if (gap := start - (found[-1][1] if found else 0)) > 3 or label == "reference":
            break
        if gap >= 0:
            if written[0] == "+" and not found:
                if len(_read(written).number) == _USUAL_DIGITS.get(_read(written).country):
                    found.append((start, end))
            elif _patterns().national.fullmatch(written):
                found.append((start, end))
    rest = run[found[-1][1] :] if found else ""
    return [] if label != "phone" and run[0] != "+" and rest[1:5].isdigit() else found
