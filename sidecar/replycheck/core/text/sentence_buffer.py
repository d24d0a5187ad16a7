"""The text of a stream that is not yet released, and the places where a run of whole sentences ends in it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from replycheck.core.model.sentence_marks import may_end_a_sentence
from replycheck.core.text import ssml
from replycheck.core.text.code_spans import code_spans
from replycheck.core.text.reasoning import reasoning_blocks
from replycheck.core.text.sentences import sentence_spans
from replycheck.core.text.web_markup import BLOCK_TAGS, INLINE_TAGS

_TAIL = 12
_LONG = 1_000
_MAX_OPEN = 600  # A quotation or a bracket that is open for longer was never meant to close.

_WORD = re.compile(r"[^\W\d_]")
_NEXT_IS_KNOWN = re.compile(r"[*_(«“\"']{0,3}[^\W_]|\S++\s").match  # It is no smiley that is yet to be finished.
_INITIAL = re.compile(r"\b[^\W\d]\.\Z")
_WHOLE_WORD = re.compile(r"\S++\s").match
_UNFINISHED = re.compile(r"[:,;—–][*_\s]*\Z")
_SMILEY = re.compile(r"[:;]-?[()]")
_TAG = re.compile(r"<(/?)([a-zA-Z][\w:-]{0,20})(?:\s[^<>]{0,2000}+)?/?(>|\Z)")
_PAIRED_TAGS = frozenset((*BLOCK_TAGS, *INLINE_TAGS, *ssml.TAGS, "del", "strike", "table")) - {"br", "hr", "break"}
_BULLETS = re.compile(r"^[ \t]*+[-*+] .*+(?:\n++(?:[ \t]|[-*+](?: |\Z)|\Z).*+)*+", re.MULTILINE)
_TABLE = re.compile(r"^[ \t]*+\|.*+(?:\n[ \t]*+(?:\|.*+|\Z))*+", re.MULTILINE)
_SHOWS_BULLETS = ("markdown", "whatsapp")
_PAIRS = ("()", "[]", "{}", "«»", "“”")
_TWINS = ("**", "__", "~~", "`", '"')
_EMPHASIS = re.compile(r"(?<![\w*])[*_](?=[^\W_])[^*_\n]*\Z")
_MAY_BE_OPEN = re.compile(r'[(\[{«“*_~`"<◁|]')


class SentenceBuffer:
    """A sentence is whole once the next has begun, since "3." may go on as "3.50" and "Hi!" as "Hi! 👋".

    No run ends inside markup, a quotation, a table, code or reasoning, or after a lead-in such as "We have:".
    """

    def __init__(self, channel: str | None = "markdown") -> None:
        self.text = ""
        self._holds_lists = channel not in _SHOWS_BULLETS  # A list is mended as a whole, since one bullet is no fault.
        self._looked_at = 0

    def push(self, token: str) -> bool:
        """Adds a token, and tells whether to ask for `ends`. A long text is looked at more rarely."""
        before, self.text = self.text, self.text + token
        if len(self.text) < _LONG:
            return may_end_a_sentence(before, token)
        if is_due := len(self.text) - self._looked_at > len(self.text) >> 4:
            self._looked_at = len(self.text)
        return is_due

    def ends(self) -> list[int]:
        text, ends, start = self.text, [], 0
        unbroken = _unbroken(text) if (may_be_open := _MAY_BE_OPEN.search(text)) else []
        if self._holds_lists:
            unbroken += ((*each.span(), 0) for each in _BULLETS.finditer(text))
        unbroken.sort(reverse=True)
        for (first, end), (following, _) in pairwise(sentence_spans(text)):
            while unbroken and unbroken[-1][1] <= end:
                start = max(start, unbroken.pop()[2])
            if (
                _is_whole(text, first, end, following)
                and not (unbroken and unbroken[-1][0] < end)
                and _WORD.search(text, start, end)
                and not (may_be_open and _is_open(text[max(start, end - _MAX_OPEN) : end]))
            ):
                ends.append(start := end)
        return ends

    def take(self, end: int) -> str:
        taken, self.text, self._looked_at = self.text[:end], self.text[end:], 0
        return taken


def _unbroken(text: str) -> list[tuple[int, int, int]]:
    """The spans that hold no end, each with the place from which words count after it."""
    blocks = [(each.start, each.end, each.end) for each in reasoning_blocks(text)]
    tables = (each.span() for each in _TABLE.finditer(text))
    return [*blocks, *((start, end, 0) for start, end in (*code_spans(text), *_elements(text), *tables))]


def _elements(text: str) -> Iterator[tuple[int, int]]:
    """The tags, and the elements of HTML and SSML. One that is still open runs to the end."""
    unclosed: dict[str, list[int]] = {}
    for tag in _TAG.finditer(text):
        yield tag.span()
        if (name := tag[2].lower()) in _PAIRED_TAGS and not tag[0].endswith("/>"):
            if not tag[1]:
                unclosed.setdefault(name, []).append(tag.start())
            elif unclosed.get(name):
                yield unclosed[name].pop(), tag.end()
    yield from ((starts[0], len(text)) for starts in unclosed.values() if starts)


def _is_whole(text: str, first: int, end: int, following: int) -> bool:
    if _UNFINISHED.search(text, max(first, end - _TAIL), end):
        return False
    if "\n" not in text[end:following]:
        is_known = _WHOLE_WORD if _INITIAL.search(text, end - 3, end) else _NEXT_IS_KNOWN
        return bool(is_known(text, following))
    is_wrapped = text[end - 1].isalnum() and text[following].islower()
    return not (is_wrapped or text[end - 1] == text[following] == "|")


def _is_open(text: str) -> bool:
    bare = _SMILEY.sub("", text)
    if any(bare.count(opening) > bare.count(closing) for opening, closing in map(tuple, _PAIRS)):
        return True
    has_odd_twin = any(text.count(each) % 2 for each in _TWINS if each != "`" or "```" not in text)
    return has_odd_twin or bool(_EMPHASIS.search(text))
