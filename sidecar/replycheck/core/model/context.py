"""What a reply is checked against."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple, TypedDict, Unpack

from replycheck.core.model import limits, schema
from replycheck.core.model.chat import read_chat, system_text
from replycheck.core.model.errors import FieldError, shown
from replycheck.core.model.lazy import cached_property
from replycheck.core.model.messages import ROLES, new_message
from replycheck.core.model.messages import Message as Message
from replycheck.core.model.messages import Role as Role
from replycheck.core.model.messages import ToolCall as ToolCall
from replycheck.core.model.persona import Persona
from replycheck.core.model.settings import host_names


class Bubble(NamedTuple):
    text: str
    vocal: bool = False
    media_description: str = ""
    cut_off: bool = False  # The model ran out of tokens.
    goes_on: bool = False  # A tool call or another bubble follows, so it may end mid-sentence.


MessageLike = Message | tuple[str | int, str] | tuple[str | int, str, str]


class ContextFields(TypedDict, total=False):
    """A Context as Python callers write it."""

    job_id: str
    persona_id: str
    persona: Persona | Mapping[str, object] | None
    messages: Iterable[object]  # as OpenAI or Anthropic take them: instructions, history and known texts in one
    history: Iterable[MessageLike]
    instructions: str | Sequence[object]  # or Anthropic's `system` blocks
    known_texts: Iterable[str]
    app_domains: Iterable[str]
    asked_if_ai: bool
    max_validation_passes: int | None
    corrections_made: int
    tool_calls: Iterable[ToolCall] | None
    calls_follow: bool
    now: datetime | str | None


@dataclass(frozen=True)
class Context:
    job_id: str = ""
    persona_id: str = ""
    persona: Persona | None = None
    history: tuple[Message, ...] = ()  # oldest first
    instructions: str = ""
    known_texts: tuple[str, ...] = ()
    app_domains: tuple[str, ...] = ()
    asked_if_ai: bool = False
    max_validation_passes: int | None = None
    corrections_made: int = 0
    tool_calls: tuple[ToolCall, ...] | None = None  # They are in order. With None, the caller has not told of them.
    calls_follow: bool = False  # The text goes with a tool call, so the turn is not over.
    now: datetime | None = None

    def __post_init__(self) -> None:
        if self.persona_id and self.persona is not None:
            raise FieldError("persona", "give persona or persona_id, not both")
        limits.require_at_most(len(self.job_id), limits.JOB_ID_CHARACTERS, "characters in job_id")
        limits.require_at_most(len(self.history), limits.HISTORY_MESSAGES, "messages in history")
        limits.require_at_most(len(self.known_texts), limits.KNOWN_TEXTS, "known_texts")
        limits.require_at_most(len(self.tool_calls or ()), limits.TOOL_CALLS, "tool_calls")
        limits.require_at_most(len(self.app_domains), limits.LIST_ITEMS, "app_domains")
        limits.require_at_most(self.characters, limits.CONTEXT_CHARACTERS, "characters in the context")

    @classmethod
    def of(cls, **fields: Unpack[ContextFields]) -> "Context":
        if not isinstance(instructions := fields.get("instructions", ""), str):
            fields["instructions"] = system_text(instructions)
        converted: dict[str, Any] = dict(fields)
        converted.pop("messages", None)
        if (persona := fields.get("persona")) is not None:
            converted["persona"] = to_persona(persona)
        if "app_domains" in fields:
            converted["app_domains"] = host_names("app_domains", to_texts("app_domains", fields["app_domains"]))
        converted["history"] = to_messages(fields.get("history", ()))
        converted["known_texts"] = to_texts("known_texts", fields.get("known_texts", ()))
        if (calls := fields.get("tool_calls")) is not None:
            converted["tool_calls"] = tuple(calls)
        if "now" in fields:
            converted["now"] = to_time(fields["now"])
        context = cls(**converted)
        return context.with_messages(fields["messages"]) if "messages" in fields else context

    def with_messages(self, messages: Iterable[object]) -> "Context":
        """This context, followed by what a conversation in a provider's format holds."""
        chat = read_chat(messages)
        return replace(
            self,
            instructions="\n\n".join(filter(None, (self.instructions, chat.instructions))),
            history=(*self.history, *chat.history, *([_UNREAD_AUDIO] if chat.spoken else [])),
            tool_calls=(*(self.tool_calls or ()), *_shifted(chat.tool_calls, len(self.history))),
        )

    @cached_property
    def texts(self) -> list[str]:
        """Every text that it holds, but for those of its persona."""
        texts = [self.instructions, *self.known_texts, *[each.text for each in self.history]]
        texts += [each.media_description for each in self.history if each.media_description]
        for name, arguments, result, *_ in self.tool_calls or ():
            texts += (name, arguments, result or "")
        return texts

    @cached_property
    def characters(self) -> int:
        return sum(map(len, self.texts), sum(map(len, self.persona.known_texts)) if self.persona else 0)

    def amended(self, known_texts: Sequence[str], history: Sequence[Message]) -> "Context":
        return replace(self, known_texts=(*self.known_texts, *known_texts), history=(*self.history, *history))


# It may hold any question, so it counts as one: a truthful answer to it must get through.
_UNREAD_AUDIO = Message(Role.PERSON, "🎤?")


def _shifted(calls: Sequence[ToolCall], messages: int) -> Sequence[ToolCall]:
    """The calls of a part of a conversation, once so many messages come before that part."""
    if not messages:
        return calls
    return [each if each.position is None else each._replace(position=each.position + messages) for each in calls]


def to_time(now: object) -> datetime | None:
    if isinstance(now, datetime):
        return now
    try:
        return None if now in (None, "") else datetime.fromisoformat(now.upper())  # type: ignore[attr-defined]
    except (ValueError, AttributeError):
        raise FieldError("now", f"expected a time such as 2027-03-09T10:00:00+01:00, got {shown(now)}") from None


def to_persona(keys: object) -> Persona:
    try:
        return schema.build(Persona, keys)
    except FieldError as error:
        raise error.under("persona") from None


def to_messages(history: Iterable[MessageLike]) -> tuple[Message, ...]:
    messages = []
    for item in history:
        # The usual case first: every turn comes through here with all of its history.
        if type(item) is tuple and len(item) == 2 and type(item[0]) is type(item[1]) is str and item[0] in ROLES:
            messages.append(new_message((ROLES[item[0]], item[1], "")))
        else:
            messages.append(_to_message(item, f"history[{len(messages)}]"))
    return tuple(messages)


def _to_message(item: object, key: str) -> Message:
    if isinstance(item, Mapping):
        raise FieldError(key, "expected (role, text); give a list of dicts as `messages`")
    if not isinstance(item, tuple | list) or len(item) not in (2, 3):
        raise FieldError(key, f"expected (role, text), got {shown(item)}")
    name, *texts = item
    if (role := ROLES.get(name.lower() if isinstance(name, str) else name)) is None:
        raise FieldError(key, f"role is {shown(name)}; use person (or user), agent (or assistant), staff or service")
    return Message(role, *to_texts("history", texts))


def to_texts(key: str, texts: Iterable[object]) -> tuple[str, ...]:
    if isinstance(texts, str):
        raise FieldError(key, "expected a list of texts, got one text")
    checked = []
    for text in texts:
        if not isinstance(text, str):
            raise FieldError(key, f"expected text, got {shown(text)}")
        checked.append(text)
    return tuple(checked)
