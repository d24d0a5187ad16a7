"""Our two services over gRPC: the one that checks, and AdminService."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from time import monotonic
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from replycheck.core.model.errors import InvalidInputError
from replycheck.engine.engine import Engine
from replycheck.engine.telemetry.metrics import Metrics
from replycheck.protocol.requests import read_bubble, read_bubbles, read_context
from replycheck.protocol.responses import write_check_response, written_verdict
from replycheck.protocol.rewriting import read_assignment, read_repair_options, write_refine_response, write_repaired
from replycheck.server.admin.operations import SERVICE, Method, Operations
from replycheck.server.grpc.admission import AdmissionControl, turn_of
from replycheck.server.grpc.review_stream import ReviewStream
from replycheck.server.statuses import Call, abort, refuse_stream, with_statuses
from replycheck.server.streams import Streams
from replycheck.v1 import replycheck_pb2 as pb

T = TypeVar("T")

SERVICE_NAME = pb.DESCRIPTOR.services_by_name["ReplyCheckService"].full_name

ADMIN_SERVICE_NAME = SERVICE.full_name


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A write to a caller that has left fails before gRPC has noted the leaving, so gRPC logs a traceback.

    No handler can catch them all: a unary answer is written after its handler has returned.
    """
    error = record.exc_info[1] if record.exc_info else None
    return not (isinstance(error, grpc.aio.InternalError) and str(error).startswith('Failed "execute_batch"'))


class ReplyCheckService:
    def __init__(self, engine: Engine, streams: Streams) -> None:
        self._engine = engine
        self._metrics = engine.recorder.metrics
        self._streams = streams
        self._admission = AdmissionControl()

    def register(self, server: grpc.aio.Server) -> None:
        """Adds the service to a server.

        Each request is taken as a stream, which is the same on the wire, so that it is read only when we choose.
        """
        handlers: dict[str, grpc.RpcMethodHandler[Any, Any]] = {
            "CheckBubble": grpc.stream_unary_rpc_method_handler(
                self._unary(self.check_bubble),
                pb.CheckBubbleRequest.FromString,
                pb.CheckBubbleResponse.SerializeToString,
            ),
            "Validate": grpc.stream_unary_rpc_method_handler(
                self._unary(self.validate), pb.ValidateRequest.FromString, pb.ValidateResponse.SerializeToString
            ),
            "Review": grpc.stream_stream_rpc_method_handler(
                self.Review, pb.ReviewRequest.FromString, pb.ReviewResponse.SerializeToString
            ),
            "Repair": grpc.stream_unary_rpc_method_handler(
                self._unary(self.repair), pb.RepairRequest.FromString, pb.RepairResponse.SerializeToString
            ),
            "Refine": grpc.stream_stream_rpc_method_handler(
                with_statuses(self.Refine, self._metrics),
                pb.RefineRequest.FromString,
                pb.RefineResponse.SerializeToString,
            ),
        }
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE_NAME, handlers)])
        logging.getLogger("grpc._cython.cygrpc").addFilter(_is_worth_logging)

    async def check_bubble(self, request: pb.CheckBubbleRequest) -> pb.CheckBubbleResponse:
        turn = await turn_of(self._engine, request.context)
        return write_check_response(await self._engine.check_bubble(turn, read_bubble(request.bubble)), turn)

    async def validate(self, request: pb.ValidateRequest) -> pb.ValidateResponse:
        with self._streams.admit():
            turn = await turn_of(self._engine, request.context, may_recur=False)
            check = self._engine.deliver if request.deliver else self._engine.validate
            verdict = await check(turn, read_bubbles(request))
            return pb.ValidateResponse(verdict=await written_verdict(verdict))

    async def repair(self, request: pb.RepairRequest) -> pb.RepairResponse:
        with self._streams.admit():
            turn = await turn_of(self._engine, request.context)
            return write_repaired(await self._engine.repair(turn, request.text, read_repair_options(request)))

    async def _request(self, call: Call) -> Any:
        if (request := await self._admission.read(call)) is grpc.aio.EOF:
            raise InvalidInputError("the call holds no request")
        return request

    def _unary(self, method: Callable[[Any], Awaitable[T]]) -> Callable[[Any, Call], Awaitable[T]]:
        async def handle(requests: object, call: Call) -> T:
            try:
                return await method(await self._request(call))
            except Exception as error:
                await abort(call, error, self._metrics)

        return handle

    async def Review(self, requests: object, call: Call) -> None:
        stream = None
        try:
            with self._streams.admit() as stream:
                await ReviewStream(self._engine, call, stream).run(self._admission)
        except Exception as error:
            await (abort if stream else refuse_stream)(call, error, self._metrics)

    async def Refine(self, requests: object, call: Call) -> None:
        request = await self._request(call)
        events = self._engine.refine(read_assignment(request, read_context(request.context)))
        with self._streams.admit() as stream:
            async with aclosing(events):
                async for event in events:
                    stream.idle_since = monotonic()  # a caller that has stopped reading is idle
                    await call.write(write_refine_response(event))
                    stream.idle_since = None


def register_admin(server: grpc.aio.Server, operations: Operations, metrics: Metrics) -> None:
    def handler(request_type: type[Message], method: Method) -> "grpc.RpcMethodHandler[Any, Any]":
        async def handle(request: bytes, call: Call) -> bytes:
            return (await method(request_type.FromString(request))).SerializeToString()

        return grpc.unary_unary_rpc_method_handler(with_statuses(handle, metrics))

    handlers = {name: handler(request_type, method) for name, request_type, method in operations.methods()}
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(ADMIN_SERVICE_NAME, handlers)])
