"""The calls of a Review by sentence, and the verdict on each draft."""

from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Self

from replycheck.core.checker import Turn
from replycheck.core.model.codes import Severity
from replycheck.core.model.context import Amendment, Bubble
from replycheck.core.model.errors import PreconditionError
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.model.verdict import BubbleResult, How, Outcome, Reason, Verdict
from replycheck.core.rewriting.guidance import CONTINUE
from replycheck.core.text.sentence_buffer import SentenceBuffer
from replycheck.engine.delivery import deliver
from replycheck.engine.judge.checks import judged_codes, level_of
from replycheck.engine.review import Released
from replycheck.engine.sentences.draft import SentenceDraft
from replycheck.engine.sentences.reply import StreamedReply
from replycheck.engine.session import Listener
from replycheck.engine.verdicts import hands_off

if TYPE_CHECKING:
    from replycheck.engine.engine import Engine

ONLY_PIECES = "a Review by sentence takes its text in pieces"


def _waits_for_the_whole(turn: Turn) -> bool:
    """Whether no sentence may go before the reply is complete. A later one can undo a truthful answer."""
    settings = turn.profile.settings
    if turn.asked_if_ai or not settings.uses_judge:
        return turn.asked_if_ai
    acts = any(level_of(turn, code) > Severity.SHADOW for code in judged_codes(turn))
    return (acts or settings.when_asked_if_ai == "handoff") and not turn.profile.persona.stream_before_judge


