"""What is counted. Plain numbers with no lock of their own, which would cost more than a check does."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from operator import attrgetter

from replycheck.core.model.codes import Severity
from replycheck.core.model.rewriting import Refined, Repaired
from replycheck.core.model.trace import Record
from replycheck.core.model.verdict import BubbleResult, How, Judgment, LinkResult, Outcome, Reason, Usage, Verdict

Tally = Counter[tuple[str, ...]]  # by the values of its labels

_CODE_AND_SEVERITY = attrgetter("code", "severity")
_LEVELS = {level: level.name.lower() for level in Severity}
_RULE_FAILED = Reason.RULE_FAILED  # an enum's class is slow to read from
MICROSECONDS = (2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 5e-3, 25e-3)
SECONDS = (1e-4, 1e-3, 0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 20.0, 60.0, 180.0)


class Histogram:
    __slots__ = ("bounds", "counts", "total")

    def __init__(self, bounds: tuple[float, ...] = SECONDS) -> None:
        self.bounds = bounds
        self.counts = [0] * (len(bounds) + 1)  # each bucket on its own; the last has no bound
        self.total = 0.0

    def observe(self, seconds: float) -> None:
        self.counts[bisect_left(self.bounds, seconds)] += 1
        self.total += seconds


class Metrics:
    """The counters and histograms. No label's value comes from a caller, so the number of series is bounded."""

    def __init__(self) -> None:
        self.bubble_seconds = Histogram(MICROSECONDS)
        self.stage_seconds: defaultdict[tuple[str, ...], Histogram] = defaultdict(Histogram)
        self.findings, self.refusals, self.outcomes, self.errors = Tally(), Tally(), Tally(), Tally()
        self.probes, self.tokens, self.rule_failures = Tally(), Tally(), Tally()
        self.replies = Tally({(how.value,): 0 for how in How})
        self.judge_calls = Tally({("answered",): 0, ("failed",): 0})
        self.shadow_findings: Counter[str] = Counter()
        self.validated_bubbles = 0  # the others are counted by `bubble_seconds`
        self.refused_bubbles = self.unlocated = self.refuted = 0

    @property
    def checked_bubbles(self) -> int:
        return sum(self.bubble_seconds.counts) + self.validated_bubbles

    def count_validated(self, bubbles: int, verdict: Verdict) -> None:
        """A bubble of a Validate is refused if a finding that acts lies in it."""
        self.validated_bubbles += bubbles
        if verdict.findings:
            self.refused_bubbles += len({each.bubble for each in verdict.findings if each.acts} - {None})

    def count(self, record: Record) -> None:
        stage = ""
        match event := record.event:
            case Verdict():
                stage = "finish"
                if event.how:
                    self.replies[(event.how.value,)] += 1
                self._count_findings(event)
                self._count_outcome(record, event.outcome, event.reason)
            case BubbleResult():
                self.refused_bubbles += not event.accepted
                # What an accepted bubble of a Review has is counted once, with the verdict.
                if not event.accepted or record.rpc != "Review":
                    self._count_findings(event)
                if event.verdict:
                    self._count_outcome(record, event.verdict.outcome, event.verdict.reason)
            case LinkResult():
                stage = "probe"
                self.probes[(event.state.name,)] += 1
            case Judgment():
                stage = "judge"
                self.judge_calls[("failed" if event.failure or event.unchecked else "answered",)] += 1
                self.unlocated += event.unlocated
                self.refuted += event.refuted
                self.count_tokens(event.usage)
            case Repaired():
                stage = "repair"
                self._count_findings(event, refused=event.outcome is not Outcome.SEND)
                self._count_outcome(record, event.outcome, Reason.UNSPECIFIED)
                self.count_tokens(event.usage)
            case Refined():
                stage = "refine"
                self._count_outcome(record, Outcome.SEND if event.validated else Outcome.UNVALIDATED, event.reason)
                self.count_tokens(event.usage)
        if stage:
            self.stage_seconds[(stage,)].observe(record.seconds)

    def _count_findings(self, event: BubbleResult | Verdict | Repaired, refused: bool = True) -> None:
        if event.findings:
            kinds = Counter(map(_CODE_AND_SEVERITY, event.findings))  # there may be thousands
            for (code, severity), count in kinds.items():
                self.findings[code, _LEVELS[severity]] += count
            for code, _ in {(each.code, each.bubble) for each in event.findings if refused and each.acts}:
                self.refusals[(code,)] += 1
        for code, reason, _ in event.unchecked:
            if reason is _RULE_FAILED:
                self.rule_failures[(code,)] += 1

    def _count_outcome(self, record: Record, outcome: Outcome, reason: Reason) -> None:
        self.outcomes[record.rpc, outcome.name, reason.name if reason else ""] += 1

    def count_tokens(self, usage: Iterable[Usage]) -> None:
        for each in usage:
            self.tokens[each.purpose, "input"] += each.input_tokens
            self.tokens[each.purpose, "cached"] += each.cached_tokens
            self.tokens[each.purpose, "output"] += each.output_tokens
