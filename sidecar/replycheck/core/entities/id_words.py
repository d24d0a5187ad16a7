"""The words around an id, from each language's ids.toml: those that announce one, and those that spell one out."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cache, lru_cache, partial

from replycheck.core.entities.numbers import number_words
from replycheck.core.entities.words import any_of, words
from replycheck.core.text.lazy_regex import LazyRegex

_REACH = 90  # A label stands within so many characters of its id.
_MAX_OTHER_WORDS = 4
_ROLES = ("thing", "named_thing", "number", "id", "code", "owner", "card", "verb", "link", "stop", "not_a_label")
listed = partial(words, table="ids")


class Label(IntEnum):
    """How plainly the words before a value call it an id."""

    NONE = 0
    LOOSE = 1  # "Your order is …"
    THING = 2  # "order …"
    NAMED = 3  # "order number …"


_SENTENCE_END = LazyRegex(
    r"(?i)[!?;]|\.(?<!\b\w\.)(?<!\b(?:no|nr|ex|eg)\.)(?<!\br[eé]f\.)\s|\n(?<![:\n]\n)(?<!:\*\*\n)"
)
# The "example" of example.com announces no example, and "for reference" no reference.
_MISLEADING = LazyRegex(lambda: rf"(?<!\S)\S*(?:@|\w\w\.[a-z]{{2}})\S*\w|\b{any_of(listed('misleading'))}\b")
_LEAD_WORD = LazyRegex(r"[^\W\d_]++(?![\w-]*\d)|\w++(?:-\w++)*+|[#№:,—–]")
_EXAMPLE = LazyRegex(
    lambda: rf" {any_of(listed('example'))} | {any_of(listed('like'))}(?: \S*\d\S*| [#№:,]| or| ou| или)* \Z"
)
_ENDING = LazyRegex(lambda: rf" {any_of(listed('ending'))}(?: [#№:—–]| {any_of(listed('verb'))})* \Z")


@cache
def _role_pattern(role: str) -> re.Pattern[str]:
    return re.compile(any_of(each.split()[-1] for each in listed(role)))


@lru_cache(maxsize=4096)
def roles_of(word: str) -> frozenset[str]:
    """The lists that hold a word, which is in lower case."""
    return frozenset(role for role in _ROLES if _role_pattern(role).fullmatch(word))


@lru_cache(maxsize=4096)
def _may_end_a_label(written: str) -> bool:
    word = re.split("['’-]", written.strip('*_`"«“(.:,').lower())[-1]
    if len(word) <= 4 and written.isupper():  # It may be the first group of the id.
        return True
    is_a_sign = not any(map(str.isalnum, word)) or word.endswith(("#", "№", "°"))
    return is_a_sign or bool(_role_pattern("ending").fullmatch(word) or roles_of(word) - {"stop", "not_a_label"})


def may_follow_a_label(text: str, start: int, length: int) -> bool:
    """A quick look at the word before a value, which spares most numbers the reading of their sentence."""
    if not (words := text[max(0, start - 30) : start].rsplit(None, 1)):
        return False
    if words[-1][0].isdigit():
        return len(words[-1].rstrip(",")) == length
    return _may_end_a_label(words[-1])


class Lead:
    """The words of a sentence that come before a value."""

    def __init__(self, text: str, start: int) -> None:
        before = _MISLEADING.re.sub("other", text[max(0, start - _REACH) : start].lower())
        self._words: list[str] = _LEAD_WORD.re.findall(_SENTENCE_END.re.split(before)[-1])
        row = f" {' '.join(self._words)} "
        self.gives_an_example, self.gives_an_ending = bool(_EXAMPLE.re.search(row)), bool(_ENDING.re.search(row))

    @property
    def speaks_of_an_id(self) -> bool:
        return bool(_last_topic(self._words))

    def label(self, length: int) -> Label:
        """How plainly these words call a value of this length an id."""
        if label := self._nearest_label(length):
            return label
        # The sentence may speak of an order or the like, and then point at the value: "Order placed, number …".
        *earlier, before, last = ["", "", *self._words]
        is_a_number = "number" in roles_of(last) and (before == "," or "link" in roles_of(before))
        if (is_a_number or last in ("#", "№", ":")) and _last_topic([*earlier, before]) & {"thing", "id"}:
            return Label.LOOSE if last == ":" or length < (5 if is_a_number else 4) else Label.NAMED
        return Label.NONE

    def _nearest_label(self, length: int) -> Label:
        """It reaches over the earlier values of a list, which have this length too."""
        words = self._words
        is_named = is_apart = has_verb = False
        others = 0
        for place in reversed(range(len(words))):
            word, roles, earlier = words[place], roles_of(words[place]), roles_of(words[place - 1] if place else "")
            if "stop" in roles or (roles & {"thing", "id"} and "not_a_label" in earlier):
                break
            if "id" in roles or ("code" in roles and "owner" in earlier and not others):
                return Label.NAMED if not others or words[place + 1] in ("for", "de", "du") else Label.NONE
            if is_named and roles & {"thing", "named_thing"}:
                return Label.NAMED
            if "number" in roles or word in "#№":
                if others or _names_a_thing(words, place):
                    return Label.NAMED if _names_a_thing(words, place) else Label.NONE
                is_named = True
            elif "thing" in roles and not others:
                is_named = any(roles_of(each) & {"number", "id"} for each in words[:place][-3:])
                return Label.NAMED if is_named else Label.LOOSE if is_apart else Label.THING
            elif word == ":" and is_named and length < 4:  # It may be a room: «Бронь: номер 305».
                break
            elif "verb" in roles or word in ":—–":
                has_verb, is_apart = True, is_apart or word != ":" or "thing" not in earlier
            elif "link" in roles or _is_a_value(words[place - 1] if word == "," else word, length):
                is_apart = True
            elif has_verb and word.isalpha() and others < _MAX_OTHER_WORDS and not is_named:
                others += 1  # "The booking number for your haircut is …"
            else:
                break
        return Label.NONE


def _is_a_value(word: str, length: int) -> bool:
    return len(word) == length and not word.isalpha()


def _last_topic(words: list[str]) -> frozenset[str]:
    """The roles of the last word that names something with an id, unless a word of another subject follows it."""
    for roles in map(roles_of, reversed(words)):
        if roles & {"stop", "thing", "id", "card"}:
            return frozenset() if "stop" in roles else roles
    return frozenset()


def _names_a_thing(words: list[str], place: int) -> bool:
    """Whether the word for "number" at this place goes with a thing: "order number", or "numéro de votre dossier"."""
    after = (each for each in words[place + 1 :] if "link" not in roles_of(each))
    beside = (*words[place - 1 : place], next(after, "") if words[place + 1 : place + 2] != ["for"] else "")
    return any(roles_of(each) & {"thing", "named_thing"} for each in beside)


@cache
def spoken_words() -> dict[str, str]:
    """What each word of a spelled id stands for. A repeat such as "double" is a `*` for each copy that it adds."""
    spoken = {word: str(value) for word, value in number_words().items() if value < 1000}
    spoken |= dict(each.split() for each in listed("letters"))
    for name, meaning in (("zero", "0"), ("sign", ""), ("double", "*"), ("triple", "**")):
        spoken |= dict.fromkeys(listed(name), meaning)
    return spoken


AS_IN = LazyRegex(lambda: rf"(?<=\b[^\W\d_]),? {any_of(listed('as_in'))} [^\W\d_]{{3,12}}\b")
_TOKEN = LazyRegex(r"[^\W_]+")


def spelled(text: str) -> Iterator[str]:
    """The words of a text in lower case, with figures and letters for those that say them: "forty-four" is 44."""
    known, number, copies = spoken_words(), 0, 1
    for word in _TOKEN.re.findall(AS_IN.re.sub("", text).lower()):
        meaning = known.get(word, word)
        value = int(meaning) if word in known and meaning.isdigit() else 0
        if number and word in ("et", "and"):
            continue
        if number and value and (joined := _joined(number, value)):
            number = joined
            continue
        if number:
            yield str(number)
        number = value if copies == 1 else 0
        if meaning.startswith("*"):
            copies += len(meaning)
        elif not number:
            yield meaning * (copies if len(meaning) == 1 else 1)
            copies = 1
    if number:
        yield str(number)


def _joined(number: int, value: int) -> int:
    """The one number that two make when they are said in a row, or 0 if they stay two."""
    last = number % 100
    if value == 100 and number < 10:
        return 100 * number
    if (last, value) == (4, 20):  # This is the French for eighty.
        return number + 76
    room = 100 if not last else 20 if last in (60, 80) else 10 if last % 10 == 0 and last != 10 else 0
    return number + value if value < room or (last in (10, 70, 90) and 7 <= value <= 9) else 0
