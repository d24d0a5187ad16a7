"""The clients of `replycheck.client`, in-process: the same methods and results, with no sidecar and no gRPC.

Failures are those of `replycheck`: `InvalidInputError`, `NotFoundError` and the like, and `TimeoutError`.
"""

from replycheck.calling.replies import Reply
from replycheck.calling.reviews import ReplyEndedError
from replycheck.local.aio import AsyncClient, AsyncReview
from replycheck.local.sync import Client, Review

__all__ = ["AsyncClient", "AsyncReview", "Client", "Reply", "ReplyEndedError", "Review"]
