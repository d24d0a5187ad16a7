"""The order of a Review's events, whatever carries them: `open` once, then passes until a final verdict."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple, Self

from replycheck.checker import Turn
from replycheck.model.context import Bubble, Context, Message
from replycheck.model.errors import PreconditionError
from replycheck.model.verdict import Outcome, Verdict
from replycheck.review.resources import SharedResources
from replycheck.review.session import Checked, Listener, Session


class Opened(NamedTuple):
    config_revision: str
    asked_if_ai: bool
    verdict: Verdict | None  # set only when the reply ends here
    job_id: str


class OrderedReview:
    """A method for each event, which raises PreconditionError when out of order. Use it in a `with` block."""

    def __init__(self, resources: SharedResources) -> None:
        self._resources = resources
        self._cleanup = ExitStack()
        self._session: Session | None = None
        self.verdict: Verdict | None = None  # the final one, once the reply has ended

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def open(self, turn: Turn, job_id: str = "") -> Opened:
        if self._session:
            raise PreconditionError("`open` comes once; this Review is already open")
        job = self._resources.job("Review", turn, job_id)
        self._session = self._cleanup.enter_context(Session(self._resources, turn, job))
        self.verdict = self._session.opening_verdict()
        return Opened(turn.config_revision, turn.asked_if_ai, self.verdict, job.id)

    def check(self, bubble: Bubble) -> Checked:
        """`commit` comes next."""
        return self.require_open().check(bubble)

    def commit(self, checked: Checked) -> None:
        self.require_open().commit(checked)
        self.verdict = checked.result.verdict

    def longer_context(self, known_texts: Sequence[str], history: Sequence[Message]) -> Context:
        """To prepare for `amend`, which a large one should not hold up the event loop for."""
        return self.require_open().turn.context.amended(known_texts, history)

    def amend(self, turn: Turn) -> None:
        self.require_open().amend(turn)

    async def finish(self, listener: Listener | None = None) -> Verdict:
        verdict = await self.require_open().finish(listener)
        if verdict.outcome is not Outcome.REVISE:
            self.verdict = verdict
        return verdict

    def require_open(self) -> Session:
        if self._session is None:
            raise PreconditionError("a Review starts with `open`")
        if self.verdict:
            raise PreconditionError(f"the reply has ended with {self.verdict.outcome.name}")
        return self._session
