"""The words of dates and times. Each stands for one symbol, so that one grammar reads all the languages.

n, b, y  figures: up to 99, up to 999, a year      w, o  a number in words: cardinal, ordinal    s  "th"
T        14:30      S  an ISO stamp or Unix time    N, q  a date in figures: with a year, without
M        a month    W, v  a weekday: whole, short   R     today, tomorrow...
A        am, pm     p  morning...    Z  noon        K     o'clock      H  o'clock or hours, as "heures" is
h, Q     half, quarter    P  past    L  less        G     half an hour before an hour: «полпятого»
@        at         F  from          t  to          &     and, or      f  a filler      =  is      U  a unit of time
"""

import re
from functools import cache
from typing import NamedTuple

from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.languages.patterns.notation import listed
from replycheck.core.text.lazy_regex import LazyRegex

DAY = 24 * 60
MONTH = -DAY  # It marks a length in months or years, which have no fixed number of minutes.
WORKING_DAY = DAY + 1  # It marks a length in days that may leave out the weekends.
MORNING, AFTERNOON, EVENING, NIGHT = range(4)
CODES = [code for code, language in LANGUAGES.items() if language.table("calendar")]

_JOINT = "\N{MODIFIER LETTER APOSTROPHE}"  # It is a letter, so it makes one token of a phrase.
_SIGNS = {
    ",": ",",
    "(": "(",
    ")": ")",
    ":": ":",
    ".": ".",
    "-": "-",
    "–": "-",
    "—": "-",
    "→": "-",
    "\n": "\n",
    "|": "|",
}
_ROLES = {
    "fillers": "f",
    "is": "=",
    "at": "@",
    "from": "F",
    "to": "t",
    "and": "&",
    "ordinal_endings": "s",
    "o_clock": "K",
    "half": "h",
    "quarter": "Q",
    "past": "P",
    "less": "L",
    "zero": "w",
}
_UNITS = {"minutes": 1, "hours": 60, "days": DAY, "weeks": 7 * DAY, "months": MONTH}
_ROWS = (  # Each has the names of its lists, its symbol, and the value of its first item.
    (("day_periods",), "p", 0),
    (("am_pm",), "A", 0),
    (("named_hours",), "Z", 0),
    (("short_months",), "M", 1),
    (("months", "month_names"), "M", 1),
    (("short_weekdays",), "v", 0),
    (("weekdays",), "W", 0),
    (("relative_days",), "R", -2),
)
_FIGURES = LazyRegex(
    r"(?P<n>\d\d?)|(?P<b>\d{3})|(?P<y>[12]\d{3})|(?P<T>\d\d?[:h][0-5]\d(?::\d\d(?:\.\d+)?)?)"
    r"|(?P<S>\d{4}-\d\d-\d\d.*|1[5-9]\d{8}(?:\d{3})?)|(?P<q>\d\d?/\d\d?|\d\d?\.\d\d)"
    r"|(?P<N>\d\d?/\d\d?/(?:\d\d|[12]\d{3})|\d\d\.\d\d\.\d\d|\d\d?[.-]\d\d?[.-][12]\d{3}|[12]\d{3}[./]\d\d[./]\d\d)",
    re.ASCII,
)
_FRENCH = LazyRegex(r"[éèàçêù]| (?:l[ea]s?|vous|est|et|d[eu]|je|pour|une?) ")
_ENGLISH = LazyRegex(r" (?:the|is|you|your|and|at|to|for|of) ")
_CYRILLIC = LazyRegex("[а-я]")
_SAMPLE = 400
_MAX_REMEMBERED = 20_000
_MAX_TOKEN = 40


class Symbols(dict[str, str]):
    """The symbol of each token. That of any other word is `x`."""

    def __missing__(self, token: str) -> str:
        if len(token) > _MAX_TOKEN:
            return "x"
        symbol = (found.lastgroup or "x") if (found := _FIGURES.re.fullmatch(token)) else "x"
        if len(self) < _MAX_REMEMBERED:
            self[token] = symbol
        return symbol


class CalendarWords(NamedTuple):
    symbols: Symbols
    values: dict[str, int]
    joined: dict[str, str]  # These are the phrases that count as one word, each with that word.
    date_orders: list[str]
    also_verbs: frozenset[str]  # They name a month or a day only with a capital.