class SentenceReview:
    """A draft is `piece`s, `end_of_bubble` and `finish`. After REVISE, the next draft goes on from `said`.

    With `whole`, a draft is checked only at its end. With `must_answer`, a persona with no fallback gets ours.
    In shadow mode, each piece is released as it comes, and `finish` reports on the whole.
    """

    def __init__(
        self,
        engine: "Engine",
        turn: Turn,
        rpc: str = "ReviewBySentence",
        *,
        whole: bool = False,
        must_answer: bool = False,
    ) -> None:
        self._reply = reply = StreamedReply(engine, turn, engine.job(rpc, turn), must_answer)
        self._draft = SentenceDraft(reply)
        self.job_id = reply.job.id
        self.is_shadow = turn.profile.settings.shadow
        self.is_whole = not self.is_shadow and (whole or _waits_for_the_whole(turn))
        self.verdict: Verdict | None = None  # It is set once the reply has ended, which may be at once.
        self._owed_truth = False
        if hands_off(turn):
            with reply.session() as session:
                self.verdict = session.opening_verdict()

    @property
    def said(self) -> str:
        """All that was released."""
        return self._reply.said

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._draft.buffer = SentenceBuffer()

    async def bubble(self, bubble: Bubble) -> BubbleResult:
        raise PreconditionError(ONLY_PIECES)

    async def piece(self, piece: Bubble) -> Released:
        """The next tokens. Once it says `stopped`, the rest of this draft is not needed."""
        self._require_open()
        reply, draft = self._reply, self._draft
        if draft.is_stopped:
            return Released("", True)
        buffer, start = draft.buffer, len(reply.said)
        draft.cut_off |= piece.cut_off
        draft.goes_on |= piece.goes_on
        if len(piece.text) > (room := BUBBLE_CHARACTERS - start - len(buffer.text) - 1):
            piece, draft.cut_off = Bubble(piece.text[: max(0, room)]), True
        if self.is_shadow:
            reply.said += piece.text
        elif buffer.push(piece.text) and not self.is_whole:
            await draft.release_sentences()
        return Released(reply.said[start:], draft.is_stopped or draft.cut_off)

    async def end_of_bubble(self) -> tuple[str, BubbleResult]:
        """The rest of what this draft gives: its last sentence, a stock sentence or the fallback."""
        self._require_open()
        reply, draft = self._reply, self._draft
        start = len(reply.said)
        if not draft.is_stopped:
            if draft.goes_on and not reply.turn.context.calls_follow:
                await self._change_context(calls_follow=True)
            if not self.is_shadow:
                await (self._deliver_whole() if self.is_whole else draft.release_the_rest())
            draft.is_stopped = True
        may_add = not (self.is_whole or self.is_shadow)
        if may_add and reply.turn.asked_if_ai and (draft.refusal is None or draft.refusal.how):
            self._owed_truth |= await reply.tell_the_truth()
        return reply.said[start:], BubbleResult(draft.refusal is None or bool(draft.refusal.how), None)

    async def amend(self, more: Amendment) -> None:
        self._require_open()
        reply = self._reply
        reply.turn = await reply.engine.with_context(reply.turn, reply.turn.context.amended(more))

    async def finish(self, listener: Listener | None = None) -> Verdict:
        """The verdict on this draft. A final one has all that was released as its bubble."""
        self._require_open()
        if not self._draft.is_stopped:
            raise PreconditionError("`end_of_bubble` comes before `finish`")
        verdict = self._draft.refusal or await self._closing_verdict(listener)
        if verdict.outcome is Outcome.REVISE and self._reply.said:
            verdict = verdict._replace(continue_prompt=CONTINUE.say(self._reply.turn.profile.language))
        if not self.is_whole:
            verdict = await self._recorded(verdict)
        if verdict.outcome is Outcome.REVISE:
            await self._change_context(corrections_made=verdict.corrections_made + 1, asked_if_ai=verdict.asked_if_ai)
            self._draft, self._owed_truth = SentenceDraft(self._reply), False
        else:
            self.verdict = verdict
        return verdict

    async def fall_back(self, reason: Reason) -> None:
        """Ends a reply whose writer has failed. What it had not finished is dropped, and the fallback follows."""
        self._require_open()
        reply = self._reply
        is_asked = reply.turn.asked_if_ai or reply.turn.context.asked_if_ai
        if not (is_asked and await reply.tell_the_truth()):
            await reply.add_fallback()
        self.abandon(reason, How.FALLBACK)

    def abandon(self, reason: Reason, how: How | None = None) -> None:
        """Records the end of a reply that has no verdict yet. It has no draft, since none was judged."""
        reply = self._reply
        if not self.verdict:
            sent = (Bubble(reply.said),) if reply.said else ()
            verdict = reply.conclude()
            self.verdict = verdict._replace(outcome=Outcome.UNVALIDATED, reason=reason, how=how, bubbles=sent)
            context = reply.turn.context
            reply.job.record(self.verdict, perf_counter() - self._draft.started, context, context.corrections_made, [])

    async def _deliver_whole(self) -> None:
        reply, draft = self._reply, self._draft
        text = draft.buffer.text
        bubbles = [Bubble(text, cut_off=draft.cut_off, goes_on=draft.goes_on)]
        with reply.session() as session:
            if draft.goes_on and not (text.strip() or draft.cut_off):  # It only calls a tool.
                draft.refusal = reply.conclude()._replace(how=self._how())
                await session.record(draft.refusal, draft.started, [])
            else:
                draft.refusal = await deliver(session, bubbles, must_answer=reply.must_answer)
        reply.said = "".join(each.text for each in draft.refusal.bubbles)

    async def _closing_verdict(self, listener: Listener | None) -> Verdict:
        """The judge and the shadow rules see the whole reply. It has been sent, so nothing asks for another draft."""
        reply, sent = self._reply, self._as_sent()
        only_calls = sent.goes_on and not (sent.text.strip() or sent.cut_off)
        if only_calls or not (reply.said or self.is_shadow):
            return reply.conclude()._replace(how=self._how())
        with reply.session() as session:
            await session.take([sent._replace(text=sent.text[:BUBBLE_CHARACTERS])], mends_critical=True)
            verdict = await session.verdict(listener)
        if verdict.outcome is Outcome.REVISE:
            verdict = verdict._replace(outcome=Outcome.UNVALIDATED, reason=Reason.OUT_OF_PASSES)
        return verdict._replace(how=self._how())

    def _as_sent(self) -> Bubble:
        """Only shadow mode releases a text that was cut off."""
        return Bubble(self._reply.said, cut_off=self._draft.cut_off and self.is_shadow, goes_on=self._draft.goes_on)

    def _how(self) -> How:
        if self._owed_truth:
            return How.PATCHED
        if self._reply.turn.context.corrections_made:
            return How.REWRITTEN
        return How.MENDED if self._reply.mended_codes else How.WRITTEN

    async def _recorded(self, verdict: Verdict) -> Verdict:
        reply = self._reply
        if verdict.outcome is not Outcome.REVISE and reply.said:
            verdict = verdict._replace(bubbles=(Bubble(reply.said),), mended_codes=tuple(sorted(reply.mended_codes)))
        checked = self._draft.refused_draft or self._as_sent()
        bubbles = [checked] if checked.text or checked.cut_off else []
        unmended = [checked._replace(text=reply.unmended)] if verdict.mended_codes else []
        with reply.session() as session:
            await session.record(verdict, self._draft.started, bubbles, unmended)
        return verdict

    async def _change_context(self, **changes: object) -> None:
        reply = self._reply
        reply.turn = await reply.engine.with_context(reply.turn, replace(reply.turn.context, **changes))  # type: ignore[arg-type]

    def _require_open(self) -> None:
        if self.verdict:
            raise PreconditionError(f"the reply has ended with {self.verdict.outcome.name}")
