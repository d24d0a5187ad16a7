"""Which gRPC status each error becomes."""

import logging
from typing import Any, NoReturn

import grpc

from replycheck.model.errors import InvalidInputError, NotFoundError, PreconditionError

log = logging.getLogger(__name__)

Call = grpc.aio.ServicerContext[Any, Any]

_LONGEST_DETAILS = 800  # long details come out as RESOURCE_EXHAUSTED at the client
_STATUSES = (
    (InvalidInputError, grpc.StatusCode.INVALID_ARGUMENT),
    (NotFoundError, grpc.StatusCode.NOT_FOUND),
    (PreconditionError, grpc.StatusCode.FAILED_PRECONDITION),
)


class RefusedError(Exception):
    """Ends a call with a status that has no error of its own in the model."""

    def __init__(self, status: grpc.StatusCode, details: str) -> None:
        super().__init__(details)
        self.status = status


async def abort(call: Call, error: Exception) -> NoReturn:
    """An unexpected error is logged, and its text kept from the caller."""
    if isinstance(error, grpc.aio.BaseError):
        raise error  # the call is already over
    status = error.status if isinstance(error, RefusedError) else None
    status = status or next((status for kind, status in _STATUSES if isinstance(error, kind)), None)
    if status is None:
        log.error("a call failed", exc_info=error)
        await call.abort(grpc.StatusCode.INTERNAL, "replycheck failed; its log has the cause")
    else:
        await call.abort(status, str(error)[:_LONGEST_DETAILS])
    raise AssertionError("abort returned")
