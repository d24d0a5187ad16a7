"""One request through the `openai` package. Importing this module takes seconds, so a thread does it."""

import asyncio
import ipaddress
import json
import socket
import zlib
from collections.abc import Mapping
from contextlib import aclosing, suppress
from importlib import import_module
from typing import Any

import httpx2
import openai
from cachetools import LRUCache

from replycheck.engine.llm import failures
from replycheck.engine.llm.answers import BadAnswerError, json_object
from replycheck.engine.llm.credentials import Credentials
from replycheck.engine.llm.errors import EndpointError

# The package is built on httpx before its version 3, and on httpx2 since. The two have the same interface.
_http: Any = import_module(type(openai.DEFAULT_CONNECTION_LIMITS).__module__.partition(".")[0])

MAX_RESPONSE_BYTES = 1024 * 1024
_MAX_ERROR_BYTES = 64 * 1024
_ERROR_BODY_SECONDS = 1.0
_MAX_CLIENTS = 8
_LIMITS = httpx2.Limits(max_connections=1000, max_keepalive_connections=100)  # These are the package's own.
_HEADERS = {
    "accept": "application/json",
    "accept-encoding": "gzip",
    "content-type": "application/json",
    "user-agent": "replycheck",
}


class _Unlogged(bytes):
    """A request's body, which old versions of the package would write in their debug log."""

    def __repr__(self) -> str:
        return f"<{len(self)} bytes>"


