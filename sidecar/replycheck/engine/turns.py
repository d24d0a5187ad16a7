"""Prepared turns, kept across calls: a chat engine sends the same context with each bubble of a reply."""

import threading
from collections.abc import Callable, Hashable

from cachetools import FIFOCache

from replycheck.core.checker import Checker, Turn
from replycheck.core.model import limits
from replycheck.core.model.context import Context
from replycheck.engine import offload
from replycheck.engine.budget import BYTES_PER_ASCII, BYTES_PER_TURN, Budget, context_bytes

_CHARACTERS_PER_ITEM = 10


async def prepare(make: Callable[[Context], Turn], context: Context, budget: Budget) -> Turn:
    """A small context is read as its rules need it. A large one is read whole, in a thread."""

    def prepare_everything() -> Turn:
        turn = make(context)
        turn.prepare()
        return turn

    if offload.is_inline(offload.context_cost(context)):
        if not budget.has_room(size := BYTES_PER_TURN + BYTES_PER_ASCII * context.characters):
            await budget.require(size)
        return make(context)
    async with budget.claim(context_bytes(context)):
        return await offload.run(prepare_everything)


def _size(turn: Turn) -> int:
    """A small turn counts for its share of the whole, which bounds their number too."""
    context = turn.context
    items = len(context.texts) + len(context.app_domains)
    characters = (
        context.characters + _CHARACTERS_PER_ITEM * items + (context.persona.characters if context.persona else 0)
    )
    return max(characters, limits.CACHED_CONTEXT_CHARACTERS // limits.CACHED_CONTEXTS)


class TurnCache:
    """The turns of one checker at a time, each under a key that stands for its context. The oldest goes first.

    Reading changes nothing, so only writers take the lock.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turns: tuple[Checker | None, FIFOCache[Hashable, Turn]] = None, _empty()

    def __len__(self) -> int:
        return len(self._turns[1])

    def get(self, checker: Checker, key: Hashable) -> Turn | None:
        owner, turns = self._turns
        try:
            return turns[key] if owner is checker else None
        except KeyError:
            return None

    def put(self, checker: Checker, key: Hashable, turn: Turn) -> None:
        with self._lock:
            if checker is not self._turns[0]:
                self._turns = checker, _empty()
            if _size(turn) <= limits.CACHED_CONTEXT_CHARACTERS:
                self._turns[1][key] = turn

    def clear(self) -> list[object]:
        """Gives what it held, for the caller to free where that holds up no one."""
        with self._lock:
            (_, turns), self._turns = self._turns, (None, _empty())
        return [*turns.values()]


def _empty() -> FIFOCache[Hashable, Turn]:
    return FIFOCache(limits.CACHED_CONTEXT_CHARACTERS, _size)
