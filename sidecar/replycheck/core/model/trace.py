"""What is recorded of a job."""

from typing import NamedTuple

from replycheck.core.model.context import Bubble, Context
from replycheck.core.model.rewriting import Refined, Repaired, Round
from replycheck.core.model.verdict import BubbleResult, Judgment, LinkResult, Verdict

FORMAT = 1  # of the decision log

Event = BubbleResult | LinkResult | Judgment | Verdict | Repaired | Round | Refined
_REWRITTEN = (Repaired, Round, Refined)


class Inputs(NamedTuple):
    """Enough to run a check again. Kept only with `trace.include_text`."""

    context: Context
    bubbles: tuple[Bubble, ...]  # for a BubbleResult: those accepted before it, then the bubble itself
    unmended: tuple[Bubble, ...] = ()  # the draft as it was written, if code mended it


class Record(NamedTuple):
    time: float  # since the epoch
    job_id: str
    rpc: str
    config_revision: str
    persona_id: str
    corrections_made: int
    seconds: float
    event: Event
    inputs: Inputs | None = None
    follows_gap: bool = False  # The job's earlier records were forgotten.

    @property
    def weight(self) -> int:
        """Roughly the bytes that it keeps alive."""
        event, weight = self.event, 600
        for each in getattr(event, "findings", ()):
            weight += 300 + 2 * (len(each.quote) + len(each.message))
        if isinstance(event, Verdict):
            weight += 2 * sum(map(len, (*event.mended, *(each.text for each in event.bubbles))))
        if isinstance(event, _REWRITTEN):
            weight += 2 * (len(event.text) + sum(map(len, getattr(event, "instructions", ()))))
        if self.inputs:
            context, bubbles = self.inputs.context, self.inputs.bubbles + self.inputs.unmended
            weight += 2 * (context.characters + sum(len(each.text) for each in bubbles)) + 200 * len(context.history)
        return weight
