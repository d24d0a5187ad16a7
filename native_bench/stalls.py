"""How long one legal request keeps the sidecar from another caller's bubble.

The sidecar runs in this process, and a bystander on its event loop checks a bubble every millisecond. A hold is the
CPU time that the process spends between two of them. That counts the loop's own work and a thread that keeps the GIL
or a lock, and leaves out what other programs take from a busy machine.
"""

import asyncio
import gc
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from time import process_time

import grpc

from native_bench.hostile import Call, cases
from native_bench.loopback import Exchange, http_server
from native_bench.report import Row, require
from native_bench.workload import Workload
from replycheck import Checker
from replycheck.core.model.settings import LinkSettings
from replycheck.core.model.verdict import LinkResult, LinkState
from replycheck.engine.links.prober import Prober
from replycheck.server.lifecycle import Options, Sidecar

LONGEST_HOLD_MS = 50


class _NoNetwork(Prober):
    async def probe(self, link: str, settings: LinkSettings) -> LinkResult:
        return LinkResult(link, LinkState.DEAD, 404)


def _judge(exchange: Exchange) -> None:
    exchange.complete({"asked_if_ai": False, "findings": []})


@asynccontextmanager
async def strict_sidecar(folder: Path) -> AsyncIterator[Sidecar]:
    """With every code acting, a judge, and a decision log that keeps the texts."""
    async with http_server(_judge, keep=False) as model:
        levels = "".join(f'{code} = "error"\n' for code in Checker().rules)
        llm = f"base_url = {json.dumps(model.url)}\nmodel = 'any'\ntimeout_s = 120\n"
        (folder / "settings.toml").write_text(f"[codes]\n{levels}[llm]\n{llm}[trace]\ninclude_text = true\n")
        (folder / "house.banwords.txt").write_text("promo\n")
        log = str(folder / ".decisions.log")
        # The caller and the judge share its process, and so its budget. `crowds` measures memory.
        options = Options(folder, ["127.0.0.1:0"], http="127.0.0.1:0", decision_log=log, memory_mib=2048)
        async with Sidecar(options, _NoNetwork()) as sidecar:
            await _send(sidecar, cases()["a bubble of new words"]()._replace(method="Validate"))
            gc.collect()
            gc.freeze()  # as `serve` does
            try:
                yield sidecar
            finally:
                gc.unfreeze()


async def _send(sidecar: Sidecar, call: Call) -> None:
    if call.method.startswith("/"):
        host, port = sidecar.http_url.removeprefix("http://").split(":")
        reader, writer = await asyncio.open_connection(host, int(port))
        [body] = call.messages
        headers = f"Host: {host}\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\nConnection: close"
        writer.write(f"POST {call.method} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        for start in range(0, len(body), 1 << 18):
            writer.write(body[start : start + (1 << 18)])
            await writer.drain()
        answer = await reader.read()
        writer.close()
        require(answer.startswith(b"HTTP/1.1 200"), f"{call.method}: {answer[-200:]!r}")
        return
    async with grpc.aio.insecure_channel(sidecar.addresses[0], [("grpc.max_receive_message_length", -1)]) as channel:
        method = channel.stream_stream(f"/replycheck.v1.ReplyCheckService/{call.method}")
        require([each async for each in method(iter(call.messages))], f"{call.method} gave no answer")


async def _served(sidecar: Sidecar, call: Call) -> None:
    await _send(sidecar, call)
    # Writing its records is a part of its cost.
    log = sidecar.engine.recorder.log
    while log and log._bytes_taken < log._bytes_queued:  # noqa: ASYNC110
        await asyncio.sleep(0.01)


async def longest_hold_ms(sidecar: Sidecar, call: Call) -> float:
    serving = asyncio.create_task(_served(sidecar, call))
    longest, last, checker = 0.0, process_time(), sidecar.live.current
    while not serving.done():
        await asyncio.sleep(0.001)
        checker.turn(history=[("person", "Hello")]).check("See a.example/x, Оля")  # it needs the seen texts
        now = process_time()
        longest, last = max(longest, now - last), now
    await serving
    return longest * 1000


async def measure(workload: Workload) -> AsyncIterator[Row]:
    async with strict_sidecar(workload.config("stalls", "")) as sidecar:
        holds = {name: await longest_hold_ms(sidecar, make()) for name, make in cases().items()}
    worst = sorted(holds, key=lambda name: -holds[name])[:8]
    detail = ", ".join(f"{name} {holds[name]:.0f}" for name in worst)
    measure = f"the longest hold of the event loop, in {len(holds)} hostile requests"
    yield Row(measure, holds[worst[0]], " ms", detail, at_most=LONGEST_HOLD_MS)
