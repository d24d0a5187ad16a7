"""The console's listener, its files and the calls that it makes. Nearly all are RPCs in protobuf JSON."""

from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from google.protobuf.message import Message
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from replycheck.engine import offload
from replycheck.protocol.json_lines import json_line, parse_message
from replycheck.protocol.timelines import timelines
from replycheck.server.access import Access
from replycheck.server.admin.operations import Method
from replycheck.server.http import api, litellm, monitor
from replycheck.server.http.api import playground_route
from replycheck.server.http.guard import Guard, Refusal, refusal
from replycheck.server.http.json_calls import json_answer, json_route
from replycheck.server.http.listening import http_listener
from replycheck.server.http.state import SidecarState
from replycheck.server.listening import split_address
from replycheck.v1.admin_pb2 import GetTraceRequest

if TYPE_CHECKING:
    from replycheck.server.http.gateway.routes import Gateway

_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def serve_console(
    state: SidecarState, address: str, access: Access, host_names: Iterable[str], gateway: "Gateway | None" = None
) -> AbstractAsyncContextManager[str]:
    host, _ = split_address(address)
    access.require_fit_for(host)
    monitoring = monitor.Monitor(state)
    monitor_routes = [Route(path, monitoring, methods=["GET"]) for path in monitor.PATHS]
    checking = [*api.routes(state), *litellm.routes(state), *monitor_routes]
    own_paths = {route.path for route in checking}
    checking += gateway.routes() if gateway else ()

    def refusal_for(path: str) -> Refusal:
        return gateway.refusal if gateway and path not in own_paths and gateway.serves(path) else refusal

    app = Starlette(routes=[*checking, *_routes(state)])
    names = host_names if host.startswith("[") else [host, *host_names]
    guard = Guard(app, access, [route.path for route in checking], names, state.engine.recorder.metrics, refusal_for)
    return http_listener(guard, address, access)


def _routes(state: SidecarState) -> list[Route]:
    calls = state.operations.methods()
    pages = (each for each in files(__package__).joinpath("static").iterdir() if each.is_file() and each.name[0] != ".")
    return [
        playground_route(state),
        _timeline_route(state),
        *(_call(state, *call) for call in calls),
        *(_file(page.name, page.read_bytes()) for page in pages),
    ]


def _call(state: SidecarState, name: str, request_type: type[Message], method: Method) -> Route:
    async def answer(fields: dict[str, Any], _: Request) -> str:
        return await json_answer(await method(await offload.run(parse_message, fields, request_type())))

    return json_route(state, f"/api/{name}", answer)


def _timeline_route(state: SidecarState) -> Route:
    """GetTrace, in the words of `replycheck trace`."""

    async def answer(fields: dict[str, Any], _: Request) -> str:
        trace = await state.operations.GetTrace(await offload.run(parse_message, fields, GetTraceRequest()))
        return await offload.run(lambda: json_line({"timelines": [*timelines(trace.records)]}))

    return json_route(state, "/api/DescribeTrace", answer)


def _file(name: str, data: bytes) -> Route:
    async def send(_: Request) -> Response:
        return Response(data, media_type=_MEDIA_TYPES.get(name.rpartition(".")[2]))

    return Route("/" if name == "index.html" else f"/{name}", send)
