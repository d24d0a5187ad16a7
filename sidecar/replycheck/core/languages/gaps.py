"""What may stand inside a phrase and be no part of it: the line break of a hard wrap, and the marks of emphasis.

Spaces take their place, so offsets stay as they are.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from replycheck.core.languages.folders import words_of_all
from replycheck.core.text import Reading, Scan
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.spans import overwritten

Span = tuple[int, int]

_BREAKS = "\n\r\v\f\x85\u2028\u2029"
# One that the number of a list follows starts a line of its own.
_BREAK = LazyRegex(
    rf"""[{_BREAKS}] (?<![{_BREAKS}].) \s*+
         (?! \d{{1,2}}[.)]\s ) (?= [*_]{{0,3}} (?P<next>[$€£]?[^\W_]{{1,30}}+) (?P<colon>[*_]{{0,3}}[ \xa0]?:\D)? )""",
    re.VERBOSE | re.DOTALL,
)
_TO_SENTENCE_START = LazyRegex(rf"(?s:.*)(?:[.!?…][*_]*\s|[{_BREAKS}])")
_LINE_END = LazyRegex(f"[{_BREAKS}]")
_TWO_WORDS = LazyRegex(r"[^\W_] [^\W_]")
_LINK = LazyRegex(r"[\w-]{1,64}+(?:://|[.@][^\W\d])")
_FIRST_LETTER = LazyRegex(r"[\W\d_]*+(\w)")
# Single marks with nothing after them are a stage direction: "I'm human *smiles*".
_EMPHASIS = LazyRegex(
    r"""(?=[*_])(?<=[\w,:][\s'’])
        (?: (\*{2,3}|_{2,3}) (\w[^*_\n]{0,40}) \1 | ([*_]) (\w[^*_\n]{0,40}) \3 (?=[.,!]|[ ]\w) )""",
    re.VERBOSE,
)
_MARKS = LazyRegex(r"[*_](?<![*_].)[*_]*+")
_BETWEEN_MARKS = LazyRegex(r"[^*_\s](?:[^*_]*[^*_\s])?")
_CLAUSE_OPENERS = frozenset(words_of_all("words", "opens_a_clause"))
_SUBORDINATORS = frozenset(words_of_all("words", "before_a_clause"))
_BEFORE_A_FIGURE = frozenset(words_of_all("cutting", "prepositions") + words_of_all("cutting", "and"))
_WHOLE_ANSWERS = frozenset(words_of_all("words", "yes") + words_of_all("words", "no"))
_FULL_LINE = 50  # A shorter line was not broken for its width.
_LOOK_BACK = 140  # A stream shows a rule little more of what it has released.


def spaced(text: str, spans: Iterable[Span]) -> str:
    return overwritten(text, sorted(spans), " ")


def unwrapped(text: str) -> str:
    """The text without the line breaks that plainly stand in the middle of a sentence."""
    return text if text.isprintable() else spaced(text, (span for span, is_wrap in _breaks(text) if is_wrap))


def gaps_in(text: str) -> tuple[list[Span], list[Span]]:
    """The gaps that plainly part nothing, and those that may end a clause."""
    gaps = {} if text.isprintable() else dict(_breaks(text, heeds_clauses=True))
    if "*" in text or "_" in text:
        gaps |= dict.fromkeys((each.span() for each in _MARKS.re.finditer(text)), False)
        for match in _EMPHASIS.re.finditer(text):
            start, end = match.span(2 if match[2] else 4)
            gaps |= {each: True for each in ((match.start(), start), (end, match.end())) if each in gaps}
    return [span for span in gaps if gaps[span]], [span for span in gaps if not gaps[span]]


def readings(scan: Scan) -> Iterator[Reading]:
    """A person's message as it is written, and then with its lines joined, since a question may run across them."""
    yield Reading(scan)
    if not scan.text.isprintable() and (breaks := dict(_breaks(scan.text))):
        yield Reading(Scan(spaced(scan.text, breaks)))


def between_marks(text: str, spans: Iterable[Span]) -> list[Span]:
    """The same spans, less the marks of emphasis inside them."""
    return [match.span() for span in spans for match in _BETWEEN_MARKS.re.finditer(text, *span)]


@lru_cache(maxsize=8)  # Several rules read each bubble.
def _breaks(text: str, heeds_clauses: bool = False) -> list[tuple[Span, bool]]:
    """The line breaks between two words, each with whether it is plainly a wrap.

    A writer who starts a sentence with a capital would start the next with one too. With `heeds_clauses`, a short
    line is no wrap before a word that may open a clause: "I'm a real person", "how can I help?".
    """
    breaks, wrapped_at = [], 0
    for match in _BREAK.re.finditer(text):
        start, following = match.start(), match["next"]
        floor = max(0, start - _LOOK_BACK)
        before = text[floor:start].rstrip(" \t*_")
        if not (before[-1:].isalnum() or before.endswith(",")) or (match["colon"] and not following.islower()):
            continue
        if following[0].isalpha() and not (following.islower() or following == "I"):
            breaks.append((match.span(), False))
            continue
        opening = found.end() if (found := _TO_SENTENCE_START.re.match(before)) else 0
        first = _FIRST_LETTER.re.match(before, opening)
        is_cased = 0 < wrapped_at >= floor + opening or bool(first and first[1].isupper())
        leads_on = before.endswith(",") or (len(before) >= _FULL_LINE and not _LINE_END.re.search(before[-_FULL_LINE:]))
        if not is_cased or len(match[0].rstrip(" \t").splitlines()) > 1:
            is_wrap = False
        elif (is_link := _LINK.re.match(text, match.end())) or not following[0].isalpha():
            # A link often has a line to itself, after a sentence that is whole without it.
            is_wrap = (leads_on and not is_link) or _asks_for_a_value(before)
        elif before[-1].isdigit():  # A short line that ends on a figure is a row of a list.
            is_wrap = leads_on
        else:
            is_wrap = leads_on or not _may_part_clauses(before[opening:], following, heeds_clauses)
        if is_wrap:
            wrapped_at = match.end()
        breaks.append((match.span(), is_wrap))
    return breaks


def _asks_for_a_value(before: str) -> bool:
    """Whether a text ends on a word such as "at" or "and"."""
    return not _BEFORE_A_FIGURE.isdisjoint(Reading(Scan(before)).text.split()[-1:])


def _may_part_clauses(sentence: str, following: str, heeds_clauses: bool) -> bool:
    if not heeds_clauses and _TWO_WORDS.re.search(sentence):
        return False
    *words, opener = Reading(Scan(f"{sentence} {following}")).text.split() or [""]
    if len(words) == 1 and words[0] in _WHOLE_ANSWERS:
        return True
    return heeds_clauses and opener in _CLAUSE_OPENERS and _SUBORDINATORS.isdisjoint(words[-1:])
