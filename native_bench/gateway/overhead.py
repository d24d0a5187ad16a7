"""What the gateway adds to a clean reply, against what a bare pass-through adds. The sides take turns.

A sentence's end shows only with the token after it, since "3." may become "3.50". So its release is timed from the
moment when the upstream writes that token, or its `finish_reason`. The pass-through is timed for the same event.
"""

from itertools import accumulate
from statistics import median
from time import perf_counter
from typing import Any

import httpx

from native_bench.gateway.calls import Received, complete
from native_bench.processes import Server, free_port, pass_through, sidecar
from native_bench.report import Row, percentile, require
from native_bench.upstream import Draft, Request, scripted_upstream
from native_bench.workload import INSTRUCTIONS, Workload

WHOLE_CALLS, STREAMS = 1_000, 200
_WARM_UP = 10
_TOKEN_SECONDS = 0.002  # Each token arrives alone, as a model's do.
_SENTENCES = (
    "Thanks for getting in touch about your hair.",
    " That service costs 35 euros, and it includes a wash and some advice on colour.",
    " Most people come back for it about twice a season.",
    " Which day of the week would suit you best?",
)
_REPLY = "".join(_SENTENCES)


class _Model:
    latest: Request

    def __call__(self, request: Request) -> Draft:
        self.latest = request
        return Draft(_REPLY, pause=_TOKEN_SECONDS if request.json["stream"] else 0)


class _Caller:
    def __init__(self, workload: Workload, http: httpx.AsyncClient) -> None:
        roles = {"agent": "assistant", "person": "user"}
        history = [{"role": roles[role], "content": text} for role, text in workload.context("en")["history"]]
        self._messages, self._http = [{"role": "system", "content": INSTRUCTIONS}, *history], http

    async def ask(self, url: str, number: int, *, stream: bool) -> Received:
        """Each call has a new last message, so none finds its turn prepared."""
        question = {"role": "user", "content": f"What does it cost? I am customer {number}{stream:d}."}
        body: dict[str, Any] = {"model": "scripted", "messages": [*self._messages, question], "stream": stream}
        received = await complete(self._http, url, body)
        require(received.is_complete and received.text == _REPLY, f"{received} from {url}")
        return received


async def _whole(caller: _Caller, urls: tuple[str, str, str]) -> Row:
    took: list[list[float]] = [[] for _ in urls]
    for number in range(_WARM_UP + WHOLE_CALLS):
        for side in ((number + turn) % len(urls) for turn in range(len(urls))):
            started = perf_counter()
            await caller.ask(urls[side], number, stream=False)
            took[side].append(perf_counter() - started)
    ours, bare, direct = (median(each[_WARM_UP:]) * 1e3 for each in took)
    detail = f"{ours - direct:.2f} ms against {bare - direct:.2f} ms, over a direct call of {direct:.2f} ms"
    ratio = (ours - direct) / (bare - direct)
    return Row("gateway: time added to a clean whole reply ÷ a pass-through's", ratio, "×", detail, at_most=1.5)


async def _streamed(caller: _Caller, model: _Model, urls: tuple[str, str], servers: tuple[Server, Server]) -> list[Row]:
    next_tokens = list(accumulate(len(Draft(each).tokens) for each in _SENTENCES))
    delays: tuple[list[float], list[float]] = [], []
    for number in range(_WARM_UP):
        for url in urls:
            await caller.ask(url, number, stream=True)
    before = [each.cpu_seconds() for each in servers]
    for number in range(_WARM_UP, _WARM_UP + STREAMS):
        for side in (0, 1) if number % 2 else (1, 0):
            received = await caller.ask(urls[side], number, stream=True)
            written = model.latest.written_at[1:]  # The first event has only the role.
            if side == 0:
                require(tuple(received.pieces) == _SENTENCES, f"not one sentence at a time: {received.pieces}")
                arrivals = received.times
            else:
                arrivals = [[*received.times, received.finished_at][index] for index in next_tokens]
            delays[side].extend(at - written[index] for at, index in zip(arrivals, next_tokens, strict=True))
    ours, bare = ((each.cpu_seconds() - start) / STREAMS * 1e3 for each, start in zip(servers, before, strict=True))
    late, bare_late = (percentile(each, 0.99) * 1e3 for each in delays)
    usual, bare_usual = (median(each) * 1e3 for each in delays)
    cpu = f"{ours:.1f} ms against {bare:.1f} ms, for {next_tokens[-1]} tokens"
    release = f"{late:.2f} ms against {bare_late:.2f} ms; medians {usual:.2f} and {bare_usual:.2f} ms"
    return [
        Row("gateway: CPU for a clean streamed reply ÷ a pass-through's", ours / bare, "×", cpu, at_most=2),
        Row("gateway: a sentence's release − a pass-through's, p99", late - bare_late, " ms", release, at_most=5),
    ]


async def measure(workload: Workload) -> list[Row]:
    folder, model = workload.empty_folder("gateway"), _Model()
    (folder / "all.banwords.txt").write_text(workload.banwords(10_000), encoding="utf-8")
    (folder / "settings.toml").write_text("banwords = { forms = false }\n")
    (folder / "en.persona.toml").write_text('language = "en"\n')
    address, bare_address = (f"127.0.0.1:{free_port()}" for _ in range(2))
    urls = f"http://{address}/personas/en/v1", f"http://{bare_address}/v1"
    async with (
        scripted_upstream(model, keep=False) as upstream,
        sidecar(folder, "--http", address, "--upstream", upstream.url) as ours,
        pass_through(bare_address, upstream.url) as bare,
        httpx.AsyncClient(trust_env=False, timeout=60) as http,
    ):
        await ours.settled()
        caller = _Caller(workload, http)
        return [await _whole(caller, (*urls, upstream.url)), *await _streamed(caller, model, urls, (ours, bare))]
