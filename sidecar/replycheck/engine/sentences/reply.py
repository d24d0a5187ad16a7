"""What a streamed reply has released so far. It outlives the drafts."""

import asyncio
import re
from typing import TYPE_CHECKING

from replycheck.core.checker import Turn
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Bubble
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.model.verdict import Verdict
from replycheck.core.rewriting.patch import fallback
from replycheck.core.rewriting.sentences import Sentences
from replycheck.engine import offload
from replycheck.engine.links.stage import LinkStage
from replycheck.engine.session import Session
from replycheck.engine.stage import StageEvent
from replycheck.engine.telemetry.recorder import Job
from replycheck.engine.verdicts import (
    NO_EVIDENCE,
    Evidence,
    Progress,
    answers_truthfully,
    conclude,
)

if TYPE_CHECKING:
    from replycheck.engine.engine import Engine

_WORD = re.compile(r"\w+")


class StreamedReply:
    def __init__(self, engine: "Engine", turn: Turn, job: Job, must_answer: bool) -> None:
        self.engine, self.turn, self.job, self.must_answer = engine, turn, job, must_answer
        self.said = ""  # This is all that was released.
        self.unmended = ""  # These are the sentences that were not sent back, as the model wrote them.
        self.stock_said: set[str] = set()
        self.mended_codes: set[str] = set()
        self.refused: Sentences | None = None  # These were refused last.
        self.checks = 0
        self._said_words: set[str] = set()

    def session(self) -> Session:
        return Session(self.engine, self.turn, self.job)

    def conclude(self, evidence: Evidence = NO_EVIDENCE) -> Verdict:
        progress = Progress(self.turn.context.corrections_made, mends_critical=True)
        return conclude(self.turn, evidence, progress, self.job.id)

    def has_said(self, text: str) -> bool:
        return _words(text) in self._said_words

    def release(self, sentences: Sentences, written: str = "") -> None:
        """`written` is their text before any mend."""
        self.said = sentences.whole.rstrip()
        self._said_words.update(map(_words, (sentences.text, written or sentences.text)))
        self.mended_codes |= sentences.mended_codes

    async def add_fallback(self) -> bool:
        """Tells whether there was one."""
        if text := await offload.run(fallback, self.turn, False, self.must_answer):
            self._append(text)
        return bool(text)

    async def tell_the_truth(self) -> bool:
        """A person who asked about an AI must not lose the answer because we refused a sentence."""
        if is_owed := not await offload.run(answers_truthfully, self.turn, [Bubble(self.said[:BUBBLE_CHARACTERS])]):
            self._append(await offload.run(fallback, self.turn, True))
        return is_owed

    def gap(self) -> str:
        """What parts the text of a new draft, or the fallback, from what was said."""
        said = self.refused.said if self.refused else ""
        return said[len(said.rstrip()) :] or " "

    async def probed(self, sentences: Sentences) -> Evidence:
        """Links are probed as they come only where a dead one is refused."""
        scan, turn = sentences.scan, self.turn
        has_new_link = scan.links and scan.links[-1].end > len(sentences.said)
        if not has_new_link or turn.profile.active.get(Code.INVALID_LINK, Severity.OFF) <= Severity.SHADOW:
            return Evidence(sentences.findings)
        await offload.to_event_loop()
        links = LinkStage(self.engine, self._record_link)
        links.begin(turn)
        await offload.run(links.read_links, scan, cost=offload.text_cost(turn, len(scan.text)))
        try:
            links.add_links(0, scan, len(sentences.said))
            await asyncio.gather(*links.start(()))
            probed = links.evidence()
        finally:
            links.cancel()
        return Evidence([*sentences.findings, *probed.findings], probed.unchecked)

    def _append(self, text: str) -> None:
        self.said = f"{self.said}{self.gap()}{text}".lstrip()

    def _record_link(self, event: StageEvent, seconds: float) -> None:
        self.job.record(event, seconds, self.turn.context, self.turn.context.corrections_made)


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))
