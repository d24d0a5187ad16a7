"""The sidecar over gRPC: round trips against an empty handler, reloads, and the start."""

import asyncio
import compileall
from collections.abc import AsyncIterator
from itertools import cycle
from pathlib import Path
from statistics import median
from time import perf_counter

import httpx

import replycheck
from native_bench import corpus
from native_bench.processes import Server, empty_server, free_port, sidecar
from native_bench.report import Row, require
from native_bench.workload import Sample, Workload
from replycheck.client import messages
from replycheck.v1 import replycheck_pb2 as pb

_SAMPLES = 4_000
_BUBBLES_PER_REVIEW = 5
_RELOADS = 5
_STARTS = 3


def check_answer(findings: list[pb.Finding], sample: Sample) -> None:
    require(any(each.code == "BANWORD" for each in findings) == sample.has_banword, f"{findings} for {sample.text!r}")


def unary_requests(workload: Workload) -> list[tuple[Sample, pb.CheckBubbleRequest]]:
    contexts = {language: messages.context_of(workload.context(language)) for language in workload.corpus}
    requests = []
    for number, sample in enumerate(workload.samples[:_SAMPLES]):
        request = pb.CheckBubbleRequest(context=contexts[sample.language], bubble=pb.Bubble(text=sample.text))
        request.context.job_id = f"job-{number}"
        requests.append((sample, request))
    return requests


def _in_turn(number: int) -> tuple[int, int]:
    return (0, 1) if number % 2 else (1, 0)


async def _unary(workload: Workload, servers: tuple[Server, Server], *, new_contexts: bool) -> list[float]:
    took: tuple[list[float], list[float]] = [], []
    for number, (sample, request) in enumerate(unary_requests(workload)):
        if new_contexts:
            request.context.known_texts.append(f"Order {number}")
        for side in _in_turn(number):
            started = perf_counter()
            response = await servers[side].stub.CheckBubble(request)
            took[side].append(perf_counter() - started)
            if side == 0:
                check_answer(response.findings, sample)
    return [median(each) * 1e6 for each in took]


async def _streamed(workload: Workload, servers: tuple[Server, Server], count: int, pause: float = 0) -> list[float]:
    took: tuple[list[float], list[float]] = [], []
    for language in workload.corpus:
        opening = messages.open_request(workload.context(language))
        samples = [each for each in workload.samples[:count] if each.language == language]
        for first in range(0, len(samples), _BUBBLES_PER_REVIEW):
            calls = [server.stub.Review() for server in servers]
            for call in calls:
                await call.write(opening)
                await call.read()
            for number, sample in enumerate(samples[first : first + _BUBBLES_PER_REVIEW], first):
                request = messages.bubble_request(sample.text)
                for side in _in_turn(number):
                    if pause:
                        await asyncio.sleep(pause)
                    started = perf_counter()
                    await calls[side].write(request)
                    response = await calls[side].read()
                    took[side].append(perf_counter() - started)
                    if side == 0:
                        check_answer(response.bubble.findings, sample)
            for call in calls:
                await call.done_writing()
                await call.code()
    return [median(each) * 1e6 for each in took]


async def _whole_reviews(workload: Workload, servers: tuple[Server, Server]) -> list[float]:
    """The servers' own microseconds of CPU for open, three bubbles and finish."""
    samples = [each for each in workload.samples[:_SAMPLES] if not each.has_banword]
    before, count = [server.cpu_seconds() for server in servers], len(samples) // 3
    for number in range(count):
        opening = messages.open_request(workload.context(samples[3 * number].language))
        opening.open.context.history.add(role=pb.ROLE_PERSON, text=f"It is about order {number}.")
        same = [each.text for each in samples[3 * number :] if each.language == samples[3 * number].language][:3]
        for side in _in_turn(number):
            call = servers[side].stub.Review()
            for request in (opening, *map(messages.bubble_request, same), messages.FINISH):
                await call.write(request)
                await call.read()
            await call.done_writing()
            await call.code()
    return [1e6 * (server.cpu_seconds() - seconds) / count for server, seconds in zip(servers, before, strict=True)]


