"""Invisible characters that make a text show otherwise than it reads, or that carry a text of their own.

The rest are harmless, and the scanner reads through them: joiners, soft hyphens, zero-width spaces, the marks of
direction, and the isolates that a formatter puts around a value. ARTIFACT finds the codes of a terminal, and
what a wrong decoder leaves.
"""

import re
import unicodedata
from collections.abc import Container, Iterator
from typing import NamedTuple

from replycheck.core.text.lazy_regex import LazyRegex

_RLE, _LRO, _RLO, _RLI = "\u202b", "\u202d", "\u202e", "\u2067"  # These are their names in Unicode.
OPEN_ISOLATE = rf"{_RLI}[^\u2069\n]{{0,200}}\Z"  # Only its end tells whether it reorders anything.

_CONTROL = LazyRegex(
    r"""(?P<flag> \U0001f3f4 [\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,7} \U000e007f )
      | (?P<hidden> [\U000e0000-\U000e007f]++ | [\U000e0100-\U000e01ef]{2,}+ | [\u206a-\u206f]++ )
      | (?P<direction> [\u202a-\u202e\u2067] )
      | [\x00\x1c-\x1f\x7f\ufff9-\ufffb]++ | (?<![\x80-\xff]) [\x80-\x84\x86-\x9f]++""",
    re.VERBOSE,
)
_SCOPE_END = LazyRegex(r"[\u202c\u2069\n]")
_RIGHT_TO_LEFT = LazyRegex(r"(?=\w)[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")
# A text from right to left shows each of these in its own order: words with their figures, or one figure.
_ONE_RUN = LazyRegex(r"\s*+(?:[^\W\d_](?:.*\w)?|[$€£#]?\d++(?:[-.,:/]\d++)*+[%$€£]?)?\s*")
_REACH = 200  # A control this far before the first letter from right to left may still serve it.


class Control(NamedTuple):
    start: int
    end: int
    is_removable: bool  # The text shows the same without it.


def controls_in(text: str) -> Iterator[Control]:
    """The controls that no text needs. Arabic and Hebrew need embeddings, and an override only around a figure."""
    letter = _RIGHT_TO_LEFT.re.search(text)
    served_from = letter.start() - _REACH if letter else len(text)
    for match in _CONTROL.re.finditer(text):
        start, end = match.span()
        if match["direction"]:
            reorders = _reorders(match[0], _SCOPE_END.re.split(text[end : end + _REACH], maxsplit=1)[0])
            is_out_of_place = start < served_from and (match[0] != _RLI or reorders)
            if is_out_of_place or match[0] == _RLO or (match[0] == _LRO and reorders):
                yield Control(start, end, not reorders)
        elif match["hidden"]:
            yield Control(start, end, True)
        elif not match["flag"]:
            # One before a letter, or of the C1 range, may be what is left of a character in a wrong encoding.
            yield Control(start, end, match[0].isascii() and not text[end : end + 1].isalnum())


def without_controls(text: str, starts: Container[int]) -> str:
    """The text less the controls that start at these places, if it can spare them all."""
    controls = [each for each in controls_in(text) if each.start in starts]
    if not all(each.is_removable for each in controls):
        return text
    edges = [0, *(edge for each in controls for edge in each[:2]), len(text)]
    return "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _reorders(control: str, scope: str) -> bool:
    """Whether the control changes the order in which the text under it shows."""
    if control == _LRO:
        return _RIGHT_TO_LEFT.re.search(scope) is not None
    if control == _RLO:
        classes = set(map(unicodedata.bidirectional, scope)) - {"WS", "BN"}
        return bool(classes) and (not classes.isdisjoint(("L", "EN", "AN")) or classes.isdisjoint(("R", "AL")))
    return control in (_RLE, _RLI) and not _ONE_RUN.re.fullmatch(scope)
