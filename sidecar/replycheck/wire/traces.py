"""Records of the trace, as the RPC and the decision log give them."""

from replycheck.model.rewriting import Refined, Repaired, Round
from replycheck.model.trace import FORMAT, Record
from replycheck.model.verdict import BubbleResult, Judgment, LinkResult, Verdict
from replycheck.v1 import admin_pb2
from replycheck.wire import responses, rewriting
from replycheck.wire.json_lines import json_line
from replycheck.wire.requests import as_dict, write_bubble, write_context


def write_record(record: Record) -> admin_pb2.TraceRecord:
    written = admin_pb2.TraceRecord(
        format=FORMAT,
        job_id=record.job_id,
        rpc=record.rpc,
        config_revision=record.config_revision,
        persona_id=record.persona_id,
        corrections_made=record.corrections_made,
        duration_ms=round(record.seconds * 1000, 3),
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
    if record.inputs:
        written.inputs.context.CopyFrom(write_context(record.inputs.context))
        written.inputs.bubbles.extend(map(write_bubble, record.inputs.bubbles))
    return written


def log_line(record: Record) -> str:
    return json_line(as_dict(write_record(record)))
