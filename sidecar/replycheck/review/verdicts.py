"""From what was found to a Verdict, by way of the arbiter."""

from collections.abc import Sequence
from typing import NamedTuple

from replycheck.arbiter import Situation, decide
from replycheck.checker import Turn
from replycheck.judge.checks import level_of
from replycheck.model.codes import Severity
from replycheck.model.context import Bubble
from replycheck.model.findings import Finding, worst
from replycheck.model.verdict import BubbleResult, Outcome, Reason, Unchecked, Usage, Verdict, split_failures
from replycheck.review.feedback import feedback

_ACCEPTED = BubbleResult(accepted=True, place=None)


class Progress(NamedTuple):
    """How far a reply has come."""

    corrections_made: int = 0
    refused_in_pass: int = 0
    refused_in_all: int = 0
    mends_critical: bool = False

    def after_refusal(self) -> "Progress":
        return self._replace(refused_in_pass=self.refused_in_pass + 1, refused_in_all=self.refused_in_all + 1)

    def after_correction(self) -> "Progress":
        return self._replace(corrections_made=self.corrections_made + 1, refused_in_pass=0)


class Evidence(NamedTuple):
    findings: Sequence[Finding] = ()
    unchecked: Sequence[Unchecked] = ()
    usage: Sequence[Usage] = ()
    asked_if_ai: bool = False  # a stage found the question


def hands_off(turn: Turn) -> bool:
    settings = turn.profile.settings
    return turn.asked_if_ai and settings.when_asked_if_ai == "handoff" and settings.enable


def conclude(
    turn: Turn, evidence: Evidence, progress: Progress, job_id: str = "", *, whole_reply: bool = True
) -> Verdict:
    settings = turn.profile.settings
    passes = turn.context.max_validation_passes
    passes = settings.max_validation_passes if passes is None else passes
    findings, failures = split_failures(evidence.findings)
    unchecked = (*failures, *evidence.unchecked)
    outcome, reason = decide(
        Situation(
            enabled=settings.enable,
            hand_off=hands_off(turn),
            worst=worst(findings),
            mends_critical=progress.mends_critical,
            too_many_refusals=progress.refused_in_all > settings.max_bubble_refusals,
            # Sending one bubble back uses no pass.
            pass_left=progress.corrections_made < passes or not whole_reply,
            held_by=_held_by(turn, unchecked),
        )
    )
    critical = dict.fromkeys(each.code for each in findings if each.severity is Severity.CRITICAL)
    return Verdict(
        outcome=outcome,
        reason=reason,
        findings=findings,
        feedback=feedback(findings, turn.profile.language, whole_reply=whole_reply),
        unchecked=unchecked,
        corrections_made=progress.corrections_made,
        refused_bubbles=progress.refused_in_pass,
        error_ref=f"AR-530 [{', '.join(critical)}]" if outcome is Outcome.DROP else "",
        config_revision=turn.config_revision,
        usage=tuple(evidence.usage),
        job_id=job_id,
    )


def _held_by(turn: Turn, unchecked: Sequence[Unchecked]) -> Reason:
    """Our own failure to check a code that acts, unless the settings say to send all the same."""
    profile = turn.profile
    holds = {
        Reason.RULE_FAILED: True,
        Reason.LLM_FAILED: profile.settings.llm.on_failure == "hold",
        Reason.PROBE_FAILED: profile.settings.links.on_failure == "hold",
    }
    levels = (
        (reason, level_of(turn, code) if reason is Reason.LLM_FAILED else profile.active[code])
        for code, reason, _ in unchecked
    )
    held = (reason for reason, level in levels if holds.get(reason) and level > Severity.SHADOW)
    return next(held, Reason.UNSPECIFIED)


def bubble_result(
    turn: Turn, findings: Sequence[Finding], place: int | None, if_refused: Progress, job_id: str
) -> BubbleResult:
    """The answer to one bubble, with the verdict if it ends the whole reply."""
    if worst(findings) <= Severity.SHADOW and not hands_off(turn):
        faults, failures = split_failures(findings)
        return BubbleResult(True, place, faults, unchecked=failures)
    verdict = conclude(turn, Evidence(findings), if_refused, job_id, whole_reply=False)
    ending = None if verdict.outcome is Outcome.REVISE else verdict
    return BubbleResult(False, None, verdict.findings, verdict.feedback, ending, verdict.unchecked)


def check_bubble(turn: Turn, bubble: Bubble, job_id: str = "") -> BubbleResult:
    """One bubble on its own."""
    findings = turn.check(bubble.text, bubble.media_description)
    if findings or turn.asked_if_ai:
        return bubble_result(turn, findings, None, Progress(turn.context.corrections_made), job_id)
    return _ACCEPTED
