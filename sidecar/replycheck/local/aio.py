"""The in-process client for asyncio. Its probes and its judge run on the caller's event loop."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import aclosing, asynccontextmanager
from typing import Self, Unpack

from replycheck.core.model.context import Amendment, Bubble, Context, ContextFields
from replycheck.core.model.errors import PreconditionError
from replycheck.core.model.rewriting import RepairOptions
from replycheck.core.rules.kinds.functions import RuleFunction
from replycheck.engine.review import Released
from replycheck.local.calls import AnyReview, Calls, Location, deadline_in, finish
from replycheck.protocol.calling.arguments import (
    DEFAULT_TIMEOUT,
    Bubbles,
    RubricLike,
    to_assignment,
    to_bubble,
    to_bubbles,
)
from replycheck.protocol.calling.replying import AwaitedReplying
from replycheck.protocol.calling.reviews import AwaitedReview, OnEvent
from replycheck.protocol.responses import write_bubble_result, write_check_response
from replycheck.v1 import admin_pb2
from replycheck.v1 import replycheck_pb2 as pb


class AsyncReview(AwaitedReview):
    def __init__(self, review: AnyReview, opened: pb.Opened, deadline: float | None) -> None:
        super().__init__()
        self._review, self.opened, self._deadline = review, opened, deadline
        self._note_verdict(opened)

    async def _bubble(self, bubble: Bubble) -> pb.BubbleResult:
        result = write_bubble_result(await self._review.bubble(bubble))
        if self._review.verdict:
            self._note_verdict(result)
        return result

    async def _piece(self, piece: Bubble) -> Released:
        return await self._review.piece(piece)

    async def _end_of_bubble(self) -> pb.Streamed:
        rest, result = await self._review.end_of_bubble()
        return pb.Streamed(text=rest, result=write_bubble_result(result))

    async def _amend(self, more: Amendment) -> None:
        await self._review.amend(more)

    async def _finish(self, on_event: OnEvent) -> pb.Verdict:
        self._note_verdict(response := await finish(self._review, self._deadline, on_event))
        return response.verdict


class AsyncClient(AwaitedReplying):
    """The arguments are those of the blocking one. Making it reads the folder and warms up, which blocks."""

    def __init__(
        self,
        folder: Location | None = None,
        *,
        rules: Iterable[RuleFunction] = (),
        decision_log: Location = "",
        timeout: float | None = DEFAULT_TIMEOUT,
    ) -> None:
        self._calls = Calls(folder, rules, decision_log, timeout)
        self._loop: asyncio.AbstractEventLoop | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._calls.close()

    async def check_bubble(self, bubble: str | Bubble, **context: Unpack[ContextFields]) -> pb.CheckBubbleResponse:
        calls = self._on_this_loop()
        turn = calls.cached_turn(context) or await calls.turn(context)
        return write_check_response(await calls.engine.check_bubble(turn, to_bubble(bubble)), turn)

    async def validate(
        self, bubbles: Bubbles, *, deliver: bool = False, **context: Unpack[ContextFields]
    ) -> pb.Verdict:
        calls = self._on_this_loop()
        async with asyncio.timeout(calls.timeout):
            return await calls.validate(to_bubbles(bubbles), Context.of(**context), deliver)

    @asynccontextmanager
    async def review(
        self, *, timeout: float | None = None, by_sentence: bool = False, **context: Unpack[ContextFields]
    ) -> AsyncIterator[AsyncReview]:
        review, opened = await self._on_this_loop().open(Context.of(**context), by_sentence)
        with review:
            yield AsyncReview(review, opened, deadline_in(timeout))

    async def repair(
        self,
        text: str,
        *,
        language_name: str = "",
        max_length_ratio: float = 1.5,
        labels: Mapping[str, str] | None = None,
        **context: Unpack[ContextFields],
    ) -> pb.RepairResponse:
        options = RepairOptions(language_name, max_length_ratio, labels or {})
        return await self._on_this_loop().repair(text, options, Context.of(**context))

    async def refine(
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
        events = self._on_this_loop().refine(
            to_assignment(brief, rubric, draft, mentions, references, context), timeout
        )
        async with aclosing(events):
            while not (event := await anext(events)).HasField("result"):
                if on_round:
                    on_round(event.round)
        return event.result

    def trace(self, job_id: str) -> list[admin_pb2.TraceRecord]:
        return self._calls.trace(job_id)

    def _on_this_loop(self) -> Calls:
        """Connections and queues belong to one event loop, and a script may call `asyncio.run` many times."""
        self._calls.require_open()
        if (loop := asyncio.get_running_loop()) is not self._loop:
            if self._loop is not None:
                if self._loop.is_running():
                    raise PreconditionError("this client is in use on another event loop; make one for each")
                self._calls.engine.reconnect()
            self._loop = loop
        return self._calls
