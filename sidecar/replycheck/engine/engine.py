"""The engine. gRPC, HTTP, LiteLLM, the in-process clients and the commands each convert a request, and call it."""

import asyncio
from collections.abc import AsyncGenerator, Hashable, Sequence
from time import perf_counter
from typing import Self

from replycheck.core.checker import Checker, Turn
from replycheck.core.model.context import Bubble, Context
from replycheck.core.model.rewriting import Assignment, Refined, Repaired, RepairOptions, Round
from replycheck.core.model.settings import LinkSettings
from replycheck.core.model.verdict import BubbleResult, Judgment, LinkResult, Verdict
from replycheck.engine import offload
from replycheck.engine.budget import Budget
from replycheck.engine.delivery import deliver
from replycheck.engine.judge import judge
from replycheck.engine.links.prober import Prober
from replycheck.engine.llm.transport import Llm
from replycheck.engine.refine import refine
from replycheck.engine.reload.live import LiveChecker
from replycheck.engine.repair import repair
from replycheck.engine.review import Review
from replycheck.engine.sentences.review import SentenceReview
from replycheck.engine.session import Listener, Session
from replycheck.engine.telemetry.recorder import Job, Recorder
from replycheck.engine.turns import TurnCache, prepare
from replycheck.engine.verdicts import CLEAN, check_bubble


class Engine:
    """A checker, with all that a whole pass needs beside it: the link probes, the model and the trace.

    `turn` prepares a context, and the other calls check text against that turn. Close it with `async with`.
    """

    def __init__(
        self,
        checker: Checker | LiveChecker,
        *,
        recorder: Recorder | None = None,
        prober: Prober | None = None,
        llm: Llm | None = None,
        budget: Budget | None = None,
    ) -> None:
        self._source = checker
        self.recorder = recorder or Recorder()
        self.prober = prober or Prober()
        self.llm = llm or Llm()
        self.budget = budget or Budget()
        self.turns = TurnCache()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self.llm.close()
        self.prober.close()
        await asyncio.to_thread(self.recorder.close)

    @property
    def checker(self) -> Checker:
        """The configuration in force."""
        source = self._source
        return source.current if isinstance(source, LiveChecker) else source

    async def warm_up(self) -> None:
        """Pay for the imports before the first caller would."""
        await self.prober.warm_up()
        if self.checker.settings.llm.configured:
            await self.llm.warm_up()

    def reconnect(self) -> None:
        """Leave the connections and queues of an event loop that has ended."""
        self.prober.close()
        self.prober, self.llm = Prober(), Llm()

    async def turn(self, context: Context, key: Hashable = None) -> Turn:
        """The context, prepared under the configuration in force. With a key, it is kept for `cached_turn`."""
        checker = self.checker
        turn = await prepare(checker.prepare, context, checker.revision, self.budget)
        if key is not None and checker is self.checker:
            self.turns.put(checker, key, turn)
        return turn

    def cached_turn(self, key: Hashable) -> Turn | None:
        """A way in knows a context again by its own form of it, which is quicker than converting that."""
        return self.turns.get(self.checker, key)

    async def with_context(self, turn: Turn, context: Context) -> Turn:
        """Another context, prepared under the persona and the configuration of `turn`."""
        return await prepare(turn.with_context, context, turn.config_revision, self.budget)

    async def check_bubble(self, turn: Turn, bubble: Bubble, *, recorded: bool = True) -> BubbleResult:
        """The local checks on one bubble. One that is not `recorded` leaves no trace and counts for nothing."""
        cost = offload.text_cost(turn, len(bubble.text) + len(bubble.media_description))
        check = self.check_and_record if recorded else check_bubble
        return check(turn, bubble) if offload.is_inline(cost) else await offload.run(check, turn, bubble)

    async def validate(
        self, turn: Turn, bubbles: Sequence[Bubble], *, job_id: str = "", listener: Listener | None = None
    ) -> Verdict:
        """One whole pass over a finished reply."""
        with Session(self, turn, self.job("Validate", turn, job_id)) as session:
            await session.take(bubbles, mends_critical=True)
            verdict = await session.finish(listener)
        self.recorder.metrics.count_validated(len(bubbles), verdict)
        return verdict

    async def deliver(self, turn: Turn, draft: Sequence[Bubble]) -> Verdict:
        """One pass that also mends the draft, and that patches it or falls back once no pass is left."""
        with Session(self, turn, self.job("Validate", turn)) as session:
            verdict = await deliver(session, draft)
        self.recorder.metrics.count_validated(len(draft), verdict)
        return verdict

    def review(self, turn: Turn) -> Review:
        """Follow one reply bubble by bubble, through all its passes. Use it in a `with` block."""
        return Review(self, turn)

    def sentences(
        self, turn: Turn, rpc: str = "ReviewBySentence", *, whole: bool = False, must_answer: bool = False
    ) -> SentenceReview:
        """The whole loop for a reply that streams, sentence by sentence. Use it in a `with` block."""
        return SentenceReview(self, turn, rpc, whole=whole, must_answer=must_answer)

    async def repair(self, turn: Turn, text: str, options: RepairOptions) -> Repaired:
        """The caller asks for a mended text, so shadow mode does not apply."""
        if turn.profile.settings.shadow:
            shadowed = turn
            turn = await prepare(lambda _: shadowed.out_of_shadow(), turn.context, turn.config_revision, self.budget)
        return await repair(self, turn, text, options)

    def refine(self, assignment: Assignment) -> AsyncGenerator[Round | Refined, None]:
        return refine(self, assignment)

    async def probe(self, link: str, settings: LinkSettings) -> LinkResult:
        """A replay overrides this and `judge`, to answer from its log."""
        return await self.prober.probe(link, settings)

    async def judge(self, turn: Turn, bubbles: Sequence[Bubble]) -> Judgment:
        return await judge(self.llm, turn, bubbles)

    def job(self, rpc: str, turn: Turn, job_id: str = "") -> Job:
        """The trace of one call."""
        include_text = turn.profile.settings.trace.include_text
        return Job(self.recorder, rpc, job_id or turn.job_id, turn.config_revision, include_text)

    def check_and_record(self, turn: Turn, bubble: Bubble) -> BubbleResult:
        """`check_bubble` for a caller that may block. A clean bubble is recorded only for replay."""
        started = perf_counter()
        result = check_bubble(turn, bubble)
        seconds = perf_counter() - started
        self.recorder.metrics.bubble_seconds.observe(seconds)
        if result != CLEAN or turn.profile.settings.trace.include_text:
            self.job("CheckBubble", turn).record(result, seconds, turn.context, turn.context.corrections_made, [bubble])
        return result
