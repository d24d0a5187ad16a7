"""Text from bytes, as editors and spreadsheets save it. A one-byte encoding is a guess, which comes with a warning."""

import codecs
import re
from typing import NamedTuple

from replycheck.config import code_pages

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF8, "UTF-8"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
)
_LINE_BREAK = re.compile("\r\n?")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
_NUL = re.compile("\x00")
_UTF8_SEQUENCE = re.compile(rb"[\xc3\xd0\xd1][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f")


class Decoded(NamedTuple):
    text: str  # every line ends in \n
    guessed: str = ""  # the encoding, if the file did not say and it is not UTF-8


class UndecodableError(ValueError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def decode(data: bytes, *, allow_controls: bool = False) -> Decoded:
    """NUL is refused even with `allow_controls`: it is the trace of a wrong encoding."""
    text, guessed = _decode(data)
    # Files that were joined with `cat` have a mark in the middle; DOS editors end on Ctrl-Z.
    text = _LINE_BREAK.sub("\n", text.replace("\ufeff", "").rstrip("\x1a"))
    if control := (_NUL if allow_controls else _CONTROL).search(text):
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
        line = len(data[: error.start + 1].splitlines())
    if any(_UTF8_SEQUENCE.search(row) and _is_utf8(row) for row in data.splitlines()):
        raise UndecodableError(line, "this line is not UTF-8, though others are; save the whole file as UTF-8")
    encoding = code_pages.identify(data)
    if encoding in code_pages.TRUSTED:
        return data.decode(encoding), encoding
    doubt = f"it looks like {encoding}" if encoding else "not clearly Windows-1252 or Windows-1251"
    raise UndecodableError(line, f"not UTF-8, and {doubt}; save it as UTF-8")


def _strictly(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise UndecodableError(line, f"broken {encoding}; save the file as UTF-8") from None


def _is_utf8(row: bytes) -> bool:
    return row.decode(errors="ignore").encode() == row
