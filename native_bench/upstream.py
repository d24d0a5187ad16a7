"""A scripted chat-completions endpoint on loopback, whole and streamed, with keep-alive. The tests use it too.

async with scripted_upstream("A first draft.", Draft("A second.", pause=0.01)) as upstream:
    ...  # `upstream.url` ends in /v1, and `upstream.requests` holds what it was asked.
"""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Literal

from native_bench.loopback import listening

Json = dict[str, Any]

USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
_ENVELOPE = {"created": 1_800_000_000, "model": "scripted"}
_TOKEN = re.compile(r"\s*\S{1,4}|\s+")
_LAST_CHUNK = b"0\r\n\r\n"


@dataclass(frozen=True)
class Draft:
    """What the model writes for one choice."""

    text: str | Sequence[str] | None = None  # A text is cut into tokens. A list gives them.
    calls: Sequence[Json] = ()
    finish_reason: str = ""  # By default it is "stop" or "tool_calls".
    message: Mapping[str, Any] = field(default_factory=dict)  # More fields of the message. A stream starts with them.
    choice: Mapping[str, Any] = field(default_factory=dict)  # More fields of the choice.
    pause: float = 0.0  # The seconds before each event, or before a whole answer.
    # In place of its finish, a stream may hang, lose its connection, just end, or send these bytes and end.
    breaks: Literal["", "hang", "reset", "end"] | bytes = ""

    @property
    def tokens(self) -> Sequence[str]:
        return _TOKEN.findall(self.text) if isinstance(self.text, str) else self.text or ()

    @property
    def ending(self) -> Json:
        return {"finish_reason": self.finish_reason or ("tool_calls" if self.calls else "stop"), **self.choice}


@dataclass(frozen=True)
class Raw:
    """Any other answer. A body that is not bytes goes as JSON."""

    status: int = 200
    body: object = b""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass
class Request:
    method: str
    path: str
    headers: dict[str, str]  # The names are in lower case.
    body: bytes
    left: asyncio.Event = field(default_factory=asyncio.Event)  # The caller hung up before the answer's end.
    written_at: list[float] = field(default_factory=list)  # There is a time for each event of a streamed answer.

    @property
    def json(self) -> Any:
        return json.loads(self.body)


Answer = str | Draft | Raw | list[Draft]  # A list has a draft for each choice.
Script = Callable[[Request], Answer]


@dataclass
class Upstream:
    url: str = ""
    requests: list[Request] = field(default_factory=list)
    connections: int = 0
    open_connections: int = 0
    open_requests: int = 0


def tool_call(name: str, call_id: str = "call_1", **arguments: object) -> Json:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def completion(drafts: Sequence[Draft], number: int = 1) -> Json:
    choices = []
    for index, draft in enumerate(drafts):
        content = None if draft.text is None else "".join(draft.tokens)
        calls = {"tool_calls": list(draft.calls)} if draft.calls else {}
        message = {"role": "assistant", "content": content, **calls, **draft.message}
        choices.append({"index": index, "message": message, **draft.ending})
    return {"id": f"chatcmpl-{number}", "object": "chat.completion", **_ENVELOPE, "choices": choices, "usage": USAGE}


def _deltas(draft: Draft) -> Iterator[Json]:
    yield {"delta": {"role": "assistant", "content": "", **draft.message}, "finish_reason": None}
    for token in draft.tokens:
        yield {"delta": {"content": token}, "finish_reason": None}
    for index, call in enumerate(draft.calls):
        arguments = call["function"]["arguments"]
        start = {**call, "function": {**call["function"], "arguments": ""}}
        for part in (start, *({"function": {"arguments": each}} for each in (arguments[:3], arguments[3:]))):
            yield {"delta": {"tool_calls": [{"index": index, **part}]}, "finish_reason": None}
    if not draft.breaks:
        yield {"delta": {}, **draft.ending}


def events(drafts: Sequence[Draft], number: int = 1, with_usage: bool = False) -> Iterator[bytes]:
    """The server-sent events of a stream. Its choices take turns."""

    def event(**fields: object) -> bytes:
        chunk = {"id": f"chatcmpl-{number}", "object": "chat.completion.chunk", **_ENVELOPE, **fields}
        return b"data: %b\n\n" % json.dumps(chunk).encode()

    running = dict(enumerate(map(_deltas, drafts)))
    while running:
        for index, deltas in list(running.items()):
            if delta := next(deltas, None):
                yield event(choices=[{"index": index, **delta}])
            else:
                del running[index]
    if not any(draft.breaks for draft in drafts):
        if with_usage:
            yield event(choices=[], usage=USAGE)
        yield b"data: [DONE]\n\n"


def _head(status: int, headers: Mapping[str, str]) -> bytes:
    return "".join([f"HTTP/1.1 {status} X\r\n", *(f"{k}: {v}\r\n" for k, v in headers.items()), "\r\n"]).encode()


def _chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data)


async def _answer(
    answer: Answer, request: Request, number: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    async def wait(seconds: float) -> None:
        if seconds:
            await asyncio.sleep(seconds)
        if reader.at_eof() or writer.is_closing():
            raise ConnectionResetError

    async def break_off(draft: Draft) -> None:
        if draft.breaks == "hang":
            await reader.read()
        if draft.breaks in ("hang", "reset"):
            raise ConnectionResetError

    if not isinstance(answer, Raw):
        drafts = answer if isinstance(answer, list) else [Draft(answer) if isinstance(answer, str) else answer]
        first = drafts[0]
        if request.json.get("stream"):
            writer.write(_head(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"}))
            for event in events(drafts, number, (request.json.get("stream_options") or {}).get("include_usage", False)):
                await wait(first.pause)
                request.written_at.append(perf_counter())
                writer.write(_chunk(event))
            await break_off(first)
            writer.write(_chunk(first.breaks) + _LAST_CHUNK if isinstance(first.breaks, bytes) else _LAST_CHUNK)
            return
        await wait(first.pause)
        await break_off(first)
        answer = Raw(200, completion(drafts, number))
    body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
    headers = {"content-type": "application/json", "content-length": str(len(body)), **answer.headers}
    writer.write(_head(answer.status, headers) + body)


@asynccontextmanager
async def scripted_upstream(*script: Answer | Script, port: int = 0, keep: bool = True) -> AsyncIterator[Upstream]:
    """Each request gets the next answer, and the last one repeats. With `keep`, requests stay in `requests`."""
    state, asked = Upstream(), 0

    async def exchange(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal asked
        start, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
        headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
        method, path, _ = start.split()
        request = Request(method, path, headers, await reader.readexactly(int(headers.get("content-length", 0))))
        if keep:
            state.requests.append(request)
        step = script[min(asked, len(script) - 1)]
        asked += 1
        state.open_requests += 1
        try:
            await _answer(step(request) if callable(step) else step, request, asked, reader, writer)
        except OSError:
            request.left.set()
            raise
        finally:
            state.open_requests -= 1

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        state.connections += 1
        state.open_connections += 1
        try:
            with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
                while True:
                    await exchange(reader, writer)
        finally:
            state.open_connections -= 1
            writer.close()

    async with listening(serve, "127.0.0.1", port) as bound:
        state.url = f"http://127.0.0.1:{bound}/v1"
        yield state
