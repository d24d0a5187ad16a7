"""The callers that hold a Review stream."""

import asyncio
from collections.abc import Iterable
from typing import Self

import grpc

from native_bench.soak.audit import Audit
from native_bench.soak.generations import REFUSALS
from native_bench.soak.texts import Case, Line
from native_bench.soak.world import World, draw_judge, refused
from replycheck.v1 import replycheck_pb2 as pb


class Stream:
    """Whatever is read from it goes through an Audit."""

    def __init__(self, world: World, case: Case) -> None:
        self._world = world
        self._case = case
        self.audit = Audit(case, world.revisions)
        self.call = world.stub.Review()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.call.cancel()

    async def open(self, known: Iterable[str] = ()) -> None:
        await self.call.write(pb.ReviewRequest(open=pb.Open(context=self._case.context(known))))
        await self.catch_up()

    async def bubble(self, line: Line) -> None:
        self.audit.sent_bubble(line)
        await self.call.write(pb.ReviewRequest(bubble=line.bubble))

    async def finish(self) -> None:
        self.audit.sent_finish()
        await self.call.write(pb.ReviewRequest(finish=pb.Finish()))

    async def catch_up(self) -> None:
        while self.audit.owed:
            await self._read()

    async def read_to_end(self) -> None:
        while await self._read():
            pass

    async def _read(self) -> bool:
        response = await self.call.read()
        if not isinstance(response, pb.ReviewResponse):
            if (status := await self.call.code()) is not grpc.StatusCode.OK:
                raise grpc.aio.AioRpcError(status, grpc.aio.Metadata(), grpc.aio.Metadata(), await self.call.details())
            self.audit.closed()
            return False
        self.audit.received(response)
        for holder in (response, response.bubble):
            if holder.HasField("verdict"):
                self._world.note_verdict(holder.verdict, self._case)
        return True


async def review(world: World, case: Case) -> None:
    """An engine that goes on until a final verdict, with or without waiting for each result."""
    chance = case.chance
    waits, refusals = chance.random() < 0.7, 0
    async with Stream(world, case) as stream:
        await stream.open()
        while stream.audit.final is None:
            for step in _one_pass(world, case):
                if isinstance(step, pb.Amend):
                    await stream.call.write(pb.ReviewRequest(amend=step))
                    continue
                await stream.bubble(step)
                refusals += bool(step.faults)
                if refusals > REFUSALS or "AI_ADMIT" in step.faults:
                    await stream.read_to_end()
                    return
                if waits:
                    await stream.catch_up()
                    await asyncio.sleep(chance.uniform(0, 0.4))  # so that reloads fall inside the stream
            await stream.finish()
            if chance.random() < 0.1:
                await stream.call.done_writing()
                break
            await stream.catch_up()
            case.judge = draw_judge(chance)
        await stream.read_to_end()


def _one_pass(world: World, case: Case) -> list[Line | pb.Amend]:
    chance = case.chance
    steps: list[Line | pb.Amend] = [case.clean()]
    if chance.random() < 0.5:
        links = [world.link(case) for _ in range(chance.randint(1, 2))]
        steps += [case.linking(*links, known=False)] * (chance.random() < 0.3)
        steps += [pb.Amend(known_texts=links, history=[case.question()]), case.linking(*links)]
    for _ in range(chance.choice((0, 1, 1, 2))):
        steps.insert(chance.randint(0, len(steps)), case.tracer())
    return steps + [case.admission()] * (chance.random() < 0.04)


async def review_out_of_order(world: World, case: Case) -> None:
    async with Stream(world, case) as stream:
        request = pb.ReviewRequest(finish=pb.Finish())
        if case.chance.random() < 0.5:
            await stream.open()
            request = pb.ReviewRequest(open=pb.Open())
        with refused("FAILED_PRECONDITION"):
            await stream.call.write(request)
            await stream.read_to_end()


async def review_abandoned(world: World, case: Case) -> None:
    """Half-closes with a probe under way, and is owed nothing more."""
    link = world.link(case, "hang")
    async with Stream(world, case) as stream:
        await stream.open([link])
        await stream.bubble(case.linking(link))
        await stream.call.done_writing()
        await stream.read_to_end()
