"""Starts the local judge of deploy/local-judge and measures it. Answers are kept, so a second run takes seconds."""

import argparse
import asyncio
import tempfile
from pathlib import Path

from native_bench.judge import grounding, questions, report, rewriting
from native_bench.judge.setup import RECIPE, Setup
from native_bench.llama import llama_server
from native_bench.report import HEADER, machine
from replycheck.cli.evaluation.answer_cache import CachingLlm
from replycheck.cli.options import positive

PARTS = {
    "questions": questions.measure,
    "grounding": grounding.measure,
    "latency": questions.measure_latency,
    "report": report.measure,
    "repair": rewriting.measure_repair,
    "refine": rewriting.measure_refine,
}


async def _run(base_url: str, options: argparse.Namespace) -> None:
    setup = Setup(base_url, options.data, CachingLlm(options.cache), options.show, options.sample)
    async with setup.engine:
        print(f"{machine()}; {setup.checker.settings.llm.model}\n\n{HEADER}")
        for name in options.only or PARTS:
            async for row in PARTS[name](setup):
                print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="native_bench.judge", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of outside data; docs/accuracy.md has its layout")
    parser.add_argument("--server", required=True, help="llama-server")
    parser.add_argument("--model", required=True, help="a GGUF file")
    parser.add_argument("--cache", required=True, type=Path, help="where the answers are kept")
    parser.add_argument("--only", action="append", choices=PARTS, help="run one part; repeatable")
    parser.add_argument("--show", action="store_true", help="print the fitted thresholds, and each rewritten text")
    parser.add_argument(
        "--sample",
        type=positive,
        metavar="N",
        help="a seeded N cases of each set, with the thresholds as they are written",
    )
    options = parser.parse_args()

    def command(port: int) -> list[str]:
        return [str(RECIPE / "serve"), options.server, options.model, str(port)]

    with tempfile.TemporaryDirectory() as folder, llama_server(command, Path(folder, "server.log")) as base_url:
        asyncio.run(_run(base_url, options))


if __name__ == "__main__":
    main()
