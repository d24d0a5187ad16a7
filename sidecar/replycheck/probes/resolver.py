"""Host names to addresses."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

Resolver = Callable[[str], Awaitable[list[str]]]

_NO_SUCH_HOST = {socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME)}
_LOOKUPS_AT_ONCE = 32


class NoSuchHostError(Exception):
    """The resolver answered that the name does not exist. Any OSError means that it did not answer."""


class SystemResolver:
    """With threads of its own: uvloop runs two lookups at a time, shares them with the judge's, and cannot
    drop one that is only queued."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_LOOKUPS_AT_ONCE, thread_name_prefix="resolver")

    async def __call__(self, host: str) -> list[str]:
        lookup = self._threads.submit(socket.getaddrinfo, host.encode("ascii"), None, type=socket.SOCK_STREAM)
        try:
            answers = await asyncio.wrap_future(lookup)
        except socket.gaierror as error:
            if error.errno in _NO_SUCH_HOST:
                raise NoSuchHostError(host) from None
            raise
        return [str(answer[4][0]) for answer in answers]

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