def lowered(text: str) -> str:
    """Lower case, with the same length."""
    if text.isascii():
        return text.lower()
    return text.replace("İ", "I").lower().replace("ё", "е").replace("’", "'").replace("\u2011", "-")


def language_of(text: str) -> str:
    """Enough of a guess to tell what "mar", "sept" and "mon" mean."""
    sample = text[:_SAMPLE]
    if not sample.isascii() and _CYRILLIC.re.search(sample):
        return "ru"
    return "fr" if len(_FRENCH.re.findall(sample)) > len(_ENGLISH.re.findall(sample)) else "en"


@cache
def words_of(code: str) -> dict[str, tuple[str, int]]:
    """Each word of a language, with its symbol and its value."""
    language = LANGUAGES[code]
    own, cldr = language.table("calendar"), language.table("cldr")
    words = {word: (symbol, 0) for name, symbol in _ROLES.items() for word in own.get(name, "").split()}
    words |= {word: ("U", minutes) for name, minutes in _UNITS.items() for word in own.get(name, "").split()}
    words |= dict.fromkeys(own.get("o_clock_or_hours", "").split(), ("H", 60))
    for names, symbol, first in _ROWS:
        for row in (table.get(name) for table in (cldr, own) for name in names):
            for value, forms in reversed(list(enumerate(row if isinstance(row, list) else (), first))):
                words |= dict.fromkeys(forms.split(), (symbol, value))
    for number, forms in language.table("number_words").items():
        words |= dict.fromkeys(forms.split() if int(number) < 60 else (), ("w", int(number)))
    for value, stem in zip((*range(1, 21), 30), own["ordinals"].split(), strict=False):
        for ending in own.get("ordinal_forms", "").split() or [""]:
            words[stem + ending] = "o", value
            if "half_before" in own and value <= 12:
                words[own["half_before"] + stem + ending] = "G", value
    return {lowered(word).replace("_", " "): entry for word, entry in words.items()}


@cache
def calendar_words(code: str) -> CalendarWords:
    """The words of a language, and those of the others that cannot be mistaken for one of its own."""
    words = {
        word: entry
        for other in CODES
        for word, entry in words_of(other).items()
        if entry[0] in "WRAH" or (entry[0] == "M" and len(word) > 3) or not word.isascii() or code == "ru"
        if code != "ru" or other != "fr"
    } | words_of(code)
    tokens = {word: re.sub(r"\W", _JOINT, word) for word in sorted(words, key=len, reverse=True)}
    return CalendarWords(
        Symbols({tokens[word]: symbol for word, (symbol, _) in words.items()} | _SIGNS),
        {tokens[word]: value for word, (_, value) in words.items()},
        {word: token for word, token in tokens.items() if word != token},
        LANGUAGES[code].table("cldr")["date_orders"],
        frozenset(LANGUAGES[code].table("calendar").get("also_verbs", "").split()),
    )


def phrases_of(name: str) -> list[str]:
    return [lowered(each) for code in CODES for each in listed(LANGUAGES[code].table("calendar_phrases")[name])]


def phrases(*names: str) -> LazyRegex:
    """Finds a phrase of these lists in a lowered text. An underscore parts words, as it does in a key."""

    def source() -> str:
        every = sorted({each for name in names for each in phrases_of(name)}, key=lambda each: (-len(each), each))
        endings: dict[str, list[str]] = {}  # With one branch for each first letter, few are tried at each word.
        for each in every:
            ending = re.escape(each[1:]).replace(r"\*", r"[^\W_]{0,12}").replace(r"\ ", "[ _]?")
            endings.setdefault(re.escape(each[0]), []).append(ending)
        rows = "|".join(f"{first}(?:{'|'.join(rest)})" for first, rest in endings.items())
        return rf"(?:(?<![^\W_])|(?=n't))(?:{rows})(?:(?![^\W_])|(?<='))"

    return LazyRegex(source)


def names_a_time(word: str) -> bool:
    """Whether it is a month, a day, or an hour such as noon, in any language."""
    return any(calendar_words(code).symbols[word.lower()] in "MWvRZ" for code in CODES)
