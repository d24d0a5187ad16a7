"""A call for a chat completion, with what came and when."""

import json
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import httpx


@dataclass
class Received:
    status: int
    headers: httpx.Headers
    pieces: list[str] = field(default_factory=list)
    times: list[float] = field(default_factory=list)  # There is one for each piece.
    finished_at: float = 0.0  # It is when the `finish_reason` came.
    is_complete: bool = False
    error: str = ""  # This is the error's code.

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def add(self, data: str | bytes) -> None:
        now, body = perf_counter(), json.loads(data)
        if "error" in body:
            self.error = body["error"]["code"]
        for choice in body.get("choices", ()):
            if text := (choice.get("message") or choice["delta"]).get("content"):
                self.pieces.append(text)
                self.times.append(now)
            if choice["finish_reason"] == "stop":
                self.finished_at = now


async def complete(http: httpx.AsyncClient, url: str, body: dict[str, Any], *, leaves: bool = False) -> Received:
    """With `leaves`, it hangs up after the first text of a stream."""
    async with http.stream("POST", f"{url}/chat/completions", json=body) as response:
        received = Received(response.status_code, response.headers)
        if not response.headers["content-type"].startswith("text/event-stream"):
            received.add(await response.aread())
            received.is_complete = bool(received.finished_at)
            return received
        async for line in response.aiter_lines():
            if line == "data: [DONE]":
                received.is_complete = bool(received.finished_at)
            elif line.startswith("data: "):
                received.add(line.removeprefix("data: "))
            if leaves and received.pieces:
                break
        return received
