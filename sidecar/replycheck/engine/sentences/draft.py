"""One draft of a streamed reply: each sentence is released, held for what follows, or refused."""

from time import perf_counter

from replycheck.core.model.codes import Code
from replycheck.core.model.context import Bubble
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.model.verdict import How, Outcome, Reason, Verdict
from replycheck.core.rewriting.sentences import Sentences, check_sentences, may_be_explained, patched_sentences
from replycheck.core.text.sentence_buffer import SentenceBuffer
from replycheck.engine import offload
from replycheck.engine.sentences.reply import StreamedReply
from replycheck.engine.verdicts import Evidence, hands_off, may_withhold

_MAX_EXPLANATION = 300  # A fault that later sentences may explain is final so many characters on.
_PROMPT_CHECKS = 200  # Each check reads the whole reply, so after these, sentences are checked several at a time.


class SentenceDraft:
    def __init__(self, reply: StreamedReply) -> None:
        self._reply = reply
        self.buffer = SentenceBuffer(reply.turn.profile.persona.channel)
        self.started = perf_counter()
        self.refusal: Verdict | None = None  # It is that of the first fault.
        self.refused_draft: Bubble | None = None  # The trace shows this as what was checked.
        self.is_stopped = self.cut_off = self.goes_on = False
        self._reads_on = False  # It has a fault, and its rest may hold an answer about being an AI.
        self._has_written = False
        self._held = 0  # So much of the buffer has a fault that what follows may explain.
        self._checked = 0
        self._seam = len(reply.said)  # This draft goes on from here.

    async def release_sentences(self) -> None:
        buffer, taken = self.buffer, 0
        if not self._is_due(len(buffer.text)):
            return
        for end in await offload.run(buffer.ends, cost=offload.text_cost(self._reply.turn, len(buffer.text))):
            if self._is_due(end - taken):
                length = len(buffer.text)
                await self._offer(end - taken, is_last=False)
                taken += length - len(buffer.text)

    async def release_the_rest(self) -> None:
        reply = self._reply
        await self.release_sentences()
        if not self.is_stopped:
            is_blank = not self.buffer.text.strip()
            if not is_blank or self.cut_off or not (self.goes_on or reply.said):
                await self._offer(len(self.buffer.text), is_last=True)
            elif reply.refused and not (self._has_written or self.goes_on):
                await self._refuse(reply.refused, Evidence(reply.refused.findings), Bubble(""))

    def _is_due(self, end: int) -> bool:
        """Whether this much of the buffer is worth a check."""
        step = 0 if self._reply.checks < _PROMPT_CHECKS else (len(self._reply.said) + end) >> 4
        return end > self._checked + step and not (self.is_stopped or self._reads_on)

    async def _offer(self, end: int, *, is_last: bool) -> None:
        """Releases the start of the buffer, refuses it, or leaves it for more to come."""
        reply = self._reply
        written, turn = self.buffer.text[:end], reply.turn
        text = written.strip()
        self._has_written |= bool(text)
        if reply.refused and reply.has_said(text) and not (is_last and self.cut_off):
            self._take(end)  # A model that is asked to go on often starts over.
            return
        gap = written[: len(written) - len(written.lstrip())]
        said = reply.said and reply.said + (gap or (reply.gap() if len(reply.said) == self._seam else ""))
        if len(said) + len(text) > BUBBLE_CHARACTERS:  # Mending and patching have made the reply longer.
            text, is_last, self.cut_off = text[: max(0, BUBBLE_CHARACTERS - len(said))], True, True
            said = said[:BUBBLE_CHARACTERS]
        bubble = Bubble(text, cut_off=is_last and self.cut_off, goes_on=not is_last or self.goes_on)
        reply.checks += 1
        cost = offload.mend_cost(turn, [Bubble(said + text)])
        was_converted = Code.BAD_CHAR in reply.mended_codes and turn.profile.persona.channel != "markdown"
        sentences = await offload.run(check_sentences, turn, said, bubble, was_converted, cost=cost)
        if not (sentences.passes or is_last) and may_be_explained(turn, sentences):
            self._held = self._held or end
            if end - self._held < _MAX_EXPLANATION or Code.LENGTH_TOO_SHORT in sentences.acting_codes:
                self._checked = end
                return
        evidence = await reply.probed(sentences) if sentences.passes else Evidence(sentences.findings)
        unmended = said[len(reply.said) :] + text
        if not (may_withhold(evidence) or hands_off(turn)) or reply.conclude(evidence).outcome is Outcome.SEND:
            self._take(end)
            reply.release(sentences, text)
        elif not is_last and await offload.run(lambda: turn.conversation.question.may_be_about_the_writer):
            self._reads_on = True
            return
        else:
            self._take(end)
            await self._refuse(sentences._replace(findings=[*evidence.findings]), evidence, bubble)
        if not self.refusal or self.refusal.outcome is not Outcome.REVISE:
            reply.unmended += unmended

    def _take(self, end: int) -> None:
        self.buffer.take(end)
        self._held = self._checked = 0

    async def _refuse(self, refused: Sentences, evidence: Evidence, marks: Bubble) -> None:
        """The model is asked to go on. With no pass left, the sentence is patched, or the fallback ends the reply."""
        reply = self._reply
        turn, reply.refused = reply.turn, refused
        cost = offload.mend_cost(turn, draft := [Bubble(refused.whole)])
        verdict = await offload.run(reply.conclude, evidence._replace(bubbles=draft), cost=cost)
        shown = refused.whole
        if (earlier := self.refusal) and self.refused_draft:  # The spans of later faults point into another text.
            shown = f"{self.refused_draft.text} {refused.text}"[:BUBBLE_CHARACTERS]
            later = (each._replace(span=None) for each in verdict.findings if each.acts)
            self.refusal = verdict._replace(findings=(*earlier.findings, *later))
        else:
            self.refusal = verdict
        self.refused_draft, self.is_stopped = marks._replace(text=shown), True
        if verdict.outcome in (Outcome.REVISE, Outcome.HANDOFF):
            return
        if verdict.reason is Reason.OUT_OF_PASSES and await self._patched(refused, marks.goes_on):
            self.refusal, self.is_stopped = self.refusal._replace(how=How.PATCHED), False
        elif verdict.asked_if_ai:
            await reply.tell_the_truth()
            self.refusal = self.refusal._replace(how=How.FALLBACK)
        elif reply.said and refused.acting_codes == {Code.LENGTH_TOO_LONG}:
            self.refusal = self.refusal._replace(how=How.PATCHED)  # A fallback would only add to the length.
        elif await reply.add_fallback():
            self.refusal = self.refusal._replace(how=How.FALLBACK)

    async def _patched(self, refused: Sentences, goes_on: bool) -> bool:
        reply, turn = self._reply, self._reply.turn
        cost = offload.mend_cost(turn, [Bubble(refused.whole)])
        patched = await offload.run(patched_sentences, turn, refused, reply.stock_said, goes_on, cost=cost)
        if not patched or self.cut_off or may_withhold(await reply.probed(patched)):
            return False
        reply.release(patched)
        return True
