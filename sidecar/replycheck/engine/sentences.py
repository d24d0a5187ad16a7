"""The loop for a reply that streams: each sentence is released once it has passed. docs/streaming.md describes it."""

import asyncio
import re
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Self

from replycheck.core.checker import Turn
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Amendment, Bubble
from replycheck.core.model.errors import PreconditionError
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.model.verdict import BubbleResult, How, Outcome, Reason, Verdict
from replycheck.core.rewriting.guidance import CONTINUE
from replycheck.core.rewriting.patch import fallback
from replycheck.core.rewriting.sentences import Sentences, check_sentences, may_be_explained, patched_sentences
from replycheck.core.text.sentence_buffer import SentenceBuffer
from replycheck.engine import offload
from replycheck.engine.delivery import deliver
from replycheck.engine.judge.checks import judged_codes, level_of
from replycheck.engine.links.stage import LinkStage
from replycheck.engine.review import Released
from replycheck.engine.session import Listener, Session
from replycheck.engine.stage import StageEvent
from replycheck.engine.verdicts import (
    NO_EVIDENCE,
    Evidence,
    Progress,
    answers_truthfully,
    conclude,
    hands_off,
    may_withhold,
)

if TYPE_CHECKING:
    from replycheck.engine.engine import Engine

ONLY_PIECES = "a Review by sentence takes its text in pieces"

_MAX_EXPLANATION = 300  # A fault that later sentences may explain is final so many characters on.
_PROMPT_CHECKS = 200  # Each check reads the whole reply, so after these, sentences are checked several at a time.
_WORD = re.compile(r"\w+")


