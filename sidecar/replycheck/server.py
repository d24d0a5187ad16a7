"""The sidecar: wiring and lifecycle."""

import asyncio
import gc
import logging
import resource
import signal
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import grpc
import uvloop
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from replycheck.checker.live import LiveChecker
from replycheck.model import limits
from replycheck.probes.prober import Prober
from replycheck.review.services import Services
from replycheck.rpc.admin import ADMIN_SERVICE_NAME, AdminService
from replycheck.rpc.listening import bind
from replycheck.rpc.service import SERVICE_NAME, ReplyCheckService
from replycheck.rpc.streams import Streams
from replycheck.telemetry.decision_log import DecisionLog
from replycheck.telemetry.recorder import Recorder
from replycheck.v1 import admin_pb2_grpc
from replycheck.wire.traces import log_line

log = logging.getLogger(__name__)

GRPC_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or a second sidecar would silently share the port
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
    # Clients may keep a quiet stream alive with pings.
    ("grpc.http2.min_ping_interval_without_data_ms", 1000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_ping_strikes", 0),
)
_LAST_ANSWERS_SECONDS = 0.5
_DESCRIPTORS = 8192


@dataclass(frozen=True)
class Options:
    config: Path | None = None
    listen: Sequence[str] = ("127.0.0.1:50051",)
    decision_log: str = ""  # a file, "-" for standard output, or none
    grace_s: float = 25.0
    open_streams: int = limits.OPEN_STREAMS
    stream_idle_s: float = limits.STREAM_IDLE_SECONDS


class Sidecar:
    """`async with Sidecar(options) as sidecar` serves on `sidecar.addresses`, and drains on the way out."""

    def __init__(self, options: Options, prober: Prober | None = None) -> None:
        self.options = options
        self.live = LiveChecker(options.config)
        self.streams = Streams(options.open_streams, options.stream_idle_s)
        log_target = options.decision_log
        self.services = Services(Recorder(DecisionLog(log_target, log_line) if log_target else None), prober)
        self.service = ReplyCheckService(self.live, self.streams, self.services)
        self.addresses: list[str] = []
        self._cleanup = AsyncExitStack()

    async def __aenter__(self) -> "Sidecar":
        self._server = server = grpc.aio.server(options=GRPC_OPTIONS)
        self._health = health.aio.HealthServicer()
        self.service.register(server)
        admin = AdminService(self.services)
        admin_pb2_grpc.add_AdminServiceServicer_to_server(admin, server)  # type: ignore[arg-type]
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        reflection.enable_server_reflection(
            (SERVICE_NAME, ADMIN_SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME), server
        )
        async with AsyncExitStack() as cleanup:
            await cleanup.enter_async_context(self.services)
            await self.services.warm_up(self.live.current.settings)
            self.addresses = [bind(server, address, cleanup) for address in self.options.listen]
            self._cleanup = cleanup.pop_all()
        await self._health.set(SERVICE_NAME, health_pb2.HealthCheckResponse.SERVING)
        await server.start()
        self.live.start()
        self._sweeper = asyncio.create_task(self.streams.sweep_forever())
        log.info("listening on %s", ", ".join(self.addresses))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._health.enter_graceful_shutdown()
        stopping = asyncio.create_task(self._server.stop(self.options.grace_s))
        with suppress(TimeoutError):
            await asyncio.wait_for(self.streams.drain(), self.options.grace_s)
        # What is left is health watchers, which would use up the whole grace.
        await self._server.stop(_LAST_ANSWERS_SECONDS)
        await stopping
        self._sweeper.cancel()
        await asyncio.to_thread(self.live.stop)
        await self._cleanup.aclose()
        log.info("stopped")


async def _serve_until_signalled(options: Options) -> None:
    signalled = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, signalled.set)
    async with Sidecar(options):
        # Modules and tables live for good; left to the collector, they make each full pass a pause.
        gc.collect()
        gc.freeze()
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
    uvloop.run(_serve_until_signalled(options))
