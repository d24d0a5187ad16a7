"""The proxy sends the conversation before the model's call and only the reply after it. This bridges the two."""

import asyncio
import sys
from collections import OrderedDict
from typing import NamedTuple

from replycheck.model.chat import Chat

MOST_CHATS = 10_000
MOST_BYTES = 64 * 1024 * 1024
KEPT_SECONDS = 900.0
_BYTES_PER_ITEM = 80


def weight_of(chat: Chat) -> int:
    texts = (chat.instructions, *chat.tool_results, *(message.text for message in chat.history))
    return sum(sys.getsizeof(text) + _BYTES_PER_ITEM for text in texts)


class _Kept(NamedTuple):
    chat: Chat
    weight: int
    expiry: asyncio.TimerHandle


class Chats:
    def __init__(self, most: int = MOST_CHATS, most_bytes: int = MOST_BYTES, seconds: float = KEPT_SECONDS) -> None:
        self._most = most
        self._most_bytes = most_bytes
        self._seconds = seconds
        self._kept: OrderedDict[bytes, _Kept] = OrderedDict()  # the first to go comes first
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._kept)

    def keep(self, key: bytes, chat: Chat) -> None:
        self._forget(key)
        expiry = asyncio.get_running_loop().call_later(self._seconds, self._forget, key)
        self._kept[key] = kept = _Kept(chat, weight_of(chat), expiry)
        self._bytes += kept.weight
        while len(self._kept) > self._most or self._bytes > self._most_bytes:
            self._forget(next(iter(self._kept)))

    def recall(self, key: bytes) -> Chat | None:
        """It stays, as a stream may be checked again, but makes room before any that still waits for its reply."""
        if (kept := self._kept.get(key)) is None:
            return None
        self._kept.move_to_end(key, last=False)
        return kept.chat

    def _forget(self, key: bytes) -> None:
        if kept := self._kept.pop(key, None):
            kept.expiry.cancel()
            self._bytes -= kept.weight
