"""From what was found to a Verdict, by way of the arbiter."""

from collections.abc import Sequence
from typing import NamedTuple

from replycheck.core.arbiter import Situation, decide
from replycheck.core.checker import Turn
from replycheck.core.checker.turn import Draft
from replycheck.core.context.feedback import feedback
from replycheck.core.languages.admissions import follows_yes_or_no
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Bubble
from replycheck.core.model.findings import Finding, worst
from replycheck.core.model.verdict import BubbleResult, Outcome, Reason, Unchecked, Usage, Verdict, split_failures
from replycheck.core.rewriting.guidance import guidance
from replycheck.core.rewriting.mend import mended_text
from replycheck.engine.judge.checks import level_of

CLEAN = BubbleResult(accepted=True, place=None)
_OUR_FAILURES = frozenset({Reason.RULE_FAILED, Reason.LLM_FAILED, Reason.PROBE_FAILED})


class Progress(NamedTuple):
    """How far a reply has come."""

    corrections_made: int = 0
    refused_in_pass: int = 0
    refused_in_all: int = 0
    mends_critical: bool = False

    def after_refusal(self) -> "Progress":
        return Progress(self.corrections_made, self.refused_in_pass + 1, self.refused_in_all + 1, self.mends_critical)

    def after_correction(self) -> "Progress":
        return self._replace(corrections_made=self.corrections_made + 1, refused_in_pass=0)


class Evidence(NamedTuple):
    findings: Sequence[Finding] = ()
    unchecked: Sequence[Unchecked] = ()
    usage: Sequence[Usage] = ()
    asked_if_ai: bool = False  # A stage found the question.
    bubbles: Sequence[Bubble] = ()  # The findings are about these.


NO_EVIDENCE = Evidence()


def may_withhold(evidence: Evidence) -> bool:
    """Whether a finding acts, or a check failed."""
    return worst(evidence.findings) > Severity.SHADOW or any(
        each.reason in _OUR_FAILURES for each in evidence.unchecked
    )


def hands_off(turn: Turn) -> bool:
    settings = turn.profile.settings
    return turn.asked_if_ai and settings.when_asked_if_ai == "handoff" and settings.enable and not settings.shadow


def conclude(
    turn: Turn, evidence: Evidence, progress: Progress, job_id: str = "", *, whole_reply: bool = True
) -> Verdict:
    settings = turn.profile.settings
    passes = turn.context.max_validation_passes
    passes = settings.max_validation_passes if passes is None else passes
    findings, failures = split_failures(evidence.findings)
    unchecked = (*failures, *evidence.unchecked, *turn.profile.unsupported)
    situation = Situation(
        enabled=settings.enable,
        hand_off=hands_off(turn),
        worst=worst(findings),
        mends_critical=progress.mends_critical,
        too_many_refusals=progress.refused_in_all > settings.max_bubble_refusals,
        pass_left=progress.corrections_made < passes or not whole_reply,  # sending one bubble back uses no pass
        held_by=_held_by(turn, unchecked),
    )
    outcome, reason = decide(situation)
    # A truthful answer to a question that detection missed must not be lost with its draft.
    is_asked = turn.asked_if_ai or (outcome is not Outcome.SEND and _shows_a_question(turn, evidence.bubbles))
    return Verdict(
        outcome,
        reason,
        findings,
        feedback(findings, turn.profile.language, whole_reply=whole_reply) if findings else "",
        unchecked,
        progress.corrections_made,
        progress.refused_in_pass,
        _error_ref(findings) if outcome is Outcome.DROP else "",
        turn.config_revision,
        tuple(evidence.usage),
        job_id,
        guidance(turn, evidence.bubbles, findings, is_asked=is_asked, is_rewrite=progress.corrections_made > 0)
        if worst(findings) > Severity.SHADOW
        else "",
        asked_if_ai=is_asked,
    )


def _error_ref(findings: Sequence[Finding]) -> str:
    critical = dict.fromkeys(each.code for each in findings if each.severity is Severity.CRITICAL)
    return f"AR-530 [{', '.join(critical)}]"


def _held_by(turn: Turn, unchecked: Sequence[Unchecked]) -> Reason:
    """Our own failure to check a code that acts, unless the settings say to send all the same."""
    for code, reason, _ in unchecked:
        if reason in _OUR_FAILURES and _holds(turn, code, reason):
            return reason
    return Reason.UNSPECIFIED


def _holds(turn: Turn, code: Code, reason: Reason) -> bool:
    settings = turn.profile.settings
    if reason is Reason.LLM_FAILED:
        return settings.llm.on_failure == "hold" and level_of(turn, code) > Severity.SHADOW
    holds = reason is Reason.RULE_FAILED or settings.links.on_failure == "hold"
    return holds and turn.profile.active[code] > Severity.SHADOW


def bubble_result(
    draft: Draft, bubble: Bubble, findings: Sequence[Finding], index: int | None, if_refused: Progress, job_id: str
) -> BubbleResult:
    """The answer to the draft's next bubble, with the verdict if it ends the whole reply."""
    turn = draft.turn
    if worst(findings) <= Severity.SHADOW and not hands_off(turn):
        faults, failures = split_failures(findings)
        return BubbleResult(True, index, faults, unchecked=failures)
    evidence = Evidence(findings, bubbles=[bubble])
    verdict = conclude(turn, evidence, if_refused, job_id, whole_reply=False)
    ending = None if verdict.outcome is Outcome.REVISE else verdict
    mended = "" if ending else mended_text(draft, bubble, findings)
    return BubbleResult(
        False, None, verdict.findings, verdict.feedback, ending, verdict.unchecked, verdict.guidance, mended
    )


def check_bubble(turn: Turn, bubble: Bubble) -> BubbleResult:
    """One bubble on its own."""
    is_marked = bubble.cut_off or bubble.goes_on
    findings = turn.draft().check(bubble)[0] if is_marked else turn.check(bubble.text, bubble.media_description)
    if findings or turn.asked_if_ai:
        progress = Progress(turn.context.corrections_made)
        return bubble_result(turn.draft(), bubble, findings, None, progress, turn.job_id)
    return CLEAN


def answers_truthfully(turn: Turn, bubbles: Sequence[Bubble]) -> bool:
    """Whether a bubble tells the person that this is an AI, in answer to any question."""
    return any(turn.conversation.candour(turn.scan(each.text)) for each in bubbles)


def _shows_a_question(turn: Turn, bubbles: Sequence[Bubble]) -> bool:
    """Whether the reply was taken for an answer about being an AI. One that only introduces itself shows nothing."""
    if not answers_truthfully(turn, bubbles):
        return False
    return turn.conversation.question.may_be_about_the_writer or any(follows_yes_or_no(each.text) for each in bubbles)
