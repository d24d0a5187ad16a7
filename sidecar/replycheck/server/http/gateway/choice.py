"""One choice of an answer, through all its drafts, and what of the last draft may go with its text."""

from contextlib import suppress
from typing import NamedTuple

from replycheck.core.model.chat import read_chat
from replycheck.core.model.context import Amendment, Bubble
from replycheck.core.model.errors import InvalidInputError
from replycheck.core.model.verdict import How, Outcome, Reason
from replycheck.engine import offload
from replycheck.engine.sentences.review import SentenceReview
from replycheck.engine.telemetry.metrics import Metrics
from replycheck.protocol.calling.prompts import gathered_guidance
from replycheck.server.http.gateway.draft import CALL_KEYS, Draft
from replycheck.server.http.gateway.errors import handoff
from replycheck.server.http.gateway.upstream import Json


class Ending(NamedTuple):
    """How a choice ends."""

    finish_reason: str
    held: list[tuple[Json, Json]]
    is_accepted: bool = False  # The draft had no fault that its other fields could repeat.
    is_verbatim: bool = False  # The reply is this draft's text, so offsets and tokens still fit it.
    text_key: str = "content"


class Choice:
    def __init__(self, index: int, review: SentenceReview, metrics: Metrics) -> None:
        self.index, self.review, self._metrics = index, review, metrics
        self.draft = Draft()
        self.guidance = self.continue_prompt = ""
        self.ending: Ending | None = None
        self._sent = 0

    @property
    def how(self) -> str:
        return (self.review.verdict.how or "") if self.review.verdict else ""

    @property
    def _is_withheld(self) -> bool:
        """Whether the provider's filter ended the draft. Shadow mode passes that on as it came."""
        return self.draft.is_filtered and not self.review.is_shadow

    def unsent(self) -> str:
        """What was released since the last call."""
        text, self._sent = self.review.said[self._sent :], len(self.review.said)
        return text

    async def check(self) -> None:
        """Gives the engine what the draft has gained."""
        draft = self.draft
        if not self._is_withheld and (text := draft.take()):
            draft.is_stopped = (await self.review.piece(Bubble(text))).stopped

    async def end_text(self) -> None:
        """Tells the engine that the draft is over, which releases its last sentence."""
        draft = self.draft
        if not self._is_withheld:
            await self._learn_citations()
            await self.review.piece(Bubble(draft.take_refusal(), cut_off=draft.is_cut_off, goes_on=draft.has_calls))
            await self.review.end_of_bubble()

    async def conclude(self) -> None:
        """The choice then has an `ending`, or needs another draft."""
        draft, review = self.draft, self.review
        if self._is_withheld:  # To ask again would be to work around the provider's filter.
            return await self.fall_back(draft.finish_reason)
        verdict = await review.finish()
        self._metrics.count_validated(1, verdict)
        if verdict.outcome is Outcome.HANDOFF:
            raise handoff()
        if verdict.outcome is Outcome.REVISE:
            self.guidance, self.continue_prompt = (
                gathered_guidance(self.guidance, verdict.guidance),
                verdict.continue_prompt,
            )
        elif verdict.outcome is Outcome.SEND:
            self.ending = self._accepted()
        elif verdict.how is How.PATCHED and draft.has_calls and not (draft.is_stopped or draft.is_cut_off):
            self.ending = Ending(draft.finish_reason, [(kept, {}) for each, _ in draft.held if (kept := _calls(each))])
        else:
            self.ending = Ending("stop", [])
        return None

    async def fall_back(self, finish_reason: str = "stop") -> None:
        await self.review.fall_back(Reason.LLM_FAILED)
        self.ending = Ending(finish_reason, [])

    def _accepted(self) -> Ending:
        draft, said = self.draft, self.review.said
        finish_reason = "length" if draft.is_stopped else draft.finish_reason
        key = "refusal" if draft.refusal and not draft.text and not self._sent else "content"
        if said.rstrip() == (draft.text + draft.refusal).rstrip():
            return Ending(finish_reason, draft.held, True, True, key)
        # The fields of a choice, such as `logprobs`, spell out the text as it was written. Annotations point into it.
        held = [{key: value for key, value in fields.items() if key != "annotations"} for fields, _ in draft.held]
        return Ending(finish_reason, [(each, {}) for each in held if each], True, False, key)

    async def _learn_citations(self) -> None:
        """What the provider's own search found vouches for a link."""
        for fields, _ in self.draft.held:
            if annotations := fields.get("annotations"):
                with suppress(InvalidInputError):
                    message = {"role": "assistant", "content": "", "annotations": annotations}
                    await self.review.amend(Amendment((await offload.run(read_chat, [message])).known_texts))


def _calls(fields: Json) -> Json:
    """The calls of a patched draft. Its reasoning may hold the fault, but DeepSeek needs that field sent back."""
    calls = {key: fields[key] for key in CALL_KEYS if fields.get(key)}
    return calls | {"reasoning_content": ""} if "reasoning_content" in fields else calls
