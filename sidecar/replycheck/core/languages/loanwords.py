"""Which Latin words a text in another script may keep."""

from functools import cache

from replycheck.core.languages.folders import COMMON_WORDS, LANGUAGES, words_of_all
from replycheck.core.languages.patterns.notation import folded

LOANWORDS = frozenset(words_of_all("lexicon", "loanwords"))
_ADVERB_ENDINGS = ("ally", "ely", "tly", "fully", "usly", "inly")


@cache
def _everyday_words() -> frozenset[str]:
    telltales = (word for each in LANGUAGES.values() for word in each.table("telltales").get("words", "").split())
    courtesies = (word for name in ("greetings", "farewells", "wishes") for word in words_of_all("courtesies", name))
    return COMMON_WORDS.union(telltales, courtesies, words_of_all("lexicon", "no_brands"))


def is_an_everyday_word(word: str) -> bool:
    """Whether a word is too common to be taken for a brand."""
    return (word := folded(word)) in _everyday_words() or word.endswith(_ADVERB_ENDINGS)
