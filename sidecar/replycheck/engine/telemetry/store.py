"""The latest records, in memory."""

from collections import deque

from replycheck.core.model.trace import Record
from replycheck.engine.telemetry.jobs import ends_job

MAX_BYTES = 8 * 1024 * 1024


def keep_latest(records: list[Record], count: int) -> None:
    """Drops the older records of a job id, and marks a job that loses its start."""
    if len(records) > count:
        if not ends_job(records[-count - 1].event):
            records[-count] = records[-count]._replace(follows_gap=True)
        del records[:-count]


class TraceStore:
    """The latest records, by job. The oldest record goes first, so an old job may have lost its start."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._room = max_bytes
        self._order: deque[tuple[str, int]] = deque()
        self._jobs: dict[str, list[Record]] = {}  # the most recently active comes last

    def add(self, record: Record, weight: int) -> None:
        records = self._jobs.pop(record.job_id, None) or []
        records.append(record)
        self._jobs[record.job_id] = records
        self._order.append((record.job_id, weight))
        self._room -= weight
        while self._room < 0 and len(self._order) > 1:
            job_id, freed = self._order.popleft()
            self._room += freed
            if len(records := self._jobs[job_id]) > 1:
                keep_latest(records, len(records) - 1)
            else:
                del self._jobs[job_id]

    def records(self, job_id: str) -> list[Record]:
        return list(self._jobs.get(job_id, ()))

    def histories(self) -> list[list[Record]]:
        """The records of each job, the newest job first. They are not copied, so they may still change."""
        return list(reversed(self._jobs.values()))
