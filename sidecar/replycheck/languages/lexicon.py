"""The interjections and chat abbreviations that quotas count."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from replycheck.model.errors import FieldError
from replycheck.model.persona import Persona
from replycheck.text import Counter, PhraseTable

_LAUGHTER = {
    "en": ("ha", "he", "hi", "ho"),
    "fr": ("ha", "he", "hé", "hi", "ho"),
    "ru": ("ха", "хе", "хи", "хо"),
}
_LONGEST_LAUGH = 12
_KINDS = {"interjections": Counter.INTERJECTIONS, "abbreviations": Counter.ABBREVIATIONS}


def _listed(language: str, kind: str) -> Iterator[str]:
    text = files(__package__).joinpath("lexicons", f"{language}.{kind}.txt").read_text(encoding="utf-8")
    for line in text.splitlines():
        if not line.startswith("#"):
            yield from line.split(", ")


def _laughs(language: str) -> Iterator[str]:
    for syllable in _LAUGHTER[language]:
        breath, vowel = syllable[0], syllable[1]
        for times in range(2, _LONGEST_LAUGH + 1):
            laugh = syllable * times
            yield from (
                laugh,
                laugh + breath,
                vowel + laugh,
                vowel + laugh + breath,
                (vowel + breath) * times,
            )
            yield "-".join([syllable] * times)
        if language != "en" or syllable != "hi":  # "hi hi" greets
            yield from (" ".join([syllable] * times) for times in range(2, 6))


@cache
def _built_in(language: str) -> PhraseTable:
    table = PhraseTable()
    for each in [language] if language else _LAUGHTER:
        for kind, counter in _KINDS.items():
            for phrase in _listed(each, kind):
                table.add_counted(phrase, counter)
        for laugh in _laughs(each):
            table.add_counted(laugh, Counter.INTERJECTIONS)
    return table


def lexicon_of(persona: Persona) -> PhraseTable:
    """That of the persona's language, or all three if it is another one, with the persona's extras."""
    language = persona.primary_language
    table = _built_in(language if language in _LAUGHTER else "")
    if persona.extra_interjections or persona.extra_abbreviations:
        table = table.copy()
        for kind, counter in _KINDS.items():
            for phrase in getattr(persona, f"extra_{kind}"):
                try:
                    table.add_counted(phrase, counter)
                except ValueError as error:
                    raise FieldError(f"extra_{kind}", str(error)[-120:]) from None
    return table
