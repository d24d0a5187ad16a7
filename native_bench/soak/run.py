"""One run, from the start of the servers to the reading of the logs."""

import asyncio
import random
import re
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack
from pathlib import Path
from time import monotonic

import httpx

from native_bench.gateway.scenes import KINDS, Stage
from native_bench.loopback import HttpServer, http_server
from native_bench.processes import Server, sidecar
from native_bench.report import Row
from native_bench.soak import calls, ending, remains, traffic
from native_bench.soak.editor import Editor
from native_bench.soak.generations import Revisions
from native_bench.soak.ledger import Breach, Ledger, expect
from native_bench.soak.peers import Model, site
from native_bench.soak.texts import Case
from native_bench.soak.world import PATIENCE_SECONDS, World
from native_bench.upstream import Upstream, scripted_upstream
from replycheck.v1.admin_pb2_grpc import AdminServiceStub
from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceStub

_SITE_HOSTS = [f"127.0.1.{number}" for number in range(1, 5)]  # the sidecar limits requests by host
_SETTLING_SECONDS = 30


async def soak(folder: Path, seconds: float, rate: float, seed: int) -> list[Row]:
    ledger, revisions, cases = Ledger(), Revisions(), dict[str, Case]()
    log, decisions = folder / "sidecar.log", folder / "decisions.jsonl"
    rows: list[Row] = []
    async with AsyncExitStack() as stack:
        enter, model = stack.enter_async_context, Model(cases, ledger)
        judge = await enter(http_server(model, keep=False))
        sites = [await enter(http_server(site, host=host, keep=False)) for host in _SITE_HOSTS]
        editor = Editor(folder / "config", revisions, ledger, judge.url, _SITE_HOSTS)
        upstream = await enter(scripted_upstream(stage := Stage(), keep=False))
        flags = "--monitor", "127.0.0.1:0", "--http", "127.0.0.1:0", "--decision-log", str(decisions)
        server = await enter(sidecar(folder / "config", *flags, "--upstream", upstream.url, log=log))
        stack.callback(server.process.kill)  # if the run breaks off, the sidecar may be past a SIGTERM
        no_reuse = httpx.Limits(max_keepalive_connections=0)
        http = await enter(httpx.AsyncClient(timeout=PATIENCE_SECONDS, limits=no_reuse, trust_env=False))
        urls = [each.url for each in sites]
        stub, admin = ReplyCheckServiceStub(server.channel), AdminServiceStub(server.channel)
        world = World(seed, ledger, revisions, cases, urls, server.address, stub, admin, http, stage, *await _urls(log))
        with ledger.watching("the run"):
            async for row in _phases(world, server, model, editor, [judge, *sites], upstream, seconds, rate):
                rows.append(row)
    _read_logs(log, decisions, ledger, revisions)
    return [
        *_counts(ledger, revisions),
        *(Row(kind.value, ledger.breaches[kind], "", at_most=0) for kind in Breach),
        *rows,
    ]


async def _urls(log: Path) -> tuple[str, str]:
    """Of the monitor and the console, which chose their own ports."""

    async def announced() -> list[str]:
        found = re.search(r"metrics on (\S+)\n.*console on (\S+)\n", await asyncio.to_thread(log.read_text))
        return list(found.groups()) if found else []

    await ending.until(announced)
    monitor, console = await announced()
    return monitor, console


