"""The blocking client."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from queue import SimpleQueue
from typing import Self, Unpack

import grpc

from replycheck.client import messages
from replycheck.model.context import Bubble, ContextFields, MessageLike
from replycheck.v1 import replycheck_pb2 as pb
from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceStub


class Review(messages.ReviewState):
    """One reply, bubble by bubble. `verdict` is set once it has ended, which may be on opening."""

    def __init__(self, send: Callable[[pb.ReviewRequest], None], responses: Iterator[pb.ReviewResponse]) -> None:
        super().__init__()
        self._put = send
        self._responses = responses

    def bubble(self, bubble: str | Bubble) -> pb.BubbleResult:
        self._send(messages.bubble_request(bubble))
        return self._receive("bubble").bubble

    def amend(self, known_texts: Iterable[str] = (), history: Iterable[MessageLike] = ()) -> None:
        self._send(messages.amend_request(known_texts, history))

    def finish(self, on_event: Callable[[pb.ReviewResponse], object] | None = None) -> pb.Verdict:
        """`on_event` gets each link result and the judgment as they come."""
        if self.verdict is not None:
            return self.verdict
        self._send(messages.FINISH)
        return self._receive("verdict", on_event).verdict

    def _send(self, request: pb.ReviewRequest) -> None:
        self._require_open()
        self._put(request)

    def _receive(self, event: str, on_other: Callable[[pb.ReviewResponse], object] | None = None) -> pb.ReviewResponse:
        while (response := self._note(next(self._responses, None))).WhichOneof("event") != event:
            if on_other:
                on_other(response)
        return response


class Connection:
    """`timeout` bounds each unary call, in seconds. With `wait_for_ready`, calls wait for the sidecar."""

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
            self.channel = grpc.secure_channel(address, messages.credentials(tls), messages.CHANNEL_OPTIONS)
        else:
            self.channel = grpc.insecure_channel(address, messages.CHANNEL_OPTIONS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.channel.close()


class Client(Connection):
    @cached_property
    def _stub(self) -> ReplyCheckServiceStub:
        return ReplyCheckServiceStub(self.channel)

    def check_bubble(self, bubble: str | Bubble, **context: Unpack[ContextFields]) -> pb.CheckBubbleResponse:
        return self._stub.CheckBubble(messages.check_request(bubble, context), **self._options)

    def validate(self, bubbles: str | Iterable[str | Bubble], **context: Unpack[ContextFields]) -> pb.Verdict:
        return self._stub.Validate(messages.validate_request(bubbles, context), **self._options).verdict

    @contextmanager
    def review(self, *, timeout: float | None = None, **context: Unpack[ContextFields]) -> Iterator[Review]:
        """`timeout` bounds the whole stream. Leaving the block before a verdict abandons the reply."""
        requests: SimpleQueue[pb.ReviewRequest | None] = SimpleQueue()
        requests.put(messages.open_request(context))
        call = self._stub.Review(iter(requests.get, None), timeout, **self._stream_options)
        try:
            review = Review(requests.put, call)
            review._receive("opened")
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
        rubric: messages.RubricLike,
        draft: str = "",
        mentions: Mapping[str, str] | None = None,
        references: Iterable[str] = (),
        on_round: Callable[[pb.Round], object] | None = None,
        timeout: float | None = None,
        **context: Unpack[ContextFields],
    ) -> pb.Refined:
        """`rubric` is a name or the rubric itself. `on_round` gets each round as it ends; `timeout` bounds them all."""
        request = messages.refine_request(brief, rubric, draft, mentions, references, context)
        call = self._stub.Refine(request, timeout=timeout, **self._stream_options)
        try:
            for response in call:
                if response.HasField("result"):
                    return response.result
                if on_round and response.HasField("round"):
                    on_round(response.round)
        finally:
            call.cancel()
        raise messages.ReplyEndedError("the stream closed without a result")
