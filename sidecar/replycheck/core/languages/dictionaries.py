"""simplemma's dictionaries, turned round to give the forms of a lemma.

The data comes from Michal Měchura's lemmatization lists (ODbL), Wiktionary through Kaikki, FreeLing, spaCy, UniMorph
and Eleni Metheniti's Wikinflection (CC BY 4.0).
"""

import marshal
import re
import unicodedata
from collections.abc import Iterable, Iterator, Set
from itertools import groupby, islice
from operator import itemgetter

Record = tuple[int, bytes, bytes]  # It has an offset, a form and its lemma, which is enough to resume reading there.
Entries = dict[str, str]  # The forms of each lemma are joined by line breaks, so that there are few objects to free.

_RECORDS_PER_BLOCK = 250
_HEAD_LETTERS = 4
_ACCENTS = re.compile("[\u0300-\u0305\u0307-\u036f]")  # not the breve: й is a letter of its own


def spelling(word: str) -> str:
    """What dictionaries and writers do not agree on is left out."""
    return word.lower().replace("ё", "е").replace("œ", "oe")


def unaccented(text: str) -> str:
    return text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text)).replace("и\u0306", "й")


# Only this stays of a language that has been read: where each block of its file starts, and the first letters of that
# block's words. It is marshalled, since so many small objects would pin the pages of all that was read between them.
_SURVEYS: dict[str, bytes] = {}


class Dictionary:
    """The dictionary of one language. Make one, ask it about all the words at once, and let it go.

    The first in a process reads the whole file, to learn what is where. Later ones read the blocks that they need.
    """

    def __init__(self, language: str, has_accents: bool, words: Iterable[str] = ()) -> None:
        """The first reading keeps the blocks of the `words`, which spares a long list a second one."""
        # The public mapping would build a dict of 1.4 million forms, and hold the GIL whenever it grows.
        from simplemma.strategies.dictionaries import dictionary_factory, frontcode

        self._has_accents = has_accents
        self._data, self._records = dictionary_factory._read_decompressed(language), frontcode._iter_records
        is_reversed, _, start = frontcode._read_header(self._data)
        self._step = -1 if is_reversed else 1
        self._read: dict[int, Entries] = {}  # It is keyed by a block's offset.
        if language not in _SURVEYS:
            _SURVEYS[language] = marshal.dumps([*self._survey(start, {*map(self._head, words)})])
        self._firsts: dict[str, list[Record]] = {}
        for first, heads in marshal.loads(_SURVEYS[language]):
            for head in heads.split("\n"):
                self._firsts.setdefault(head, []).append(first)

    def __contains__(self, lemma: str) -> bool:
        return any(lemma in entries for entries in self._around([lemma]))

    def forms(self, lemma: str) -> set[str]:
        return {form for entries in self._around([lemma]) if lemma in entries for form in entries[lemma].split("\n")}

    def lemmas_of(self, words: Set[str]) -> dict[str, set[str]]:
        """For each of these unaccented spellings, the lemmas that have such a form."""
        found: dict[str, set[str]] = {}
        for entries in self._around(words):
            for lemma, forms in entries.items():
                for word in words & set(self._folded(forms).split("\n")):
                    found.setdefault(word, set()).add(lemma)
        return found

    def _around(self, words: Iterable[str]) -> Iterator[Entries]:
        """The blocks that may hold one of the words, as a form or as a lemma."""
        for first in {first for word in words for first in self._firsts.get(self._head(word), ())}:
            if first[0] not in self._read:
                self._read[first[0]] = self._entries(islice(self._records(self._data, *first), _RECORDS_PER_BLOCK))
            yield self._read[first[0]]

    def _survey(self, start: int, wanted: Set[str]) -> Iterator[tuple[Record, str]]:
        records = self._records(self._data, start)
        while block := [*islice(records, _RECORDS_PER_BLOCK)]:
            entries = self._entries(block)
            heads = {form[:_HEAD_LETTERS] for form in self._folded("\n".join(entries.values())).split("\n")}
            if heads & wanted:
                self._read[block[0][0]] = entries
            yield block[0], "\n".join(heads)

    def _entries(self, records: Iterable[Record]) -> Entries:
        entries: Entries = {}
        step, form_of = self._step, itemgetter(1)
        for stored, group in groupby(records, itemgetter(2)):
            lemma, forms = spelling(stored[::step].decode()), b"\n".join(map(form_of, group))[::step].decode()
            entries[lemma] = f"{entries.get(lemma, lemma)}\n{forms.lower()}"
        return entries

    def _head(self, word: str) -> str:
        return self._folded(word)[:_HEAD_LETTERS]

    def _folded(self, text: str) -> str:
        return unaccented(spelling(text)) if self._has_accents else spelling(text)
