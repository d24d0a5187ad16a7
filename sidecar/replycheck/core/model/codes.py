"""The names of faults, and how hard each one acts."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from enum import IntEnum, StrEnum
from typing import Any

from replycheck.core.model.errors import FieldError, suggest

_NAME = re.compile(r"[^\W_]\w{0,63}")


class Code(StrEnum):
    """The name of a rule. Any name in capitals is one, `Code("REFUND")`; the members are only shorthands."""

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
    UNKNOWN_CONTACT = "UNKNOWN_CONTACT"
    UNKNOWN_AMOUNT = "UNKNOWN_AMOUNT"
    WRONG_AMOUNT = "WRONG_AMOUNT"
    UNKNOWN_ID = "UNKNOWN_ID"
    UNKNOWN_TIME = "UNKNOWN_TIME"
    WRONG_DATE = "WRONG_DATE"
    FALSE_ACTION = "FALSE_ACTION"
    EMPTY_PROMISE = "EMPTY_PROMISE"
    SECRET = "SECRET"
    ARTIFACT = "ARTIFACT"
    WRONG_LANGUAGE = "WRONG_LANGUAGE"
    EMPTY_REPLY = "EMPTY_REPLY"
    BAD_CHAR = "BAD_CHAR"
    AI_ADMIT = "AI_ADMIT"
    HUMAN_CLAIM = "HUMAN_CLAIM"
    SYS_LEAK = "SYS_LEAK"
    REPEAT = "REPEAT"
    ROBOT = "ROBOT"
    PERSONA = "PERSONA"
    UNGROUNDED = "UNGROUNDED"
    NO_FLOW = "NO_FLOW"
    UNCLEAR = "UNCLEAR"

    def __repr__(self) -> str:
        return repr(self.value)

    def __reduce_ex__(self, protocol: object) -> Any:
        return Code, (self.value,)

    @classmethod
    def _missing_(cls, value: object) -> "Code | None":
        if not (isinstance(value, str) and _NAME.fullmatch(value) and value == value.upper()):
            return None
        code = str.__new__(cls, value)
        code._name_ = code._value_ = value
        return code

    @classmethod
    def named(cls, name: str) -> "Code":
        """`no-refund` gives NO_REFUND. Raises ValueError."""
        try:
            return cls(unicodedata.normalize("NFC", code_spelling(name)))
        except ValueError:
            raise ValueError("a code is a name of up to 64 letters, digits, `_` and `-`") from None


ASKED_IF_AI = Code("ASKED_IF_AI")  # no fault, but the judge's question about it has a threshold too


class RubricCode(StrEnum):
    """Faults that only a rubric has. They have no switch."""

    MISSING_MENTION = "MISSING_MENTION"


BUILT_IN_CODES = frozenset((*Code.__members__, *RubricCode.__members__))


class Severity(IntEnum):
    """The numbers are those of the wire; no finding is ever OFF."""

    OFF = 0
    SHADOW = 1
    ERROR = 2
    CRITICAL = 3


def custom_code(named: Code) -> Code:
    """The code of a user's rule. It gives way to a built-in code, which may be newer than the rule."""
    return Code(f"CUSTOM_{named}") if named in BUILT_IN_CODES else named


def require_known(codes: Iterable[Code], known: Collection[Code], *path: str) -> None:
    for code in codes:
        if code not in known:
            raise FieldError((*path, code), f"unknown key; {suggest(code, known)}")


def code_spelling(name: str) -> str:
    """The code that a rule's name or a key spells."""
    return name.strip().upper().replace("-", "_")
