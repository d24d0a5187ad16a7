"""`cached_property` without a lock.

That of Python 3.11 has one lock for all instances, so the event loop would wait for a thread that is reading another
caller's large context. Here, two threads may work out the same value, and one result is kept.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar, cast

T = TypeVar("T")


class cached_property(Generic[T]):
    def __init__(self, work_out: Callable[[Any], T]) -> None:
        self._work_out = work_out

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type | None = None) -> T:
        if instance is None:
            return cast(T, self)
        value: T = instance.__dict__.setdefault(self._name, self._work_out(instance))
        return value
