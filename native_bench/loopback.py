"""A small HTTP server on loopback that can misbehave in any way. The tests use it too."""

import asyncio
import json
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Exchange:
    method: str
    path: str
    headers: dict[str, str]  # names in lower case
    body: bytes
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    @property
    def json(self) -> Any:
        return json.loads(self.body)

    def answer(self, status: int = 200, body: bytes = b"", **headers: str) -> None:
        fields = {"content_length": str(len(body)), "connection": "close", **headers}
        lines = [f"HTTP/1.1 {status} X", *(f"{name.replace('_', '-')}: {value}" for name, value in fields.items())]
        self.writer.write("\r\n".join([*lines, "", ""]).encode() + body)

    def complete(self, content: object, finish_reason: str = "stop", **message: object) -> None:
        """Answer as a chat-completions endpoint. Content that is neither text nor None goes as JSON."""
        text = content if content is None or isinstance(content, str) else json.dumps(content)
        completion = {
            "choices": [{"finish_reason": finish_reason, "message": {"role": "assistant", "content": text, **message}}],
            "usage": {"prompt_tokens": 900, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 800}},
        }
        self.answer(200, json.dumps(completion).encode(), content_type="application/json")

    async def hang(self) -> None:
        """Until the client leaves."""
        await self.reader.read()

    def reset(self) -> None:
        self.writer.transport.abort()


Handler = Callable[[Exchange], Awaitable[None] | None]


@dataclass
class HttpServer:
    port: int = 0
    url: str = ""
    requests: list[Exchange] = field(default_factory=list)
    open_connections: int = 0
    most_connections: int = 0


@asynccontextmanager
async def http_server(
    handler: Handler, *, tls: ssl.SSLContext | None = None, host: str = "127.0.0.1", port: int = 0, keep: bool = True
) -> AsyncIterator[HttpServer]:
    """One request per connection. With `keep`, every request stays in `requests`."""
    state, tasks = HttpServer(), set()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tasks.add(asyncio.current_task())
        state.open_connections += 1
        state.most_connections = max(state.most_connections, state.open_connections)
        try:
            with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
                if (first := await reader.readexactly(1)) == b"\x16":
                    return  # a TLS greeting on a plain port
                start, *lines = (first + await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
                headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                exchange = Exchange(*start.split()[:2], headers, body, reader, writer)
                if keep:
                    state.requests.append(exchange)
                if (pending := handler(exchange)) is not None:
                    await pending
        finally:
            state.open_connections -= 1
            tasks.discard(asyncio.current_task())
            writer.close()

    server = await asyncio.start_server(serve, host, port, ssl=tls, backlog=2048)
    state.port = server.sockets[0].getsockname()[1]
    state.url = f"http{'s' * bool(tls)}://{host}:{state.port}"
    try:
        yield state
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
