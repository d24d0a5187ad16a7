"""The gateway's routes, and the life of one HTTP call: its admission, its caller's leaving and its errors."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from urllib.parse import quote

import grpc
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from replycheck.core.model import limits
from replycheck.core.model.errors import shown
from replycheck.engine import offload
from replycheck.server.http.gateway.answer import Answer
from replycheck.server.http.gateway.chat import ChatCall
from replycheck.server.http.gateway.errors import JSON_TYPE, GatewayError, UpstreamError, error_body, unsupported
from replycheck.server.http.gateway.request import ChatRequest
from replycheck.server.http.gateway.shadow import ShadowCall
from replycheck.server.http.gateway.upstream import Upstream
from replycheck.server.http.json_calls import HTTP_STATUSES, parsed_object, read_body
from replycheck.server.http.state import SidecarState
from replycheck.server.statuses import RefusedError, status_of
from replycheck.server.streams import OpenStream

log = logging.getLogger(__name__)

Handler = Callable[[Scope, bytes | None, Answer], Awaitable[None]]

_PATHS = ("/v1/{route:path}", "/personas/{persona}/v1/{route:path}")
_SERVED = re.compile(r"(?:/personas/[^/]+)?/v1/")
# A model's name may have slashes. No segment starts with a dot, so none leads out of the path.
_MODELS = re.compile(r"models(?:/[\w@~][\w.:@+~-]{0,200}){0,8}", re.ASCII)
_OTHER_ROUTE = (
    "the gateway does not serve {}, since it could not check the text. It serves POST chat/completions, "
    "POST embeddings and GET models; set your client to the Chat Completions API"
)
_TOKEN_ADVICE = "this sidecar needs its token, as the API key or in the header x-replycheck-token"


class Gateway:
    """An ASGI application."""

    def __init__(self, state: SidecarState, upstream: Upstream) -> None:
        self._state, self._engine, self._upstream = state, state.engine, upstream

    def routes(self) -> list[Route]:
        return [Route(path, self) for path in _PATHS]

    @staticmethod
    def serves(path: str) -> bool:
        return bool(_SERVED.match(path))

    @staticmethod
    def refusal(http_status: int, status: str, details: str) -> Response:
        body = error_body(http_status, status.lower(), _TOKEN_ADVICE if http_status == 401 else details)
        return Response(body, http_status, media_type="application/json")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer, spans = Answer(send), self._engine.recorder.spans
        if not (spans and scope["method"] == "POST"):
            return await self._serve(scope, receive, answer)
        path = _PATHS["persona" in scope["path_params"]]
        with spans.http_post(scope["scheme"], path, Request(scope).headers.items()) as set_status:
            await self._serve(scope, receive, answer)
            return set_status(answer.status)

    async def _serve(self, scope: Scope, receive: Receive, answer: Answer) -> None:
        try:
            handle = self._handler(scope)
            if not self._state.is_serving():
                raise RefusedError(grpc.StatusCode.UNAVAILABLE, "the sidecar is stopping")
            with self._state.streams.admit() as stream:
                answer.stream, body = stream, None
                if scope["method"] == "POST":
                    body = await read_body(Request(scope, receive), limits.GATEWAY_REQUEST_BYTES, self._engine.budget)
                watching = asyncio.create_task(_watch(receive, stream, answer))
                try:
                    await handle(scope, body, answer)
                finally:
                    watching.cancel()
        except Exception as error:
            await answer.fail(self._reported(error))

    def _handler(self, scope: Scope) -> Handler:
        method, route = scope["method"], scope["path_params"]["route"].rstrip("/")
        if (method, route) == ("POST", "chat/completions"):
            return self._chat
        if (method, route) == ("POST", "embeddings") or (method == "GET" and _MODELS.fullmatch(route)):
            return self._pass_on
        raise unsupported(_OTHER_ROUTE.format(shown(f"{method} {route}")), 404)

    async def _chat(self, scope: Scope, body: bytes | None, answer: Answer) -> None:
        assert body is not None
        engine, persona_id = self._engine, scope["path_params"].get("persona", "")
        fields = await parsed_object(body, engine.budget)
        cost = offload.cost_of(len(body), offload.MAX_JSON_BYTES)
        request = await offload.run(ChatRequest, body, fields, persona_id, cost=cost)
        turn, headers = await engine.turn(request.context), self._upstream.headers_for(scope["headers"])
        call = ShadowCall if turn.profile.settings.shadow else ChatCall
        await call(engine, self._upstream, request, turn, headers, answer).run()

    async def _pass_on(self, scope: Scope, body: bytes | None, answer: Answer) -> None:
        path = quote(scope["path_params"]["route"].rstrip("/"), safe="/:@")
        async with await self._upstream.call(self._upstream.headers_for(scope["headers"]), body, path) as source:
            body = await source.body()
        await answer.whole(200, [source.content_type, *source.headers], body)

    def _reported(self, error: Exception) -> GatewayError:
        status, details = status_of(error, self._engine.recorder.metrics)
        if isinstance(error, UpstreamError):
            log.warning("a gateway call failed: %s", details)
        if isinstance(error, GatewayError):
            return error
        refusal = GatewayError(status, HTTP_STATUSES.get(status, 500), status.name.lower(), details)
        if refusal.http_status in (429, 503):
            refusal.headers = [JSON_TYPE, (b"retry-after", b"1")]
        return refusal


async def _watch(receive: Receive, stream: OpenStream, answer: Answer) -> None:
    """Ends the call when its caller leaves. Until then, comments keep a proxy from closing a quiet stream."""
    while True:
        try:
            async with asyncio.timeout(limits.KEEP_ALIVE_SECONDS):
                if (await receive())["type"] == "http.disconnect":
                    break
        except TimeoutError:
            await answer.keep_alive()
    if not answer.has_ended:  # The server also says "disconnect" once an answer is complete.
        stream.end(grpc.StatusCode.CANCELLED, "the caller left")
