"""Time in which our own event loop did not run. A site is not to blame for it."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from time import monotonic

_TICK_SECONDS = 0.02
_SHORTEST_STALL_SECONDS = 0.03


class StallClock:
    """One timer for all the probes, which ticks only while there are some."""

    def __init__(self) -> None:
        self._users = 0
        self._stalled = 0.0

    @contextmanager
    def measuring(self) -> Iterator[Callable[[], float]]:
        """Gives a function: the seconds of stalls since the start of the block."""
        if not self._users:
            self._wind()
        self._users += 1
        before = self._total()
        try:
            yield lambda: self._total() - before
        finally:
            self._users -= 1
            if not self._users:
                self._timer.cancel()

    def _total(self) -> float:
        """With the stall that has just ended, whose tick may be yet to run."""
        overdue = monotonic() - self._due
        return self._stalled + (overdue if overdue >= _SHORTEST_STALL_SECONDS else 0)

    def _wind(self) -> None:
        self._due = monotonic() + _TICK_SECONDS
        self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        self._stalled = self._total()
        self._wind()


@asynccontextmanager
async def fair_timeout(seconds: float, stalled: Callable[[], float], most_given_back: float) -> AsyncIterator[None]:
    """As `asyncio.timeout`, but stalls put the deadline off, unless they add up to more than `most_given_back`."""
    loop, given_back = asyncio.get_running_loop(), 0.0
    timer: asyncio.TimerHandle

    def expire() -> None:
        nonlocal timer, given_back
        if given_back < (lost := stalled()) <= most_given_back:
            timer, given_back = loop.call_later(lost - given_back, expire), lost
        else:
            timeout.reschedule(loop.time())

    async with asyncio.timeout(None) as timeout:
        timer = loop.call_later(seconds, expire)
        try:
            yield
        finally:
            timer.cancel()
