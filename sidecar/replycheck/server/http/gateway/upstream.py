"""Calls to the model: one pool, one deadline for each call, and a bound on what it may send."""

import asyncio
import json
import ssl
from collections.abc import AsyncIterator, Awaitable, Iterable
from typing import Any, Self, TypeVar
from urllib.parse import quote, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import anyio.lowlevel
import httpx2

from replycheck.core.model import limits
from replycheck.core.model.errors import InvalidInputError
from replycheck.engine import offload
from replycheck.engine.budget import Budget
from replycheck.server.access import Access, is_loopback
from replycheck.server.http.gateway.errors import JSON_TYPE, RawHeaders, UpstreamError, malformed
from replycheck.server.http.gateway.options import UpstreamOptions
from replycheck.server.http.gateway.sse import EventParser
from replycheck.server.http.json_calls import parsed_object

T = TypeVar("T")
Json = dict[str, Any]

CONNECT_SECONDS = 10.0
_MIN_QUERY_KEY = 20  # A shorter value is an option, such as an API's version.
_IDLE_CONNECTIONS = 100
_IDLE_SECONDS = 4.0  # Many servers close an idle connection after five, which a call must not race.
_ACCOUNT_HEADERS = frozenset((b"authorization", b"api-key", b"x-api-key", b"openai-organization", b"openai-project"))
_OTHER_HEADERS = frozenset((b"openai-beta", b"http-referer", b"x-title", b"traceparent", b"tracestate"))
_ANSWER_HEADERS = (b"retry-after", b"x-should-retry", b"x-request-id", b"x-ratelimit-")  # These are prefixes.
_OUR_HEADERS = ((b"user-agent", b"replycheck"), (b"accept-encoding", b"identity"), JSON_TYPE)
_TO_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_FAILURES = (httpx2.HTTPError, httpx2.InvalidURL, OSError, anyio.BrokenResourceError, anyio.ClosedResourceError)


