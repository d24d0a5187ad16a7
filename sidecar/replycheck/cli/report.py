"""Sum up decision logs: refusal rates by code and persona, shadow findings, outcomes, terms, passes and tokens.

The counts are of jobs. A reply is a job of any call but CheckBubble, and it counts as refused if a code
sent any of its bubbles or passes back, even if it was mended and sent. Jobs of CheckBubble alone are counted apart,
and get rates only with trace.include_text, without which the clean ones are not logged. Terms need that setting too.
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from replycheck.cli.logs import LOG_HELP, add_filters, coverage, iso_time, job_filter, read_history
from replycheck.cli.options import Commands, add_command, positive
from replycheck.cli.terminal import EXIT_CLEAN, paint, print_text, safe, width

Totals = Mapping[str, Any]

_RATES = ("refused", "rate", "shadow", "rate")


def register(commands: Commands) -> None:
    parser = add_command(commands, "report", __doc__)
    parser.add_argument("logs", nargs="+", metavar="LOG", help=LOG_HELP)
    parser.add_argument("--top", type=positive, default=10, metavar="N", help="list this many terms (default: 10)")
    parser.add_argument("--json", action="store_true", help="print one JSON object; an unknown rate is null")
    add_filters(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from replycheck.cli.evaluation.report import LogTotals, ReportedJob
    from replycheck.protocol.json_lines import json_line

    wanted, report, jobs, matching = job_filter(options), LogTotals(), 0, 0
    with read_history(options.logs) as history:
        for job in history.jobs(ReportedJob):
            jobs += 1
            if wanted.matches(job):
                matching += 1
                report.add(job)
    totals = report.totals(options.top)
    if options.json:
        log = {
            "records": history.records,
            "first": iso_time(history.first) if history.records else None,
            "last": iso_time(history.last) if history.records else None,
            "jobs": jobs,
            "matching_jobs": matching,
            "jobs_cut_short": history.cut_short,
            "sidecar_messages": history.reader.messages,
            "unreadable": history.reader.unreadable,
        }
        print_text(json_line({"log": log} | totals))
        return EXIT_CLEAN
    print(f"Records: {history.records:,}; jobs: {jobs:,}; {coverage(history)}.")
    if history.reader.unreadable:
        print(f"Lines that could not be read, and are in no count: {history.reader.unreadable:,}.")
    if matching < jobs:
        print(f"Jobs that match the filters: {matching:,}. Every count and rate is of these.")
    for section in (_replies, _single_bubbles, _terms, _tokens):
        for line in section(totals):
            print(line)
    return EXIT_CLEAN


def _replies(totals: Totals) -> Iterator[str]:
    replies, passes = totals["replies"], totals["passes"]
    if not replies["jobs"]:
        return
    yield from _heading("Replies (Validate, Review, the gateway, Repair and Refine)")
    yield "A refused reply had a bubble or a pass sent back, whatever its outcome."
    yield "A Review that was left before any finding or verdict is not logged."
    yield from _group(replies)
    if "REVISE" in replies["outcomes"]:
        yield "A reply stays at REVISE if it was left, or if its next pass had another job_id and so counts anew."
    if passes["mean"]:
        ended = sum(passes["replies"].values())
        rows = [(number, jobs, percent(jobs / ended)) for number, jobs in passes["replies"].items()]
        yield from table(("passes", "jobs", "share"), rows)
        yield f"A reply with a final outcome took {passes['mean']:.2f} passes on average."
    delivered = sum(totals["how"].values())
    shares = [(how, jobs, percent(jobs / delivered)) for how, jobs in totals["how"].items()]
    yield from table(("reply", "jobs", "share"), shares)


def _single_bubbles(totals: Totals) -> Iterator[str]:
    bubbles = totals["single_bubbles"]
    if bubbles["jobs"]:
        yield from _heading("Single bubbles (CheckBubble)")
        if bubbles["refused_rate"] is None:
            yield "There are no rates, since a clean bubble is logged only with trace.include_text."
        yield from _group(bubbles)


def _group(group: Totals) -> Iterator[str]:
    personas = [(name or "(none)", each["jobs"], *_rates(each)) for name, each in group["personas"].items()]
    yield from table(("persona", "jobs", *_RATES), [*personas, ("(all)", group["jobs"], *_rates(group))])
    yield from table(("code", *_RATES), [(code, *_rates(each)) for code, each in group["codes"].items()])
    has_rates = group["refused_rate"] is not None
    shares = [(name, jobs, jobs / group["jobs"] if has_rates else None) for name, jobs in group["outcomes"].items()]
    yield from table(("outcome", "jobs", "share"), [(name, jobs, percent(share)) for name, jobs, share in shares])


def _terms(totals: Totals) -> Iterator[str]:
    terms = totals["terms"]
    if terms["top"] or terms["jobs_without_text"]:
        yield from _heading("Terms (BANWORD and your own rules), as the replies spelled them")
    if terms["jobs_without_text"]:
        yield f"Jobs whose terms are unknown, since trace.include_text was off: {terms['jobs_without_text']:,}."
    if not terms["exact"]:
        yield "There were too many different terms to keep, so these counts may be too low."
    rows = [(each["term"], each["code"], each["jobs"]) for each in terms["top"]]
    yield from table(("term", "code", "jobs"), rows, names=2)


def _tokens(totals: Totals) -> Iterator[str]:
    if totals["tokens"]:
        yield from _heading("Tokens (the cached ones are among the input)")
        rows = [(purpose, *each.values()) for purpose, each in totals["tokens"].items()]
        yield from table(("purpose", "input", "cached", "output"), rows)


def _heading(text: str) -> tuple[str, str]:
    return "", paint(text, "bold")


def _rates(counts: Totals) -> tuple[int, str, int, str]:
    return counts["refused"], percent(counts["refused_rate"]), counts["shadow"], percent(counts["shadow_rate"])


def percent(rate: float | None) -> str:
    if rate is None:
        return "-"
    return "<0.1%" if 0 < rate < 0.001 else f"{rate:.1%}"


def table(head: Sequence[str], rows: Sequence[Sequence[str | int]], names: int = 1) -> Iterator[str]:
    """The first `names` columns are aligned left."""
    if not rows:
        return
    cells = [[f"{each:,}" if isinstance(each, int) else safe(each) for each in row] for row in (head, *rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    yield ""
    for row in cells:
        gaps = (" " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        padded = (
            cell + gap if place < names else gap + cell for place, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        yield "  " + "  ".join(padded)
