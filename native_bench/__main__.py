"""Checks the answers, then times replycheck and its baselines in one run. Prints a Markdown table."""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

import uvloop

from native_bench import (
    corpus,
    crowds,
    finishing,
    gateway,
    idling,
    in_process,
    large_lists,
    peers,
    real_replies,
    round_trips,
    serving,
    stalls,
    streaming,
    traffic,
    worst_cases,
)
from native_bench.report import HEADER, machine
from native_bench.workload import Workload

_PARTS = {
    "replies": real_replies.measure,
    "serving": serving.measure,
    "in-process": in_process.measure,
    "streaming": streaming.measure,
    "worst-cases": worst_cases.measure,
    "stalls": stalls.measure,
    "crowds": crowds.measure,
    "round-trips": round_trips.measure,
    "large-lists": large_lists.measure,
    "finishing": finishing.measure,
    "gateway": gateway.measure,
    "idle": idling.measure,
}


async def _run(workload: Workload, options: argparse.Namespace) -> None:
    parts = [_PARTS[name](workload) for name in options.only or _PARTS]
    for rows in [peers.measure(workload, options.peer_python)] if options.peer_python else parts:
        if hasattr(rows, "__aiter__"):
            async for row in rows:
                print(row, flush=True)
        else:
            for row in rows:
                print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="native_bench", description=__doc__)
    parser.add_argument(
        "--corpus",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="chat as LANGUAGE.jsonl files, or a folder of agents' sets, each with dialogues.jsonl; repeatable",
    )
    parser.add_argument("--only", action="append", choices=_PARTS, help="run one part; repeatable")
    parser.add_argument("--peer-python", type=Path, help="measure openai-guardrails, installed for this Python")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        agent = next((traffic.from_folder(each) for each in options.corpus if traffic.is_in(each)), None)
        chat = next((corpus.from_folder(each) for each in options.corpus if not traffic.is_in(each)), None)
        workload = Workload(chat or corpus.built_in(), Path(folder), agent)
        length = mean(len(each.text) for each in workload.samples)
        print(
            f"{machine()}; {len(workload.samples):,} messages ({', '.join(workload.corpus)}) of {length:.0f} characters"
        )
        print(f"\n{HEADER}")
        uvloop.run(_run(workload, options))


if __name__ == "__main__":
    main()
