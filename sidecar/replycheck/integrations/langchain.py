"""Middleware for LangChain's `create_agent`."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from threading import Lock
from typing import Any, NamedTuple, Unpack

from replycheck.core.model.context import Bubble, ContextFields
from replycheck.core.model.errors import InvalidInputError
from replycheck.integrations.drafts import (
    NOT_TEXT,
    AnyClient,
    ChatMessage,
    Checking,
    Delivery,
    Draft,
    Drafts,
    NotSentError,
    needing,
    record,
    stored_history,
)
from replycheck.protocol.calling.replies import Progress
from replycheck.protocol.calling.replying import Replying

with needing("langchain>=1.7"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain_core.exceptions import ModelError
    from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage, ToolMessage
    from langchain_core.runnables.config import ensure_config, var_child_runnable_config
    from langgraph.constants import TAG_NOSTREAM

_KEY = "replycheck"  # in a message's response_metadata
_ROLES = {"system": "system", "human": "user", "ai": "assistant", "tool": "tool", "function": "tool"}
_MEDIA = ("image", "audio", "video", "file")
# Each provider's package reports the token limit under its own key, and in its provider's words.
_STOP_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason")
_TOKEN_LIMITS = ("length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_MAX_RUNS = 1000  # A run that fails or is interrupted never says that it has ended.


class FinalNotSentError(NotSentError, ModelError):
    """As a ModelError, it tells ModelRetryMiddleware not to start again."""


class _Run(NamedTuple):
    """What the graph's state does not hold. The system prompt must stay out of its streams and checkpoints."""

    system_message: BaseMessage | None = None
    accepted: tuple[str, ...] = ()


