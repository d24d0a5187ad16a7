"""What each run of a guarded agent keeps. The SDK tells a model nothing of its run, so the agent's hooks do."""

import asyncio
from collections import deque
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from agents import (
    Agent,
    AgentHookContext,
    AgentHooks,
    FunctionToolResult,
    GuardrailFunctionOutput,
    ItemHelpers,
    ModelProvider,
    ModelResponse,
    RunContextWrapper,
    ToolsToFinalOutputResult,
    UserError,
)
from agents.run_internal.turn_resolution import check_for_final_output_from_tools

from replycheck.core.model.chat import Chat
from replycheck.core.model.context import Bubble, ToolCall
from replycheck.core.model.verdict import How
from replycheck.integrations.drafts import Checking, Drafts, NotSentError, record
from replycheck.integrations.openai_agents import items
from replycheck.integrations.openai_agents.sending import Sender
from replycheck.protocol.calling.replies import Progress, why_not

REPLACED = "replycheck could not check this reply: the guarded agent's hooks or its checked model were replaced"

choice: ContextVar["Runs | None"] = ContextVar("replycheck_choice", default=None)  # whose model was last wrapped


@dataclass(eq=False)
class Run:
    instructions: str | None
    input: list[Any]  # of the last model call
    progress: Progress | None = None
    how: str = ""  # of the last text that was checked
    final_output: str = ""  # a tool's result that ends the run, as it was delivered
    accepted: list[Any] | None = None  # the output of that call
    calls: list[ToolCall] = field(default_factory=list)  # of the tools that ran since
    outbox: deque[Any] = field(default_factory=deque)  # accepted calls of send_message
    sending: asyncio.Lock = field(default_factory=asyncio.Lock)


class Runs(AgentHooks[Any]):
    """It passes every event on to the agent's own hooks."""

    def __init__(
        self, checking: Checking, own: AgentHooks[Any] | None, provider: ModelProvider | None, sender: Sender | None
    ) -> None:
        self.checking, self.provider, self.sender = checking, provider, sender
        self._own = own or AgentHooks()
        self._by_context: WeakKeyDictionary[RunContextWrapper[Any], Run] = WeakKeyDictionary()
        self._by_id: WeakValueDictionary[int, Run] = WeakValueDictionary()
        # `on_end` gets a copy of the context, so a run is known there by its usage and its final output.
        self._unsent: WeakValueDictionary[tuple[int, str], Run] = WeakValueDictionary()

    def of_input(self, model_input: object) -> Run:
        if (run := self._by_id.get(id(model_input))) is None or run.input is not model_input:
            raise UserError(REPLACED)
        return run

    def of_call(self, call: object) -> Run | None:
        """The run that made this call, or None for one that was saved and resumed."""
        run = self._by_id.get(id(call))
        return run if run and any(each is call for each in run.accepted or ()) else None

    async def final_output_of_tools(
        self, unguarded: Agent[Any], context: RunContextWrapper[Any], results: list[FunctionToolResult]
    ) -> ToolsToFinalOutputResult:
        """The agent's own `tool_use_behavior`, with the result that ends the run mended, patched or replaced."""
        ending = await check_for_final_output_from_tools(unguarded, results, context)
        text = str(ending.final_output)
        if not ending.is_final_output or text in ("", items.SENT):
            return ending
        run = self._by_context.setdefault(context, Run(None, context.turn_input))
        drafts = self._drafts(run)
        # A run that was resumed has kept none.
        drafts.learn(Chat(tool_calls=tuple(items.answered(each.tool.name, each.output) for each in results)))
        try:
            delivery = await drafts.awaited_deliver_text(text)
        except NotSentError:
            return ending  # The guardrail trips on it, and the SDK then keeps it out of the session.
        run.progress, run.how, (run.final_output,) = drafts.progress, delivery.how, delivery.texts
        for item in (each.run_item for each in results if delivery.is_changed and str(each.output) == text):
            item.output, item.raw_item = run.final_output, {**item.raw_item, "output": run.final_output}
        return ToolsToFinalOutputResult(is_final_output=True, final_output=run.final_output)

    async def check_output(
        self, context: RunContextWrapper[Any], agent: Agent[Any], output: object
    ) -> GuardrailFunctionOutput:
        """The guardrail. It reads a final output that has not been delivered, such as that of an error handler."""
        run, text = self._by_context.get(context) or Run(None, context.turn_input), str(output)
        if text.strip() and text not in (items.SENT, run.final_output, *items.texts(run.accepted or ())):
            verdict = await self._drafts(run).last_verdict(text)
            if reason := why_not(verdict):
                return GuardrailFunctionOutput(reason, tripwire_triggered=True)
            run.progress, run.how = Progress(verdict.job_id, verdict.corrections_made), How.WRITTEN.value
        return GuardrailFunctionOutput(record(run.progress or Progress(), run.how), tripwire_triggered=False)

    def _drafts(self, run: Run) -> Drafts:
        drafts = Drafts(self.checking, items.conversation(run.instructions, run.input), run.progress)
        drafts.learn(Chat(tool_calls=tuple(run.calls)))
        return drafts

    async def on_llm_start(
        self, context: RunContextWrapper[Any], agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        if choice.get() is not self:  # An SDK that chooses its model elsewhere must fail before it streams.
            raise UserError(REPLACED)
        last = self._by_context.get(context)
        run = self._by_context[context] = self._by_id[id(input_items)] = Run(system_prompt, input_items)
        if last and not items.ends_the_run(last.accepted or ()):
            run.progress, run.how = last.progress, last.how
        await self._own.on_llm_start(context, agent, system_prompt, input_items)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        if (run := self._by_context.get(context)) is None or run.accepted is None:
            raise UserError(REPLACED)
        run.outbox.extend(filter(items.is_send, run.accepted))
        self._by_id.update((id(call), run) for call in run.accepted)
        if self.sender and (messages := [item for item in run.accepted if item.type == "message"]):
            self._unsent[id(context.usage), ItemHelpers.extract_text(messages[-1]) or ""] = run
        await self._own.on_llm_end(context, agent, response)

    async def on_end(self, context: AgentHookContext[Any], agent: Agent[Any], output: Any) -> None:
        """It sends a plain answer or the fallback, which is in no call of the tool. Input guardrails have run."""
        if self.sender and (run := self._unsent.get((id(context.usage), str(output)))):
            for text in items.texts(run.accepted or ()):
                await self.sender.send(context, Bubble(text))
        await self._own.on_end(context, agent, output)

    async def on_tool_end(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Any, result: object) -> None:
        if run := self.of_call(getattr(context, "tool_call", None)):
            run.calls.append(items.answered(tool.name, result))
        await self._own.on_tool_end(context, agent, tool, result)

    async def on_tool_start(self, *event: Any, **named: Any) -> None:
        await self._own.on_tool_start(*event, **named)

    async def on_start(self, *event: Any, **named: Any) -> None:
        await self._own.on_start(*event, **named)

    async def on_handoff(self, *event: Any, **named: Any) -> None:
        await self._own.on_handoff(*event, **named)
