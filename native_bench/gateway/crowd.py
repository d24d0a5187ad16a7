"""Many streams at once, with faulty drafts, a failing upstream and callers that leave.

The sidecar runs in this process, where its tasks can be counted. So nothing here is timed.
"""

import asyncio
import logging
import random
from collections import Counter
from itertools import count
from pathlib import Path
from time import monotonic

import httpx

from native_bench.gateway.scenes import KINDS, Scene, Stage
from native_bench.report import Row, require
from native_bench.upstream import scripted_upstream
from replycheck.server.http.gateway.options import UpstreamOptions
from replycheck.server.lifecycle import Options, Sidecar

STREAMS, SECONDS = 200, 60
_TOKEN_SECONDS = 0.1
_SETTLING_SECONDS = 10
_LANGUAGES = ("en", "fr", "ru")


def _remains(upstream_connections: int) -> tuple[int, int]:
    """Descriptors and tasks. An idle connection to the upstream has both its ends here, and the upstream's task."""
    descriptors = len(list(Path("/proc/self/fd").iterdir()))
    return descriptors - 2 * upstream_connections, len(asyncio.all_tasks()) - upstream_connections


async def measure(folder: Path) -> list[Row]:
    for language in _LANGUAGES:
        (folder / f"{language}.persona.toml").write_text(f'language = "{language}"\n')
    logging.getLogger("replycheck").setLevel(logging.ERROR)  # Each scripted failure would be a warning.
    stage, chance, numbers, played = Stage(), random.Random(1), count(90_210_000_000_000), Counter[str]()
    no_reuse = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    async with (
        scripted_upstream(stage, keep=False) as upstream,
        Sidecar(Options(folder, ["127.0.0.1:0"], "127.0.0.1:0", upstream=UpstreamOptions(upstream.url))) as sidecar,
        httpx.AsyncClient(trust_env=False, timeout=60, limits=no_reuse) as http,
    ):
        peak = 0

        async def play(kind: str) -> None:
            nonlocal peak
            link = f"{upstream.url}/invented"
            scene = Scene(kind, chance.choice(_LANGUAGES), str(next(numbers)), link, True, _TOKEN_SECONDS)
            received = await stage.play(scene, http, sidecar.http_url)
            require(scene.is_right(received), f"{received} for {scene}")
            played[kind] += 1
            peak = max(peak, len(sidecar.streams))

        async def keep_calling(until: float) -> None:
            while monotonic() < until:
                await play(chance.choices(list(KINDS), list(KINDS.values()))[0])

        await asyncio.gather(*map(play, KINDS))
        await asyncio.sleep(1)
        before = _remains(upstream.open_connections)
        played.clear()
        await asyncio.gather(*(keep_calling(monotonic() + SECONDS) for _ in range(STREAMS)))
        for _ in range(_SETTLING_SECONDS):
            await asyncio.sleep(1)
            if (after := _remains(upstream.open_connections)) == before:
                break
        kinds = "; ".join(f"{kind} {number:,}" for kind, number in played.most_common())
        pooled = f"besides {upstream.open_connections} idle connections in the pool"
        return [
            Row(f"gateway: right answers of {STREAMS} callers in {SECONDS} s", played.total(), "", kinds),
            Row("gateway: streams open at once", peak, ""),
            Row("gateway: descriptors left", after[0] - before[0], "", pooled, at_most=0),
            Row("gateway: tasks left", after[1] - before[1], "", at_most=0),
            Row("gateway: upstream calls left running", upstream.open_requests, "", at_most=0),
        ]
