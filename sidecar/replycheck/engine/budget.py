"""What the engine asks of a memory budget, and the most memory that its work may take."""

from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager

from replycheck.core.model.context import Bubble, Context

# These are the peaks for the densest texts that we could write. Prose takes about 30 bytes a character.
BYTES_PER_ASCII, BYTES_PER_OTHER, _BYTES_PER_PERSONA_CHARACTER = 170, 260, 30
BYTES_PER_TURN, _BYTES_PER_TEXT, _BYTES_PER_PERSONA = 50_000, 1_000, 300_000
BYTES_PER_PREPARED = 4  # A turn copies a text that an earlier one has read, and reads nothing in it.
_BYTES_PER_REPLY_CHARACTER, _MAX_REPLY_BYTES = 150, 128 * 1024 * 1024


class Budget:
    """A budget with no limit, as suits a program that checks in its own process. The sidecar has a real one."""

    def has_room(self, size: int = 0) -> bool:
        """Whether so many more bytes fit, or for 0, the next event of an open call. If not, ask `require`."""
        return True

    async def require(self, size: int = 0) -> None:
        """Raises OverloadedError."""

    @asynccontextmanager
    async def claim(self, size: int) -> AsyncIterator[None]:
        """Reserves for work in a thread, after waiting for other claims if need be. Raises OverloadedError."""
        yield


def _bytes_per_character(text: str) -> int:
    return BYTES_PER_ASCII if text.isascii() else BYTES_PER_OTHER


def context_bytes(context: Context, more_texts: Sequence[str] = (), prepared: Iterable[str] = ()) -> int:
    """The most memory that preparing a context may take. The `prepared` texts have been read already."""
    texts = (*context.texts, *more_texts, *(context.persona.known_texts if context.persona else ()))
    size = sum([len(text) * _bytes_per_character(text) for text in texts])
    size -= sum([len(text) * (_bytes_per_character(text) - BYTES_PER_PREPARED) for text in prepared])
    if persona := context.persona:
        counted = (*persona.extra_interjections, *persona.extra_abbreviations)  # these take twice as much
        size += _BYTES_PER_PERSONA + _BYTES_PER_PERSONA_CHARACTER * (persona.characters + sum(map(len, counted)))
    return size + BYTES_PER_TURN + _BYTES_PER_TEXT * (len(texts) + len(context.app_domains))


def reply_bytes(bubbles: Sequence[Bubble]) -> int:
    """The most memory that the findings and shingles of a reply may take."""
    characters = sum(len(each.text) + len(each.media_description) for each in bubbles)
    return min(_BYTES_PER_REPLY_CHARACTER * characters, _MAX_REPLY_BYTES)
