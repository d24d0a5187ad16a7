"""What serving adds to a check: the first calls after a start, later turns of a large context, and a burst."""

import asyncio
import json
import sys
from collections.abc import AsyncIterator
from itertools import islice
from pathlib import Path
from time import perf_counter

import grpc

from native_bench import processes
from native_bench.hostile import filled
from native_bench.processes import Server
from native_bench.real_replies import later_turns
from native_bench.report import Row, require
from native_bench.traffic import Exchange, called
from native_bench.workload import Workload
from replycheck.core.model.context import Context
from replycheck.protocol.requests import write_context
from replycheck.v1 import replycheck_pb2 as pb

_FIRST_CALLS = 100
_AMENDS = 50
_FRENCH = (
    ("Bonjour, où en est ma commande ?", "Votre commande CM-4821 de 59,90 € a été expédiée. Elle arrive mardi 12 mai."),
    ("Vous êtes un robot ?", "Oui, je suis une IA. J'ai annulé la commande, et je vous rappelle demain à 14 h 30."),
)
_IN_PROCESS = """
import json, sys
from time import perf_counter
exchanges, started = json.load(sys.stdin), perf_counter()
from replycheck import local
with local.Client(sys.argv[1]) as client:
    took = [perf_counter() - started]
    for context, reply in exchanges:
        started = perf_counter()
        client.validate(reply, **context)
        took.append(perf_counter() - started)
print(json.dumps(took))
"""


def first_exchanges(workload: Workload) -> list[Exchange]:
    """In the three languages. Replies with a link are left out, since it would be requested."""
    result = called("get_order", {}, {"id": "CM-4821", "total": 59.9, "delivery": "2026-05-12"}, "order")
    exchanges = [
        Exchange({"persona_id": "support-fr", "messages": [{"role": "user", "content": asked}, *result]}, reply)
        for asked, reply in _FRENCH
    ]
    share = -(-(_FIRST_CALLS - len(exchanges)) // len(workload.traffic))
    for traffic in workload.traffic:
        exchanges += islice((each for each in traffic.exchanges() if "/" not in each.reply), share)
    return exchanges[:_FIRST_CALLS]


def _request(exchange: Exchange) -> pb.ValidateRequest:
    return pb.ValidateRequest(context=write_context(Context.of(**exchange.context)), bubbles=[{"text": exchange.reply}])


def _slowest(way: str, seconds_to_ready: float, took: list[float]) -> Row:
    detail = f"call {took.index(max(took)) + 1}; ready after {seconds_to_ready:.1f} s"
    return Row(f"the slowest of the first {len(took)} calls, {way}", 1000 * max(took), " ms", detail, at_most=10)


async def _first_in_process(folder: Path, exchanges: list[Exchange]) -> Row:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(sys.executable, "-c", _IN_PROCESS, folder, stdin=pipe, stdout=pipe)
    ready, *took = json.loads((await process.communicate(json.dumps(exchanges).encode()))[0])
    return _slowest("in-process", ready, took)


async def _first_over_grpc(server: Server, exchanges: list[Exchange]) -> Row:
    took = []
    for request in [*map(_request, exchanges)]:
        started = perf_counter()
        await server.stub.Validate(request)
        took.append(perf_counter() - started)
    return _slowest("over gRPC", server.seconds_to_healthy, took)


async def _later_validate(server: Server, requests: list[pb.ValidateRequest]) -> float:
    await server.stub.Validate(requests[0])
    before = server.cpu_seconds()
    for request in requests[1:]:
        require((await server.stub.Validate(request)).verdict.outcome == pb.OUTCOME_SEND, "a later turn was refused")
    return (server.cpu_seconds() - before) / (len(requests) - 1)


async def _small_amend(server: Server, requests: list[pb.ValidateRequest]) -> float:
    """An amend has no answer, so each has a pause in which to be served alone."""
    call = server.stub.Review()
    await call.write(pb.ReviewRequest(open={"context": requests[0].context}))
    await call.read()
    before = server.cpu_seconds()
    for number in range(_AMENDS):
        await call.write(pb.ReviewRequest(amend={"known_texts": [f"Lamp L{5_000 + number} is in stock."]}))
        await asyncio.sleep(0.005)
    await call.write(pb.ReviewRequest(bubble={"text": "Lamp L5000 is in stock."}))
    require((await call.read()).bubble.accepted, "a bubble after an amend was refused")
    spent = server.cpu_seconds() - before
    call.cancel()
    return spent / _AMENDS


async def served_in_a_burst(server: Server, callers: int, characters: int) -> int:
    """So many open Reviews each send a large amend at once, and then finish."""
    text, calls = filled("new words", characters), [server.stub.Review() for _ in range(callers)]
    for call in calls:
        await call.write(pb.ReviewRequest(open={}))
        await call.read()

    async def is_served(number: int) -> bool:
        call = calls[number]
        try:
            await call.write(pb.ReviewRequest(amend={"known_texts": [f"{number} {text}"]}))
            await call.write(pb.ReviewRequest(bubble={"text": "Hello there"}))
            await call.read()
            await call.write(pb.ReviewRequest(finish={}))
            await call.read()
        except (grpc.aio.AioRpcError, asyncio.InvalidStateError):
            pass
        code = await call.code()
        require(code.name in ("OK", "RESOURCE_EXHAUSTED"), f"an amend ended with {code}")
        return code is grpc.StatusCode.OK

    return sum(await asyncio.gather(*map(is_served, range(callers))))


async def measure(workload: Workload) -> AsyncIterator[Row]:
    folder, exchanges = workload.config("serving", workload.banwords(10_000)), first_exchanges(workload)
    yield await _first_in_process(folder, exchanges)
    async with processes.sidecar(folder) as ours:
        yield await _first_over_grpc(ours, exchanges)
        requests = [*map(_request, later_turns(200_000))]
        async with processes.empty_server() as empty:
            for name, cpu_seconds in (("a later `Validate`", _later_validate), ("a small `amend`", _small_amend)):
                spent, bare = [1e6 * await cpu_seconds(server, requests) for server in (ours, empty)]
                title = f"{name} with an unchanged 200 KB result: server CPU ÷ an empty handler"
                yield Row(title, spent / bare, "×", f"{spent:,.0f} µs ÷ {bare:.0f} µs", at_most=3)
    async with processes.sidecar(workload.config("burst", ""), "--memory", "256") as server:
        served = await served_in_a_burst(server, 300, 200_000)
        detail = f"the peak resident size was {server.peak_mebibytes():.0f} MiB"
        yield Row("served of 300 `amend` calls of 200 KB at once, with `--memory 256`", served, "", detail)
