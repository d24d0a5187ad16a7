"""What callers send: read by the server, written by the clients."""

from collections.abc import Iterable
from typing import Any

from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message as ProtoMessage

from replycheck.core.model import limits, schema
from replycheck.core.model.context import (
    Amendment,
    Bubble,
    Context,
    Message,
    ToolCall,
    to_calls,
    to_messages,
    to_persona,
    to_time,
)
from replycheck.core.model.messages import ROLES, new_call, new_message
from replycheck.core.model.settings import host_names
from replycheck.v1 import replycheck_pb2 as pb


def as_dict(message: ProtoMessage) -> dict[str, Any]:
    """The message as a dict, with the keys of the TOML files."""
    return MessageToDict(message, preserving_proto_field_name=True)


def read_history(history: Iterable[pb.Message]) -> tuple[Message, ...]:
    try:
        return tuple([new_message((ROLES[each.role], each.text, each.media_description)) for each in history])
    except KeyError:  # it names the place
        return to_messages([(each.role, each.text, each.media_description) for each in history])


def read_calls(calls: Iterable[pb.ToolCall], messages: int) -> tuple[ToolCall, ...]:
    """The calls that go with a history of so many messages."""
    read = []
    for each in calls:
        result = each.result or ("" if each.failed or each.HasField("result") else None)
        position = each.position or (0 if each.HasField("position") else None)
        read.append(new_call((each.name, each.arguments, result, each.failed, position, each.id)))
        if position and position > messages:
            to_calls(read, messages)  # It raises the error that names the place.
    return tuple(read)


def read_amendment(amend: pb.Amend) -> Amendment:
    calls_follow = amend.calls_follow if amend.HasField("calls_follow") else None
    calls = read_calls(amend.tool_calls, len(amend.history))
    return Amendment(amend.known_texts, read_history(amend.history), calls, calls_follow)


def read_context(context: pb.Context) -> Context:
    """A slice of a repeated field is read faster than the field."""
    has_passes, has_calls = context.HasField("max_validation_passes"), context.HasField("tool_calls")
    return Context(
        job_id=context.job_id,
        persona_id=context.persona_id,
        persona=to_persona(as_dict(context.persona)) if context.HasField("persona") else None,
        history=read_history(context.history[:]),
        instructions=context.instructions,
        known_texts=tuple(context.known_texts[:]),
        app_domains=host_names("app_domains", tuple(context.app_domains)) if context.app_domains else (),
        asked_if_ai=context.asked_if_ai,
        max_validation_passes=context.max_validation_passes if has_passes else None,
        corrections_made=context.corrections_made,
        tool_calls=read_calls(context.tool_calls.calls[:], len(context.history)) if has_calls else None,
        calls_follow=context.calls_follow,
        now=to_time(context.now) if context.now else None,
    )


def read_bubble(bubble: pb.Bubble) -> Bubble:
    return Bubble(bubble.text, bubble.vocal, bubble.media_description, bubble.cut_off, bubble.goes_on)


def read_bubbles(request: pb.ValidateRequest) -> list[Bubble]:
    limits.require_at_most(len(request.bubbles), limits.BUBBLES_PER_REPLY, "bubbles in the reply")
    return [read_bubble(each) for each in request.bubbles]


def write_history(history: Iterable[Message]) -> list[pb.Message]:
    return [
        pb.Message(role=pb.Role.ValueType(role), text=text, media_description=media_description)
        for role, text, media_description in history
    ]


def write_calls(calls: Iterable[ToolCall]) -> list[pb.ToolCall]:
    return [
        pb.ToolCall(name=name, arguments=arguments, result=result, failed=failed, position=position, id=call_id)
        for name, arguments, result, failed, position, call_id in calls
    ]


def write_amendment(more: Amendment) -> pb.Amend:
    return pb.Amend(
        known_texts=more.known_texts,
        history=write_history(more.history),
        tool_calls=write_calls(more.tool_calls),
        calls_follow=more.calls_follow,
    )


def write_context(context: Context) -> pb.Context:
    written = pb.Context(
        job_id=context.job_id,
        history=write_history(context.history),
        instructions=context.instructions,
        known_texts=context.known_texts,
        app_domains=context.app_domains,
        asked_if_ai=context.asked_if_ai,
        max_validation_passes=context.max_validation_passes,
        corrections_made=context.corrections_made,
        tool_calls=None if context.tool_calls is None else pb.ToolCalls(calls=write_calls(context.tool_calls)),
        calls_follow=context.calls_follow,
        now=context.now.isoformat() if context.now else "",
    )
    if context.persona_id:
        written.persona_id = context.persona_id
    elif context.persona is not None:
        ParseDict(schema.plain(context.persona), written.persona)
    return written


def write_bubble(bubble: str | Bubble) -> pb.Bubble:
    return pb.Bubble(text=bubble) if isinstance(bubble, str) else pb.Bubble(**bubble._asdict())
