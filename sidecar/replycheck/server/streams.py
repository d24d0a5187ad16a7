"""The calls that stay open, over gRPC or HTTP: how many there are, which are idle, and when all have ended."""

import asyncio
from time import monotonic
from typing import Self

import grpc

from replycheck.core.model import limits
from replycheck.server.statuses import RefusedError

_SWEEP_SECONDS = 0.25
_IDLE_SECONDS_WHILE_DRAINING = 2.0


class OpenStream:
    """An open call, for a `with` block in its own task.

    Its handler sets `idle_since` whenever it starts to wait on the caller, and None while it works. A timer per
    message would cost more than the check does, so one sweep looks at all streams instead.
    """

    def __init__(self, among: set["OpenStream"]) -> None:
        self.idle_since: float | None = None
        self._among = among
        self._ending: tuple[grpc.StatusCode, str] | None = None

    def __enter__(self) -> Self:
        task = asyncio.current_task()
        assert task
        self._task = task
        self._among.add(self)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._among.discard(self)
        if self._ending and not self._task.uncancel() and kind is asyncio.CancelledError:
            raise RefusedError(*self._ending) from None

    def end(self, status: grpc.StatusCode, details: str) -> None:
        """The block is interrupted, and raises RefusedError unless the call was cancelled too."""
        if not self._ending:
            self._ending = status, details
            self._task.cancel()


class Streams:
    def __init__(self, max_open: int = limits.OPEN_STREAMS, idle_seconds: float = limits.STREAM_IDLE_SECONDS) -> None:
        self._max_open = max_open
        self._idle_seconds = idle_seconds
        self._open: set[OpenStream] = set()
        self._draining = False

    def __len__(self) -> int:
        return len(self._open)

    def admit(self) -> OpenStream:
        # Counted here because gRPC's own limit would turn health checks away too.
        if len(self._open) >= self._max_open:
            details = f"{self._max_open:,} calls are open, which is the limit; try again shortly"
            raise RefusedError(grpc.StatusCode.RESOURCE_EXHAUSTED, details)
        return OpenStream(self._open)

    async def sweep_forever(self) -> None:
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            patience = self._idle_seconds
            status, details = grpc.StatusCode.DEADLINE_EXCEEDED, f"the stream was idle for {patience:g} s"
            if self._draining:
                patience = min(patience, _IDLE_SECONDS_WHILE_DRAINING)
                status, details = grpc.StatusCode.UNAVAILABLE, "the sidecar is stopping; open again"
            too_old = monotonic() - patience
            for stream in self._open:
                if stream.idle_since is not None and stream.idle_since < too_old:
                    stream.end(status, details)

    def end_all(self) -> None:
        """Ends the calls that outlast the grace, so that each can still tell its caller why."""
        for stream in self._open:
            stream.end(grpc.StatusCode.UNAVAILABLE, "the sidecar is stopping")

    async def drain(self) -> None:
        """Returns when every call has ended. One that waits on its caller is soon ended for it."""
        self._draining = True
        while self._open:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
