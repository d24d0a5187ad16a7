import asyncio
import platform
import tracemalloc
import weakref
from pathlib import Path

import httpx
import pytest

from native_bench import crowds, hostile, processes, serving
from replycheck import Checker
from replycheck.core.config.folder import Contents
from replycheck.core.model.context import Context
from replycheck.core.model.errors import InvalidInputError, OverloadedError
from replycheck.engine.budget import context_bytes
from replycheck.protocol.requests import read_context
from replycheck.server import memory
from replycheck.server.lifecycle import Options, Sidecar
from replycheck.server.memory import MAX_CLAIMS, MIB, ProcessBudget
from tests.cli.test_processes import python
from tests.support import IMPORT_PATH, refused

CAP = 300


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="the resident size is read from /proc")
async def test_crowds_are_refused_under_the_cap(config, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(IMPORT_PATH))
    async with processes.sidecar(config, "--memory", str(CAP)) as server:
        for name, crowd in crowds.crowds(scale=0.2).items():
            # Each is let in again once the crowd before it has left.
            assert 2 <= await crowds.open_until_refused(server, crowd) < 500, name
        request = hostile.pb.ValidateRequest(context={"persona_id": "nobody", "instructions": "語" * 990_000})
        validate = server.channel.unary_unary("/replycheck.v1.ReplyCheckService/Validate")
        written = request.SerializeToString()
        uploads = [validate(written) for _ in range(60)]
        assert {(await each.code()).name for each in uploads} == {"RESOURCE_EXHAUSTED"}
        assert server.peak_mebibytes() <= CAP


