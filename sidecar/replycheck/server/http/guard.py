"""What every request to the console's listener must pass: Host, Origin and the token."""

import base64
import html
import ipaddress
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache

from starlette.datastructures import Headers
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import compile_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from replycheck.core.model.errors import InvalidInputError, shown
from replycheck.engine.telemetry.metrics import Metrics
from replycheck.server.access import ADMIN_CLOSED, ONLY_CHECKS, Access, Denial, bearer_token

Refusal = Callable[[int, str, str], Response]

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d{1,5})?")
_ON_EVERY_ANSWER = {
    b"content-security-policy": b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    b"x-content-type-options": b"nosniff",
    b"referrer-policy": b"same-origin",
    b"cross-origin-resource-policy": b"same-origin",
    b"cache-control": b"no-store",
}
# It has no style sheet, since that would need the token too.
_PAGE = """<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title} · replycheck</title>
<h1>{title}</h1>
<p>{details}.</p>
{advice}"""
_SIGN_IN = '<p>Any user name will do. <a href="">Try again</a></p>'
_REFUSALS = {
    Denial.NO_TOKEN: ("UNAUTHENTICATED", "this sidecar needs its token; in a browser, it is the password"),
    Denial.NO_ADMIN_TOKEN: ("UNAUTHENTICATED", "administering needs the admin token; in a browser, it is the password"),
    Denial.ONLY_CHECKS: ("PERMISSION_DENIED", ONLY_CHECKS),
    Denial.ADMIN_CLOSED: ("PERMISSION_DENIED", ADMIN_CLOSED),
}


def _name_in(host: str) -> str:
    """The host without its port, brackets or final dot, or the empty string if it is no host."""
    match = _HOST.fullmatch(host.lower())
    return (match[1] or match[2]).removesuffix(".") if match else ""


@lru_cache(maxsize=64)
def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


def _has_password(headers: Headers) -> bool:
    return headers.get("authorization", "")[:6].lower() == "basic "


def _offered_tokens(headers: Headers) -> list[str]:
    """The tokens of a request, as programs, LiteLLM and browsers send them.

    A browser's is a password, with any user name. A gateway's caller may need `Authorization` for the upstream's key.
    """
    authorization = headers.get("authorization", "")
    tokens = [bearer_token(authorization), headers.get("x-api-key", ""), headers.get("x-replycheck-token", "")]
    if _has_password(headers):
        with suppress(ValueError):
            tokens.append(base64.b64decode(authorization[6:]).partition(b":")[2].decode())
    return tokens


def _comes_from_elsewhere(method: str, headers: Headers) -> bool:
    host, origin = headers["host"].lower(), headers.get("origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        return True
    # A link on another site may open the page, and no more.
    opens_page = method == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not opens_page


class Guard:
    """A path that is not among `checking_paths` administers. `refusal_for` gives the shape of a path's errors."""

    def __init__(
        self,
        app: ASGIApp,
        access: Access,
        checking_paths: Iterable[str],
        host_names: Iterable[str],
        metrics: Metrics,
        refusal_for: Callable[[str], Refusal] = lambda _: refusal,
    ) -> None:
        self._app, self._refusal_for = app, refusal_for
        self._checking_paths = [compile_path(path)[0] for path in checking_paths]
        self._access = access
        self._metrics = metrics
        self._names = {"localhost"}
        for given in host_names:
            if not (name := _name_in(given)):
                raise InvalidInputError(f"--http-host takes a name such as replycheck.internal, got {shown(given)}")
            self._names.add(name)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                own = (each for each in message.get("headers", ()) if each[0] not in _ON_EVERY_ANSWER)
                message["headers"] = [*own, *_ON_EVERY_ANSWER.items()]
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        name = _name_in(host := headers.get("host", ""))
        # Another site can point its own name at this host, but not an address.
        if name not in self._names and not _is_address(name):
            return self._refuse(
                scope, 403, "PERMISSION_DENIED", f"unknown host {shown(host)}; allow it with --http-host NAME"
            )
        if _comes_from_elsewhere(scope["method"], headers):
            return self._refuse(scope, 403, "PERMISSION_DENIED", "the request comes from another site's page")
        only_checks = any(path.fullmatch(scope["path"].rstrip("/")) for path in self._checking_paths)
        if (denial := self._access.denial(_offered_tokens(headers), only_checks=only_checks)) is None:
            return None
        # After a 403, a browser would go on sending the password that it has. After a 401, it asks for another.
        if denial is Denial.ADMIN_CLOSED or (denial is Denial.ONLY_CHECKS and not _has_password(headers)):
            return self._refuse(scope, 403, *_REFUSALS[denial])
        answer = self._refuse(scope, 401, *_REFUSALS[denial])
        answer.headers["www-authenticate"] = 'Basic realm="replycheck"'
        return answer

    def _refuse(self, scope: Scope, http_status: int, status: str, details: str) -> Response:
        self._metrics.errors[(status,)] += 1
        if scope["method"] == "GET" and Headers(scope=scope).get("accept", "").startswith(
            "text/html,application/xhtml"
        ):
            return _page(http_status, details)  # Only a browser that opens a page asks in these words.
        return self._refusal_for(scope["path"])(http_status, status, details)


def _page(http_status: int, details: str) -> HTMLResponse:
    title, advice = ("Sign in", _SIGN_IN) if http_status == 401 else ("Access denied", "")
    sentence = html.escape(details[:1].upper() + details[1:])
    return HTMLResponse(_PAGE.format(title=title, details=sentence, advice=advice), http_status)


def refusal(http_status: int, status: str, details: str) -> JSONResponse:
    return JSONResponse({"status": status, "error": details}, http_status)
