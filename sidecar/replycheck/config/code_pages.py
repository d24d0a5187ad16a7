"""Which one-byte code page a file is in. Any bytes decode in most of them, so the text must also make sense."""

import re

# The others are recognised only so that a refusal can name them.
TRUSTED = ("Windows-1252", "Windows-1251")
_WESTERN_PAGES = ("Windows-1252", "Mac Roman", "CP850")
_RUSSIAN_PAGES = ("Windows-1251", "KOI8-R", "CP866", "Mac Cyrillic")

_PUNCTUATION = "\u00a0\u00ad«»‘’“”„–—…•·€£§©®™°№"
_ACCENTED = "àâäçéèêëîïôöùûüÿœæáíóúñãõåøßìò"
_WESTERN_CHARACTERS = frozenset(_ACCENTED + _ACCENTED.upper() + _PUNCTUATION + "¿¡²³½×")
_WESTERN_ONE_LETTER_WORDS = frozenset("àéèóôå")
_RUSSIAN_BY_FREQUENCY = "оеаинтсрвлкмдпуяыьгзбчйхжшюцщэфъё"
_RUSSIAN_CHARACTERS = frozenset(_RUSSIAN_BY_FREQUENCY + _RUSSIAN_BY_FREQUENCY.upper() + _PUNCTUATION)

_ESCAPE = re.compile(r"\\[A-Za-z]")  # the b of `\bword` is not part of the word
_WORD = re.compile(r"[^\W\d_]+")
_SIGN_INSIDE_WORD = re.compile(r"[^\W\d_][‘“”„•£§©®™°][^\W\d_]")
_NOT_WESTERN = re.compile("[a-zß-ÿœ][À-ÖØ-ÞŒŸ]|[À-ÿ]{4}")  # an accented capital inside a word; four accents in a row
_MAC_CYRILLIC_TRACE = re.compile("[а-я][ЮЯ]")  # its ё and я; its other small letters are those of Windows-1251


def identify(data: bytes) -> str:
    """The name of the code page, which is also that of its codec; empty if it is in doubt."""
    rows = b"\n".join(row for row in data.splitlines() if not row.isascii())
    texts = {page: _ESCAPE.sub(" ", rows.decode(page, "replace")) for page in _WESTERN_PAGES + _RUSSIAN_PAGES}
    western = [page for page in _WESTERN_PAGES if _reads_as_western(texts[page])]
    russian = [page for page in _RUSSIAN_PAGES if _reads_as_russian(texts[page])]
    if western and russian and (western[0] in TRUSTED) == (russian[0] in TRUSTED):
        return ""
    if western and (western[0] in TRUSTED or not russian):
        return western[0]
    if "Windows-1251" in russian and "Mac Cyrillic" in russian:
        russian.remove("Windows-1251" if _MAC_CYRILLIC_TRACE.search(texts["Windows-1251"]) else "Mac Cyrillic")
    # Windows-1251 and KOI8-R put the same letters in a different order: only their frequency tells them apart.
    return min(russian, key=lambda page: _rarity(texts[page]), default="")


def _foreign_words(text: str) -> set[str]:
    return {word for word in _WORD.findall(text) if not word.isascii()}


def _is_spelled_with(text: str, characters: frozenset[str]) -> bool:
    return all(map(str.isascii, set(text) - characters)) and not _SIGN_INSIDE_WORD.search(text)


def _reads_as_western(text: str) -> bool:
    """Accented letters stand among plain ones."""
    if not _is_spelled_with(text, _WESTERN_CHARACTERS) or _NOT_WESTERN.search(text):
        return False
    all_accents = {word.lower() for word in _foreign_words(text) if not any(map(str.isascii, word))}
    return all_accents <= _WESTERN_ONE_LETTER_WORDS | {"çà"}


def _reads_as_russian(text: str) -> bool:
    """Words are Cyrillic, but for a look-alike letter or two. French would read as `marchй`."""
    if not _is_spelled_with(text, _RUSSIAN_CHARACTERS):
        return False
    words = _foreign_words(text)
    return any(len(word) > 2 for word in words) and all(map(_is_mostly_cyrillic, words))


def _is_mostly_cyrillic(word: str) -> bool:
    latin = sum(map(str.isascii, word))
    return not latin or len(word) - latin > max(latin, 2)


def _rarity(text: str) -> float:
    """The mean rank of the letters; capitals count as a little rarer."""
    lowered = text.lower()
    counts = [lowered.count(letter) for letter in _RUSSIAN_BY_FREQUENCY]
    capitals = sum(map(text.count, _RUSSIAN_BY_FREQUENCY.upper()))
    return (sum(rank * count for rank, count in enumerate(counts)) + 2 * capitals) / sum(counts)
