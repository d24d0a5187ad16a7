"""The asyncio client. Its methods are those of the blocking one."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Self, TypeAlias, Unpack

import grpc

from replycheck.client import messages
from replycheck.core.model.context import Amendment, Bubble, ContextFields
from replycheck.protocol.calling.arguments import DEFAULT_TIMEOUT, Bubbles, RubricLike, to_assignment
from replycheck.protocol.calling.replying import AwaitedReplying
from replycheck.protocol.calling.reviews import AwaitedReview, OnEvent, ReplyEndedError
from replycheck.protocol.calling.tokens import awaited_batches
from replycheck.protocol.rewriting import write_assignment
from replycheck.v1 import replycheck_pb2 as pb
from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceStub

if TYPE_CHECKING:
    from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceAsyncStub

_ReviewCall: TypeAlias = "grpc.aio.StreamStreamCall[pb.ReviewRequest, pb.ReviewResponse]"

_FAILED_WRITE = "Internal error from Core"
_STATUS_SECONDS = 5.0


def _keep_real_status(failure: asyncio.Future[grpc.aio.AioRpcError | None], call: _ReviewCall) -> None:
    """A write that meets the end of its call makes gRPC overwrite the status with INTERNAL, before a task can read it.

    This runs each time a status is set. A read of a call that has ended never suspends, so it needs no task.
    """
    if failure.done():
        return
    try:
        call.read().send(None)
    except grpc.aio.AioRpcError as error:
        if error.details() != _FAILED_WRITE:
            failure.set_result(error)
    except (StopIteration, asyncio.CancelledError):
        failure.set_result(None)


class AsyncReview(AwaitedReview):
    def __init__(self, call: _ReviewCall) -> None:
        super().__init__()
        self._call = call
        self._failure: asyncio.Future[grpc.aio.AioRpcError | None] = asyncio.get_running_loop().create_future()
        call.add_done_callback(partial(_keep_real_status, self._failure))

    def _batches(self, tokens: AsyncGenerator[str, None]) -> AsyncGenerator[str, None]:
        return awaited_batches(tokens)

    async def _bubble(self, bubble: Bubble) -> pb.BubbleResult:
        return (await self._exchange(messages.bubble_request(bubble), "bubble")).bubble

    async def _piece(self, piece: Bubble) -> pb.Released:
        return (await self._exchange(messages.piece_request(piece), "released")).released

    async def _end_of_bubble(self) -> pb.Streamed:
        return (await self._exchange(messages.END_OF_BUBBLE, "streamed")).streamed

    async def _amend(self, more: Amendment) -> None:
        await self._send(messages.amend_request(more))

    async def _finish(self, on_event: OnEvent) -> pb.Verdict:
        return (await self._exchange(messages.FINISH, "verdict", on_event)).verdict

    async def _open(self, request: pb.ReviewRequest) -> None:
        self.opened = (await self._exchange(request, "opened")).opened
        self._note_verdict(self.opened)

    async def _exchange(self, request: pb.ReviewRequest, event: str, on_other: OnEvent = None) -> pb.ReviewResponse:
        await self._send(request)
        while (response := messages.received(await self._call.read())).WhichOneof("event") != event:
            if on_other:
                on_other(response)
        self._note_verdict(response.bubble if event == "bubble" else response)
        return response

    async def _send(self, request: pb.ReviewRequest) -> None:
        if self._call.cancelled():  # gRPC would raise CancelledError in a task that no one cancelled
            raise ReplyEndedError("the reply was abandoned: its block was left, or a call on it was cancelled")
        try:
            await self._call.write(request)
        except (asyncio.InvalidStateError, grpc.aio.AioRpcError):
            # The call has ended. If it ended well, the next read says so.
            await asyncio.wait([self._failure], timeout=_STATUS_SECONDS)
            if not self._failure.done():
                raise
            if failure := self._failure.result():
                raise failure from None


class AsyncClient(AwaitedReplying):
    def __init__(
        self,
        address: str = messages.DEFAULT_ADDRESS,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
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

    async def validate(
        self, bubbles: Bubbles, *, deliver: bool = False, **context: Unpack[ContextFields]
    ) -> pb.Verdict:
        return (
            await self._stub.Validate(messages.validate_request(bubbles, context, deliver), **self._options)
        ).verdict

    @asynccontextmanager
    async def review(
        self, *, timeout: float | None = None, by_sentence: bool = False, **context: Unpack[ContextFields]
    ) -> AsyncIterator[AsyncReview]:
        opening = messages.open_request(context, by_sentence)
        call = self._stub.Review(None, timeout=timeout, **self._stream_options)
        try:
            review = AsyncReview(call)
            await review._open(opening)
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
        rubric: RubricLike,
        draft: str = "",
        mentions: Mapping[str, str] | None = None,
        references: Iterable[str] = (),
        on_round: Callable[[pb.Round], object] | None = None,
        timeout: float | None = None,
        **context: Unpack[ContextFields],
    ) -> pb.Refined:
        request = write_assignment(to_assignment(brief, rubric, draft, mentions, references, context))
        call = self._stub.Refine(request, timeout=timeout, **self._stream_options)
        try:
            async for response in call:
                if response.HasField("result"):
                    return response.result
                if on_round and response.HasField("round"):
                    on_round(response.round)
        finally:
            call.cancel()
        raise ReplyEndedError("the stream closed without a result")