class Upstream:
    """The connections to the upstream. Close it with `async with`.

    It is httpx2's transport, since httpx's pool loses a slot to each cancelled call. With no client on top of it, it
    keeps no cookie and follows no redirect.
    """

    def __init__(self, options: UpstreamOptions, access: Access, budget: Budget) -> None:
        self.options, self.budget = options, budget
        parts = urlsplit(options.url)
        self._base = f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}/"
        self._query = f"?{parts.query}" if parts.query else ""
        self._keys = _spellings(options.api_key, limits.SHORTEST_TOKEN // 2)
        for field in parts.query.split("&"):
            self._keys += _spellings(field.split("=", 1)[-1], _MIN_QUERY_KEY)
        self._tokens = [each.encode() for each in (access.token, access.admin_token) if each]
        self._allowed = _OTHER_HEADERS if options.api_key else _OTHER_HEADERS | _ACCOUNT_HEADERS
        self._headers = [*_OUR_HEADERS]
        if options.api_key:
            if options.api_key.encode() in self._tokens:
                raise InvalidInputError("the upstream's key must differ from the sidecar's tokens")
            self._headers.append((b"authorization", f"Bearer {options.api_key}".encode()))
        proxies = {} if is_loopback(options.host) or proxy_bypass(options.host) else getproxies()
        pool = httpx2.Limits(
            max_connections=None, max_keepalive_connections=_IDLE_CONNECTIONS, keepalive_expiry=_IDLE_SECONDS
        )
        try:
            self._chat_url = httpx2.URL(self._url("chat/completions"))
            self._transport = httpx2.AsyncHTTPTransport(
                limits=pool, proxy=proxies.get(parts.scheme) or proxies.get("all")
            )
        except (ValueError, ImportError, OSError, httpx2.InvalidURL) as error:
            # The message may quote a proxy's password.
            raise InvalidInputError(
                f"--upstream cannot be used ({type(error).__name__}); check it, and the proxy and certificate variables"
            ) from None

    async def __aenter__(self) -> Self:
        await anyio.lowlevel.checkpoint()  # This imports its backend, which the first call would do on the event loop.
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._transport.aclose()

    def headers_for(self, given: Iterable[tuple[bytes, bytes]]) -> RawHeaders:
        """The headers that go upstream. Only a bearer key is the upstream's: a password may be our token in base64."""
        return self._headers + [
            (name, value)
            for name, value in given
            if name in self._allowed
            and not any(token in value for token in self._tokens)
            and (name != b"authorization" or value[:7].lower() == b"bearer ")
        ]

    async def call(self, headers: RawHeaders, body: bytes | None, path: str = "") -> "UpstreamAnswer":
        """A successful answer, with its body unread. The default path is that of chat completions."""
        request = httpx2.Request(
            "GET" if body is None else "POST",
            self._url(path) if path else self._chat_url,
            headers=headers,
            content=body,
            extensions={"timeout": {"connect": CONNECT_SECONDS}},
        )
        deadline = asyncio.get_running_loop().time() + self.options.timeout_s
        response = await self.within(deadline, self._transport.handle_async_request(request))
        answer = UpstreamAnswer(self, response, deadline)
        if response.is_success:
            return answer
        async with answer:
            if response.status_code < 400:
                raise UpstreamError(f"the upstream redirects ({response.status_code}); give --upstream its final URL")
            body = self.without_key(await answer.body())
            raise UpstreamError.passed_on(response.status_code, body, [answer.content_type, *answer.headers])

    async def within(self, deadline: float, step: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout_at(deadline):
                return await step
        except TimeoutError:
            message = f"the upstream did not finish in {self.options.timeout_s:g} s (--upstream-timeout)"
            raise UpstreamError(message, 504, "upstream_timeout") from None
        except _FAILURES as error:
            # The library's message may quote a header.
            raise UpstreamError(f"the connection to the upstream failed ({_cause(error)})") from None

    def without_key(self, body: bytes) -> bytes:
        """An upstream may quote the key that it refuses, or a key in its URL. Neither is the caller's to see."""
        for spelling in self._keys:
            body = body.replace(spelling, b"***")
        return body

    def _url(self, path: str) -> str:
        return f"{self._base}{path}{self._query}"


class UpstreamAnswer:
    """An answer that is being read. Closing it before its end cancels the call."""

    def __init__(self, upstream: Upstream, response: httpx2.Response, deadline: float) -> None:
        self._upstream, self._response, self._deadline = upstream, response, deadline
        named = [(name.lower(), value) for name, value in response.headers.raw]
        self.headers = [each for each in named if each[0].startswith(_ANSWER_HEADERS)]
        self.content_type = next((each for each in named if each[0] == b"content-type"), JSON_TYPE)
        self.is_stream = self.content_type[1].lower().startswith(b"text/event-stream")
        self.usage: Json | None = None
        is_compressed = any(name == b"content-encoding" for name, _ in named)  # Some ignore `accept-encoding`.
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        self._chunks: AsyncIterator[bytes] = response.aiter_bytes() if is_compressed else aiter(response.stream)
        self._parser = EventParser()
        self.size = 0
        self.written: list[bytes] = []  # It has the latest completions as the upstream wrote them.
        self.is_done = False  # The stream has said `[DONE]`.
        self._has_ended = False
        self._failure: UpstreamError | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._response.aclose()

    async def body(self) -> bytes:
        return await self._upstream.within(self._deadline, self._rest())

    async def completions(self) -> list[Json] | None:
        """The chunks that have arrived, or the whole completion, or None at the end."""
        if self._failure:
            raise self._failure
        if self._has_ended or self.is_done:
            return None
        self.written = []
        if not self.is_stream:
            return [await self._completion(await self.body())]
        found = []
        for data in self._parser.feed(await self._upstream.within(self._deadline, self._read())):
            if data == b"[DONE]":
                self.is_done = True
                break
            try:
                found.append(await self._completion(data))
            except UpstreamError as error:
                self._failure = error  # What came before it counts.
                break
        return found

    async def drain(self, seconds: float) -> None:
        """Reads to the end, which brings the usage and lets the connection be used again."""
        self._deadline = min(self._deadline, asyncio.get_running_loop().time() + seconds)
        while await self.completions() is not None:
            pass
        await self.body()

    async def _rest(self) -> bytes:
        chunks = []
        while chunk := await self._read():
            chunks.append(chunk)
        return b"".join(chunks)

    async def _read(self) -> bytes:
        chunk = await anext(self._chunks, b"")
        self._has_ended = not chunk
        self.size += len(chunk)
        if self.size > limits.UPSTREAM_BYTES:
            raise UpstreamError(f"the upstream sent more than {limits.UPSTREAM_BYTES:,} bytes")
        if not self._upstream.budget.has_room(len(chunk)):
            await self._upstream.budget.require(len(chunk))
        return chunk

    async def _completion(self, data: bytes) -> Json:
        try:
            if len(data) > offload.MAX_JSON_BYTES:
                completion = await parsed_object(data, self._upstream.budget)
            elif not isinstance(completion := json.loads(data.decode()), dict):
                raise ValueError
        except (ValueError, RecursionError):
            raise malformed("expected a JSON object") from None
        if error := completion.get("error"):  # Some providers send one with the status 200.
            code = error.get("code") if isinstance(error, dict) else None
            body = await offload.run(encoded, {"error": error})
            status = code if isinstance(code, int) and 400 <= code < 600 else 502
            raise UpstreamError.passed_on(status, self._upstream.without_key(body))
        if isinstance(usage := completion.get("usage"), dict):
            self.usage = usage
        self.written.append(data)
        return completion


def encoded(value: object) -> bytes:
    return _TO_JSON(value).encode()


def _spellings(key: str, min_length: int) -> list[bytes]:
    """A key as a body may quote it. A short one is a placeholder, and may be any word."""
    if len(key) < min_length:
        return []
    plain = key, unquote(key), quote(key, safe="")
    escaped = (each for text in plain for each in (text, json.dumps(text)[1:-1], text.replace("/", "\\/")))
    return [each.encode() for each in dict.fromkeys(escaped)]


def _cause(error: BaseException) -> str:
    inner: BaseException | None = error
    while inner:
        if isinstance(inner, ssl.SSLCertVerificationError):
            return f"its certificate is not trusted: {inner.verify_message}"
        inner = inner.__cause__ or inner.__context__
    return type(error).__name__