async def _reload(workload: Workload, terms: int, at_most: float, forms: bool = False) -> Row:
    """Every term is replaced, several times, under calls that follow each other without a break."""
    reloads = 1 if forms else _RELOADS  # Inflecting a long list takes most of a minute under such calls.
    lists = ["\n".join(corpus.terms(workload.corpus, terms, seed)) for seed in range(10, 11 + reloads)]
    folder = workload.config(f"reload-{terms}", lists.pop(), forms=forms)
    requests = cycle(request for _, request in unary_requests(workload))
    longest, delays = 0.0, []
    async with sidecar(folder) as server:
        revision = (await server.stub.CheckBubble(next(requests))).config_revision
        for banwords in lists:
            (folder / ".new").write_text(banwords, encoding="utf-8")
            (folder / ".new").replace(folder / "all.banwords.txt")
            saved = last = perf_counter()
            live_at = None
            # It goes on after the swap, when the old list is freed.
            while live_at is None or last < live_at + 0.5:
                response = await server.stub.CheckBubble(next(requests))
                now = perf_counter()
                longest, last = max(longest, now - last), now
                if live_at is None and response.config_revision != revision:
                    revision, live_at = response.config_revision, now
                require(now - saved < 180, "the new list never came into force")
            delays.append(live_at - saved)
    detail = f"in force {max(delays):.2f} s after the save, at worst"
    name = f"longest pause while {terms:,} terms reload"
    return Row("the same with `forms`" if forms else name, longest * 1000, " ms", detail, at_most)


async def _scrape(address: str) -> str:
    async with httpx.AsyncClient(trust_env=False) as client:
        return (await client.get(f"http://{address}/metrics")).text


async def _one_start(workload: Workload, folder: Path) -> list[Row]:
    monitor = f"127.0.0.1:{free_port()}"
    async with sidecar(folder, "--monitor", monitor) as server, empty_server() as empty:
        await server.settled()
        servers = server, empty
        timed = [
            ("`Review` bubble, p50", await _streamed(workload, servers, _SAMPLES), 1.2),
            ("`CheckBubble`, p50", await _unary(workload, servers, new_contexts=False), 1.3),
            ("`CheckBubble` with a new context, p50", await _unary(workload, servers, new_contexts=True), 1.2),
        ]
        bubbles = 3 * len(workload.samples[:_SAMPLES])
        require(f"replycheck_bubble_seconds_count {bubbles}.0" in await _scrape(monitor), "the metrics lack bubbles")
        timed += [
            ("`Review` bubble after a pause of 20 ms, p50", await _streamed(workload, servers, 100, 0.02), None),
            ("a whole `Review` with a new context, server CPU", await _whole_reviews(workload, servers), 1.3),
        ]
        return [
            *(
                Row(f"{name} ÷ an empty handler", ours / bare, "×", f"{ours:,.0f} µs ÷ {bare:,.0f} µs", at_most)
                for name, (ours, bare), at_most in timed
            ),
            Row("start to healthy", server.seconds_to_healthy, " s", at_most=3),
            Row("resident memory after those calls", server.megabytes(), " MB", at_most=120),
        ]


async def measure(workload: Workload) -> AsyncIterator[Row]:
    folder = workload.config("small", workload.banwords(10_000))
    compileall.compile_dir(replycheck.__path__[0], quiet=1)  # as an install does
    # Where a process lands in memory and on the cores moves a ratio by a few percent, so each start gets a run.
    runs = [await _one_start(workload, folder) for _ in range(_STARTS)]
    for rows in zip(*runs, strict=True):
        lowest, *_, highest = ordered = sorted(rows, key=lambda row: row.value)
        middle = ordered[_STARTS // 2]
        yield middle._replace(detail=f"{middle.detail}; from {lowest.value:.3g} to {highest.value:.3g}".lstrip("; "))
    yield await _reload(workload, 10_000, at_most=25)
    yield await _reload(workload, 100_000, at_most=150)
    yield await _reload(workload, 100_000, at_most=150, forms=True)
