"""The faults that replycheck knows, and how hard each one acts."""

from collections.abc import Mapping
from enum import IntEnum, StrEnum
from types import MappingProxyType


class Code(StrEnum):
    BANWORD = "BANWORD"
    QUOTA_EMOJI = "QUOTA_EMOJI"
    QUOTA_QUESTION = "QUOTA_QUESTION"
    QUOTA_INTERJECTION = "QUOTA_INTERJECTION"
    QUOTA_ABBREVIATION = "QUOTA_ABBREVIATION"
    LENGTH_TOO_SHORT = "LENGTH_TOO_SHORT"
    LENGTH_TOO_LONG = "LENGTH_TOO_LONG"
    ALT_LEAK = "ALT_LEAK"
    FOREIGN_WORD = "FOREIGN_WORD"
    UNKNOWN_LINK = "UNKNOWN_LINK"
    INVALID_LINK = "INVALID_LINK"
    EMPTY_REPLY = "EMPTY_REPLY"
    BAD_CHAR = "BAD_CHAR"
    AI_ADMIT = "AI_ADMIT"
    HUMAN_CLAIM = "HUMAN_CLAIM"
    SYS_LEAK = "SYS_LEAK"
    REPEAT = "REPEAT"
    ROBOT = "ROBOT"
    PERSONA = "PERSONA"
    NO_FLOW = "NO_FLOW"
    UNCLEAR = "UNCLEAR"

    def __repr__(self) -> str:
        return repr(self.value)


class RubricCode(StrEnum):
    """Faults that only a rubric has. They have no switch."""

    MISSING_MENTION = "MISSING_MENTION"


class Severity(IntEnum):
    """The numbers are those of the wire; no finding is ever OFF."""

    OFF = 0
    SHADOW = 1
    ERROR = 2
    CRITICAL = 3


# A code added after a release goes in as SHADOW, so that an upgrade refuses nothing new.
DEFAULT_SEVERITIES: Mapping[Code, Severity] = MappingProxyType(
    dict.fromkeys(Code, Severity.ERROR) | {Code.AI_ADMIT: Severity.CRITICAL}
)
