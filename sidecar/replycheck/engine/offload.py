"""The one decision on threads: whether a piece of work runs on the event loop, or is offloaded to a thread.

Callers give `run` the work and its cost, which is the microseconds that it may take at worst. Offloading takes about
0.1 ms, so cheap work stays on the loop. A caller that blocks anyway has no loop to spare, and does all its work itself.
"""

import asyncio
import contextvars
import sys
import threading
from collections.abc import Callable, Collection, Coroutine, Iterator, Sequence, Sized
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple

from replycheck.core.model.context import Bubble, Context

if TYPE_CHECKING:
    from replycheck.core.checker import Turn

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

MAX_INLINE_COST = 6_000.0
UNKNOWN_COST = float("inf")

# The sizes at which each kind of work reaches that cost.
MAX_TEXT_CHARACTERS = 3_000
MAX_CHARACTER_PAIRS = 50_000_000  # A rule may search the context for each word of the text.
MAX_CONTEXT_CHARACTERS = 20_000
MAX_CONTEXT_DIGITS = 2_500  # Each number is read in Python, as a possible amount or phone number.
MAX_CONTEXT_ITEMS = 200
MAX_FINDINGS = 300
MAX_PROTOBUF_BYTES = 50_000
MAX_PROTOBUF_TEXT_BYTES = 1_000_000  # A few long texts are only copied.
MAX_JSON_BYTES = 20_000

_ALWAYS_INLINE_CHARACTERS = 40
_CHARACTERS_PER_BUBBLE = 60  # Triggering every rule costs as much as these.
_CHECKS_PER_MEND = 8  # Parsing its markup takes as long as several.
_CHARACTERS_PER_BATCH = 10_000
_SHORT_SWITCH_INTERVAL_SECONDS = 0.0002


class _Thread(threading.local):
    is_blocking = False


_THREAD = _Thread()


def cost_of(size: float, max_size: float) -> float:
    """The cost of work that grows with its size, and that may stay on the loop up to `max_size`."""
    return MAX_INLINE_COST * size / max_size


def text_cost(turn: "Turn", characters: int) -> float:
    """The cost of checking so much text."""
    if characters <= _ALWAYS_INLINE_CHARACTERS:
        return 0.0
    share = turn.characters / MAX_CHARACTER_PAIRS
    return MAX_INLINE_COST * characters * (share if share > 1 / MAX_TEXT_CHARACTERS else 1 / MAX_TEXT_CHARACTERS)


def reply_cost(turn: "Turn", bubbles: Sequence[Bubble]) -> float:
    """The cost of checking all these bubbles."""
    return text_cost(turn, max(0, sum(map(_weight, bubbles)) - _CHARACTERS_PER_BUBBLE))


def mend_cost(turn: "Turn", bubbles: Sequence[Bubble]) -> float:
    """The cost of mending or patching these bubbles, which checks them several times."""
    return _CHECKS_PER_MEND * reply_cost(turn, bubbles)


def findings_cost(findings: Sized) -> float:
    """The cost of wording, recording or writing them."""
    return cost_of(len(findings), MAX_FINDINGS)


def context_cost(context: Context, prepared: Collection[str] = ()) -> float:
    """The cost of preparing a turn, and of all that its rules may then derive from it, but for the `prepared` texts."""
    texts, characters = context.texts, context.characters
    if len(texts) + len(context.app_domains) > MAX_CONTEXT_ITEMS:
        return UNKNOWN_COST
    if context.persona and context.persona.characters > MAX_CONTEXT_DIGITS:
        return UNKNOWN_COST
    characters -= sum(map(len, prepared))  # A copy of one, as in a message, is new there.
    if characters > MAX_CONTEXT_CHARACTERS:
        return UNKNOWN_COST
    if characters <= MAX_CONTEXT_DIGITS:
        return cost_of(characters, MAX_CONTEXT_DIGITS)
    written = "".join([text for text in texts if text not in prepared]).encode("ascii", "ignore")
    return cost_of(len(written) - len(written.translate(None, b"0123456789")), MAX_CONTEXT_DIGITS)


def batches(bubbles: Sequence[Bubble]) -> Iterator[range]:
    """The indices of a long reply, a few bubbles at a time, so that a cancellation need not wait for them all."""
    first = size = 0
    for end, bubble in enumerate(bubbles, 1):
        size += _weight(bubble)
        if size >= _CHARACTERS_PER_BATCH or end == len(bubbles):
            yield range(first, end)
            first, size = end, 0


def _weight(bubble: Bubble) -> int:
    return len(bubble.text) + len(bubble.media_description) + _CHARACTERS_PER_BUBBLE


def is_inline(cost: float) -> bool:
    """Whether `run` does work of this cost on the spot."""
    return cost <= MAX_INLINE_COST or _THREAD.is_blocking


async def run(work: Callable[[*Arguments], T], *arguments: *Arguments, cost: float = UNKNOWN_COST) -> T:
    """Do the work without holding up the event loop. Work of unknown cost goes to a thread."""
    if is_inline(cost):
        return work(*arguments)
    return await _run_in_thread(work, *arguments)


async def _run_in_thread(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Once begun, the work ends before a cancellation goes on, so a caller that leaves has no memory uncounted."""
    is_wanted = True

    def run_if_wanted() -> T:
        if not is_wanted:
            raise asyncio.CancelledError
        with SWITCH_INTERVAL.shortened():
            return work(*arguments)

    running = asyncio.get_running_loop().run_in_executor(None, contextvars.copy_context().run, run_if_wanted)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        is_wanted = False
        running.add_done_callback(lambda done: done.cancelled() or done.exception())  # Or it is logged as never seen.
        await asyncio.wait([running])
        raise
    finally:
        del running  # An error's traceback holds this frame, and the cycle would keep the whole request.


def run_blocking(call: Coroutine[Any, Any, T], finish_on_loop: Callable[[Coroutine[Any, Any, T]], T]) -> T:
    """Run a call of the engine in this thread. If it reaches `to_event_loop`, `finish_on_loop` gets the rest of it."""
    was_blocking, _THREAD.is_blocking = _THREAD.is_blocking, True
    try:
        call.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    finally:
        _THREAD.is_blocking = was_blocking
    return finish_on_loop(call)


async def to_event_loop() -> None:
    """Await it before starting a task. It suspends a call that `run_blocking` has begun, and no other."""
    if _THREAD.is_blocking:
        await asyncio.sleep(0)


class _SwitchInterval:
    """A call needs the GIL several times, and beside a busy thread it would wait 5 ms for it each time.

    The interval belongs to the whole process, so only the sidecar allows it to be shortened. That lasts no longer than
    the work, since the short timers cost every round trip about 10 µs.
    """

    def __init__(self) -> None:
        self._is_ours = False
        self._lock = threading.Lock()
        self._previous: list[float] = []  # There is one for each busy thread, and the first is the program's own.

    @contextmanager
    def owned(self) -> Iterator[None]:
        was_ours, self._is_ours = self._is_ours, True
        try:
            yield
        finally:
            self._is_ours = was_ours

    @contextmanager
    def shortened(self) -> Iterator[None]:
        if not self._is_ours:
            yield
            return
        with self._lock:
            self._previous.append(sys.getswitchinterval())
            sys.setswitchinterval(_SHORT_SWITCH_INTERVAL_SECONDS)
        try:
            yield
        finally:
            with self._lock:
                sys.setswitchinterval(self._previous.pop())


SWITCH_INTERVAL = _SwitchInterval()
