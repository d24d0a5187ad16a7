"""What the environment adds to a request, and which hosts may see it."""

import os
import re
from urllib.parse import urlsplit

from replycheck.llm.errors import EndpointError
from replycheck.model.settings import LlmSettings

OUR_KEY = "REPLYCHECK_LLM_API_KEY"
_OPENAI_KEY = "OPENAI_API_KEY"
_CUSTOM_HEADERS = "OPENAI_CUSTOM_HEADERS"
_FOR_OPENAI_ONLY = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
_ABOUT_THE_BODY = {"accept-encoding", "content-encoding", "content-length", "content-type", "transfer-encoding"}
_HEADER_NAME = re.compile(r"[a-z0-9!#$%&'*+.^_`|~-]+")


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def is_openai(base_url: str) -> bool:
    """Its regions too, such as eu.api.openai.com."""
    return f".{urlsplit(base_url).hostname}".removesuffix(".").endswith(".api.openai.com")


def key_warning(settings: LlmSettings) -> str:
    """Empty unless a key that was probably set for another program is about to leave for another host."""
    if not settings.configured or _variable(OUR_KEY) or not _variable(_OPENAI_KEY) or is_openai(settings.base_url):
        return ""
    return (
        f"{_OPENAI_KEY} will be sent to {urlsplit(settings.base_url).hostname}, which is not OpenAI's host; "
        f'set {OUR_KEY} to the key of that endpoint, or to "none"'
    )


class Credentials:
    """The environment is read once."""

    def __init__(self) -> None:
        # Each header with its value, and where that comes from. A later one replaces an earlier one.
        self._headers = {"authorization": ("Bearer none", "")}
        for name, variable in _FOR_OPENAI_ONLY.items():
            if value := _variable(variable):
                self._headers[name] = value, variable
        for line in _variable(_CUSTOM_HEADERS).split("\n"):
            name, colon, value = line.partition(":")
            if colon and (name := name.strip().lower()) not in _ABOUT_THE_BODY:
                self._headers[name] = value.strip(), _CUSTOM_HEADERS
        if key := _variable(OUR_KEY) or _variable(_OPENAI_KEY):
            self._headers["authorization"] = f"Bearer {key}", "the API key"

    def headers(self, base_url: str) -> dict[str, str]:
        headers = {}
        for name, (value, source) in self._headers.items():
            if name in _FOR_OPENAI_ONLY and not is_openai(base_url):
                continue
            # The HTTP library would refuse such a header, with an error that quotes it.
            if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise EndpointError(f"{source} holds a character that no header can carry", down=False, may_pass=False)
            headers[name] = value
        return headers
