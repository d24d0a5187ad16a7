"""Times, as people type them and read them. They are in UTC unless they name a zone."""

import argparse
import re
from datetime import UTC, date, datetime, time, timedelta

_AGE = re.compile(r"([0-9]+(?:\.[0-9]+)?) ?([smhdw])")
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_DAYS_AGO = {"today": 0, "yesterday": 1}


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
    """With its date unless that is today. `--since` takes the long form back."""
    day, _, clock = iso_time(seconds, precision).partition("T")
    return clock if day == datetime.now(UTC).date().isoformat() else f"{day}T{clock}"


def iso_time(seconds: float, precision: str = "seconds") -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec=precision).replace("+00:00", "Z")
