"""The gateway in front of a scripted upstream: its cost against a bare pass-through, and a crowd of streams."""

from collections.abc import AsyncIterator

from native_bench.gateway import crowd, overhead
from native_bench.report import Row
from native_bench.workload import Workload


async def measure(workload: Workload) -> AsyncIterator[Row]:
    for row in await overhead.measure(workload):
        yield row
    for row in await crowd.measure(workload.empty_folder("gateway-crowd")):
        yield row
