"""A parsed pattern. Its regex runs on the folded text of a Reading, where every token is followed by one space."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from os.path import commonprefix
from typing import NamedTuple

Tokens = frozenset[str] | None  # None: any token


class Edge(NamedTuple):
    """The tokens that a node may start with, or end with."""

    tokens: Tokens
    is_open: bool  # the node may be empty, so its neighbour's tokens count too

    def before(self, beyond: Tokens) -> Tokens:
        return _union([self.tokens, beyond]) if self.is_open else self.tokens


_NO_WIDTH = Edge(frozenset(), True)
_UNKNOWN = Edge(None, False)


class Node:
    @property
    def regex(self) -> str:
        raise NotImplementedError

    @property
    def first(self) -> Edge:
        return _edge_of(self, 0)

    @property
    def last(self) -> Edge:
        return _edge_of(self, -1)

    def _edge(self, side: int) -> Edge:
        raise NotImplementedError


class Phrases(Node):
    """A choice among rows of tokens. With none, it never matches."""

    def __init__(self, rows: Iterable[str]) -> None:
        self.rows = frozenset(rows)

    @property
    def regex(self) -> str:
        return _regex_of(self.rows)

    def _edge(self, side: int) -> Edge:
        return Edge(frozenset(row.split(" ")[side] for row in self.rows), False)


class Wildcard(Node):
    """Tokens that cannot be listed, or a place between two tokens."""

    def __init__(self, regex: str, has_width: bool = True) -> None:
        self._regex, self.has_width = regex, has_width

    @property
    def regex(self) -> str:
        return self._regex

    def _edge(self, side: int) -> Edge:
        return _UNKNOWN if self.has_width else _NO_WIDTH


class Row(Node):
    def __init__(self, items: list[Node]) -> None:
        self.items = items

    @property
    def regex(self) -> str:
        return "".join(item.regex for item in self.items)

    def _edge(self, side: int) -> Edge:
        found = []
        for item in reversed(self.items) if side else self.items:
            edge = item.last if side else item.first
            found.append(edge.tokens)
            if not edge.is_open:
                return Edge(_union(found), False)
        return Edge(_union(found), True)


class Choice(Node):
    def __init__(self, options: list[Node]) -> None:
        self.options = options

    @property
    def regex(self) -> str:
        return f"(?:{'|'.join(option.regex for option in self.options)})"

    def _edge(self, side: int) -> Edge:
        edges = [option.last if side else option.first for option in self.options]
        return Edge(_union([edge.tokens for edge in edges]), any(edge.is_open for edge in edges))


class Quantifier(Node):
    def __init__(self, inner: Node, min_times: int, max_times: int, is_lazy: bool = False) -> None:
        self.inner, self.min_times, self.max_times, self._is_lazy = inner, min_times, max_times, is_lazy

    @property
    def regex(self) -> str:
        return f"(?:{self.inner.regex}){{{self.min_times},{self.max_times}}}{'?' if self._is_lazy else ''}"

    def _edge(self, side: int) -> Edge:
        edge = self.inner.last if side else self.inner.first
        return Edge(edge.tokens, edge.is_open or not self.min_times)


class OwnWords(Row):
    """Words of the writer's choice, such as a name. They are the regex's only groups."""

    @property
    def regex(self) -> str:
        return f"({''.join(item.regex for item in self.items)})"


class Ahead(Node):
    def __init__(self, inner: Node, is_wanted: bool) -> None:
        self.inner, self.is_wanted = inner, is_wanted

    @property
    def regex(self) -> str:
        return f"(?{'=' if self.is_wanted else '!'}{self.inner.regex})"

    def _edge(self, side: int) -> Edge:
        names_the_next = self.is_wanted and not side and not self.inner.first.is_open and self.inner.first.tokens
        return self.inner.first if names_the_next else _NO_WIDTH


@cache
def _edge_of(node: Node, side: int) -> Edge:
    return node._edge(side)


@cache
def _regex_of(rows: frozenset[str]) -> str:
    return _trie(sorted(f"{row} " for row in rows)) if rows else "(?!)"


# Trees live for good, but these only serve while patterns compile, so the nodes do not hold what they give.
CACHES = (_edge_of, _regex_of)


def _union(sets: list[Tokens]) -> Tokens:
    known = [each for each in sets if each is not None]
    if len(known) < len(sets):
        return None
    return known[0] if len(known) == 1 else frozenset().union(*known)


def _trie(rows: list[str]) -> str:
    """A regex for sorted rows, with their shared beginnings written once, which compiles and runs faster.

    The longest wins.
    """
    if len(rows) == 1:
        return re.escape(rows[0])
    shared = commonprefix(rows)  # noqa: RUF071 (characters are what we want)
    rests = [row[len(shared) :] for row in rows]
    branches = [_trie(list(group)) for letter, group in groupby(rests, lambda rest: rest[:1]) if letter]
    return f"{re.escape(shared)}(?:{'|'.join(branches)}{'' if rests[0] else '|'})"
