"""What becomes of a reply. The enums have the numbers of the wire."""

from collections.abc import Mapping, Sequence
from enum import IntEnum, StrEnum
from operator import attrgetter
from typing import NamedTuple

from replycheck.core.model.codes import Code
from replycheck.core.model.context import Bubble
from replycheck.core.model.findings import Finding

_IS_FAILURE = attrgetter("unchecked")


class Outcome(IntEnum):
    SEND = 1
    REVISE = 2
    DROP = 3
    UNVALIDATED = 4
    HANDOFF = 5


class Reason(IntEnum):
    """Why something was not validated, or not checked."""

    UNSPECIFIED = 0
    OUT_OF_PASSES = 1
    TOO_MANY_REFUSALS = 2
    LLM_OFF = 3
    LLM_FAILED = 4
    PROBE_FAILED = 5
    DISABLED = 6
    SKIPPED = 7
    RULE_FAILED = 8
    INCONCLUSIVE = 9


class How(StrEnum):
    """The step of the loop that gave the reply."""

    WRITTEN = "written"
    MENDED = "mended"
    REWRITTEN = "rewritten"
    PATCHED = "patched"
    FALLBACK = "fallback"


class Unchecked(NamedTuple):
    code: Code
    reason: Reason
    detail: str = ""


def split_failures(findings: Sequence[Finding]) -> tuple[tuple[Finding, ...], tuple[Unchecked, ...]]:
    """The faults, and the rules that could not run."""
    if not any(map(_IS_FAILURE, findings)):
        return tuple(findings), ()
    failed = (Unchecked(Code(each.code), Reason.RULE_FAILED, each.message) for each in findings if each.unchecked)
    return tuple(each for each in findings if not each.unchecked), tuple(dict.fromkeys(failed))


class Usage(NamedTuple):
    purpose: str
    model: str
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0


class Verdict(NamedTuple):
    outcome: Outcome
    reason: Reason
    findings: tuple[Finding, ...]
    feedback: str
    unchecked: tuple[Unchecked, ...]
    corrections_made: int
    refused_bubbles: int
    error_ref: str
    config_revision: str
    usage: tuple[Usage, ...] = ()
    job_id: str = ""
    guidance: str = ""
    mended: tuple[str, ...] = ()
    asked_if_ai: bool = False
    how: How | None = None  # This and the next two are set only by `deliver`.
    bubbles: tuple[Bubble, ...] = ()
    mended_codes: tuple[str, ...] = ()
    continue_prompt: str = ""  # It asks the writer for the rest of a reply whose first sentences were released.


class BubbleResult(NamedTuple):
    accepted: bool
    place: int | None  # its index in the reply, if accepted
    findings: tuple[Finding, ...] = ()
    feedback: str = ""
    verdict: Verdict | None = None  # set only when this bubble ends the whole reply
    unchecked: tuple[Unchecked, ...] = ()
    guidance: str = ""
    mended: str = ""


class LinkState(IntEnum):
    ALIVE = 1
    DEAD = 2
    TIMED_OUT = 3
    WALLED = 4  # the site answered and turned a robot away
    FORBIDDEN = 5  # not a public address: never dialled
    SKIPPED = 6
    UNCHECKED = 7  # our own failure or overload


class LinkResult(NamedTuple):
    url: str
    state: LinkState
    http_status: int = 0
    detail: str = ""  # in our own words, never the site's


class Judgment(NamedTuple):
    findings: tuple[Finding, ...] = ()
    asked_if_ai: bool = False
    unlocated: int = 0  # findings that were ignored because their quote is not in the reply
    usage: tuple[Usage, ...] = ()
    failure: str = ""  # if set, there is no judgment
    refuted: int = 0  # findings that code showed to be wrong
    unchecked: tuple[Unchecked, ...] = ()  # the questions that failed, when others did not
    scores: Mapping[Code, float] = {}  # of every question that was answered
    codes: tuple[Code, ...] = ()  # those that were the judge's at the time
