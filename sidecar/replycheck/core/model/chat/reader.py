"""The walk over a conversation, which sorts it into instructions, history, tool calls and known texts."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from replycheck.core.model import limits
from replycheck.core.model.chat import tools
from replycheck.core.model.chat.parts import Kind, classified, require_no_text
from replycheck.core.model.chat.values import (
    MIN_TEXT_WITH_FILE,
    Fields,
    fields_of,
    first,
    list_at,
    result_text,
    text_at,
    whole_characters,
)
from replycheck.core.model.errors import FieldError, shown
from replycheck.core.model.messages import UNSEEN, Message, Role, ToolCall, add_call, new_call, new_message

_PERSON, _AGENT = Role.PERSON, Role.AGENT  # An enum's class is slow to read from.

# These are the values of `role`, or of `type` in LangChain's messages and Gemini's steps.
_ROLES = {
    **dict.fromkeys(("system", "developer", "system_input"), "system"),
    **dict.fromkeys(("user", "human", "user_input"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "model_output"), "assistant"),
    **dict.fromkeys(("tool", "function"), "tool"),
}
_MESSAGE_KEYS = ("content", "parts", "tool_calls", "function_call", "refusal", "audio")
_DOCUMENT_KEYS = ("title", "text", "content", "source", "current_time")
_MAX_GROUP_DEPTH = 4


class Chat(NamedTuple):
    instructions: str = ""
    history: tuple[Message, ...] = ()
    tool_calls: tuple[ToolCall, ...] | None = None  # They are unknown only where there were no messages to read.
    known_texts: tuple[str, ...] = ()  # They come from citations and attached documents.
    spoken: bool = False  # What the person has just said includes audio, which we cannot read.


class Reader:
    def __init__(self) -> None:
        self._instructions: list[str] = []
        self._history: list[Message] = []
        self._calls: list[ToolCall] = []
        self._known: list[str] = []
        self._waiting: list[int] = []  # These calls have no result yet.
        self._asides: set[int] = set()  # These messages went with a call, since the person last spoke.
        self._heard_at = 0
        self._has_audio = self._has_unseen_part = False

    def read(self, messages: Iterable[object], key: str) -> Chat:
        for index, message in enumerate(messages):
            try:
                if type(message) is not dict or not self._read_plain(message):
                    self._read_message(_unwrapped(fields_of(message)))
            except FieldError as error:
                raise error.under(f"{key}[{index}]") from None
        return self._chat()

    def _chat(self) -> Chat:
        """What has been read so far."""
        history = self._history.copy() if self._asides else self._history
        # "One moment" before a tool call is no answer: the person's question still stands.
        for index in self._asides:
            history[index] = new_message((Role.SERVICE, history[index].text, ""))
        return Chat(
            "\n\n".join(filter(None, self._instructions)),
            tuple(history),
            (UNSEEN, *self._calls) if self._has_unseen_part else tuple(self._calls),
            tuple(dict.fromkeys(filter(None, self._known))) if self._known else (),
            self._has_audio and self._is_unanswered(),
        )

    def _read_plain(self, message: dict[str, Any]) -> bool:
        """Read a message of OpenAI's chat API that has only texts, or return False. Every turn reads them all anew."""
        role, text, keys = message.get("role"), message.get("content"), len(message)
        if type(text) is str:
            if not text.isascii():
                text = whole_characters(text)
        elif text is not None or role != "assistant":
            return False
        if role == "assistant":
            calls = message.get("tool_calls")
            if keys != 1 + ("content" in message) + ("tool_calls" in message):
                return False
            if calls:
                return self._read_plain_calls(text, calls)
            if text:
                self._history.append(new_message((_AGENT, text, "")))
        elif role == "tool":
            waiting, calls = self._waiting, self._calls
            if not waiting or keys != 3 + ("name" in message) or len(text or "") >= MIN_TEXT_WITH_FILE:
                return False
            name, arguments, _, _, position, call_id = calls[waiting[0]]
            if call_id != message.get("tool_call_id") or position != calls[waiting[-1]][4]:
                return False
            calls[waiting.pop(0)] = new_call((name, arguments, text, False, position, call_id))
        elif keys != 2 or not text:
            return False
        elif role == "user" and not self._has_audio:
            self._history.append(new_message((_PERSON, text, "")))
            self._heard_at = len(self._history)
            self._asides.clear()
        elif role == "system":
            self._instructions.append(text)
        else:
            return False
        return True

    def _read_plain_calls(self, text: str | None, given: Any) -> bool:
        history, calls = self._history, self._calls
        position, start = len(history) + bool(text), len(calls)
        try:
            for call in given:
                function = call["function"]
                name, arguments, call_id = function["name"], function["arguments"], call["id"]
                if not (str.isascii(name) and str.isascii(call_id)):
                    raise TypeError
                arguments = arguments if str.isascii(arguments) else whole_characters(arguments)
                calls.append(new_call((name, arguments, None, False, position, call_id)))
        except (KeyError, TypeError):
            del calls[start:]
            return False
        self._waiting += range(start, len(calls))
        if text:
            history.append(new_message((_AGENT, text, "")))
        if position > self._heard_at:
            self._asides.add(position - 1)
        return True

    def _read_message(self, message: Fields) -> None:
        kind = text_at(message, "type")
        if kind == "additional_tools":  # It has a role, but holds only the definitions of tools.
            return None
        name = message.get("role") or _without_class_suffix(kind) or ("user" if "parts" in message else None)
        if (role := _ROLES.get(name) if isinstance(name, str) else None) is None:
            if message.get("role") or kind in ("", "message"):
                wrong = shown(message.get("role"))
                raise FieldError((), f"unknown role {wrong}; use system, developer, user, assistant or tool")
            return self._read_parts("assistant", [*classified(message)])  # It is an item of Responses, or a step.
        if role == "tool" and not _holds_results(message):
            return self._add_call(tools.read_result({**message, "id": None}))
        if not any(key in message for key in _MESSAGE_KEYS):
            require_no_text(message, "a message with no `content`")
        key = "content" if message.get("parts") is None else "parts"
        parts = _parts(message.get(key), key)
        if role == "assistant":
            parts += _beside_content(message, parts)
        return self._read_parts(role, parts)

    def _read_parts(self, role: str, parts: list[tuple[Kind, str, Fields]]) -> None:
        """The parts are read in order, since one message may hold a call, its result and the answer that follows."""
        said: list[str] = []
        has_audio = has_results = False
        first_call = len(self._calls)
        for kind, name, part in parts:
            if kind is Kind.TEXT:
                said.append(text_at(part, "text", "refusal"))
            elif kind is Kind.AUDIO:
                transcript = text_at(part, "transcript", "text") or text_at(_more(part, "extras"), "transcript")
                said.append(transcript)
                has_audio |= not transcript
            elif kind is Kind.RESULT:
                has_results = True
                calls = len(self._calls)
                self._add_call(tools.read_result(part, name))
                # The Responses API takes an output without its call only where it has stored that call.
                self._has_unseen_part |= name.endswith("_call_output") and len(self._calls) > calls
            elif kind is Kind.REFERENCE:
                self._has_unseen_part = True
            elif kind is Kind.CITATION:
                self._known += tools.cited(part)
            elif kind is Kind.DOCUMENT:
                self._has_unseen_part |= name == "compaction"
                self._known += [result_text(part.get(key)) for key in _DOCUMENT_KEYS]
                self._known.append(result_text(part.get("data")) if name.startswith("data-") else "")
            elif read := _CALL_READERS.get(kind):
                if role == "assistant":
                    self._say(_AGENT, said)
                    self._set_aside()
                self._add_call(read(part, name))
            if citations := first(part, ("annotations", "citations")):
                self._known += tools.cited(citations)
        if role == "system":
            self._instructions.append("\n".join(filter(None, said)))
        elif role == "assistant":
            self._say(_AGENT, said)
            if self._waiting and self._waiting[-1] >= first_call:
                self._set_aside()
        elif role == "tool":
            self._known += said
        elif any(said) or has_audio or not has_results:  # Some formats send results as a message of the user.
            self._has_audio = has_audio or (self._has_audio and self._is_unanswered())
            self._asides.clear()
            self._say(_PERSON, said)
            self._heard_at = len(self._history)

    def _say(self, role: Role, said: list[str]) -> None:
        if text := "\n".join(dict.fromkeys(filter(None, said))):
            self._history.append(new_message((role, text, "")))
        said.clear()

    def _add_call(self, call: ToolCall) -> None:
        limits.require_at_most(len(self._calls), limits.TOOL_CALLS, "tool_calls")
        add_call(self._calls, self._waiting, new_call((*call[:4], len(self._history), call.id)))

    def _set_aside(self) -> None:
        if len(self._history) > self._heard_at:
            self._asides.add(len(self._history) - 1)

    def _is_unanswered(self) -> bool:
        return len(self._history) - self._heard_at == len(self._asides)


