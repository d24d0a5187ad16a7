"""The records of one job id as jobs, and as the console draws them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from replycheck.engine.telemetry.jobs import JobSummary, with_jobs
from replycheck.protocol.log_reader import read_step
from replycheck.protocol.requests import as_dict
from replycheck.protocol.summaries import describe, gaps
from replycheck.protocol.traces import write_job_summary
from replycheck.v1.admin_pb2 import TraceRecord


def timelines(records: Iterable[TraceRecord]) -> Iterator[dict[str, Any]]:
    """One for each time that the id was used, oldest first, ready for JSON."""
    steps = ((read_step(as_dict(record)), record) for record in records)
    for job, of_job in groupby(with_jobs(steps), key=lambda each: each[0]):
        yield _timeline(job, [record for _, _, record in of_job])


def _timeline(job: JobSummary, records: Sequence[TraceRecord]) -> dict[str, Any]:
    return {
        "job": _json(write_job_summary(job)),
        "gaps": gaps(job, records[0]),
        "lacksText": any(map(_lacks_text, records)),
        "steps": [*map(_step, records)],
    }


def _lacks_text(record: TraceRecord) -> bool:
    """Whether `trace.include_text` was off. A link, a judgment or the end of a Refine does not show that."""
    if record.HasField("round"):
        return not record.round.text
    return record.WhichOneof("event") in ("bubble", "verdict", "repair") and not record.HasField("inputs")


def _step(record: TraceRecord) -> dict[str, Any]:
    tone, headline, findings, details, texts = describe(record)
    return {
        "time": record.time.ToJsonString(),
        "durationMs": record.duration_ms,
        "revision": record.config_revision,
        "pass": record.corrections_made + 1,
        "tone": tone,
        "headline": headline,
        "findings": [*map(_json, findings)],
        "details": [*details],
        "texts": [each._asdict() | {"findings": [*map(_json, each.findings)]} for each in texts if each.text],
    }


def _json(message: Message) -> dict[str, Any]:
    return MessageToDict(message, always_print_fields_with_no_presence=True)
