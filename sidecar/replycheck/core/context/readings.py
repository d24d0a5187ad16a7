"""What has been read from one source text. Consecutive turns share most of their texts, and so share this."""

from collections.abc import Callable, Collection, Sequence
from enum import Enum, auto
from itertools import islice
from sys import getsizeof
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from replycheck.core.context.formats import decoded
from replycheck.core.model.codes import Code
from replycheck.core.text.cache import TEXT_CACHE
from replycheck.core.text.pieces import LONGEST_WHOLE, in_pieces

T = TypeVar("T")

MAX_VERBATIM = 24_000  # A longer source is read once, and not searched on every turn for a value as it stands.
_BYTES_PER_READING = 250
_SAMPLED_ITEMS = 16
_SAMPLED_DEPTH = 4


class Origin(Enum):
    """Where a source comes from, which decides the kinds of value that it vouches for."""

    INSTRUCTIONS = auto()
    KNOWN_TEXT = auto()
    RESULT = auto()  # It is that of a tool call that did not fail.
    USER = auto()
    ARGUMENTS = auto()  # They are those of a call that did not fail. The agent wrote them, and the tool took them.
    FAILURE = auto()  # It is the result of a call that failed. Its words may be said, but it vouches for no value.

    __hash__ = object.__hash__  # That of Enum is written in Python, and origins are keys on the hot path.


OPERATOR = (Origin.INSTRUCTIONS, Origin.KNOWN_TEXT, Origin.RESULT)
VOUCHING = (*OPERATOR, Origin.USER)
SEEN = (*VOUCHING, Origin.FAILURE)

VALUE_KINDS: list["ValueKind[Any]"] = []


class ValueKind(Generic[T]):
    """One kind of value: how it is read from the pieces of a text, and which sources vouch for it.

    A large context is read beforehand for every kind, or with `codes`, for a persona that has one of those on.
    """

    def __init__(
        self,
        read: Callable[[Sequence[str]], T],
        origins: Sequence[Origin] = VOUCHING,
        *,
        decode: bool = True,
        whole: bool = False,  # The kind takes a long text in one piece, and cuts it itself.
        bytes_per_character: int = 30,
        codes: Collection[Code] = (),
    ) -> None:
        self.read, self.origins, self.codes = read, origins, codes
        self.decode, self.whole, self.bytes_per_character = decode, whole, bytes_per_character
        VALUE_KINDS.append(self)

    def of(self, text: str) -> T:
        return source_of(text).values(self)


class Source:
    """A text, and the values that have been read from it. A turn holds its sources, so it never reads one twice."""

    __slots__ = ("__weakref__", "_plain", "_readings", "_size", "prepared", "text")

    def __init__(self, text: str) -> None:
        self.text = text
        self.prepared: Any = None  # The engine notes here that it has had every kind read.
        self._plain: str | None = None
        self._readings: dict[ValueKind[Any], Any] = {}
        self._size = 0
        self._grow(getsizeof(text))
        if len(text) > LONGEST_WHOLE:
            _HELD[text] = self

    @property
    def plain(self) -> str:
        """The text, decoded."""
        if self._plain is None:
            self._plain = decoded(self.text)
            self._grow(0 if self._plain is self.text else getsizeof(self._plain))
        return self._plain

    def values(self, kind: ValueKind[T]) -> T:
        if (values := self._readings.get(kind)) is None:
            text = self.plain if kind.decode else self.text
            if len(text) <= LONGEST_WHOLE:
                values, size = kind.read([text]), kind.bytes_per_character * len(text)
            else:  # At the estimate for a dense text, one long result would not fit in the cache.
                size = _size_of(values := kind.read([text] if kind.whole else list(in_pieces([text]))), _SAMPLED_DEPTH)
            self._readings[kind] = values
            self._grow(size)
        return values

    def _grow(self, size: int) -> None:
        self._size += size + _BYTES_PER_READING
        TEXT_CACHE.put(self.text, self, self._size)


# The cache may drop a long source, or have no room for it, while a turn holds it. It must not be read again then.
_HELD: WeakValueDictionary[str, Source] = WeakValueDictionary()


def source_of(text: str) -> Source:
    return TEXT_CACHE.get(text) or (len(text) > LONGEST_WHOLE and _HELD.get(text)) or Source(text)


def _size_of(value: object, depth: int) -> int:
    """About the bytes that a value takes. A long collection is judged by its first items."""
    size = getsizeof(value) + getattr(value, "bytes", 0)
    if not depth or isinstance(value, str | bytes):
        return size
    if isinstance(value, dict):
        return size + _size_of([*value], depth) + _size_of([*value.values()], depth)
    if isinstance(value, tuple | list | set | frozenset):
        sizes = [_size_of(item, depth - 1) for item in islice(value, _SAMPLED_ITEMS)]
        return size + (sum(sizes) * len(value) // len(sizes) if sizes else 0)
    names = getattr(value, "__slots__", None) or getattr(value, "__dict__", ())
    return size + sum(_size_of(getattr(value, name, None), depth - 1) for name in names)
