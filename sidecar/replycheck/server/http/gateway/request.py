"""A caller's request for a chat completion: the context that it holds, and the request for a later draft."""

from typing import Any

from replycheck.core.model import limits
from replycheck.core.model.chat import whole_characters
from replycheck.core.model.context import Context
from replycheck.core.model.errors import FieldError, shown
from replycheck.protocol.calling.prompts import going_on, with_guidance
from replycheck.server.http.gateway.errors import unsupported
from replycheck.server.http.gateway.upstream import Json, encoded

# vLLM and llama.cpp have their own fields for a structured output.
_GRAMMARS = "structured_outputs guided_json guided_regex guided_choice guided_grammar json_schema grammar".split()
_STRUCTURED = (
    "{} asks for a structured output, and replycheck checks replies in text: a mend, a stock sentence or the fallback "
    "would break the structure. Send this call straight to the model, and check what a person will read with "
    "/v1/validate"
)
_AUDIO = "replycheck cannot check audio. Ask for text, and give that to a speech engine"


class ChatRequest:
    def __init__(self, body: bytes, fields: Json, persona_id: str) -> None:
        self.body, self._fields = body, fields
        messages = fields.get("messages")
        if not (messages and isinstance(messages, list)):
            raise FieldError("messages", "expected a list of one or more messages")
        for index, message in enumerate(messages):
            if not (isinstance(message, dict) and "role" in message):
                raise FieldError(f"messages[{index}]", "expected an object with a `role`")
        self.is_streamed: bool = _field(fields, "stream", bool, "true or false", False)
        self.wants_usage = bool(_field(fields, "stream_options", dict, "an object", {}).get("include_usage"))
        self.choices: int = _field(fields, "n", int, "a whole number", 1)
        if not 1 <= self.choices <= limits.GATEWAY_CHOICES:
            raise FieldError("n", f"expected 1 to {limits.GATEWAY_CHOICES}, got {shown(self.choices)}")
        _require_text(fields)
        self.context = Context.of(persona_id=persona_id, instructions=_tool_descriptions(fields), messages=messages)

    def again(self, guidance: str, said: str, continue_prompt: str) -> bytes:
        """The request for one more draft of one choice."""
        messages = self._fields["messages"]
        if not any(each["role"] in ("system", "developer") for each in messages):
            messages = [{"role": "system", "content": ""}, *messages]
        fields = {key: value for key, value in self._fields.items() if key != "n"}
        return encoded(fields | {"messages": going_on(with_guidance(messages, guidance), said, continue_prompt)})


def _require_text(fields: Json) -> None:
    if _field(fields, "response_format", dict, "an object", {}).get("type", "text") != "text":
        raise unsupported(_STRUCTURED.format("response_format"))
    for key in _GRAMMARS:
        if fields.get(key):
            raise unsupported(_STRUCTURED.format(key))
    if fields.get("audio") or "audio" in _field(fields, "modalities", list, "a list", []):
        raise unsupported(_AUDIO)


def _tool_descriptions(fields: Json) -> str:
    """The model reads them as it reads its instructions."""
    functions = [each.get("function") for each in _field(fields, "tools", list, "a list", []) if isinstance(each, dict)]
    texts = [each.get("description") for each in functions if isinstance(each, dict)]
    return whole_characters("\n\n".join(text for text in texts if text and isinstance(text, str)))


def _field(fields: Json, key: str, kind: type, expected: str, default: object) -> Any:
    if (value := fields.get(key)) is None:
        return default
    if type(value) is not kind:
        raise FieldError(key, f"expected {expected}, got {shown(value)}")
    return value
