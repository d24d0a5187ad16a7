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


ROLES: dict[object, Role] = {key: role for role in Role for key in (role.value, role.name.lower())}
ROLES |= {"user": Role.PERSON, "assistant": Role.AGENT}


# It takes the three fields as one tuple. The class's own constructor would take a fifth of the time to prepare a turn.
new_message: Callable[[tuple[Role, str, str]], Message] = partial(tuple.__new__, Message)
