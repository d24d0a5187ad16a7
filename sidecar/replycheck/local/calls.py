"""What the two in-process clients share: their engine, and its calls with the wire's messages for answers."""

import asyncio
import os
from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing
from os import PathLike, fspath
from pathlib import Path
from time import monotonic
from weakref import WeakSet

from replycheck.core.checker import Turn
from replycheck.core.model.context import Bubble, Context, ContextFields
from replycheck.core.model.errors import NotFoundError, PreconditionError, shown
from replycheck.core.model.rewriting import Assignment, RepairOptions
from replycheck.core.rules.kinds.functions import RuleFunction
from replycheck.engine.engine import Engine
from replycheck.engine.reload.live import LiveChecker
from replycheck.engine.review import Review
from replycheck.engine.sentences.review import SentenceReview
from replycheck.engine.stage import StageEvent
from replycheck.engine.telemetry.decision_log import DecisionLog
from replycheck.engine.telemetry.recorder import Recorder
from replycheck.engine.warmup import warm_up
from replycheck.protocol.calling.reviews import OnEvent
from replycheck.protocol.responses import write_opened, write_stage_event, written_verdict
from replycheck.protocol.rewriting import write_refine_response, write_repaired
from replycheck.protocol.traces import log_line, write_record
from replycheck.v1 import admin_pb2
from replycheck.v1 import replycheck_pb2 as pb

AnyReview = Review | SentenceReview
Location = str | PathLike[str]

CLOSED = "this client is closed"
FORKED = "this client was made before a fork, which its threads do not survive; make one in each process"
_ALL: "WeakSet[Calls]" = WeakSet()


def _close_inherited() -> None:
    """No thread watches their folders in the child, so they would keep the old rules for good."""
    for calls in _ALL:
        calls.why_closed = FORKED


os.register_at_fork(after_in_child=_close_inherited)


class Calls:
    def __init__(
        self, folder: Location | None, rules: Iterable[RuleFunction], decision_log: Location, timeout: float | None
    ) -> None:
        self.live = LiveChecker(None if folder is None else Path(folder), functions=rules)
        warm_up(self.live.current)
        log = DecisionLog(fspath(decision_log), log_line) if decision_log else None
        self.engine = Engine(self.live, recorder=Recorder(log))
        self.why_closed = ""
        self.timeout = timeout
        self._latest: tuple[object, object] = None, None  # These are the last keywords, and their turn's key.
        self.live.start()
        _ALL.add(self)

    async def close(self) -> None:
        if not self.why_closed:
            self.why_closed = CLOSED
            await asyncio.to_thread(self.live.stop)
            await self.engine.close()

    def require_open(self) -> None:
        if self.why_closed:
            raise PreconditionError(self.why_closed)

    def cached_turn(self, fields: ContextFields) -> Turn | None:
        """Converting the keywords takes longer than a check, and each bubble of a reply comes with the same ones."""
        latest_fields, key = self._latest
        return self.engine.cached_turn(key) if fields == latest_fields else None

    async def turn(self, fields: ContextFields) -> Turn:
        self._latest = _, key = _frozen_copy(fields), object()
        return await self.engine.turn(Context.of(**fields), key)

    async def validate(self, bubbles: list[Bubble], context: Context, deliver: bool) -> pb.Verdict:
        """It may begin outside an event loop, so its caller applies the timeout."""
        check = self.engine.deliver if deliver else self.engine.validate
        return await written_verdict(await check(await self.engine.turn(context), bubbles))

    async def open(self, context: Context, by_sentence: bool) -> tuple[AnyReview, pb.Opened]:
        turn = await self.engine.turn(context)
        review = self.engine.sentences(turn) if by_sentence else self.engine.review(turn)
        return review, write_opened(turn, review.verdict, review.job_id, by_sentence)

    async def repair(self, text: str, options: RepairOptions, context: Context) -> pb.RepairResponse:
        async with asyncio.timeout(self.timeout):
            return write_repaired(await self.engine.repair(await self.engine.turn(context), text, options))

    async def refine(self, assignment: Assignment, timeout: float | None) -> AsyncGenerator[pb.RefineResponse, None]:
        deadline = deadline_in(timeout)
        async with aclosing(self.engine.refine(assignment)) as events:
            while True:
                async with until(deadline):
                    event = await anext(events, None)
                if event is None:
                    return
                yield write_refine_response(event)

    def trace(self, job_id: str) -> list[admin_pb2.TraceRecord]:
        if self.why_closed == FORKED:
            raise PreconditionError(FORKED)
        recorder = self.engine.recorder
        with recorder.lock:
            records = recorder.store.records(job_id)
        if not records:
            raise NotFoundError(f"no record of job {shown(job_id)}; only recent jobs are kept, and no clean bubble")
        return [*map(write_record, records)]


async def finish(review: AnyReview, deadline: float | None, on_event: OnEvent) -> pb.ReviewResponse:
    async def announce(event: StageEvent) -> None:
        if on_event:
            on_event(write_stage_event(event))

    async with until(deadline):
        return pb.ReviewResponse(verdict=await written_verdict(await review.finish(announce)))


def deadline_in(timeout: float | None) -> float | None:
    return None if timeout is None else monotonic() + timeout


def until(deadline: float | None) -> asyncio.Timeout:
    return asyncio.timeout(None if deadline is None else deadline - monotonic())


def _frozen_copy(value: object, depth: int = 20) -> object:
    """The caller may change its lists later. What cannot be copied, such as a generator, then equals nothing."""
    if isinstance(value, str | int | float | None):
        return value
    if type(value) is tuple and all(type(item) is str for item in value):
        return value  # The very same object compares at once.
    if isinstance(value, dict) and depth:
        return {key: _frozen_copy(item, depth - 1) for key, item in value.items()}
    if isinstance(value, list | tuple) and depth:
        return (list if isinstance(value, list) else tuple)(_frozen_copy(item, depth - 1) for item in value)
    return object()
