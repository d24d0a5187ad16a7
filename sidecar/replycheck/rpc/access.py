"""Who may call: anyone on this host, or with a token anyone who has it."""

import hmac
import ipaddress
import ssl
from dataclasses import dataclass, field
from pathlib import Path

from replycheck.model.errors import InvalidInputError
from replycheck.model.limits import SHORTEST_TOKEN


def is_loopback(host: str) -> bool:
    """Any name but `localhost` could stand for any address."""
    try:
        return ipaddress.ip_address(host.removeprefix("[").removesuffix("]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@dataclass(frozen=True)
class Access:
    token: str = field(default="", repr=False)  # if set, every call needs it, on loopback too
    tls_cert: Path | None = None
    tls_key: Path | None = None

    def __post_init__(self) -> None:
        is_plain = self.token.isascii() and self.token.isprintable() and " " not in self.token
        if self.token and not (is_plain and len(self.token) >= SHORTEST_TOKEN):
            raise InvalidInputError(f"a token is {SHORTEST_TOKEN} or more ASCII characters, with no space")
        if bool(self.tls_cert) != bool(self.tls_key):
            raise InvalidInputError("TLS needs both --tls-cert and --tls-key")
        if self.tls_cert:
            try:  # gRPC would only say that it cannot bind
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.tls_cert, self.tls_key, password="")
            except OSError as error:
                cause = (
                    "they are not a PEM certificate and its unencrypted key"
                    if isinstance(error, ssl.SSLError)
                    else error.strerror
                )
                raise InvalidInputError(f"cannot use {self.tls_cert} and {self.tls_key}: {cause}") from None

    def admits(self, offered: str) -> bool:
        return not self.token or hmac.compare_digest(offered.encode(errors="replace"), self.token.encode())

    def require_fit_for(self, host: str) -> None:
        if not self.token and not is_loopback(host):
            raise InvalidInputError(
                f"{host} is not loopback, so listening on it needs a token: set REPLYCHECK_TOKEN or give --token-file"
            )


def bearer_token(authorization: str) -> str:
    scheme, _, token = authorization.strip().partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
