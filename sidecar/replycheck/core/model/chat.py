"""A conversation as agents hold it: the messages of OpenAI's chat API, the items of Responses, or Anthropic's."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from replycheck.core.model.errors import FieldError, shown
from replycheck.core.model.messages import Message, Role, ToolCall

Fields = Mapping[str, Any]

_SURROGATE = re.compile("[\ud800-\udfff]")
_CALLS = ("_call", "tool_use")  # the endings of their types
_RESULTS = ("_output", "tool_result", "search_result", "document")
_RESULT_KEYS = ("output", "outputs", "results", "action", "content", "source")
_OPAQUE = frozenset(("encrypted_content", "image_url", "file_data", "cache_control"))
_LANGCHAIN_KINDS = ("human", "ai", "system", "tool", "AIMessageChunk")
_DEEPEST = 20


class Chat(NamedTuple):
    instructions: str = ""
    history: tuple[Message, ...] = ()
    tool_calls: tuple[ToolCall, ...] = ()
    spoken: bool = False  # what the person has just said includes audio, which we cannot read

    @property
    def tool_results(self) -> tuple[str, ...]:
        return tuple(each.result for each in self.tool_calls if each.result)


def read_chat(messages: Iterable[object], key: str = "messages") -> Chat:
    """Read messages, each a dict or an SDK's object that dumps to one. `key` names the list in an error."""
    if isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable):
        raise FieldError(key, f"expected a list of messages, got {shown(messages)}")
    reader = _Reader()
    for place, message in enumerate(messages):
        try:
            reader.read(_fields(message))
        except FieldError as error:
            raise error.under(f"{key}[{place}]") from None
    instructions = "\n\n".join(filter(None, reader.instructions))
    return Chat(instructions, tuple(reader.history), tuple(reader.calls), reader.spoken)


def text_of(message: Fields) -> str:
    """What was said in it, without reasoning, tool calls or their results."""
    return _said(_parts(message))


def system_text(system: object) -> str:
    """Anthropic's `system`, which is a text or a list of blocks."""
    if not isinstance(system, str | list | tuple | None):
        raise FieldError("instructions", f"expected text or a list of text blocks, got {shown(system)}")
    return system if isinstance(system, str) else text_of({"content": system})


def whole_characters(text: str) -> str:
    """JSON can carry half an emoji; the trace and the judge cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


class _Reader:
    def __init__(self) -> None:
        self.instructions: list[str] = []
        self.history: list[Message] = []
        self.calls: list[ToolCall] = []
        self._asides: set[int] = set()  # since the person last spoke
        self._heard_at = 0
        self._has_audio = False

    @property
    def spoken(self) -> bool:
        return self._has_audio and not any(each.role is Role.AGENT for each in self.history[self._heard_at :])

    def read(self, message: Fields) -> None:
        role = message.get("role")
        if ("parts" in message and "content" not in message) or (role is None and _kind(message) in _LANGCHAIN_KINDS):
            # Read as one of ours, it would say nothing, and the person's question would be lost.
            raise FieldError((), "not a message of OpenAI's or Anthropic's APIs; give it `role` and `content`")
        if role is None and (kind := _kind(message)):  # an item of Responses; reasoning and the like say nothing
            return self._read_tool_use([message]) if kind != "message" else self._refuse(role)
        if role in ("tool", "function"):
            return self._answer(message.get("tool_call_id"), _result(message.get("content")))
        parts = _parts(message)
        if role in ("system", "developer"):
            self.instructions.append(_said(parts))
        elif role == "user":
            self._read_person(parts)
        elif role == "assistant":
            self._add(Role.AGENT, _said(parts) or _text(_fields(message.get("audio") or {}), "transcript"))
            if message.get("tool_calls") or message.get("function_call"):
                self._set_aside()
            for call in map(_fields, message.get("tool_calls") or ()):
                function = _fields(call.get("function") or {})
                self._call(call.get("id"), function.get("name"), function.get("arguments"))
        else:
            self._refuse(role)
        return self._read_tool_use(parts)

    def _read_person(self, parts: list[Fields]) -> None:
        if parts and all(_kind(part).endswith("tool_result") for part in parts):
            return  # Anthropic sends the results as the user's
        has_audio = any(_kind(part) == "input_audio" and not part.get("transcript") for part in parts)
        self._has_audio = has_audio or self.spoken
        for place in self._asides:
            self.history[place] = self.history[place]._replace(role=Role.AGENT)
        self._asides.clear()
        self._add(Role.PERSON, _said(parts))
        self._heard_at = len(self.history)

    def _read_tool_use(self, parts: list[Fields]) -> None:
        for part in parts:
            if (kind := _kind(part)).endswith(_CALLS):
                self._set_aside()
                self._call(
                    part.get("call_id") or part.get("id"), part.get("name"), part.get("arguments", part.get("input"))
                )
            if kind.endswith(_RESULTS):
                result = "\n".join(filter(None, [_result(part.get(key)) for key in _RESULT_KEYS]))
                self._answer(part.get("call_id") or part.get("tool_use_id"), result, bool(part.get("is_error")))
            elif kind.endswith("_call"):  # a hosted tool's call holds its result; the arguments are the model's own
                action = part.get("action")
                sources = action.get("sources") if isinstance(action, Mapping) else None
                if result := "\n".join(filter(None, map(_result, (*map(part.get, _RESULT_KEYS[:3]), sources)))):
                    self._answer(part.get("id"), result)

    def _call(self, id: object, name: object, arguments: object) -> None:
        self.calls.append(ToolCall(str(name or ""), _result(arguments), None, False, len(self.history), str(id or "")))

    def _answer(self, id: object, result: str, failed: bool = False) -> None:
        for index in range(len(self.calls) - 1, -1, -1):
            if (call := self.calls[index]).result is None and call.id == (id or ""):
                self.calls[index] = call._replace(result=result, failed=failed)
                return
        self.calls.append(ToolCall("", "", result, failed, len(self.history), str(id or "")))

    def _set_aside(self) -> None:
        """ "One moment" before a tool call is no answer: the person's question still stands."""
        if (last := len(self.history) - 1) >= self._heard_at:
            self._asides.add(last)
            self.history[last] = self.history[last]._replace(role=Role.SERVICE)

    def _add(self, role: Role, text: str) -> None:
        if text:
            self.history.append(Message(role, text))

    @staticmethod
    def _refuse(role: object) -> None:
        raise FieldError((), f"unknown role {shown(role)}; use system, developer, user, assistant or tool")


