"""Servers in processes of their own, on loopback."""

import asyncio
import re
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from replycheck.client.messages import CHANNEL_OPTIONS
from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceStub

_START_SECONDS = 120
_SCHEDULER_CLOCK = 2  # Linux names a process's CPU clock by its id and this


class Server(NamedTuple):
    process: subprocess.Popen[bytes]
    address: str
    channel: grpc.aio.Channel
    stub: ReplyCheckServiceStub
    seconds_to_healthy: float

    def megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) * 1024 / 1e6

    def cpu_seconds(self) -> float:
        """Of all its threads, those that have ended too."""
        return time.clock_gettime(~self.process.pid << 3 | _SCHEDULER_CLOCK)

    async def settled(self) -> None:
        """Until it has done what it left for after its start."""
        while True:
            before = self.cpu_seconds()
            await asyncio.sleep(0.5)
            if self.cpu_seconds() - before < 0.02:
                return

    def peak_mebibytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024

    def open_files(self) -> int:
        return len(list(Path(f"/proc/{self.process.pid}/fd").iterdir()))


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


async def wait_for_port(port: int, process: subprocess.Popen[bytes]) -> None:
    for _ in range(_START_SECONDS * 200):
        if process.poll() is not None:
            break
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        await asyncio.sleep(0.005)
    raise SystemExit(f"did not start: {process.args}")


@asynccontextmanager
async def _server(*arguments: str, log: Path | None = None) -> AsyncIterator[Server]:
    port = free_port()
    address = f"127.0.0.1:{port}"
    started = perf_counter()
    with (log or Path("/dev/null")).open("ab") as output:
        command = [sys.executable, "-m", *arguments, "--listen", address]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=output)  # noqa: ASYNC220
    try:
        await wait_for_port(port, process)
        async with grpc.aio.insecure_channel(address, CHANNEL_OPTIONS) as channel:
            await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), wait_for_ready=True)
            yield Server(process, address, channel, ReplyCheckServiceStub(channel), perf_counter() - started)
    finally:
        process.terminate()
        await asyncio.to_thread(process.wait)


def sidecar(config: Path, *arguments: str, log: Path | None = None) -> AbstractAsyncContextManager[Server]:
    return _server("replycheck", "serve", "--config", str(config), *arguments, log=log)


def empty_server() -> AbstractAsyncContextManager[Server]:
    return _server("native_bench.empty_server")


def pass_through(http_address: str, upstream: str) -> AbstractAsyncContextManager[Server]:
    return _server("native_bench.gateway.pass_through", http_address, upstream)