_CALL_READERS = {
    Kind.CALL: tools.read_call,
    Kind.HOSTED_CALL: tools.read_hosted_call,
    Kind.INVOCATION: tools.read_invocation,
}


def _unwrapped(message: Fields) -> Fields:
    """LangChain's `dumpd` and `messages_to_dict` each put the message inside another object."""
    if "lc" in message and isinstance(path := message.get("id"), list) and path:
        return {**fields_of(message.get("kwargs")), "type": path[-1]}
    if isinstance(data := message.get("data"), dict) and "content" in data and "role" not in message:
        return {**data, "type": message.get("type")}
    return message


def _without_class_suffix(kind: str) -> str:
    return kind.removesuffix("Chunk").removesuffix("Message").lower()


def _more(fields: Fields, key: str) -> Fields:
    return fields_of(fields.get(key) or {})


def _holds_results(message: Fields) -> bool:
    """A tool's message is one result in OpenAI's format, and a list of them in Gemini's and the Vercel AI SDK's."""
    if message.get("tool_call_id") or "parts" in message:
        return "parts" in message
    content = message.get("content")
    kinds = [each.get("type") for each in content if isinstance(each, dict)] if isinstance(content, list) else []
    return any(isinstance(kind, str) and kind.startswith(("tool-", "tool_result")) for kind in kinds)


