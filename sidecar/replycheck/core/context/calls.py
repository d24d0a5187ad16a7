"""The agent's tool calls, as the rules see them."""

from replycheck.core.context.failures import has_failed
from replycheck.core.model.context import Context, Role, ToolCall


def resolved_calls(context: Context) -> tuple[ToolCall, ...] | None:
    """The calls, each with its position, and with `failed` set also where only its result says so."""
    if not context.tool_calls:
        return context.tool_calls
    calls = []
    for call in context.tool_calls:
        if call.result and not call.failed and has_failed(call.result, call.name):
            call = call._replace(failed=True)
        calls.append(call._replace(position=len(context.history)) if call.position is None else call)
    return tuple(calls)


def calls_of_turn(context: Context, calls: tuple[ToolCall, ...]) -> list[ToolCall]:
    """The calls that were made since the person last wrote."""
    history = context.history
    start = next((end for end in range(len(history), 0, -1) if history[end - 1].role is Role.PERSON), 0)
    return [each for each in calls if (each.position or 0) >= start]
