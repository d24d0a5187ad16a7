"""Middleware for LangChain's `create_agent`."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Unpack

from replycheck.calling.replies import Replying
from replycheck.integrations.drafts import (
    NOT_TEXT,
    AnyClient,
    ChatMessage,
    Checking,
    Drafts,
    NotSentError,
    Progress,
    correction,
)
from replycheck.integrations.frameworks import needing
from replycheck.model.chat import read_chat
from replycheck.model.context import ContextFields
from replycheck.model.errors import InvalidInputError
from replycheck.v1 import replycheck_pb2 as pb

with needing("langchain>=1.7"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain_core.exceptions import ModelError
    from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages
    from langchain_core.runnables.config import ensure_config, var_child_runnable_config
    from langgraph.constants import TAG_NOSTREAM

_KEY = "replycheck"  # in a message's response_metadata
_ROLES = {"system": "system", "human": "user", "ai": "assistant", "tool": "tool", "function": "tool"}


class FinalNotSentError(NotSentError, ModelError):
    """As a ModelError, it tells ModelRetryMiddleware not to start again."""


class ReplyCheck(AgentMiddleware):
    """Put it last in `middleware`, where it reads the prompt as the others left it."""

    def __init__(self, client: AnyClient, **context: Unpack[ContextFields]) -> None:
        super().__init__()
        self._checking = Checking(client, context, FinalNotSentError)

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        if not isinstance(self._checking.client, Replying):
            raise InvalidInputError("an AsyncClient needs `ainvoke` or `astream`; a blocking Client serves every run")
        drafts = self._drafts(request)
        while True:
            with _unstreamed():
                response = handler(request)
            bubbles = _read(response, drafts)
            if bubbles is None or (verdict := drafts.refusal(bubbles)) is None:
                return _marked(response, drafts.progress)
            request = _corrected(request, bubbles, verdict)

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        drafts = self._drafts(request)
        while True:
            with _unstreamed():
                response = await handler(request)
            bubbles = _read(response, drafts)
            if bubbles is None or (verdict := await drafts.awaited_refusal(bubbles)) is None:
                return _marked(response, drafts.progress)
            request = _corrected(request, bubbles, verdict)

    def _drafts(self, request: ModelRequest) -> Drafts:
        if request.response_format is not None:
            raise InvalidInputError(NOT_TEXT)
        messages = [request.system_message, *request.messages] if request.system_message else request.messages
        conversation = [each for message in messages for each in _as_chat(message)]
        return Drafts(self._checking, conversation, _progress(request.messages))


@contextmanager
def _unstreamed() -> Iterator[None]:
    """The graph streams a message when its node ends, unless the model has streamed it already.

    `astream_events` and `astream_log` ignore the tag, so their handlers are left out. Tracers stay.
    """
    config = ensure_config()
    config["tags"] = [*config["tags"], TAG_NOSTREAM]
    if manager := config.get("callbacks"):  # a copy
        for handler in [*manager.handlers, *manager.inheritable_handlers]:
            if hasattr(handler, "tap_output_aiter"):
                manager.remove_handler(handler)
    token = var_child_runnable_config.set(config)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)


def _read(response: ModelResponse, drafts: Drafts) -> list[str] | None:
    """Its bubbles, or None if it only calls tools."""
    messages = [each for each in response.result if isinstance(each, AIMessage)]
    drafts.learn(read_chat(each for message in messages for each in _hosted_results(message)).tool_results)
    bubbles = [text for message in messages if (text := _text(message)).strip()]
    return None if not bubbles and any(map(_calls_tools, messages)) else bubbles


def _corrected(request: ModelRequest, bubbles: list[str], verdict: pb.Verdict) -> ModelRequest:
    more = convert_to_messages(correction("\n\n".join(bubbles), verdict))
    return request.override(messages=[*request.messages, *more])


def _marked(response: ModelResponse, progress: Progress) -> ModelResponse:
    for message in response.result:
        message.response_metadata = {**message.response_metadata, _KEY: progress._asdict()}
    return response


def _progress(messages: Sequence[BaseMessage]) -> Progress | None:
    """That of the message whose tool calls have just been answered."""
    last = next((each for each in reversed(messages) if not isinstance(each, ToolMessage)), None)
    kept = last.response_metadata.get(_KEY) if isinstance(last, AIMessage) and _calls_tools(last) else None
    return Progress(**kept) if kept else None


def _as_chat(message: BaseMessage) -> Iterator[ChatMessage]:
    role = getattr(message, "role", None) or _ROLES[message.type.removesuffix("MessageChunk").lower()]
    if isinstance(message, AIMessage):
        yield from _hosted_results(message)
        yield {"role": role, "content": _text(message), "tool_calls": _calls_tools(message)}
    elif role == "tool":
        if getattr(message, "status", "") != "error":  # an error repeats the model's own arguments
            yield {"role": role, "content": message.content}
    else:
        yield {"role": role, "content": [*map(_as_part, message.content_blocks)]}


def _as_part(block: dict[str, Any]) -> dict[str, Any]:
    if block["type"] == "text-plain":
        return {"type": "document", "content": block.get("text")}
    return {"type": "input_audio"} if block["type"] == "audio" else block


def _hosted_results(message: AIMessage) -> Iterator[ChatMessage]:
    for block in message.content_blocks:
        if block["type"] == "server_tool_result":
            yield {"role": "tool", "content": block.get("output")}
        for annotation in block.get("annotations") or ():
            yield {"role": "tool", "content": annotation.get("url")}


def _text(message: AIMessage) -> str:
    return str(message.text) or message.additional_kwargs.get("refusal") or ""


def _calls_tools(message: AIMessage) -> bool:
    return bool(message.tool_calls or message.invalid_tool_calls)
