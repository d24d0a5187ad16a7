"""The finish phase, against a judge and web sites that this process plays on loopback."""

import asyncio
import random
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from itertools import count
from statistics import median
from time import perf_counter

from native_bench.loopback import Exchange, http_server
from native_bench.processes import Server, sidecar
from native_bench.report import Row, percentile, require
from native_bench.round_trips import check_answer, unary_requests
from native_bench.workload import Workload
from replycheck import LinkState, Outcome
from replycheck.client import AsyncClient
from replycheck.v1 import replycheck_pb2 as pb

CLEAN = {"asked_if_ai": False, "findings": []}
_JUDGE_SECONDS = 1.0
_REVIEWS = 200
_SITES = 40  # so that no link waits for a slot of its host
_CANCELLED = 2_000


async def _answer(exchange: Exchange) -> None:
    if "hang" in exchange.path:
        await exchange.hang()
    elif exchange.method == "POST":
        await asyncio.sleep(_JUDGE_SECONDS)
        exchange.complete(CLEAN)
    else:
        await asyncio.sleep(_JUDGE_SECONDS / 2)
        exchange.answer(200)


class Web:
    def __init__(self, urls: list[str]) -> None:
        self._urls = urls
        self._numbers = count()

    def settings(self, judge: str = "v1", seconds: float = 5) -> str:
        links = f'[links]\ntimeout_s = {seconds}\nallow_networks = ["127.0.1.0/24"]\n'
        return links + f'[llm]\nbase_url = "{self._urls[0]}/{judge}"\nmodel = "m"\ntimeout_s = {4 * seconds}\n'

    def links(self, path: str) -> str:
        """Three that no cache has seen."""
        numbers = [next(self._numbers) for _ in range(3)]
        return " ".join(f"{self._urls[number % _SITES]}/{path}/{number}" for number in numbers)


@asynccontextmanager
async def _web() -> AsyncIterator[Web]:
    async with AsyncExitStack() as stack:
        servers = (http_server(_answer, host=f"127.0.1.{number}", keep=False) for number in range(1, _SITES + 1))
        yield Web([(await stack.enter_async_context(server)).url for server in servers])


async def _review(client: AsyncClient, links: str) -> tuple[float, pb.Verdict, list[int]]:
    """Seconds from `finish` to the verdict, the verdict, and the state of each link."""
    events: list[pb.ReviewResponse] = []
    async with client.review(known_texts=[links]) as review:
        require((await review.bubble(f"See {links}")).accepted, "a known link was refused")
        started = perf_counter()
        verdict = await review.finish(events.append)
        return perf_counter() - started, verdict, [each.link.state for each in events if each.HasField("link")]


async def _verdict_delay(client: AsyncClient, web: Web) -> Row:
    results = [await _review(client, web.links("page")) for _ in range(7)]
    for _, verdict, states in results:
        require(verdict.outcome == Outcome.SEND and not verdict.unchecked and states == [LinkState.ALIVE] * 3, verdict)
    ratio = median(seconds for seconds, _, _ in results) / _JUDGE_SECONDS
    return Row("`finish` to verdict ÷ the judge's 1 s", ratio, "×", "with 3 probes of 0.5 s", at_most=1.05)


async def _hanging_links(client: AsyncClient, web: Web) -> Row:
    results = await asyncio.gather(*(_review(client, web.links("hang")) for _ in range(_REVIEWS)))
    for _, verdict, states in results:
        require(verdict.outcome == Outcome.REVISE and states == [LinkState.TIMED_OUT] * 3, verdict)
    slowest = max(seconds for seconds, _, _ in results)
    return Row(f"last verdict of {_REVIEWS} Reviews with 3 hanging links each", slowest, " s", "judge on", at_most=5.5)


async def _one_shop(client: AsyncClient) -> Row:
    async def page(exchange: Exchange) -> None:
        await asyncio.sleep(0.8)
        exchange.answer(200)

    async with http_server(page, host="127.0.1.1", keep=False) as shop:
        replies = (" ".join(f"{shop.url}/{reply}/{link}" for link in range(3)) for reply in range(100))
        results = await asyncio.gather(*(_review(client, links) for links in replies))
    held = sum(verdict.outcome != Outcome.SEND for _, verdict, _ in results)
    detail = f"the last verdict after {max(seconds for seconds, _, _ in results):.1f} s"
    return Row("not sent, of 100 Reviews with 3 links to one host's pages of 800 ms", held, "", detail, at_most=0)


async def _bubbles_under_load(workload: Workload, web: Web) -> Row:
    folder = workload.config("waiting", workload.banwords(10_000), web.settings("hang", seconds=60))
    async with sidecar(folder) as loaded, sidecar(folder) as idle, AsyncClient(loaded.address) as client:
        waiting = [asyncio.create_task(_review(client, web.links("hang"))) for _ in range(_REVIEWS)]
        await asyncio.sleep(3)
        took: dict[str, list[float]] = {loaded.address: [], idle.address: []}
        for number, (sample, request) in enumerate(unary_requests(workload)):
            for server in (loaded, idle) if number % 2 else (idle, loaded):
                started = perf_counter()
                response = await server.stub.CheckBubble(request)
                took[server.address].append(perf_counter() - started)
                check_answer(response.findings, sample)
        require(not any(task.done() for task in waiting), "a Review stopped waiting")
        for task in waiting:
            task.cancel()
    busy, calm = (percentile(each, 0.99) * 1e6 for each in took.values())
    measure = f"bubble p99 with {_REVIEWS} Reviews waiting ÷ idle"
    return Row(measure, busy / calm, "×", f"{busy:.0f} µs ÷ {calm:.0f} µs", at_most=2)


async def _cancel_streams(client: AsyncClient, web: Web, streams: int) -> None:
    chance = random.Random(streams)

    async def one_after_another() -> None:
        for _ in range(streams // 50):
            with suppress(TimeoutError):
                await asyncio.wait_for(_review(client, web.links("hang")), 10 ** chance.uniform(-3, -0.2))

    await asyncio.gather(*(one_after_another() for _ in range(50)))
    await asyncio.sleep(1.5)


async def _after_cancelling(server: Server, client: AsyncClient, web: Web) -> AsyncIterator[Row]:
    await _cancel_streams(client, web, _CANCELLED // 4)  # the allocator keeps what a first wave has grown
    files, megabytes = server.open_files(), server.megabytes()
    await _cancel_streams(client, web, _CANCELLED)
    after = f"after {_CANCELLED:,} streams cancelled at random"
    yield Row(f"descriptors gained {after}", server.open_files() - files, "", f"from {files}", at_most=0)
    yield Row("memory gained", server.megabytes() - megabytes, " MB", f"from {megabytes:.0f} MB")


async def measure(workload: Workload) -> AsyncIterator[Row]:
    async with _web() as web:
        folder = workload.config("finishing", workload.banwords(10_000), web.settings())
        async with sidecar(folder) as server, AsyncClient(server.address) as client:
            yield await _verdict_delay(client, web)
            yield await _hanging_links(client, web)
            yield await _one_shop(client)
            async for row in _after_cancelling(server, client, web):
                yield row
        yield await _bubbles_under_load(workload, web)
