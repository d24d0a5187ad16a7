"""Text from the bytes of a file, as editors and spreadsheets save it."""

import re
from typing import NamedTuple

from replycheck.core.model.errors import shown

# Each further candidate makes chardet wrong on more lists. With KOI8-R, it misreads most Windows-1251 in capitals.
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252 cp1251 cp866".split()
_LINE_BREAK = re.compile("\r\n?")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
_NUL = re.compile("\x00")
_NON_ASCII_WORD = re.compile(r"(?<!\S)\S{0,40}?[^\0-\x7f]\S{0,40}")


class Decoded(NamedTuple):
    text: str  # Every line ends in \n.
    warning: str = ""  # A one-byte encoding is a guess, which the file's owner should check.


class UndecodableError(ValueError):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def decode(data: bytes, *, allow_controls: bool = False) -> Decoded:
    """The text of a file. NUL is refused even with `allow_controls`: it is the trace of a wrong encoding."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise UndecodableError(line, f"not valid {encoding.upper()}; save the file as UTF-8") from None
    # Files that were joined with `cat` have a mark in the middle; DOS editors end on Ctrl-Z.
    text = _LINE_BREAK.sub("\n", text.replace("\ufeff", "").rstrip("\x1a"))
    if control := (_NUL if allow_controls else _CONTROL).search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise UndecodableError(line, f"control character U+{ord(control[0]):04X}; save the file as UTF-8 text")
    if encoding.upper().startswith("UTF"):
        return Decoded(text)
    example = f", which gives {shown(word[0])}" if (word := _NON_ASCII_WORD.search(text)) else ""
    return Decoded(text, f"read as {encoding}{example}; UTF-8 would leave no doubt")


def encoding_of(data: bytes) -> str:
    # chardet loads 25 MB of models at its first call, which a folder in UTF-8 should not pay for.
    if b"\0" not in data and data.decode(errors="ignore").encode() == data:
        return "UTF-8"
    import chardet

    detected = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data), no_match_encoding=None)
    return detected["encoding"] or "UTF-8"
