"""Names that the native scanner and its Python callers share."""

from enum import IntEnum
from typing import NamedTuple


class Counter(IntEnum):
    """What a scan counts. The same order as in scan.pxi."""

    EMOJI = 0
    QUESTIONS = 1
    INTERJECTIONS = 2
    ABBREVIATIONS = 3
    COMMAS = 4
    WORDS = 5
    LINKS = 6
    TOKENS = 7  # anything visible
    CHARACTERS = 8
    INVISIBLES = 9


class LinkKind(IntEnum):
    WEB = 0
    EMAIL = 1


class Link(NamedTuple):
    start: int
    end: int
    host_start: int
    host_end: int
    kind: LinkKind
