"""What is read from a text is kept, since consecutive turns share most of their texts."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar

T = TypeVar("T")

_LONGEST_SHORT_TEXT = 20_000


def per_text(read: Callable[[str], T]) -> Callable[[str], T]:
    """A cache holds its texts, so it has room for few long ones."""
    short, long = lru_cache(maxsize=512)(read), lru_cache(maxsize=4)(read)
    return wraps(read)(lambda text: short(text) if len(text) <= _LONGEST_SHORT_TEXT else long(text))
