"""The sidecar: wiring and lifecycle."""

import asyncio
import gc
import logging
import resource
import signal
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import grpc
import uvloop

from replycheck.core.model import limits
from replycheck.core.model.errors import InvalidInputError, PreconditionError
from replycheck.core.text.cache import TEXT_CACHE
from replycheck.engine import offload
from replycheck.engine.engine import Engine
from replycheck.engine.links.prober import Prober
from replycheck.engine.reload.live import LiveChecker
from replycheck.engine.telemetry.decision_log import DecisionLog
from replycheck.engine.telemetry.recorder import Recorder
from replycheck.engine.warmup import warm_up
from replycheck.protocol.traces import log_line
from replycheck.server.access import Access, is_loopback
from replycheck.server.admin.operations import Operations
from replycheck.server.grpc.interceptors import JoinTrace, RequireToken
from replycheck.server.grpc.service import ADMIN_SERVICE_NAME, SERVICE_NAME, ReplyCheckService, register_admin
from replycheck.server.grpc.standard import StandardServices
from replycheck.server.http.gateway.options import UpstreamOptions
from replycheck.server.listening import bind, host_of, split_address
from replycheck.server.memory import LARGEST_CLAIM, MAX_CLAIMS, MIB, SPARE_FOR_LARGE, ProcessBudget, resident_bytes
from replycheck.server.streams import Streams

log = logging.getLogger(__name__)

GRPC_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or a second sidecar would silently share the port
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
    # Clients may keep a quiet stream alive with pings.
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_ping_strikes", 0),
    ("grpc.http2.bdp_probe", 0),  # or the windows grow until gRPC takes in whole requests that nothing reads yet
    ("grpc.http2.lookahead_bytes", 32 * 1024),
    # Past 1,000 calls that wait for the event loop, gRPC would cancel some at random, and tell no one.
    ("grpc.server.max_pending_requests", limits.PENDING_CALLS),
    ("grpc.server.max_pending_requests_hard_limit", limits.PENDING_CALLS),
    ("grpc.server_max_unrequested_time_in_server", int(limits.STREAM_IDLE_SECONDS)),
)
_LAST_ANSWERS_SECONDS = 0.5
_MAX_GRACE_SECONDS = 86_400
_DESCRIPTORS = 8192
_THREADS = MAX_CLAIMS + 4
_COPIES_IN_A_RELOAD = 3
_BYTES_PER_TERM = 500  # A long list takes about 470 for each line, and less for each inflected form.


@dataclass(frozen=True)
class Options:
    config: Path | None = None
    listen: Sequence[str] = ("127.0.0.1:50051",)
    http: str = ""  # HOST:PORT of the console
    http_hosts: Sequence[str] = ()  # names by which it may be reached, besides localhost and addresses
    upstream: UpstreamOptions | None = None  # With it, `http` serves the gateway too.
    monitor: str = ""  # HOST:PORT of health and metrics
    access: Access = Access()
    otel: bool = False
    decision_log: str = ""  # a file, "-" for standard output, or none
    grace_s: float = 25.0
    open_streams: int = limits.OPEN_STREAMS
    stream_idle_s: float = limits.STREAM_IDLE_SECONDS
    rules: Sequence[str] = ()  # Python modules, by name or path
    memory_mib: int | None = None  # None: the default, or more for a configuration that leaves too little of it


def _require_valid(options: Options) -> None:
    """Refuses invalid options before anything listens."""
    for address in filter(None, (options.http, options.monitor)):
        split_address(address)
    for address in (*options.listen, *filter(None, [options.http])):
        options.access.require_fit_for(host_of(address))
    if options.upstream and not options.http:
        raise InvalidInputError("--upstream needs --http, which is where the gateway listens")
    if options.memory_mib is not None and options.memory_mib < limits.MIN_MEMORY_MIB:
        raise InvalidInputError(f"--memory is at least {limits.MIN_MEMORY_MIB} MiB, got {options.memory_mib}")
    if not 0 <= options.grace_s <= _MAX_GRACE_SECONDS:
        raise InvalidInputError(f"--grace is from 0 to {_MAX_GRACE_SECONDS} seconds, got {options.grace_s:g}")


def _recorder(options: Options) -> Recorder:
    recorder = Recorder(DecisionLog(options.decision_log, log_line) if options.decision_log else None)
    if options.otel:
        try:
            from replycheck.engine.telemetry.spans import Spans

            recorder.spans = Spans()
        except ImportError:
            recorder.close()
            raise PreconditionError("--otel needs the OpenTelemetry packages: install the extra `otel`") from None
        except Exception as error:
            recorder.close()
            # Only its type: the message may quote a header, which holds the collector's key.
            raise InvalidInputError(
                f"--otel cannot start ({type(error).__name__}); check the OTEL_* variables"
            ) from None
    return recorder