def _fields(item: object) -> Fields:
    fields = item.model_dump() if hasattr(item, "model_dump") else item
    if not isinstance(fields, Mapping):
        raise FieldError((), f"expected an object such as {{'role': 'user', 'content': 'Hi'}}, got {shown(item)}")
    return fields


def _kind(part: Fields) -> str:
    return _text(part, "type")


def _text(fields: Fields, key: str) -> str:
    if (value := fields.get(key)) is not None and not isinstance(value, str):
        raise FieldError(key, f"expected text, got {shown(value)}")
    return whole_characters(value or "")


def _parts(message: Fields) -> list[Fields]:
    content = message.get("content")
    if content is not None and not isinstance(content, str | list | tuple):
        raise FieldError("content", f"expected text or a list of parts, got {shown(content)}")
    parts = [content] if isinstance(content, str) else content or ()
    return [{"text": part} if isinstance(part, str) else _fields(part) for part in parts]


def _said(parts: list[Fields]) -> str:
    spoken = (part for part in parts if "reasoning" not in _kind(part))
    return "\n".join(text for part in spoken for key in ("text", "transcript", "refusal") if (text := _text(part, key)))


def _result(value: object) -> str:
    return whole_characters(value if isinstance(value, str) else "\n".join(_pieces(value, _DEEPEST)))


def _pieces(value: object, depth: int) -> Iterator[str]:
    """A list of parts gives their texts. Other data stays JSON, which is decoded with the rest of the seen texts."""
    value = value.model_dump() if hasattr(value, "model_dump") else value
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple) and depth:
        for item in value:
            yield from _pieces(item, depth - 1)
    elif isinstance(value, Mapping) and isinstance(value.get("text"), str) and str(value.get("type")).endswith("text"):
        yield value["text"]
    elif value is not None and not _is_media(value):
        try:
            yield json.dumps(_readable(value), ensure_ascii=False, default=str, skipkeys=True)
        except (ValueError, RecursionError):
            raise FieldError((), "a tool's result is nested too deeply") from None


def _readable(value: object) -> object:
    """Without pictures and files at any depth: one fetched PDF would fill the context."""
    if isinstance(value, Mapping):
        return {key: _readable(item) for key, item in value.items() if key not in _OPAQUE and not _is_media(item)}
    return [_readable(item) for item in value if not _is_media(item)] if isinstance(value, list | tuple) else value


def _is_media(value: object) -> bool:
    kinds = ("image", "image_url", "input_image", "input_file", "computer_screenshot", "base64")
    return isinstance(value, Mapping) and value.get("type") in kinds
