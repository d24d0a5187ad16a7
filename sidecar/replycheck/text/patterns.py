r"""`re:` lines: RE2, for its linear time, with `\b`, `\w`, `\d` and `\s` made right for every script.

RE2's own are ASCII and it has no lookaround. So the text is wrapped (see `wrap_characters`): every
character stands between two ASCII markers that say whether it is part of a word, and each atom of the
pattern is rewritten to match one such triple. `\b`, `\B`, `^` and `$` then work as they are.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import re2

from replycheck.text._native import wrap_characters

_MOST_MATCHES = 200  # each search is linear; an unbounded number of them would not be
_PIECE = re.compile(
    r"""(?P<syntax> \(\?P?<\w+> | \(\?(?P<flags>[a-zA-Z-]*)[:)] | \\[bBAz] | [()|*+?^$]
                 | \{ (?:0|[1-9][0-9]*) (?:,(?:0|[1-9][0-9]*)?)? \} )
      | \\Q (?P<quoted>.*?) (?:\\E|$)
      | \[ (?P<negated>\^?) (?P<members> \]? (?: \[:\^?\w+:\] | \\. | [^\]] )* ) \]
      | \\[pPx]\{[^}]*\} | \\[pP]. | \\x.. | \\[0-7]{1,3} | \\. | .""",
    re.VERBOSE | re.DOTALL,
)
_MEMBER = re.compile(r"\[:\^?\w+:\]|\\[pPx]\{[^}]*\}|\\.|.", re.DOTALL)
_UNICODE = {r"\s": r"\s\pZ\x{85}\v", r"\d": r"\p{Nd}", r"\D": r"\P{Nd}"}
_ANY = "(?s:.)"


def _options() -> Any:
    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = False
    options.never_capture = True
    options.max_mem = 64 << 20
    return options


def _triple(atom: str, in_word: bool | None = None) -> str:
    opening, closing = {None: ("[0<]", "[1>]"), True: ("0", "1"), False: ("<", ">")}[in_word]
    return f"(?:{opening}{atom}{closing})"


def _character_class(negated: bool, members: str) -> str:
    items = _MEMBER.findall(members)
    words, non_words, non_spaces = (name in items for name in (r"\w", r"\W", r"\S"))
    if non_spaces and negated:
        raise ValueError(r"\S inside [^…] is not supported; list the spaces that you mean")
    rest = ""
    for index, item in enumerate(items):
        after_class = index > 0 and items[index - 1] in (r"\w", r"\W", r"\S", *_UNICODE)
        if item not in (r"\w", r"\W", r"\S"):
            is_literal = item in ("^", "[", "]") or (item == "-" and after_class)
            rest += "\\" + item if is_literal else _UNICODE.get(item, item)
    if negated:
        if words and non_words:
            raise ValueError(r"[^\w\W] matches nothing")
        return _triple(f"[^{rest}]" if rest else _ANY, False if words else True if non_words else None)
    choices = [
        _triple(f"[{rest}]") if rest else "",
        _triple(_ANY, True) if words else "",
        _triple(_ANY, False) if non_words else "",
        _triple("[^" + _UNICODE[r"\s"] + "]") if non_spaces else "",
    ]
    return "(?:" + "|".join(filter(None, choices)) + ")"


def _rewrite(piece: re.Match[str]) -> str:
    if "m" in (piece["flags"] or "").partition("-")[0]:
        raise ValueError("the flag m is not supported: ^ and $ are the ends of the bubble")
    if piece[0] == r"\C":
        raise ValueError(r"\C is not supported")
    if piece["syntax"]:
        return piece[0]
    if piece["quoted"] is not None:
        return "".join(_triple(rf"\x{{{ord(char):x}}}") for char in piece["quoted"])
    if piece["members"] is not None:
        return _character_class(bool(piece["negated"]), piece["members"])
    if piece[0] in (r"\w", r"\W", r"\s", r"\S", r"\d", r"\D"):
        return _character_class(False, piece[0])
    return _triple("\\" + piece[0] if piece[0] in "{}]" else piece[0])


class Pattern:
    """One `re:` line. Raises ValueError for a bad pattern, and for one that matches no character."""

    def __init__(self, written: str, source: str, allowed: bool = False) -> None:
        self.source = source
        self.allowed = allowed
        try:
            re2.compile(written, _options())
            self.rewritten = _PIECE.sub(_rewrite, written)
            self._compiled = re2.compile(self.rewritten, _options())
        except re2.error as error:
            reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
            raise ValueError(f"bad pattern: {reason} (RE2 syntax: no lookaround, no back-reference)") from None
        for sample in ("", "a b"):
            if any(match.start() == match.end() for match in self._compiled.finditer(wrap_characters(sample))):
                raise ValueError("bad pattern: it matches the empty text, so it would refuse everything")

    def spans(self, wrapped: str) -> Iterator[tuple[int, int]]:
        for match in islice(self._compiled.finditer(wrapped), _MOST_MATCHES):
            if match.end() > match.start():
                yield match.start() // 3, match.end() // 3


class PatternSet:
    """Many patterns, searched in one pass. Raises ValueError if they outgrow RE2's memory."""

    def __init__(self, patterns: Sequence[Pattern]) -> None:
        self._patterns = patterns
        self._set = re2.Set.SearchSet(_options())
        try:
            for pattern in patterns:
                self._set.Add(pattern.rewritten)
            self._set.Compile()
        except re2.error:
            raise ValueError(f"the {len(patterns):,} re: patterns are too large together") from None

    def fires(self, text: str) -> bool:
        return self._set.Match(wrap_characters(text).encode()) is not None

    def hits(self, text: str) -> Iterator[tuple[Pattern, tuple[int, int]]]:
        wrapped = wrap_characters(text)
        for index in self._set.Match(wrapped) or ():
            pattern = self._patterns[index]
            yield from ((pattern, span) for span in pattern.spans(wrapped))
