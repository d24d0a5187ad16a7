"""Reading the SDK's items: dicts on their way to a model, objects on their way back."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from agents.handoffs.history import _extract_nested_history_transcript

from replycheck.core.model.context import Bubble, ToolCall

SEND_MESSAGE = "send_message"
SENT = '{"sent": true}'
_FAILURES = ("An error occurred while", "Tool execution was not approved")

# The calls that the SDK answers, unlike those of hosted tools.
_AWAITING = frozenset(
    "function_call custom_tool_call computer_call shell_call local_shell_call apply_patch_call "
    "mcp_approval_request".split()
)


def unnested(model_input: Sequence[Any]) -> list[Mapping[str, Any]]:
    """`nest_handoff_history` folds the chat into one message of the assistant's. This unfolds it, as the SDK does."""
    items = map(_fields, model_input)
    return [each for item in items for each in _extract_nested_history_transcript(item) or [item]]


def conversation(instructions: str | None, model_input: Sequence[Any]) -> list[Mapping[str, Any]]:
    """What send_message sent in earlier turns is the agent's part of it."""
    chat: list[Mapping[str, Any]] = [{"role": "system", "content": instructions}]
    items = unnested(model_input)
    sent, heard_at = _sent(items), _heard_at(items)
    for index, item in enumerate(items):
        if index in sent and index < heard_at:
            chat.append({"role": "assistant", "content": bubble_to_send(sent[index]).text})
        elif not is_send(item) and item.get("output") != SENT:
            chat.append(_with_failure(item))
    return chat


def this_turn(model_input: Sequence[Any]) -> list[Mapping[str, Any]]:
    """The items since the person last spoke."""
    items = unnested(model_input)
    return items[_heard_at(items) :]


def sent_bubbles(turn: Sequence[Any], options: Collection[str]) -> list[Bubble]:
    """They are the start of the reply. As history, "Good question!" would be the answer to "are you a bot?"."""
    return [bubble_to_send(arguments, options) for arguments in _sent(turn).values()]


def text_of(item: Any) -> str:
    """What a message says. It is empty for a blank one, and for any other item."""
    parts = item.content if item.type == "message" else ()
    text = "".join(getattr(part, "text", None) or getattr(part, "refusal", "") for part in parts)
    return text if text.strip() else ""


def texts(output: Sequence[Any]) -> list[str]:
    return [*filter(None, map(text_of, output))]


def has_image(items: Sequence[Any]) -> bool:
    return any(each.get("type") == "image_generation_call" and each.get("result") for each in map(_fields, items))


def as_fields(output: Sequence[Any]) -> list[Mapping[str, Any]]:
    return [*map(_fields, output)]


def answered(tool: str, output: object) -> ToolCall:
    """A call that has run since the model was last asked."""
    return ToolCall(tool, result=str(output), failed=str(output).startswith(_FAILURES))


def calls_a_tool(output: Sequence[Any]) -> bool:
    """Whether the run goes on with a call other than send_message, which does nothing but speak."""
    return any(item.type in _AWAITING and not is_send(item) for item in output)


def ends_the_run(output: Sequence[Any]) -> bool:
    kinds = {item.type for item in output}
    return not kinds & _AWAITING and ("message" in kinds or kinds <= {"reasoning"})


def is_send(item: Any) -> bool:
    fields = _fields(item)
    return fields.get("type") == "function_call" and fields.get("name") == SEND_MESSAGE


def bubble_to_send(arguments: str, options: Collection[str] = ()) -> Bubble:
    """The bubble in a call's arguments, with the `options` that the tool offers. It is blank if they are malformed."""
    try:
        given = json.loads(arguments)
        fields = {name: given[name] for name in ("text", *options) if given.get(name) is not None}
    except (ValueError, AttributeError, RecursionError):
        return Bubble("")
    is_well_formed = all(isinstance(value, bool if name == "vocal" else str) for name, value in fields.items())
    return Bubble("")._replace(**fields) if is_well_formed else Bubble("")


def _sent(model_input: Sequence[Any]) -> dict[int, str]:
    """The arguments of each delivered call, by its index. Some servers number their calls anew in each response."""
    calls: dict[object, tuple[int, str]] = {}
    sent = []
    for index, item in enumerate(map(_fields, model_input)):
        if is_send(item):
            calls[item.get("call_id")] = index, item["arguments"]
        elif item.get("output") == SENT and (call := calls.pop(item.get("call_id"), None)):
            sent.append(call)
    return dict(sorted(sent))


def _heard_at(model_input: Sequence[Any]) -> int:
    return max((place for place, item in enumerate(model_input) if _fields(item).get("role") == "user"), default=0)


def _with_failure(item: Mapping[str, Any]) -> Mapping[str, Any]:
    """The SDK tells the model of a tool that raised, or that was not approved, only in words."""
    output = item.get("output")
    return {**item, "is_error": True} if isinstance(output, str) and output.startswith(_FAILURES) else item


def _fields(item: Any) -> Mapping[str, Any]:
    return item if isinstance(item, Mapping) else item.model_dump(warnings=False)
