"""The sidecar's memory budget.

What a context takes varies tenfold with its words, and caches, buffers and the allocator add to it. So what is held is
measured, as the resident size of the process, and only work that has yet to allocate is estimated, at its worst.
"""

import asyncio
import os
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from time import monotonic

from replycheck.core.model.errors import OverloadedError
from replycheck.engine import offload
from replycheck.engine.budget import Budget

MIB = 1024 * 1024
LARGEST_CLAIM = 250 * MIB
# What is left free by a large request, by a small one, and by the next event of an open call. The gaps keep small
# callers going while large ones are refused, and the last is for what nothing reserves.
SPARE_FOR_LARGE, SPARE_FOR_SMALL, SPARE_FOR_OPEN = 96 * MIB, 64 * MIB, 40 * MIB
MAX_CLAIMS = 8  # each has a thread
_SMALL = MIB
# A look at /proc costs more than a check, so the next is due when the room that was seen could have been used up.
FASTEST_GROWTH = 2048 * MIB  # a second
_MIN_LOOK_SECONDS, _MAX_LOOK_SECONDS = 0.005, 0.1
_RELIEF_SECONDS = 0.25
_PATIENCE_SECONDS = 10.0
_M_TRIM_THRESHOLD, _KEPT_BY_A_THREAD = -1, 2 * MIB


def resident_bytes() -> int:
    """The resident memory of the process, or 0 where there is no /proc."""
    try:
        descriptor = os.open("/proc/self/statm", os.O_RDONLY)
    except OSError:
        return 0
    try:
        return int(os.read(descriptor, 128).split()[1]) * os.sysconf("SC_PAGE_SIZE")
    finally:
        os.close(descriptor)


def _free(forgotten: list[object]) -> None:
    import ctypes

    # Only glibc keeps free pages, and has these. It keeps up to 64 MiB at the end of each thread's heap,
    # where malloc_trim does not reach, so a process that has been short of memory asks it to keep less.
    with suppress(OSError, AttributeError):
        ctypes.CDLL(None).mallopt(_M_TRIM_THRESHOLD, _KEPT_BY_A_THREAD)
    while forgotten:  # one at a time, so that the event loop runs in between
        forgotten.pop()
    with suppress(OSError, AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


class ProcessBudget(Budget):
    """The memory budget of a process, for use from one event loop."""

    def __init__(
        self, limit: Callable[[], int], forget: Callable[[], list[object]], resident: Callable[[], int] = resident_bytes
    ) -> None:
        """`forget` empties the caches, and gives what they held."""
        self.limit = limit
        self.reserved = 0
        self._forget, self._resident = forget, resident
        self._free = 0  # at the last look, less what has been allowed since
        self._next_look = self._next_relief = 0.0
        self._reliefs = 0  # that have begun
        self._relief: asyncio.Task[None] | None = None
        self._claims = 0
        self._is_queue_busy = False
        self._waiting: deque[asyncio.Future[bool]] = deque()  # Each is told whether it is next, or is turned away.
        self._released = asyncio.Event()

    def has_room(self, size: int = 0) -> bool:
        if not size and self._free >= SPARE_FOR_OPEN and monotonic() <= self._next_look:  # each bubble asks
            return True
        # Claims are left out, since small requests must not be refused for the worst case of a large one.
        return self._fits(size, 0)

    async def require(self, size: int = 0) -> None:
        if not self.has_room(size):
            await self._relieve()
            if not self.has_room(size):
                raise self._refusal()

    @asynccontextmanager
    async def claim(self, size: int) -> AsyncIterator[None]:
        size = min(size, LARGEST_CLAIM)
        if not self._may_begin(size):
            if len(self._waiting) >= MAX_CLAIMS:  # A request that waits holds its own bytes.
                await self.require(min(size, _SMALL + 1))
            await self._join_queue()
            try:
                await self._wait_for(size)
            finally:
                self._advance_queue()
        self._claims += 1
        self.reserved += size
        try:
            yield
        finally:
            self._claims -= 1
            self.reserved -= size
            self._next_look = 0.0
            self._released.set()

    def _may_begin(self, size: int) -> bool:
        return self._claims < MAX_CLAIMS and self._fits(size, self.reserved)

    async def _join_queue(self) -> None:
        """Returns at the head of the queue, which `_advance_queue` then leaves."""
        if self._is_queue_busy:
            self._waiting.append(is_next := asyncio.get_running_loop().create_future())
            try:
                if not await is_next:
                    raise self._refusal()
            except asyncio.CancelledError:
                if not is_next.cancelled() and is_next.result():
                    self._advance_queue()
                raise
        self._is_queue_busy = True

    def _advance_queue(self) -> None:
        while self._waiting and self._waiting[0].cancelled():
            self._waiting.popleft()
        if self._waiting:
            self._waiting.popleft().set_result(True)
        else:
            self._is_queue_busy = False

    def _shed(self) -> None:
        """Refuses the later half of the queue, since what those requests hold may be what leaves no room."""
        for _ in range((len(self._waiting) + 1) // 2):
            if not (is_next := self._waiting.pop()).cancelled():
                is_next.set_result(False)

    async def _wait_for(self, size: int) -> None:
        deadline, reliefs = monotonic() + _PATIENCE_SECONDS, self._reliefs
        while not self._may_begin(size):
            self._released.clear()
            if self._claims < MAX_CLAIMS and not self._fits(size, 0):
                await self._relieve()
                if self._may_begin(size):
                    return
            if not self._claims:
                # Alone, its worst case may reach into the spare room, since few requests come near theirs.
                # It must still start outside it, or a queue of them would take the room of small callers.
                if self._fits(0, size) and self.has_room(min(size, _SMALL + 1)):
                    return
                # What was freed since the last relief is still resident, so no one is refused before a new one.
                if self._reliefs > reliefs:
                    if not self._waiting or monotonic() > deadline:
                        raise self._refusal()
                    self._shed()
                    reliefs = self._reliefs
                await asyncio.sleep(max(_MIN_LOOK_SECONDS, self._next_relief - monotonic()))
                continue
            try:
                async with asyncio.timeout(deadline - monotonic()):
                    await self._released.wait()
            except TimeoutError:
                raise self._refusal() from None

    def _fits(self, size: int, reserved: int) -> bool:
        needed = size + reserved + (SPARE_FOR_LARGE if size > _SMALL else SPARE_FOR_SMALL if size else SPARE_FOR_OPEN)
        if needed > self._free or size > _SMALL or reserved or monotonic() > self._next_look:
            self._look()
            if needed > self._free:
                return False
        self._free -= size
        return True

    def _look(self) -> None:
        self._free = self.limit() - self._resident()
        seconds = (self._free - SPARE_FOR_LARGE) / FASTEST_GROWTH
        self._next_look = monotonic() + max(_MIN_LOOK_SECONDS, min(seconds, _MAX_LOOK_SECONDS))

    async def _relieve(self) -> None:
        """Makes room. Caches give way before any caller does."""
        if not self._relief and monotonic() >= self._next_relief:
            self._reliefs += 1
            self._relief = asyncio.create_task(self._trim(self._forget()))
        if self._relief:
            await asyncio.shield(self._relief)

    async def _trim(self, forgotten: list[object]) -> None:
        try:
            await offload.run(_free, forgotten)
        finally:
            self._relief, self._next_relief = None, monotonic() + _RELIEF_SECONDS

    def _refusal(self) -> OverloadedError:
        return OverloadedError(
            f"the sidecar's memory budget of {self.limit() // MIB:,} MiB has no room for this now; "
            "try again shortly, or with a smaller context"
        )
