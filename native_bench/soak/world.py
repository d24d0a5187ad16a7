"""What every caller shares, and how one call is run and held to account."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

import grpc
import httpx

from native_bench.gateway.scenes import Stage
from native_bench.soak.checks import check_status, is_unchecked
from native_bench.soak.generations import Revisions
from native_bench.soak.ledger import Breach, BreachError, Ledger
from native_bench.soak.peers import FAILURES, PAGES
from native_bench.soak.texts import LANGUAGES, Case, marker
from replycheck.v1 import replycheck_pb2 as pb

if TYPE_CHECKING:
    from replycheck.v1.admin_pb2_grpc import AdminServiceAsyncStub
    from replycheck.v1.replycheck_pb2_grpc import ReplyCheckServiceAsyncStub

PATIENCE_SECONDS = 60  # several times what the slowest call takes, so that a busy machine is no hang

Caller = Callable[["World", Case], Awaitable[None]]


@contextmanager
def refused(*statuses: str) -> Iterator[None]:
    """The call in the block must end with one of these."""
    try:
        yield
    except grpc.aio.AioRpcError as error:
        check_status(error.code().name, statuses, error.details())
    else:
        check_status("OK", statuses)


@dataclass
class World:
    seed: int
    ledger: Ledger
    revisions: Revisions
    cases: dict[str, Case]
    sites: list[str]
    address: str
    stub: "ReplyCheckServiceAsyncStub"
    admin: "AdminServiceAsyncStub"
    http: httpx.AsyncClient
    stage: Stage
    monitor_url: str
    console_url: str

    def case(self, judge: str = "") -> Case:
        number = len(self.cases)
        chance = random.Random(f"{self.seed}/{number}")
        case = self.cases[marker(number)] = Case(marker(number), chance.choice(LANGUAGES), chance)
        case.judge = judge or draw_judge(chance)
        return case

    def link(self, case: Case, page: str = "") -> str:
        page = page or ("alive" if case.chance.random() < 0.5 else case.chance.choice(list(PAGES)))
        return f"{case.chance.choice(self.sites)}/{page}/{case.marker}/{case.chance.randrange(10**9)}"

    def note_verdict(self, verdict: pb.Verdict, case: Case) -> None:
        name = pb.Outcome.Name(verdict.outcome).removeprefix("OUTCOME_")
        failed = is_unchecked(verdict, pb.REASON_LLM_FAILED)
        self.ledger.note("verdicts", name + ", judge failed" * failed)
        if failed:
            self.ledger.note("judge failures", "as scripted" if case.judge in FAILURES else "outage, breaker or delay")

    async def play(self, caller: Caller, case: Case, topic: str = "calls", patience: float = PATIENCE_SECONDS) -> None:
        name = caller.__name__.replace("_", " ")
        with self.ledger.watching(f"{name} {case.marker}"):
            case.oldest = self.revisions.newest
            try:
                async with asyncio.timeout(patience):
                    await caller(self, case)
            except TimeoutError:
                raise BreachError(Breach.HANG, f"not over after {patience:g} s") from None
            except grpc.aio.AioRpcError as error:
                check_status(error.code().name, ["OK"], error.details())
            except httpx.HTTPError as error:
                raise BreachError(Breach.STATUS, repr(error)) from None
            self.ledger.note(topic, name)


def draw_judge(chance: random.Random) -> str:
    return chance.choices(("clean", "faulty", chance.choice(FAILURES)), (60, 18, 22))[0]
