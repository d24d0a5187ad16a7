"""What every request to the console's listener must pass: Host, Origin and the token."""

import base64
import ipaddress
import re
from collections.abc import Iterable

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from replycheck.model.errors import shown
from replycheck.rpc.access import Access, bearer_token

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")
_ON_EVERY_ANSWER = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _offered_tokens(headers: Headers) -> list[str]:
    """As programs send it, as LiteLLM does, and as a browser does: a password, with any user name."""
    authorization = headers.get("authorization", "")
    tokens = [bearer_token(authorization), headers.get("x-api-key", "")]
    if authorization[:6].lower() == "basic ":
        try:
            tokens.append(base64.b64decode(authorization[6:]).decode().partition(":")[2])
        except ValueError:
            return tokens
    return tokens


class Guard:
    def __init__(self, app: ASGIApp, access: Access, host_names: Iterable[str]) -> None:
        self._app = app
        self._access = access
        self._names = {"localhost", *(name.lower() for name in host_names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_ON_EVERY_ANSWER)
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        name = (match[1] or match[2]) if (match := _HOST.fullmatch(host)) else ""
        # Another site can point its own name at this host, but not an address.
        if name not in self._names and not _is_address(name):
            return refusal(403, "PERMISSION_DENIED", f"unknown host {shown(host)}; allow it with --http-host NAME")
        # A link on another site may open the page, and no more.
        opens_page = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not opens_page
        if from_elsewhere or headers.get("origin", f"http://{host}").lower() not in (
            f"http://{host}",
            f"https://{host}",
        ):
            return refusal(403, "PERMISSION_DENIED", "the request comes from another site's page")
        if not any(map(self._access.admits, _offered_tokens(headers))):
            answer = refusal(401, "UNAUTHENTICATED", "this sidecar needs its token; in a browser, it is the password")
            answer.headers["www-authenticate"] = 'Basic realm="replycheck"'
            return answer
        return None


def refusal(http_status: int, status: str, details: str) -> JSONResponse:
    return JSONResponse({"status": status, "error": details}, http_status)