class Sidecar:
    """`async with Sidecar(options) as sidecar` serves on `sidecar.addresses`, and drains on the way out."""

    def __init__(self, options: Options, prober: Prober | None = None) -> None:
        _require_valid(options)
        self.options = options
        with ThreadPoolExecutor(1) as beside:  # OpenSSL reads SSL_CERT_FILE without the GIL
            making_prober = beside.submit(lambda: prober or Prober())
            self.live = LiveChecker(options.config, options.rules)
        prober = making_prober.result()
        self.streams = Streams(options.open_streams, options.stream_idle_s)
        budget = ProcessBudget(self._memory_limit, self._forget)
        self.engine = Engine(self.live, recorder=_recorder(options), prober=prober, budget=budget)
        self._at_start = resident_bytes() - self._banword_bytes()
        self.addresses: list[str] = []
        self.http_url = self.monitor_url = ""
        self._operations = Operations(self.live, self.engine, self.streams)
        self._standard = StandardServices((SERVICE_NAME, ADMIN_SERVICE_NAME))
        self._serving = False
        self._cleanup = AsyncExitStack()

    async def __aenter__(self) -> "Sidecar":
        self._server = server = self._grpc_server()
        options = self.options
        async with AsyncExitStack() as cleanup:
            cleanup.enter_context(offload.SWITCH_INTERVAL.owned())
            await cleanup.enter_async_context(self.engine)
            await asyncio.to_thread(warm_up, self.live.current)
            await self.engine.warm_up()
            if options.http or options.monitor:
                await self._serve_http(cleanup)
            try:
                self.addresses = [bind(server, address, options.access, cleanup) for address in options.listen]
            except Exception:
                await server.start()  # gRPC gives its ports back only if it has been started
                await server.stop(None)
                raise
            self._cleanup = cleanup.pop_all()
        await self._standard.report_serving()
        await server.start()
        self._serving = True
        self.live.start()
        self._sweeper = asyncio.create_task(self.streams.sweep_forever())
        self._announce()
        return self

    async def __aexit__(self, *_: object) -> None:
        self._serving = False
        await self._standard.report_stopping()
        stopping = asyncio.create_task(self._server.stop(self.options.grace_s))
        with suppress(TimeoutError):
            await asyncio.wait_for(self.streams.drain(), self.options.grace_s)
        # What is left is health watchers, which would use up the whole grace.
        await self._server.stop(_LAST_ANSWERS_SECONDS)
        await stopping
        self.streams.end_all()
        self._sweeper.cancel()
        await asyncio.to_thread(self.live.stop)
        await self._cleanup.aclose()
        log.info("stopped")

    def _banword_bytes(self) -> int:
        return _BYTES_PER_TERM * (self.live.max_lines + self.live.max_forms)

    def _memory_limit(self) -> int:
        if self.options.memory_mib:
            return self.options.memory_mib * MIB
        # A reload holds the old lists, the new ones and their text, and little of that goes back to the system.
        needed = self._at_start + _COPIES_IN_A_RELOAD * self._banword_bytes() + LARGEST_CLAIM + SPARE_FOR_LARGE
        return max(limits.MEMORY_MIB * MIB, needed)

    def _forget(self) -> list[object]:
        TEXT_CACHE.clear()
        return [*self.engine.turns.clear(), *self.live.current.forget_inline_personas()]

    def _grpc_server(self) -> grpc.aio.Server:
        access, recorder = self.options.access.listening_on(map(host_of, self.options.listen)), self.engine.recorder
        interceptors: list[grpc.aio.ServerInterceptor] = []
        if access.token or access.admin_token:
            interceptors.append(RequireToken(access, recorder.metrics))
        if recorder.spans:
            interceptors.append(JoinTrace(recorder.spans))
        server = grpc.aio.server(options=GRPC_OPTIONS, interceptors=interceptors)
        ReplyCheckService(self.engine, self.streams).register(server)
        register_admin(server, self._operations, recorder.metrics)
        self._standard.register(server, recorder.metrics)
        return server

    async def _serve_http(self, cleanup: AsyncExitStack) -> None:
        from replycheck.server.http.listening import http_listener
        from replycheck.server.http.monitor import Monitor
        from replycheck.server.http.state import SidecarState

        options = self.options
        state = SidecarState(self.live, self.engine, self.streams, self._operations, lambda: self._serving)
        if options.monitor:
            monitor = http_listener(Monitor(state), options.monitor, Access())
            self.monitor_url = await cleanup.enter_async_context(monitor)
        if options.http:
            from replycheck.server.http.console import serve_console

            access = options.access.listening_on([host_of(options.http)])
            gateway = None
            if options.upstream:
                from replycheck.server.http.gateway.routes import Gateway
                from replycheck.server.http.gateway.upstream import Upstream

                upstream = Upstream(options.upstream, access, self.engine.budget)
                gateway = Gateway(state, await cleanup.enter_async_context(upstream))
            console = serve_console(state, options.http, access, options.http_hosts, gateway)
            self.http_url = await cleanup.enter_async_context(console)

    def _announce(self) -> None:
        for what, url in (("health and metrics", self.monitor_url), ("console", self.http_url)):
            if url:
                log.info("%s on %s", what, url)
        if upstream := self.options.upstream:
            log.info("gateway on %s/personas/NAME/v1, in front of %s", self.http_url, upstream.host)
            if upstream.url.lower().startswith("http:") and not is_loopback(upstream.host):
                log.warning("--upstream has no TLS, so keys and people's messages cross the network in clear")
        for address in filter(None, (*self.options.listen, self.options.http)):
            if is_loopback(host_of(address)):
                continue
            if not self.options.access.admin_token:
                log.info("%s only checks replies: to administer there, set REPLYCHECK_ADMIN_TOKEN", address)
            if not self.options.access.tls_cert:
                log.warning("%s has no TLS, so the token and people's messages cross the network in clear", address)
        log.info("listening on %s", ", ".join(self.addresses))


async def _serve_until_signalled(options: Options) -> None:
    signalled = asyncio.Event()
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_THREADS))
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    async with Sidecar(options):
        gc.freeze()  # Modules, tables and patterns live for good, and would make each full collection a pause.
        gc.enable()
        await signalled.wait()
        log.info("draining")


def _allow_many_sockets() -> None:
    """The usual 1,024 descriptors are fewer than the probes and the judge may hold."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _DESCRIPTORS)), hard))


def serve(options: Options) -> None:
    """Take over the process until SIGTERM or SIGINT."""
    _allow_many_sockets()
    gc.disable()  # until it serves: the start makes much that lasts, and little garbage
    try:
        uvloop.run(_serve_until_signalled(options))
    finally:
        gc.enable()
