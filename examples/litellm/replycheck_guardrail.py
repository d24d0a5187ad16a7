"""replycheck's guardrail for a LiteLLM proxy. Keep this file beside the proxy's config; it needs only LiteLLM.

LiteLLM's own generic guardrail lets a caller replace the operator's parameters, and shows a sidecar no audio
transcript, no refusal, no streamed plain completion and no request without text. This one closes those gaps.
"""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import aclosing
from copy import copy, deepcopy
from typing import Any

from litellm.exceptions import GuardrailRaisedException
from litellm.litellm_core_utils.api_route_to_call_types import get_call_types_for_route
from litellm.llms import load_guardrail_translation_mappings
from litellm.proxy.guardrails.guardrail_hooks.generic_guardrail_api import GenericGuardrailAPI
from litellm.proxy.guardrails.guardrail_hooks.unified_guardrail.unified_guardrail import UnifiedLLMGuardrails

Fields = Mapping[str, Any]

_CHAT = {"acompletion", "completion"}
_PLAIN = {"atext_completion", "text_completion"}
# LiteLLM can keep these streams back until their end, but can neither cut nor mend them.
_BUFFERED = {"anthropic_messages", "aresponses", "responses", "agenerate_content_stream", "generate_content_stream"}
_UNIFIED = UnifiedLLMGuardrails()


class ReplyCheck(GenericGuardrailAPI):
    use_native_lifecycle_hooks = True

    def __init__(self, additional_provider_specific_params: Fields | None = None, **options: Any) -> None:
        self._params = dict(additional_provider_specific_params or {})
        safe: dict[str, Any] = {"streaming_buffer_until_moderated": True, "streaming_end_of_stream_only": True}
        if self._params.get("hold_back"):
            safe = {"streaming_transform_mode": "incremental_diff", "streaming_sampling_rate": 1}
        elif self._params.get("repair"):
            safe["streaming_transform_mode"] = "incremental_diff"
        super().__init__(**safe | options)

    def get_guardrail_dynamic_request_body_params(self, request_data: Fields) -> dict[str, Any]:
        """A caller's `extra_body` sets nothing."""
        return {}

    def _request_body(self, *arguments: Any, **named: Any) -> Fields:
        return {**super()._request_body(*arguments, **named), "replycheck": self._params}

    async def apply_guardrail(self, inputs: Any, request_data: Any, input_type: str, logging_obj: Any = None) -> Any:
        texts = list(inputs.get("texts") or ())
        answer = await super().apply_guardrail(
            inputs=inputs, request_data=request_data, input_type=input_type, logging_obj=logging_obj
        )
        if request_data.get("stream") and answer["texts"] != texts and _call_type(_route(request_data)) not in _CHAT:
            raise self._blocked("replycheck mends streams only on /v1/chat/completions")
        return answer

    async def async_pre_call_hook(self, user_api_key_dict: Any, cache: Any, data: Any, call_type: Any) -> Any:
        if data.get("stream"):
            await self._require_guarded_stream(user_api_key_dict.request_route, data)
        data["guardrail_to_apply"] = self
        data = await _UNIFIED.async_pre_call_hook(user_api_key_dict, cache, data, call_type)
        translation = load_guardrail_translation_mappings().get(call_type)
        messages = translation().get_structured_messages(data) if translation else None
        if messages and not any(map(_has_text, messages)):
            await self._ask("request", data, texts=[], structured_messages=messages, tools=data.get("tools"))
        return data

    async def async_post_call_success_hook(self, data: Any, user_api_key_dict: Any, response: Any) -> Any:
        await self._check_unshown(_unshown(_fields(response)), data)
        data["guardrail_to_apply"] = self
        return await _UNIFIED.async_post_call_success_hook(data, user_api_key_dict, response)

    async def async_post_call_streaming_iterator_hook(
        self, user_api_key_dict: Any, response: Any, request_data: Any
    ) -> AsyncIterator[Any]:
        await self._require_guarded_stream(route := user_api_key_dict.request_route, request_data)
        dropped: list[Any] = []
        chunks = self._holding_unshown(response, request_data, _call_type(route), dropped)
        checked = _UNIFIED.async_post_call_streaming_iterator_hook(user_api_key_dict, chunks, request_data, self)
        async with aclosing(chunks), aclosing(checked):
            async for chunk in checked:
                while dropped and any(_fields(each).get("finish_reason") for each in _fields(chunk).get("choices", ())):
                    yield dropped.pop(0)
                yield chunk

    async def _require_guarded_stream(self, route: str | None, data: Any) -> None:
        is_buffered = getattr(self, "streaming_buffer_until_moderated", False)
        if (kind := _call_type(route)) not in _CHAT | _PLAIN and not (is_buffered and kind in _BUFFERED):
            await self._cannot_check("replycheck cannot guard a stream on this route; use /v1/chat/completions", data)

    async def _holding_unshown(
        self, chunks: AsyncIterator[Any], data: Any, kind: str, dropped: list[Any]
    ) -> AsyncIterator[Any]:
        """From the first piece that LiteLLM would not show us, the stream waits for the verdict.

        Where LiteLLM builds the stream anew from its text, such pieces go into `dropped` once they have passed.
        """
        held, pieces = [], []
        async for chunk in chunks:
            pieces += _unshown(_fields(chunk), is_plain=kind in _PLAIN)
            if pieces:
                held.append(_with_plain_audio(chunk))
            else:
                yield chunk
        await self._check_unshown(pieces, data)
        if kind in _CHAT and getattr(self, "streaming_transform_mode", "") == "incremental_diff":
            dropped += (_only_unshown(each) for each in held if any(_unshown(_fields(each))))
        for chunk in held:
            yield chunk

    async def _check_unshown(self, pieces: Iterable[tuple[object, str]], data: Any) -> None:
        if self._params.get("hold_back"):  # The first guardrail of the pair has checked them.
            return
        places = defaultdict(list)
        for place, piece in pieces:
            places[place].append(piece)
        texts = list(dict.fromkeys(map("".join, places.values())))
        if not all(texts):
            await self._cannot_check("replycheck withheld the reply: its audio has no transcript", data)
        if texts and (await self._ask("response", data, texts=texts))["texts"] != texts:
            raise self._blocked("replycheck withheld the reply: it needs a repair that cannot be applied")

    async def _ask(self, kind: str, data: Any, **inputs: Any) -> Any:
        logging = data.get("litellm_logging_obj")
        return await self.apply_guardrail(inputs=inputs, request_data=data, input_type=kind, logging_obj=logging)

    async def _cannot_check(self, reason: str, data: Any) -> None:
        """The sidecar blocks the call for this reason, unless it is in shadow mode."""
        asking = copy(self)
        asking._params = {**self._params, "cannot_check": reason}
        await asking._ask("request", data, texts=[])

    def _blocked(self, reason: str) -> Exception:
        return GuardrailRaisedException(
            self.guardrail_name, message=reason, should_wrap_with_default_message=False, blocked_content=True
        )


