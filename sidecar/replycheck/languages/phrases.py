"""Writing patterns for the folded text of a Reading, where every token is followed by one space."""

import re
from collections.abc import Iterator

from replycheck.text import Reading, Scan

WORD = r"(?:\w[\w']* )"
CLAUSE_END = r"(?![\w'])"  # a sign, an emoji, a line break or the end
CLAUSE_START = r"(?<![\w'] )"


class Phrases:
    """Alternatives in ordinary spelling, between commas. In an f-string it is the pattern for any of them."""

    def __init__(self, *lists: "str | Phrases") -> None:
        self.items: list[str] = []
        for each in lists:
            if isinstance(each, Phrases):
                self.items += each.items
            else:
                self.items += [Reading(Scan(phrase.strip())).text[1:] for phrase in each.split(",")]

    def __str__(self) -> str:
        longest_first = sorted(set(self.items), key=lambda item: (-len(item), item))
        return "(?:" + "|".join(map(re.escape, longest_first)) + ")"

    def last_tokens(self) -> set[str]:
        return {item.split()[-1] for item in self.items}


def one_of(*patterns: str) -> re.Pattern[str]:
    """A match starts on the space before its first token, which lets `re` skip from word to word."""
    return re.compile(" (?:" + "|".join(patterns) + ")")


def matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Like `finditer`, but a match may start on the space that ended the one before."""
    position = 0
    while match := pattern.search(text, position):
        yield match
        position = max(match.end() - 1, match.start() + 1)
