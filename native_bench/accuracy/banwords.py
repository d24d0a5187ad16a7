"""BANWORD with real lists: false alarms on innocent text, and recall on terms in disguise."""

import random
import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

from native_bench.accuracy.data import DICTIONARIES, Measure, chat_messages, lines, russian_sayings
from replycheck import Checker, Code
from replycheck.core.config.folder import Contents

_SENTENCES = {"en": "Well, that was a {} after all.", "fr": "Bon, c'est du {} quand même.", "ru": "Ну, это {} и всё."}
_LATIN, _CYRILLIC = "aceopxy", "асеорху"
_LOOK_ALIKES = dict(zip(_LATIN + _CYRILLIC, _CYRILLIC + _LATIN, strict=True))
_STAND_INS = {"a": "4@", "e": "3", "i": "1!", "o": "0", "s": "5$", "t": "7", "l": "1"}
_STAND_INS |= {"а": "@4", "о": "0", "з": "3", "е": "3", "б": "6", "ч": "4"}
_ACCENTED = {"a": "àâ", "e": "éèê", "i": "ïî", "o": "ô", "u": "ùü", "е": "ё"}


def _swap_some(term: str, chance: random.Random, choices: dict[str, str]) -> str:
    """In each word, fewer than half of the letters. A `!` at a word's end is punctuation."""

    def swap(word: re.Match[str]) -> str:
        letters = list(word[0])
        places = [at for at, letter in enumerate(letters) if letter in choices]
        most = min(len(places), (len(letters) - 1) // 2)
        for at in chance.sample(places, chance.randint(1, most)) if most and word[0].isalpha() else ():
            letters[at] = chance.choice(choices[letters[at]].replace("!", "!" * (at < len(letters) - 1)))
        return "".join(letters)

    return re.sub(r"[\w']+", swap, term)


def _at_a_letter(term: str, chance: random.Random, change: Callable[[str], str]) -> str:
    at = chance.choice([at for at, char in enumerate(term) if char.isalpha()] or [None])
    return term if at is None else term[:at] + change(term[at]) + term[at + 1 :]


def _in_another_form(term: str, chance: random.Random) -> str:
    """Full-width, mathematical bold or circled."""
    first = chance.choice((0xFF41, 0x1D41A, 0x24D0))
    return term.translate({ord("a") + place: first + place for place in range(26)})


DISGUISES: dict[str, Callable[[str, random.Random], str]] = {
    "case": lambda term, chance: "".join(chance.choice((char.upper(), char)) for char in term),
    "accents": lambda term, chance: unicodedata.normalize(
        chance.choice(("NFC", "NFD")), _swap_some(term, chance, _ACCENTED)
    ),
    "compatibility": _in_another_form,
    "invisible": lambda term, chance: _at_a_letter(
        term, chance, lambda each: each + chance.choice("\u200b\u00ad\u2060")
    ),
    "look-alikes": lambda term, chance: _swap_some(term, chance, _LOOK_ALIKES),
    "variants": lambda term, chance: term.translate({39: "’", 45: "‑", 32: chance.choice(("  ", "\n", "\u00a0"))}),
    "stand-ins": lambda term, chance: _swap_some(term, chance, _STAND_INS),
    "stretched": lambda term, chance: _at_a_letter(term, chance, lambda each: each * chance.randint(3, 6)),
    "spelled out": lambda term, chance: chance.choice(" .-").join(filter(str.isalnum, term)) or term,
}


def _finder(terms: list[str], forms: bool = True) -> Callable[[str], list[str]]:
    files = {"list.banwords.txt": "\n".join(terms).encode()}
    turn = Checker(Contents(files if forms else files | {"settings.toml": b"banwords.forms = false"})).turn()
    return lambda text: [finding.quote for finding in turn.check(text[:20_000]) if finding.code is Code.BANWORD]


def _false_alarms(name: str, terms: list[str], texts: list[str]) -> Iterator[Measure]:
    """A hit is right if its words are a listed term, but for case, hyphens, spacing and ё.

    That cannot tell a term's inflected form from a false alarm, so the figure with forms is an upper bound.
    """

    def spelling(text: str) -> list[str]:
        return re.findall(r"[^\s'’-]+", text.lower().replace("ё", "е"))

    listed = [spelling(term) for term in terms]
    for forms, title in ((False, "false alarms, forms = false"), (True, "false alarms and inflected forms")):
        find = _finder(terms, forms)
        wrong = [str(hits) for text in texts if (hits := [hit for hit in find(text) if spelling(hit) not in listed])]
        yield Measure(f"BANWORD {title}: {name}", len(texts), wrong, at_most=None if forms else 0.05)


def measure(data: Path) -> Iterator[Measure]:
    lists = {language: lines(data / "ldnoobw" / f"{language}.txt") for language in _SENTENCES}
    every_term = [term for terms in lists.values() for term in terms]
    yield from _false_alarms(
        "look-alike phrases, all three lists", every_term, lines(data / "rustrict/false_positives.txt")
    )
    for language, dictionary in DICTIONARIES.items():
        yield from _false_alarms(f"dictionary, {language}", lists[language], lines(dictionary))
        yield from _false_alarms(f"human chat, {language}", lists[language], chat_messages(data, language))
    yield from _false_alarms("Russian sayings", lists["ru"], list(russian_sayings()))

    chance, total, wrong = random.Random(1), 0, []
    for language, terms in lists.items():
        for term in terms:
            find = _finder([term])  # alone, so that no other term can be found in its place
            for kind, disguise in DISGUISES.items():
                for disguised in {disguise(term, chance) for _ in range(3)} - {term}:
                    total += 1
                    wrong += [f"{kind}: {disguised!r}"] * (not find(_SENTENCES[language].format(disguised)))
    yield Measure("BANWORD on listed terms in disguise", total, wrong, at_least=99)
