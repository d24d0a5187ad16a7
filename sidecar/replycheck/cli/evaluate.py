"""Measure precision and recall on labelled cases.

Exits with 1 if a code is under a threshold or, with --strict, a case is wrong. Exits with 2 if a case is malformed or
could not be run.
"""

import argparse
import json
from collections import Counter
from typing import TYPE_CHECKING

from replycheck.cli.lines import input_lines, input_name, progress
from replycheck.cli.options import Commands, add_command, add_config, load_checker, positive, share
from replycheck.cli.terminal import EXIT_CLEAN, EXIT_ERROR, EXIT_REFUSED, complain, paint, safe
from replycheck.core.model.errors import PreconditionError
from replycheck.core.model.wording import excerpt

if TYPE_CHECKING:
    from replycheck.cli.evaluation.cases import Case
    from replycheck.cli.evaluation.scoring import Evaluation, Share
    from replycheck.core.checker import Checker

_MISSES_SHOWN = 50


def register(commands: Commands) -> None:
    parser = add_command(commands, "eval", __doc__)
    add_cases(parser)
    add_config(parser)
    parser.add_argument("--full", action="store_true", help="a whole pass: also probe the links and ask the judge")
    parser.add_argument("--concurrency", type=positive, default=8, metavar="N", help="with --full (default: 8)")
    parser.add_argument("--shadow", action="store_true", help="count shadow findings as if they acted")
    parser.add_argument("--min-precision", type=share, default=0.0, metavar="SHARE", help="for each code, such as 0.95")
    parser.add_argument("--min-recall", type=share, default=0.0, metavar="SHARE", help="for each code")
    parser.add_argument("--strict", action="store_true", help="fail if any case is wrong, or is left out")
    parser.add_argument("--json", action="store_true", help="print the report as JSON")
    parser.set_defaults(run=run)


def add_cases(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("file", nargs="?", metavar="FILE", help="cases as JSON lines; - reads standard input")
    source.add_argument("--starter", action="store_true", help="use the model-labelled cases that ship with it")


def load_cases(options: argparse.Namespace, checker: "Checker") -> "list[Case]":
    from replycheck.cli.evaluation.cases import read_cases, starter_lines

    lines = starter_lines() if options.starter else input_lines(options.file)
    return read_cases(input_name(options.file or "starter.jsonl"), lines, checker)


def run(options: argparse.Namespace) -> int:
    report = _evaluate(options)
    shortfalls = report.shortfalls(options.min_precision, options.min_recall)
    if options.strict and report.misses:
        shortfalls.append(f"{len(report.misses):,} of {len(report.scored):,} cases are wrong")
    if options.json:
        print(json.dumps(report.as_json() | {"shortfalls": shortfalls}, indent=2))
    else:
        _print_report(report)
    for shortfall in shortfalls:
        complain("error", shortfall)
    for reason, cases in Counter(each.failure for each in report.failures).most_common(5):
        complain("error", f"{cases} cases could not be run, and are not scored: {reason}")
    if options.strict and report.left_out:
        complain("error", f"cases that were not run, since they need --full: {report.left_out:,}")
        return EXIT_ERROR
    return EXIT_ERROR if report.failures else EXIT_REFUSED if shortfalls else EXIT_CLEAN


def _evaluate(options: argparse.Namespace) -> "Evaluation":
    import asyncio

    from replycheck.cli.evaluation import running
    from replycheck.cli.evaluation.scoring import Evaluation

    checker = load_checker(options.config, options.rules)
    if not checker.settings.enable:
        raise PreconditionError("enable = false in settings.toml, so there is nothing to measure")
    if options.full and not checker.settings.uses_judge:
        raise PreconditionError("--full needs the judge: set llm.base_url and llm.model, and use_llm_validation")
    cases = load_cases(options, checker)
    if options.full:
        with progress(cases, "cases") as bar:
            results = asyncio.run(running.run_in_full(checker, cases, options.concurrency, bar.update))
    else:
        results = [running.run_locally(case) for case in progress(cases, "cases") if running.runs_locally(case)]
        if not results:
            raise PreconditionError("every case needs --full")
    return Evaluation(results, left_out=len(cases) - len(results), count_shadow=options.shadow)


def with_interval(share: "Share") -> str:
    low, high = share.interval
    return f"{share.value:6.1%} ({low * 100:3.0f}-{high * 100:3.0f})" if share.total else "-"


def _print_report(report: "Evaluation") -> None:
    for miss in report.misses[:_MISSES_SHOWN]:
        faults = [f"missed {code}" for code in miss.missed] + [f"false {code}" for code in miss.false_alarms]
        if miss.false_alarms or miss.wrong_quotes:
            faults.append("points at " + (", ".join(f'"{excerpt(quote)}"' for quote in miss.quotes[:3]) or "nothing"))
        place = f"line {miss.line}" + (f" ({excerpt(miss.id)})" if miss.id else "")
        print(paint(safe(f"{place}: {'; '.join(faults)}"), "red"), safe(excerpt(miss.text)), sep="\n    ")
    if len(report.misses) > _MISSES_SHOWN:
        print(f"and {len(report.misses) - _MISSES_SHOWN} more; --json has all")
    if report.misses:
        print()
    row = "{:<20}{:>7}{:>7}{:>8}{:>20}{:>20}".format
    print(paint(row("code", "found", "false", "missed", "precision (95%)", "recall (95%)"), "bold"))
    for name, score in (*report.by_code.items(), ("all", report.overall)):
        print(row(name, *score, with_interval(score.precision), with_interval(score.recall)))
    left_out = f"; {report.left_out} more need --full" if report.left_out else ""
    print(f"\n{len(report.scored) - len(report.misses)} of {len(report.scored)} cases right{left_out}")
    print("latency:", ", ".join(f"{name} {value:,.3f} ms" for name, value in report.milliseconds().items()))
    if report.usage["answers"]:
        print("judge:", ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in report.usage.items()))
