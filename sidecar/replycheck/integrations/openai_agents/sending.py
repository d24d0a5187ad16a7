"""The send_message tool. Its calls are checked before the SDK sees them, so the tool only delivers."""

import asyncio
import inspect
import json
from collections.abc import Callable, Sequence
from typing import Any
from uuid import uuid4

from agents import FunctionTool, RunContextWrapper
from agents.tool_context import ToolContext
from openai.types.responses import ResponseFunctionToolCall

from replycheck.integrations.openai_agents import items
from replycheck.integrations.openai_agents.runs import Runs
from replycheck.v1 import replycheck_pb2 as pb

Send = Callable[[RunContextWrapper[Any], str], object]

_DESCRIPTION = "Send one message to the person, who sees nothing else that you write. Call it once for each message."
_PARAMETERS = {
    "type": "object",
    "properties": {"text": {"type": "string"}},
    "required": ["text"],
    "additionalProperties": False,
}


def send_message_tool(send: Send, runs: Runs) -> FunctionTool:
    async def deliver(context: ToolContext[Any], arguments: str) -> None:
        result = await asyncio.to_thread(send, context, items.text_to_send(arguments))
        if inspect.isawaitable(result):
            await result

    async def invoke(context: ToolContext[Any], arguments: str) -> str:
        if (run := runs.of_call(context.tool_call)) is None:
            await deliver(context, arguments)
            return items.SENT
        # Parallel calls start in any order, so each first delivers those that were written before it.
        async with run.sending:
            while any(call is context.tool_call for call in run.outbox):
                try:
                    await deliver(context, run.outbox.popleft().arguments)
                except BaseException:
                    run.outbox.clear()  # the run fails, and no message may overtake the one that was lost
                    raise
        return items.SENT

    return FunctionTool(items.SEND_MESSAGE, _DESCRIPTION, dict(_PARAMETERS), invoke)


def without_plain_text(output: Sequence[Any], has_sent: bool) -> list[Any]:
    """Text outside the tool is for no one, unless the run would otherwise end with nothing sent."""
    if not items.ends_the_run(output):
        return [item for item in output if item.type != "message"]
    # The Responses API refuses reasoning that has lost its message.
    kept = [item for item in output if item.type not in ("message", "reasoning")]
    return [] if has_sent else [*kept, *map(_call, items.texts(output))]


def refused_calls(calls: Sequence[Any], first: int, verdict: pb.Verdict) -> list[dict[str, Any]]:
    """Each call with its own faults. The verdict's feedback would ask again for the `first` bubbles, which are sent."""
    # Without its id, a call does not need the reasoning that came before it.
    said = [call.model_dump(exclude={"id"}, exclude_unset=True) for call in calls]
    for place, call in enumerate(calls, first):
        faults = [
            f"[{each.code}] {each.message}"
            for each in verdict.findings
            if each.severity > pb.SEVERITY_SHADOW and (each.bubble == place or not each.HasField("bubble"))
        ]
        output = json.dumps({"sent": False, "change_then_send_again": faults}, ensure_ascii=False)
        said.append({"type": "function_call_output", "call_id": call.call_id, "output": output})
    return said


def _call(text: str) -> ResponseFunctionToolCall:
    arguments, call_id = json.dumps({"text": text}, ensure_ascii=False), f"call_{uuid4().hex}"
    return ResponseFunctionToolCall(type="function_call", name=items.SEND_MESSAGE, arguments=arguments, call_id=call_id)