async def _phases(
    world: World,
    server: Server,
    model: Model,
    editor: Editor,
    peers: list[HttpServer],
    upstream: Upstream,
    seconds: float,
    rate: float,
) -> AsyncIterator[Row]:
    async def files() -> int:
        """The gateway's pool keeps idle connections to the upstream, which are no leak."""
        return await _fewest_files(server) - upstream.open_connections

    await traffic.one_of_each(world)
    await traffic.fill_the_stores(world)
    idle_files = await files()
    world.ledger.seen.clear()  # the counts are of the mix; a breach of the warm-up stays

    stop, readings = threading.Event(), list[tuple[float, float]]()
    editing = asyncio.create_task(asyncio.to_thread(editor.edit, seconds, random.Random(world.seed), stop))
    mixing = asyncio.create_task(traffic.mix(world, model, seconds, rate))
    started, most_files = monotonic(), 0
    try:
        while (elapsed := monotonic() - started) < seconds:
            expect(server.process.poll() is None, Breach.STATUS, f"the sidecar exited with {server.process.poll()}")
            readings.append((elapsed, server.megabytes()))
            most_files = max(most_files, server.open_files())
            await asyncio.sleep(0.5)
        await mixing
    finally:
        mixing.cancel()
        stop.set()
        await editing
    for row in remains.memory_rows(readings):
        yield row

    last = editor.settle(ending.LLM_SECONDS)

    async def is_in_force() -> bool:
        return f'config_info{{revision="{last.revision}"}}' in await calls.metrics(world)

    async def is_idle() -> bool:
        busy = (await calls.metrics(world))["open_calls"] or any(each.open_connections for each in peers)
        return not (busy or upstream.open_requests) and await files() <= idle_files

    expect(await ending.until(is_in_force), Breach.REVISION, "the last edit never came into force")
    await ending.until(is_idle, _SETTLING_SECONDS)
    gained, samples = await files() - idle_files, await calls.metrics(world)
    yield Row("descriptors gained, once idle", gained, "", f"from {idle_files}; peak {most_files}", at_most=0)
    yield Row("open calls, once idle", samples["open_calls"], "", at_most=0)
    yield Row(
        "connections left to the model and the sites", sum(each.open_connections for each in peers), "", at_most=0
    )
    yield Row("calls left running at the upstream", upstream.open_requests, "", at_most=0)
    # The sidecar's count includes calls whose callers had left.
    yield Row(
        "calls that the sidecar ended as INTERNAL", samples.get('errors_total{status="INTERNAL"}', 0), "", at_most=0
    )
    yield Row("broken edits that it reported", samples['reloads_total{result="failed"}'], "", at_least=1)
    yield Row("records that its decision log dropped", samples["dropped_records_total"], "", at_most=0)
    for row in await ending.terminate(world, server, model):
        yield row


async def _fewest_files(server: Server) -> int:
    """Over a second: the watcher and the decision log each hold one for a moment."""
    counts = []
    for _ in range(10):
        await asyncio.sleep(0.1)
        counts.append(server.open_files())
    return min(counts)


def _read_logs(log: Path, decisions: Path, ledger: Ledger, revisions: Revisions) -> None:
    for line in log.read_text(errors="replace").splitlines():
        with ledger.watching("the log"):
            remains.check_log_line(line)
            ledger.note("lines", "log")
    with decisions.open("rb") as records:
        for record in records:
            with ledger.watching("the decision log"):
                remains.check_record(record, revisions)
                ledger.note("lines", "decision log")


def _counts(ledger: Ledger, revisions: Revisions) -> Iterator[Row]:
    callers = [each.__name__.replace("_", " ") for each in traffic.MIX]
    yield from remains.tally(ledger, "calls", "calls checked", callers)
    yield Row("calls skipped because too many were in flight", ledger.seen["skipped", "calls"], "")
    yield from remains.tally(ledger, "cut", "calls cut off before their end", ["review"])
    yield from remains.tally(ledger, "verdicts", "verdicts", ["SEND", "REVISE", "UNVALIDATED, judge failed"])
    yield from remains.tally(ledger, "gateway", "calls to the gateway", KINDS)
    yield from remains.tally(ledger, "model", "requests to the model")
    yield from remains.tally(ledger, "judge failures", "verdicts with a failed judge", ["as scripted"])
    yield from remains.tally(ledger, "edits", "edits")
    partial = sum(not each.is_whole for each in revisions.in_force.values())
    yield Row("revisions seen in force", len(revisions.in_force), "", f"{partial} read during a save", at_least=3)
    yield from remains.tally(ledger, "lines", "log lines read", ["log", "decision log"])
