"""Show what a running sidecar, or decision logs, recorded of one job.

If its id was used more than once, each job is shown, and the filters choose among them. Times are in UTC.
Exits with 2 if there is no such job.
"""

import argparse
from collections.abc import Iterable, Mapping
from itertools import groupby
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import TYPE_CHECKING, TypeAlias

from replycheck.cli.logs import add_filters, add_logs, coverage, job_filter, read_history, shown_time
from replycheck.cli.options import Commands, add_command, add_rules, load_checker
from replycheck.cli.remote import add_server, admin_client
from replycheck.cli.terminal import EXIT_CLEAN, paint, print_text, safe
from replycheck.core.model.errors import InvalidInputError, NotFoundError, PreconditionError, shown
from replycheck.engine.telemetry.jobs import JobFilter, Step, with_jobs

if TYPE_CHECKING:
    from replycheck.cli.evaluation.history import History
    from replycheck.v1.admin_pb2 import TraceRecord

Records: TypeAlias = "Iterable[tuple[Step, TraceRecord]]"

_HELD_BYTES = 1024 * 1024


def register(commands: Commands) -> None:
    parser = add_command(commands, "trace", __doc__)
    # In `--log FILE JOB`, the option takes both words.
    parser.add_argument("job", metavar="JOB", help="the job_id of the call").required = False
    add_logs(parser)
    parser.add_argument(
        "--config", type=Path, metavar="DIR", help="with --log, the folder that says what your own codes mean"
    )
    add_rules(parser)
    parser.add_argument(
        "--as-case",
        action="store_true",
        help="print each refused or mended text as a case for `eval` that expects no refusal, or none by --code",
    )
    add_filters(parser)
    add_server(parser)
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    if options.job is None and len(options.log) < 2:
        raise InvalidInputError("name a JOB; `replycheck jobs` lists them")
    job_id = options.log.pop() if options.job is None else options.job
    if options.as_case and options.json:
        raise InvalidInputError("give --as-case or --json, not both")
    printer = (_CasePrinter if options.as_case else _Printer)(job_filter(options), as_json=options.json)
    meanings = (_print_logged if options.log else _print_recent)(job_id, printer, options)
    if not printer.printed:
        raise NotFoundError(f"job {shown(job_id)} is recorded, but does not match the filters")
    if not options.json and (codes := sorted(printer.codes & meanings.keys())):
        print()
        for code in codes:
            print(safe(f"{code:<{max(map(len, codes))}}  {meanings[code]}"))
    return EXIT_CLEAN


def _print_recent(job_id: str, printer: "_Printer", options: argparse.Namespace) -> Mapping[str, str]:
    """Gives what each code means."""
    from replycheck.protocol.log_reader import read_step
    from replycheck.protocol.requests import as_dict

    with admin_client(options) as client:
        records, codes = client.trace(job_id), client.settings().codes
    printer.print_jobs((read_step(as_dict(record)), record) for record in records)
    return {each.code: each.summary for each in codes}


def _print_logged(job_id: str, printer: "_Printer", options: argparse.Namespace) -> Mapping[str, str]:
    """Gives what each code means."""
    from replycheck.core.rules import RULES

    rules = load_checker(options.config, options.rules).rules if options.config or options.rules else RULES
    with read_history(options.log) as history:
        printer.print_jobs(_records_of(job_id, history))
    if not printer.found:
        raise NotFoundError(
            f"no record of job {shown(job_id)}; {coverage(history)}, "
            "and a clean bubble is logged only with trace.include_text"
        )
    return {code: rule.summary for code, rule in rules.items()}


def _records_of(job_id: str, history: "History") -> Records:
    from replycheck.protocol.summaries import summary

    for step, entry in history.steps():
        if step.job_id == job_id:
            try:
                summary(record := entry.record())  # raises for an outcome or a state that this version lacks
            except ValueError as error:
                history.reader.reject(entry.source, entry.line, error)
            else:
                yield step, record


class _Printer:
    def __init__(self, wanted: JobFilter, *, as_json: bool) -> None:
        self._wanted = wanted
        self._as_json = as_json
        self.found = self.printed = 0
        self.codes: set[str] = set()

    def print_jobs(self, records: Records) -> None:
        """Prints the jobs that match.

        Only its end shows whether one does, so its lines wait, on disk if they are many.
        """
        from replycheck.protocol.summaries import gaps

        for job, of_job in groupby(with_jobs(records), key=lambda each: each[0]):
            self.found += 1
            codes: set[str] = set()
            with SpooledTemporaryFile(_HELD_BYTES, "w+", encoding="utf-8") as held:
                heading, first = "", None
                for _, step, record in of_job:
                    first = first or record
                    codes.update(code for code, _, _ in step.findings)
                    if not self._as_json and heading != (heading := _heading(record)):
                        print(heading, file=held)
                    print(*_lines(record, as_json=self._as_json), sep="\n", file=held)
                if first and not self._as_json:
                    held.writelines(f"{paint(gap, 'yellow')}\n" for gap in gaps(job, first))
                if self._wanted.matches(job):
                    print(end="\n" if self.printed and not self._as_json else "")
                    held.seek(0)
                    for line in held:
                        (print_text if self._as_json else print)(line.removesuffix("\n"))
                    self.printed += 1
                    self.codes |= codes


class _CasePrinter(_Printer):
    def print_jobs(self, records: Records) -> None:
        from replycheck.cli.evaluation.writing import cases_of_job

        has_cases = False
        for job, of_job in groupby(with_jobs(records), key=lambda each: each[0]):
            self.found += 1
            cases = cases_of_job((record for _, _, record in of_job), self._wanted.code)
            # A job's codes leave out those that were mended.
            if self._wanted._replace(code="" if cases else self._wanted.code).matches(job):
                self.printed += 1
                for case in cases:
                    print_text(case)
                    has_cases = True
        if self.printed and not has_cases:
            raise PreconditionError("no checked text of this job is recorded; a case needs trace.include_text = true")


def _heading(record: "TraceRecord") -> str:
    persona = f", persona {record.persona_id}" if record.persona_id else ""
    return paint(safe(f"job {record.job_id}, {record.rpc}, revision {record.config_revision}{persona}"), "bold")


def _lines(record: "TraceRecord", *, as_json: bool) -> list[str]:
    from replycheck.protocol.json_lines import json_line
    from replycheck.protocol.requests import as_dict
    from replycheck.protocol.summaries import summary

    if as_json:
        return [json_line(as_dict(record))]
    headline, *details = summary(record)
    when = shown_time(record.time.ToMilliseconds() / 1000, "milliseconds")
    margin = f"{when}  pass {record.corrections_made + 1}  {record.duration_ms:9.3f} ms  "
    return [margin + safe(headline), *(" " * (len(margin) + 2) + safe(detail) for detail in details)]
