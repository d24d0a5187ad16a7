"""Where the events of every job go."""

import random
import threading
import time
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from replycheck.core.model.codes import Severity
from replycheck.core.model.context import Bubble, Context
from replycheck.core.model.trace import Event, Inputs, Record
from replycheck.core.model.verdict import BubbleResult, Judgment, LinkResult
from replycheck.engine.telemetry.decision_log import DecisionLog
from replycheck.engine.telemetry.metrics import Metrics
from replycheck.engine.telemetry.redaction import without_text
from replycheck.engine.telemetry.store import TraceStore

if TYPE_CHECKING:
    from replycheck.engine.telemetry.spans import Spans

MADE_UP_ID = "auto-"  # how the id of a job starts if its caller gave none


class Recorder:
    def __init__(self, log: DecisionLog | None = None) -> None:
        self.store = TraceStore()
        self.metrics = Metrics()
        self.log = log
        self.spans: Spans | None = None
        self.chance = random.Random()  # for job ids, without a system call each; the program cannot seed it
        self.lock = threading.Lock()  # the blocking in-process client records from its callers' threads

    def add(self, record: Record, shadow_codes: Collection[str] = ()) -> None:
        """Stores, counts and exports a record.

        `shadow_codes` are those of its shadow findings that no earlier record has counted.
        """
        weight = record.weight
        with self.lock:
            self.store.add(record, weight)
            self.metrics.count(record)
            if shadow_codes:
                self.metrics.shadow_findings.update(shadow_codes)
            if self.log:
                self.log.add(record, weight)
        if self.spans:
            self.spans.add(record)

    def close(self) -> None:
        """Flushes the log and the spans, which blocks for a few seconds at most."""
        if self.log:
            self.log.close()
        if self.spans:
            self.spans.close()


class Job:
    """The trace of one call. One that came with no id gets one."""

    def __init__(self, recorder: Recorder, rpc: str, job_id: str, revision: str, include_text: bool) -> None:
        self._recorder = recorder
        self._rpc = rpc
        self._revision = revision
        self.id = job_id or f"{MADE_UP_ID}{recorder.chance.getrandbits(48):012x}"
        self.includes_text = include_text
        self._counted: frozenset[tuple[str, int | None]] = frozenset()  # this pass's shadow codes, by bubble

    def record(
        self,
        event: Event,
        seconds: float,
        context: Context,
        corrections_made: int = 0,
        bubbles: Sequence[Bubble] | None = None,
        unmended: Sequence[Bubble] = (),
    ) -> None:
        """Records one event. `bubbles` are given where the event can be had again from them and the context."""
        inputs = Inputs(context, tuple(bubbles), (*unmended,)) if self.includes_text and bubbles is not None else None
        event = event if self.includes_text else without_text(event)
        when, persona_id = time.time(), context.persona_id
        record = Record(when, self.id, self._rpc, self._revision, persona_id, corrections_made, seconds, event, inputs)
        may_count = bool(getattr(event, "findings", ())) or self._counted
        self._recorder.add(record, self._new_shadow_codes(event) if may_count else ())

    def _new_shadow_codes(self, event: Event) -> list[str]:
        """The shadow codes to count, once for each bubble that has them.

        A verdict repeats what the accepted bubbles and the judge have said, which does not count again.
        """
        findings = getattr(event, "findings", ())
        found = {(each.code, each.bubble) for each in findings if each.severity is Severity.SHADOW}
        if isinstance(event, BubbleResult):
            self._counted |= found if event.accepted else set()
        else:
            found -= self._counted
            self._counted = self._counted | found if isinstance(event, Judgment | LinkResult) else frozenset()
        return [code for code, _ in found]
