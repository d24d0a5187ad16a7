"""Where the gateway sends its calls. Only the operator sets this."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from replycheck.core.model import limits
from replycheck.core.model.errors import InvalidInputError

KEY_VARIABLE = "REPLYCHECK_UPSTREAM_API_KEY"
_MAX_TIMEOUT_SECONDS = 3_600


@dataclass(frozen=True)
class UpstreamOptions:
    url: str = field(repr=False)  # Its query may hold a key, so no message quotes it.
    api_key: str = field(default="", repr=False)  # If it is set, it takes the place of the caller's.
    timeout_s: float = limits.UPSTREAM_SECONDS

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.fragment
        except ValueError:
            is_valid = False
        if not (is_valid and _is_plain(self.url)):
            raise InvalidInputError("--upstream takes a base URL in ASCII, such as https://api.example.com/v1")
        if "@" in parts.netloc:
            raise InvalidInputError(f"--upstream takes no user name or password; put the key in {KEY_VARIABLE}")
        if parts.path.rstrip("/").endswith("/chat/completions"):
            raise InvalidInputError("--upstream takes the base URL, without /chat/completions")
        if not _is_plain(self.api_key):
            raise InvalidInputError(f"{KEY_VARIABLE} holds a character that no header can carry")
        if not 0 < self.timeout_s <= _MAX_TIMEOUT_SECONDS:
            raise InvalidInputError(
                f"--upstream-timeout is above 0 and at most {_MAX_TIMEOUT_SECONDS} seconds, got {self.timeout_s:g}"
            )

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""


def _is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable() and " " not in text
