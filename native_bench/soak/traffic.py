"""The warm-up, then the mix at a bounded rate."""

import asyncio
import random
from time import monotonic

import grpc

from native_bench.soak import calls, gateway, leavers, reviews
from native_bench.soak.ledger import Breach, expect
from native_bench.soak.peers import Model
from native_bench.soak.texts import Case
from native_bench.soak.world import PATIENCE_SECONDS, Caller, World
from replycheck.core.model.limits import LINKS_PER_REPLY, STREAM_IDLE_SECONDS
from replycheck.engine.links.prober import CACHED_RESULTS
from replycheck.v1 import admin_pb2

MIX: dict[Caller, int] = {
    calls.check_bubble: 36,
    reviews.review: 20,
    calls.validate: 12,
    gateway.gateway_streamed: 8,
    gateway.gateway_whole: 5,
    calls.repair: 4,
    calls.refine: 4,
    calls.admin_read: 4,
    calls.scrape: 2,
    calls.bad_request: 1,
    reviews.review_out_of_order: 1,
    reviews.review_abandoned: 1,
    leavers.cancelled: 5,
    leavers.closed_channel: 3,
    leavers.dropped_connection: 3,
    leavers.dropped_http_request: 1,
    leavers.stopped_reading: 3,
}
_MAX_IN_FLIGHT = 200  # a slow machine gets fewer calls, not a longer queue
_OUTAGE_EVERY, _OUTAGE = 120, (10, 13)  # seconds; long enough to open the breaker
_MAX_TO_FILL = 50_000


async def one_of_each(world: World) -> None:
    """So that whatever is opened on first use counts as idle."""
    await asyncio.gather(*(world.play(caller, world.case("clean"), "warm-up") for caller in MIX))


async def fill_the_stores(world: World) -> None:
    """The cache of probes and the trace grow up to their bounds, which the mix would take minutes to reach."""
    links = LINKS_PER_REPLY // 4

    async def many_links(world: World, case: Case) -> None:
        await calls.validate(world, case, [world.link(case, "alive") for _ in range(links)])

    await world.play(many_links, first := world.case("clean"), "warm-up")
    for _ in range(CACHED_RESULTS // links):
        await world.play(many_links, world.case("wrong-shape"), "warm-up")  # which fails at once
    while await _is_traced(world, first):
        expect(len(world.cases) < _MAX_TO_FILL, Breach.ANSWER, "the trace never drops its oldest record")
        await asyncio.gather(*(world.play(calls.check_bubble, world.case(), "warm-up") for _ in range(50)))


async def _is_traced(world: World, case: Case) -> bool:
    call = world.admin.GetTrace(admin_pb2.GetTraceRequest(job_id=case.job_id), timeout=PATIENCE_SECONDS)
    return await call.code() is grpc.StatusCode.OK


async def silent_past_the_limit(world: World, case: Case) -> None:
    await leavers.silent(world, case, "DEADLINE_EXCEEDED", lambda: None)


async def deaf_past_the_limit(world: World, case: Case) -> None:
    await leavers.deaf(world, case, "DEADLINE_EXCEEDED", lambda: asyncio.sleep(STREAM_IDLE_SECONDS + 20))


async def mix(world: World, model: Model, seconds: float, rate: float) -> None:
    """Returns when the last call has ended."""
    chance, started, due = random.Random(world.seed), monotonic(), 0.0
    running: set[asyncio.Task[None]] = set()

    def start(caller: Caller, case: Case, patience: float = PATIENCE_SECONDS) -> None:
        running.add(task := asyncio.create_task(world.play(caller, case, patience=patience)))
        task.add_done_callback(running.discard)

    if seconds > STREAM_IDLE_SECONDS:
        for sleeper in (silent_past_the_limit, deaf_past_the_limit) * 3:
            start(sleeper, world.case(), STREAM_IDLE_SECONDS + PATIENCE_SECONDS)
    while (due := due + chance.expovariate(rate)) < seconds:
        await asyncio.sleep(started + due - monotonic())
        model.is_down = _OUTAGE[0] <= due % _OUTAGE_EVERY < _OUTAGE[1]
        caller, case = chance.choices(list(MIX), list(MIX.values()))[0], world.case()
        if len(running) < _MAX_IN_FLIGHT:
            start(caller, case)
        else:
            world.ledger.note("skipped", "calls")
    model.is_down = False
    await asyncio.gather(*running)