def waits_for_the_whole(turn: Turn) -> bool:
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
        self._engine, self._turn, self._must_answer = engine, turn, must_answer
        self._job = engine.job(rpc, turn)
        self.job_id = self._job.id
        self.said = ""  # This is all that was released.
        self.is_shadow = turn.profile.settings.shadow
        self.is_whole = not self.is_shadow and (whole or waits_for_the_whole(turn))
        with Session(engine, turn, self._job) as session:
            self.verdict = session.opening_verdict()  # It is set once the reply has ended, which may be at once.
        self._said_words: set[str] = set()
        self._stock_said: set[str] = set()
        self._mended_codes: set[str] = set()
        self._refused: Sentences | None = None
        self._checks = 0
        self._begin()

    def _begin(self) -> None:
        self._buffer = SentenceBuffer(self._turn.profile.persona.channel)
        self._refusal: Verdict | None = None  # It is that of this draft's first fault.
        self._refused_draft: Bubble | None = None  # The trace shows this as what was checked.
        self._reads_on: bool = False  # It has a fault, and its rest may hold an answer about being an AI.
        self._is_stopped: bool = False
        self._cut_off: bool = False
        self._goes_on: bool = False
        self._has_written = False
        self._owed_truth: bool = False
        self._held = 0  # So much of the buffer has a fault that what follows may explain.
        self._checked = 0
        self._seam = len(self.said)  # This draft goes on from here.
        self._started = perf_counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._buffer = SentenceBuffer()

    async def bubble(self, bubble: Bubble) -> BubbleResult:
        raise PreconditionError(ONLY_PIECES)

    async def piece(self, piece: Bubble) -> Released:
        """The next tokens. Once it says `stopped`, the rest of this draft is not needed."""
        self._require_open()
        if self._is_stopped:
            return Released("", True)
        buffer, start = self._buffer, len(self.said)
        self._cut_off |= piece.cut_off
        self._goes_on |= piece.goes_on
        if len(piece.text) > (room := BUBBLE_CHARACTERS - start - len(buffer.text) - 1):
            piece, self._cut_off = Bubble(piece.text[: max(0, room)]), True
        if self.is_shadow:
            self.said += piece.text
        elif buffer.push(piece.text) and not self.is_whole:
            await self._release_sentences()
        return Released(self.said[start:], self._is_stopped or self._cut_off)

    async def end_of_bubble(self) -> tuple[str, BubbleResult]:
        """The rest of what this draft gives: its last sentence, a stock sentence or the fallback."""
        self._require_open()
        start = len(self.said)
        if not self._is_stopped:
            if self._goes_on and not self._turn.context.calls_follow:
                await self._change_context(calls_follow=True)
            if not self.is_shadow:
                await (self._deliver_whole() if self.is_whole else self._release_the_rest())
            self._is_stopped = True
        may_add = not (self.is_whole or self.is_shadow)
        if may_add and self._turn.asked_if_ai and (self._refusal is None or self._refusal.how):
            self._owed_truth |= await self._tell_the_truth()
        return self.said[start:], BubbleResult(self._refusal is None or bool(self._refusal.how), None)

    async def amend(self, more: Amendment) -> None:
        self._require_open()
        self._turn = await self._engine.with_context(self._turn, self._turn.context.amended(more))

    async def finish(self, listener: Listener | None = None) -> Verdict:
        """The verdict on this draft. A final one has all that was released as its bubble."""
        self._require_open()
        if not self._is_stopped:
            raise PreconditionError("`end_of_bubble` comes before `finish`")
        verdict = self._refusal or await self._closing_verdict(listener)
        if verdict.outcome is Outcome.REVISE and self.said:
            verdict = verdict._replace(continue_prompt=CONTINUE.say(self._turn.profile.language))
        if not self.is_whole:
            verdict = await self._recorded(verdict)
        if verdict.outcome is Outcome.REVISE:
            await self._change_context(corrections_made=verdict.corrections_made + 1, asked_if_ai=verdict.asked_if_ai)
            self._begin()
        else:
            self.verdict = verdict
        return verdict

    async def fall_back(self, reason: Reason) -> None:
        """Ends a reply whose writer has failed. What it had not finished is dropped, and the fallback follows."""
        self._require_open()
        is_asked = self._turn.asked_if_ai or self._turn.context.asked_if_ai
        if not (is_asked and await self._tell_the_truth()):
            self._append(await offload.run(fallback, self._turn, False, self._must_answer))
        self.abandon(reason, How.FALLBACK)

    def abandon(self, reason: Reason, how: How | None = None) -> None:
        """Records the end of a reply that has no verdict yet. It has no draft, since none was judged."""
        if not self.verdict:
            sent = (Bubble(self.said),) if self.said else ()
            verdict = self._conclude(NO_EVIDENCE)
            self.verdict = verdict._replace(outcome=Outcome.UNVALIDATED, reason=reason, how=how, bubbles=sent)
            context = self._turn.context
            self._job.record(self.verdict, perf_counter() - self._started, context, context.corrections_made, [])

    async def _deliver_whole(self) -> None:
        text = self._buffer.text
        draft = [Bubble(text, cut_off=self._cut_off, goes_on=self._goes_on)]
        with Session(self._engine, self._turn, self._job) as session:
            if self._goes_on and not (text.strip() or self._cut_off):  # It only calls a tool.
                self._refusal = self._conclude(NO_EVIDENCE)._replace(how=self._how())
                await session.record(self._refusal, self._started, [])
            else:
                self._refusal = await deliver(session, draft, must_answer=self._must_answer)
        self.said = "".join(each.text for each in self._refusal.bubbles)

    async def _release_sentences(self) -> None:
        buffer, taken = self._buffer, 0
        if not self._is_due(len(buffer.text)):
            return
        for end in await offload.run(buffer.ends, cost=offload.text_cost(self._turn, len(buffer.text))):
            if self._is_due(end - taken):
                length = len(buffer.text)
                await self._offer(end - taken, is_last=False)
                taken += length - len(buffer.text)

    def _is_due(self, end: int) -> bool:
        """Whether this much of the buffer is worth a check."""
        step = 0 if self._checks < _PROMPT_CHECKS else (len(self.said) + end) >> 4
        return end > self._checked + step and not (self._is_stopped or self._reads_on)

    async def _release_the_rest(self) -> None:
        await self._release_sentences()
        if not self._is_stopped:
            is_blank = not self._buffer.text.strip()
            if not is_blank or self._cut_off or not (self._goes_on or self.said):
                await self._offer(len(self._buffer.text), is_last=True)
            elif self._refused and not (self._has_written or self._goes_on):
                await self._refuse(self._refused, Evidence(self._refused.findings), Bubble(""))

    async def _offer(self, end: int, *, is_last: bool) -> None:
        """Releases the start of the buffer, refuses it, or leaves it for more to come."""
        written, turn = self._buffer.text[:end], self._turn
        text = written.strip()
        self._has_written |= bool(text)
        if self._refused and _words(text) in self._said_words and not (is_last and self._cut_off):
            self._take(end)  # A model that is asked to go on often starts over.
            return
        gap = written[: len(written) - len(written.lstrip())]
        said = self.said and self.said + (gap or (self._gap() if len(self.said) == self._seam else ""))
        if len(said) + len(text) > BUBBLE_CHARACTERS:  # Mending and patching have made the reply longer.
            text, is_last, self._cut_off = text[: max(0, BUBBLE_CHARACTERS - len(said))], True, True
            said = said[:BUBBLE_CHARACTERS]
        bubble = Bubble(text, cut_off=is_last and self._cut_off, goes_on=not is_last or self._goes_on)
        self._checks += 1
        cost = offload.mend_cost(turn, [Bubble(said + text)])
        was_converted = Code.BAD_CHAR in self._mended_codes and turn.profile.persona.channel != "markdown"
        sentences = await offload.run(check_sentences, turn, said, bubble, was_converted, cost=cost)
        if not (sentences.passes or is_last) and may_be_explained(turn, sentences):
            self._held = self._held or end
            if end - self._held < _MAX_EXPLANATION or Code.LENGTH_TOO_SHORT in sentences.acting_codes:
                self._checked = end
                return
        evidence = await self._probed(sentences) if sentences.passes else Evidence(sentences.findings)
        if not (may_withhold(evidence) or hands_off(turn)) or self._conclude(evidence).outcome is Outcome.SEND:
            self._take(end)
            self._release(sentences)
            self._said_words.add(_words(text))
        elif not is_last and await offload.run(lambda: turn.conversation.question.may_be_about_the_writer):
            self._reads_on = True
        else:
            self._take(end)
            await self._refuse(sentences._replace(findings=[*evidence.findings]), evidence, bubble)

    def _take(self, end: int) -> None:
        self._buffer.take(end)
        self._held = self._checked = 0

    def _gap(self) -> str:
        """What parts the text of a new draft, or the fallback, from what was said."""
        said = self._refused.said if self._refused else ""
        return said[len(said.rstrip()) :] or " "

    def _release(self, sentences: Sentences) -> None:
        self.said = sentences.whole.rstrip()
        self._said_words.add(_words(sentences.text))
        self._mended_codes |= sentences.mended_codes

    async def _probed(self, sentences: Sentences) -> Evidence:
        """Links are probed as they come only where a dead one is refused."""
        scan, turn = sentences.scan, self._turn
        has_new_link = scan.links and scan.links[-1].end > len(sentences.said)
        if not has_new_link or turn.profile.active.get(Code.INVALID_LINK, Severity.OFF) <= Severity.SHADOW:
            return Evidence(sentences.findings)
        await offload.to_event_loop()
        links = LinkStage(self._engine, self._record_link)
        links.begin(turn)
        await offload.run(links.read_links, scan, cost=offload.text_cost(turn, len(scan.text)))
        try:
            links.add_links(0, scan, len(sentences.said))
            await asyncio.gather(*links.start(()))
            probed = links.evidence()
        finally:
            links.cancel()
        return Evidence([*sentences.findings, *probed.findings], probed.unchecked)

    async def _refuse(self, refused: Sentences, evidence: Evidence, marks: Bubble) -> None:
        """The model is asked to go on. With no pass left, the sentence is patched, or the fallback ends the reply."""
        turn, self._refused = self._turn, refused
        cost = offload.mend_cost(turn, draft := [Bubble(refused.whole)])
        verdict = await offload.run(self._conclude, evidence._replace(bubbles=draft), cost=cost)
        shown = refused.whole
        if (earlier := self._refusal) and self._refused_draft:  # The spans of later faults point into another text.
            shown = f"{self._refused_draft.text} {refused.text}"[:BUBBLE_CHARACTERS]
            later = (each._replace(span=None) for each in verdict.findings if each.acts)
            self._refusal = verdict._replace(findings=(*earlier.findings, *later))
        else:
            self._refusal = verdict
        self._refused_draft, self._is_stopped = marks._replace(text=shown), True
        if verdict.outcome in (Outcome.REVISE, Outcome.HANDOFF):
            return
        if verdict.reason is Reason.OUT_OF_PASSES and await self._patched(refused, marks.goes_on):
            self._refusal, self._is_stopped = self._refusal._replace(how=How.PATCHED), False
        elif verdict.asked_if_ai:
            await self._tell_the_truth()
            self._refusal = self._refusal._replace(how=How.FALLBACK)
        elif self.said and refused.acting_codes == {Code.LENGTH_TOO_LONG}:
            self._refusal = self._refusal._replace(how=How.PATCHED)  # A fallback would only add to the length.
        elif text := await offload.run(fallback, turn, False, self._must_answer):
            self._append(text)
            self._refusal = self._refusal._replace(how=How.FALLBACK)

    async def _patched(self, refused: Sentences, goes_on: bool) -> bool:
        turn = self._turn
        cost = offload.mend_cost(turn, [Bubble(refused.whole)])
        patched = await offload.run(patched_sentences, turn, refused, self._stock_said, goes_on, cost=cost)
        if not patched or self._cut_off or may_withhold(await self._probed(patched)):
            return False
        self._release(patched)
        return True

    async def _tell_the_truth(self) -> bool:
        """A person who asked about an AI must not lose the answer because we refused a sentence."""
        if is_owed := not await offload.run(answers_truthfully, self._turn, [Bubble(self.said[:BUBBLE_CHARACTERS])]):
            self._append(await offload.run(fallback, self._turn, True))
        return is_owed

    def _append(self, text: str) -> None:
        self.said = f"{self.said}{self._gap()}{text}".lstrip()

    async def _closing_verdict(self, listener: Listener | None) -> Verdict:
        """The judge and the shadow rules see the whole reply. It has been sent, so nothing asks for another draft."""
        reply = self._as_sent()
        only_calls = reply.goes_on and not (reply.text.strip() or reply.cut_off)
        if only_calls or not (self.said or self.is_shadow):
            return self._conclude(NO_EVIDENCE)._replace(how=self._how())
        with Session(self._engine, self._turn, self._job) as session:
            await session.take([reply._replace(text=reply.text[:BUBBLE_CHARACTERS])], mends_critical=True)
            verdict = await session.verdict(listener)
        if verdict.outcome is Outcome.REVISE:
            verdict = verdict._replace(outcome=Outcome.UNVALIDATED, reason=Reason.OUT_OF_PASSES)
        return verdict._replace(how=self._how())

    def _as_sent(self) -> Bubble:
        """Only shadow mode releases a text that was cut off."""
        return Bubble(self.said, cut_off=self._cut_off and self.is_shadow, goes_on=self._goes_on)

    def _how(self) -> How:
        if self._owed_truth:
            return How.PATCHED
        return (
            How.REWRITTEN if self._turn.context.corrections_made else How.MENDED if self._mended_codes else How.WRITTEN
        )

    def _conclude(self, evidence: Evidence) -> Verdict:
        progress = Progress(self._turn.context.corrections_made, mends_critical=True)
        return conclude(self._turn, evidence, progress, self.job_id)

    async def _recorded(self, verdict: Verdict) -> Verdict:
        if verdict.outcome is not Outcome.REVISE and self.said:
            verdict = verdict._replace(bubbles=(Bubble(self.said),), mended_codes=tuple(sorted(self._mended_codes)))
        checked = self._refused_draft or self._as_sent()
        draft = [checked] if checked.text or checked.cut_off else []
        with Session(self._engine, self._turn, self._job) as session:
            await session.record(verdict, self._started, draft)
        return verdict

    def _record_link(self, event: StageEvent, seconds: float) -> None:
        self._job.record(event, seconds, self._turn.context, self._turn.context.corrections_made)

    async def _change_context(self, **changes: object) -> None:
        self._turn = await self._engine.with_context(self._turn, replace(self._turn.context, **changes))  # type: ignore[arg-type]

    def _require_open(self) -> None:
        if self.verdict:
            raise PreconditionError(f"the reply has ended with {self.verdict.outcome.name}")


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))
