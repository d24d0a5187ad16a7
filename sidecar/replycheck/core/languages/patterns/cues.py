"""What a text must hold for a pattern to match in it, worked out from the pattern alone.

A match goes through one option of each choice and through every item of a row. So a choice needs the cues of all
its options, and a row those of any one item: the item least likely in ordinary chat is taken. A phrase of everyday
words is lengthened by the token before or after it, or each "j'ai" would be a cue.
"""

from collections.abc import Iterable, Iterator
from math import inf
from typing import NamedTuple

from replycheck.core.languages.patterns.tree import Ahead, Choice, Node, Phrases, Quantifier, Row, Tokens

# Rough chances that a message holds a token. They only decide which cues are taken, never what is found.
_COMMON, _NOUN, _RARE = 0.3, 1e-5, 1e-7
_TELLING = 2e-7  # a phrase that is likelier gets a neighbour
_ANY_WORD_MEETS_A_COMMA = 100  # so the other side is taken, if it is known
_LEAST = 1e-8  # for any phrase, so that a short list beats a long one


class _Cues(NamedTuple):
    chance: float
    groups: tuple[tuple[Tokens, frozenset[str], Tokens], ...] = ()  # phrases, with what is put before or after them


_NONE = _Cues(inf)


class CueFinder:
    def __init__(self, common_words: Iterable[str], everyday_nouns: Iterable[str] | None) -> None:
        """With None for the nouns, every word is an everyday one."""
        self._other_chance = _NOUN if everyday_nouns is None else _RARE
        self._token_chances = dict.fromkeys(common_words, _COMMON) | dict.fromkeys(everyday_nouns or (), _NOUN)
        self._found: dict[tuple[Node, Tokens, Tokens], _Cues] = {}
        self._sorted: dict[Node, tuple[_Cues, _Cues]] = {}
        self._chances: dict[frozenset[str], float] = {}
        self._needs: dict[Node, list[frozenset[str]]] = {}

    def cues(self, pattern: Node) -> set[str]:
        """The phrases, one of which is in every text that the pattern matches."""
        found = self._of(pattern, None, None)
        if found.chance == inf:
            raise ValueError("it can match without any listed word, so nothing could trigger its rule")
        cues: set[str] = set()
        for before, phrases, after in set(found.groups):
            if before is not None:
                cues.update(f"{token} {phrase}" for token in before for phrase in phrases)
            elif after is not None:
                cues.update(f"{phrase} {token}" for token in after for phrase in phrases)
            else:
                cues.update(phrases)
        return cues

    def needs(self, node: Node) -> list[frozenset[str]]:
        """Sets of tokens. A text that it matches holds a token of each."""
        if node not in self._needs:
            needs = []
            if isinstance(node, Phrases):
                rows = [row.split(" ") for row in node.rows]
                rarest = frozenset(min(row[::-1], key=self._token_chance) for row in rows)
                needs = [rarest, frozenset(row[0] for row in rows), frozenset(row[-1] for row in rows)]
            elif isinstance(node, Row):
                needs = [each for item in node.items for each in self.needs(item)]
            elif (isinstance(node, Quantifier) and node.min_times) or (isinstance(node, Ahead) and node.is_wanted):
                needs = self.needs(node.inner)
            elif isinstance(node, Choice) and all(options := [self.needs(option) for option in node.options]):
                rarest = frozenset().union(*(min(each, key=self._chance_of_any) for each in options))
                needs = [rarest] if node.first.is_open or not node.first.tokens else [rarest, node.first.tokens]
            self._needs[node] = needs
        return self._needs[node]

    def _of(self, node: Node, before: Tokens, after: Tokens) -> _Cues:
        key = node, before, after
        if key not in self._found:
            found = _NONE
            if isinstance(node, Phrases):
                found = self._of_phrases(node, before, after)
            elif isinstance(node, Row):
                found = min(self._of_items(node.items, before, after), key=lambda each: each.chance, default=_NONE)
            elif isinstance(node, Choice):
                found = _all_of([self._of(option, before, after) for option in node.options])
            elif isinstance(node, Quantifier) and node.min_times:
                found = self._of(node.inner, before, after if node.max_times == 1 else None)
            self._found[key] = found
        return self._found[key]

    def _of_items(self, items: list[Node], before: Tokens, after: Tokens) -> Iterator[_Cues]:
        afters = [after]
        for item in items[:0:-1]:
            afters.append(item.first.before(afters[-1]))
        for item in items:
            after = afters.pop()
            if not item.last.is_open:
                yield self._of(item, before, after)
            before = item.last.before(before)

    def _of_phrases(self, node: Phrases, before: Tokens, after: Tokens) -> _Cues:
        if node not in self._sorted:
            weak = frozenset(row for row in node.rows if self._chance(row) > _TELLING)
            self._sorted[node] = self._as_they_are(node.rows - weak), self._as_they_are(weak)
        telling, common = self._sorted[node]
        if not common.groups:
            return telling
        phrases = common.groups[0][1]
        # A neighbour is always more telling than none, however many tokens it may be.
        left, right = (self._chance_beside(side) for side in (before, after))
        if min(left, right) < inf:
            group = (before, phrases, None) if left <= right else (None, phrases, after)
            count = len(phrases) * len(group[0] or group[2] or ())
            common = _Cues(common.chance * min(left, right, 0.9) + count * _LEAST, (group,))
        return _all_of([telling, common])

    def _chance_beside(self, tokens: Tokens) -> float:
        if tokens is None:
            return inf
        return self._chance_of_any(tokens) + _ANY_WORD_MEETS_A_COMMA * ("," in tokens)

    def _as_they_are(self, phrases: frozenset[str]) -> _Cues:
        return _Cues(self._chance_of_any(phrases), ((None, phrases, None),) if phrases else ())

    def _chance(self, phrase: str) -> float:
        chance = 1.0
        for token in phrase.split(" "):
            chance *= self._token_chance(token)
        return max(_LEAST, chance)

    def _token_chance(self, token: str) -> float:
        return self._token_chances.get(token) or (self._other_chance if token[0].isalnum() else _COMMON)

    def _chance_of_any(self, phrases: frozenset[str]) -> float:
        if phrases not in self._chances:
            self._chances[phrases] = sum(map(self._chance, sorted(phrases)))
        return self._chances[phrases]


def _all_of(options: list[_Cues]) -> _Cues:
    return _Cues(sum(each.chance for each in options), tuple(group for each in options for group in each.groups))
