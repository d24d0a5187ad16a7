"""A call as HTTP: a JSON object in, a JSON object out, and never an error with status 200."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from google.protobuf.message import Message
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from replycheck.core.model import limits
from replycheck.core.model.errors import InvalidInputError
from replycheck.engine import offload
from replycheck.engine.budget import Budget
from replycheck.protocol.json_lines import message_line, parse_object
from replycheck.server.http.guard import refusal
from replycheck.server.http.state import SidecarState
from replycheck.server.statuses import RefusedError, status_of

HTTP_STATUSES = {
    grpc.StatusCode.INVALID_ARGUMENT: 400,
    grpc.StatusCode.FAILED_PRECONDITION: 400,
    grpc.StatusCode.PERMISSION_DENIED: 403,
    grpc.StatusCode.NOT_FOUND: 404,
    grpc.StatusCode.ABORTED: 409,
    grpc.StatusCode.RESOURCE_EXHAUSTED: 429,
    grpc.StatusCode.UNAVAILABLE: 503,
    grpc.StatusCode.DEADLINE_EXCEEDED: 504,
}
_BODY_SECONDS = 30
_BYTES_PER_VALUE = 100


def json_route(
    state: SidecarState,
    path: str,
    answer: Callable[[dict[str, Any], Request], Awaitable[str]],
    max_bytes: int = limits.MESSAGE_BYTES,
    *,
    traced: bool = False,
) -> Route:
    """A route that takes and gives JSON. `answer` gives JSON text, or raises an error of the model."""
    spans, budget = state.engine.recorder.spans, state.engine.budget

    async def handle(request: Request) -> Response:
        try:
            fields = await parsed_object(await read_body(request, max_bytes, budget), budget)
            if not state.is_serving():
                raise RefusedError(grpc.StatusCode.UNAVAILABLE, "the sidecar is stopping")
            return Response(await answer(fields, request), media_type="application/json")
        except Exception as error:
            status, details = status_of(error, state.engine.recorder.metrics)
            return refusal(HTTP_STATUSES.get(status, 500), status.name, details)

    async def handle_in_a_span(request: Request) -> Response:
        assert spans
        with spans.http_post(request.scope["scheme"], path, request.headers.items()) as set_status:
            response = await handle(request)
            set_status(response.status_code)
            return response

    return Route(path, handle_in_a_span if traced and spans else handle, methods=["POST"])


async def json_answer(message: Message) -> str:
    return await offload.run(message_line, message, cost=offload.cost_of(message.ByteSize(), offload.MAX_JSON_BYTES))


def parsing_cost(request: Request) -> float:
    length = request.headers.get("content-length", "")
    return offload.cost_of(int(length), offload.MAX_JSON_BYTES) if length.isdecimal() else offload.UNKNOWN_COST


async def parsed_object(body: bytes, budget: Budget) -> dict[str, Any]:
    if offload.is_inline(offload.cost_of(len(body), offload.MAX_JSON_BYTES)):
        return parse_object(body)
    async with budget.claim(await offload.run(_bytes_to_parse, body)):
        return await offload.run(parse_object, body)


def _bytes_to_parse(body: bytes) -> int:
    """The memory that parsing a body takes: its text and its strings, at up to four bytes a character, and an object
    for each value.
    """
    return len(body) * (2 if body.isascii() else 8) + _BYTES_PER_VALUE * body.count(b",")


async def read_body(request: Request, max_bytes: int, budget: Budget) -> bytes:
    # No form can send this type, and no other site's script without asking first.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise InvalidInputError("send Content-Type: application/json")
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                await budget.require(1 + len(body) + len(chunk))  # it is copied once more
                body += chunk
                limits.require_at_most(len(body), max_bytes, "bytes in the request")
    except (TimeoutError, ClientDisconnect):
        raise InvalidInputError("the request's body did not arrive whole") from None
    return bytes(body)
