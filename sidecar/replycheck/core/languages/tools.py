"""What a word says of an action, and what a tool's name says of the tool."""

import re
from collections.abc import Iterable
from enum import Enum, StrEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from replycheck.core.languages.folders import words_of_all
from replycheck.core.text import Reading, Scan

_MAX_NAME = 100
_MAX_ARGUMENTS = 300  # The operation of a generic tool is looked for in so many characters.
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_OPERATION = re.compile(r"""["'](?:op|operation|action|method|command|sql|query)["']\s*:\s*["']([\w./-]{1,60})""")
_WRITING_STATEMENT = re.compile(r"""(?i)["']\s*(?:insert into|update \w+ set|delete from|mutation)\b""")


class Action(StrEnum):
    """A family of actions. Each language lists the stems of each under `[actions]`."""

    CANCEL = auto()
    REFUND = auto()
    HAND_OVER = auto()
    REMIND = auto()
    SEND = auto()
    BOOK = auto()
    PAY = auto()
    CHANGE = auto()
    CREATE = auto()


class ToolKind(Enum):
    LOOKUP = auto()
    WRITE = auto()
    UNKNOWN = auto()  # It may have done anything.


_LOOKUP = ToolKind.LOOKUP  # An enum's class is slow to read from.


class Tool(NamedTuple):
    kind: ToolKind
    actions: frozenset[Action] = frozenset()  # Those that its name speaks of.


@cache
def listed_words(name: str) -> frozenset[str]:
    """A list of `[actions]`, in every language."""
    return frozenset(words_of_all("actions", name))


def has_any(words: Iterable[str], name: str) -> bool:
    """Whether one of these folded words is in a list of `[actions]`."""
    return not listed_words(name).isdisjoint(words)


def words_of_name(name: str) -> list[str]:
    return Reading(Scan(_WORD_BREAK.sub(" ", name[-_MAX_NAME:]))).text.split() or [""]


@cache
def _stems() -> dict[str, Action]:
    return {stem: action for action in Action for stem in listed_words(action)}


@lru_cache(maxsize=8192)
def action_of(word: str) -> Action | None:
    """The action that a folded word names, by its longest stem. A stem that ends in a full stop is a whole word."""
    stems = _stems()
    if word.endswith(("able", "ables", "ility")) and word not in ("enable", "disable"):
        return None
    beginnings = (f"{word} .", *(word[:length] for length in range(min(len(word), 14), 2, -1)))
    return next(filter(None, map(stems.get, beginnings)), None)


def tool_of(name: str, arguments: str = "") -> Tool:
    """What a call may have done. For a name that does not tell, such as `crm_request`, the arguments may."""
    tool = _named(name[-_MAX_NAME:])
    if tool.actions or (tool.kind is _LOOKUP and "uery" not in name):
        return tool
    head = arguments[:_MAX_ARGUMENTS]
    if tool.kind is ToolKind.UNKNOWN and (operation := _OPERATION.search(head)):
        return Tool(ToolKind.LOOKUP) if _named(operation[1]).kind is _LOOKUP else tool
    if tool.kind is _LOOKUP and _WRITING_STATEMENT.search(head):
        return Tool(ToolKind.UNKNOWN)
    return tool


@lru_cache(maxsize=1024)
def _named(name: str) -> Tool:
    words = words_of_name(name)
    actions = frozenset(filter(None, map(action_of, words)))
    reading, writing = listed_words("reading_verbs"), listed_words("writing_verbs")
    verb = next((word for word in words if word in reading or word in writing), "")
    if " ".join(words[-2:]) in listed_words("not_lookups") or (verb in reading and {"and", "or"} & {*words}):
        return Tool(ToolKind.UNKNOWN)
    if verb in reading or (not verb and words[-1] in listed_words("looked_up")):
        return Tool(ToolKind.LOOKUP, actions)
    # With a noun alone, as in `bookings`, it may read, make or cancel one.
    is_a_noun = not verb and words[0] in listed_words("objects") and words[0] not in listed_words("also_verbs")
    if not actions or (is_a_noun and len(actions) == 1 and action_of(words[0])):
        return Tool(ToolKind.UNKNOWN)
    return Tool(ToolKind.WRITE, actions)
