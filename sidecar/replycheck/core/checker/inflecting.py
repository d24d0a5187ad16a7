"""The further terms that a banword line stands for once its words are inflected."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from os.path import commonprefix
from typing import NamedTuple

from replycheck.core.languages.dictionaries import spelling
from replycheck.core.languages.inflection import Forms, inflectors
from replycheck.core.model.errors import shown
from replycheck.core.text.banwords import Entry, TermLine, read_line

MAX_FORMS_PER_LINE = 2_000  # This applies to each language.
MAX_FORMS_PER_LIST = 200_000
MAX_LINES_PER_LIST = 20_000  # Only inflected lines count.

_SHORTEST_STEM = 3
# Not a word that touches a digit, nor the first half of `l'eau` or `buyer's`.
_WORD = re.compile(r"(?<![^\W_])([^\W\d_]{2,})(?![^\W_]|['’]\w)")
_STRESS = re.compile("(?<=[а-яё])[\u0300\u0301]")

Lookup = Mapping[str, Mapping[str, Forms]]  # It is keyed by language, then by word.


class Expansion(NamedTuple):
    forms: list[TermLine]  # They are in lower case, and the line's own comes first.
    guessed: list[str]  # No dictionary has these words.
    fixed: list[str]  # These words stay as written, since the forms would be too many.

    @property
    def caution(self) -> str:
        words = ", ".join(map(shown, self.fixed))
        return f"has over {MAX_FORMS_PER_LINE:,} forms, so not all those that change {words} are banned; shorten it"


# It has the entries of a line's further forms, the number of its forms, and any caution. The garbage collector stops
# following a plain tuple, and would visit each named one.
_Line = tuple[tuple[Entry, ...], int, str]


class Inflected(NamedTuple):
    lines: dict[str, _Line]
    cautions: list[tuple[str, str]]  # Each is a line, and what to tell its author.

    @property
    def entries(self) -> list[Entry]:
        return [entry for entries, _, _ in self.lines.values() for entry in entries]


def inflect_lists(
    groups: Sequence[Mapping[str, Iterable[str]]], every_term: bool, earlier: Sequence[Mapping[str, Inflected]] = ()
) -> list[dict[str, Inflected]]:
    """Each group has valid lines by source. They are taken together, so that a dictionary is read once.

    `earlier` is what a call with the same `every_term` gave. The lines that it has are not inflected again.
    """

    def chosen(lines: Iterable[str], before: Inflected | None) -> dict[str, TermLine | _Line]:
        """It includes the first line that is sure to be past a limit, which gets the warning."""
        found: dict[str, TermLine | _Line] = {}
        done, forms = before.lines if before else {}, 0
        for line in lines:
            if line not in found and (each := done.get(line) or inflected_term(line, every_term)):
                found[line] = each
                if len(found) > MAX_LINES_PER_LIST or forms >= MAX_FORMS_PER_LIST:
                    break
                forms += 1 if isinstance(each, TermLine) else each[1]
        return found

    lists = [
        {source: chosen(lines, before.get(source)) for source, lines in group.items()}
        for group, before in zip(groups, earlier or [{}] * len(groups), strict=True)
    ]
    every_line = (each for group in lists for lines in group.values() for each in lines.values())
    lookup = look_up(each for each in every_line if isinstance(each, TermLine))
    return [{source: _inflected(source, lines, lookup) for source, lines in group.items()} for group in lists]


def inflected_term(line: str, every_term: bool) -> TermLine | None:
    term = read_line(line) if every_term or "~" in line else None
    if not isinstance(term, TermLine):
        return None
    # A lone allowed word is how one form is taken out of a ban; inflected, it would take them all.
    is_plain = not (term.exact or term.open_start or term.open_end or (term.allowed and " " not in term.body))
    return term if term.inflected or (every_term and is_plain) else None


def look_up(terms: Iterable[TermLine]) -> Lookup:
    words = {word for term in terms for _, word in _words(term, _pieces(term))}
    return {code: inflector.inflect(words) for code, inflector in inflectors().items()} if words else {}


def expand(term: TermLine, lookup: Lookup) -> Expansion:
    """The forms of a term in each language that knows the most of its words."""
    pieces = _pieces(term)
    words = list(_words(term, pieces))
    is_phrase = len(pieces) > 3 or any(map(str.isalnum, "".join(pieces[::2])))
    known = {code: {word for _, word in words if word in each and each[word].is_known} for code, each in lookup.items()}
    max_known = max(map(len, known.values()), default=0)
    plain = term._replace(body="".join(pieces), inflected=False)
    forms, fixed, exact = [plain], list[str](), set[str]()
    for code in (code for code in lookup if len(known[code]) == max_known):
        choices = [[piece] for piece in pieces]
        for index, word in words:
            found = _forms_of(word, code, lookup)
            others = [form for each in found for form in (*each.alone, *each.in_phrase * is_phrase)]
            others = [form for form in others if not _strays(form, word, code, lookup)]
            if not (is_phrase or term.inflected) and any(each.is_gerund for each in found):
                others = [form for form in others if form.startswith(word)]
            choices[index] = _distinct([word, *others], term)
            if not is_phrase:
                exact.update(pieces[0] + form + pieces[-1] for each in found for form in each.exact if form != word)
        forms += _combinations(plain, choices, fixed)
    forms = [form._replace(exact=True) if form.body in exact else form for form in dict.fromkeys(forms)]
    guessed = [word for _, word in words if not any(word in each for each in known.values())]
    return Expansion(forms, guessed, list(dict.fromkeys(fixed)))


def _forms_of(word: str, code: str, lookup: Lookup) -> list[Forms]:
    """A word of another alphabet, such as a brand, inflects in the languages that have that alphabet."""
    found = [lookup[code][word]] if word in lookup[code] else [each[word] for each in lookup.values() if word in each]
    return [each for each in found if each.is_known] or found


def _strays(form: str, word: str, code: str, lookup: Lookup) -> bool:
    """Whether it is an everyday word of another language, where `word` is at home: in English, `mois` gives `moi`."""
    others = (other for other, found in lookup.items() if other != code and word in found and found[word].is_lemma)
    return any(form in inflectors()[other].overrides for other in others)


def _pieces(term: TermLine) -> list[str]:
    """The term split up, with words at the odd indices and what stands between them at the even ones."""
    return _WORD.split(_STRESS.sub("", unicodedata.normalize("NFC", term.body).lower()))


def _words(term: TermLine, pieces: Sequence[str]) -> Iterator[tuple[int, str]]:
    """The whole words with their indices. One that a star makes a part of a word is left out."""
    for index in range(1, len(pieces), 2):
        is_first, is_last = index == 1 and not pieces[0], index == len(pieces) - 2 and not pieces[-1]
        if not (term.open_start and is_first) and not (term.open_end and is_last):
            yield index, pieces[index]


def _distinct(forms: list[str], term: TermLine) -> list[str]:
    firsts: dict[str, str] = {}
    for form in forms:
        firsts.setdefault(form if term.exact or term.allowed else spelling(form), form)
    return list(firsts.values())


def _combinations(term: TermLine, choices: list[list[str]], fixed: list[str]) -> Iterator[TermLine]:
    """Past the limit, the last word becomes its stem with a star. If that is not enough, words go into `fixed`.

    They are taken from the end, since a sentence mostly inflects a phrase's first words. Each still changes alone.
    """

    def is_too_many() -> bool:
        return prod(map(len, choices)) > MAX_FORMS_PER_LINE

    if is_too_many() and choices[-1] == [""] and not (term.allowed or term.exact):
        stem = commonprefix([spelling(form) for form in choices[-2]])  # noqa: RUF071 (no paths)
        if len(stem) >= _SHORTEST_STEM and len(choices[-2]) > 1:
            choices[-2], term = [stem], term._replace(open_end=True)
    written = [each[0] for each in choices]
    for index in reversed(range(len(choices))):
        if len(choices[index]) > 1 and is_too_many():
            fixed.insert(0, written[index])
            before, after = "".join(written[:index]), "".join(written[index + 1 :])
            yield from (term._replace(body=before + form + after) for form in choices[index])
            choices[index] = [written[index]]
    yield from (term._replace(body="".join(each)) for each in product(*choices))


def _inflected(source: str, lines: Mapping[str, TermLine | _Line], lookup: Lookup) -> Inflected:
    done: dict[str, _Line] = {}
    cautions, count = list[tuple[str, str]](), 0
    for line, each in lines.items():
        if count >= MAX_FORMS_PER_LIST or len(done) == MAX_LINES_PER_LIST:
            limit = f"a list has at most {MAX_LINES_PER_LIST:,} inflected lines and {MAX_FORMS_PER_LIST:,} forms"
            cautions.insert(0, (line, f"and the lines after it are not inflected: {limit}; split it"))
            break
        done[line] = _, forms, caution = _line(source, each, lookup) if isinstance(each, TermLine) else each
        count += forms
        if caution:
            cautions.append((line, caution))
    return Inflected(done, cautions)


def _line(source: str, term: TermLine, lookup: Lookup) -> _Line:
    expansion = expand(term, lookup)
    entries = tuple(each for form in expansion.forms[1:] for each in form.terms(source, form_of=term.body))
    is_warned = expansion.fixed and term.inflected  # A plain line did not ask for every form.
    return entries, len(expansion.forms), expansion.caution if is_warned else ""
