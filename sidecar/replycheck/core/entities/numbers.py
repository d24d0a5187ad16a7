"""Numbers as English, French and Russian write them, in figures or in words."""

import re
from functools import cache, lru_cache

from replycheck.core.entities.words import words
from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.text.shapes import SPACE

# What follows a number's first digit: `1,234.50`, `1 234,50`, `1.234,50`, `1'234`, `1,23,456`, `12.5`.
AFTER_FIRST_DIGIT = (
    rf"(?:(?<!0)[0-9]{{0,2}}(?:[{SPACE},.'’][0-9]{{3}}(?![0-9])){{1,4}}"
    rf"|(?<!0)[0-9]?(?:,[0-9]{{2}}){{1,3}},[0-9]{{3}}(?![0-9])|[0-9]{{0,14}}+)(?:[.,][0-9]{{1,12}}+)?(?![0-9])"
)

_NO_GROUPING = str.maketrans("", "", SPACE + "'’")
_FIRST_WORDS = re.compile(r"(?:[ -][^\W\d_]++){1,8}")
_JOINERS = frozenset(words("number_joiners"))


@lru_cache(maxsize=4096)
def readings(written: str) -> tuple[float, ...]:
    """The values that figures may have, the likelier first: `1.500` is fifteen hundred, or one and a half."""
    plain = written.translate(_NO_GROUPING)
    last = max(plain.rfind("."), plain.rfind(","))
    if last < 0:
        return (float(plain),)
    whole, fraction = plain[:last].replace(",", "").replace(".", ""), plain[last + 1 :]
    decimal = float(f"{whole}.{fraction}")
    if len(fraction) != 3 or whole == "0" or (len(whole) > 3 and plain[last] not in plain[:last]):
        return (decimal,)
    return (float(whole + fraction), decimal) if len(whole) <= 3 else (float(whole + fraction),)


@cache
def number_words() -> dict[str, int]:
    return {
        word: int(value)
        for language in LANGUAGES.values()
        for value, listed in language.table("number_words").items()
        for word in listed.split()
    }


def spelled_before(text: str, end: int) -> tuple[int, int] | None:
    """The start and the value of a number in words that ends, with a space, at `end`."""
    if not (backwards := _FIRST_WORDS.match(text[max(0, end - 70) : end][::-1])):
        return None
    known, parts = number_words(), backwards[0][::-1].lower().replace("-", " ").split()
    first = len(parts)
    while first and (parts[first - 1] in known or (parts[first - 1] in _JOINERS and first < len(parts))):
        first -= 1
    while first < len(parts) and parts[first] in _JOINERS:
        first += 1
    total = group = previous = 0
    for value in (known[part] for part in parts[first:] if part in known):
        if value >= 1000:
            total, group = total + (group or 1) * value, 0
        elif value == 100 and 0 < group < 100:
            group *= 100
        else:
            group += 76 if (previous, value) == (4, 20) else value  # quatre-vingts
        previous = value
    return (end - sum(len(part) + 1 for part in parts[first:]), total + group) if first < len(parts) else None


def hundredths(value: float) -> int:
    """Amounts are compared and added as whole numbers."""
    return round(100 * value)
