"""The callers that vanish, or stop reading."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import grpc

from native_bench.soak.calls import refine, repair, validate
from native_bench.soak.generations import REFUSALS
from native_bench.soak.peers import reset
from native_bench.soak.reviews import Stream, review
from native_bench.soak.texts import Case
from native_bench.soak.world import World, refused
from replycheck.client.messages import CHANNEL_OPTIONS
from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceStub

_OWN_CONNECTION = (*CHANNEL_OPTIONS, ("grpc.use_local_subchannel_pool", 1))
# By default gRPC takes in megabytes for a caller that does not read, and the sidecar would never notice.
_SMALL_WINDOW = (("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024))


@asynccontextmanager
async def _connection(
    world: World, address: str = "", *options: tuple[str, int]
) -> AsyncIterator[tuple[World, grpc.aio.Channel]]:
    async with grpc.aio.insecure_channel(address or world.address, (*_OWN_CONNECTION, *options)) as channel:
        yield replace(world, stub=ReplyCheckServiceStub(channel)), channel


async def _cut_short(world: World, case: Case, cut: Callable[[], Awaitable[None]] | None = None) -> None:
    """Until the cut, the call is checked like any other."""
    caller = case.chance.choice((review, review, review, validate, repair, refine))
    seconds = 10 ** case.chance.uniform(-2.5, 0.2)
    task = asyncio.create_task(caller(world, case))
    try:
        await asyncio.wait([task], timeout=seconds)
        if task.done():
            return task.result()
        world.ledger.note("cut", caller.__name__)
        if cut:
            await cut()
    finally:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)


async def cancelled(world: World, case: Case) -> None:
    await _cut_short(world, case)


async def closed_channel(world: World, case: Case) -> None:
    async with _connection(world) as (own, channel):
        await _cut_short(own, case, lambda: channel.close(None))


async def dropped_connection(world: World, case: Case) -> None:
    """Through a relay, which resets both sides with no word of HTTP/2."""
    host, port = world.address.split(":")
    writers: list[asyncio.StreamWriter] = []
    is_cut = False

    async def copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while (data := await reader.read(65536)) and not writer.is_closing():
                writer.write(data)
        reset(writer)

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        far_reader, far_writer = await asyncio.open_connection(host, int(port))
        writers.extend((far_writer, writer))
        if is_cut:
            await cut()
        await asyncio.gather(copy(reader, far_writer), copy(far_reader, writer))

    async def cut() -> None:
        nonlocal is_cut
        is_cut = True
        for writer in writers:
            reset(writer)

    listener = await asyncio.start_server(relay, host, 0)
    try:
        async with _connection(world, f"{host}:{listener.sockets[0].getsockname()[1]}") as (own, _):
            await _cut_short(own, case, cut)
    finally:
        listener.close()
        await cut()


async def dropped_http_request(world: World, case: Case) -> None:
    host, port = world.console_url.removeprefix("http://").split(":")
    _, writer = await asyncio.open_connection(host, int(port))
    head = (
        f"POST /api/GetStatus HTTP/1.1\r\nhost: {host}\r\ncontent-type: application/json\r\ncontent-length: 2\r\n\r\n"
    )
    writer.write((head + "{}"[: case.chance.randrange(3)]).encode())
    await asyncio.sleep(10 ** case.chance.uniform(-3, 0))
    reset(writer)


@asynccontextmanager
async def _unread(world: World, case: Case) -> AsyncIterator[Stream]:
    """A stream whose results do not fit its window, so the sidecar is left in the middle of a write."""
    async with _connection(world, "", *_SMALL_WINDOW) as (own, _), Stream(own, case) as stream:
        await stream.open()
        for line in (*[case.tracer(padding=2_000)] * REFUSALS, case.clean()):
            await stream.bubble(line)
        yield stream


async def stopped_reading(world: World, case: Case) -> None:
    """Then leaves, or reads again and is owed everything."""
    async with _unread(world, case) as stream:
        await stream.finish()
        await asyncio.sleep(case.chance.uniform(1, 5))
        if case.chance.random() < 0.5:
            await stream.call.done_writing()
            await stream.read_to_end()


async def silent(world: World, case: Case, status: str, opened: Callable[[], object]) -> None:
    """Sends nothing more, until the sidecar ends the stream."""
    async with Stream(world, case) as stream:
        await stream.open()
        opened()
        with refused(status):
            await stream.read_to_end()


async def deaf(world: World, case: Case, status: str, meanwhile: Callable[[], Awaitable[object]]) -> None:
    """Reads nothing, until the sidecar has given up on it."""
    async with _unread(world, case) as stream:
        await meanwhile()
        with refused(status):
            await stream.read_to_end()
