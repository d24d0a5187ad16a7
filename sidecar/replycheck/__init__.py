"""The last reader of an LLM agent's reply.

`Checker` runs the local checks, `replycheck.local` runs everything in-process, and `replycheck.client` calls a sidecar.
"""

from typing import TYPE_CHECKING

from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Bubble, Message, Role, ToolCall
from replycheck.core.model.errors import (
    ConfigError,
    InvalidInputError,
    NotFoundError,
    PreconditionError,
    ReplycheckError,
)
from replycheck.core.model.findings import Finding, Span
from replycheck.core.model.persona import Length, Persona, Quota
from replycheck.core.model.rubric import LlmRole, Rubric
from replycheck.core.model.verdict import LinkState, Outcome, Reason

if TYPE_CHECKING:
    from replycheck.core.checker import Checker, Turn
    from replycheck.core.rules.kinds.functions import rule

__all__ = [
    "Bubble",
    "Checker",
    "Code",
    "ConfigError",
    "Finding",
    "InvalidInputError",
    "Length",
    "LinkState",
    "LlmRole",
    "Message",
    "NotFoundError",
    "Outcome",
    "Persona",
    "PreconditionError",
    "Quota",
    "Reason",
    "ReplycheckError",
    "Role",
    "Rubric",
    "Severity",
    "Span",
    "ToolCall",
    "Turn",
    "rule",
]


def __getattr__(name: str) -> object:
    # A program that only uses the client never loads the tables and the rules.
    if name in ("Checker", "Turn"):
        from replycheck.core import checker

        return getattr(checker, name)
    if name == "rule":
        from replycheck.core.rules.kinds.functions import rule

        return rule
    raise AttributeError(f"module 'replycheck' has no attribute {name!r}")
