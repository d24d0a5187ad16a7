"""Cases made from replies that were checked, so that a wrong refusal becomes a test."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import Any

from replycheck.core.entities.secrets import with_stand_ins
from replycheck.core.model.codes import Code
from replycheck.protocol.json_lines import json_line
from replycheck.protocol.requests import as_dict
from replycheck.v1 import admin_pb2
from replycheck.v1 import replycheck_pb2 as pb


def case_line(
    name: str, context: pb.Context, bubbles: Sequence[pb.Bubble], refused: set[str], wrong_code: str, **more: object
) -> str:
    """A case that takes `wrong_code` for a false alarm, or else every code that refused the reply.

    Its texts must have been masked. A made-up key stands for each secret, so that the case is judged as the reply was.
    """
    reply = [each if (each := as_dict(bubble)).keys() - {"text"} else bubble.text for bubble in bubbles]
    case: dict[str, Any] = {"id": name}
    case |= {"text": reply[0]} if len(reply) == 1 and isinstance(reply[0], str) else {"bubbles": reply}
    case["expect"] = sorted(refused - {wrong_code}) if wrong_code else []
    case["note"] = "refused for " + ", ".join(sorted(refused)) if refused else "not refused"
    case |= {key: value for key, value in more.items() if value}
    case["context"] = as_dict(context)
    for key in ("job_id", "corrections_made", "max_validation_passes"):
        case["context"].pop(key, None)
    return with_stand_ins(json_line(case))


def cases_of_job(records: Iterable[admin_pb2.TraceRecord], wrong_code: str) -> list[str]:
    """A case for each text that was refused or mended, or else for the last one. With no recorded text, none."""
    cases: dict[tuple[str, ...], str] = {}
    last = []
    for record, needs_network in _decisions(records):
        findings = (record.bubble if record.HasField("bubble") else record.verdict).findings
        refused = {each.code for each in findings if each.severity != pb.SEVERITY_SHADOW}
        refused.update(record.verdict.mended_codes if record.inputs.unmended else ())
        bubbles = [*map(copy, record.inputs.unmended or record.inputs.bubbles)]
        if record.HasField("bubble") and record.rpc != "CheckBubble":
            bubbles[-1].goes_on = True  # It was not checked as the end of its reply.
        more = {"full": needs_network, "recorded_at": record.time.ToJsonString()}
        line = case_line(record.job_id, record.inputs.context, bubbles, refused, wrong_code, **more)
        if wrong_code in (*refused, *(each.code for each in findings)) if wrong_code else refused:
            cases[tuple(each.text for each in bubbles)] = line
        last = [line]
    return [*cases.values()] if cases or wrong_code else last


def _decisions(records: Iterable[admin_pb2.TraceRecord]) -> Iterator[tuple[admin_pb2.TraceRecord, bool]]:
    """The records that hold a reply, each with whether the judge or a probe found one of its faults."""
    remote: set[str] = set()
    for record in records:
        remote.update(each.code for each in record.judgment.findings if each.severity != pb.SEVERITY_SHADOW)
        if record.HasField("link") and record.link.state not in (pb.LINK_STATE_ALIVE, pb.LINK_STATE_SKIPPED):
            remote.add(Code.INVALID_LINK)
        if record.WhichOneof("event") in ("bubble", "verdict") and record.inputs.bubbles:
            yield record, any(each.code in remote for each in record.verdict.findings)
        if record.HasField("verdict"):
            remote.clear()
