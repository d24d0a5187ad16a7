"""Prepared turns, kept across calls: a chat engine sends the same context with each bubble of a reply."""

import threading
from collections.abc import Callable, Hashable, Iterator
from time import thread_time
from typing import NamedTuple

from cachetools import FIFOCache

from replycheck.core.checker import Checker, Turn
from replycheck.core.context.readings import Origin
from replycheck.core.model import limits
from replycheck.core.model.context import Context
from replycheck.core.text.cache import TEXT_CACHE
from replycheck.engine import offload
from replycheck.engine.budget import BYTES_PER_ASCII, BYTES_PER_PREPARED, BYTES_PER_TURN, Budget, context_bytes

_CHARACTERS_PER_ITEM = 10
_MEASURED_COST_PER_SECOND = 500_000  # A turn needs only a part of what preparing it whole derives.


class _Prepared(NamedTuple):
    """What is noted on a source that has been read whole."""

    reader: object  # The configuration and the persona decide which kinds of value are read.
    place: object  # So does its place in the context.
    cost: float  # It is what preparing that whole context took a second time, with all its sources read.


def _sources(context: Context) -> Iterator[tuple[object, str]]:
    """The place and the text of each source that is read in the same way whatever the messages are."""
    yield Origin.INSTRUCTIONS, context.instructions
    for text in context.known_texts:
        yield Origin.KNOWN_TEXT, text
    for call in context.tool_calls or ():
        if call.result:
            yield (call.name, call.failed), call.result


def _prepared(context: Context, reader: object) -> dict[str, float]:
    """The sources that an earlier turn has read whole, and that are still cached, each with its cost."""
    costs, misplaced = {}, []
    for place, text in _sources(context):
        if (source := TEXT_CACHE.get(text)) and (noted := source.prepared):
            if noted.place == place and noted.reader == reader:
                costs[text] = noted.cost
            else:
                misplaced.append(text)
    return {text: cost for text, cost in costs.items() if text not in misplaced}


def _prepare_whole(make: Callable[[Context], Turn], context: Context, reader: object) -> Turn:
    turn = make(context)
    turn.prepare()
    sources = {text: place for place, text in _sources(context)}
    are_cached = all(TEXT_CACHE.get(text) for text in sources if text)  # A very dense one is too large for it.
    if are_cached and offload.context_cost(context, sources) <= offload.MAX_INLINE_COST:
        # Some values are merged anew for each turn. What that takes depends on them, so it is measured.
        started = thread_time()
        (again := make(context)).prepare()
        cost = _MEASURED_COST_PER_SECOND * (thread_time() - started)
        for source in again.conversation.sources.sources([*Origin]):
            if source.text in sources:
                source.prepared = _Prepared(reader, sources[source.text], cost)
    return turn


async def prepare(make: Callable[[Context], Turn], context: Context, revision: str, budget: Budget) -> Turn:
    """A context with little that is new is read as its rules need it. Any other is read whole, in a thread."""
    prepared: dict[str, float] = {}
    if not offload.is_inline(offload.context_cost(context)):
        reader = revision, context.persona_id, context.persona, context.tool_calls is None
        prepared = _prepared(context, reader)
        merging = sum({*prepared.values()})  # The sources of one earlier context share one cost.
        if not offload.is_inline(max(merging, offload.context_cost(context, prepared))):
            async with budget.claim(context_bytes(context, prepared=prepared)):
                return await offload.run(_prepare_whole, make, context, reader)
    old = sum(map(len, prepared))
    size = BYTES_PER_TURN + BYTES_PER_ASCII * (context.characters - old) + BYTES_PER_PREPARED * old
    if not budget.has_room(size):
        await budget.require(size)
        if prepared:  # Making room has emptied the cache.
            return await prepare(make, context, revision, budget)
    turn = make(context)
    if prepared:
        _ = [*turn.conversation.sources.sources([*Origin])]  # The turn now holds them, should the cache let go.
    return turn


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
