"""The words that tell machine debris from prose, as the `[debris]` lists of all languages have them."""

import re
from functools import cache
from itertools import product

from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.languages.patterns.notation import listed

GAP = r"[\s*]{1,6}"  # It parts the words of a phrase, which may be wrapped or emphasised.
_LOOSE = str.maketrans({"'": "['’]", "ё": "[её]"})


@cache
def words(*names: str) -> frozenset[str]:
    """The words of a list, in lower case and with their accents."""
    lists = (language.table("debris").get(name, "") for language in LANGUAGES.values() for name in names)
    return frozenset(item.lower() for each in lists for item in listed(each))


def any_of(*names: str) -> str:
    """A regular expression for the same, as whole words in any case. A final `*` stands for any letters."""
    longest_first = sorted(words(*names), key=lambda item: (-len(item), item))
    escaped = (re.escape(item).translate(_LOOSE) for item in longest_first)
    choices = (item.replace(r"\*", r"\w{0,8}").replace(r"\ ", GAP) for item in escaped)
    return rf"(?i:{'|'.join(choices)})(?![^\W_])"


def pairs(first: str, second: str) -> frozenset[str]:
    """Each word of one list followed by each word of another, within each language."""
    tables = [language.table("debris") for language in LANGUAGES.values()]
    return frozenset(
        f"{one} {other}".lower()
        for table in tables
        for one, other in product(listed(table.get(first, "")), listed(table.get(second, "")))
    )


@cache
def _search(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?:(?<![^\W_])|(?=n['’]t)){any_of(name)}")


def has_any(name: str, text: str) -> bool:
    """Whether a text has a word of a list."""
    return bool(_search(name).search(text))


def starts_of(name: str, text: str) -> list[int]:
    """Where each word of a list starts in a text."""
    return [match.start() for match in _search(name).finditer(text)]
