"""Preparing a turn without holding up the event loop."""

from collections.abc import Callable

from replycheck.checker import Checker, Turn
from replycheck.model.context import Context
from replycheck.model.persona import Persona
from replycheck.sharing import aside

# Up to here, preparing a context takes about a millisecond at worst; a larger one goes to a thread.
_CHARACTERS_ON_THE_LOOP = 20_000
_DIGITS_ON_THE_LOOP = 2_500  # each number is read in Python, as a possible amount or phone number
_ITEMS_ON_THE_LOOP = 200


def _size(persona: Persona) -> int:
    words = (*persona.known_names, *persona.extra_interjections, *persona.extra_abbreviations, *persona.banword_sets)
    texts = (persona.description, persona.allowed_chars, persona.language, persona.script, *persona.known_texts, *words)
    return len(texts) + sum(map(len, texts))


def _is_quick(context: Context) -> bool:
    if len(context.history) + len(context.known_texts) + len(context.app_domains) > _ITEMS_ON_THE_LOOP:
        return False
    if context.persona and _size(context.persona) > _DIGITS_ON_THE_LOOP:
        return False
    if (characters := context.characters) <= _DIGITS_ON_THE_LOOP or characters > _CHARACTERS_ON_THE_LOOP:
        return characters <= _DIGITS_ON_THE_LOOP
    texts = "".join([context.instructions, *context.known_texts, *(each.text for each in context.history)])
    written = texts.encode("ascii", "ignore")
    return len(written) - len(written.translate(None, b"0123456789")) <= _DIGITS_ON_THE_LOOP


async def prepare(checker: Checker, context: Context) -> Turn:
    return checker.prepare(context) if _is_quick(context) else await aside(_whole, checker.prepare, context)


async def with_context(turn: Turn, context: Context) -> Turn:
    return turn.with_context(context) if _is_quick(context) else await aside(_whole, turn.with_context, context)


def _whole(make: Callable[[Context], Turn], context: Context) -> Turn:
    turn = make(context)
    turn.prepare()
    return turn