class ReplyCheck(AgentMiddleware):
    """Put it last in `middleware`, where it reads the prompt as the others left it."""

    def __init__(self, client: AnyClient, **context: Unpack[ContextFields]) -> None:
        super().__init__()
        self._checking = Checking(client, context, FinalNotSentError)
        self._runs: OrderedDict[object, _Run] = OrderedDict()
        self._lock = Lock()

    def wrap_model_call(self, request: ModelRequest, handler: Callable[[ModelRequest], ModelResponse]) -> ModelResponse:
        def write(guidance: str) -> Draft[ModelResponse]:
            with _unstreamed():
                return _read(handler(_guided(request, guidance)))

        self._require_blocking()
        drafts = self._drafts(request)
        return self._response(request, drafts, drafts.deliver(write))

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        async def write(guidance: str) -> Draft[ModelResponse]:
            with _unstreamed():
                return _read(await handler(_guided(request, guidance)))

        drafts = self._drafts(request)
        return self._response(request, drafts, await drafts.awaited_deliver(write))

    def wrap_tool_call(self, request: Any, handler: Callable[[Any], Any]) -> Any:
        """The result of a `return_direct` tool is the reply, so it is checked before it is streamed or saved."""
        result = handler(request)
        for drafts, text in self._direct(request, result):
            result = _delivered(result, drafts, drafts.deliver_text(text))
            self._accept(request.state, _text(result))
        return result

    async def awrap_tool_call(self, request: Any, handler: Callable[[Any], Awaitable[Any]]) -> Any:
        result = await handler(request)
        for drafts, text in self._direct(request, result):
            result = _delivered(result, drafts, await drafts.awaited_deliver_text(text))
            self._accept(request.state, _text(result))
        return result

    def after_agent(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        """It reads a last message that other middleware wrote or changed."""
        self._require_blocking()
        for drafts, text in self._ending(state):
            if (delivery := drafts.deliver_text(text)).is_changed:
                return {"messages": [_delivered(state["messages"][-1], drafts, delivery)]}
        return None

    async def aafter_agent(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        for drafts, text in self._ending(state):
            if (delivery := await drafts.awaited_deliver_text(text)).is_changed:
                return {"messages": [_delivered(state["messages"][-1], drafts, delivery)]}
        return None

    def _response(self, request: ModelRequest, drafts: Drafts, delivery: Delivery[ModelResponse]) -> ModelResponse:
        messages = delivery.draft.response.result
        if delivery.is_fallback:
            messages = [_fallback(next(each for each in messages if isinstance(each, AIMessage)), *delivery.texts)]
        elif delivery.is_changed:
            texts = iter(delivery.texts)
            messages = [
                _with_text(each, next(texts), delivery.keeps_audio) if _says_something(each) else each
                for each in messages
            ]
        self._keep(request.state, _Run(request.system_message, tuple(delivery.texts)))
        mark = record(drafts.progress, delivery.how)
        return replace(delivery.draft.response, result=[_marked(each, mark) for each in messages])

    def _require_blocking(self) -> None:
        if not isinstance(self._checking.client, Replying):
            raise InvalidInputError("an AsyncClient needs `ainvoke` or `astream`; a blocking Client serves every run")

    def _direct(self, request: Any, result: object) -> Iterator[tuple[Drafts, str]]:
        if request.tool and request.tool.return_direct and isinstance(result, ToolMessage):
            run = self._runs.get(_run_key(request.state), _Run())
            yield from self._unchecked(run, [*request.state["messages"], result])

    def _ending(self, state: Any) -> Iterator[tuple[Drafts, str]]:
        with self._lock:
            run = self._runs.pop(_run_key(state), _Run())
        return self._unchecked(run, state["messages"])

    def _unchecked(self, run: _Run, messages: Sequence[BaseMessage]) -> Iterator[tuple[Drafts, str]]:
        """The last message, unless it has been accepted. A tool's result is its own source."""
        if not messages or not isinstance(last := messages[-1], AIMessage | ToolMessage):
            return
        text, before = _text(last), messages[:-1] if isinstance(last, AIMessage) else messages
        if text.strip() and text not in run.accepted:
            yield Drafts(self._checking, _conversation(run.system_message, before), _progress(before)), text

    def _accept(self, state: Any, text: str) -> None:
        run = self._runs.get(_run_key(state), _Run())
        self._keep(state, run._replace(accepted=(*run.accepted, text)))

    def _keep(self, state: Any, run: _Run) -> None:
        with self._lock:
            self._runs[_run_key(state)] = run
            if len(self._runs) > _MAX_RUNS:
                self._runs.popitem(last=False)

    def _drafts(self, request: ModelRequest) -> Drafts:
        if request.response_format is not None:
            raise InvalidInputError(NOT_TEXT)
        conversation = _conversation(request.system_message, request.messages)
        stored = stored_history(request.model_settings, getattr(request.model, "model_kwargs", None))
        return Drafts(self._checking, [*stored, *conversation], _progress(request.messages))


def _run_key(state: Any) -> object:
    """The graph gives each message an id, so the person's last one names the run. An app's own ids may repeat."""
    heard = next((each for each in reversed(state["messages"]) if isinstance(each, HumanMessage)), None)
    heard = heard or next(iter(state["messages"]), None)
    return str(ensure_config()["configurable"].get("thread_id")), heard and (heard.id, str(heard.text))


def _conversation(system_message: BaseMessage | None, messages: Sequence[BaseMessage]) -> list[ChatMessage]:
    return [_as_chat(message) for message in (system_message, *messages) if message]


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


def _guided(request: ModelRequest, guidance: str) -> ModelRequest:
    """The request with the guidance at the end of its system prompt, which may be the first of its messages."""
    if not guidance:
        return request
    system, messages = request.system_message, request.messages
    if system is None and messages and isinstance(messages[0], SystemMessage):
        system, *messages = messages
    if system is None:
        return request.override(system_message=SystemMessage(guidance))
    given = system.content
    content = f"{given}\n\n{guidance}" if isinstance(given, str) else [*given, {"type": "text", "text": guidance}]
    return request.override(system_message=system.model_copy(update={"content": content}), messages=messages)


def _read(response: ModelResponse) -> Draft[ModelResponse]:
    messages = [each for each in response.result if isinstance(each, AIMessage)]
    return Draft(
        response,
        [Bubble(_text(each), vocal=bool(_transcript(each))) for each in messages if _says_something(each)],
        [*map(_as_chat, messages)],
        needs_no_text=any(_calls_tools(each) or _has_media(each) for each in messages),
        cut_off=any(map(_is_cut_off, messages)),
        calls_follow=any(map(_calls_tools, messages)),
    )


def _delivered(message: BaseMessage, drafts: Drafts, delivery: Delivery[str]) -> BaseMessage:
    """What takes the place of a message that no model wrote."""
    if delivery.is_fallback and isinstance(message, AIMessage):
        message = _fallback(message, *delivery.texts)
    else:
        message = _with_text(message, delivery.texts[0], delivery.keeps_audio)
    return _marked(message, record(drafts.progress, delivery.how))


def _fallback(message: AIMessage, text: str) -> AIMessage:
    """It has nothing of the draft, not even the id by which the provider would recall it."""
    metadata = {key: value for key, value in message.response_metadata.items() if key.startswith("model")}
    usage = message.usage_metadata
    return AIMessage(text, id=message.id, name=message.name, response_metadata=metadata, usage_metadata=usage)


def _with_text(message: BaseMessage, text: str, keeps_audio: bool) -> BaseMessage:
    """The message with another text. Its reasoning, its tool calls and their signatures stay."""
    if text == _text(message):
        return message
    more = {key: value for key, value in message.additional_kwargs.items() if key not in ("audio", "refusal")}
    if keeps_audio and (audio := message.additional_kwargs.get("audio")) and _text(message) == audio.get("transcript"):
        more["audio"] = audio | {"transcript": text}
        if not message.text:
            return message.model_copy(update={"additional_kwargs": more})
    metadata = {key: value for key, value in message.response_metadata.items() if key != "logprobs"}
    content = text if isinstance(message.content, str) else _blocks_with_text(message.content, text, keeps_audio)
    return message.model_copy(update={"content": content, "additional_kwargs": more, "response_metadata": metadata})


def _blocks_with_text(content: Sequence[Any], text: str, keeps_audio: bool) -> list[Any]:
    """The last block that said something takes the whole text. Citations go, since they point into the old one."""
    blocks: list[Any] = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    said = [each for each in blocks if each.get("type") in ("text", "refusal") or _block_transcript(each)]
    new: dict[str, Any] = {"type": "text", "text": text}
    if not said:
        return [new, *blocks]
    if (last := said[-1])["type"] == "text":
        new = {key: value for key, value in last.items() if key not in ("annotations", "citations", "logprobs")} | new
    elif keeps_audio and said == [last] and last["type"] == "audio":
        new = last | (
            {"transcript": text} if "transcript" in last else {"extras": last["extras"] | {"transcript": text}}
        )
    return [new if each is last else each for each in blocks if each is last or each not in said]


def _marked(message: BaseMessage, mark: dict[str, Any]) -> BaseMessage:
    return message.model_copy(update={"response_metadata": {**message.response_metadata, _KEY: mark}})


def _progress(messages: Sequence[BaseMessage]) -> Progress | None:
    """That of the message whose tool calls have just been answered."""
    last = next((each for each in reversed(messages) if not isinstance(each, ToolMessage)), None)
    kept = last.response_metadata.get(_KEY) if isinstance(last, AIMessage) and _calls_tools(last) else None
    return Progress(kept["job_id"], kept["corrections_made"]) if kept else None


def _as_chat(message: BaseMessage) -> ChatMessage:
    """LangChain turns each provider's blocks into its standard ones, so only those are read."""
    role = getattr(message, "role", None) or _ROLES[message.type.removesuffix("MessageChunk").lower()]
    if role == "tool":
        fields = {key: getattr(message, key, None) for key in ("content", "name", "tool_call_id", "status")}
        return {"role": role, **fields}
    if not isinstance(message, AIMessage):
        return {"role": role, "content": message.content_blocks}
    hosted = [each for each in message.content_blocks if each["type"] in ("server_tool_call", "server_tool_result")]
    citations = [each for block in message.content_blocks for each in block.get("annotations") or ()]
    content = [*hosted, {"type": "text", "text": _text(message), "annotations": citations}]
    return {"role": role, "content": content, "tool_calls": [*message.tool_calls, *message.invalid_tool_calls]}


def _text(message: BaseMessage) -> str:
    """All that it says to the person, in writing or aloud."""
    refusals = [each["refusal"] for each in message.content if isinstance(each, dict) and each.get("type") == "refusal"]
    said = str(message.text), message.additional_kwargs.get("refusal"), *refusals, _transcript(message)
    return "\n\n".join(dict.fromkeys(filter(None, said)))


def _transcript(message: BaseMessage) -> str:
    blocks = [each for each in message.content if isinstance(each, dict)]
    audio = message.additional_kwargs.get("audio") or {}
    return audio.get("transcript") or " ".join(filter(None, map(_block_transcript, blocks)))


def _block_transcript(block: dict[str, Any]) -> str:
    if block.get("type") != "audio":
        return ""
    return str(block.get("transcript") or block.get("extras", {}).get("transcript") or "")


def _says_something(message: BaseMessage) -> bool:
    return isinstance(message, AIMessage) and bool(_text(message).strip())


def _has_media(message: AIMessage) -> bool:
    kinds = (each.get("type", "") for each in (*message.content_blocks, *message.content) if isinstance(each, dict))
    has_block = any(kind.startswith(_MEDIA) and "search" not in kind for kind in kinds)
    return has_block or any(map(message.additional_kwargs.get, ("audio", "images")))


def _is_cut_off(message: AIMessage) -> bool:
    metadata = message.response_metadata
    reasons = (metadata.get("incomplete_details") or {}).get("reason"), *map(metadata.get, _STOP_KEYS)
    # When two chunks of a stream both give the reason, LangChain joins the two.
    return any(str(reason).lower().startswith(_TOKEN_LIMITS) for reason in reasons)


def _calls_tools(message: AIMessage) -> bool:
    return bool(message.tool_calls or message.invalid_tool_calls)
