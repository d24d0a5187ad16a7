"""The asyncio client. Its methods are those of the blocking one."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Self, Unpack

import grpc

from replycheck.client import messages
from replycheck.model.context import Bubble, ContextFields, MessageLike
from replycheck.v1 import replycheck_pb2 as pb
from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceStub

if TYPE_CHECKING:
    from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceAsyncStub


class AsyncReview(messages.ReviewState):
    def __init__(self, call: "grpc.aio.StreamStreamCall[pb.ReviewRequest, pb.ReviewResponse]") -> None:
        super().__init__()
        self._call = call

    async def bubble(self, bubble: str | Bubble) -> pb.BubbleResult:
        await self._send(messages.bubble_request(bubble))
        return (await self._receive("bubble")).bubble

    async def amend(self, known_texts: Iterable[str] = (), history: Iterable[MessageLike] = ()) -> None:
        await self._send(messages.amend_request(known_texts, history))

    async def finish(self, on_event: Callable[[pb.ReviewResponse], object] | None = None) -> pb.Verdict:
        if self.verdict is not None:
            return self.verdict
        await self._send(messages.FINISH)
        return (await self._receive("verdict", on_event)).verdict

    async def _send(self, request: pb.ReviewRequest) -> None:
        self._require_open()
        # A write to a call that has ended says only that; the next read raises its real status.
        with suppress(asyncio.InvalidStateError):
            await self._call.write(request)

    async def _receive(
        self, event: str, on_other: Callable[[pb.ReviewResponse], object] | None = None
    ) -> pb.ReviewResponse:
        while True:
            read = await self._call.read()
            response = self._note(read if isinstance(read, pb.ReviewResponse) else None)
            if response.WhichOneof("event") == event:
                return response
            if on_other:
                on_other(response)


class AsyncClient:
    def __init__(
        self,
        address: str = messages.DEFAULT_ADDRESS,
        *,
        timeout: float | None = messages.DEFAULT_TIMEOUT,
        wait_for_ready: bool = False,
        token: str = "",
        tls: messages.Tls = False,
    ) -> None:
        self._stream_options = messages.stream_options(wait_for_ready, token)
        self._options = messages.call_options(timeout, wait_for_ready, token)
        if tls:
            self.channel = grpc.aio.secure_channel(address, messages.credentials(tls), messages.CHANNEL_OPTIONS)
        else:
            self.channel = grpc.aio.insecure_channel(address, messages.CHANNEL_OPTIONS)
        self._stub: ReplyCheckServiceAsyncStub = ReplyCheckServiceStub(self.channel)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self.channel.close()

    async def check_bubble(self, bubble: str | Bubble, **context: Unpack[ContextFields]) -> pb.CheckBubbleResponse:
        return await self._stub.CheckBubble(messages.check_request(bubble, context), **self._options)

    async def validate(self, bubbles: str | Iterable[str | Bubble], **context: Unpack[ContextFields]) -> pb.Verdict:
        return (await self._stub.Validate(messages.validate_request(bubbles, context), **self._options)).verdict

    @asynccontextmanager
    async def review(
        self, *, timeout: float | None = None, **context: Unpack[ContextFields]
    ) -> AsyncIterator[AsyncReview]:
        opening = messages.open_request(context)
        call = self._stub.Review(None, timeout=timeout, **self._stream_options)
        try:
            review = AsyncReview(call)
            await review._send(opening)
            await review._receive("opened")
            yield review
        finally:
            call.cancel()

    async def repair(
        self,
        text: str,
        *,
        language_name: str = "",
        max_length_ratio: float = 1.5,
        labels: Mapping[str, str] | None = None,
        **context: Unpack[ContextFields],
    ) -> pb.RepairResponse:
        request = messages.repair_request(text, language_name, max_length_ratio, labels, context)
        return await self._stub.Repair(request, **self._options)

    async def refine(
        self,
        brief: str = "",
        *,
        rubric: messages.RubricLike,
        draft: str = "",
        mentions: Mapping[str, str] | None = None,
        references: Iterable[str] = (),
        on_round: Callable[[pb.Round], object] | None = None,
        timeout: float | None = None,
        **context: Unpack[ContextFields],
    ) -> pb.Refined:
        request = messages.refine_request(brief, rubric, draft, mentions, references, context)
        call = self._stub.Refine(request, timeout=timeout, **self._stream_options)
        try:
            async for response in call:
                if response.HasField("result"):
                    return response.result
                if on_round and response.HasField("round"):
                    on_round(response.round)
        finally:
            call.cancel()
        raise messages.ReplyEndedError("the stream closed without a result")
