"""One reply, through all its correction passes."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple, Self

from replycheck.core.checker import Turn
from replycheck.core.checker.stream import Stream
from replycheck.core.model import limits
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Bubble, Context
from replycheck.core.model.errors import PreconditionError
from replycheck.core.model.findings import Finding
from replycheck.core.model.trace import Event
from replycheck.core.model.verdict import BubbleResult, Judgment, Outcome, Reason, Unchecked, Usage, Verdict
from replycheck.core.rewriting.mend import Mended, may_be_mended, mend_reply
from replycheck.core.rules.empty_reply import NO_BUBBLE
from replycheck.core.text import Scan
from replycheck.engine import offload
from replycheck.engine.budget import reply_bytes
from replycheck.engine.judge.stage import JudgeStage
from replycheck.engine.links.stage import LinkStage
from replycheck.engine.stage import StageEvent
from replycheck.engine.telemetry.recorder import Job
from replycheck.engine.verdicts import (
    Evidence,
    Progress,
    bubble_result,
    conclude,
    hands_off,
    may_withhold,
)

if TYPE_CHECKING:
    from replycheck.engine.engine import Engine

Listener = Callable[[StageEvent], Awaitable[None]]

_CANCELLED = "an `amend` or a `finish` was cancelled midway; call either again before the next bubble"


class Checked(NamedTuple):
    """A bubble of a Review that has its answer, and is not yet committed."""

    result: BubbleResult
    bubble: Bubble
    scan: Scan
    findings: list[Finding]
    seconds: float


class Session:
    """The bubbles and findings of one reply, and its stages. Use it in a `with` block."""

    def __init__(self, engine: "Engine", turn: Turn, job: Job) -> None:
        self.turn = turn
        self.job = job
        self._engine = engine
        self._observe = engine.recorder.metrics.bubble_seconds.observe
        self._stages = [stage(engine, self._record) for stage in (LinkStage, JudgeStage)]
        self._progress = Progress(turn.context.corrections_made)
        self._was_interrupted = False
        self._begin()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cancel_stages()
        self._stages = []  # They point back here, and the cycle would keep the context until a full collection.

    def opening_verdict(self) -> Verdict | None:
        """Set if the reply ends before its first bubble."""
        if not self._hands_off:
            return None
        started, verdict = perf_counter(), conclude(self.turn, Evidence(), self._progress, self.job.id)
        self._record(verdict, perf_counter() - started, [])
        return verdict

    def check(self, bubble: Bubble) -> Checked:
        """It changes nothing, so it may run in a thread. `commit` comes next."""
        if self._left:
            raise PreconditionError(_CANCELLED)
        started, index = perf_counter(), len(self.bubbles)
        if index >= limits.BUBBLES_PER_REPLY:
            limits.require_at_most(index + 1, limits.BUBBLES_PER_REPLY, "bubbles in the reply")
        findings, scan = self._draft.check(bubble, index)
        result = (
            bubble_result(self._draft, bubble, findings, index, self._progress.after_refusal(), self.job.id)
            if findings or self._hands_off
            else BubbleResult(True, index)
        )
        if scan.links and result.accepted:
            self._read_links(scan)
        return Checked(result, bubble, scan, findings, perf_counter() - started)

    def stream(self, media_description: str) -> Stream:
        """A stream for the next bubble. `check` takes its whole text in the end."""
        if self._left:
            raise PreconditionError(_CANCELLED)
        limits.require_at_most(len(self.bubbles) + 1, limits.BUBBLES_PER_REPLY, "bubbles in the reply")
        stream = self._draft.stream(media_description)
        if self._hands_off:
            stream.stop()
        return stream

    def commit(self, checked: Checked) -> None:
        """An accepted bubble joins the reply. A refused one is only counted."""
        self._observe(checked.seconds)
        if checked.findings or self._hands_off:
            self._record(checked.result, checked.seconds, [*self.bubbles, checked.bubble])
        if checked.result.accepted:
            self._draft.commit(checked.scan)
            self._add(checked.bubble, checked.scan, checked.findings)
        else:
            self._progress = self._progress.after_refusal()

    async def take(self, bubbles: Sequence[Bubble], *, mends_critical: bool = False) -> None:
        """Make these the reply, faulty or not, as Validate does."""
        limits.require_at_most(len(bubbles), limits.BUBBLES_PER_REPLY, "bubbles in the reply")
        self._progress = self._progress._replace(mends_critical=mends_critical)
        await self._check_anew(bubbles)

    async def amend(self, context: Context) -> None:
        """Go on with a longer context. What was accepted is checked again, and any fault shows at finish."""
        self.turn = await self._engine.with_context(self.turn, context)
        await self._check_anew([*self.bubbles, *self._left])

    async def finish(self, listener: Listener | None = None) -> Verdict:
        """End a pass, and record its verdict. `listener` hears of each stage's result as it is known."""
        started = perf_counter()
        verdict = await self.verdict(listener)
        mended = None if verdict.outcome is Outcome.HANDOFF else await self.mended()
        # No mend removes what a stage has found.
        if mended and mended.passes and {*self._findings}.issuperset(each for each in verdict.findings if each.acts):
            verdict = verdict._replace(mended=tuple(each.text for each in mended.bubbles))
        await self.record(verdict, started, self.bubbles)
        if verdict.outcome is Outcome.REVISE:
            self._progress = self._progress.after_correction()
            self._begin()
        return verdict

    async def mended(self) -> Mended | None:
        """The reply after the fixes that keep its meaning, if any applies."""
        if not may_be_mended(self._findings, self.bubbles):
            return None
        return await offload.run(mend_reply, self.turn, self.bubbles, cost=offload.mend_cost(self.turn, self.bubbles))

    def acting_codes(self) -> set[str]:
        """The codes of the local findings that refuse the reply."""
        return {each.code for each in self._findings if each.acts}

    def excuse(self, code: Code) -> None:
        """Forget the local findings of one code."""
        self._findings[:] = [each for each in self._findings if each.code != code]

    async def record(self, verdict: Verdict, started: float, *drafts: Sequence[Bubble]) -> None:
        """`drafts` are the one that was checked and, if code mended it, the one that was written."""
        seconds = perf_counter() - started
        await offload.run(self._record, verdict, seconds, *drafts, cost=offload.findings_cost(verdict.findings))

    async def verdict(self, listener: Listener | None = None) -> Verdict:
        """Run the stages side by side, and conclude. Nothing but their results is recorded."""
        profile = self.turn.profile
        if self._was_interrupted or self._left:  # its stages were stopped, and have forgotten the reply
            await self._check_anew([*self.bubbles, *self._left])
        self._was_interrupted = True
        try:
            if profile.settings.uses_judge:
                await offload.to_event_loop()
            await self._check_the_end()
            if not profile.settings.enable:
                evidence = Evidence(unchecked=profile.disabled)
            elif not self.bubbles:
                severity = profile.active.get(Code.EMPTY_REPLY)
                message = NO_BUBBLE.say(profile.language)
                evidence = Evidence([Finding(Code.EMPTY_REPLY, severity, message)] if severity else [])
            elif (self._findings or self._hands_off) and await self._is_lost():
                skipped = [Unchecked(code, Reason.SKIPPED) for stage in self._stages for code in stage.codes()]
                evidence = Evidence(self._findings, skipped)
            elif tasks := [task for stage in self._stages for task in stage.start(self.bubbles)]:
                evidence = await self._await_stages(tasks, listener)
            else:
                reports = [stage.evidence() for stage in self._stages]
                evidence = await offload.run(self._joined, reports, cost=offload.findings_cost(self._findings))
        finally:
            self._cancel_stages()
        self._was_interrupted = False
        evidence = evidence._replace(bubbles=self.bubbles)
        cost = offload.findings_cost(evidence.findings)
        if may_withhold(evidence):  # Its bubbles are then read once more.
            cost += offload.reply_cost(self.turn, self.bubbles)
        return await offload.run(conclude, self.turn, evidence, self._progress, self.job.id, cost=cost)

    async def _check_the_end(self) -> None:
        """Adds the faults that only the last bubble can have."""
        if self.bubbles and self._draft.closing_rules(last := self.bubbles[-1]):
            cost = offload.reply_cost(self.turn, [last])
            self._findings.extend(await offload.run(self._draft.closing_findings, last, cost=cost))

    async def _is_lost(self) -> bool:
        """Whether the reply ends here, whatever the stages would find."""
        cost = offload.findings_cost(self._findings)
        verdict = await offload.run(conclude, self.turn, Evidence(self._findings), self._progress, cost=cost)
        return verdict.outcome in (Outcome.DROP, Outcome.HANDOFF)

    async def _await_stages(self, tasks: Sequence[asyncio.Task[StageEvent]], listener: Listener | None) -> Evidence:
        for next_known in asyncio.as_completed(tasks):
            event = await next_known
            # A failed judgment has no findings, and must not be taken for a clean one.
            if listener and not (isinstance(event, Judgment) and event.failure):
                await listener(event)
        reports = [stage.evidence() for stage in self._stages]
        if any(report.asked_if_ai for report in reports) and not self.turn.asked_if_ai:
            # Detection missed the question, so the local rules were applied as if no one had asked.
            await self.amend(replace(self.turn.context, asked_if_ai=True))
            await self._check_the_end()
        return await offload.run(self._joined, reports, cost=offload.findings_cost(self._findings))

    def _joined(self, reports: Sequence[Evidence]) -> Evidence:
        found: list[Finding] = []
        unchecked: list[Unchecked] = []
        usage: list[Usage] = []
        for report in reports:
            found += report.findings
            unchecked += report.unchecked
            usage += report.usage
        return Evidence(_merged(self._findings, found) if self._findings or found else (), unchecked, usage)

    def _cancel_stages(self) -> None:
        for stage in self._stages:
            stage.cancel()

    def _read_links(self, scan: Scan) -> None:
        for stage in self._stages:
            stage.read_links(scan)

    def _add(self, bubble: Bubble, scan: Scan, findings: Sequence[Finding]) -> None:
        if scan.links:
            for stage in self._stages:
                stage.add_links(len(self.bubbles), scan)
        self.bubbles.append(bubble)
        self._findings += findings

    def _record(self, event: Event, seconds: float, *drafts: Sequence[Bubble]) -> None:
        self.job.record(event, seconds, self.turn.context, self._progress.corrections_made, *drafts)

    def _begin(self) -> None:
        self._hands_off = hands_off(self.turn)
        self._draft = self.turn.draft()
        self.bubbles: list[Bubble] = []
        self._findings: list[Finding] = []
        self._left: list[Bubble] = []  # accepted, and yet to be checked anew; some stay if that is cancelled
        for stage in self._stages:
            stage.begin(self.turn)

    async def _check_anew(self, bubbles: Sequence[Bubble]) -> None:
        def take(indices: range) -> list[tuple[list[Finding], Scan]]:
            taken = [self._draft.take(bubbles[index], index) for index in indices]
            for _, scan in taken:
                if scan.links:
                    self._read_links(scan)
            return taken

        def add(taken: list[tuple[list[Finding], Scan]]) -> None:
            for findings, scan in taken:
                self._add(self._left.pop(0), scan, findings)

        self._begin()
        self._left = list(bubbles)
        if offload.is_inline(offload.reply_cost(self.turn, bubbles)):
            taken = take(range(len(bubbles)))
            if any(scan.links for _, scan in taken):  # Their probes start now.
                await offload.to_event_loop()
            add(taken)
            return
        async with self._engine.budget.claim(reply_bytes(bubbles)):
            for indices in offload.batches(bubbles):
                add(await offload.run(take, indices))


def _merged(local: Sequence[Finding], found: Sequence[Finding]) -> list[Finding]:
    """In the order of the bubbles, without what a stage found that a local rule had found too."""
    known: dict[tuple[str, int | None], list[Finding]] = {}
    for each in local:
        known.setdefault((each.code, each.bubble), []).append(each)
    new = (each for each in found if not any(_overlap(each, old) for old in known.get((each.code, each.bubble), ())))
    return sorted([*local, *new], key=lambda finding: finding.bubble or 0)


def _overlap(one: Finding, other: Finding) -> bool:
    if not (one.span and other.span):
        return False
    return one.span.start < other.span.end and other.span.start < one.span.end
