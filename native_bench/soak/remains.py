"""What a run leaves behind: memory readings, two logs, and counts."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import linear_regression, median

from native_bench.report import Row
from native_bench.soak.generations import Revisions
from native_bench.soak.ledger import Breach, Ledger, expect
from native_bench.soak.texts import markers_in

_MAX_GROWTH_MB = 10  # about what comes and goes between two full passes of the garbage collector
_MIN_WARM_UP_SECONDS = 95  # before that, the allocator is still growing to fit the mix
_EXPECTED = re.compile(r"\S+ \S+ (?:INFO |WARNING the \w+ call failed: |ERROR \S+\.(?:toml|txt)\b.* stays in force\)$)")
_ALARMING = re.compile(r"Traceback|never retrieved|never awaited|Warning:|^\S+ \S+ (?:ERROR|CRITICAL) |^[EF]\d{4} ")
# Our own time-outs and broken answers have messages of their own; this one hides an exception.
_HIDDEN_EXCEPTION = "failed with"


def is_missed(row: Row) -> bool:
    over = row.at_most is not None and row.value > row.at_most
    return over or (row.at_least is not None and row.value < row.at_least)


def memory_rows(readings: Sequence[tuple[float, float]]) -> list[Row]:
    """From seconds and megabytes. The first third is warm-up; a window is a quarter of the rest."""
    times, sizes = zip(*readings[len(readings) // 3 :], strict=True)
    window = max(1, len(sizes) // 4)
    first, last = median(sizes[:window]), median(sizes[-window:])
    windows = f"{first:.1f} MB in the first window, {last:.1f} MB in the last; peak {max(sizes):.1f} MB"
    slope = linear_regression(times, sizes).slope * 60
    most = _MAX_GROWTH_MB if times[0] >= _MIN_WARM_UP_SECONDS else None
    windows += "" if most else "; the run is too short for a target"
    return [
        Row("resident memory gained", round(last - first, 2), " MB", windows, at_most=most),
        Row("its slope", round(slope, 2), " MB/min", f"least squares, from {times[0]:.0f} s to {times[-1]:.0f} s"),
    ]


def check_log_line(line: str) -> None:
    is_alarming = _HIDDEN_EXCEPTION in line or (_ALARMING.search(line) and not _EXPECTED.match(line))
    expect(not is_alarming, Breach.LOG, line)
    expect(not markers_in(line.encode()), Breach.TEXT, "the log holds a call's text", line)


def check_record(line: bytes, revisions: Revisions) -> None:
    """One line of the decision log."""
    try:
        record = json.loads(line)
    except ValueError:
        record = None
    expect(record and line.endswith(b"\n"), Breach.LOG, "a record is not whole", line)
    # A gateway's job is not named after its marker, so a record with no text has none.
    allowed = (0, 1) if record.get("rpc") == "Gateway" else (1,)
    expect(len(markers_in(line)) in allowed, Breach.TEXT, "a record is not about exactly one call", line)
    revisions.named(record["config_revision"])


def tally(ledger: Ledger, topic: str, measure: str, needed: Iterable[str] = ()) -> Iterator[Row]:
    """A run in which one of `needed` never happened has not tested it, and fails."""
    counts = ledger.about(topic)
    yield Row(measure, sum(counts.values()), "", "; ".join(f"{name} {count:,}" for name, count in counts.items()))
    for name in needed:
        if name not in counts:
            yield Row(f"{measure}: {name}", 0, "", "never happened", at_least=1)
