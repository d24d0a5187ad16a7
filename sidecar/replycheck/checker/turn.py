"""One turn of the agent: a prepared context, and the bubbles checked against it."""

from itertools import islice

from replycheck.checker.rulebook import Rulebook
from replycheck.context.conversation import Conversation
from replycheck.model import limits
from replycheck.model.context import Bubble, Context
from replycheck.model.findings import Finding, Span
from replycheck.model.limits import BUBBLE_CHARACTERS
from replycheck.rules.base import Subject
from replycheck.text import Memory, Scan

_BLANK = "\N{OBJECT REPLACEMENT CHARACTER}"


class Turn:
    """Checking changes nothing in it, so one turn may serve many calls and threads."""

    def __init__(self, context: Context, rulebook: Rulebook, revision: str) -> None:
        self.context = context
        self.rulebook = rulebook
        self.profile = rulebook.profile
        self.config_revision = revision
        self.conversation = conversation = Conversation(context, self.profile)
        self.asked_if_ai = conversation.asked_if_ai
        # What the hot path reads, one attribute away.
        self._finder = conversation.finder
        self._lexicon = self.profile.lexicon
        self._memory = conversation.memory
        self._woken = rulebook.gate.woken
        self._always = rulebook.on_asked * self.asked_if_ai
        self._always |= rulebook.on_media * bool(conversation.media_descriptions)

    def check(self, text: str, media_description: str = "") -> list[Finding]:
        """The faults of one bubble, in the order of the codes. Empty when it is clean."""
        scan = self.scan(text)
        woken = self._woken(scan, self._memory) | self._always
        if woken or media_description or self.asked_if_ai:
            return self.run_rules(woken, scan, media_description, self._memory)
        return []

    def with_context(self, context: Context) -> "Turn":
        """Under the same persona and configuration."""
        return Turn(context, self.rulebook, self.config_revision)

    def draft(self) -> "Draft":
        return Draft(self)

    def scan(self, text: str) -> Scan:
        if len(text) > BUBBLE_CHARACTERS:
            limits.require_at_most(len(text), BUBBLE_CHARACTERS, "characters in the bubble")
        return Scan(text, self._finder, self._lexicon)

    def run_rules(
        self, woken: int, scan: Scan, media_description: str, memory: Memory, bubble: int | None = None
    ) -> list[Finding]:
        text = scan.text
        if media_description:
            limits.require_at_most(len(media_description), BUBBLE_CHARACTERS, "characters in media_description")
            woken |= self.rulebook.on_media
        subject = self.subject(scan, media_description, memory)
        if truthful := subject.answers_truthfully:
            woken = self.rulebook.every_rule
        findings = []
        for rule, severity in self.rulebook.rules(woken):
            assert rule.check
            for start, end, message in islice(rule.check(subject), limits.FINDINGS_PER_CODE):
                message = message.replace(_BLANK, "") if truthful else message
                span = Span.within(text, start, end)
                findings.append(Finding(rule.code, severity, message, text[start:end], span, bubble))
        return findings

    def subject(self, scan: Scan, media_description: str = "", memory: Memory | None = None) -> Subject:
        """A bubble as the rules see it."""
        truthful = self.conversation.truthful_spans(scan)
        if truthful:
            scan = self.scan(_blanked(scan.text, truthful))
        memory = self._memory if memory is None else memory
        return Subject(scan, media_description, self.profile, self.conversation, memory, bool(truthful))


class Draft:
    """A reply as it grows. Each accepted bubble counts for the quotas and repeats of the next."""

    def __init__(self, turn: Turn) -> None:
        self.turn = turn
        self._memory = turn.conversation.memory.copy()
        self.add = self._memory.add  # takes the scan of an accepted bubble

    def clean_scan(self, text: str) -> Scan | None:
        """The scan of a text that wakes no rule. It changes nothing."""
        turn = self.turn
        if len(text) > BUBBLE_CHARACTERS or turn._always or turn.asked_if_ai:
            return None
        scan = Scan(text, turn._finder, turn._lexicon)
        return None if turn._woken(scan, self._memory) else scan

    def offer(self, bubble: Bubble, index: int | None = None) -> tuple[bool, list[Finding], Scan]:
        """Whether the bubble is accepted, its findings (which carry `index`), and its scan."""
        turn, memory = self.turn, self._memory
        scan = turn.scan(bubble.text)
        woken = turn._woken(scan, memory) | turn._always
        findings = []
        if woken or bubble.media_description or turn.asked_if_ai:
            findings = turn.run_rules(woken, scan, bubble.media_description, memory, index)
            if any(finding.acts for finding in findings):
                return False, findings, scan
        memory.add(scan)
        return True, findings, scan


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    """The words of a truthful answer are no fault under any code, so no rule gets to see them."""
    pieces, position = [], 0
    for start, end in spans:
        start = max(start, position)
        pieces += [text[position:start], _BLANK * (end - start)]
        position = max(end, position)
    return "".join(pieces) + text[position:]
