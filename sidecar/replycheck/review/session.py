"""One reply, through all its correction passes."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from time import perf_counter
from typing import Self

from replycheck.checker import Turn
from replycheck.judge import judged_codes
from replycheck.model import limits
from replycheck.model.codes import Code, Severity
from replycheck.model.context import Bubble
from replycheck.model.findings import Finding
from replycheck.model.trace import Event
from replycheck.model.verdict import BubbleResult, Judgment, LinkResult, Outcome, Reason, Unchecked, Verdict
from replycheck.review.links import ReplyLinks
from replycheck.review.resources import SharedResources
from replycheck.review.verdicts import Evidence, Progress, conclude, hands_off, refusal
from replycheck.rules.empty_reply import NO_BUBBLE
from replycheck.telemetry.recorder import Job
from replycheck.text import Scan

Listener = Callable[[LinkResult | Judgment], Awaitable[None]]


async def validate(resources: SharedResources, turn: Turn, bubbles: Sequence[Bubble], job_id: str = "") -> Verdict:
    """One full pass over a finished reply."""
    with Session(resources, turn, resources.job("Validate", turn, job_id)) as session:
        session.take(bubbles, mends_critical=True)
        return await session.finish()


class Session:
    """Use it in a `with` block, which stops the probes of an abandoned reply."""

    def __init__(self, resources: SharedResources, turn: Turn, job: Job) -> None:
        self.turn = turn
        self.job = job
        self._resources = resources
        self._observe = resources.recorder.metrics.bubble_seconds.observe
        self._links = ReplyLinks(resources, turn.profile, self._record)
        self._progress = Progress(turn.context.corrections_made)
        self._check_anew(())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._links.clear()
        del self._links  # it points back here, and the cycle would keep the context until a full collection

    def opening_verdict(self) -> Verdict | None:
        """Set if the reply ends before its first bubble."""
        return self._conclude(Evidence(), perf_counter()) if self._hands_off else None

    def add_clean(self, bubble: Bubble, scan: Scan, seconds: float) -> None:
        """In place of `offer`, for a bubble without media that `draft.clean_scan` has passed."""
        self._observe(seconds)
        self.draft.add(scan)
        self._add(bubble, scan)

    def offer(self, bubble: Bubble) -> BubbleResult:
        """A bubble of a Review. If refused, it is no part of the reply."""
        started, index = perf_counter(), len(self.bubbles)
        limits.require_at_most(index + 1, limits.BUBBLES_PER_REPLY, "bubbles in the reply")
        accepted, findings, scan = self.draft.offer(bubble, index)
        self._observe(perf_counter() - started)
        if accepted and not self._hands_off:
            self._add(bubble, scan)
            if not findings:
                return BubbleResult(True, index)
            self._findings += findings
            result, so_far = BubbleResult(True, index, tuple(findings)), self.bubbles
        else:
            self._progress = self._progress.after_refusal()
            result, so_far = refusal(self.turn, findings, self._progress, self.job.id), [*self.bubbles, bubble]
        self._record(result, perf_counter() - started, so_far)
        return result

    def take(self, bubbles: Sequence[Bubble], *, mends_critical: bool = False) -> None:
        """Make these the reply, faulty or not, as Validate does."""
        limits.require_at_most(len(bubbles), limits.BUBBLES_PER_REPLY, "bubbles in the reply")
        self._progress = self._progress._replace(mends_critical=mends_critical)
        self._check_anew(bubbles)

    def amend(self, turn: Turn) -> None:
        """Go on with a longer context. What was accepted is checked again, and any fault shows at finish."""
        self.turn = turn
        self._check_anew(self.bubbles)

    async def finish(self, listener: Listener | None = None) -> Verdict:
        """The probes and the judge, side by side. `listener` hears of each as it is known."""
        started, profile = perf_counter(), self.turn.profile
        if not profile.settings.enable:
            evidence = Evidence(unchecked=profile.disabled)
        elif not self.bubbles:
            severity = profile.active.get(Code.EMPTY_REPLY)
            message = NO_BUBBLE.say(profile.language)
            evidence = Evidence([Finding(Code.EMPTY_REPLY, severity, message)] if severity else [])
        elif conclude(self.turn, Evidence(self._findings), self._progress).outcome in (Outcome.DROP, Outcome.HANDOFF):
            skipped = [*judged_codes(self.turn), *[Code.INVALID_LINK][: len(self._links.probes())]]
            evidence = Evidence(self._findings, [Unchecked(code, Reason.SKIPPED) for code in skipped])
        else:
            evidence = self._weigh(await self._gather(listener))
        verdict = self._conclude(evidence, started)
        self._links.clear()
        if verdict.outcome is Outcome.REVISE:
            self._progress = self._progress.after_correction()
            self._check_anew(())
        return verdict

    async def _gather(self, listener: Listener | None) -> Judgment | None:
        """None if the judge is off."""
        settings = self.turn.profile.settings
        has_a_question = judged_codes(self.turn) or settings.when_asked_if_ai == "handoff"
        judging = asyncio.create_task(self._judge()) if settings.uses_judge and has_a_question else None
        tasks: list[Awaitable[LinkResult | Judgment]] = [*self._links.probes(), *([judging] if judging else [])]
        try:
            for next_known in asyncio.as_completed(tasks):
                event = await next_known
                # A failed judgment has no findings, and must not be taken for a clean one.
                if listener and not (isinstance(event, Judgment) and event.failure):
                    await listener(event)
            return judging.result() if judging else None
        finally:
            if judging:
                judging.cancel()

    async def _judge(self) -> Judgment:
        started = perf_counter()
        judgment = await self._resources.judge(self.turn, self.bubbles)
        self._record(judgment, perf_counter() - started)
        return judgment

    def _weigh(self, judgment: Judgment | None) -> Evidence:
        if judgment and judgment.asked_if_ai and not self.turn.asked_if_ai:
            # Detection missed the question, so the local rules were applied as if no one had asked.
            self.amend(self.turn.with_context(replace(self.turn.context, asked_if_ai=True)))
        profile = self.turn.profile
        findings = [*self._findings, *self._links.findings()]
        unchecked = self._links.unchecked()
        if judgment is None:
            unchecked += [Unchecked(code, Reason.LLM_OFF) for code in judged_codes(self.turn)]
        elif judgment.failure:
            unchecked += [Unchecked(code, Reason.LLM_FAILED, judgment.failure) for code in judged_codes(self.turn)]
        else:
            findings += [new for new in judgment.findings if not any(_same_fault(new, old) for old in self._findings)]
        holds = {
            Reason.LLM_FAILED: profile.settings.llm.on_failure == "hold",
            Reason.PROBE_FAILED: profile.settings.links.on_failure == "hold",
        }
        held = (reason for code, reason, _ in unchecked if holds.get(reason) and profile.active[code] > Severity.SHADOW)
        findings.sort(key=lambda finding: finding.bubble or 0)
        return Evidence(findings, unchecked, judgment.usage if judgment else (), next(held, Reason.UNSPECIFIED))

    def _add(self, bubble: Bubble, scan: Scan) -> None:
        self._links.add(len(self.bubbles), scan)
        self.bubbles.append(bubble)

    def _conclude(self, evidence: Evidence, started: float) -> Verdict:
        verdict = conclude(self.turn, evidence, self._progress, self.job.id)
        self._record(verdict, perf_counter() - started, self.bubbles)
        return verdict

    def _record(self, event: Event, seconds: float, bubbles: Sequence[Bubble] | None = None) -> None:
        self.job.record(event, seconds, self.turn.context, self._progress.corrections_made, bubbles)

    def _check_anew(self, bubbles: Sequence[Bubble]) -> None:
        self._hands_off = hands_off(self.turn)
        self.draft = self.turn.draft()
        self.bubbles: list[Bubble] = []
        self._findings: list[Finding] = []
        self._links.forget_places()
        for index, bubble in enumerate(bubbles):
            _, findings, scan = self.draft.offer(bubble, index)
            self._findings += findings
            self._add(bubble, scan)


def _same_fault(one: Finding, other: Finding) -> bool:
    if (one.code, one.bubble) != (other.code, other.bubble) or not (one.span and other.span):
        return False
    return one.span.start < other.span.end and other.span.start < one.span.end
