"""Banword lines, and the index that finds them in a scan.

Aho-Corasick automata search the skeleton of a text: its folded form, with each repeated letter written once. Each hit
is then checked against its term for repeats and accents. A Bloom filter spares most clean texts that search.
docs/scanner.md explains each step.
"""

import _thread
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import compress, groupby, islice
from math import ceil
from operator import attrgetter
from typing import Any, NamedTuple

import ahocorasick

from replycheck.core.text._native import BloomFilter, Scan, Term, TermHolder, TermMatcher, TermSearch
from replycheck.core.text.patterns import MAX_MATCHES, Pattern, PatternSet
from replycheck.core.text.typed_lines import as_meant

Entry = Term | Pattern

# Building an automaton holds the GIL, so its size bounds the pause of a reload. Each further one costs
# a pass over what the Bloom filter lets through, so a long list gets larger ones.
KEYS_PER_AUTOMATON = 4_000
USUAL_AUTOMATA = 8
MAX_KEYS_PER_AUTOMATON = 25_000
_MAX_FREED_AT_ONCE = 4  # automata
_WEIGHT_OF_A_FORM = 0.15  # the forms of a term share most of their nodes
LONGEST_LINE = 1_000
BANNED = ""  # the name of the list that the banword sets make up together

# Any other tilde is a character of the term, as in `~50%`, `~5 min` and `~_~`.
INFLECTS = re.compile(r"~(?!(?i:re:)|\d[\d.,]*\s)=?\*?(?=[^\W_]|[#@]).*?[^\W\d_]")

# A term that is typed as a sentence, such as `Act now!`, is meant wherever it stands.
_FINAL_MARKS = re.compile(r"(?:(?<=[^\W_])|(?<=[^\W_][*%€$£₽)\u0300-\u036f]))\s*[.!?…。！？]+$")
_KEY = attrgetter("key")


class PatternLine(NamedTuple):
    pattern: str
    allowed: bool


class TermLine(NamedTuple):
    body: str
    allowed: bool
    inflected: bool
    exact: bool
    open_start: bool
    open_end: bool

    def __str__(self) -> str:
        signs = "".join(compress("!~=*", (self.allowed, self.inflected, self.exact, self.open_start)))
        return signs + self.body + ("*" if self.open_end else "")

    def terms(self, source: str, form_of: str = "") -> list[Entry]:
        signs = self.open_start, self.open_end, self.exact, self.allowed
        terms: list[Entry] = [term := Term(self.body, source, *signs, False, form_of)]
        if term.has_gaps and not (self.allowed or self.open_start or self.open_end):
            terms.append(Term(self.body, source, exact=self.exact, spelled=True, form_of=form_of))
        if term.is_mixed and (literal := Term(self.body, source, *signs, False, form_of, literal=True)).key != term.key:
            terms.append(literal)
        return terms


def read_line(line: str) -> TermLine | PatternLine | None:
    """The parts of a line, or None for a blank line or a comment. Raises ValueError if it is too long."""
    line = line.strip()
    if len(line) <= LONGEST_LINE or line.startswith(("#", "//")):
        line = as_meant(line)
    if not line:
        return None
    if len(line) > LONGEST_LINE:
        raise ValueError(f"{len(line):,} characters, at most {LONGEST_LINE:,}; write one term a line")
    allowed = line[0] == "!"
    body = line[allowed:].lstrip()
    if body[:3].lower() == "re:":
        return PatternLine(body[3:].strip(), allowed)
    body = _FINAL_MARKS.sub("", body)
    inflected = bool(INFLECTS.match(body))
    exact = body[inflected : inflected + 1] == "="
    body = body[inflected + exact :].lstrip()
    open_start = body[:1] == "*" and "\N{COMBINING ENCLOSING KEYCAP}" not in body[:3]
    open_end = body[-1:] == "*"
    return TermLine(body[open_start : len(body) - open_end], allowed, inflected, exact, open_start, open_end)


def parse_line(line: str, source: str) -> list[Entry]:
    """The entries of a line as written, with no other form. Raises ValueError for a line that cannot work."""
    # Most lines of a long list are one bare word.
    if line.isalpha() and len(line) <= LONGEST_LINE and not ((word := Term(line, source)).has_gaps or word.is_mixed):
        return [word]
    read = read_line(line)
    if isinstance(read, PatternLine):
        return [Pattern(read.pattern, source, read.allowed)]
    return read.terms(source) if read else []


def _by_key(terms: list[Term]) -> Iterator[tuple[str, Term | tuple[Term, ...]]]:
    """The keys in sorted order, so that those of one automaton share their prefixes, each with its terms."""
    by_prefix: dict[str, list[Term]] = {}
    for term in terms:
        by_prefix.setdefault(term.key[:3], []).append(term)
    # One sort of everything would hold the GIL for longer than the build of an automaton does.
    for prefix in sorted(by_prefix):
        for key, group in groupby(sorted(by_prefix[prefix], key=_KEY), _KEY):
            alike = tuple(group)
            yield key, alike if len(alike) > 1 else alike[0]


