"""What may run around each call. Neither is installed unless it is asked for."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeAlias

import grpc

from replycheck.rpc.access import Access, bearer_token
from replycheck.rpc.statuses import Call, RefusedError, refuse_stream
from replycheck.telemetry.metrics import Metrics

if TYPE_CHECKING:
    from replycheck.telemetry.spans import Spans

Continuation: TypeAlias = "Callable[[grpc.HandlerCallDetails], Awaitable[Any]]"


class RequireToken(grpc.aio.ServerInterceptor):
    def __init__(self, access: Access, metrics: Metrics) -> None:
        self._access = access
        self._metrics = metrics

    async def intercept_service(self, continuation: Continuation, details: grpc.HandlerCallDetails) -> Any:
        offered = dict(details.invocation_metadata or ()).get("authorization", "")
        if self._access.admits(bearer_token(str(offered))):
            return await continuation(details)
        return grpc.stream_stream_rpc_method_handler(self._refuse)  # this kind parses no message

    async def _refuse(self, requests: object, call: Call) -> None:
        details = "this sidecar needs its token, as `authorization: Bearer TOKEN`"
        await refuse_stream(call, RefusedError(grpc.StatusCode.UNAUTHENTICATED, details), self._metrics)


class JoinTrace(grpc.aio.ServerInterceptor):
    """OpenTelemetry's own interceptor breaks handlers that answer with `write`, as ours do."""

    def __init__(self, spans: "Spans") -> None:
        self._spans = spans

    async def intercept_service(self, continuation: Continuation, details: grpc.HandlerCallDetails) -> Any:
        handler = await continuation(details)
        if handler is None or not details.method.startswith("/replycheck."):
            return handler
        kind = "_".join(
            "stream" if each else "unary" for each in (handler.request_streaming, handler.response_streaming)
        )
        name = details.method.removeprefix("/")

        async def traced(request: object, call: Call) -> object:
            with self._spans.call(name, details.invocation_metadata or ()) as span:
                span.set_attributes({"rpc.system.name": "grpc", "rpc.method": name})
                status = grpc.StatusCode.CANCELLED
                try:
                    answer = await getattr(handler, kind)(request, call)
                    status = grpc.StatusCode.OK
                    return answer
                except grpc.aio.AbortError:
                    status = call.code()
                    raise
                finally:
                    span.set_attribute("rpc.status_code", status.name)

        make = getattr(grpc, f"{kind}_rpc_method_handler")
        return make(traced, handler.request_deserializer, handler.response_serializer)
