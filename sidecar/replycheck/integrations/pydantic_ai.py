"""A capability for Pydantic AI."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager
from copy import copy
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Self, Unpack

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
    needing,
    record,
    stored_history,
)
from replycheck.protocol.calling.replies import Progress

with needing("pydantic-ai-slim>=2.82"):
    from pydantic_ai import RunContext
    from pydantic_ai import messages as ai
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.models import (
        CompletedStreamedResponse,
        Model,
        ModelRequestContext,
        ModelRequestParameters,
        StreamedResponse,
    )
    from pydantic_ai.models.wrapper import WrapperModel
    from pydantic_ai.settings import ModelSettings


class ReplyCheck(AbstractCapability[Any]):
    """A capability that checks the replies of an agent, or of one run."""

    def __init__(self, client: AnyClient, **context: Unpack[ContextFields]) -> None:
        self.checking = Checking(client, context)
        self.messages: Sequence[ai.ModelMessage] = ()
        self.progress: Progress | None = None
        self.drafts: Drafts | None = None  # of the last model call
        self.accepted: tuple[str, ...] = ()  # its text, and what has been made of it since
        self.record: dict[str, Any] = {}  # in the metadata of its response
        self.allows_none = False

    @classmethod
    def get_serialization_name(cls) -> None:
        """A client cannot be written in an agent's spec."""

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        return copy(self)

    async def prepare_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        # By the time they reach a model, retries and late system prompts look like the person's words.
        self.messages = list(request_context.messages)
        self.allows_none = _allows_none(ctx)
        return request_context

    async def wrap_output_process(
        self, ctx: RunContext[Any], *, output_context: Any, output: Any, handler: Callable[[Any], Awaitable[Any]]
    ) -> Any:
        """It reads what an output function or a validator makes of the text."""
        result = await handler(output)
        return result if ctx.partial_output and result == output else await self._delivered(result)

    async def wrap_run(self, ctx: RunContext[Any], *, handler: Callable[[], Awaitable[Any]]) -> Any:
        result = await handler()
        result.output = await self._delivered(result.output)
        return result

    async def _delivered(self, output: object) -> object:
        if not isinstance(output, str) or not output.strip() or output in self.accepted:
            return output
        drafts = self.drafts or Drafts(self.checking, [each for one in self.messages for each in _as_chat(one)])
        delivery = await drafts.awaited_deliver_text(output)
        if delivery.is_changed:
            self.record.update(record(drafts.progress, delivery.how))
        self.accepted += (*delivery.texts,)
        return delivery.texts[0]

    def get_wrapper_model(self, model: Model) -> Model:
        return _CheckedModel(model, self)