def _route(data: Fields) -> str | None:
    """The proxy writes it into one of these. A caller may fill the other, so they must agree."""
    routes = {(data.get(key) or {}).get("user_api_key_request_route") for key in ("metadata", "litellm_metadata")}
    routes.discard(None)
    return routes.pop() if len(routes) == 1 else None


def _call_type(route: str | None) -> str:
    kinds = get_call_types_for_route(route) if route else None
    return kinds[0].value if kinds else ""


def _fields(value: Any) -> Fields:
    fields = value.model_dump(warnings=False) if hasattr(value, "model_dump") else value
    return fields if isinstance(fields, Mapping) else {}


def _with_plain_audio(chunk: Any) -> Any:
    """LiteLLM joins the chunks for its own check, and fails on audio that is not a dict."""
    for choice in getattr(chunk, "choices", ()):
        if audio := getattr(getattr(choice, "delta", None), "audio", None):
            choice.delta.audio = dict(_fields(audio))
    return chunk


def _only_unshown(chunk: Any) -> Any:
    for choice in (chunk := deepcopy(chunk)).choices:
        choice.delta.content = choice.delta.tool_calls = choice.finish_reason = None
    return chunk


def _has_text(message: Fields) -> bool:
    content = message.get("content")
    return any(_fields(part).get("text") for part in content) if isinstance(content, list) else bool(content)


def _unshown(reply: Fields, *, is_plain: bool = False) -> Iterator[tuple[object, str]]:
    """What a person would get of a reply or a chunk, and LiteLLM shows no guardrail. Each piece has its place."""
    for choice in map(_fields, reply.get("choices") or ()):
        index, message = choice.get("index"), _fields(choice.get("message") or choice.get("delta"))
        said = {**_fields(message.get("provider_specific_fields")), **{k: v for k, v in message.items() if v}}
        if said.get("refusal"):
            yield (index, "refusal"), said["refusal"]
        if said.get("audio"):
            yield (index, "audio"), _fields(said["audio"]).get("transcript") or ""
        if is_plain and choice.get("text"):
            yield (index, "text"), choice["text"]
    # The rest is the Responses API, whose events repeat the deltas in each finished part, item and response.
    if reply.get("type") in ("response.refusal.delta", "response.audio.transcript.delta") and reply.get("delta"):
        yield (reply.get("item_id"), reply.get("content_index"), reply["type"]), reply["delta"]
    if reply.get("type") == "response.audio.delta":
        yield (reply.get("item_id"), reply.get("content_index"), "response.audio.transcript.delta"), ""
    output = _fields(reply.get("response") or reply).get("output")
    for item in map(_fields, output if isinstance(output, list) else ()):
        for part in map(_fields, item.get("content") or ()):
            if part.get("refusal"):
                yield object(), part["refusal"]
