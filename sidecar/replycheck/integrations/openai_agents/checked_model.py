"""A model that answers only with an accepted draft."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from agents import Model, ModelBehaviorError, ModelResponse, Usage

from replycheck.core.model.context import Bubble
from replycheck.core.model.errors import InvalidInputError
from replycheck.integrations.drafts import NOT_TEXT, Draft, Drafts
from replycheck.integrations.openai_agents import items, rewriting, sending
from replycheck.integrations.openai_agents.runs import Runs
from replycheck.integrations.openai_agents.token_limit import TokenLimit, watch_token_limit
from replycheck.protocol.calling.prompts import followed_by


class CheckedModel(Model):
    def __init__(self, model: Model, runs: Runs) -> None:
        self.wrapped, self._runs = model, runs

    async def get_response(
        self,
        system_instructions: str | None,
        input: list[Any],
        model_settings: Any,
        tools: list[Any],
        output_schema: Any,
        *more: Any,
        **named: Any,
    ) -> ModelResponse:
        last, usage = ModelResponse([], Usage(), None), Usage()

        async def write(instructions: str | None) -> list[Any]:
            nonlocal last
            arguments = instructions, input, model_settings, tools, output_schema, *more
            try:
                last = await self.wrapped.get_response(*arguments, **named)
            except ModelBehaviorError as error:
                usage.add(getattr(error, "_terminal_usage", None) or Usage())
                raise
            usage.add(last.usage)
            return list(last.output)

        output = await self._accepted(write, system_instructions, input, output_schema)
        return replace(last, output=output, usage=usage)

    async def stream_response(
        self,
        system_instructions: str | None,
        input: list[Any],
        model_settings: Any,
        tools: list[Any],
        output_schema: Any,
        *more: Any,
        **named: Any,
    ) -> AsyncIterator[Any]:
        events: list[Any] = []
        written: list[Any] = []
        usages = []

        async def write(instructions: str | None) -> list[Any]:
            events.clear()
            written.clear()
            arguments = instructions, input, model_settings, tools, output_schema, *more
            async for event in self.wrapped.stream_response(*arguments, **named):
                events.append(event)
                if event.type in ("response.completed", "response.incomplete"):
                    usages.append(event.response.usage)
            ending: Any = next((each.response for each in reversed(events) if hasattr(each, "response")), None)
            if not any(event.type == "response.completed" for event in events):
                details = getattr(ending, "incomplete_details", None) or "no reason was given"
                raise ModelBehaviorError(f"the model's stream ended before its response was complete: {details}")
            written.extend(ending.output or (each.item for each in events if each.type == "response.output_item.done"))
            return written

        output = await self._accepted(write, system_instructions, input, output_schema)
        is_as_written = output == written and events[-1].type == "response.completed"
        for event in events if is_as_written else rewriting.events_of(output, events):
            if event.type == "response.completed":
                response = event.response.model_copy(update={"output": output, "usage": _total(usages)})
                event = event.model_copy(update={"response": response})
            yield event

    async def _accepted(
        self,
        write: Callable[[str | None], Awaitable[list[Any]]],
        instructions: str | None,
        model_input: list[Any],
        output_schema: Any,
    ) -> list[Any]:
        if output_schema and not output_schema.is_plain_text():
            raise InvalidInputError(NOT_TEXT)
        run, sender, turn = self._runs.of_input(model_input), self._runs.sender, items.this_turn(model_input)
        sent = items.sent_bubbles(turn, sender.options) if sender else []
        drafts = Drafts(self._runs.checking, items.conversation(instructions, model_input), run.progress, sent)
        limit = TokenLimit()  # of the last draft

        def bubble_of(item: Any) -> Bubble | None:
            if sender and items.is_send(item):
                return sender.bubble(item.arguments)
            return Bubble(text) if (text := items.text_of(item)) else None

        async def draft(guidance: str) -> Draft[list[Any]]:
            nonlocal limit
            written: list[Any] = []
            with watch_token_limit() as limit:
                written = await write(followed_by(instructions, guidance) if guidance else instructions)
            output = sending.without_plain_text(written, bool(sent)) if sender else written
            has_replied = bool(sent) if sender else items.has_image([*turn, *output])
            return Draft(
                output,
                [*filter(None, map(bubble_of, output))],
                items.as_fields(written),
                needs_no_text=has_replied or not items.ends_the_run(output),
                # What the model says to no one after its last bubble may end anywhere.
                cut_off=limit.is_reached and not (sent and written and not output),
                calls_follow=items.calls_a_tool(output),
            )

        delivery = await drafts.awaited_deliver(draft)
        if delivery.is_fallback:
            output = [*map(rewriting.message, delivery.texts)]
        elif limit.error:  # Checks are off, so the run fails as an unguarded one would.
            raise limit.error
        else:
            texts, output = iter(delivery.texts), []
            for item in delivery.draft.response:
                is_changed = (bubble := bubble_of(item)) and (text := next(texts)) != bubble.text
                output.append(rewriting.with_text(item, text) if is_changed else item)
        run.accepted, run.progress, run.how = output, drafts.progress, delivery.how or run.how
        return output

    def get_retry_advice(self, request: Any) -> Any:
        return self.wrapped.get_retry_advice(request)

    def get_default_model_settings(self) -> Any:
        return self.wrapped.get_default_model_settings()

    async def close(self) -> None:
        await self.wrapped.close()

    # The runner calls these three on any model. Without them, a guarded agent would send other requests.

    def _get_request_settings(self, *arguments: Any, **named: Any) -> Any:
        return self.wrapped._get_request_settings(*arguments, **named)

    def _supports_default_prompt_cache_key(self) -> bool:
        return bool(getattr(self.wrapped, "_supports_default_prompt_cache_key", bool)())

    async def _cleanup_on_run_end(self, owner: object) -> None:
        await self.wrapped._cleanup_on_run_end(owner)


def _total(usages: Sequence[Any]) -> Any:
    """Refused drafts were paid for too."""
    known = [usage for usage in usages if usage]
    keys = "input_tokens", "output_tokens", "total_tokens"
    totals = {key: sum(getattr(usage, key) or 0 for usage in known) for key in keys}
    return known[-1].model_copy(update=totals) if known else None
