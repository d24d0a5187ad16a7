"""The blocking in-process client. A bubble is checked in the caller's thread; probes and the judge run in its own."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, Self, TypeVar, Unpack

from replycheck.core.model.context import Amendment, Bubble, Context, ContextFields
from replycheck.core.model.errors import PreconditionError
from replycheck.core.model.rewriting import RepairOptions
from replycheck.core.rules.kinds.functions import RuleFunction
from replycheck.engine import offload
from replycheck.engine.review import Released
from replycheck.local.calls import CLOSED, FORKED, AnyReview, Calls, Location, deadline_in, finish, until
from replycheck.protocol.calling.arguments import (
    DEFAULT_TIMEOUT,
    Bubbles,
    RubricLike,
    to_assignment,
    to_bubble,
    to_bubbles,
)
from replycheck.protocol.calling.replying import Replying
from replycheck.protocol.calling.reviews import BlockingReview, OnEvent
from replycheck.protocol.responses import write_bubble_result, write_check_response
from replycheck.v1 import admin_pb2
from replycheck.v1 import replycheck_pb2 as pb

T = TypeVar("T")


class _LoopThread:
    def __init__(self) -> None:
        self.loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self.loop.run_forever, name="replycheck", daemon=True)
        self._thread.start()
        self._lock = threading.Lock()
        self._is_closed = False

    def start(self, work: Awaitable[T]) -> Future[T]:
        """Work that no loop would ever run is refused, since its caller would wait for ever."""

        async def awaited() -> T:
            return await work

        if self._thread.is_alive():
            with self._lock:
                if not self._is_closed:
                    return asyncio.run_coroutine_threadsafe(
                        work if isinstance(work, Coroutine) else awaited(), self.loop
                    )
        if isinstance(work, Coroutine):
            work.close()
        raise PreconditionError(CLOSED if self._is_closed else FORKED)

    def run(self, work: Awaitable[T]) -> T:
        future = self.start(work)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C

    def run_here(self, call: Coroutine[Any, Any, T]) -> T:
        """Run it in the caller's thread, for as long as it needs no event loop."""
        return offload.run_blocking(call, self.run)

    def run_here_until(self, call: Coroutine[Any, Any, T], deadline: float | None) -> T:
        """The same, but it raises TimeoutError if it is waiting on the event loop at the deadline."""

        async def in_time(rest: Coroutine[Any, Any, T]) -> T:
            async with until(deadline):
                return await asyncio.create_task(rest)  # Only a task can resume a coroutine that has begun.

        return offload.run_blocking(call, lambda rest: self.run(in_time(rest)))

    def close(self) -> None:
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
        asyncio.run_coroutine_threadsafe(self._cancel_the_rest(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self._thread.join()
        self.loop.close()

    async def _cancel_the_rest(self) -> None:
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)


class Review(BlockingReview):
    def __init__(self, review: AnyReview, opened: pb.Opened, deadline: float | None, thread: _LoopThread) -> None:
        super().__init__()
        self._review, self.opened, self._deadline, self._thread = review, opened, deadline, thread
        self._note_verdict(opened)

    def _bubble(self, bubble: Bubble) -> pb.BubbleResult:
        result = write_bubble_result(self._thread.run_here(self._review.bubble(bubble)))
        if self._review.verdict:
            self._note_verdict(result)
        return result

    def _piece(self, piece: Bubble) -> Released:
        return self._thread.run_here(self._review.piece(piece))

    def _end_of_bubble(self) -> pb.Streamed:
        rest, result = self._thread.run_here(self._review.end_of_bubble())
        return pb.Streamed(text=rest, result=write_bubble_result(result))

    def _amend(self, more: Amendment) -> None:
        self._thread.run(self._review.amend(more))

    def _finish(self, on_event: OnEvent) -> pb.Verdict:
        events: SimpleQueue[pb.ReviewResponse | None] = SimpleQueue()  # So `on_event` runs in the caller's thread.
        finishing = self._thread.start(finish(self._review, self._deadline, events.put))
        finishing.add_done_callback(lambda _: events.put(None))
        try:
            for event in iter(events.get, None):
                if on_event:
                    on_event(event)
            self._note_verdict(response := finishing.result())
        finally:
            finishing.cancel()
        return response.verdict


class Client(Replying):
    """It watches `folder`; with none, the factory defaults. Each function of `rules` becomes a rule.

    `timeout` bounds `validate` and `repair`, in seconds. Raises ConfigError for a broken folder.
    """

    def __init__(
        self,
        folder: Location | None = None,
        *,
        rules: Iterable[RuleFunction] = (),
        decision_log: Location = "",
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> None:
        self._calls = Calls(folder, rules, decision_log, timeout)
        self._thread = _LoopThread()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._calls.why_closed:
            self._thread.run(self._calls.close())
            self._thread.close()

    def check_bubble(self, bubble: str | Bubble, **context: Unpack[ContextFields]) -> pb.CheckBubbleResponse:
        calls = self._calls
        calls.require_open()
        turn = calls.cached_turn(context) or self._thread.run_here(calls.turn(context))
        return write_check_response(calls.engine.check_and_record(turn, to_bubble(bubble)), turn)

    def validate(self, bubbles: Bubbles, *, deliver: bool = False, **context: Unpack[ContextFields]) -> pb.Verdict:
        self._calls.require_open()
        call = self._calls.validate(to_bubbles(bubbles), Context.of(**context), deliver)
        return self._thread.run_here_until(call, deadline_in(self._calls.timeout))

    @contextmanager
    def review(
        self, *, timeout: float | None = None, by_sentence: bool = False, **context: Unpack[ContextFields]
    ) -> Iterator[Review]:
        """`finish` raises TimeoutError past `timeout`. Leaving the block before a verdict abandons the reply."""
        self._calls.require_open()
        review, opened = self._thread.run_here(self._calls.open(Context.of(**context), by_sentence))
        try:
            yield Review(review, opened, deadline_in(timeout), self._thread)
        finally:
            if not self._calls.why_closed:  # Only the loop's own thread may cancel its tasks.
                self._thread.loop.call_soon_threadsafe(review.close)

    def repair(
        self,
        text: str,
        *,
        language_name: str = "",
        max_length_ratio: float = 1.5,
        labels: Mapping[str, str] | None = None,
        **context: Unpack[ContextFields],
    ) -> pb.RepairResponse:
        options = RepairOptions(language_name, max_length_ratio, labels or {})
        self._calls.require_open()
        return self._thread.run(self._calls.repair(text, options, Context.of(**context)))

    def refine(
        self,
        brief: str = "",
        *,
        rubric: RubricLike,
        draft: str = "",
        mentions: Mapping[str, str] | None = None,
        references: Iterable[str] = (),
        on_round: Callable[[pb.Round], object] | None = None,
        timeout: float | None = None,
        **context: Unpack[ContextFields],
    ) -> pb.Refined:
        self._calls.require_open()
        events = self._calls.refine(to_assignment(brief, rubric, draft, mentions, references, context), timeout)
        try:
            while not (event := self._thread.run(anext(events))).HasField("result"):
                if on_round:
                    on_round(event.round)
        finally:
            if not self._calls.why_closed:
                self._thread.start(events.aclose())
        return event.result

    def trace(self, job_id: str) -> list[admin_pb2.TraceRecord]:
        return self._calls.trace(job_id)
