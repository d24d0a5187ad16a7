"""SIGTERM, with calls of every kind in flight."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

import grpc

from native_bench.processes import Server
from native_bench.report import Row
from native_bench.soak import calls, leavers
from native_bench.soak.checks import check_status
from native_bench.soak.ledger import Breach, expect
from native_bench.soak.peers import Model
from native_bench.soak.remains import tally
from native_bench.soak.reviews import Stream
from native_bench.soak.texts import Case
from native_bench.soak.world import PATIENCE_SECONDS, World
from replycheck.v1 import replycheck_pb2 as pb

LLM_SECONDS = 120  # in the last generation, so that a call stays in flight for as long as the model holds it
_GRACE_SECONDS = 25
_EACH = 5
_TOPIC = "at SIGTERM"


async def until(condition: Callable[[], Awaitable[object]], seconds: float = PATIENCE_SECONDS) -> bool:
    deadline = monotonic() + seconds
    while not await condition():
        if monotonic() > deadline:
            return False
        await asyncio.sleep(0.1)
    return True


async def review(world: World, case: Case) -> None:
    async with Stream(world, case) as stream:
        await stream.open()
        await stream.bubble(case.clean())
        await stream.finish()
        await stream.read_to_end()
    expect(stream.audit.final and not stream.audit.final.unchecked, Breach.ANSWER, "the judge was not waited for")


async def latecomer(world: World, case: Case) -> None:
    """Calls without a pause, across the signal."""
    try:
        while True:
            await calls.check_bubble(world, case)
    except grpc.aio.AioRpcError as error:
        # gRPC itself cancels a call that arrives between its stop and the caller's hearing of it.
        check_status(error.code().name, ("UNAVAILABLE", "CANCELLED"), error.details())
        world.ledger.note("latecomers", error.code().name)


async def _judge_is_back(world: World) -> bool:
    case = world.case("clean")
    request = pb.ValidateRequest(context=case.context(), bubbles=[case.clean().bubble])
    return not (await world.stub.Validate(request, timeout=PATIENCE_SECONDS)).verdict.unchecked


async def terminate(world: World, server: Server, model: Model) -> list[Row]:
    expect(await until(lambda: _judge_is_back(world)), Breach.ANSWER, "the judge is well, but is not called again")
    waiting: list[Case] = []
    exited = asyncio.Event()

    async def silent(world: World, case: Case) -> None:
        await leavers.silent(world, case, "UNAVAILABLE", lambda: waiting.append(case))

    async def deaf(world: World, case: Case) -> None:
        async def meanwhile() -> None:
            waiting.append(case)
            await exited.wait()

        await leavers.deaf(world, case, "UNAVAILABLE", meanwhile)

    async def all_are_in_flight() -> bool:
        return len(model.holding) + len(waiting) == len(tasks)

    async def is_draining() -> bool:
        return all(task.done() for task in late)

    async def has_exited() -> bool:
        return server.process.poll() is not None

    callers = (review, calls.validate, calls.repair, calls.refine, silent, deaf) * _EACH
    tasks = [asyncio.create_task(world.play(each, world.case("held"), _TOPIC, LLM_SECONDS)) for each in callers]
    expect(await until(all_are_in_flight), Breach.HANG, "the last calls did not reach the model")
    late = [asyncio.create_task(world.play(latecomer, world.case(), _TOPIC)) for _ in range(_EACH)]
    await asyncio.sleep(0.2)
    server.process.terminate()
    signalled = monotonic()
    await until(is_draining, _GRACE_SECONDS / 2)
    await asyncio.sleep(1)
    model.released.set()
    if not await until(has_exited):
        server.process.kill()
    seconds = monotonic() - signalled
    exited.set()
    await asyncio.gather(*tasks, *late)
    status, ended = await asyncio.to_thread(server.process.wait), world.ledger.about(_TOPIC)
    detail = ", ".join(f"{count} {name}" for name, count in ended.items())
    return [
        Row(
            "callers answered rightly at SIGTERM",
            sum(ended.values()),
            "",
            detail,
            at_least=len(tasks) + len(late),
        ),
        *tally(world.ledger, "latecomers", "new calls turned away"),
        Row("SIGTERM to exit", seconds, " s", "the model holds its answers for 1 s", at_most=_GRACE_SECONDS),
        Row("exit status", abs(status), "", at_most=0),
    ]
