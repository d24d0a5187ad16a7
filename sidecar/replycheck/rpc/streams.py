"""The calls that stay open: how many there are, which are idle, and when all have ended."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from time import monotonic

import grpc

from replycheck.model import limits
from replycheck.rpc.statuses import RefusedError

_SWEEP_SECONDS = 0.25
_IDLE_SECONDS_WHILE_DRAINING = 2.0


class Stream:
    """Its handler sets `idle_since` whenever it starts to wait on the caller, and None while it works.

    A timer per message would cost more than the check does, so one sweep looks at all streams instead.
    """

    def __init__(self, deadline: asyncio.Timeout) -> None:
        self.deadline = deadline
        self.idle_since: float | None = None


class Streams:
    def __init__(self, most: int = limits.OPEN_STREAMS, idle_seconds: float = limits.STREAM_IDLE_SECONDS) -> None:
        self._most = most
        self._idle_seconds = idle_seconds
        self._open: set[Stream] = set()
        self._draining = False

    def __len__(self) -> int:
        return len(self._open)

    @asynccontextmanager
    async def admit(self) -> AsyncIterator[Stream]:
        # Counted here because gRPC's own limit would turn health checks away too.
        if len(self._open) >= self._most:
            details = f"{self._most:,} calls are open, which is the limit; try again shortly"
            raise RefusedError(grpc.StatusCode.RESOURCE_EXHAUSTED, details)
        stream = Stream(asyncio.timeout(None))
        self._open.add(stream)
        try:
            async with stream.deadline:
                yield stream
        except TimeoutError:
            if not stream.deadline.expired():
                raise
            if self._draining:
                raise RefusedError(grpc.StatusCode.UNAVAILABLE, "the sidecar is stopping; open again") from None
            details = f"the stream was idle for {self._idle_seconds:g} s"
            raise RefusedError(grpc.StatusCode.DEADLINE_EXCEEDED, details) from None
        finally:
            self._open.discard(stream)

    async def sweep_forever(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            patience = min(self._idle_seconds, _IDLE_SECONDS_WHILE_DRAINING) if self._draining else self._idle_seconds
            too_old = monotonic() - patience
            for stream in self._open:
                if stream.idle_since is not None and stream.idle_since < too_old and not stream.deadline.expired():
                    stream.deadline.reschedule(0)

    async def drain(self) -> None:
        """Returns when every call has ended. One that waits on its caller is soon ended for it."""
        self._draining = True
        while self._open:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
