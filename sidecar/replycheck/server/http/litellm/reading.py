"""What the proxy sends. Fields that are not ours to define may be absent or null, and new ones are ignored."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any, Literal, TypeVar

from replycheck.core.model import limits, schema
from replycheck.core.model.chat import Chat, read_chat, text_of, whole_characters
from replycheck.core.model.context import Message, Role
from replycheck.core.model.errors import FieldError, shown
from replycheck.core.model.persona import Persona
from replycheck.core.model.rewriting import RepairOptions

T = TypeVar("T")
SeveralTexts = Literal["either", "blocks", "choices"]

_KINDS: dict[type, str] = {str: "text", dict: "an object", list: "a list"}


@dataclass(frozen=True, slots=True)
class Params:
    """The operator's. Our guardrail sends them in the field `replycheck`, which no caller of the proxy can reach."""

    persona_id: str = ""
    persona: Persona | None = None
    known_texts: tuple[str, ...] = ()
    app_domains: tuple[str, ...] = ()
    require_conversation: bool = False
    repair: bool = False
    repair_options: RepairOptions = RepairOptions()
    several_texts: SeveralTexts = "either"
    hold_back: bool = False  # this is the second guardrail of a pair, which says how much of a stream to show
    cannot_check: str = ""  # Our guardrail itself sets it, to the reason for which it would block the call.


class Hook:
    """One call of the guardrail: before the model, with its prompt, or after it, with its texts."""

    def __init__(self, fields: Mapping[str, Any], persona_id: str = "") -> None:
        """`persona_id` is the one in the URL."""
        if (kind := fields.get("input_type")) not in ("request", "response"):
            raise FieldError("input_type", f"expected 'request' or 'response', got {shown(kind)}")
        self.is_reply = kind == "response"
        if self.is_reply and fields.get("texts") is None and not fields.get("tool_calls"):
            raise FieldError("texts", "a response needs texts or tool_calls")
        self.texts = [whole_characters(text) for text in _items(fields, "texts", str)]
        self.calls_follow = self.is_reply and bool(fields.get("tool_calls"))
        self.has_model = bool(fields.get("model"))
        self._messages = _items(fields, "structured_messages", dict)
        self._tools = _items(fields, "tools", dict)
        self.has_messages = bool(self._messages)
        try:
            self.params = schema.build(Params, _field(fields, "replycheck", dict))
        except FieldError as error:
            raise error.under("additional_provider_specific_params") from None
        if persona_id:
            if self.params.persona or self.params.persona_id not in ("", persona_id):
                raise FieldError("additional_provider_specific_params", "the URL names the persona already")
            self.params = replace(self.params, persona_id=persona_id)

        call_id = _field(fields, "litellm_call_id", str)
        self.job_id = whole_characters(call_id[: limits.JOB_ID_CHARACTERS])
        # The proxy's clients may choose their call id, so it cannot alone tell two conversations apart.
        caller = _field(_field(fields, "request_data", dict), "user_api_key_hash", str)
        names = [call_id, caller, _field(fields, "litellm_trace_id", str)]
        self.key = sha256(json.dumps(names).encode()).digest() if call_id else None

    def chat(self) -> Chat:
        if not self._messages:  # a plain completion: its prompt has no roles
            return Chat(history=(Message(Role.PERSON, "\n".join(self.texts)),))
        messages = self._messages
        if self.is_reply and messages[-1].get("role") == "assistant" and text_of(messages[-1]) in self.texts:
            messages = messages[:-1]  # the reply is no part of its own history
        chat = read_chat(messages, "structured_messages")
        tools = [whole_characters(_field(_field(tool, "function", dict), "description", str)) for tool in self._tools]
        return chat._replace(instructions="\n\n".join(filter(None, [chat.instructions, *tools])))


def _field(fields: Mapping[str, Any], key: str, kind: type[T]) -> T:
    value = fields.get(key)
    if value is not None and not isinstance(value, kind):
        raise FieldError(key, f"expected {_KINDS[kind]}")
    return kind() if value is None else value


def _items(fields: Mapping[str, Any], key: str, kind: type[T]) -> list[T]:
    items: list[T] = _field(fields, key, list)
    if not all(isinstance(item, kind) for item in items):
        raise FieldError(key, f"expected each item to be {_KINDS[kind]}")
    return items
