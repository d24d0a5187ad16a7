"""What callers send: read by the server, written by the clients."""

from collections.abc import Iterable
from typing import Any

from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message import Message as ProtoMessage

from replycheck.core.model import limits, schema
from replycheck.core.model.context import Bubble, Context, Message, ToolCall, to_messages, to_persona, to_time
from replycheck.core.model.messages import ROLES, new_message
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


def read_calls(calls: pb.ToolCalls) -> tuple[ToolCall, ...]:
    return tuple(
        [
            ToolCall(
                each.name,
                each.arguments,
                each.result if each.HasField("result") else None,
                each.failed,
                each.position if each.HasField("position") else None,
                each.id,
            )
            for each in calls.calls[:]
        ]
    )


def read_context(context: pb.Context) -> Context:
    """A slice of a repeated field is read faster than the field."""
    has_passes = context.HasField("max_validation_passes")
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
        tool_calls=read_calls(context.tool_calls) if context.HasField("tool_calls") else None,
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


def write_calls(calls: Iterable[ToolCall] | None) -> pb.ToolCalls | None:
    return None if calls is None else pb.ToolCalls(calls=[pb.ToolCall(**each._asdict()) for each in calls])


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
        tool_calls=write_calls(context.tool_calls),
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
