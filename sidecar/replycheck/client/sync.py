"""The blocking client."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property  # noqa: TID251
from queue import SimpleQueue
from typing import Self, Unpack

import grpc

from replycheck.client import messages
from replycheck.core.model.context import Amendment, Bubble, ContextFields
from replycheck.protocol.calling.arguments import DEFAULT_TIMEOUT, Bubbles, RubricLike, to_assignment
from replycheck.protocol.calling.replying import Replying
from replycheck.protocol.calling.reviews import BlockingReview, OnEvent, ReplyEndedError
from replycheck.protocol.calling.tokens import batches
from replycheck.protocol.rewriting import write_assignment
from replycheck.v1 import replycheck_pb2 as pb
from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceStub


class Review(BlockingReview):
    def __init__(self, send: Callable[[pb.ReviewRequest], None], responses: Iterator[pb.ReviewResponse]) -> None:
        super().__init__()
        self._send = send
        self._responses = responses

    def _batches(self, tokens: Iterable[str]) -> Generator[str, None, None]:
        return batches(tokens)

    def _bubble(self, bubble: Bubble) -> pb.BubbleResult:
        return (self._exchange(messages.bubble_request(bubble), "bubble")).bubble

    def _piece(self, piece: Bubble) -> pb.Released:
        return (self._exchange(messages.piece_request(piece), "released")).released

    def _end_of_bubble(self) -> pb.Streamed:
        return (self._exchange(messages.END_OF_BUBBLE, "streamed")).streamed

    def _amend(self, more: Amendment) -> None:
        self._send(messages.amend_request(more))

    def _finish(self, on_event: OnEvent) -> pb.Verdict:
        return (self._exchange(messages.FINISH, "verdict", on_event)).verdict

    def _open(self, request: pb.ReviewRequest) -> None:
        self.opened = (self._exchange(request, "opened")).opened
        self._note_verdict(self.opened)

    def _exchange(self, request: pb.ReviewRequest, event: str, on_other: OnEvent = None) -> pb.ReviewResponse:
        self._send(request)
        while (response := messages.received(next(self._responses, None))).WhichOneof("event") != event:
            if on_other:
                on_other(response)
        self._note_verdict(response.bubble if event == "bubble" else response)
        return response


class Connection:
    """`timeout` bounds each unary call, in seconds. With `wait_for_ready`, calls wait for the sidecar."""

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
            self.channel = grpc.secure_channel(address, messages.credentials(tls), messages.CHANNEL_OPTIONS)
        else:
            self.channel = grpc.insecure_channel(address, messages.CHANNEL_OPTIONS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.channel.close()


class Client(Connection, Replying):
    @cached_property
    def _stub(self) -> ReplyCheckServiceStub:
        return ReplyCheckServiceStub(self.channel)

    def check_bubble(self, bubble: str | Bubble, **context: Unpack[ContextFields]) -> pb.CheckBubbleResponse:
        return self._stub.CheckBubble(messages.check_request(bubble, context), **self._options)

    def validate(self, bubbles: Bubbles, *, deliver: bool = False, **context: Unpack[ContextFields]) -> pb.Verdict:
        return self._stub.Validate(messages.validate_request(bubbles, context, deliver), **self._options).verdict

    @contextmanager
    def review(
        self, *, timeout: float | None = None, by_sentence: bool = False, **context: Unpack[ContextFields]
    ) -> Iterator[Review]:
        """`timeout` bounds the whole stream. Leaving the block before a verdict abandons the reply."""
        requests: SimpleQueue[pb.ReviewRequest | None] = SimpleQueue()
        opening = messages.open_request(context, by_sentence)
        call = self._stub.Review(iter(requests.get, None), timeout, **self._stream_options)
        try:
            review = Review(requests.put, call)
            review._open(opening)
            yield review
        finally:
            requests.put(None)
            call.cancel()

    def repair(
        self,
        text: str,
        *,
        language_name: str = "",
        max_length_ratio: float = 1.5,
        labels: Mapping[str, str] | None = None,
        **context: Unpack[ContextFields],
    ) -> pb.RepairResponse:
        request = messages.repair_request(text, language_name, max_length_ratio, labels, context)
        return self._stub.Repair(request, **self._options)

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
        """`rubric` is a name or the rubric itself. `on_round` gets each round as it ends; `timeout` bounds them all."""
        request = write_assignment(to_assignment(brief, rubric, draft, mentions, references, context))
        call = self._stub.Refine(request, timeout=timeout, **self._stream_options)
        try:
            for response in call:
                if response.HasField("result"):
                    return response.result
                if on_round and response.HasField("round"):
                    on_round(response.round)
        finally:
            call.cancel()
        raise ReplyEndedError("the stream closed without a result")
