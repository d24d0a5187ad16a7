"""A conversation as agents hold it, in the format of a provider or a framework.

These are OpenAI's chat and Responses APIs, Anthropic's, Bedrock's Converse, Gemini's contents and steps, the Vercel AI
SDK's model and UI messages, and LangChain's messages.
"""

from collections.abc import Iterable, Mapping

from replycheck.core.model.chat.reader import Chat, Reader
from replycheck.core.model.chat.values import Fields, data_text, whole_characters
from replycheck.core.model.errors import FieldError, shown

__all__ = ["Chat", "data_text", "read_chat", "system_text", "text_of", "whole_characters"]


def read_chat(messages: Iterable[object], key: str = "messages") -> Chat:
    """Read messages, each a dict or an SDK's object that dumps to one. `key` names the list in an error."""
    if type(messages) is not list and (
        isinstance(messages, str | bytes | Mapping) or not isinstance(messages, Iterable)
    ):
        raise FieldError(key, f"expected a list of messages, got {shown(messages)}")
    return Reader().read(messages, key)


def text_of(message: Fields) -> str:
    """What was said in a message, without reasoning, tool calls or their results."""
    return "\n".join(each.text for each in read_chat([message]).history)


def system_text(system: object) -> str:
    """A system prompt that is given apart: a text, a list of blocks, or Gemini's content with its parts."""
    if hasattr(system, "model_dump"):
        system = system.model_dump()
    if isinstance(system, Mapping) and "parts" in system:
        system = system["parts"]
    if not isinstance(system, str | list | tuple | None):
        raise FieldError("instructions", f"expected text or a list of text blocks, got {shown(system)}")
    try:
        return read_chat([{"role": "system", "content": system}]).instructions
    except FieldError as error:
        raise FieldError(("instructions", *error.path[1:]), error.problem) from None
