"""Errors in OpenAI's shape, which is the one that the gateway's callers can read."""

import json
from collections.abc import Sequence

import grpc

from replycheck.server.statuses import RefusedError

RawHeaders = Sequence[tuple[bytes, bytes]]

JSON_TYPE = (b"content-type", b"application/json")
_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


def error_body(http_status: int, code: str, message: str) -> bytes:
    kind = "server_error" if http_status >= 500 else _TYPES.get(http_status, "invalid_request_error")
    return json.dumps({"error": {"message": message, "type": kind, "param": None, "code": code}}).encode()


class GatewayError(RefusedError):
    """An error with the answer that the caller gets. `status` is what the metrics count it as."""

    def __init__(self, status: grpc.StatusCode, http_status: int, code: str, message: str) -> None:
        super().__init__(status, message)
        self.http_status = http_status
        self.body = error_body(http_status, code, message)
        self.headers: RawHeaders = [JSON_TYPE]


class UpstreamError(GatewayError):
    """The upstream gave no draft. The message is ours, and quotes neither a key nor the upstream's text."""

    def __init__(self, message: str, http_status: int = 502, code: str = "upstream_error") -> None:
        super().__init__(grpc.StatusCode.UNAVAILABLE, http_status, code, message)

    @classmethod
    def passed_on(cls, http_status: int, body: bytes, headers: RawHeaders = (JSON_TYPE,)) -> "UpstreamError":
        error = cls(f"the upstream answered with an error ({http_status})", http_status)
        error.body, error.headers = body, headers
        return error


def malformed(what: str) -> UpstreamError:
    return UpstreamError(f"the upstream's answer is no chat completion: {what}")


def unsupported(message: str, http_status: int = 400) -> GatewayError:
    return GatewayError(grpc.StatusCode.UNIMPLEMENTED, http_status, "unsupported", message)


def handoff() -> GatewayError:
    message = "the person asked whether they are talking to an AI; hand the conversation to a human"
    error = GatewayError(grpc.StatusCode.ABORTED, 409, "handoff", message)
    error.headers = [JSON_TYPE, (b"x-should-retry", b"false")]  # OpenAI's SDKs would retry a 409.
    return error