class _CheckedModel(WrapperModel):
    def __init__(self, wrapped: Model, run: ReplyCheck) -> None:
        super().__init__(wrapped)
        self._run = run

    async def request(
        self,
        messages: list[ai.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ai.ModelResponse:
        async def write(guided: ModelRequestParameters) -> ai.ModelResponse:
            return await self.wrapped.request(messages, model_settings, guided)

        response, _ = await self._accepted(write, messages, model_settings, model_request_parameters)
        return response

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ai.ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncIterator[StreamedResponse]:
        events: list[ai.ModelResponseStreamEvent] = []
        parameters = model_request_parameters

        async def write(guided: ModelRequestParameters) -> ai.ModelResponse:
            nonlocal parameters
            async with self.wrapped.request_stream(messages, model_settings, guided, run_context) as got:
                events[:] = [event async for event in got]
            parameters = replace(got.model_request_parameters, instruction_parts=parameters.instruction_parts)
            return got.get()

        response, is_changed = await self._accepted(write, messages, model_settings, model_request_parameters)
        # With True, the events are made anew from the parts of the response.
        replay = True if is_changed else events
        yield CompletedStreamedResponse(response, model_request_parameters=parameters, replay_events=replay)

    async def _accepted(
        self,
        write: Callable[[ModelRequestParameters], Awaitable[ai.ModelResponse]],
        messages: list[ai.ModelMessage],
        settings: ModelSettings | None,
        parameters: ModelRequestParameters,
    ) -> tuple[ai.ModelResponse, bool]:
        """The response that the run gets, and whether it differs from what the model wrote."""
        run = self._run
        if parameters.output_tools or parameters.output_object:
            raise InvalidInputError(NOT_TEXT)
        conversation = [{"role": "system", "content": part.content} for part in parameters.instruction_parts or ()]
        conversation += [each for message in run.messages or messages for each in _as_chat(message)]
        conversation += stored_history(settings, self.wrapped.settings)
        drafts = Drafts(run.checking, conversation, run.progress)
        attempts: list[ai.ModelRequestAttempt] = []  # They hold no text, and their tokens count in the run's usage.

        async def draft(guidance: str) -> Draft[ai.ModelResponse]:
            started = datetime.now(UTC)
            response = await write(_guided(parameters, guidance))
            attempts.extend([*(response.failed_attempts or ()), _attempt(response, started)])
            return _read(response, run.allows_none)

        delivery = await drafts.awaited_deliver(draft)
        run.progress, run.drafts, run.accepted = drafts.progress, drafts, tuple(delivery.texts)
        run.record = record(drafts.progress, delivery.how)
        response = _rewritten(delivery) if delivery.is_changed else delivery.draft.response
        metadata = {**(response.metadata or {}), "replycheck": run.record}
        return replace(response, failed_attempts=attempts[:-1] or None, metadata=metadata), delivery.is_changed


def _guided(parameters: ModelRequestParameters, guidance: str) -> ModelRequestParameters:
    """The parameters with the guidance at the end of the instructions, where dynamic parts go."""
    parts = [*(parameters.instruction_parts or ()), ai.InstructionPart(guidance, dynamic=True)]
    return replace(parameters, instruction_parts=parts) if guidance else parameters


def _allows_none(ctx: RunContext[Any]) -> bool:
    """Whether the output type of this run includes None. Nothing public tells that, since a run may choose its own."""
    deps = getattr(getattr(ctx, "_output_submitter", None), "deps", None)
    return bool(deps and deps().output_schema.allows_none)


def _read(response: ai.ModelResponse, allows_none: bool) -> Draft[ai.ModelResponse]:
    speech = [part for part in response.parts if isinstance(part, ai.SpeechPart) and part.has_content()]
    goes_on = response.tool_calls or response.state == "suspended"
    text = response.text or ""
    return Draft(
        response,
        [Bubble(text, vocal=bool(speech))] if text.strip() else [],
        [*_as_chat(response)],
        needs_no_text=bool(goes_on or response.files or allows_none or any(part.audio for part in speech)),
        cut_off=response.finish_reason == "length",
        calls_follow=bool(goes_on),
    )


def _rewritten(delivery: Delivery[ai.ModelResponse]) -> ai.ModelResponse:
    """The last part that said something takes the whole text. Citations go, since they point into the old one."""
    response, (text,) = delivery.draft.response, delivery.texts
    new: ai.TextPart | ai.SpeechPart = ai.TextPart(text)
    if delivery.is_fallback:  # It has nothing of the draft, not even the id by which the provider would recall it.
        ending = {"finish_reason": "stop", "state": "complete", "provider_response_id": None, "provider_details": None}
        return replace(response, parts=[new], **ending)
    *earlier, last = [part for part in response.parts if isinstance(part, ai.TextPart | ai.SpeechPart) and part.content]
    if isinstance(last, ai.TextPart):
        new = replace(last, content=text, citations=None, provider_details=_without_text(last.provider_details))
    elif delivery.keeps_audio and not earlier:
        new = replace(last, transcript=text, timestamps=None)
    parts = [new if part is last else part for part in response.parts if part is last or part not in earlier]
    return replace(response, parts=parts, provider_details=_without_text(response.provider_details))


def _without_text(details: dict[str, Any] | None) -> dict[str, Any] | None:
    """Log probabilities spell out the draft. Signatures and the rest stay."""
    return details and {key: value for key, value in details.items() if key not in ("logprobs", "annotations")}


def _attempt(response: ai.ModelResponse, started: datetime) -> ai.ModelRequestAttempt:
    return ai.ModelRequestAttempt(
        model_name=response.model_name or "",
        provider_name=response.provider_name,
        outcome="rejected",
        kind="retry",
        timestamp=started,
        duration=datetime.now(UTC) - started,
        usage=response.usage,
    )


def _as_chat(message: ai.ModelMessage) -> Iterator[ChatMessage]:
    if isinstance(message, ai.ModelResponse):
        hosted = [_as_call(each) for each in message.parts if isinstance(each, ai.NativeToolCallPart)]
        hosted += [_as_result(each) for each in message.parts if isinstance(each, ai.NativeToolReturnPart)]
        content = [*hosted, {"type": "text", "text": message.text, "annotations": [*_citations(message)]}]
        yield {"role": "assistant", "content": content, "tool_calls": [*map(_as_call, message.tool_calls)]}
    for part in message.parts:
        if isinstance(part, ai.SystemPromptPart | ai.InstructionDeltaPart):
            yield {"role": "system", "content": part.content}
        elif isinstance(part, ai.UserPromptPart):
            items = [part.content] if isinstance(part.content, str) else part.content
            yield {"role": "user", "content": [*map(_as_part, items)]}
        elif isinstance(part, ai.SpeechPart) and part.speaker == "user":
            yield {"role": "user", "content": [{"type": "input_audio", "transcript": part.transcript}]}
        elif isinstance(part, ai.CompactionPart):
            yield {"type": "compaction", "content": part.content}
        elif isinstance(part, ai.ToolReturnPart):
            yield _as_result(part)
        elif isinstance(part, ai.RetryPromptPart) and part.tool_name:
            yield {"type": "tool_result", "id": part.tool_call_id, "content": part.content, "is_error": True}


def _as_call(part: ai.BaseToolCallPart) -> ChatMessage:
    return {"type": "tool_call", "id": part.tool_call_id, "name": part.tool_name, "args": part.args}


def _as_result(part: ai.BaseToolReturnPart) -> ChatMessage:
    """A call that was denied, interrupted, retried or skipped did no more than one that failed."""
    content = part.model_response_str(wrap_if_error=False)
    failed = part.outcome != "success"
    return {
        "type": "tool_result",
        "id": part.tool_call_id,
        "name": part.tool_name,
        "content": content,
        "is_error": failed,
    }


def _as_part(item: object) -> object:
    if isinstance(item, ai.TextContent):
        return item.content
    if isinstance(item, ai.AudioUrl) or (isinstance(item, ai.BinaryContent) and item.is_audio):
        return {"type": "input_audio"}
    return item if isinstance(item, str) else {"type": "input_file"}


def _citations(response: ai.ModelResponse) -> Iterator[dict[str, str]]:
    for part in response.parts:
        if isinstance(part, ai.TextPart):
            sources = (source for citation in part.citations or () for source in citation.sources)
            yield from ({"url": source.url} for source in sources if isinstance(source, ai.WebCitationSource))
