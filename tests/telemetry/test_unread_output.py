"""A real sidecar whose standard output and error are pipes or sockets that no one reads."""

import asyncio
import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import AsyncExitStack, suppress

import httpx
import pytest

from native_bench.processes import free_port, wait_for_port
from replycheck.client import AsyncClient
from tests.support import IMPORT_PATH

RULES = '''
import ctypes, logging, sys, warnings

LINE = "x" * 999
write = ctypes.PyDLL(None).write  # holds the interpreter, as an extension may
WRITERS = {
    "logging": lambda _: logging.getLogger("library").warning(LINE),
    "warnings": lambda number: warnings.warn(f"{number} {LINE}"),
    "stdout": lambda _: print(LINE),
    "stderr": lambda _: print(LINE, file=sys.stderr),
    "native": lambda _: write(2, LINE.encode() + b"\\n", 1000),
}

def noisy(text):
    """Writes as many lines as the bubble asks for."""
    how, _, count = text.partition(" ")
    for number in range(int(count) if how in WRITERS else 0):
        WRITERS[how](number)
'''


class Process:
    def __init__(self, config, kind, noisy, environment):
        (rules := config.parent / "noise.py").write_text(RULES)
        self.port, monitor = free_port(), free_port()
        self.monitor = f"http://127.0.0.1:{monitor}"
        self.reading, writing = os.pipe() if kind == "pipe" else [each.detach() for each in socket.socketpair()]
        os.set_blocking(self.reading, False)
        command = [sys.executable, "-m", "replycheck", "serve", "--config", config] + ["--rules", rules] * noisy
        command += ["--listen", f"127.0.0.1:{self.port}", "--monitor", f"127.0.0.1:{monitor}"]
        environment = os.environ | {"PYTHONPATH": str(IMPORT_PATH)} | environment
        self.process = subprocess.Popen(command, stdout=writing, stderr=writing, env=environment)
        self.writing = writing

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.reading)
        os.close(self.writing)

    async def get(self, path):
        async with httpx.AsyncClient(verify=False, trust_env=False, timeout=10) as client:
            return (await client.get(self.monitor + path)).text

    async def dropped(self):
        return float(re.search(r"^replycheck_dropped_log_lines_total (.+)", await self.get("/metrics"), re.M)[1])

    async def read_until(self, pattern):
        text = b""
        async with asyncio.timeout(20):
            while not re.search(pattern, text[-100_000:]):
                try:
                    text += os.read(self.reading, 65_536)
                except BlockingIOError:
                    await asyncio.sleep(0.01)
        return text

    def fill(self):
        """Leaves the sidecar's end blocking, as it was."""
        filler = os.open(f"/proc/self/fd/{self.writing}", os.O_WRONLY | os.O_NONBLOCK)
        with suppress(BlockingIOError):
            while True:
                os.write(filler, b"\n")
        os.close(filler)

    async def stops(self):
        self.process.send_signal(signal.SIGTERM)
        return await asyncio.to_thread(self.process.wait, 15) == 0


@pytest.fixture
async def start(config):
    async with AsyncExitStack() as stack:

        async def start(kind="pipe", noisy=False, **environment):
            stack.callback((sidecar := Process(config, kind, noisy, environment)).close)
            await wait_for_port(sidecar.port, sidecar.process)
            client = AsyncClient(f"127.0.0.1:{sidecar.port}", timeout=15, wait_for_ready=True)
            return sidecar, await stack.enter_async_context(client)

        yield start


@pytest.mark.parametrize("kind", ["pipe", "socket"])
async def test_no_writer_freezes_the_process(start, kind):
    sidecar, client = await start(kind, noisy=True)
    for how in ("logging", "warnings", "stdout", "stderr", "native"):
        before = await sidecar.dropped()
        assert (await client.check_bubble(f"{how} 1500")).accepted
        assert await sidecar.get("/healthz") == "ok\n"
        assert await sidecar.dropped() > before, how
    assert await sidecar.stops()


async def test_a_reader_that_comes_back_learns_how_much_it_missed(start):
    sidecar, client = await start(noisy=True)
    await client.check_bubble("stderr 2000")
    dropped = await sidecar.dropped()
    text = await sidecar.read_until(rb"WARNING %d lines of standard error were dropped\n" % dropped)
    assert text.splitlines().count(b"x" * 999) == 2000 - dropped
    await client.check_bubble("native 1")
    await sidecar.read_until(b"x{999}\n")
    assert await sidecar.stops()
    await sidecar.read_until(b"INFO stopped\n")


async def test_the_sidecar_reloads_and_stops_with_its_own_log_unread(start, config):
    sidecar, client = await start()
    await sidecar.read_until(b"listening on")
    sidecar.fill()
    for word in ("solde", "cadeau"):
        (config / "house.banwords.txt").write_text(word)
        async with asyncio.timeout(10):
            while (await client.check_bubble(word)).accepted:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
    assert await sidecar.stops()


async def test_the_logs_of_grpc_itself_freeze_nothing(start):
    sidecar, client = await start(GRPC_VERBOSITY="debug", GRPC_TRACE="http")
    await client.check_bubble("hello")
    await sidecar.read_until(rb"chttp2_transport\.cc")
    sidecar.fill()
    for _ in range(20):
        assert (await client.check_bubble("hello")).accepted
    assert await sidecar.get("/healthz") == "ok\n"
    assert await sidecar.stops()
