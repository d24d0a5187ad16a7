"""What quotation marks and brackets do to the words inside them.

Quoted words are not the writer's statement, and a stage direction is meant to be acted.
"""

import re
from collections.abc import Iterator

from replycheck.core.languages.phrasebook import Hit, Phrasebook
from replycheck.core.text import Reading, Scan
from replycheck.core.text.lazy_regex import LazyRegex

_OPENING_MARK = LazyRegex(r"""(?:["«“„‘`]|(?<! \w )(?<!qu )')\Z""")  # not the apostrophe of "l'IA"
_LOOK_BACK = 100
# A quotation that opened some words earlier, after a colon or with a mark that only opens.
_OPEN_QUOTATION = LazyRegex(r'(?:[«“„]|: ")[^"«»“”\n]*\Z')
# One that is never closed runs to the end of its line.
_QUOTATION = LazyRegex(
    r"""«[^«»\n]*+»? | „[^„“”\n]*+[“”]? | “[^“”\n]*+”? | (?<!\w)"[^"\n]*+"? | ^[ ]{0,3}>.*
      | (?<![\w'’])['‘](?=\w) (?:[^'‘’\n] | (?<=\w)['’](?=\w))*+ ['’]""",
    re.VERBOSE | re.MULTILINE,
)

_ACTED = Phrasebook("stage_direction")
_BRACKETED = re.compile(r"[(\[]([^\W\d][^()\[\]\n]{1,60})[)\]]")
_MAX_WORDS = 3


def is_asked_back(hit: Hit) -> bool:
    return hit.match.string.startswith("?", hit.match.end())


def is_mentioned(hit: Hit) -> bool:
    text, start = hit.match.string, hit.match.start()
    return is_asked_back(hit) or _OPENING_MARK.re.search(text, max(0, start - 1), start) is not None


def is_in_quotation(hit: Hit) -> bool:
    text, start = hit.match.string, hit.match.start()
    before = text[max(0, start - _LOOK_BACK) : start]
    return before.count('"') % 2 == 1 or _OPEN_QUOTATION.re.search(before) is not None


def without_quotations(text: str) -> str:
    """The text with a sign that is no letter for each character of a quotation, so offsets stay as they are."""
    return _QUOTATION.re.sub(lambda match: "\N{OBJECT REPLACEMENT CHARACTER}" * len(match[0]), text)


def stage_directions(text: str) -> Iterator[tuple[int, int]]:
    """The spans of stage directions, told by a known word or by their position: a few words in lower case that are no
    part of a sentence.
    """
    acted: dict[str, bool] = {}
    for match in _BRACKETED.finditer(text):
        words, before = match[1], text[max(0, match.start() - 4) : match.start()].rstrip()
        if words not in acted:
            acted[words] = _ACTED.is_in(Reading(Scan(words)).text)
        stands_apart = before[-1:] in ".!?…" and match[0][0] == "(" and words.islower()
        if acted[words] or (stands_apart and len(words.split()) <= _MAX_WORDS):
            yield match.span()
