"""A record of the trace in a few lines, for a person."""

from collections.abc import Iterable, Iterator

from replycheck.model.codes import Severity
from replycheck.model.verdict import LinkState, Outcome, Reason
from replycheck.model.wording import excerpt
from replycheck.v1 import admin_pb2
from replycheck.v1 import replycheck_pb2 as pb


def summary(record: admin_pb2.TraceRecord) -> list[str]:
    """A headline, then details."""
    match record.WhichOneof("event"):
        case "bubble":
            bubble = record.bubble
            text = f": {excerpt(record.inputs.bubbles[-1].text)}" if record.inputs.bubbles else ""
            ending = verdict_lines(bubble.verdict)[:1] if bubble.HasField("verdict") else []
            return [
                f"bubble {'accepted' if bubble.accepted else 'refused'}{text}",
                *_findings(bubble.findings),
                *ending,
            ]
        case "link":
            return [link_line(record.link)]
        case "judgment":
            judgment = record.judgment
            headline = f"judge failed: {judgment.failure}" if judgment.failure else "judge answered"
            notes = {
                "the person asked whether this is an AI": judgment.asked_if_ai,
                f"{judgment.unlocated} ignored: the quote is not in the reply": judgment.unlocated,
            }
            return [headline, *_findings(judgment.findings), *filter(notes.get, notes), *usage_lines(judgment.usage)]
        case "verdict":
            headline, *unchecked = verdict_lines(record.verdict)
            return [headline, *_findings(record.verdict.findings), *unchecked]
    return ["an event that this version does not know"]


def link_line(link: pb.LinkResult) -> str:
    return f"link {LinkState(link.state).name} ({link.detail}): {excerpt(link.url)}"


def verdict_lines(verdict: pb.Verdict) -> list[str]:
    """The outcome, then what was left unchecked."""
    why = verdict.error_ref or (Reason(verdict.reason).name if verdict.reason else "")
    by_cause: dict[str, list[str]] = {}
    for each in verdict.unchecked:
        cause = Reason(each.reason).name + (f": {each.detail}" if each.detail else "")
        by_cause.setdefault(cause, []).append(each.code)
    return [
        f"verdict {Outcome(verdict.outcome).name} {why}".rstrip(),
        *(f"unchecked ({cause}): {', '.join(codes)}" for cause, codes in by_cause.items()),
    ]


def usage_lines(usage: Iterable[pb.Usage]) -> Iterator[str]:
    for each in usage:
        tokens = f"{each.input_tokens} tokens in ({each.cached_tokens} cached), {each.output_tokens} out"
        yield f"{each.purpose}, {each.model}: {tokens}"


def _findings(findings: Iterable[pb.Finding]) -> Iterator[str]:
    for finding in findings:
        place = f" in bubble {finding.bubble}" if finding.HasField("bubble") else ""
        place += f" at {finding.span.start}-{finding.span.end}" if finding.HasField("span") else ""
        message = f": {finding.message}" if finding.message else ""
        yield f"{finding.code} ({Severity(finding.severity).name.lower()}){place}{message}"
