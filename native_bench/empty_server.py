"""The baseline of the round trips: grpcio with handlers that read the request and do nothing."""

import sys

import grpc
import uvloop
from grpc_health.v1 import health, health_pb2_grpc

from replycheck.v1 import replycheck_pb2 as pb
from replycheck.v1 import replycheck_pb2_grpc

_ACCEPTED = pb.CheckBubbleResponse(accepted=True)
_SENT = pb.ValidateResponse(verdict=pb.Verdict(outcome=pb.OUTCOME_SEND))
_BUBBLE = pb.ReviewResponse(bubble=pb.BubbleResult(accepted=True))


class Empty(replycheck_pb2_grpc.ReplyCheckServiceServicer):
    async def CheckBubble(self, request: pb.CheckBubbleRequest, call: grpc.aio.ServicerContext) -> object:
        return _ACCEPTED

    async def Validate(self, request: pb.ValidateRequest, call: grpc.aio.ServicerContext) -> object:
        return _SENT

    async def Review(self, requests: object, call: grpc.aio.ServicerContext) -> None:
        while (request := await call.read()) is not grpc.aio.EOF:
            if not request.HasField("amend"):
                await call.write(_BUBBLE)


async def serve(address: str) -> None:
    server = grpc.aio.server()
    replycheck_pb2_grpc.add_ReplyCheckServiceServicer_to_server(Empty(), server)
    health_pb2_grpc.add_HealthServicer_to_server(health.aio.HealthServicer(), server)
    server.add_insecure_port(address)
    await server.start()
    await server.wait_for_termination()


if __name__ == "__main__":
    uvloop.run(serve(sys.argv[-1]))
