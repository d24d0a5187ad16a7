import json
from contextlib import AsyncExitStack
from dataclasses import dataclass

import httpx
import pytest

from native_bench.upstream import scripted_upstream
from replycheck.server.http.gateway.options import UpstreamOptions

MESSAGES = [{"role": "system", "content": "You work at a salon."}, {"role": "user", "content": "Hello, can you help?"}]


@dataclass
class Reply:
    """An answer of the gateway, read the same way whether or not it was streamed."""

    response: httpx.Response

    @property
    def is_stream(self):
        return self.response.headers["content-type"].startswith("text/event-stream")

    @property
    def bodies(self):
        if not self.is_stream:
            return [self.response.json()]
        return [json.loads(line[6:]) for line in self.response.text.split("\n") if line.startswith("data: {")]

    def choices(self, index=0):
        return [each for body in self.bodies for each in body.get("choices", ()) if each["index"] == index]

    def values(self, key, index=0):
        messages = (each["delta" if self.is_stream else "message"] for each in self.choices(index))
        return [each[key] for each in messages if each.get(key)]

    @property
    def text(self):
        return "".join(self.values("content"))

    @property
    def calls(self):
        parts = [part for each in self.values("tool_calls") for part in each]
        if not self.is_stream:
            return parts
        calls = {}
        for part in parts:
            if (call := calls.setdefault(part.pop("index"), part)) is not part:
                call["function"]["arguments"] += part["function"]["arguments"]
        return list(calls.values())

    @property
    def finish_reasons(self):
        return [each["finish_reason"] for each in self.choices() if each["finish_reason"]]

    @property
    def error(self):
        return self.bodies[-1].get("error")

    @property
    def usage(self):
        return self.bodies[-1].get("usage")

    @property
    def is_complete(self):
        return self.response.is_success and (not self.is_stream or self.response.text.endswith("data: [DONE]\n\n"))


class Gateway:
    def __init__(self, sidecar, client, upstream, http):
        self.sidecar, self.client, self.upstream, self.http = sidecar, client, upstream, http

    def body(self, **fields):
        return {"model": "scripted", "messages": MESSAGES, **fields}

    async def ask(self, headers=None, path="/personas/nora/v1/chat/completions", **fields):
        return Reply(await self.http.post(path, json=self.body(**fields), headers=headers))

    def open(self, **fields):
        return self.http.stream("POST", "/personas/nora/v1/chat/completions", json=self.body(stream=True, **fields))


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param


@pytest.fixture(scope="session")
def tls():
    return httpx.create_ssl_context()


@pytest.fixture
async def gateway(serve, tls):
    """Starts a sidecar in front of a scripted upstream."""
    async with AsyncExitStack() as stack:

        async def start(*script, settings="", key="", query="", timeout_s=20, **options):
            upstream = await stack.enter_async_context(scripted_upstream(*script))
            options["upstream"] = UpstreamOptions(upstream.url + query, key, timeout_s)
            sidecar, client = await serve(settings, http="127.0.0.1:0", **options)
            http = httpx.AsyncClient(base_url=sidecar.http_url, timeout=20, trust_env=False, verify=tls)
            return Gateway(sidecar, client, upstream, await stack.enter_async_context(http))

        yield start
