"""One HTTP request through the openai package, which only this module imports: that takes seconds."""

import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai

from replycheck.llm.answers import BadAnswerError
from replycheck.llm.errors import EndpointError

_KEY_VARIABLES = ("REPLYCHECK_LLM_API_KEY", "OPENAI_API_KEY")
_LARGEST_RESPONSE = 1024 * 1024
_PASSING_STATUSES = {408, 409, 429}
_IDENTIFIER = re.compile(r"[a-z_.]{1,40}")  # an error's code or parameter; neither a key nor a user's text


class Endpoints:
    """One connection pool, for whichever endpoints the settings name over time."""

    def __init__(self) -> None:
        key = next(filter(None, (os.environ.get(name, "").strip() for name in _KEY_VARIABLES)), "none")
        # The HTTP library would refuse such a header, with an error that quotes it.
        self._key_is_sendable = key.isascii() and key.isprintable()
        # The deadline and the retries are ours. A redirect would take the text somewhere unnamed.
        http = openai.DefaultAsyncHttpx2Client(follow_redirects=False, timeout=None)
        self._client = openai.AsyncOpenAI(
            api_key=key, base_url="http://unset.invalid", max_retries=0, timeout=None, http_client=http
        )
        self._base_url = ""
        self._completions = self._client.chat.completions.with_streaming_response

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, base_url: str, model: str, body: Mapping[str, Any]) -> bytes:
        if not self._key_is_sendable:
            raise EndpointError("the API key holds a character that is not printable ASCII", down=False, may_pass=False)
        if base_url != self._base_url:
            self._completions = self._client.with_options(base_url=base_url).chat.completions.with_streaming_response
            self._base_url = base_url
        data = b""
        try:
            # As `extra_body`, the messages skip the package's walk through their types: milliseconds of CPU.
            async with self._completions.create(model=model, messages=[], extra_body=body) as response:
                async for chunk in response.iter_bytes():
                    data += chunk
                    if len(data) > _LARGEST_RESPONSE:
                        raise BadAnswerError("the response is larger than 1 MiB")
        except openai.APIStatusError as error:
            raise _from_status(error) from None
        except (openai.APIConnectionError, httpx2.HTTPError, OSError):
            raise EndpointError("cannot reach the endpoint, or it broke off", down=True) from None
        return data


def _from_status(error: openai.APIStatusError) -> EndpointError:
    """The endpoint's own message is left out: some quote the key, or the prompt."""
    status = error.status_code
    hints = [hint for hint in (error.code, error.param) if isinstance(hint, str) and _IDENTIFIER.fullmatch(hint)]
    if status in (401, 403):
        hints.append("check REPLYCHECK_LLM_API_KEY")
    elif status == 404:
        hints.append("check llm.base_url and llm.model")
    return EndpointError(
        f"HTTP {status}" + (f" ({', '.join(hints)})" if hints else ""),
        down=status >= 500,
        may_pass=status >= 500 or status in _PASSING_STATUSES,
        retry_after=_seconds_to_wait(error.response.headers.get("retry-after", "")),
    )


def _seconds_to_wait(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", retry_after):
        return float(retry_after)
    try:
        date = parsedate_to_datetime(retry_after)
    except (ValueError, OverflowError):
        return 0.0
    return max(0.0, (date.replace(tzinfo=date.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
