"""The words that tell what a value is, from each language's values.toml."""

import re
from collections.abc import Iterable
from functools import lru_cache

from replycheck.core.languages.folders import LANGUAGES

_REACH = 60
_SENTENCE_END = re.compile(r"[.!?\n](?:(?<=\w{4}[.!?])\s+(?=\D)|(?<=\n)\n)")
_WORD = re.compile(r"[^\W\d_]+\d*")


def words(name: str, table: str = "values") -> list[str]:
    """One list as every language has it. An agent may quote a value in any of them."""
    lists = (each.table(table).get(name, "") for each in LANGUAGES.values())
    return list(dict.fromkeys(word for items in lists for item in items.split(",") if (word := " ".join(item.split()))))


def any_of(items: Iterable[str]) -> str:
    """A pattern with one branch for each first letter, the longest item first. A final `*` is any ending."""
    endings: dict[str, list[str]] = {}
    for item in sorted(items, key=len, reverse=True):
        rest = re.escape(item[1:]).replace(r"\*", r"[^\W\d_]*+").replace("'", "['’]")
        endings.setdefault(item[0], []).append(rest)
    return "(?:" + "|".join(f"{re.escape(first)}(?:{'|'.join(rests)})" for first, rests in endings.items()) + ")"


class ValueLabels:
    """Lists of words that may stand before a value. The nearest one in the sentence says what the value is."""

    def __init__(self, **most_words_between: int) -> None:
        self._most_words_between = most_words_between
        self._reach = max(most_words_between.values())
        self._name_of = lru_cache(maxsize=4096)(self._look_up)
        self._stems: list[tuple[str, tuple[str, ...]]] = []
        self._by_last_word: dict[str, list[tuple[list[str], str]]] = {}
        for name in most_words_between:
            labels = words(name)
            self._stems.append((name, tuple(label[:-1] for label in labels if label.endswith("*"))))
            for *others, last in (_WORD.findall(label) for label in labels if not label.endswith("*")):
                self._by_last_word.setdefault(last, []).append((others, name))

    def _look_up(self, word: str) -> list[tuple[list[str], str]]:
        """The labels that end in a word, the longest first. Each is the words before it, and its list's name."""
        by_stem: list[tuple[list[str], str]] = [([], name) for name, stems in self._stems if word.startswith(stems)]
        return sorted([*self._by_last_word.get(word, ()), *by_stem], key=lambda label: -len(label[0]))

    def before(self, text: str, start: int) -> str:
        """The name of the list that holds the nearest label, or the empty string if there is none."""
        lead = _WORD.findall(_SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1].lower())
        for between in range(min(len(lead), self._reach + 1)):
            for others, name in self._name_of(lead.pop()):
                if between <= self._most_words_between[name] and lead[len(lead) - len(others) :] == others:
                    return name
        return ""
