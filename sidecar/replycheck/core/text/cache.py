"""A cache of what was read from texts, since consecutive turns share most of theirs. One budget bounds it all."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar

T = TypeVar("T")

MAX_BYTES = 32 * 1024 * 1024
_BYTES_PER_ENTRY = 400


class GenerationalCache:
    """A cache of two generations: what is not used while the newer one fills is dropped.

    It takes no lock, and a race between threads can only lose an entry. Every turn reads and writes it several times,
    and with a cache of cachetools in its place, a turn and its first check take about a fifth longer.
    """

    def __init__(self, max_bytes: int) -> None:
        self._generation_bytes = max_bytes // 2
        self.clear()

    def clear(self) -> None:
        self._newer: dict[Hashable, tuple[Any, int]] = {}
        self._older: dict[Hashable, tuple[Any, int]] = {}
        self._room = self._generation_bytes

    def get(self, key: Hashable) -> Any:
        """The key's value, or None if it is not cached."""
        if entry := self._newer.get(key):
            return entry[0]
        if entry := self._older.pop(key, None):
            self.put(key, *entry)
            return entry[0]
        return None

    def put(self, key: Hashable, value: object, size: int) -> None:
        """A key that is put again counts for its new size only."""
        if earlier := self._newer.pop(key, None):
            self._room += earlier[1] + _BYTES_PER_ENTRY
        if size + _BYTES_PER_ENTRY <= self._generation_bytes:
            if size + _BYTES_PER_ENTRY > self._room:
                self._older, self._newer, self._room = self._newer, {}, self._generation_bytes
            self._newer[key] = value, size
            self._room -= size + _BYTES_PER_ENTRY


TEXT_CACHE = GenerationalCache(MAX_BYTES)


def per_text(bytes_per_character: int) -> Callable[[Callable[[str], T]], Callable[[str], T]]:
    """Memoizes a function of one text. The size is an estimate for the text and a dense result together."""

    def decorate(read: Callable[[str], T]) -> Callable[[str], T]:
        @wraps(read)
        def memoized(text: str) -> T:
            if (result := TEXT_CACHE.get((read, text))) is None:
                TEXT_CACHE.put((read, text), result := read(text), bytes_per_character * len(text))
            return result  # type: ignore[no-any-return]

        return memoized

    return decorate
