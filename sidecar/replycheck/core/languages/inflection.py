"""The forms of a word: those of its dictionary entry, completed or replaced by a language's regular endings.

The language's code must be one that simplemma has a dictionary for. Its [forms] table has these keys:

letters      the alphabet, as a character class; a word with any other letter is not looked up
accents      true if people may leave the accents out when they type a term
overrides    groups of words, separated by commas, that are each other's only forms and no form of any other word
gerund       the ending of a verb's form that is a noun of its own, so that plain `dating` does not ban `date`
auxiliaries  lemmas that an inflected term never leads to, so that `~été` does not ban `est`
paradigms    the regular `endings`, the lemma's first. `stem` is a pattern for the end of the stem. `guessed` applies
             them to words that the dictionary lacks. `participle_of` is the ending of a verb that must exist. An
             ending with `!` is banned even if the dictionary gives that form to another word
"""

import re
import threading
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from replycheck.core.languages.dictionaries import Dictionary, spelling, unaccented
from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.languages.patterns.notation import listed

_MIN_REGULAR_LENGTH = 3  # letters of a word, and of the stem of one that is typed with an ending
_MAX_IRREGULAR_LENGTH = 5
_CACHED_WORDS = 1_000  # of each language, for the inline rubrics that come again
_LOOKING_UP = threading.Lock()  # so that one dictionary is in memory at a time


class Forms(NamedTuple):
    alone: tuple[str, ...]
    in_phrase: tuple[str, ...]  # further ones that would be other words alone: `garanti` for `garantie`
    is_known: bool  # to the dictionary
    exact: tuple[str, ...] = ()  # those that are other words with other accents: `né` and `ne`
    is_lemma: bool = False
    is_gerund: bool = False


class _Draft(NamedTuple):
    sure: set[str]
    regular: set[str]  # dropped if they turn out to be other words
    is_known: bool


class _Paradigm(NamedTuple):
    stem: re.Pattern[str]  # how a stem must end
    endings: list[str]  # the first is the lemma's
    sure: list[str]  # the endings whose form is taken even if the dictionary gives it to another lemma
    infinitive: str  # for a participle, the ending of the verb that must exist
    is_guessed: bool  # whether a word is taken to follow it with no evidence

    def stems(self, word: str) -> Iterator[tuple[str, str]]:
        """The stems of a word, each with its ending."""
        for ending in self.endings:
            if word.endswith(ending) and self.stem.search(stem := word[: len(word) - len(ending)]):
                yield stem, ending

    def forms(self, stem: str) -> set[str]:
        return {stem + ending for ending in self.endings}