BURST_IN_A_THREAD = """
import asyncio
from replycheck.server.memory import MIB, ProcessBudget, resident_bytes

async def run_short():
    cached = [500 * MIB]
    await ProcessBudget(lambda: 512 * MIB, lambda: [cached.pop()], lambda: sum(cached)).require(MIB)

async def main():
    bytes(30 * MIB)  # from here on, glibc keeps twice this much
    await run_short()
    before = resident_bytes()
    await asyncio.to_thread(lambda: len([b"x" * MIB for _ in range(40)]))
    await run_short()
    print((resident_bytes() - before) // MIB)

asyncio.run(main())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps free pages")
def test_what_a_thread_has_freed_goes_back_once_memory_has_been_short():
    result = python("-c", BURST_IN_A_THREAD)
    assert result.returncode == 0, result.stderr.decode()
    assert int(result.stdout) < 10


@pytest.mark.parametrize("shape", ["new words", "digits", "amounts", "links", "U+FDFA"])
def test_preparing_takes_no_more_than_is_reserved(shape):
    def peak_and_reserved(first):
        text = hostile.filled(shape, 21_000, first)
        context = Context.of(history=[("person", text[:2_000]), ("person", "", text)], known_texts=[text])
        tracemalloc.start()
        checker.prepare(context).prepare()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak, context_bytes(context)

    checker = Checker()
    checker.turn(history=[("person", hostile.filled(shape, 200))]).prepare()  # compiles the patterns
    peak, reserved = peak_and_reserved(7)
    assert peak <= reserved


class Process:
    def __init__(self, resident, cached=0):
        self.resident, self.cached = resident, cached
        self.budget = ProcessBudget(lambda: 512 * MIB, self.forget, lambda: (self.resident + self.cached) * MIB)

    def forget(self):
        self.cached = 0
        return []


@pytest.mark.parametrize(
    ("resident", "allowed"), [(100, [0, 1_000, 50 * MIB]), (400, [0, 1_000]), (460, [0]), (480, [])]
)
async def test_large_requests_are_refused_first_and_open_calls_last(resident, allowed):
    assert [size for size in (0, 1_000, 50 * MIB) if Process(resident).budget.has_room(size)] == allowed


@pytest.mark.parametrize("at_first", [100, 300, 410, 440])
def test_the_fastest_growth_is_seen_in_time(monkeypatch, at_first):
    process, now = Process(at_first), 1.0
    monkeypatch.setattr(memory, "monotonic", lambda: now)
    while process.budget.has_room(1_000):
        now += 0.001
        process.resident += memory.FASTEST_GROWTH / MIB / 1_000
    assert 448 < process.resident < 448 + 15


def test_a_large_request_is_never_let_in_on_an_old_look():
    process = Process(100)
    assert process.budget.has_room(1_000)
    process.resident = 400
    assert not process.budget.has_room(50 * MIB)


async def test_caches_give_way_before_a_caller_does():
    process = Process(100, cached=300)
    async with process.budget.claim(200 * MIB):
        assert not process.cached


async def test_what_was_freed_just_after_a_refusal_is_not_counted_against_the_next_caller():
    process = Process(400)
    with pytest.raises(OverloadedError):
        await process.budget.claim(200 * MIB).__aenter__()
    process.resident, process.cached = 100, 300  # The crowd has left, and the allocator keeps its pages.
    async with process.budget.claim(200 * MIB):
        assert not process.cached


async def test_a_claim_waits_for_others_and_a_small_one_goes_by():
    process, order = Process(100), []

    async def work(name, size):
        async with process.budget.claim(size):
            order.append(name)

    async with process.budget.claim(200 * MIB):
        waiting, leaving = (asyncio.create_task(work(name, 200 * MIB)) for name in ("waiting", "leaving"))
        await asyncio.sleep(0.01)
        await work("small", 5 * MIB)
        leaving.cancel()
    await waiting
    assert (order, process.budget.reserved) == (["small", "waiting"], 0)


async def test_a_claim_is_refused_once_those_before_it_have_taken_the_room():
    process = Process(100)
    async with process.budget.claim(200 * MIB):
        waiting = asyncio.create_task(process.budget.claim(200 * MIB).__aenter__())
        await asyncio.sleep(0.01)
        process.resident = 290
    with pytest.raises(OverloadedError, match="512 MiB"):
        await waiting


async def test_a_queue_of_claims_leaves_small_callers_their_room():
    process = Process(370)

    async def work():
        async with process.budget.claim(30 * MIB):
            await asyncio.sleep(0)
            process.resident += 14

    await asyncio.gather(*(work() for _ in range(12)), return_exceptions=True)
    assert process.resident > 400
    assert process.budget.has_room(1_000)


async def test_a_burst_whose_own_bytes_fill_the_room_is_served_from_its_start():
    process, served = Process(100 + 100 * 4), []

    async def work(number):
        try:
            async with process.budget.claim(30 * MIB):
                served.append(number)
        finally:
            process.resident -= 4

    await asyncio.gather(*map(work, range(100)), return_exceptions=True)
    assert served[:5] == [*range(5)] and len(served) < 100
    assert process.budget.reserved == 0


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="the resident size is read from /proc")
async def test_those_of_a_burst_of_amends_that_fit_are_served(config, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(IMPORT_PATH))
    async with processes.sidecar(config, "--memory", "256") as server:
        assert await serving.served_in_a_burst(server, 300, 200_000) >= 5
        assert server.peak_mebibytes() <= 256


async def test_many_claims_take_turns():
    process, at_once = Process(100), []

    async def work():
        async with process.budget.claim(5 * MIB):
            at_once.append(process.budget.reserved)
            await asyncio.sleep(0)

    await asyncio.gather(*(work() for _ in range(500)))
    assert (len(at_once), max(at_once)) == (500, MAX_CLAIMS * 5 * MIB)


async def test_every_way_in_is_refused_and_counted_when_memory_is_full(serve):
    sidecar, client = await serve(http="127.0.0.1:0")
    budget = sidecar.engine.budget
    async with client.review() as review:
        budget.limit = lambda: 0
        await asyncio.sleep(0.11)  # until the next look
        for call in (review.bubble, client.check_bubble, client.repair, lambda text: client.validate([text])):
            with refused("RESOURCE_EXHAUSTED", "memory budget"):
                await call("Hello")
    async with httpx.AsyncClient(trust_env=False) as http:
        assert (await http.post(f"{sidecar.http_url}/v1/validate", json={"bubbles": ["Hello"]})).status_code == 429
    assert sidecar.engine.recorder.metrics.errors["RESOURCE_EXHAUSTED",] == 5
    assert not len(sidecar.engine.turns)


def test_large_inline_personas_are_not_all_kept():
    checker = Checker()
    contexts = [read_context(hostile.pb.Context(persona=hostile.large_persona(n, 0.06))) for n in range(5)]
    rulebooks = [weakref.ref(checker.prepare(each).rulebook) for each in contexts]
    assert [each() is not None for each in rulebooks] == [False, False, False, True, True]


def test_the_known_texts_of_an_inline_persona_count_as_context():
    with pytest.raises(InvalidInputError, match="characters in the context"):
        Context.of(instructions="a" * 600_000, persona={"known_texts": ["a" * 600_000]})


def test_a_budget_too_small_to_serve_is_refused():
    with pytest.raises(InvalidInputError, match="--memory is at least"):
        Sidecar(Options(memory_mib=100))


def test_the_default_budget_has_room_for_a_large_list_from_the_start_of_its_reload(config):
    sidecar = Sidecar(Options(config))
    before = sidecar.engine.budget.limit()
    sidecar.live.compile(Contents({"large.banwords.txt": b"\n" * 300_000}))
    assert sidecar.engine.budget.limit() > max(before, 600 * MIB)
