"""What the commands that read decision logs share: their options, their times, and the account of what was not read.

Times are in UTC unless they name a zone.
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime, time, timedelta
from typing import TYPE_CHECKING

from replycheck.cli.lines import distinct, input_lines, input_name
from replycheck.cli.terminal import complain
from replycheck.core.model.codes import Code
from replycheck.core.model.errors import InvalidInputError
from replycheck.core.model.verdict import Outcome
from replycheck.engine.telemetry.jobs import JobFilter

if TYPE_CHECKING:
    from replycheck.cli.evaluation.history import History
    from replycheck.protocol.log_reader import LogReader

LOG_HELP = "decision logs in any order, .gz files and the output of kubectl logs included; - reads standard input"

_AGE = re.compile(r"([0-9]+(?:\.[0-9]+)?) ?([smhdw])")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAYS_AGO = {"today": 0, "yesterday": 1}


def add_logs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--log", action="extend", nargs="+", default=[], metavar="FILE", help=f"read, instead of a sidecar, {LOG_HELP}"
    )


def add_filters(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "filters",
        "A job must match each one that is given. Its time is that of its latest record. TIME is an age (90m, 2h, 1d, "
        "1w), today, yesterday, a date (2026-01-31) or an ISO time (2026-01-31T09:30). Days and times are in UTC, "
        "as in the output, unless a time names its zone (2026-01-31T09:30+01:00).",
    )
    group.add_argument("--persona", default="", metavar="NAME", help="jobs of this persona")
    group.add_argument(
        "--code", type=code_name, help="jobs in which this code refused something or had a shadow finding"
    )
    group.add_argument(
        "--outcome",
        type=str.upper,
        choices=list(Outcome.__members__),
        help="jobs whose latest verdict has this outcome",
    )
    group.add_argument("--since", type=start_time, metavar="TIME", help="jobs from this time on")
    group.add_argument("--until", type=end_time, metavar="TIME", help="jobs before this time; a day is included whole")


def code_name(text: str) -> str:
    try:
        return Code.named(text).value
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def job_filter(options: argparse.Namespace) -> JobFilter:
    since, until = (moment and moment.timestamp() for moment in (options.since, options.until))
    if options.since and options.until and since >= until:
        raise InvalidInputError(f"--since ({iso_time(since)}) must be earlier than --until ({iso_time(until)})")
    outcome = Outcome[options.outcome] if options.outcome else 0
    return JobFilter(options.persona, options.code or "", outcome, since, until)


@contextmanager
def read_history(paths: Sequence[str]) -> Iterator["History"]:
    """Afterwards it says what could not be read. Raises InvalidInputError if nothing could."""
    from replycheck.cli.evaluation.history import MAX_OPEN_JOBS, History

    yield (history := History((input_name(path), input_lines(path)) for path in distinct(paths)))
    account_for_lines(history.reader, "warning")
    if history.cut_short:
        complain(
            "warning",
            f"jobs summed up early, since more than {MAX_OPEN_JOBS:,} had no outcome yet: {history.cut_short:,}; "
            "one that went on later counts as two",
        )
    if not history.records and (history.reader.unreadable or history.reader.messages):
        raise InvalidInputError("found no record of a decision log; a sidecar writes one with --decision-log")


def account_for_lines(reader: "LogReader", level: str) -> None:
    for problem in reader.first_problems:
        complain(level, problem)
    if reader.unreadable > len(reader.first_problems):
        complain(level, f"{reader.unreadable:,} lines in all could not be read")
    if reader.messages:
        complain("note", f"lines skipped as the sidecar's own messages: {reader.messages:,}")


def coverage(history: "History") -> str:
    if not history.records:
        return "the log is empty"
    return f"the log runs from {iso_time(history.first)} to {iso_time(history.last)}"


def start_time(text: str) -> datetime:
    return _moment(text, into_the_day=timedelta())


def end_time(text: str) -> datetime:
    """A date includes the whole of its day."""
    return _moment(text, into_the_day=timedelta(days=1))


def _moment(text: str, into_the_day: timedelta) -> datetime:
    text, now = text.strip(), datetime.now(UTC)
    try:
        if age := _AGE.fullmatch(text):
            return now - timedelta(**{_UNITS[age[2]]: float(age[1])})
        if day := _day(text, now.date()):
            return datetime.combine(day, time(), UTC) + into_the_day
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(
            "expected an age (90m, 2h, 1d), today, yesterday, a date (2026-01-31) "
            f"or a time (2026-01-31T09:30, 2026-01-31T09:30+01:00), got {text!r}"
        ) from None


def _day(text: str, today: date) -> date | None:
    if text.lower() in _DAYS_AGO:
        return today - timedelta(days=_DAYS_AGO[text.lower()])
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def shown_time(seconds: float, precision: str = "seconds") -> str:
    """A time, with its date unless that is today. `--since` takes the long form back."""
    day, _, clock = iso_time(seconds, precision).partition("T")
    return clock if day == datetime.now(UTC).date().isoformat() else f"{day}T{clock}"


def iso_time(seconds: float, precision: str = "seconds") -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec=precision).replace("+00:00", "Z")
