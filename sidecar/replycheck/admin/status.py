"""What an operator should know at a glance."""

from collections.abc import Sequence

from replycheck.config.parsing import Config
from replycheck.model.codes import Code, Severity
from replycheck.model.rewriting import Refined, Repaired, Round
from replycheck.model.trace import Record
from replycheck.model.verdict import BubbleResult, Judgment, Outcome, Verdict
from replycheck.rules import RULES
from replycheck.v1 import admin_pb2 as pb

_RISKS = {
    Code.AI_ADMIT: "assistant boilerplate can reach people",
    Code.SYS_LEAK: "the agent's instructions can reach people",
    Code.HUMAN_CLAIM: "the agent can deny being an AI to a person who asks",
}


def alerts(config: Config) -> list[str]:
    """The protections that are off, in plain words."""
    settings = config.settings
    if not settings.enable:
        return ["Validation is off: every reply is sent unchecked."]
    found = []
    if not settings.use_llm_validation:
        found.append("LLM validation is off: nothing checks the meaning of a reply.")
    for code, risk in _RISKS.items():
        level = settings.codes.get(code, RULES[code].level)
        lax = [name for name, each in config.personas.items() if each.codes.get(code, Severity.ERROR) < Severity.ERROR]
        if level < Severity.ERROR:
            found.append(f"{code} is {'off' if level is Severity.OFF else 'in shadow, so it refuses nothing'}: {risk}.")
        elif lax:
            found.append(f"{code} refuses nothing for {', '.join(lax)}: {risk}.")
    return found


def job_summary(records: Sequence[Record]) -> pb.JobSummary:
    latest = records[-1]
    summary = pb.JobSummary(job_id=latest.job_id, rpc=latest.rpc, persona_id=latest.persona_id)
    summary.time.FromMilliseconds(int(latest.time * 1000))
    outcome = 0
    codes: dict[str, None] = {}
    for event in (record.event for record in records):
        # A judgment's findings are in the verdict, if they stand. What Repair lets through refused nothing.
        if not isinstance(event, Judgment) and getattr(event, "outcome", None) is not Outcome.SEND:
            codes |= {each.code: None for each in getattr(event, "findings", ()) if each.acts}
        summary.passes += isinstance(event, Verdict | Repaired | Round)
        match event:
            case BubbleResult():
                summary.refused_bubbles += not event.accepted
                outcome = event.verdict.outcome if event.verdict else outcome
            case Verdict() | Repaired():
                outcome = event.outcome
            case Refined():
                outcome = Outcome.SEND if event.validated else Outcome.UNVALIDATED
    summary.MergeFrom(pb.JobSummary(outcome=outcome, codes=codes))  # type: ignore[arg-type]
    return summary
