"""What a record of the trace says to a person. The commands and the console both show this description."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from replycheck.core.model.codes import Severity
from replycheck.core.model.verdict import How, LinkState, Outcome, Reason
from replycheck.core.model.wording import excerpt
from replycheck.engine.repair.labels import LABELS
from replycheck.engine.telemetry.jobs import JobSummary
from replycheck.v1 import admin_pb2
from replycheck.v1 import replycheck_pb2 as pb

Tone = Literal["good", "warn", "bad", "info", "idle"]

_OUTCOME_TONES: dict[int, Tone] = {Outcome.SEND: "good", Outcome.DROP: "bad", Outcome.HANDOFF: "info"}
_LINK_TONES: dict[int, Tone] = {
    LinkState.ALIVE: "good",
    LinkState.DEAD: "bad",
    LinkState.FORBIDDEN: "bad",
    LinkState.SKIPPED: "idle",
}
_HOW: dict[str, str] = {
    How.MENDED: "code fixed the draft without changing its meaning",
    How.REWRITTEN: "the model wrote the reply again after a refusal",
    How.PATCHED: "code replaced the sentences at fault, or added that this is an AI",
    How.FALLBACK: "no draft could be sent in full, so the fallback was sent",
}


class Text(NamedTuple):
    """A recorded text, with the findings that point into it."""

    label: str
    text: str
    findings: Sequence[pb.Finding] = ()


class Description(NamedTuple):
    """The tone is "good" only if the checks ran and found nothing."""

    tone: Tone
    headline: str
    findings: Sequence[pb.Finding] = ()
    details: Sequence[str] = ()
    texts: Sequence[Text] = ()


def describe(record: admin_pb2.TraceRecord) -> Description:
    """Raises ValueError for an outcome or a state that this version lacks."""
    checked = [each.text for each in record.inputs.bubbles]
    match record.WhichOneof("event"):
        case "bubble":
            return _bubble(record.bubble, checked)
        case "link":
            return Description(_LINK_TONES.get(record.link.state, "warn"), link_line(record.link))
        case "judgment":
            return _judgment(record.judgment)
        case "verdict":
            return _verdict(record.verdict, checked, record.inputs.unmended)
        case "repair":
            return _repair(record.repair, checked)
        case "round":
            ended = record.round
            texts = [Text("", ended.text, ended.findings)]
            tone: Tone = "warn" if ended.findings else "info"
            return Description(tone, round_line(ended), ended.findings, ended.instructions, texts)
        case "refined":
            refined = record.refined
            usage, texts = [*usage_lines(refined.usage)], [Text("", refined.text)]
            return Description("good" if refined.validated else "warn", refined_line(refined), (), usage, texts)
    return Description("idle", "an event that this version does not know")


def summary(record: admin_pb2.TraceRecord) -> list[str]:
    """The description for a terminal: a headline, then details."""
    _, headline, findings, details, texts = describe(record)
    if record.HasField("bubble") and texts:
        headline += f": {excerpt(texts[0].text)}"
    quoted = (f"{label}: {excerpt(text)}" for label, text, _ in texts if label in ("as written", "sent") and text)
    return [headline, *_findings(findings), *details, *quoted]


def gaps(job: JobSummary, first: admin_pb2.TraceRecord) -> list[str]:
    """What the trace of a job lacks, given its first record."""
    found = []
    if first.follows_gap:
        found.append("The start of this job is missing: a sidecar keeps only its latest records.")
    elif first.corrections_made:
        found.append(f"This trace begins at pass {first.corrections_made + 1}.")
    if not job.has_ended and job.rpc != "CheckBubble":
        found.append("No final outcome is recorded: the job is still running, was left, or went on under another id.")
    return found


def _bubble(bubble: pb.BubbleResult, checked: Sequence[str]) -> Description:
    headline = f"bubble {'accepted' if bubble.accepted else 'refused'}{_caveat(bubble.unchecked)}"
    ending = verdict_lines(bubble.verdict)[:1] if bubble.HasField("verdict") else []
    tone = _lowered("good" if bubble.accepted else "bad", bubble.findings, bubble.unchecked)
    texts = [Text("", text, bubble.findings) for text in checked[-1:]]
    return Description(tone, headline, bubble.findings, [*_unchecked(bubble.unchecked), *ending], texts)


def _judgment(judgment: pb.Judgment) -> Description:
    faults = _count(len(judgment.findings), "fault") if judgment.findings else "no fault"
    if judgment.failure:
        headline = f"judge failed: {judgment.failure}"
    elif judgment.unchecked:
        headline = f"judge answered only in part: {_count(len(judgment.unchecked), 'code')} unchecked"
    else:
        headline = f"judge found {faults}"
    remarks = {
        "the person asked whether this is an AI": judgment.asked_if_ai,
        f"{judgment.unlocated} ignored: the quote is not in the reply": judgment.unlocated,
        f"{judgment.refuted} thrown away: code shows them to be wrong": judgment.refuted,
    }
    details = [*filter(remarks.get, remarks), *_unchecked(judgment.unchecked), *usage_lines(judgment.usage)]
    tone = _lowered("bad" if judgment.failure else "good", judgment.findings, judgment.unchecked)
    return Description(tone, headline, judgment.findings, details)


def _verdict(verdict: pb.Verdict, checked: Sequence[str], unmended: Iterable[pb.Bubble]) -> Description:
    headline, *details = verdict_lines(verdict)
    sent = [each.text for each in verdict.bubbles]
    drafts = [
        Text("sent" if sent == checked else "draft", text, [each for each in verdict.findings if _is_in(each, index)])
        for index, text in enumerate(checked)
    ]
    texts = [*(Text("as written", each.text) for each in unmended), *drafts]
    texts += (Text("sent", text) for text in sent if sent != checked)
    tone = _lowered(_OUTCOME_TONES.get(verdict.outcome, "warn"), verdict.findings, verdict.unchecked)
    return Description(tone, headline, verdict.findings, details, texts)


def _repair(repair: pb.RepairResponse, checked: Sequence[str]) -> Description:
    notes = (f"{each.code} {each.before} -> {each.after}: {'; '.join(map(_step, each.steps))}" for each in repair.notes)
    return Description(
        _lowered(_OUTCOME_TONES.get(repair.outcome, "warn"), repair.findings, repair.unchecked),
        f"repair {Outcome(repair.outcome).name}{_caveat(repair.unchecked)}",
        repair.findings,
        [*notes, *_unchecked(repair.unchecked), *usage_lines(repair.usage)],
        [*(Text("before", text) for text in checked), Text("after", repair.text, repair.findings)],
    )


def _step(name: str) -> str:
    return LABELS[name].say("en") if name in LABELS else name


def _is_in(finding: pb.Finding, bubble: int) -> bool:
    return finding.HasField("bubble") and finding.bubble == bubble


def _caveat(unchecked: Iterable[pb.Unchecked]) -> str:
    """It is empty unless a check that should have run did not."""
    is_missed = any(each.reason not in (pb.REASON_LLM_OFF, pb.REASON_SKIPPED) for each in unchecked)
    return ", not checked in full" if is_missed else ""


def _lowered(tone: Tone, findings: Sequence[pb.Finding], unchecked: Iterable[pb.Unchecked]) -> Tone:
    return "warn" if tone == "good" and (findings or _caveat(unchecked)) else tone


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def link_line(link: pb.LinkResult) -> str:
    return f"link {LinkState(link.state).name} ({link.detail}): {excerpt(link.url)}"


def verdict_lines(verdict: pb.Verdict) -> list[str]:
    """The outcome and how the reply came about, then what was mended and left unchecked."""
    why = verdict.error_ref or (Reason(verdict.reason).name if verdict.reason else "")
    headline = f"verdict {Outcome(verdict.outcome).name} {why}".rstrip()
    if verdict.outcome == pb.OUTCOME_SEND:
        headline += _caveat(verdict.unchecked)
    if verdict.how:
        headline += f"; reply: {verdict.how}"
    mended = [f"mended: {', '.join(verdict.mended_codes)}"] if verdict.mended_codes else []
    how = [_HOW[verdict.how]] if verdict.how in _HOW else []
    return [headline, *how, *mended, *_unchecked(verdict.unchecked)]


def _unchecked(unchecked: Iterable[pb.Unchecked]) -> list[str]:
    by_cause: dict[str, list[str]] = {}
    for each in unchecked:
        cause = Reason(each.reason).name + (f": {each.detail}" if each.detail else "")
        by_cause.setdefault(cause, []).append(each.code)
    return [f"unchecked ({cause}): {', '.join(codes)}" for cause, codes in by_cause.items()]


def round_line(ended: pb.Round) -> str:
    scores = [f"{name} {score}" for name, score in sorted(ended.scores.items())]
    mean = f" (mean {sum(ended.scores.values()) / len(scores):.2f})" if scores else ""
    return f"round {ended.number}: {', '.join(scores)}{mean}" if scores else f"round {ended.number}"


def refined_line(refined: pb.Refined) -> str:
    rounds = _count(refined.rounds, "round")
    if refined.validated:
        return f"validated in {rounds}"
    return f"not validated after {rounds}: {refined.detail or Reason(refined.reason).name}"


def usage_lines(usage: Iterable[pb.Usage]) -> Iterator[str]:
    for each in usage:
        tokens = f"{each.input_tokens} tokens in ({each.cached_tokens} cached), {each.output_tokens} out"
        yield f"{each.purpose}, {each.model}: {tokens}"


def _findings(findings: Iterable[pb.Finding]) -> Iterator[str]:
    for finding in findings:
        place = f" in bubble {finding.bubble}" if finding.HasField("bubble") else ""
        place += f" at {finding.span.start}-{finding.span.end}" if finding.HasField("span") else ""
        place += f", score {finding.score:.3f}" if finding.HasField("score") else ""
        message = f": {finding.message}" if finding.message else ""
        yield f"{finding.code} ({Severity(finding.severity).name.lower()}){place}{message}"
