"""All the probes of a process: shared while in flight, and cached for a while afterwards."""

import asyncio
import logging
import ssl
from dataclasses import dataclass
from time import monotonic

import httpx

from replycheck.model.settings import LinkSettings
from replycheck.model.verdict import LinkResult, LinkState
from replycheck.probes.lateness import StallClock
from replycheck.probes.probe import Probe
from replycheck.probes.resolver import Resolver, SystemResolver
from replycheck.probes.slots import Slots

log = logging.getLogger(__name__)

REQUESTS_IN_ALL = 1_000
CACHED_RESULTS = 4_096
_LONGEST_CACHED_LINK = 2_048

Key = tuple[str, LinkSettings]


def _seconds_to_keep(result: LinkResult) -> float:
    """A failure that may pass (5xx, a time-out, a refused connection, our own) is not kept."""
    if result.state is LinkState.ALIVE:
        return 300
    if result.http_status == 429:
        return 5  # a site that asks us to slow down gets a rest
    return 30 if result.http_status in (404, 410) or result.state in (LinkState.WALLED, LinkState.FORBIDDEN) else 0


@dataclass
class _InFlight:
    task: asyncio.Task[LinkResult]
    waiters: int = 0


class Prober:
    """Making one loads the certificates, which takes tens of milliseconds: do it before serving."""

    def __init__(
        self,
        resolver: Resolver | None = None,
        tls: ssl.SSLContext | None = None,
        slots: Slots | None = None,
    ) -> None:
        self._resolver = resolver or SystemResolver()
        self._tls = tls or httpx.create_ssl_context()
        self._slots = slots or Slots(REQUESTS_IN_ALL)
        self._stalls = StallClock()
        self._in_flight: dict[Key, _InFlight] = {}
        self._cache: dict[Key, tuple[float, LinkResult]] = {}

    async def warm_up(self) -> None:
        """httpx imports half of itself on first use."""
        import anyio

        async with httpx.AsyncHTTPTransport(verify=self._tls, trust_env=False):
            await anyio.lowlevel.checkpoint()

    def close(self) -> None:
        if isinstance(self._resolver, SystemResolver):
            self._resolver.close()

    async def probe(self, link: str, settings: LinkSettings) -> LinkResult:
        """Never raises. The request is dropped when the last of those who wait for it is cancelled."""
        key = link.partition("#")[0], settings
        expiry, result = self._cache.get(key, (0.0, None))
        if result is None or expiry < monotonic():
            result = await self._join(key)
        return result._replace(url=link)

    async def _join(self, key: Key) -> LinkResult:
        if (shared := self._in_flight.get(key)) is None:
            shared = self._in_flight[key] = _InFlight(asyncio.create_task(self._run(key)))
        shared.waiters += 1
        try:
            return await asyncio.shield(shared.task)
        finally:
            shared.waiters -= 1
            if not shared.waiters:
                del self._in_flight[key]
                shared.task.cancel()

    async def _run(self, key: Key) -> LinkResult:
        link, settings = key
        try:
            result = await Probe(settings, self._resolver, self._slots, self._tls, self._stalls).run(link)
        except Exception as error:
            log.error("a probe failed with %s", type(error).__name__)  # its text could hold the link
            return LinkResult(link, LinkState.UNCHECKED, 0, f"the probe failed: {type(error).__name__}")
        self._cache.pop(key, None)
        if (seconds := _seconds_to_keep(result)) and len(link) <= _LONGEST_CACHED_LINK:
            if len(self._cache) >= CACHED_RESULTS:
                del self._cache[next(iter(self._cache))]
            self._cache[key] = monotonic() + seconds, result
        return result
