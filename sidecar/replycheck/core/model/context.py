"""What a reply is checked against."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, NamedTuple, TypedDict, Unpack

from replycheck.core.model import limits, schema
from replycheck.core.model.chat import Chat, data_text, read_chat, system_text
from replycheck.core.model.errors import FieldError, shown, suggest
from replycheck.core.model.lazy import cached_property
from replycheck.core.model.messages import ROLES, UNSEEN, add_call, new_message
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
CallLike = ToolCall | Mapping[str, object]


class ContextFields(TypedDict, total=False):
    """A Context as Python callers write it."""

    job_id: str
    persona_id: str
    persona: Persona | Mapping[str, object] | None
    messages: Iterable[object]  # in a provider's or a framework's format: instructions, history and calls in one
    history: Iterable[MessageLike]
    instructions: str | Sequence[object] | Mapping[str, object]  # or the blocks of a system prompt
    known_texts: Iterable[str]
    app_domains: Iterable[str]
    asked_if_ai: bool
    max_validation_passes: int | None
    corrections_made: int
    tool_calls: Iterable[CallLike] | None
    calls_follow: bool
    now: datetime | str | None


class Amendment(NamedTuple):
    """What is added to the context of an open review. The positions of its calls count its own messages."""

    known_texts: Sequence[str] = ()
    history: Sequence[Message] = ()
    tool_calls: Sequence[ToolCall] = ()
    calls_follow: bool | None = None  # With None, it stays as it was.

    @classmethod
    def of(
        cls,
        known_texts: Iterable[str],
        history: Iterable[MessageLike],
        messages: Iterable[object],
        tool_calls: Iterable[CallLike],
        calls_follow: bool | None,
    ) -> "Amendment":
        follow = False if calls_follow is None else calls_follow
        more = Context.of(
            known_texts=known_texts, history=history, messages=messages, tool_calls=tool_calls, calls_follow=follow
        )
        # An output without its call answers one of the review's own, and tells of no stored history.
        calls = tuple(each for each in more.tool_calls or () if each.name != UNSEEN.name)
        return cls(more.known_texts, more.history, calls, calls_follow)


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
            converted["tool_calls"] = to_calls(calls, len(converted["history"]))
        if not isinstance(calls_follow := fields.get("calls_follow", False), bool):
            raise FieldError("calls_follow", f"expected True or False, got {shown(calls_follow)}")
        if "now" in fields:
            converted["now"] = to_time(fields["now"])
        if "messages" in fields:
            given = converted.get("instructions", ""), converted["history"], converted["known_texts"]
            converted |= _followed_by(read_chat(fields["messages"]), *given, converted.get("tool_calls"))
        return cls(**converted)

    def with_messages(self, messages: Iterable[object]) -> "Context":
        """This context, followed by what a conversation in a provider's format holds."""
        return self.with_chat(read_chat(messages))

    def with_chat(self, chat: Chat) -> "Context":
        given = self.instructions, self.history, self.known_texts, self.tool_calls
        return replace(self, **_followed_by(chat, *given))

    @cached_property
    def texts(self) -> list[str]:
        """Every text that it holds, but for those of its persona."""
        texts = [self.instructions, *self.known_texts, *[each.text for each in self.history]]
        texts += [each.media_description for each in self.history if each.media_description]
        for name, arguments, result, _, _, _ in self.tool_calls or ():
            texts += (name, arguments, result or "")
        return texts

    @cached_property
    def characters(self) -> int:
        return sum(map(len, self.texts), sum(map(len, self.persona.known_texts)) if self.persona else 0)

    def amended(self, more: Amendment) -> "Context":
        """Calls that were unknown stay so, unless the amendment brings one."""
        calls = self.tool_calls
        if calls or more.tool_calls:
            end = len(self.history)
            earlier = [each._replace(position=end) if each.position is None else each for each in calls or ()]
            calls = _joined(earlier, more.tool_calls, end)
        return replace(
            self,
            known_texts=(*self.known_texts, *more.known_texts),
            history=(*self.history, *more.history),
            tool_calls=calls,
            calls_follow=self.calls_follow if more.calls_follow is None else more.calls_follow,
        )


# It may hold any question, so it counts as one: a truthful answer to it must get through.
_UNREAD_AUDIO = Message(Role.PERSON, "🎤?")


def _followed_by(
    chat: Chat,
    instructions: str,
    history: tuple[Message, ...],
    known_texts: tuple[str, ...],
    calls: tuple[ToolCall, ...] | None,
) -> dict[str, Any]:
    return {
        "instructions": "\n\n".join(filter(None, (instructions, chat.instructions))),
        "history": history + chat.history + ((_UNREAD_AUDIO,) if chat.spoken else ()),
        "known_texts": known_texts + chat.known_texts,
        "tool_calls": _joined(calls or (), chat.tool_calls or (), len(history))
        if calls or history
        else chat.tool_calls,
    }


def _joined(earlier: Sequence[ToolCall], later: Sequence[ToolCall], messages: int) -> tuple[ToolCall, ...]:
    """The calls of two parts of a conversation, of which the first has so many messages."""
    limits.require_at_most(len(later), limits.TOOL_CALLS, "tool_calls")
    calls = list(earlier)
    waiting = [index for index, each in enumerate(calls) if each.result is None]
    for each in later:
        add_call(calls, waiting, each if each.position is None else each._replace(position=each.position + messages))
    return tuple(sorted(calls, key=lambda each: each.position is None))


def to_calls(calls: object, messages: int) -> tuple[ToolCall, ...]:
    """The calls that a caller gave, beside a history of so many messages."""
    if isinstance(calls, str | bytes | ToolCall | Mapping) or not isinstance(calls, Iterable):
        raise FieldError("tool_calls", f"expected a list of calls, got {shown(calls)}")
    checked: list[ToolCall] = []
    for item in calls:
        try:
            checked.append(_to_call(item, messages))
        except FieldError as error:
            raise error.under(f"tool_calls[{len(checked)}]") from None
    return tuple(checked)


def _to_call(item: object, messages: int) -> ToolCall:
    if isinstance(item, ToolCall):
        call = item
    elif isinstance(item, Mapping):
        for key in item.keys() - ToolCall._fields:
            hint = "give a provider's format as `messages`" if key in ("function", "type") else ""
            raise FieldError((), f"unknown key {shown(key)}; {hint or suggest(str(key), ToolCall._fields)}")
        call = ToolCall("")._replace(**{key: value for key, value in item.items() if value is not None})
    else:
        raise FieldError((), f"expected a ToolCall or a dict such as {{'name': 'book'}}, got {shown(item)}")
    name, arguments, result, failed, position, call_id = call
    if not (isinstance(name, str) and isinstance(call_id, str) and isinstance(failed, bool)):
        key = "name" if not isinstance(name, str) else "id" if not isinstance(call_id, str) else "failed"
        expected = "True or False" if key == "failed" else "text"
        raise FieldError(key, f"expected {expected}, got {shown(getattr(call, key))}")
    if position is not None and not (type(position) is int and 0 <= position <= messages):
        raise FieldError("position", f"expected 0 to {messages}, the length of `history`, got {shown(position)}")
    if type(arguments) is str and (type(result) is str or (result is None and not failed)):
        return call
    return call._replace(
        arguments=data_text(arguments), result=None if result is None and not failed else data_text(result)
    )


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
