"""`turn.check` against a guardrail library and the fastest matchers alone: `make bench-peers`."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from native_bench.in_process import Calls, checked_calls, interleaved
from native_bench.report import Row, require
from native_bench.workload import Workload
from replycheck import Checker

_BATCHES = 10


def _by_turns(workload: Workload, calls: Calls, batch: int, *command: str | Path) -> tuple[float, float]:
    """Microseconds for a bubble: ours, and the peer's."""
    theirs = ours = 0.0
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        print(json.dumps([term.strip("*") for term in workload.terms]), file=peer.stdin)
        for first in range(0, _BATCHES * batch, batch):
            samples = workload.samples[first : first + batch]
            print(json.dumps([each.text for each in samples]), file=peer.stdin, flush=True)
            seconds, hits = json.loads(peer.stdout.readline())
            require(hits == [each.has_banword for each in samples], f"{command[-1]} disagrees")
            theirs += seconds * 1e6 / batch / _BATCHES
            ours += interleaved({"ours": calls}, rounds=1)["ours"] / _BATCHES
    return ours, theirs


def measure(workload: Workload, python: Path) -> Iterator[Row]:
    calls, _ = checked_calls(workload, Checker.load(workload.config("small", workload.banwords(10_000))))
    ours, theirs = _by_turns(workload, calls, 50, python, Path(__file__).with_name("peer_worker.py"))
    detail = f"{theirs / 1000:.1f} ms ÷ {ours:.1f} µs"
    yield Row("openai-guardrails' keyword check ÷ `turn.check`", theirs / ours, "×", detail, at_least=1000)
    for name in ("ahocorasick-rs", "hyperscan"):
        ours, theirs = _by_turns(workload, calls, 500, python, Path(__file__).with_name("matcher_worker.py"), name)
        yield Row(f"`turn.check` ÷ {name} alone", ours / theirs, "×", f"{ours:.1f} µs ÷ {theirs:.2f} µs")
