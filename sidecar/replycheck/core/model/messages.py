"""Who said what, and which tools the agent called."""

from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import NamedTuple


class Role(IntEnum):
    PERSON = 1
    AGENT = 2
    STAFF = 3
    SERVICE = 4


class Message(NamedTuple):
    role: Role
    text: str
    media_description: str = ""


class ToolCall(NamedTuple):
    name: str
    arguments: str = ""  # They are JSON, as a rule.
    result: str | None = None  # With None, the call has not been answered.
    failed: bool = False
    position: int | None = None  # So many messages of the history came before it. With None, all of them did.
    id: str = ""


# It stands for a part of the conversation that the provider stores or has compacted, and that may hold any call.
UNSEEN = ToolCall("item_reference", result="", position=0)

ROLES: dict[object, Role] = {key: role for role in Role for key in (role.value, role.name.lower())}
ROLES |= {"user": Role.PERSON, "assistant": Role.AGENT}


# It takes the three fields as one tuple. The class's own constructor would take a fifth of the time to prepare a turn.
new_message: Callable[[tuple[Role, str, str]], Message] = partial(tuple.__new__, Message)
new_call: Callable[[tuple[str, str, str | None, bool, int | None, str]], ToolCall] = partial(tuple.__new__, ToolCall)


def add_call(calls: list[ToolCall], waiting: list[int], call: ToolCall) -> None:
    """Append a call, unless it brings the result of an earlier one. `waiting` has the indexes of the unanswered.

    Ids may be missing or used again, so the result goes to the first call that fits in the latest group of calls.
    """
    found = None
    for index in reversed(waiting) if call.result is not None else ():
        earlier = calls[index]
        if found is not None and earlier.position != calls[found].position:
            break
        if call.id and earlier.id:
            fits = call.id == earlier.id
        else:
            fits = call.name in ("", earlier.name) and call.arguments in ("", earlier.arguments)
        if fits:
            found = index
    if found is not None:
        waiting.remove(found)
        calls[found] = calls[found]._replace(result=call.result, failed=call.failed)
        return
    if call.result is None:
        waiting.append(len(calls))
    calls.append(call)
