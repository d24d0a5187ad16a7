"""The answer to the caller, as one body or as server-sent events."""

import asyncio
import json
from contextlib import suppress
from time import monotonic

from starlette.types import Send

from replycheck.server.http.gateway.errors import GatewayError, RawHeaders, error_body
from replycheck.server.http.gateway.upstream import encoded
from replycheck.server.streams import OpenStream

_EVENT_STREAM = ((b"content-type", b"text/event-stream; charset=utf-8"), (b"x-accel-buffering", b"no"))
_LAST_WRITE_SECONDS = 1.0
_MAX_ERROR_EVENT_BYTES = 20_000


class Answer:
    """A stream's headers wait for its first event, so that an early failure still has its own status."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self.headers: dict[bytes, bytes] = {}
        self.stream: OpenStream | None = None
        self.status = 0  # It is 0 until the headers have gone.
        self.may_keep_alive = False
        self.has_ended = False

    async def whole(self, status: int, headers: RawHeaders, body: bytes) -> None:
        await self._start(status, [*headers, (b"content-length", b"%d" % len(body))])
        await self._write(body, is_last=True)

    async def events(self, data: bytes, *, is_last: bool = False) -> None:
        if not self.status:
            await self._start(200, _EVENT_STREAM)
        await self._write(data, is_last=is_last)

    async def keep_alive(self) -> None:
        if self.may_keep_alive and not self.has_ended:
            await self.events(b": keep-alive\n\n")

    async def fail(self, error: GatewayError) -> None:
        """A stream that has begun ends with an error event, and with neither a `finish_reason` nor `[DONE]`."""
        self.stream = None
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_WRITE_SECONDS):
                if not self.status:
                    self.headers = {name: value for name, value in self.headers.items() if name == b"x-replycheck-job"}
                    await self.whole(error.http_status, error.headers, error.body)
                elif not self.has_ended:
                    await self.events(event(_one_line(error)), is_last=True)

    async def _start(self, status: int, headers: RawHeaders) -> None:
        self.status = status
        await self._send(
            {"type": "http.response.start", "status": status, "headers": [*headers, *self.headers.items()]}
        )

    async def _write(self, body: bytes, *, is_last: bool) -> None:
        self.has_ended = is_last
        if stream := self.stream:
            stream.idle_since = monotonic()  # A caller that does not read is ended as an idle one.
        await self._send({"type": "http.response.body", "body": body, "more_body": not is_last})
        if stream:
            stream.idle_since = None


def event(data: bytes) -> bytes:
    return b"data: %b\n\n" % data.replace(b"\n", b"\ndata: ")


def _one_line(error: GatewayError) -> bytes:
    """SDKs raise only on an event with the key `error`, which an upstream's body may lack."""
    with suppress(ValueError, RecursionError):
        body = json.loads(error.body[:_MAX_ERROR_EVENT_BYTES])
        if isinstance(body, dict) and body.get("error"):
            return encoded(body)
    return error_body(error.http_status, "upstream_error", str(error))
