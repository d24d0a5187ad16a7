"""A long text of the context, read a piece at a time.

The scanner and `re` hold the GIL until they return, and a scan takes up to 1.5 kB for each character.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.text import Scan
from replycheck.core.text.cache import per_text

LONGEST_WHOLE = BUBBLE_CHARACTERS
_PIECE = 10_000
_OVERLAP = 400  # at least; it holds any phrase, shingle or value that a cut goes through
# The best place for a cut first. The third is inside no number, and between no number and its unit.
_TO_LAST_BREAK = [
    re.compile(f"(?s:.*){each}").match
    for each in (r"\n", r"[^\W\d][.!?…] ", r"[^\W\d]{2} (?=[^\W\d])", r"\s", '["<>,;]')
]


def _last_break(text: str, earliest: int, latest: int) -> int:
    return next((found.end() for to_last in _TO_LAST_BREAK if (found := to_last(text, earliest, latest))), latest)


def placed_pieces(text: str) -> Iterator[tuple[int, str]]:
    """The pieces of a text, each with its offset. They overlap, and no word shorter than a fifth of a piece is cut."""
    start = 0
    while len(text) - start > (_PIECE if start else LONGEST_WHOLE):
        end = _last_break(text, start + _PIECE * 3 // 4, start + _PIECE)
        yield start, text[start:end]
        start = _last_break(text, end - _OVERLAP - _PIECE // 5, end - _OVERLAP)
    yield start, text[start:]


def in_pieces(texts: Iterable[str]) -> Iterator[str]:
    for text in texts:
        if len(text) <= LONGEST_WHOLE:
            yield text
        else:
            yield from (piece for _, piece in placed_pieces(text))


def in_any_piece(test: Callable[[Scan], bool]) -> Callable[[str], bool]:
    """The test for a text of any length, with its answers cached."""
    return per_text(bytes_per_character=4)(lambda text: any(test(Scan(each)) for each in in_pieces([text])))
