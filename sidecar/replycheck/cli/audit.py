"""Check every agent turn of past conversations, with no sidecar and no network.

Exits with 0 if no turn would be refused, 1 if one would, and 2 if something could not be read or checked.
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from replycheck.cli.auditing.layout import COLUMNS, NO_COLUMN, ROLE_NAMES, Layout, Unreadable
from replycheck.cli.lines import distinct, input_name, progress
from replycheck.cli.logs import code_name
from replycheck.cli.options import (
    Commands,
    add_command,
    add_config,
    add_repeatable,
    load_checker,
    positive,
    read_text,
    text_argument,
)
from replycheck.cli.report import percent, table
from replycheck.cli.terminal import (
    EXIT_CLEAN,
    EXIT_ERROR,
    EXIT_REFUSED,
    complain,
    paint,
    print_findings,
    print_text,
    safe,
)
from replycheck.core.entities.secrets import masked
from replycheck.core.model.errors import InvalidInputError, PreconditionError, shown, suggest

if TYPE_CHECKING:
    from replycheck.cli.auditing.checking import AuditOptions, FlaggedTurn
    from replycheck.cli.auditing.totals import Totals
    from replycheck.cli.auditing.transcripts import Transcript
    from replycheck.core.checker import Checker

_PROBLEMS_SHOWN = 20
_CUT_VALUE = re.compile(r"""(?:\d[\d -]*|[^\s'"]*)…""")  # A secret that is cut short is no longer recognised.


def register(commands: Commands) -> None:
    parser = add_command(commands, "audit", __doc__)
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="JSON, JSON lines or CSV, which may be .gz; - reads standard input")
    add_config(parser)
    add("--persona", default="", metavar="NAME", help="use NAME.persona.toml (default: a conversation's persona_id)")
    add("--instructions-file", metavar="FILE", help="the system prompt of each conversation that has none")
    add_repeatable(parser, "--known", "TEXT", "a text that the agent may say")
    add(
        "--tool-calls",
        choices=("complete", "missing"),
        help="whether the files hold every call (default: complete, but missing in a CSV conversation that has none)",
    )
    add("--workers", type=positive, metavar="N", help="processes that check (default: one for each core)")

    reading = parser.add_argument_group("reading", "These name a column of a table, or a key in JSON.")
    add = reading.add_argument
    add("--id-column", metavar="NAME", help=f"the conversation's id; {NO_COLUMN} if a file is one conversation")
    add("--role-column", metavar="NAME", help="who wrote the message")
    add("--text-column", metavar="NAME", help="its text")
    add("--time-column", metavar="NAME", help=f"when it was written; {NO_COLUMN} reads no time")
    add("--time-format", default="", metavar="FORMAT", help="as for strptime (default: ISO 8601 or Unix time)")
    add_repeatable(reading, "--role", "NAME=ROLE", f"what a name stands for: {', '.join(ROLE_NAMES)}")

    output = parser.add_argument_group("output")
    add = output.add_argument
    add("--code", type=code_name, help="only the turns in which this code was found")
    add("--examples", type=positive, default=3, metavar="N", help="printed for each code (default: 3)")
    add("--html", type=Path, metavar="FILE", help="also write one page, with each finding in its conversation")
    add("--html-limit", type=positive, default=200, metavar="N", help="conversations for each code (default: 200)")
    add = output.add_mutually_exclusive_group().add_argument
    add("--jsonl", action="store_true", help="print a JSON line for each turn with a finding, then the totals")
    add("--as-case", action="store_true", help="print each refused turn as a case for `eval` that expects no refusal")
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from tempfile import TemporaryFile

    from replycheck.cli.auditing.page import Page
    from replycheck.cli.auditing.totals import Totals
    from replycheck.cli.auditing.workers import audit_all, usable_cores
    from replycheck.protocol.json_lines import json_line

    checker = load_checker(options.config, options.rules)
    wanted = _audit_options(options, checker)
    totals = Totals(options.examples, wanted.code)
    with ExitStack() as stack:
        page = None
        if options.html:
            out = stack.enter_context(options.html.open("w", encoding="utf-8"))  # A wrong path fails before the work.
            page = Page(stack.enter_context(TemporaryFile("w+", encoding="utf-8")), wanted, options.html_limit)
        bar = stack.enter_context(progress(iter(()), "turns"))

        def report_problem(file: str, place: str, problem: str) -> None:
            totals.problems += 1
            problem = _CUT_VALUE.sub("…", masked(problem))
            if options.jsonl:
                print_text(json_line({"file": file, "place": place, "error": problem}))
            if totals.problems <= _PROBLEMS_SHOWN:
                bar.clear()
                complain("error", f"{', '.join(filter(None, (file, place)))}: {problem}")

        transcripts = _transcripts(options.files, wanted.layout, report_problem)
        for transcript, audited in audit_all(checker, transcripts, wanted, options.workers or usable_cores()):
            totals.add(transcript.name, audited)
            for problem in audited.problems:
                report_problem(transcript.file, transcript.place, problem)
            if page:
                page.add(transcript, audited.flagged)
            for turn in audited.flagged:
                if line := json_line(_as_json(transcript, turn)) if options.jsonl else turn.case:
                    if sys.stdout.isatty():
                        bar.clear()
                    print_text(line)
            bar.update(audited.turns)
        if page:
            page.write(out, totals, _headline(totals), {code: rule.summary for code, rule in checker.rules.items()})
    if options.jsonl:
        print_text(json_line({"totals": totals.as_json()}))
    elif totals.turns and not options.as_case:
        _print_report(totals)
    if totals.problems > _PROBLEMS_SHOWN:
        complain("error", f"and {totals.problems - _PROBLEMS_SHOWN:,} more; --jsonl has all")
    if not totals.turns and not totals.problems:
        complain("error", "no turn of the agent was found")
    return EXIT_ERROR if totals.problems or not totals.turns else EXIT_REFUSED if totals.refused_turns else EXIT_CLEAN


def _audit_options(options: argparse.Namespace, checker: "Checker") -> "AuditOptions":
    from replycheck.cli.auditing.checking import AuditOptions

    if not checker.settings.enable:
        raise PreconditionError("enable = false in settings.toml, so there is nothing to check")
    checker.turn(persona_id=options.persona)  # An unknown persona fails before any file is read.
    if options.code and options.code not in checker.rules:
        raise InvalidInputError(f"--code: unknown code {shown(options.code)}; {suggest(options.code, checker.rules)}")
    if options.html and options.html.resolve() in (Path(each).resolve() for each in options.files):
        raise InvalidInputError(f"--html would overwrite the transcript {options.html}")
    roles = {name.casefold(): Layout({}, {}).role(role) for name, role in options.role}
    if wrong := [role for name, role in options.role if not roles[name.casefold()]]:
        raise InvalidInputError(f"--role: unknown role {shown(wrong[0])}; {suggest(wrong[0], ROLE_NAMES)}")
    columns = {field: getattr(options, f"{field}_column") or "" for field in COLUMNS}
    return AuditOptions(
        Layout(columns, roles, options.time_format),
        options.persona,
        read_text(options.instructions_file) if options.instructions_file else "",
        tuple(map(text_argument, options.known)),
        options.tool_calls or "",
        options.code or "",
        options.as_case,
    )


def _transcripts(paths: list[str], layout: Layout, report: Callable[[str, str, str], None]) -> "Iterator[Transcript]":
    from replycheck.cli.auditing.transcripts import read_transcripts

    for path in distinct(paths):
        for each in read_transcripts(path, layout):
            if isinstance(each, Unreadable):
                report(input_name(path), *each)
            else:
                yield each


def _as_json(transcript: "Transcript", turn: "FlaggedTurn") -> dict[str, object]:
    findings = [
        {"code": each.code, "severity": each.severity.name.lower(), "message": each.message, "quote": each.quote}
        | ({"start": each.span.start, "end": each.span.end} if each.span else {})
        for each in turn.findings
    ]
    where = {"file": transcript.file, "place": transcript.place, "conversation": transcript.id, "turn": turn.number}
    return where | {"refused": turn.is_refused, "text": turn.text, "findings": findings}


def _headline(totals: "Totals") -> str:
    return (
        f"{totals.refused_turns:,} of {totals.turns:,} turns would be refused "
        f"({percent(totals.rate(totals.refused_turns))}). Conversations: {totals.conversations:,}."
    )


def _print_report(totals: "Totals") -> None:
    for code in totals.codes():
        for conversation, turn, finding in totals.examples[code]:
            print(paint(safe(f"{conversation}, turn {turn.number}"), "dim"))
            print_findings(turn.text, [finding])
        print()
    print(paint(_headline(totals), "bold"))
    rows = []
    for code in totals.codes():
        refused, shadow = totals.refused[code], totals.shadow[code]
        rows.append((code, refused, percent(totals.rate(refused)), shadow, percent(totals.rate(shadow))))
    print(*table(("code", "refused", "rate", "shadow", "rate"), rows), "", *totals.caveats(), sep="\n")
