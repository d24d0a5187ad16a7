"""A Review: the events of one reply in their order, whatever carries them."""

from typing import TYPE_CHECKING, NamedTuple, Self

from replycheck.core.checker import Turn
from replycheck.core.checker.stream import Stream
from replycheck.core.model.context import Amendment, Bubble
from replycheck.core.model.errors import PreconditionError
from replycheck.core.model.verdict import BubbleResult, Outcome, Verdict
from replycheck.engine import offload
from replycheck.engine.session import Checked, Listener, Session
from replycheck.engine.verdicts import hands_off

if TYPE_CHECKING:
    from replycheck.engine.engine import Engine


class Released(NamedTuple):
    """The text of a streamed bubble that may be shown now."""

    text: str
    stopped: bool


class Review:
    """It has a method for each event, which raises PreconditionError when it comes out of order."""

    def __init__(self, engine: "Engine", turn: Turn) -> None:
        self._session = Session(engine, turn, engine.job("Review", turn))
        self._streamed: tuple[Stream, Bubble] | None = None  # This is the bubble under way, with its first piece.
        self.job_id = self._session.job.id
        self.verdict = self._session.opening_verdict()  # It is set once the reply has ended, which may be at once.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop the probes and the judge of a reply that is abandoned."""
        self._session.close()
        self._streamed = None

    async def bubble(self, bubble: Bubble) -> BubbleResult:
        return await self.commit(await self.check(bubble))

    async def check(self, bubble: Bubble) -> Checked:
        """The first half of `bubble`. It changes nothing, so a server may answer before it calls `commit`."""
        if self._streamed or self.verdict:
            self._require_between_bubbles()
        session = self._session
        cost = offload.text_cost(session.turn, len(bubble.text) + len(bubble.media_description))
        return session.check(bubble) if offload.is_inline(cost) else await offload.run(session.check, bubble)

    async def piece(self, piece: Bubble) -> Released:
        """The next tokens of a streamed bubble."""
        self._require_open()
        turn = self._session.turn
        if not self._streamed:
            cost = 0 if turn.rulebook.has_holds(turn.asked_if_ai, turn.applicable) else offload.UNKNOWN_COST
            cost += offload.text_cost(turn, len(piece.media_description))
            self._streamed = await offload.run(self._session.stream, piece.media_description, cost=cost), piece
        stream, first = self._streamed
        read = stream.read_for(piece.text)
        cost = offload.text_cost(turn, read + len(first.media_description)) if read else 0
        return Released(await offload.run(stream.push, piece.text, cost=cost), stream.stopped)

    async def end_of_bubble(self) -> tuple[str, BubbleResult]:
        """The rest of the streamed bubble's text that may be shown, and its result."""
        self._require_open()
        if not self._streamed:
            raise PreconditionError("`end_of_bubble` comes after at least one `piece`")
        (stream, first), session = self._streamed, self._session
        self._streamed = None
        bubble = first._replace(text=stream.text)
        checked = await offload.run(session.check, bubble, cost=offload.reply_cost(session.turn, [bubble]))
        rest = "" if hands_off(session.turn) else stream.end_with(checked.findings)
        return rest, await self.commit(checked)

    async def amend(self, more: Amendment) -> None:
        """Add to the context, even in the middle of a streamed bubble."""
        self._require_open()
        session = self._session
        await session.amend(session.turn.context.amended(more))
        if self._streamed:
            stream, first = self._streamed
            self._streamed = (
                await offload.run(lambda: session.stream(first.media_description).taking_over(stream)),
                first,
            )

    async def finish(self, listener: Listener | None = None) -> Verdict:
        """End a pass. After REVISE, the reply is empty and the next pass begins."""
        self._require_between_bubbles()
        verdict = await self._session.finish(listener)
        if verdict.outcome is not Outcome.REVISE:
            self.verdict = verdict
        return verdict

    async def commit(self, checked: Checked) -> BubbleResult:
        if checked.scan.links:  # Their probes start now.
            await offload.to_event_loop()
        self._session.commit(checked)
        self.verdict = checked.result.verdict
        return checked.result

    def _require_between_bubbles(self) -> None:
        if self._streamed:
            raise PreconditionError("a bubble is being streamed; `end_of_bubble` comes first")
        self._require_open()

    def _require_open(self) -> None:
        if self.verdict:
            raise PreconditionError(f"the reply has ended with {self.verdict.outcome.name}")
