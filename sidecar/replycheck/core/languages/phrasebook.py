"""The named patterns of some kinds, from every language, searched as one.

Compiling them all would take longer than the rest of the start. So a pattern is compiled when a text first holds
every word that it needs, and it only ever runs on such texts.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from heapq import merge
from typing import NamedTuple

from replycheck.core.languages.folders import COMMON_WORDS, LANGUAGES, Language, words_of_all
from replycheck.core.languages.gaps import gaps_in, spaced
from replycheck.core.languages.patterns.cues import CueFinder
from replycheck.core.languages.patterns.notation import folded, listed
from replycheck.core.languages.patterns.tree import CACHES, Node
from replycheck.core.model.lazy import cached_property
from replycheck.core.text import PhraseTable, Reading, Scan

_READ_WHOLE = 400  # characters
_MARGIN = 160  # longer than any phrase with what its pattern looks at before it
_LOOK_AHEAD = 480  # a long clause may stand between "As an AI assistant" and its "I"
_LOOK_BACK = 40
_NEAR = 20  # A pattern looks at the word before its match, and at a few after it.
_OF_ACTIONS = frozenset(("own_action", "action_state", "action_done", "stall", "promise"))


@cache
def _cue_finder() -> CueFinder:
    return CueFinder(COMMON_WORDS, words_of_all("lexicon", "everyday_nouns"))


@cache
def _action_cue_finder(language: Language) -> CueFinder:
    """Actions are told in words that an agent writes all day. Where a language says so, a cue takes two of them."""
    table = language.table("actions")
    common = [*COMMON_WORDS, *map(folded, listed(table["common"]))]
    return CueFinder(common, None if table.get("cues_in_pairs") else map(folded, listed(table.get("everyday", ""))))


class PhrasePattern:
    def __init__(self, language: Language, kind: str, name: str, asked: bool) -> None:
        self.language, self.kind, self.asked = language, kind, asked
        self.name = f"{language.code}: {kind}.{name}"
        self.entry = language.table(kind)[name]
        self.key = f"{kind}.{name}"
        self._derived = None if asked else language.derived.get("patterns", {}).get(self.key)

    @cached_property
    def tree(self) -> Node:
        try:
            return self.language.notation.parse(self.entry["pattern"], self.asked)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None

    @cached_property
    def regex(self) -> re.Pattern[str]:
        """A match starts on the space before its first token, which lets `re` skip from word to word."""
        return re.compile(f" {self.tree.regex}")

    def cues(self) -> set[str]:
        if self._derived:
            return set(self._derived["cues"].splitlines())
        tree = self.tree
        finder = _action_cue_finder(self.language) if self.kind in _OF_ACTIONS else _cue_finder()
        try:
            return finder.cues(tree)
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None

    def needs(self) -> list[frozenset[str]]:
        """Sets of tokens. A text that it matches holds a token of each."""
        if self._derived:
            token_sets = self.language.derived["token_sets"]
            return [frozenset(token_sets[index].split(" ")) for index in self._derived["needs"]]
        return _cue_finder().needs(self.tree)

    def hits(self, text: str) -> Iterator["Hit"]:
        """A match may start on the space that ended the one before."""
        position = 0
        while match := self.regex.search(text, position):
            yield Hit(match, self)
            position = max(match.end() - 1, match.start() + 1)


_pattern = cache(PhrasePattern)  # compiled once, however many phrasebooks hold it


class Hit(NamedTuple):
    match: re.Match[str]
    pattern: PhrasePattern


class Phrasebook:
    def __init__(self, *kinds: str, asked: bool = False) -> None:
        self.patterns = [
            _pattern(language, kind, name, asked)
            for language in LANGUAGES.values()
            for kind in kinds
            for name in language.table(kind)
        ]
        _PHRASEBOOKS.append(self)

    def compile(self) -> None:
        _ = self._needs, [pattern.regex for pattern in self.patterns]

    @cached_property
    def cues(self) -> tuple[str, ...]:
        """A text with none of these has no hit."""
        return tuple(sorted(set().union(*(pattern.cues() for pattern in self.patterns))))

    def has_cue(self, scan: Scan) -> bool:
        return bool(self._cue_table.cues_in(scan))

    def cue_starts(self, scan: Scan) -> list[int]:
        return self._cue_table.cue_starts(scan)

    def read(self, scan: Scan) -> Reading:
        """The reading of a text without its wraps and emphasis.

        A line break or a mark that may end a clause stays, unless one of these phrases runs across it.
        """
        text = scan.text
        closed, doubtful = gaps_in(text)
        if doubtful:
            joined = Reading(Scan(spaced(text, closed + doubtful)))
            doubtful.sort()
            for hit in self.hits(joined.text):
                start, end = joined.span(*hit.match.span())
                near = doubtful[bisect_left(doubtful, (start - _NEAR,)) : bisect_left(doubtful, (end + _NEAR,))]
                closed += [gap for gap in near if start <= gap[0] < end or text[gap[0]] in "*_"]
        return Reading(Scan(spaced(text, set(closed))) if closed else scan)

    def passages(self, scan: Scan, read_for: "Phrasebook | None" = None) -> Iterator[tuple[int, Reading]]:
        """Readings that hold every cue with its surroundings, each with its offset in the text."""
        text, read = scan.text, (read_for or self).read
        if len(text) <= _READ_WHOLE:
            if self.has_cue(scan):
                yield 0, read(scan)
            return
        windows: list[list[int]] = []
        for cue in self.cue_starts(scan):
            if windows and cue - _MARGIN <= windows[-1][1]:
                windows[-1][1] = cue + _LOOK_AHEAD
            else:
                windows.append([max(0, cue - _MARGIN), cue + _LOOK_AHEAD])
        for start, end in windows:
            yield start, read(scan if end - start >= len(text) and not start else Scan(text[start:end]))

    def candidates(self, text: str) -> list[PhrasePattern]:
        """The patterns whose words are all in a Reading's text."""
        bits, masks = self._needs
        held = 0
        for token in bits.keys() & text.split(" "):
            held |= bits[token]
        return [pattern for mask, pattern in masks if held & mask == mask]

    def hits(self, text: str) -> Iterator[Hit]:
        """The hits in a Reading's text, in order. Among overlapping hits, the first and then the longest wins."""
        searches = [pattern.hits(text) for pattern in self.candidates(text)]
        position = 0
        for hit in searches[0] if len(searches) == 1 else merge(*searches, key=_place) if searches else ():
            if hit.match.start() >= position:
                position = hit.match.end() - 1
                yield hit

    def is_in(self, text: str) -> bool:
        return any(pattern.regex.search(text) for pattern in self.candidates(text))

    def precedes(self, hit: Hit) -> bool:
        """Whether a pattern of the hit's language, which ends in <text_end>, is found just before it."""
        text, start = hit.match.string, hit.match.start()
        patterns = self.by_language[hit.pattern.language]
        return any(pattern.regex.search(text, max(0, start - _LOOK_BACK), start + 1) for pattern in patterns)

    def end_after(self, hit: Hit) -> int:
        """Where a pattern of the hit's language ends that starts just after it; 0 if there is none."""
        for pattern in self.by_language[hit.pattern.language]:
            if match := pattern.regex.match(hit.match.string, hit.match.end() - 1):
                return match.end()
        return 0

    @cached_property
    def by_language(self) -> dict[Language, list[PhrasePattern]]:
        return {each: [p for p in self.patterns if p.language is each] for each in LANGUAGES.values()}

    @cached_property
    def _cue_table(self) -> PhraseTable:
        table = PhraseTable()
        for cue in self.cues:
            table.add_cue(cue, 0)
        return table

    @cached_property
    def _needs(self) -> tuple[dict[str, int], list[tuple[int, PhrasePattern]]]:
        """Each set of tokens that a pattern needs is a bit: the bits of each token, and those of each pattern."""
        places: dict[frozenset[str], int] = {}
        masks = []
        for pattern in self.patterns:
            needed = {places.setdefault(tokens, len(places)) for tokens in pattern.needs()}
            masks.append((sum(1 << place for place in needed), pattern))
        bits: dict[str, int] = {}
        for tokens, place in places.items():
            for token in tokens:
                bits[token] = bits.get(token, 0) | 1 << place
        return bits, masks


_PHRASEBOOKS: list[Phrasebook] = []


def compile_all() -> None:
    """Compiles every pattern, so that no caller's bubble waits for a first use."""
    for phrasebook in list(_PHRASEBOOKS):
        phrasebook.compile()


def forget_workings() -> None:
    """Frees what was only needed to compile the patterns and work out their cues, which is several megabytes."""
    for each in (_cue_finder, _action_cue_finder, folded, *CACHES):
        each.cache_clear()


def _place(hit: Hit) -> tuple[int, int]:
    return hit.match.start(), -hit.match.end()
