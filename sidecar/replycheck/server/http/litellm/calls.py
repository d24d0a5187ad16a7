"""The model calls under way.

The proxy sends the conversation before a call, and after it only the reply, perhaps many times.
"""

import asyncio
import math
import sys
from collections.abc import Iterable
from typing import NamedTuple

from cachetools import FIFOCache

from replycheck.core.checker import Turn
from replycheck.core.model.chat import Chat
from replycheck.core.model.codes import Code
from replycheck.server.http.litellm.reading import Params

MAX_CALLS = 10_000
MAX_BYTES = 64 * 1024 * 1024
KEPT_SECONDS = 900.0
_BYTES_PER_ITEM = 80
_TURN_PER_CHAT = 4  # a guess at what a stream's prepared turn weighs


class HeldStreams:
    """A streamed reply, with a stream for each choice. The proxy sends all the text so far, and shows our answer."""

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self._choices: dict[int, _Choice] = {}

    @property
    def texts(self) -> list[str]:
        return [choice.text for choice in self._choices.values()]

    def safe_starts(self, texts: list[str]) -> list[str]:
        return [self._safe_start(place, text) for place, text in enumerate(texts)]

    def _safe_start(self, place: int, text: str) -> str:
        choice = self._choices.get(place)
        # A choice that begins late moves the others along.
        if choice is None or not text.startswith(choice.text):
            choice = self._choices[place] = _Choice(self.turn)
        choice.released += len(choice.stream.push(text[len(choice.text) :]))
        choice.text = text
        return text[: choice.released]


class _Choice:
    def __init__(self, turn: Turn) -> None:
        self.stream = turn.stream()
        self.text = ""
        self.released = 0


class Passed(NamedTuple):
    """A reply that may be sent, and what that verdict depends on."""

    texts: list[str]
    params: Params
    revision: str
    sent: list[str]  # the texts after any repair
    unchecked: list[Code] | None  # set if the conversation was unknown


class Call:
    """What we know of one call of the model."""

    def __init__(self, chat: Chat | None, params: Params) -> None:
        self.chat, self.params = chat, params
        self.passed: Passed | None = None
        self.streams: HeldStreams | None = None
        chat = chat or Chat()
        calls = (text for each in chat.tool_calls or () for text in (each.name, each.arguments, each.result or ""))
        said = (chat.instructions, *chat.known_texts, *calls, *(each.text for each in chat.history))
        self._context_bytes = _bytes_of((*said, *params.known_texts))

    @property
    def weight(self) -> int:
        reply = (*self.passed.texts, *self.passed.sent) if self.passed else self.streams.texts if self.streams else ()
        return self._context_bytes * (_TURN_PER_CHAT if self.streams else 1) + _bytes_of(reply)


def _bytes_of(texts: Iterable[str]) -> int:
    return sum(sys.getsizeof(text) + _BYTES_PER_ITEM for text in texts)


class _Kept(NamedTuple):
    call: Call
    expiry: asyncio.TimerHandle


class PendingCalls:
    """The calls under way. Each expires by a timer, so that an idle server keeps no conversation."""

    def __init__(self, max_calls: int = MAX_CALLS, max_bytes: int = MAX_BYTES, seconds: float = KEPT_SECONDS) -> None:
        self._max_calls = max_calls
        self._max_bytes = max_bytes
        self._seconds = seconds
        # The two caches share the bounds, since calls that have their verdict make room before the others.
        self._passed: FIFOCache[bytes, _Kept] = FIFOCache(math.inf, lambda kept: kept.call.weight)
        self._waiting: FIFOCache[bytes, _Kept] = FIFOCache(math.inf, lambda kept: kept.call.weight)

    def __len__(self) -> int:
        return len(self._passed) + len(self._waiting)

    def keep(self, key: bytes, call: Call) -> None:
        self._forget(key)
        expiry = asyncio.get_running_loop().call_later(self._seconds, self._forget, key)
        (self._passed if call.passed else self._waiting)[key] = _Kept(call, expiry)
        while len(self) > self._max_calls or self._passed.currsize + self._waiting.currsize > self._max_bytes:
            _, oldest = (self._passed or self._waiting).popitem()
            oldest.expiry.cancel()

    def update(self, key: bytes, call: Call) -> None:
        """Keeps a call that has changed, unless a later call has taken its key."""
        if self.recall(key) in (call, None):
            self.keep(key, call)

    def recall(self, key: bytes) -> Call | None:
        kept = self._waiting.get(key) or self._passed.get(key)
        return kept.call if kept else None

    def _forget(self, key: bytes) -> None:
        if kept := self._waiting.pop(key, None) or self._passed.pop(key, None):
            kept.expiry.cancel()
