"""Whether a text ends in the beginning of a pattern: an automaton over tokens, built as texts come to need it.

It ignores what a pattern requires around its words, so it may hold a text back for nothing, but never too little.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from replycheck.core.languages.patterns.tree import Ahead, Choice, Node, Phrases, Quantifier, Row, Wildcard
from replycheck.core.text import Reading, Scan

# What is left to match: nodes, tokens, and repeats with the times that they have had.
Rest = tuple[Node | str | tuple[Quantifier, int], ...]

_GAPS = ("*", "_", "\n")  # A phrase may run across these.
# What follows a match may still change its meaning, as "being" does for "I'm only human".
_AFTERMATH = Quantifier(Wildcard(r"[^ .!?\n]+ "), 8, 8)
_MAX_CACHED = 50_000  # steps
_MAX_CACHED_LENGTH = 40  # characters in a token


@cache
def _rests_by_first(phrases: Phrases) -> dict[str, list[Rest]]:
    rests: dict[str, list[Rest]] = {}
    for first, *others in (row.split(" ") for row in phrases.rows):
        rests.setdefault(first, []).append(tuple(others))
    return rests


def _waiting(rest: Rest, seen: set[Rest]) -> Iterator[Rest]:
    """The same, as rests that each start with something that takes a token."""
    if not rest or rest in seen:
        return
    seen.add(rest)
    head, after = rest[0], rest[1:]
    choices: list[Rest]
    match head:
        case Row():
            choices = [(*head.items, *after)]
        case Choice():
            choices = [(option, *after) for option in head.options]
        case Quantifier():
            choices = [((head, 0), *after)]
        case (Quantifier() as repeat, int(times)):
            again = [(repeat.inner, (repeat, times + 1), *after)] if times < repeat.max_times else []
            choices = [*again, after] if times >= repeat.min_times else again
        case Ahead():
            choices = [(head.inner,), after]
        case Wildcard(has_width=False):
            choices = [after]
        case _:
            yield rest
            return
    for choice in choices:
        yield from _waiting(choice, seen)


class _State(dict[str, "_State | None"]):
    """Maps a token to the next state, or to None if no match can go on."""

    def __init__(self, waiting: frozenset[Rest], automaton: "Openings") -> None:
        self._waiting, self._automaton = waiting, automaton
        self._by_head: dict[object, list[Rest]] = {}
        for rest in waiting:
            self._by_head.setdefault(rest[0], []).append(rest[1:])

    def __missing__(self, token: str) -> "_State | None":
        rests: list[Rest] = []
        for head, afters in self._by_head.items():
            if isinstance(head, Phrases):
                rests += [others + after for others in _rests_by_first(head).get(token, ()) for after in afters]
            elif re.fullmatch(head.regex, f"{token} ") if isinstance(head, Wildcard) else head == token:
                rests += afters
        if token in _GAPS and self is not self._automaton.start:
            rests += self._waiting
        state = self._automaton.state_of(rests)
        if len(token) <= _MAX_CACHED_LENGTH:
            self[token] = state
        return state


class Openings:
    def __init__(self, trees: Iterable[Node]) -> None:
        self._patterns: list[Rest] = [(tree, _AFTERMATH) for tree in trees]
        self._forget()

    def held_from(self, scan: Scan) -> int:
        reading = Reading(scan)
        tokens, start, place = reading.text.split(" ")[1:-1], self.start, 1
        for index, token in enumerate(tokens, 1):
            if (state := start[token]) is not None:
                for later in range(index, len(tokens)):  # a slice would be a copy for each token
                    if (state := state[tokens[later]]) is None:
                        break
                else:
                    return reading.span(place, len(reading.text))[0]
            place += len(token) + 1
        return len(scan.text)

    def state_of(self, rests: Iterable[Rest]) -> _State | None:
        self._steps += 1
        if self._steps > _MAX_CACHED:
            self._forget()
        seen: set[Rest] = set()
        if not (waiting := frozenset(each for rest in rests for each in _waiting(rest, seen))):
            return None
        if (state := self._states.get(waiting)) is None:
            state = self._states[waiting] = _State(waiting, self)
            self._steps += len(waiting)
        return state

    def _forget(self) -> None:
        self._steps = 0
        self._states: dict[frozenset[Rest], _State] = {}
        seen: set[Rest] = set()
        self.start = _State(frozenset(each for rest in self._patterns for each in _waiting(rest, seen)), self)
