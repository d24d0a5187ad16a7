"""Text from bytes, as editors and spreadsheets save it. A doubtful file is refused, never misread."""

import codecs
import re
from typing import NamedTuple

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF8, "UTF-8"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
)
_LINE_BREAK = re.compile("\r\n?")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
_WORD = re.compile(r"[^\W\d_]+")
_RUSSIAN_WORD = re.compile("[А-ЯЁ]?[а-яё]+|[А-ЯЁ]+")
_WESTERN_LETTERS = frozenset("àâäçéèêëîïôöùûüÿœæáíóúñãõåøßìò")
_UTF8_SEQUENCE = re.compile(rb"[\xc3\xd0\xd1][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")


class Decoded(NamedTuple):
    text: str  # every line ends in \n
    guessed: str = ""  # the encoding, if the file did not say and it is not UTF-8


class UndecodableError(ValueError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def decode(data: bytes) -> Decoded:
    text, guessed = _decode(data)
    # Files that were joined with `cat` have a mark in the middle; DOS editors end on Ctrl-Z.
    text = _LINE_BREAK.sub("\n", text.replace("\ufeff", "").rstrip("\x1a"))
    if control := _CONTROL.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise UndecodableError(line, f"control character U+{ord(control[0]):04X}; save the file as UTF-8 text")
    return Decoded(text, guessed)


def _decode(data: bytes) -> tuple[str, str]:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return _strictly(data, encoding), ""
    # In UTF-16, the high byte of a Latin or Russian letter is 0 or 4, which no text file holds otherwise.
    even, odd = (half.count(0) + half.count(4) for half in (data[0::2], data[1::2]))
    if max(even, odd) > len(data) / 4:
        encoding = "UTF-16-LE" if odd > even else "UTF-16-BE"
        return _strictly(data, encoding), encoding
    try:
        return data.decode(), ""
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    if any(_UTF8_SEQUENCE.search(row) and _is_utf8(row) for row in data.splitlines()):
        raise UndecodableError(line, "this line is not UTF-8, though others are; save the whole file as UTF-8")
    western, russian = data.decode("cp1252", "replace"), data.decode("cp1251", "replace")
    if _reads_as_western(western) != _reads_as_russian(russian):
        return (western, "Windows-1252") if _reads_as_western(western) else (russian, "Windows-1251")
    raise UndecodableError(line, "not UTF-8, and not clearly Windows-1252 or Windows-1251; save it as UTF-8")


def _strictly(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise UndecodableError(line, f"broken {encoding}; save the file as UTF-8") from None


def _is_utf8(row: bytes) -> bool:
    return row.decode(errors="ignore").encode() == row


def _foreign_words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text) if not word.isascii()]


def _reads_as_western(text: str) -> bool:
    """Accented letters stand among plain ones."""
    words = _foreign_words(text)
    letters = {letter for word in words for letter in word.lower() if not letter.isascii()}
    all_accents = [word for word in words if not any(map(str.isascii, word))]
    return "\ufffd" not in text and letters <= _WESTERN_LETTERS and all(len(word) < 2 for word in all_accents)


def _reads_as_russian(text: str) -> bool:
    """Whole words are Cyrillic, but for a few disguised ones. KOI8-R would read as capitals."""
    words = _foreign_words(text)
    russian = [word for word in words if _RUSSIAN_WORD.fullmatch(word)]
    is_mostly_russian = len(russian) > 0.8 * len(words)
    return "\ufffd" not in text and is_mostly_russian and any(word[1:].islower() for word in russian)
