"""What the server answers."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from replycheck.core.model.findings import Finding
from replycheck.core.model.verdict import BubbleResult, Judgment, LinkResult, Unchecked, Usage, Verdict
from replycheck.engine import offload
from replycheck.v1 import replycheck_pb2 as pb

if TYPE_CHECKING:
    from replycheck.core.checker import Turn

# Parts are given as dicts: protobuf copies a part that is a message by serialising it and parsing that.
# Its stubs do not know that it takes them.
Fields: TypeAlias = Any


def write_findings(findings: Iterable[Finding]) -> list[Fields]:
    return [
        {
            "code": each.code,
            "severity": each.severity,
            "bubble": each.bubble,
            "span": each.span and each.span._asdict(),
            "quote": each.quote,
            "message": each.message,
            "score": each.score,
        }
        for each in findings
    ]


def write_usage(usage: Iterable[Usage]) -> list[Fields]:
    return [each._asdict() for each in usage]


def write_unchecked(unchecked: Iterable[Unchecked]) -> list[Fields]:
    return [each._asdict() for each in unchecked]


async def written_verdict(verdict: Verdict) -> pb.Verdict:
    """`write_verdict` for an event loop, since a long reply may have thousands of findings."""
    return await offload.run(write_verdict, verdict, cost=offload.findings_cost(verdict.findings))


def write_verdict(verdict: Verdict) -> pb.Verdict:
    return pb.Verdict(
        outcome=pb.Outcome.ValueType(verdict.outcome),
        reason=pb.Reason.ValueType(verdict.reason),
        findings=write_findings(verdict.findings),
        feedback=verdict.feedback,
        unchecked=write_unchecked(verdict.unchecked),
        corrections_made=verdict.corrections_made,
        refused_bubbles=verdict.refused_bubbles,
        error_ref=verdict.error_ref,
        config_revision=verdict.config_revision,
        usage=write_usage(verdict.usage),
        job_id=verdict.job_id,
        guidance=verdict.guidance,
        mended=verdict.mended,
        asked_if_ai=verdict.asked_if_ai,
        how=verdict.how or "",
        bubbles=[pb.Bubble(**each._asdict()) for each in verdict.bubbles],
        mended_codes=verdict.mended_codes,
        continue_prompt=verdict.continue_prompt,
    )


def write_opened(turn: "Turn", verdict: Verdict | None, job_id: str, by_sentence: bool) -> pb.Opened:
    return pb.Opened(
        config_revision=turn.config_revision,
        asked_if_ai=turn.asked_if_ai,
        verdict=verdict and write_verdict(verdict),
        job_id=job_id,
        by_sentence=by_sentence,
    )


def write_stage_event(event: LinkResult | Judgment) -> pb.ReviewResponse:
    if isinstance(event, LinkResult):
        return pb.ReviewResponse(link=write_link_result(event))
    return pb.ReviewResponse(judgment=write_judgment(event))


def write_link_result(result: LinkResult) -> pb.LinkResult:
    return pb.LinkResult(**result._asdict())


def write_judgment(judgment: Judgment) -> pb.Judgment:
    return pb.Judgment(
        findings=write_findings(judgment.findings),
        asked_if_ai=judgment.asked_if_ai,
        unlocated=judgment.unlocated,
        usage=write_usage(judgment.usage),
        failure=judgment.failure,
        refuted=judgment.refuted,
        unchecked=write_unchecked(judgment.unchecked),
        scores={code.value: score for code, score in judgment.scores.items()},
        codes=judgment.codes,
    )


def write_bubble_result(result: BubbleResult) -> pb.BubbleResult:
    if result.accepted and not (result.findings or result.unchecked):
        return pb.BubbleResult(accepted=True, index=result.place)
    return pb.BubbleResult(
        accepted=result.accepted,
        index=result.place,
        findings=write_findings(result.findings),
        feedback=result.feedback,
        guidance=result.guidance,
        mended=result.mended,
        verdict=result.verdict and write_verdict(result.verdict),
        unchecked=write_unchecked(result.unchecked),
    )


def write_check_response(result: BubbleResult, turn: "Turn") -> pb.CheckBubbleResponse:
    revision, unchecked = turn.config_revision, turn.profile.unchecked
    if result.accepted and not (result.findings or result.unchecked or unchecked or turn.asked_if_ai):
        return pb.CheckBubbleResponse(accepted=True, config_revision=revision)
    return pb.CheckBubbleResponse(
        accepted=result.accepted,
        findings=write_findings(result.findings),
        feedback=result.feedback,
        guidance=result.guidance,
        mended=result.mended,
        config_revision=revision,
        asked_if_ai=turn.asked_if_ai,
        unchecked=write_unchecked(dict.fromkeys([*unchecked, *result.unchecked])),
        verdict=result.verdict and write_verdict(result.verdict),
    )
