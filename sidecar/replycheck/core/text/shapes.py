"""What any match of a pattern must hold, as a few short rows of character classes.

The gate looks for every shape in one native pass, so a pattern runs only on a text that may match it.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import prod
from typing import NamedTuple

from replycheck.core.text._native import ShapeTable

TABULATED = "".join(map(chr, range(0x500)))  # as in shapes.pxi
DIGIT = "0123456789"
SPACE = " \u00a0\u2009\u202f"
HYPHEN = "-\u2010\u2011\u2012\u2013"

_LONGEST_SHAPE = 8
_MAX_SHAPES = 32
_RARE_ENOUGH = 3e-7  # matches for each character of chat; a longer shape would only take up room


class CharacterClass(NamedTuple):
    members: str
    open_ended: bool = False  # any character beyond TABULATED may be a member too


Shape = tuple[CharacterClass, ...]


class ShapeSet:
    """Shapes written by hand, for a rule whose search is no RE2 pattern. A row gives the members of each class.

    A search that starts with `is_in` finds nothing that the gate misses.
    """

    def __init__(self, *rows: Sequence[str]) -> None:
        self.shapes = [tuple(map(CharacterClass, row)) for row in rows]
        self._table = ShapeTable()
        for shape in self.shapes:
            self._table.add(shape, 1)

    @classmethod
    def in_any_case(cls, texts: Iterable[str]) -> "ShapeSet":
        """The shapes of these texts, which are in lower case."""
        return cls(*([char + char.upper() for char in text] for text in texts))

    def is_in(self, text: str) -> bool:
        return bool(self._table.rules_in(text))


class Repeat(NamedTuple):
    """One part of a pattern: a class, or a group with its branches."""

    item: "CharacterClass | Sequence[Sequence[Repeat]]"
    minimum: int = 1
    is_exact: bool = True  # never more than `minimum` times


def required_shapes(branches: Sequence[Sequence[Repeat]]) -> list[Shape] | None:
    """Shapes of which every match holds one, or None if there are no such shapes."""
    shapes: dict[Shape, None] = {}
    for branch in branches:
        if (best := min(_choices(branch), key=_cost, default=None)) is None:
            return None
        shapes |= dict.fromkeys(best)
    return list(shapes) if len(shapes) <= _MAX_SHAPES else None


def _choices(branch: Sequence[Repeat]) -> Iterator[list[Shape]]:
    row: list[CharacterClass] = []  # classes that follow each other in every match
    for item, minimum, is_exact in _flattened(branch):
        if isinstance(item, CharacterClass):
            run = [item] * min(minimum, _LONGEST_SHAPE)
            row += run
            if not is_exact or minimum > _LONGEST_SHAPE:
                yield from _windows(row)
                row = run
        else:
            yield from _windows(row)
            row = []
            if minimum and (shapes := required_shapes(item)):
                yield shapes
    yield from _windows(row)


def _flattened(branch: Sequence[Repeat]) -> Iterator[Repeat]:
    for part in branch:
        if not isinstance(part.item, CharacterClass) and len(part.item) == 1 and part[1:] == (1, True):
            yield from _flattened(part.item[0])
        else:
            yield part


def _windows(row: Sequence[CharacterClass]) -> Iterator[list[Shape]]:
    for start in range(len(row)):
        for end in range(start + 1, min(start + _LONGEST_SHAPE, len(row)) + 1):
            yield [tuple(row[start:end])]


def _cost(shapes: list[Shape]) -> tuple[float, int]:
    chance = sum(prod(map(_frequency, shape)) for shape in shapes)
    return max(chance, _RARE_ENOUGH), sum(map(len, shapes))


@lru_cache(maxsize=1024)
def _frequency(each: CharacterClass) -> float:
    """Roughly the share of a chat's characters that are in the class. Letters come in clusters, so they weigh more."""
    weights = (0.2 if char == " " else 0.1 if char.islower() and char.isalpha() else 0.01 for char in each.members)
    return min(sum(weights), 1.0) if len(each.members) < 10 or any(map(str.islower, each.members)) else 0.1
