"""A small HTTP server on loopback that can misbehave in any way. The tests use it too."""

import asyncio
import json
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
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

# Anthropic and Bedrock take no bounds on numbers, strings or arrays, so this lists what they do take.
_STRICT_KEYWORDS = frozenset(
    "type properties required additionalProperties items enum const anyOf allOf $ref $defs definitions "
    "default description title format pattern minItems".split()
)


def unsupported_keywords(schema: dict[str, Any]) -> Iterator[str]:
    yield from schema.keys() - _STRICT_KEYWORDS
    if schema.get("minItems", 0) > 1:
        yield "minItems"
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "additionalProperties"
    named = [each for key in ("properties", "$defs", "definitions") for each in schema.get(key, {}).values()]
    for inner in (*named, *schema.get("anyOf", ()), *schema.get("allOf", ()), schema.get("items")):
        if inner:
            yield from unsupported_keywords(inner)


def strict_about_schemas(handler: Handler) -> Handler:
    """Answers 400 to a schema that Anthropic and Bedrock would refuse."""

    def handle(exchange: Exchange) -> Awaitable[None] | None:
        schema = exchange.json.get("response_format", {}).get("json_schema", {}).get("schema", {})
        if keyword := next(unsupported_keywords(schema), None):
            error = {"type": "invalid_request_error", "message": f"property '{keyword}' is not supported"}
            return exchange.answer(400, json.dumps({"error": error}).encode(), content_type="application/json")
        return handler(exchange)

    return handle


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
    state = HttpServer()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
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
            writer.close()

    async with listening(serve, host, port, tls) as state.port:
        state.url = f"http{'s' * bool(tls)}://{host}:{state.port}"
        yield state


@asynccontextmanager
async def listening(
    serve: Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]],
    host: str,
    port: int,
    tls: ssl.SSLContext | None = None,
) -> AsyncIterator[int]:
    """Gives the port that it listens on. On leaving, it cancels the connections that are still being served."""
    tasks = set()

    async def tracked(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        tasks.add(task := asyncio.current_task())
        try:
            await serve(reader, writer)
        finally:
            tasks.discard(task)

    server = await asyncio.start_server(tracked, host, port, ssl=tls, backlog=2048)
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        server.close()
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
