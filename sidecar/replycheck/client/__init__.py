"""gRPC clients: `Client` blocks, `AsyncClient` is for asyncio. Both have the same methods.

Requests are plain Python. Answers are the protobuf messages of replycheck.proto; their enums compare
equal to `replycheck.Outcome`, `Reason` and `Severity`. Failures are `grpc.RpcError`.
"""

from replycheck.calling.replies import Reply
from replycheck.calling.reviews import ReplyEndedError
from replycheck.client.admin import AdminClient
from replycheck.client.aio import AsyncClient, AsyncReview
from replycheck.client.messages import DEFAULT_ADDRESS
from replycheck.client.sync import Client, Review

__all__ = [
    "DEFAULT_ADDRESS",
    "AdminClient",
    "AsyncClient",
    "AsyncReview",
    "Client",
    "Reply",
    "ReplyEndedError",
    "Review",
]
