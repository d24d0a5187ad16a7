"""The gateway's baseline: the same server and the same transport, which copy the bytes and read none of them."""

import sys

import httpx2
import uvloop
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from native_bench import empty_server
from replycheck.server.access import Access
from replycheck.server.http.listening import http_listener


async def serve(http_address: str, upstream: str, grpc_address: str) -> None:
    transport, url = httpx2.AsyncHTTPTransport(), httpx2.URL(f"{upstream}/chat/completions")

    async def forward(request: Request) -> Response:
        sent = httpx2.Request("POST", url, headers={"content-type": "application/json"}, content=await request.body())
        answer = await transport.handle_async_request(sent)
        kind = answer.headers["content-type"]
        if kind != "text/event-stream":
            return Response(await answer.aread(), media_type=kind)
        return StreamingResponse(answer.aiter_raw(), media_type=kind, background=BackgroundTask(answer.aclose))

    app = Starlette(routes=[Route("/v1/chat/completions", forward, methods=["POST"])])
    async with transport, http_listener(app, http_address, Access()):
        await empty_server.serve(grpc_address)


if __name__ == "__main__":
    uvloop.run(serve(sys.argv[1], sys.argv[2], sys.argv[-1]))
