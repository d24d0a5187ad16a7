"""A piece of debris, and what a finder of one kind is made of."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cache
from itertools import islice
from string import ascii_lowercase, ascii_uppercase
from typing import NamedTuple

from replycheck.core.languages.debris import words
from replycheck.core.rules.base import RuleFailedError, Subject
from replycheck.core.text import PhraseTable, Scan
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.shapes import CharacterClass, Shape

LOWER = ascii_lowercase
UPPER = ascii_uppercase + "".join(map(chr, range(0x410, 0x430))) + "ÉÈÀÇЁ"
SENTENCE_ENDS = ".!?…"
MAX_CANDIDATES = 400
OPEN_SENTENCE = r"(?:[^.!?\n]|[.!?](?!\s)|(?<![:\n])\n(?![•*-] )){0,300}\Z"  # A line break may be a wrap.
_NEAR = 40
_SENTENCE_REACH = 150
_SENTENCE_BREAK = re.compile(r"[.!?](?=\s)|\n")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
_CLAUSE_BREAK = re.compile(r"[.!?\n]")
_QUOTES = dict(zip("\"'`«“‘„", "\"'`»”’“", strict=True))


class DebrisKind(Enum):
    REASONING = auto()
    OBJECT = auto()
    SENTINEL = auto()
    ROLE = auto()
    OTHER_TURN = auto()
    ERROR = auto()
    CITATION = auto()
    PLACEHOLDER = auto()
    VOID = auto()
    GARBLED = auto()
    CORRECTION = auto()
    MACHINERY = auto()
    CARD = auto()


class Debris(NamedTuple):
    start: int
    end: int
    kind: DebrisKind
    removable: bool = False  # The reply is whole without it.
    witness: str = ""  # A source must hold this to exempt it. By default it is the debris itself.
    telltale: int = 0  # Its finding starts here if the text before is innocent alone, and may have been streamed.


class Finder(NamedTuple):
    """It runs only on a text that has one of its cues or shapes, so the gate cannot lose what it finds."""

    find: Callable[[Subject], Iterable[Debris]]  # It gives them in order of their start.
    cues: Sequence[str] = ()
    shapes: Sequence[Shape] = ()
    undecided: str = ""  # A stream holds its text from a cue for as long as this matches there.
    joins_wraps: bool = False  # It reads sentences, so it sees no line break of a hard wrap.
    reads_code: bool = False  # It also sees the code of a markdown persona.


class Lazy(LazyRegex):
    def __init__(self, source: str | Callable[[], str], verbose: bool = True) -> None:
        super().__init__(source, re.VERBOSE if verbose else re.NOFLAG)


def shape(*classes: str) -> Shape:
    """A class with any character beyond the scanner's table stands for all of those."""
    return tuple(CharacterClass(members) for members in classes)


@cache
def _table(cues: tuple[str, ...]) -> PhraseTable:
    table = PhraseTable()
    for cue in cues:
        table.add_cue(cue, 0)
    return table


def cue_starts(cues: tuple[str, ...], scan: Scan) -> list[int]:
    """A native pass, far quicker than a regular expression that starts with a choice of words."""
    return _table(cues).cue_starts(scan)


def _bounded(candidates: Iterator[re.Match[str]]) -> Iterator[re.Match[str]]:
    """The candidates, up to a limit, since each costs microseconds. A text with more is reported as unchecked."""
    yield from islice(candidates, MAX_CANDIDATES)
    if next(candidates, None):
        raise RuleFailedError(f"more than {MAX_CANDIDATES} marks of one kind: the rest were not checked")


def matches(pattern: Lazy, text: str) -> Iterator[re.Match[str]]:
    return _bounded(pattern.re.finditer(text))


def at_cues(pattern: Lazy, cues: tuple[str, ...], scan: Scan) -> Iterator[re.Match[str]]:
    return _bounded(filter(None, (pattern.re.match(scan.text, start) for start in cue_starts(cues, scan))))


def before(text: str, position: int) -> str:
    """The little that precedes, without its last spaces. The start of the text counts as a line break."""
    return (text[position - _NEAR : position] if position > _NEAR else "\n" + text[:position]).rstrip(" \t\xa0\u202f")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'"))


def starts_sentence(text: str, position: int) -> bool:
    """A sentence starts after a line break, a full stop or an emoji."""
    last = before(text, position)[-1:]
    return last in "\n" + SENTENCE_ENDS or last >= "\u2600"


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """The span of the sentence that holds this one, as far as a stream sees on each side."""
    lead = _SENTENCE_BREAK.split(text[max(0, start - _SENTENCE_REACH) : start])[-1].lstrip()
    closing = _SENTENCE_BREAK.search(text, end - 1, end + _SENTENCE_REACH)
    last = closing.start() + len(closing[0].strip()) if closing else min(len(text), end + _SENTENCE_REACH)
    return start - len(lead), max(last, end)


def is_quoted(text: str, start: int, end: int) -> bool:
    """Whether it stands between quotation marks, where it is only mentioned."""
    closing = _QUOTES.get(before(text, start)[-1:])
    return bool(closing) and text[end : end + 3].lstrip(" \xa0\u202f.,")[:1] == closing


def follows_lead(preceding: str) -> bool:
    """Whether the sentence needs a value here: after "in", "my", "Hello," or a currency sign."""
    if preceding[-1:] in ("$", "€", "£", "#", "№", "°"):
        return True
    last = preceding.rstrip(",").rpartition(" ")[2].rpartition("\n")[2]
    return last.lower().replace("’", "'") in words("leads") and not (len(last) > 1 and last.isupper())  # 9 pm EST


def names_a_key(preceding: str) -> bool:
    return not words("key_verbs").isdisjoint(words_in(_CLAUSE_BREAK.split(preceding)[-1]))
