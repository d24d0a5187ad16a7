"""One reply, through all its correction passes."""

from collections.abc import AsyncIterator, Sequence

from replycheck.checker import Turn
from replycheck.model import limits
from replycheck.model.codes import Code
from replycheck.model.context import Bubble
from replycheck.model.findings import Finding
from replycheck.model.verdict import BubbleResult, Outcome, Reason, Unchecked, Verdict
from replycheck.review.verdicts import Evidence, Progress, conclude, hands_off, refusal
from replycheck.rules import JUDGED_CODES
from replycheck.rules.empty_reply import NO_BUBBLE

_ACCEPTED = [BubbleResult(True, place) for place in range(limits.BUBBLES_PER_REPLY)]


class Session:
    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self._progress = Progress(turn.context.corrections_made)
        self._restart(())

    def opening_verdict(self) -> Verdict | None:
        """Set if the reply ends before its first bubble."""
        return conclude(self.turn, Evidence(), self._progress) if hands_off(self.turn) else None

    def offer(self, bubble: Bubble) -> BubbleResult:
        """A bubble of a Review. If refused, it is no part of the reply."""
        index = len(self._bubbles)
        if index == limits.BUBBLES_PER_REPLY:
            limits.require_at_most(index + 1, limits.BUBBLES_PER_REPLY, "bubbles in the reply")
        accepted, findings, _ = self._draft.offer(bubble, index)
        if accepted and not self._hands_off:
            self._bubbles.append(bubble)
            if not findings:
                return _ACCEPTED[index]
            self._findings += findings
            return BubbleResult(True, index, tuple(findings))
        progress = self._progress
        self._progress = progress._replace(
            refused_in_pass=progress.refused_in_pass + 1, refused_in_all=progress.refused_in_all + 1
        )
        return refusal(self.turn, findings, self._progress)

    def take_whole(self, bubbles: Sequence[Bubble]) -> None:
        """The reply of a Validate. Every bubble is part of it, faulty or not."""
        limits.require_at_most(len(bubbles), limits.BUBBLES_PER_REPLY, "bubbles in the reply")
        self._progress = self._progress._replace(mends_critical=True)
        self._restart(bubbles)

    def amend(self, turn: Turn) -> None:
        """Go on with a longer context. What was accepted is checked again, and any fault shows at finish."""
        self.turn = turn
        self._restart(self._bubbles)

    async def finish(self) -> AsyncIterator[Verdict]:
        profile = self.turn.profile
        findings = list(self._findings)
        if not profile.settings.enable:
            unchecked = [Unchecked(code, Reason.DISABLED, "enable = false") for code in profile.active]
        else:
            unchecked = [Unchecked(code, Reason.LLM_OFF) for code in JUDGED_CODES if code in profile.active]
            if Code.INVALID_LINK in profile.active:
                unchecked.append(Unchecked(Code.INVALID_LINK, Reason.DISABLED, "links are not probed"))
            if not self._bubbles and (severity := profile.active.get(Code.EMPTY_REPLY)):
                findings.append(Finding(Code.EMPTY_REPLY, severity, NO_BUBBLE.say(profile.language)))
        verdict = conclude(self.turn, Evidence(findings, unchecked), self._progress)
        if verdict.outcome is Outcome.REVISE:
            corrections = self._progress.corrections_made + 1
            self._progress = self._progress._replace(corrections_made=corrections, refused_in_pass=0)
            self._restart(())
        yield verdict

    def _restart(self, bubbles: Sequence[Bubble]) -> None:
        self._hands_off = hands_off(self.turn)
        self._draft = self.turn.draft()
        self._bubbles = list(bubbles)
        self._findings: list[Finding] = []
        for index, bubble in enumerate(bubbles):
            self._findings += self._draft.offer(bubble, index)[1]
