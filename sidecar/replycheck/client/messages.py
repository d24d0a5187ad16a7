"""What the two clients share: the requests that they send, and the state of a Review."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import grpc

from replycheck.model.context import Bubble, Context, ContextFields, MessageLike, to_messages, to_texts
from replycheck.model.errors import InvalidInputError, ReplycheckError
from replycheck.model.rewriting import Assignment, RepairOptions
from replycheck.model.rubric import Rubric
from replycheck.model.token import sendable_token
from replycheck.v1 import replycheck_pb2 as pb
from replycheck.wire.requests import write_bubble, write_context, write_history
from replycheck.wire.rewriting import read_rubric, write_assignment, write_repair_request

Tls = bool | str | PathLike[str]  # True trusts the usual authorities; a path, those of that PEM file
RubricLike = str | Rubric | Mapping[str, object]

DEFAULT_ADDRESS = "127.0.0.1:50051"
DEFAULT_TIMEOUT = 60.0
CHANNEL_OPTIONS = (
    ("grpc.enable_http_proxy", 0),
    # The sidecar is next door: after a restart, find it again at once.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.max_receive_message_length", 64 * 1024 * 1024),
)
FINISH = pb.ReviewRequest(finish=pb.Finish())


class ReplyEndedError(ReplycheckError):
    """The Review is over, so it takes nothing more. Its `verdict` says how it ended."""


def stream_options(wait_for_ready: bool, token: str) -> dict[str, Any]:
    token = sendable_token(token)
    return {"wait_for_ready": wait_for_ready, "metadata": (("authorization", f"Bearer {token}"),) if token else None}


def call_options(timeout: float | None, wait_for_ready: bool, token: str) -> dict[str, Any]:
    return {"timeout": timeout, **stream_options(wait_for_ready, token)}


def credentials(tls: Tls) -> grpc.ChannelCredentials:
    if isinstance(tls, bool):
        return grpc.ssl_channel_credentials()
    if b"-----BEGIN CERTIFICATE-----" not in (authorities := Path(tls).read_bytes()):
        raise InvalidInputError(f"{tls} holds no PEM certificate")
    return grpc.ssl_channel_credentials(authorities)


def context_of(fields: ContextFields) -> pb.Context:
    return write_context(Context.of(**fields))


def check_request(bubble: str | Bubble, context: ContextFields) -> pb.CheckBubbleRequest:
    return pb.CheckBubbleRequest(context=context_of(context), bubble=write_bubble(bubble))


def validate_request(bubbles: str | Bubble | Iterable[str | Bubble], context: ContextFields) -> pb.ValidateRequest:
    each = [bubbles] if isinstance(bubbles, str | Bubble) else bubbles
    return pb.ValidateRequest(context=context_of(context), bubbles=map(write_bubble, each))


def open_request(context: ContextFields) -> pb.ReviewRequest:
    return pb.ReviewRequest(open=pb.Open(context=context_of(context)))


def bubble_request(bubble: str | Bubble) -> pb.ReviewRequest:
    return pb.ReviewRequest(bubble=write_bubble(bubble))


def amend_request(known_texts: Iterable[str], history: Iterable[MessageLike]) -> pb.ReviewRequest:
    amend = pb.Amend(known_texts=to_texts("known_texts", known_texts), history=write_history(to_messages(history)))
    return pb.ReviewRequest(amend=amend)


def repair_request(
    text: str, language_name: str, max_length_ratio: float, labels: Mapping[str, str] | None, context: ContextFields
) -> pb.RepairRequest:
    return write_repair_request(
        text, RepairOptions(language_name, max_length_ratio, labels or {}), Context.of(**context)
    )


def refine_request(
    brief: str,
    rubric: RubricLike,
    draft: str,
    mentions: Mapping[str, str] | None,
    references: Iterable[str],
    context: ContextFields,
) -> pb.RefineRequest:
    rubric = rubric if isinstance(rubric, str) else read_rubric(rubric)
    references = to_texts("references", references)
    return write_assignment(Assignment(rubric, brief, draft, mentions or {}, references, Context.of(**context)))


class ReviewState:
    def __init__(self) -> None:
        self.opened = pb.Opened()
        self.verdict: pb.Verdict | None = None  # the final one, once the reply has ended

    def _require_open(self) -> None:
        if self.verdict is not None:
            raise ReplyEndedError(f"the reply has ended with {pb.Outcome.Name(self.verdict.outcome)}")

    def _note(self, response: pb.ReviewResponse | None) -> pb.ReviewResponse:
        if response is None:
            raise ReplyEndedError("the stream closed without a verdict")
        if response.HasField("opened"):
            self.opened = response.opened
        for holder in (response, response.opened, response.bubble):
            if holder.HasField("verdict") and holder.verdict.outcome != pb.OUTCOME_REVISE:
                self.verdict = holder.verdict
        return response
