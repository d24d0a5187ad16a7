"""A program's word for no value, where a value should stand: "Your order undefined costs $NaN"."""

import re
from collections.abc import Iterator

from replycheck.core.languages.debris import GAP, any_of, words
from replycheck.core.languages.folders import LANGUAGES
from replycheck.core.languages.patterns.notation import listed
from replycheck.core.rules.artifact.debris import (
    Debris,
    DebrisKind,
    Finder,
    Lazy,
    at_cues,
    before,
    follows_lead,
    is_quoted,
    sentence_around,
    starts_sentence,
    words_in,
)
from replycheck.core.rules.base import Subject

NULL_LITERALS = ("undefined", "NaN", "nan", "null", "NULL", "None", "nil", "Invalid Date")
_CUES = ("undefined", "nan", "null", "none", "nil", "invalid date")
_VOID = Lazy(
    lambda: rf"(?:{'|'.join(map(re.escape, NULL_LITERALS))}) (?![\w(=]|[-.]\w) (?!{GAP}{any_of('after_a_void_word')})"
)
_UNIT = Lazy(r"\s?(?:[€₽%$]|(?:euros?|руб\w*|dollars|USD|EUR|days|minutes|items|points|jours|дн\w+)\b)")
_NOUN = Lazy(r"[ ][A-ZÄÖÜ][a-zäöü]")
_GERMAN = frozenset(listed(LANGUAGES["de"].table("lexicon")["common"]))
_AMOUNTS = frozenset({"balance", "total", "status", "reference"})


def _fills_a_slot(text: str, match: re.Match[str], is_english: bool) -> bool:
    word, (start, end) = match[0], match.span()
    preceding = before(text, start)
    if word == text.strip():
        return word not in ("nan", "nil")
    if preceding[-1:] in ("$", "€", "£", "#", "№") or (_UNIT.re.match(text, end) and word != "nil"):
        return True
    if word in ("nan", "nil") or is_quoted(text, start, end):  # These also mean a grandmother and a score.
        return False
    return _is_out_of_place(text, match, preceding, is_english) and words("void_talk").isdisjoint(
        words_in(preceding)[-4:] + words_in(text[end : end + 24])[:2]
    )


def _is_out_of_place(text: str, match: re.Match[str], preceding: str, is_english: bool) -> bool:
    word, (start, end) = match[0], match.span()
    earlier = preceding.lower().split()
    if "your" in earlier[-5:-2] and earlier[-1] == "is" and (earlier[-2] in words("slots") or earlier[-2] in _AMOUNTS):
        return True
    if starts_sentence(text, start):
        return word != "None" and text[end : end + 1] == ","
    if word == "None" and is_english:  # "Allergies: None" is a good answer, and a capital inside a sentence is not
        is_in_a_title = len(earlier) > 2 and " ".join(preceding.split()[-3:]).istitle()
        return (preceding[-1:].isalpha() or follows_lead(preceding)) and not is_in_a_title
    if preceding[-1:].isalpha() and earlier[-1] in words("before_a_void_word"):
        return word in ("NaN", "Invalid Date") and earlier[-1] in ("is", "of")
    return True


def _is_zero(text: str, match: re.Match[str], language: str) -> bool:
    """Whether it is the German number. After a noun or a sign, as in "Bestellung null", it stands for a value."""
    if match[0] != "null":
        return False
    last = before(text, match.start()).rpartition(" ")[2].strip()
    if not (last.isalpha() and last.islower()) and not _NOUN.re.match(text, match.end()):
        return False
    start, end = sentence_around(text, *match.span())
    return language == "de" or len(_GERMAN.intersection(words_in(text[start:end]))) > 1


def _find(subject: Subject) -> Iterator[Debris]:
    text, is_english = subject.scan.text, subject.profile.language in ("en", "")
    for match in at_cues(_VOID, _CUES, subject.scan):
        if _fills_a_slot(text, match, is_english) and not _is_zero(text, match, subject.profile.language):
            yield Debris(*match.span(), DebrisKind.VOID)


FINDERS = (Finder(_find, _CUES, undecided=r"(?:\S+\s+){1,3}\Z"),)
