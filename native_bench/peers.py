"""The keyword check of openai-guardrails against `turn.check`: `make bench-peers`."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from native_bench.in_process import checked_calls, interleaved
from native_bench.report import Row, require
from native_bench.workload import Workload
from replycheck import Checker

_BATCHES, _BATCH = 10, 50


def measure(workload: Workload, python: Path) -> Iterator[Row]:
    calls, _ = checked_calls(workload, Checker.load(workload.config("small", workload.banwords(10_000))))
    command = [python, Path(__file__).with_name("peer_worker.py")]
    theirs = ours = 0.0
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        print(json.dumps([term.strip("*") for term in workload.terms]), file=peer.stdin)
        for first in range(0, _BATCHES * _BATCH, _BATCH):
            samples = workload.samples[first : first + _BATCH]
            print(json.dumps([each.text for each in samples]), file=peer.stdin, flush=True)
            seconds, hits = json.loads(peer.stdout.readline())
            require(hits == [each.has_banword for each in samples], "openai-guardrails disagrees")
            theirs += seconds * 1e6 / _BATCH / _BATCHES
            ours += interleaved({"ours": calls}, rounds=1)["ours"] / _BATCHES
    detail = f"{theirs / 1000:.1f} ms ÷ {ours:.1f} µs"
    yield Row("openai-guardrails' keyword check ÷ `turn.check`", theirs / ours, "×", detail, at_least=1000)
