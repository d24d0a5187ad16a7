"""Requests in JSON. Beyond protobuf's own mapping, they may have `messages`, usual role names and bare values."""

from collections.abc import Mapping
from typing import Any, TypeVar

from replycheck.core.model.chat import data_text, system_text
from replycheck.core.model.context import Context
from replycheck.core.model.errors import FieldError, shown
from replycheck.core.model.messages import ROLES
from replycheck.protocol.json_lines import parse_message
from replycheck.protocol.requests import read_context
from replycheck.v1 import replycheck_pb2 as pb

Request = TypeVar("Request", pb.CheckBubbleRequest, pb.ValidateRequest, pb.RepairRequest, pb.RefineRequest)


def parse_request(fields: Mapping[str, Any], request: Request, persona_id: str = "") -> tuple[Request, Context]:
    """The request without its context, and the context. `persona_id` is for a context that names no persona."""
    rest = dict(fields)
    context = rest.pop("context", None)
    if "bubble" in rest:
        rest["bubble"] = _as_bubble(rest["bubble"])
    if isinstance(bubbles := rest.get("bubbles"), list):
        rest["bubbles"] = [_as_bubble(each) for each in bubbles]
    return parse_message(rest, request), parse_context({} if context is None else context, persona_id)


def parse_context(fields: object, persona_id: str = "") -> Context:
    """What is malformed is left for protobuf's parser to name."""
    if not isinstance(fields, Mapping):
        raise FieldError("context", f"expected an object, got {shown(fields)}")
    rest = dict(fields)
    messages = rest.pop("messages", None)
    if isinstance(history := rest.get("history"), list):
        rest["history"] = [_with_role_number(each) for each in history]
    for key in rest.keys() & {"tool_calls", "toolCalls"}:
        calls = rest[key].get("calls") if isinstance(rest[key], dict) and len(rest[key]) == 1 else rest[key]
        if isinstance(calls, list):
            rest[key] = {"calls": [_with_data_as_text(each) for each in calls]}
    if isinstance(instructions := rest.get("instructions"), list | dict):
        rest["instructions"] = system_text(instructions)
    context = read_context(parse_message(rest, pb.Context(persona_id=persona_id) if persona_id else pb.Context()))
    return context if messages is None else context.with_messages(messages)


def _as_bubble(bubble: object) -> object:
    return {"text": bubble} if isinstance(bubble, str) else bubble


def _with_data_as_text(call: object) -> object:
    if not isinstance(call, dict):
        return call
    return call | {key: data_text(call[key]) for key in ("arguments", "result") if call.get(key) is not None}


def _with_role_number(message: object) -> object:
    if isinstance(message, dict) and isinstance(name := message.get("role"), str) and name.lower() in ROLES:
        return message | {"role": ROLES[name.lower()].value}
    return message
