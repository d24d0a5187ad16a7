"""The parts of a context that a model is shown, with their secrets masked and within a budget of characters."""

from typing import NamedTuple

from replycheck.core.context.conversation import Conversation
from replycheck.core.entities.secrets import masked

_MAX_SECRET_CHARACTERS = 8_000  # a private key
_MAX_NAME_CHARACTERS = 80
_MIN_CALL_CHARACTERS = 200  # With less room, a call shows too little to judge by.
_CHARACTERS_AROUND_A_CALL = 60  # They pay for its labels.


def shortened(text: str, max_characters: int) -> str:
    """The text with its secrets masked and its middle cut out. The end is kept, since a question often comes last."""
    if len(text) <= max_characters:
        return masked(text)
    half = max_characters // 2
    head, tail = masked(text[: half + _MAX_SECRET_CHARACTERS]), masked(text[-half - _MAX_SECRET_CHARACTERS :])
    return f"{head[:half]} […] {tail[len(tail) - half :]}"


class ShownCall(NamedTuple):
    name: str
    arguments: str
    outcome: str
    result: str


class ShownSources(NamedTuple):
    known_texts: str
    calls: list[ShownCall]  # The latest is first.


def shown_sources(conversation: Conversation, budget: int) -> ShownSources:
    """The known texts and the latest calls. Each may take half of the budget, and what the other leaves of it."""
    known = "\n".join((*conversation.profile.known_texts, *conversation.context.known_texts))
    calls: list[ShownCall] = []
    left = budget - (kept := min(len(known), budget // 2))
    for call in reversed(conversation.calls or ()):
        if calls and left < _MIN_CALL_CHARACTERS:
            break
        name, arguments = shortened(call.name, _MAX_NAME_CHARACTERS), shortened(call.arguments, left // 4)
        left = max(0, left - len(name) - len(arguments) - _CHARACTERS_AROUND_A_CALL)
        result = shortened(call.result or "", left)
        left = max(0, left - len(result))
        outcome = "failed" if call.failed else "no result yet" if call.result is None else "succeeded"
        calls.append(ShownCall(name, arguments, outcome, result))
    return ShownSources(shortened(known, kept + left), calls)