class _BoundedHttpClient(openai.DefaultAsyncHttpxClient):
    """A connection pool that bounds each body, which the package would read whole, whatever its size.

    It sends through httpx2 under any version of the package, since httpx loses connections to cancelled calls.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(transport=_http.AsyncBaseTransport(), trust_env=False)
        # A redirect would take the key and the text to a host that the settings do not name.
        self._pool = httpx2.AsyncClient(limits=_LIMITS, timeout=None, follow_redirects=False, **options)

    async def aclose(self) -> None:
        await self._pool.aclose()

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def send(self, request: Any, **options: Any) -> Any:
        sent = httpx2.Request(request.method, str(request.url), headers=request.headers.raw, content=request.content)
        async with aclosing(await self._pool.send(sent, stream=True)) as response:
            body = await (_read(response, MAX_RESPONSE_BYTES) if response.is_success else _error_body(response))
        response.headers.pop("content-encoding", None)
        return _http.Response(response.status_code, headers=response.headers.raw, content=body, request=request)


class _Client(openai.AsyncOpenAI):
    """The client of one endpoint. It has no timeout and no retries, because the transport has one deadline for all."""

    def __init__(self, base_url: str, headers: Mapping[str, str], pool: _BoundedHttpClient) -> None:
        # Old versions merge headers by their exact spelling, and spell them with capitals.
        self._our_headers = {name.title(): value for name, value in {**_HEADERS, **headers}.items()}
        super().__init__(base_url=base_url, api_key="none", http_client=pool, timeout=None, max_retries=0)

    @property
    def default_headers(self) -> dict[str, Any]:
        """Our headers alone: the package would add those of the OPENAI_* variables, whatever the host."""
        return dict(self._our_headers)

    async def complete(self, content: bytes) -> Any:
        """The raw response. `chat.completions.create` would encode the prompt on the event loop."""
        return await self.post("/chat/completions", content=_Unlogged(content), cast_to=_http.Response)


class Endpoints:
    """The connections to whichever endpoints the settings name over time. Making one blocks."""

    def __init__(self) -> None:
        self._credentials = Credentials()
        self._clients = LRUCache[str, _Client](_MAX_CLIENTS)
        tls = httpx2.create_ssl_context()
        self._local = _BoundedHttpClient(verify=tls, trust_env=False)
        self._remote: _BoundedHttpClient | None = None
        # A proxy that cannot be used matters only to a remote endpoint. The error may quote its password.
        with suppress(ValueError, ImportError, httpx2.InvalidURL):
            self._remote = _BoundedHttpClient(verify=tls, trust_env=True)
        asyncio.run(_warm_up())

    async def close(self) -> None:
        await self._local.aclose()
        if self._remote:
            await self._remote.aclose()

    @staticmethod
    def encoded(model: str, body: Mapping[str, Any]) -> bytes:
        return json.dumps({"model": model, **body}, ensure_ascii=False, default=_as_json).encode()

    async def complete(self, base_url: str, content: bytes) -> dict[str, Any]:
        """The completion. Raises EndpointError, or BadAnswerError for a response that is too large."""
        try:
            response = await self._client(base_url).complete(content)
        except openai.APIStatusError as error:
            raise failures.from_status(error.status_code, error.response.headers, error.response.content) from None
        except (openai.APIConnectionError, OSError) as error:
            if isinstance(error.__cause__, BadAnswerError):  # Old versions wrap every exception.
                raise error.__cause__ from None
            raise EndpointError("cannot reach the endpoint, or it broke off", down=True) from None
        return _completion(response.content, response.headers)

    def _client(self, base_url: str) -> _Client:
        if base_url not in self._clients:
            if not (pool := self._local if is_loopback(_http.URL(base_url).host) else self._remote):
                raise EndpointError("the proxy cannot be used; check the proxy variables", down=False, retryable=False)
            self._clients[base_url] = _Client(base_url, self._credentials.headers(base_url), pool)
        return self._clients[base_url]


async def _warm_up() -> None:
    """Makes a request in memory, since the package imports more of itself during its first one."""
    transport = httpx2.MockTransport(lambda _: httpx2.Response(200, stream=httpx2.ByteStream(b"")))
    async with _BoundedHttpClient(transport=transport, trust_env=False) as pool:
        await _Client("http://warm-up.invalid", {}, pool).complete(b"{}")


def is_loopback(host: str) -> bool:
    """Whether the name means this machine, which it would not mean to a proxy."""
    host = host.lower().removesuffix(".")
    if host == "localhost" or host.endswith(".localhost"):
        return True
    try:
        # inet_aton reads "127.1" as the resolver does.
        address = ipaddress.ip_address(host if ":" in host else socket.inet_aton(host))
    except (ValueError, OSError):
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def _as_json(value: object) -> object:
    """A JSON value for the TOML tables and dates that `params` may hold."""
    return dict(value) if isinstance(value, Mapping) else str(value)


async def _read(response: Any, limit: int) -> bytes:
    """The body, inflated no further than the limit. httpx would inflate a whole chunk, to a thousand times its size."""
    encoding = response.headers.get("content-encoding", "").lower()
    if encoding not in ("", "identity", "gzip"):
        raise BadAnswerError("the response is compressed in a way that was not asked for")
    inflater, data = zlib.decompressobj(zlib.MAX_WBITS | 16), bytearray()
    async for chunk in response.aiter_raw():
        try:
            data += inflater.decompress(chunk, limit + 1) if encoding == "gzip" else chunk
        except zlib.error:
            raise BadAnswerError("the response is not valid gzip") from None
        if len(data) > limit or response.num_bytes_downloaded > limit:
            raise BadAnswerError(f"the response is larger than {limit / 2**20:g} MiB")
    return bytes(data)


async def _error_body(response: Any) -> bytes:
    """The body of an error, or nothing if it is too large, slow or broken: the status then says enough."""
    with suppress(BadAnswerError, httpx2.HTTPError, OSError):
        async with asyncio.timeout(_ERROR_BODY_SECONDS):
            return await _read(response, _MAX_ERROR_BYTES)
    return b""


def _completion(data: bytes, headers: Mapping[str, str]) -> dict[str, Any]:
    try:
        response = json_object(data, "the response")
    except BadAnswerError as error:
        raise failures.no_completion(str(error), headers) from None
    if (reported := failures.error_in(response)) is not None:
        raise failures.inside_a_success(reported, headers, response)
    if "choices" not in response and "usage" not in response:
        raise failures.no_completion("the response is not a chat completion", headers)
    return response
