"""A million terms: their memory, and what they add to the edit of another set."""

import asyncio
import re
from collections.abc import AsyncIterator
from pathlib import Path
from statistics import median

from native_bench.processes import Server, sidecar
from native_bench.report import Row
from native_bench.workload import Workload
from replycheck.v1 import replycheck_pb2 as pb

_TERMS = 1_000_000


def _mebibytes(server: Server, key: str) -> float:
    return int(re.search(rf"{key}:\s*(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) / 1024


async def _add(server: Server, file: Path, word: str) -> float:
    """Seconds of CPU until it is banned."""
    before = server.cpu_seconds()
    with file.open("a", encoding="utf-8") as banwords:
        banwords.write(f"{word}\n")
    while (await server.stub.CheckBubble(pb.CheckBubbleRequest(bubble=pb.Bubble(text=word)))).accepted:  # noqa: ASYNC110
        await asyncio.sleep(0.5)
    return server.cpu_seconds() - before


async def _small_edits(server: Server, folder: Path) -> float:
    await server.settled()
    return median([await _add(server, folder / "small.banwords.txt", f"qx{letter}added") for letter in "bcdfg"])


async def measure(workload: Workload) -> AsyncIterator[Row]:
    folders = workload.config("alone", "qxalone\n"), workload.config("million", workload.banwords(_TERMS))
    for folder in folders:
        (folder / "small.banwords.txt").write_text("qxsmall\n", encoding="utf-8")
    async with sidecar(folders[0]) as server:
        alone = await _small_edits(server, folders[0])
    async with sidecar(folders[1]) as server:
        beside = await _small_edits(server, folders[1])
        detail = f"{1000 * beside:.0f} ms ÷ {1000 * alone:.0f} ms of CPU"
        yield Row("adding a word to a small set beside 1,000,000 terms ÷ without", beside / alone, "×", detail, 2)
        yield Row("1,000,000 terms: resident", _mebibytes(server, "VmRSS"), " MiB", at_most=350)
        seconds = await _add(server, folders[1] / "all.banwords.txt", "qxlarge")
        peak = _mebibytes(server, "VmHWM")
        yield Row("the same, at the peak of their own reload", peak, " MiB", f"{seconds:.0f} s of CPU", at_most=480)