def _automata(terms: list[Term]) -> Iterator[Any]:
    size = sum(_WEIGHT_OF_A_FORM if term.form_of else 1 for term in terms)
    shards = max(min(ceil(size / KEYS_PER_AUTOMATON), USUAL_AUTOMATA), ceil(len(terms) / MAX_KEYS_PER_AUTOMATON))
    keys = _by_key(terms)
    for _ in range(shards):
        automaton = ahocorasick.Automaton()
        for key, value in islice(keys, ceil(len(terms) / shards)):
            automaton.add_word(key, value)
        if len(automaton):
            automaton.make_automaton()
            yield automaton


def _free_one_by_one(automata: list[Any]) -> None:
    while automata:
        time.sleep(0.005)  # Other threads get the GIL meanwhile.
        automata.pop()


class _Automata(list[Any]):
    """The automata of an index. Those of a long list are freed one by one, in a thread.

    Freeing them all takes longer than building any, and the last reference is often dropped on the event loop.
    """

    def __del__(self) -> None:
        if len(self) > _MAX_FREED_AT_ONCE and not sys.is_finalizing():
            automata = self.copy()
            self.clear()
            # `threading` takes locks, which a finalizer must not. If no thread can start, they are freed here.
            with suppress(RuntimeError):
                _thread.start_new_thread(_free_one_by_one, (automata,))


class BanwordIndex:
    """The entries of every set, compiled together so that more sets cost no more passes."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        terms: list[Term] = []
        self.patterns: list[Pattern] = []
        for entry in entries:
            if isinstance(entry, Term):
                terms.append(entry)
            else:
                self.patterns.append(entry)
        self._bloom = BloomFilter(len(terms), sum(term.key[0] != " " and term.key[-1] != " " for term in terms))
        for term in terms:
            self._bloom.add(term.key)
        self._automata = _Automata(_automata(terms))
        self.pattern_set = PatternSet(self.patterns) if self.patterns else None

    def search(self, sources: frozenset[str] | None, name: str | None) -> TermSearch:
        return TermSearch(self._bloom, self._automata, sources, name)

    def sets_that_ban(self, text: str) -> set[str]:
        """The sets that have a term which matches the whole text."""
        hits = TermMatcher([self.search(None, None)]).hits(Scan(text))
        return {source for source, (banned, _) in hits.items() if (0, len(text)) in banned}

    def select(self, sources: frozenset[str] | None = None) -> "Banwords":
        return Banwords([self], sources)


class Banwords:
    """Named lists of terms and patterns. One reading of a text serves them all."""

    def __init__(
        self, indexes: Sequence[BanwordIndex], sources: frozenset[str] | None, beside: BanwordIndex | None = None
    ) -> None:
        """Selects the named sets, or all for None. Each source of `beside` is a list of its own."""
        searches = [index.search(sources, BANNED) for index in indexes]
        self.terms = TermMatcher([*searches, *([beside.search(None, None)] if beside else [])])
        self.holder = TermHolder(self.terms)
        self._sets = {
            is_banned: [index.pattern_set for index in some if index and index.pattern_set]
            for is_banned, some in ((True, indexes), (False, [beside]))
        }
        patterns = (each for index in indexes for each in index.patterns)
        self._patterns = {BANNED: {each for each in patterns if sources is None or each.source in sources}}
        for pattern in beside.patterns if beside else ():
            self._patterns.setdefault(pattern.source, set()).add(pattern)

    def banned_patterns(self, name: str = BANNED) -> list[Pattern]:
        return [pattern for pattern in self._patterns.get(name, ()) if not pattern.allowed]

    def term_behind(self, scan: Scan, span: tuple[int, int], name: str = BANNED) -> str:
        """The term as it was written, if the hit is another form of it."""
        hits = self.terms.hits(scan).get(name)
        return hits[0].get(span, "") if hits else ""

    def find(
        self, scan: Scan, shields: Iterable[tuple[int, int]] = (), name: str = BANNED
    ) -> Iterator[tuple[int, int]]:
        """The spans of the hits, in order, but for those inside a shield, an allowed phrase or a longer hit."""
        banned, allowed = map(set, self.terms.hits(scan).get(name, ((), ())))  # the scan keeps the originals
        past_the_limit: set[tuple[int, int]] = set()
        patterns = self._patterns.get(name, ())
        for pattern_set in self._sets[name == BANNED] if patterns else ():
            for pattern, spans in pattern_set.hits(scan.text, patterns):
                (allowed if pattern.allowed else banned).update(spans)
                past_the_limit.update(() if pattern.allowed else spans[MAX_MATCHES:])
        if not banned:
            return
        covers = sorted([*allowed, *shields], reverse=True)
        hits = sorted(banned)
        reach = 0
        for index, (start, end) in enumerate(hits, 1):
            while covers and covers[-1][0] <= start:
                reach = max(reach, covers.pop()[1])
            if (start, end) in past_the_limit or (end > reach and (index == len(hits) or hits[index][0] != start)):
                reach = end
                yield start, end
