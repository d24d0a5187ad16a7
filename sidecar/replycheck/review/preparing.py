"""Preparing a turn without holding up the event loop."""

import asyncio

from replycheck.checker import Checker, Turn
from replycheck.model.context import Context

# Up to here, preparing a context takes about a millisecond at worst; a larger one goes to a thread.
_CHARACTERS_ON_THE_LOOP = 20_000
_DIGITS_ON_THE_LOOP = 2_500  # each number is read in Python, as a possible amount or phone number


def _is_quick(context: Context) -> bool:
    if (characters := context.characters) <= _DIGITS_ON_THE_LOOP or characters > _CHARACTERS_ON_THE_LOOP:
        return characters <= _DIGITS_ON_THE_LOOP
    texts = "".join([context.instructions, *context.known_texts, *(each.text for each in context.history)])
    written = texts.encode("ascii", "ignore")
    return len(written) - len(written.translate(None, b"0123456789")) <= _DIGITS_ON_THE_LOOP


async def prepare(checker: Checker, context: Context) -> Turn:
    if _is_quick(context):
        return checker.prepare(context)

    def prepare_everything() -> Turn:
        turn = checker.prepare(context)
        turn.prepare()
        return turn

    return await asyncio.to_thread(prepare_everything)
