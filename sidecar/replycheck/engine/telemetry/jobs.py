"""Jobs, summed up from their records: in the same way for those in memory and those of a decision log."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from replycheck.core.model.rewriting import Refined, Repaired, Round
from replycheck.core.model.trace import Event, Record
from replycheck.core.model.verdict import BubbleResult, Judgment, LinkResult, Outcome, Usage, Verdict

MAX_JOB_SECONDS = 3600
# As the fields of a TraceRecord are named.
KINDS: dict[type, str] = {
    BubbleResult: "bubble",
    LinkResult: "link",
    Judgment: "judgment",
    Verdict: "verdict",
    Repaired: "repair",
    Round: "round",
    Refined: "refined",
}
_PASSES = ("verdict", "repair", "round")

T = TypeVar("T")
Found = tuple[str, bool, str]  # a finding's code, whether it acts, and its quote


class Step(NamedTuple):
    """What a summary needs of a record."""

    time: float
    job_id: str
    rpc: str
    persona_id: str
    corrections_made: int
    kind: str
    is_refused_bubble: bool
    outcome: Outcome | None
    findings: Sequence[Found]
    usage: Sequence[Usage]
    has_text: bool
    how: str

    @classmethod
    def of(cls, record: Record) -> "Step":
        event = record.event
        return cls(
            int(record.time * 1000) / 1000,  # as it is shown and logged
            record.job_id,
            record.rpc,
            record.persona_id,
            record.corrections_made,
            KINDS[type(event)],
            isinstance(event, BubbleResult) and not event.accepted,
            _outcome(event),
            [(each.code, each.acts, each.quote) for each in getattr(event, "findings", ())],
            getattr(event, "usage", ()),
            record.inputs is not None,
            getattr(event, "how", None) or "",
        )


def _outcome(event: Event) -> Outcome | None:
    match event:
        case BubbleResult(verdict=Verdict(outcome=outcome)) | Verdict(outcome=outcome) | Repaired(outcome=outcome):
            return outcome
        case Refined():
            return Outcome.SEND if event.validated else Outcome.UNVALIDATED
    return None


def ends_job(event: Event) -> bool:
    return _outcome(event) not in (None, Outcome.REVISE)


class JobSummary:
    """The records of one job id, up to a final outcome."""

    def __init__(self, first: Step) -> None:
        self.job_id, self.persona_id, self.rpc = first.job_id, first.persona_id, first.rpc
        self.started = self.time = first.time
        self.outcome: Outcome | None = None
        self.how = ""
        self.refused_bubbles = self.passes = 0
        self.codes: dict[str, None] = {}
        self.shadow_codes: dict[str, None] = {}

    @property
    def has_ended(self) -> bool:
        return self.outcome is not None and self.outcome is not Outcome.REVISE

    def goes_on_with(self, step: Step) -> bool:
        """Whether the step belongs to this job. If not, the caller has used the id again."""
        is_recent = abs(step.time - self.started) <= MAX_JOB_SECONDS
        return is_recent and not self.has_ended and step.persona_id == self.persona_id

    def add(self, step: Step) -> None:
        self.time, self.rpc = step.time, step.rpc
        self.outcome = step.outcome or self.outcome
        self.how = step.how
        self.refused_bubbles += step.is_refused_bubble
        self.passes += step.kind in _PASSES
        for code, acts, _ in step.findings:
            if not acts:
                self.shadow_codes[code] = None
            # A judgment refuses only through its verdict. What Repair lets through refused nothing.
            elif step.kind != "judgment" and step.outcome is not Outcome.SEND:
                self.codes[code] = None


def with_jobs(records: Iterable[tuple[Step, T]]) -> Iterator[tuple[JobSummary, Step, T]]:
    """The records of one job id, each with the job that it belongs to, summed up so far."""
    job = None
    for step, record in records:
        job = job if job and job.goes_on_with(step) else JobSummary(step)
        job.add(step)
        yield job, step, record


def summaries(steps: Iterable[Step]) -> list[JobSummary]:
    """A summary for each time that the job id of these steps was used."""
    return list(dict.fromkeys(job for job, _, _ in with_jobs((step, None) for step in steps)))


class JobFilter(NamedTuple):
    """A job must match each field that is set. Its time is that of its latest record."""

    persona_id: str = ""
    code: str = ""
    outcome: int = 0
    since: float | None = None
    until: float | None = None  # exclusive

    def matches(self, job: JobSummary) -> bool:
        return self.admits(job.persona_id, (*job.codes, *job.shadow_codes), job.outcome, job.time)

    def admits(self, persona_id: str, codes: Sequence[str], outcome: int | None, time: float) -> bool:
        return (
            self.persona_id in ("", persona_id)
            and self.code in ("", *codes)
            and self.outcome in (0, outcome)
            and (self.since is None or time >= self.since)
            and (self.until is None or time < self.until)
        )
