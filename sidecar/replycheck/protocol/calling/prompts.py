"""The messages that a writer is given to send, with the guidance in its place."""

from collections.abc import Mapping
from typing import Any

from replycheck.core.model.chat import read_chat
from replycheck.core.model.context import Context, Role

_ROLES = {Role.PERSON: "user", Role.AGENT: "assistant", Role.STAFF: "assistant", Role.SERVICE: "system"}


def as_messages(context: Context) -> list[Any]:
    """A context that was given field by field, in OpenAI's chat format."""
    system = [{"role": "system", "content": context.instructions}] if context.instructions else []
    return [*system, *({"role": _ROLES[each.role], "content": each.text} for each in context.history)]


def gathered_guidance(earlier: str, latest: str) -> str:
    """The guidance of all drafts. A line that comes again moves to its new place, so the closing one stays last."""
    heading, *lines = latest.split("\n")
    return "\n".join([heading, *(line for line in earlier.split("\n")[1:] if line not in lines), *lines])


def with_guidance(messages: list[Any], guidance: str) -> list[Any]:
    """The guidance ends the system prompt, where a writer follows it best.

    Messages that have none get it as a user message, since Anthropic's API takes no system prompt among them.
    """
    if not guidance:
        return messages
    for index, message in enumerate(messages):
        if isinstance(message, Mapping) and message.get("role") in ("system", "developer"):
            return [*messages[:index], _ending_in(message, guidance), *messages[index + 1 :]]
    return [*messages, _user_message(messages, guidance)]


def going_on(messages: list[Any], said: str, continue_prompt: str) -> list[Any]:
    """What was released stays the agent's own message, and the writer is asked for the rest."""
    if not continue_prompt:
        return messages
    asking = _user_message(messages, continue_prompt)
    if asking.get("type") == "user_input":
        return [*messages, {**_user_message(messages, said), "type": "model_output"}, asking]
    is_gemini = "parts" in asking and "type" not in asking["parts"][0]
    return [*messages, {**_user_message(messages, said), "role": "model" if is_gemini else "assistant"}, asking]


def followed_by(prompt: str | None, guidance: str) -> str:
    """A system prompt in plain text, with the guidance at its end."""
    return "\n\n".join(filter(None, (prompt, guidance)))


def _ending_in(message: Mapping[str, Any], guidance: str) -> dict[str, Any]:
    key = "parts" if "parts" in message else "content"
    if isinstance(content := message.get(key) or "", str):
        return {**message, key: followed_by(content, guidance)}
    return {**message, key: [*content, _text_part(content[-1], guidance)]}


def _user_message(messages: list[Any], text: str) -> dict[str, Any]:
    """A message in the format of the others. Most formats take OpenAI's."""
    for message in reversed(messages):
        if _field(message, "type") in ("user_input", "model_output"):
            return {"type": "user_input", "content": [{"type": "text", "text": text}]}
        for key in ("parts", "content"):
            parts = _field(message, key) if _field(message, "role") in ("user", None) else None
            if parts and isinstance(parts, list) and not isinstance(parts[-1], str):
                part = _text_part(parts[-1], text)
                if key == "parts" or "type" not in part:
                    return {"role": "user", key: [part]}
    return {"role": "user", "content": text}


def _text_part(like: object, text: str) -> dict[str, str]:
    """The Responses API names a text part otherwise than the chat API. Bedrock and Gemini give it no type."""
    if (kind := "text" if isinstance(like, str) else _field(like, "type")) is None:
        return {"text": text}
    return {"type": "input_text" if kind.startswith("input_") else "text", "text": text}


def without_draft(appended: list[Any]) -> list[Any]:
    """What a writer added to its messages, up to its last tool result. What follows that is its draft."""
    while appended and not _ends_in_a_result(appended[-1]):
        appended = appended[:-1]
    return appended


def _ends_in_a_result(message: object) -> bool:
    chat = read_chat([message])
    return any(each.result is not None and each.position == len(chat.history) for each in chat.tool_calls or ())


def _field(item: object, key: str) -> Any:
    return item.get(key) if isinstance(item, Mapping) else getattr(item, key, None)