class Inflector:
    """The inflection of one language, as its forms.toml describes it."""

    def __init__(self, code: str) -> None:
        table = LANGUAGES[code].table("forms")
        self.code = code
        self.alphabet = re.compile(f"[{table['letters']}]+")
        self._has_accents = table.get("accents", False)
        self._gerund = tuple(listed(table.get("gerund", "")))
        self._auxiliaries = listed(table.get("auxiliaries", ""))
        self.overrides = {word: each.split() for each in listed(table["overrides"]) for word in each.split()}
        self._paradigms = [
            _Paradigm(
                re.compile(f"(?:{each.get('stem', '.')})$"),
                [ending.strip("-!") for ending in each["endings"].split()],
                [ending.strip("-!") for ending in each["endings"].split() if ending.endswith("!")],
                each.get("participle_of", ""),
                each.get("guessed", False),
            )
            for each in table["paradigms"]
        ]
        self._cache: dict[str, Forms] = {}

    def inflect(self, words: Collection[str]) -> dict[str, Forms]:
        """The forms of the lower-case words that are in its alphabet.

        The dictionary is read only for a word that is new.
        """
        remembered = self._cache
        found = {word: Forms(tuple(forms), (), True) for word in words if (forms := self.overrides.get(word))}
        found |= {word: remembered[word] for word in words if word in remembered}
        if new := [word for word in words if word not in found and self.alphabet.fullmatch(word)]:
            with _LOOKING_UP:
                found |= (looked_up := self._look_up(new))
                kept = [*self._cache.items(), *looked_up.items()][-_CACHED_WORDS:]
                self._cache = dict(kept)  # swapped whole, since other threads read it
        return found

    def _look_up(self, words: list[str]) -> dict[str, Forms]:
        dictionary = Dictionary(self.code, self._has_accents, words)
        entries = dictionary.lemmas_of({_key(word) for word in words if not _has_forms(spelling(word), dictionary)})
        drafts = {word: self._draft(word, entries.get(_key(word), set()), dictionary) for word in words}
        doubtful = (each.regular | each.sure if self._has_accents else each.regular for each in drafts.values())
        owners = dictionary.lemmas_of({_key(form) for forms in doubtful for form in forms})

        def spellings(form: str) -> set[str]:
            """The dictionary's words that differ from it in their accents at most."""
            key = _key(form)
            forms = (spelling(each) for lemma in owners.get(key, ()) for each in dictionary.forms(lemma))
            return {each for each in forms if _key(each) == key}

        found = {}
        for word, (sure, regular, is_known) in drafts.items():
            alone = self._tidy(sure | {form for form in regular if form not in spellings(form)})
            in_phrase = self._tidy({*(regular if is_known else ()), *self._participles(word, dictionary)} - {*alone})
            exact = tuple(form for form in alone if self._has_accents and spellings(form) - {*alone})
            is_gerund = word.endswith(self._gerund) and not _has_forms(word, dictionary)  # `sing` is none.
            found[word] = Forms(alone, in_phrase, is_known, exact, spelling(word) in dictionary, is_gerund)
        return found

    def _draft(self, word: str, candidates: set[str], dictionary: Dictionary) -> _Draft:
        lemmas = self._lemmas(spelling(word), candidates, dictionary)
        lemmas = [each for each in lemmas if each not in self.overrides]  # `mois` is no form of `moi`
        sure, regular = {word}, set() if lemmas else self._guess(word)
        for lemma in lemmas:
            if lemma != spelling(word) and lemma in self._auxiliaries:  # `été` and `avions` are meant as nouns
                regular |= self._guess(word, as_lemma=True)
            elif _key(lemma)[0] != _key(word)[0]:  # `best` is not meant to ban `good`
                sure |= {form for form in dictionary.forms(lemma) if form[:1] == word[0]}
            else:
                sure |= _without_a_stray(lemma, dictionary.forms(lemma))
                if followed := self._paradigm_of(lemma, dictionary):
                    paradigm, stem = followed
                    sure |= {stem + ending for ending in paradigm.sure}
                    regular |= paradigm.forms(stem)
        return _Draft(sure, regular - sure, bool(lemmas))

    def _lemmas(self, word: str, candidates: set[str], dictionary: Dictionary) -> list[str]:
        """A word's own entry comes first, then one that has it with its accents, then one that has it with others."""
        if _has_forms(word, dictionary):
            return [word]
        return [each for each in candidates if word in map(spelling, dictionary.forms(each))] or [*candidates]

    def _paradigm_of(self, lemma: str, dictionary: Dictionary) -> tuple[_Paradigm, str] | None:
        """The paradigm of a lemma, with its stem.

        The dictionary gives a form to one lemma only, so `solde` lacks `soldes`, a verb's.
        """
        known = set(map(spelling, dictionary.forms(lemma)))
        best, best_score = None, (0, 0)
        for paradigm in self._paradigms if len(lemma) >= _MIN_REGULAR_LENGTH else ():
            for stem in (stem for stem, ending in paradigm.stems(lemma) if ending == paradigm.endings[0]):
                if paradigm.infinitive:
                    if stem + paradigm.infinitive in dictionary:
                        return paradigm, stem
                    continue
                forms = paradigm.forms(stem)
                held = len(forms & known)
                is_likely = 2 * held > len(forms) or (len(known) == 1 and len(forms) == 2)
                if is_likely and (score := (held, -len(forms))) > best_score:
                    best, best_score = (paradigm, stem), score
        return best

    def _participles(self, word: str, dictionary: Dictionary) -> set[str]:
        return {
            form
            for paradigm in self._paradigms
            for stem, _ in paradigm.stems(word)
            if paradigm.infinitive and stem + paradigm.infinitive in dictionary
            for form in paradigm.forms(stem)
        }

    def _guess(self, word: str, as_lemma: bool = False) -> set[str]:
        """The forms of an unknown word, by the longest ending of a lemma that it has, and by the longest ending of any
        form.
        """
        word = word.replace("ё", "е")
        readings = [
            (ending == paradigm.endings[0], len(ending), paradigm.forms(stem))
            for paradigm in self._paradigms
            if paradigm.is_guessed and len(word) >= _MIN_REGULAR_LENGTH
            for stem, ending in paradigm.stems(word)
            if ending == paradigm.endings[0] or (len(stem) >= _MIN_REGULAR_LENGTH and not as_lemma)
        ]
        longest = dict(sorted((is_lemma, length) for is_lemma, length, _ in readings))
        longest[False] = longest.get(False, 0) - 1  # its first letter may be the stem's: `кэшбэк-ами`, `скид-ками`
        return {form for is_lemma, length, forms in readings if length >= longest[is_lemma] for form in forms}

    def _tidy(self, forms: set[str]) -> tuple[str, ...]:
        """The forms without abbreviations, clitics and stray prepositions. An allow line needs ё spelled both ways."""
        words = {form for form in forms if len(form) > 1 and self.alphabet.fullmatch(form)}
        return tuple(sorted({*words, *map(spelling, words)} - self.overrides.keys()))


def _has_forms(word: str, dictionary: Dictionary) -> bool:
    return len(dictionary.forms(word)) > 1


def _without_a_stray(lemma: str, forms: set[str]) -> set[str]:
    """One long form unlike all the others is the rest of an idiom, as `блошиный` is under `рынок`; `went` is short."""
    unlike = {form for form in forms if _key(form[:1]) != _key(lemma[:1])}
    return (
        forms - unlike if len(set(map(spelling, unlike))) == 1 and len(min(unlike)) > _MAX_IRREGULAR_LENGTH else forms
    )


def _key(word: str) -> str:
    return unaccented(spelling(word))


@cache
def inflectors() -> Mapping[str, Inflector]:
    return {code: Inflector(code) for code, language in LANGUAGES.items() if language.table("forms")}