def _parts(content: object, key: str, depth: int = 0) -> list[tuple[Kind, str, Fields]]:
    if content is None or isinstance(content, str):
        return [(Kind.TEXT, "text", {"text": content})]
    if not isinstance(content, list | tuple) or depth > _MAX_GROUP_DEPTH:
        raise FieldError(key, f"expected text or a list of parts, got {shown(content)}")
    parts = []
    for index, item in enumerate(content):
        try:
            for kind, name, part in classified({"text": item} if isinstance(item, str) else fields_of(item)):
                parts.append((kind, name, part))
                if kind is Kind.GROUP:
                    inner = first(part, ("content", "value", "text"))
                    parts += _parts([inner] if isinstance(inner, dict) else inner, name, depth + 1)
        except FieldError as error:
            raise error.under(f"{key}[{index}]") from None
    return parts


def _beside_content(message: Fields, parts: list[tuple[Kind, str, Fields]]) -> list[tuple[Kind, str, Fields]]:
    """What OpenAI's chat API and LangChain keep in other fields. LangChain may have a call in both places."""
    more: list[tuple[Kind, str, Fields]] = [(Kind.SKIPPED, "", message)]  # It is there for its annotations.
    extra = _more(message, "additional_kwargs")
    for fields in (message, extra):
        more += [(Kind.TEXT, "", {"text": text_at(fields, "refusal")}), (Kind.AUDIO, "", _more(fields, "audio"))]
    calls = [*list_at(message, "tool_calls"), *list_at(message, "invalid_tool_calls")] or list_at(extra, "tool_calls")
    if not calls and (call := message.get("function_call") or extra.get("function_call")):
        calls = [call]
    in_content = {tools.id_of(part) for kind, _, part in parts if kind is Kind.CALL} - {""}
    more += [(Kind.CALL, "", call) for call in map(fields_of, calls) if tools.id_of(call) not in in_content]
    if "parts" not in message:
        more += [(Kind.INVOCATION, "", fields_of(each)) for each in list_at(message, "toolInvocations")]
    return more
