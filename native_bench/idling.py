"""What a sidecar with a large folder costs while nothing happens, and how soon it still sees an edit."""

import asyncio
import ctypes
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from native_bench.processes import Server, free_port, sidecar
from native_bench.report import Row, require
from native_bench.workload import Workload
from replycheck.v1 import replycheck_pb2 as pb

_FILES = 1_200
_IDLE_SECONDS = 15
_EDITS = 3


def _cpu_clock(server: Server) -> int:
    """Of all its threads. /proc counts in steps of 10 ms, which is too coarse."""
    clock = ctypes.c_int()
    require(not ctypes.CDLL(None).clock_getcpuclockid(server.process.pid, ctypes.byref(clock)), "no CPU clock")
    return clock.value


async def _share_of_a_core(clock: int, seconds: float) -> float:
    started, used = time.monotonic(), time.clock_gettime(clock)
    await asyncio.sleep(seconds)
    return (time.clock_gettime(clock) - used) / (time.monotonic() - started)


def _fill(folder: Path, word: str) -> None:
    folder.mkdir(exist_ok=True)
    for number in range(_FILES // 2):
        (folder / f"{number}.banwords.txt").write_text(f"term{number}" if number else word)
        (folder / f"{number}.persona.toml").write_text(f'language = "en"\nbanword_sets = ["{number}"]')


def _publish(folder: Path, word: str) -> None:
    """As the kubelet does."""
    _fill(data := folder / f"..{word}", word)
    (folder / "..data_tmp").symlink_to(data.name)
    (folder / "..data_tmp").replace(folder / "..data")
    for path in data.iterdir():
        if not (folder / path.name).is_symlink():
            (folder / path.name).symlink_to(f"..data/{path.name}")


async def _seconds_until_banned(server: Server, word: str) -> float:
    request = pb.CheckBubbleRequest(bubble=pb.Bubble(text=word), context=pb.Context(persona_id="0"))
    saved = time.monotonic()
    while (await server.stub.CheckBubble(request)).accepted:
        require(time.monotonic() - saved < 30, "an edit never came into force")
        await asyncio.sleep(0.05)
    return time.monotonic() - saved


async def _idle(folder: Path, kind: str, how: str, edit: Callable[[str], object]) -> Row:
    async with sidecar(folder, "--monitor", f"127.0.0.1:{free_port()}") as server:
        clock = _cpu_clock(server)
        for _ in range(30):  # until it has settled
            if await _share_of_a_core(clock, 1) < 0.02:
                break
        share = await _share_of_a_core(clock, _IDLE_SECONDS)
        delays = []
        for number in range(_EDITS):
            edit(word := f"edit{number}")
            delays.append(await _seconds_until_banned(server, word))
    detail = f"{how} is in force after {max(delays):.2f} s, at worst"
    return Row(f"CPU time when idle, with {_FILES:,} files in {kind}", 100 * share, "% of a core", detail, at_most=1)


async def measure(workload: Workload) -> AsyncIterator[Row]:
    plain, mounted = workload.empty_folder("idle"), workload.empty_folder("idle-config-map")
    _fill(plain, "first")
    yield await _idle(plain, "a folder", "a write in place", (plain / "0.banwords.txt").write_text)
    _publish(mounted, "first")
    yield await _idle(mounted, "a ConfigMap", "a swap", lambda word: _publish(mounted, word))
