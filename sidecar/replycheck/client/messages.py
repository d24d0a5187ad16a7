"""What the two clients share: the requests that they send."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import grpc

from replycheck.core.model.context import Amendment, Bubble, Context, ContextFields
from replycheck.core.model.errors import InvalidInputError
from replycheck.core.model.rewriting import RepairOptions
from replycheck.core.model.token import sendable_token
from replycheck.protocol.calling.arguments import Bubbles, to_bubble, to_bubbles
from replycheck.protocol.calling.reviews import ReplyEndedError
from replycheck.protocol.requests import write_amendment, write_bubble, write_context
from replycheck.protocol.rewriting import write_repair_request
from replycheck.v1 import replycheck_pb2 as pb

Tls = bool | str | PathLike[str]  # True trusts the usual authorities; a path, those of that PEM file

DEFAULT_ADDRESS = "127.0.0.1:50051"
CHANNEL_OPTIONS = (
    ("grpc.enable_http_proxy", 0),
    # The sidecar is next door: after a restart, find it again at once.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.max_receive_message_length", 64 * 1024 * 1024),
)
END_OF_BUBBLE = pb.ReviewRequest(end_of_bubble=pb.EndOfBubble())
FINISH = pb.ReviewRequest(finish=pb.Finish())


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
    return pb.CheckBubbleRequest(context=context_of(context), bubble=write_bubble(to_bubble(bubble)))


def validate_request(bubbles: Bubbles, context: ContextFields, deliver: bool) -> pb.ValidateRequest:
    return pb.ValidateRequest(
        context=context_of(context), bubbles=map(write_bubble, to_bubbles(bubbles)), deliver=deliver
    )


def open_request(context: ContextFields, by_sentence: bool = False) -> pb.ReviewRequest:
    return pb.ReviewRequest(open=pb.Open(context=context_of(context), by_sentence=by_sentence))


def bubble_request(bubble: str | Bubble) -> pb.ReviewRequest:
    return pb.ReviewRequest(bubble=write_bubble(bubble))


def piece_request(piece: Bubble) -> pb.ReviewRequest:
    return pb.ReviewRequest(piece=write_bubble(piece))


def amend_request(more: Amendment) -> pb.ReviewRequest:
    return pb.ReviewRequest(amend=write_amendment(more))


def repair_request(
    text: str, language_name: str, max_length_ratio: float, labels: Mapping[str, str] | None, context: ContextFields
) -> pb.RepairRequest:
    return write_repair_request(
        text, RepairOptions(language_name, max_length_ratio, labels or {}), Context.of(**context)
    )


def received(response: object) -> pb.ReviewResponse:
    if not isinstance(response, pb.ReviewResponse):
        raise ReplyEndedError("the stream closed without a verdict")
    return response
