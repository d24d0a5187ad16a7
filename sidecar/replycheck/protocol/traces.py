"""Records of the trace and summaries of jobs, as the admin RPCs and the decision log give them."""

import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache

from google.protobuf.message import Message

from replycheck.core.entities.masking import secret_values, without
from replycheck.core.entities.secrets import masked
from replycheck.core.model.codes import Code
from replycheck.core.model.errors import FieldError
from replycheck.core.model.rewriting import Refined, Repaired, Round
from replycheck.core.model.trace import FORMAT, Record
from replycheck.core.model.verdict import BubbleResult, Judgment, LinkResult, Outcome, Verdict
from replycheck.engine import offload
from replycheck.engine.telemetry.jobs import JobFilter, JobSummary
from replycheck.protocol import responses, rewriting
from replycheck.protocol.json_lines import LARGE_BYTES, json_line, json_pieces
from replycheck.protocol.requests import as_dict, write_bubble, write_context
from replycheck.v1 import admin_pb2
from replycheck.v1 import replycheck_pb2 as pb

_HEAVY_BYTES = 20_000


def write_record(record: Record) -> admin_pb2.TraceRecord:
    written = admin_pb2.TraceRecord(
        format=FORMAT,
        job_id=record.job_id,
        rpc=record.rpc,
        config_revision=record.config_revision,
        persona_id=record.persona_id,
        corrections_made=record.corrections_made,
        duration_ms=round(record.seconds * 1000, 3),
        follows_gap=record.follows_gap,
    )
    written.time.FromMilliseconds(int(record.time * 1000))
    match event := record.event:
        case BubbleResult():
            written.bubble.CopyFrom(responses.write_bubble_result(event))
        case LinkResult():
            written.link.CopyFrom(responses.write_link_result(event))
        case Judgment():
            written.judgment.CopyFrom(responses.write_judgment(event))
        case Verdict():
            written.verdict.CopyFrom(responses.write_verdict(event))
        case Repaired():
            written.repair.CopyFrom(rewriting.write_repaired(event))
        case Round():
            written.round.CopyFrom(rewriting.write_round(event))
        case Refined():
            written.refined.CopyFrom(rewriting.write_refined(event))
    if inputs := record.inputs:
        written.inputs.context.CopyFrom(write_context(inputs.context))
        written.inputs.bubbles.extend(map(write_bubble, inputs.bubbles))
        written.inputs.unmended.extend(map(write_bubble, inputs.unmended))
    values = secret_values(each.text for each in inputs.bubbles + inputs.unmended) if inputs else []
    mask_texts(written, lambda text: without(values, masked(text)))
    return written


def mask_texts(message: Message, hide: Callable[[str], str]) -> None:
    """In every text field, so that one added later is covered too. An id is left as it is, to be looked up by."""
    for field, value in message.ListFields():
        if isinstance(value, Message):
            mask_texts(value, hide)
        elif isinstance(value, str):
            if not field.name.endswith("_id"):
                setattr(message, field.name, hide(value))
        elif field.type == field.TYPE_STRING:
            value[:] = [*map(hide, value)]
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for each in value:
                mask_texts(each, hide)


def log_line(record: Record) -> bytes:
    event = record.event
    if isinstance(event, Verdict) and not (event.findings or event.usage or event.bubbles or record.inputs):
        return _plain_line(record, event).encode()
    with offload.SWITCH_INTERVAL.shortened() if record.weight > _HEAVY_BYTES else nullcontext():
        fields = as_dict(write_record(record))
        # As one text, a large line with an emoji would take four bytes a character, and hold the GIL to be copied.
        return b"".join(map(str.encode, json_pieces(fields) if record.weight > LARGE_BYTES else [json_line(fields)]))


def _plain_line(record: Record, verdict: Verdict) -> str:
    """Nearly every reply ends in such a line, and protobuf's own JSON would cost more than all its checks."""
    seconds, milliseconds = divmod(int(record.time * 1000), 1000)
    fraction = f".{milliseconds:03}" if milliseconds else ""
    fields = {
        "format": FORMAT,
        "time": time.strftime(f"%Y-%m-%dT%H:%M:%S{fraction}Z", time.gmtime(seconds)),
        "job_id": record.job_id,
        "rpc": record.rpc,
        "config_revision": record.config_revision,
        "persona_id": record.persona_id,
        "corrections_made": record.corrections_made,
        "duration_ms": round(record.seconds * 1000, 3),
    }
    head = json_line({name: value for name, value in fields.items() if value})
    job_id = f', "job_id": {json_line(verdict.job_id)}' if verdict.job_id else ""
    return f'{head[:-1]}, "verdict": {_plain_verdict(verdict._replace(job_id=""))[:-1]}{job_id}}}}}'


@lru_cache(32)
def _plain_verdict(verdict: Verdict) -> str:
    written = responses.write_verdict(verdict)
    mask_texts(written, masked)
    return json_line(as_dict(written))


def read_job_filter(request: admin_pb2.ListJobsRequest) -> JobFilter:
    if request.outcome not in (0, *Outcome):
        raise FieldError("outcome", f"{request.outcome} is not an outcome")
    since = request.since.seconds + request.since.nanos / 1e9 if request.HasField("since") else None
    until = request.until.seconds + request.until.nanos / 1e9 if request.HasField("until") else None
    try:
        code = request.code and Code.named(request.code)
    except ValueError as error:
        raise FieldError("code", str(error)) from None
    return JobFilter(request.persona_id, code, request.outcome, since, until)


def write_job_summary(job: JobSummary) -> admin_pb2.JobSummary:
    written = admin_pb2.JobSummary(
        job_id=job.job_id,
        rpc=job.rpc,
        persona_id=job.persona_id,
        outcome=pb.Outcome.ValueType(job.outcome or 0),
        refused_bubbles=job.refused_bubbles,
        passes=job.passes,
        how=job.how,
        codes=job.codes,
        shadow_codes=job.shadow_codes,
    )
    written.time.FromMilliseconds(round(job.time * 1000))
    written.started.FromMilliseconds(round(job.started * 1000))
    return written
