"""One turn of the agent: a prepared context, and the one path by which a bubble is checked against it."""

from collections.abc import Sequence

from replycheck.core.checker.boundary import head_of, tail_of
from replycheck.core.checker.rule_set import faults_of
from replycheck.core.checker.rulebook import Rulebook
from replycheck.core.checker.stream import Stream
from replycheck.core.context.conversation import Conversation
from replycheck.core.context.feedback import without_feedback
from replycheck.core.entities.masking import masked_findings
from replycheck.core.model import limits
from replycheck.core.model.codes import Code, Severity
from replycheck.core.model.context import Bubble, Context, Role
from replycheck.core.model.findings import Finding, Span
from replycheck.core.model.lazy import cached_property
from replycheck.core.model.limits import BUBBLE_CHARACTERS, FINDINGS_PER_CODE
from replycheck.core.rules import RULES
from replycheck.core.rules.base import BLANK, RuleFailedError, Subject, blanked
from replycheck.core.rules.unclear import CUT_OFF
from replycheck.core.text import Memory, Scan
from replycheck.core.text.ssml import as_spoken
from replycheck.core.text.telegram import as_shown

_CHARACTERS_PER_TEXT = 100  # Looking a value up in one more source takes as long as searching these.
_WITHOUT_MARKUP = {"telegram": as_shown, "voice": as_spoken}
_EVERY_RULE = -1  # It is a mask.


class Turn:
    """A prepared context. Checking changes nothing in it, so one turn may serve many calls and threads."""

    def __init__(self, context: Context, rulebook: Rulebook, revision: str) -> None:
        self.context = context = without_feedback(context)
        self.rulebook = rulebook = rulebook.instructed(context.instructions).following(context.history)
        self.rules = rulebook.rule_set
        self.profile = rulebook.profile
        self.config_revision = revision
        self.job_id = context.job_id
        self.conversation = conversation = Conversation(context, self.profile)
        self.asked_if_ai = conversation.asked_if_ai
        last = context.history[-1] if context.history else None
        self.tail = tail_of(last.text) if last and last.role is Role.AGENT else ""  # This bubble may go on from it.
        # What the hot path reads, one attribute away.
        self._finder = conversation.finder
        self._lexicon = self.profile.lexicon
        self._memory = conversation.memory
        self._without_markup = _WITHOUT_MARKUP.get(self.profile.persona.channel or "")
        self._triggered = rulebook.gate.triggered
        self.applicable = rulebook.applicable(conversation)
        self.always = rulebook.always
        if self.asked_if_ai:
            self.always |= rulebook.on_asked
        if conversation.media_descriptions:
            self.always |= rulebook.on_media

    @cached_property
    def characters(self) -> int:
        """The length of all that a rule may search."""
        texts = self.context.texts, self.profile.known_texts
        return self.context.characters + sum(map(len, texts[1])) + _CHARACTERS_PER_TEXT * sum(map(len, texts))

    def check(self, text: str, media_description: str = "") -> list[Finding]:
        """The faults of one bubble, in the order of the codes. A clean bubble has none."""
        findings = self.findings(self.scan(text), media_description, self._memory)
        return self.across(self.tail, text, findings) if self.tail else findings

    def stream(self, media_description: str = "") -> Stream:
        """A stream that checks a bubble as it comes, token by token."""
        return Stream(
            self,
            self._memory,
            self.tail,
            media_description,
            lambda text: self.check(text, media_description),
        )

    def across(self, tail: str, text: str, findings: list[Finding], bubble: int | None = None) -> list[Finding]:
        """A bubble's findings, once its start is read together with the end of the one before."""
        boundary, cut = self.scan(tail + head_of(text)), len(tail)
        if findings and (
            truthful := [span for span in self.conversation.truthful_spans(boundary) if span[0] < cut < span[1]]
        ):
            reach = truthful[0][1] - cut
            findings = [each for each in findings if not (each.span and each.span.end <= reach)]
        if not (triggered := self._triggered(boundary, self._memory) & self.rulebook.spanning):
            return findings
        known = {each.code for each in findings if each.span and not text[: each.span.start].strip()}
        for each in self.run_rules(triggered, boundary, "", self._memory, bubble):
            if (
                each.span
                and each.span.start < cut < each.span.end
                and self.rules[Code(each.code)].spans_bubbles
                and each.code not in known
            ):
                end = each.span.end - cut
                findings = [each._replace(quote=text[:end], span=Span.within(text, 0, end)), *findings]
        return masked_findings(findings, text)

    def prepare(self) -> None:
        """Reads now what is otherwise left until a rule needs it, for a context too large to wait for."""
        self.conversation.prepare()

    def with_context(self, context: Context) -> "Turn":
        """A turn for another context, under the same persona and configuration."""
        turn = Turn(context, self.rulebook, self.config_revision)
        turn.job_id = self.job_id
        return turn

    def out_of_shadow(self) -> "Turn":
        """The turn as it would be with `shadow = false`."""
        if not self.profile.settings.shadow:
            return self
        turn = Turn(self.context, self.rulebook.out_of_shadow, self.config_revision)
        turn.job_id = self.job_id
        return turn

    def for_job(self, job_id: str) -> "Turn":
        """The same prepared context under another id, so that jobs can share it."""
        turn = object.__new__(Turn)
        turn.__dict__ = {**self.__dict__, "job_id": job_id}
        return turn

    def draft(self, rules: int = _EVERY_RULE) -> "Draft":
        return Draft(self, rules)

    def scan(self, text: str) -> Scan:
        if len(text) > BUBBLE_CHARACTERS:
            limits.require_at_most(len(text), BUBBLE_CHARACTERS, "characters in the bubble")
        return self.read(text) if self._without_markup else Scan(text, self._finder, self._lexicon)

    def read(self, text: str) -> Scan:
        """The scan of a text of any length, as its channel shows it. A tag is then no word, and hides none."""
        if not (self._without_markup and ("<" in text or "&" in text)):
            return Scan(text, self._finder, self._lexicon)
        scan = Scan(self._without_markup(text), self._finder, self._lexicon)
        scan.written = text
        return scan

    def triggered(self, scan: Scan) -> int:
        """The rules that a check of this bubble calls."""
        return self.rulebook.narrowed((self._triggered(scan, self._memory) | self.always) & self.applicable, scan)

    def findings(
        self,
        scan: Scan,
        media_description: str,
        memory: Memory,
        bubble: int | None = None,
        max_per_code: int | None = FINDINGS_PER_CODE,
        earlier_bubbles: Sequence[str] = (),
        rules: int = _EVERY_RULE,
    ) -> list[Finding]:
        """Every check of a bubble comes through here. Only those of the `rules` that the gate triggers are run."""
        triggered = (self._triggered(scan, memory) | self.always) & self.applicable
        if triggered and triggered & self.rulebook.tested:
            triggered = self.rulebook.narrowed(triggered, scan)
        if triggered or media_description or self.asked_if_ai:
            return self.run_rules(
                triggered, scan, media_description, memory, bubble, max_per_code, earlier_bubbles, rules
            )
        return []

    def run_rules(
        self,
        triggered: int,
        scan: Scan,
        media_description: str,
        memory: Memory,
        bubble: int | None = None,
        max_per_code: int | None = FINDINGS_PER_CODE,
        earlier_bubbles: Sequence[str] = (),
        rules: int = _EVERY_RULE,
        is_last: bool = False,
    ) -> list[Finding]:
        if media_description:
            limits.require_at_most(len(media_description), BUBBLE_CHARACTERS, "characters in media_description")
            triggered |= self.rulebook.on_media
        subject = self.subject(scan, media_description, memory, earlier_bubbles)
        if is_last:
            subject = subject._replace(is_last=True)
        if subject.answers_truthfully:
            triggered = self.rulebook.every_rule
        text = subject.written or scan.text
        findings: list[Finding] = []
        triggered &= rules & self.applicable
        for (rule, severity, _), fault in faults_of(self.rulebook.active, triggered, subject, max_per_code):
            if isinstance(fault, RuleFailedError):
                level = min(severity, Severity.ERROR)
                findings.append(Finding(rule.code, level, str(fault), bubble=bubble, unchecked=True))
            else:
                start, end, message = fault
                span = Span.within(text, start, end)
                findings.append(Finding(rule.code, severity, message.replace(BLANK, ""), text[start:end], span, bubble))
        if len(findings) > 1:
            findings = self._without_deferred(findings)
        return masked_findings(findings, text) if findings else findings

    def _without_deferred(self, findings: list[Finding]) -> list[Finding]:
        own = [(each.span, each.severity) for each in findings if each.span and each.code not in RULES]
        return [
            each
            for each in findings
            if not (
                own
                and each.span
                and self.rules[Code(each.code)].defers
                and any(
                    span.start <= each.span.start and each.span.end <= span.end and level >= each.severity
                    for span, level in own
                )
            )
        ]

    def subject(
        self, scan: Scan, media_description: str = "", memory: Memory | None = None, earlier_bubbles: Sequence[str] = ()
    ) -> Subject:
        """A bubble as the rules see it."""
        written = (self._without_markup and scan.written) or ""
        if truthful := self.conversation.truthful_spans(scan):
            # Its words are no fault under any code, so no rule gets to see them.
            scan = Scan(blanked(scan.text, truthful), self._finder, self._lexicon)
        memory = self._memory if memory is None else memory
        return Subject(
            scan,
            media_description,
            self.profile,
            self.conversation,
            memory,
            bool(truthful),
            earlier_bubbles,
            written=written,
        )


class Draft:
    """A reply as it grows: check a bubble, then commit it, and it counts for the quotas and repeats of the next."""

    def __init__(self, turn: Turn, rules: int = _EVERY_RULE) -> None:
        self.turn = turn
        self._rules = rules & ~turn.rulebook.closing
        self._memory = turn.conversation.memory.copy()
        self._tail = turn.tail
        self._texts: list[str] = []
        self._last_scan: Scan | None = None

    def check(
        self, bubble: Bubble, index: int | None = None, max_per_code: int | None = FINDINGS_PER_CODE
    ) -> tuple[list[Finding], Scan]:
        """The bubble's findings, which carry `index`, and its scan. The draft does not change."""
        scan = self.turn.scan(bubble.text)
        findings = self.turn.findings(
            scan,
            bubble.media_description,
            self._memory,
            index,
            max_per_code,
            self._texts,
            self._rules,
        )
        if self._tail:
            findings = self.turn.across(self._tail, bubble.text, findings, index)
        if bubble.cut_off and (profile := self.turn.profile).settings.enable:
            least = (
                Severity.SHADOW if profile.settings.shadow else Severity.ERROR
            )  # No level lets half a reply through.
            level = max(least, profile.active.get(Code.UNCLEAR, Severity.OFF))
            findings = [*findings, Finding(Code.UNCLEAR, level, CUT_OFF.say(profile.language), bubble=index)]
        return findings, scan

    def stream(self, media_description: str = "") -> Stream:
        """A stream for the next bubble."""
        return Stream(
            self.turn,
            self._memory,
            self._tail,
            media_description,
            lambda text: self.check(Bubble(text, media_description=media_description))[0],
            self._texts,
        )

    def commit(self, scan: Scan) -> None:
        """Adds a bubble to the reply, by the scan that `check` gave."""
        self._memory.add(scan)
        self._texts.append(scan.text)
        self._last_scan = scan
        self._tail = tail_of(scan.text)

    def closing_rules(self, last: Bubble) -> int:
        """The rules to run now that the reply ends with `last`, the bubble that was committed last."""
        if self._last_scan is None or last.goes_on or last.cut_off:
            return 0
        rulebook = self.turn.rulebook
        return rulebook.gate.triggered(self._last_scan, self._memory) & rulebook.closing & self.turn.applicable

    def closing_findings(self, last: Bubble) -> list[Finding]:
        """The faults that only a reply's last bubble can have."""
        if self._last_scan is None or not (rules := self.closing_rules(last)):
            return []
        scan, index = self._last_scan, len(self._texts) - 1
        return self.turn.run_rules(rules, scan, last.media_description, self._memory, index, rules=rules, is_last=True)

    def offer(self, bubble: Bubble, index: int | None = None) -> tuple[bool, list[Finding], Scan]:
        """Checks a bubble, and commits it if nothing refuses it."""
        findings, scan = self.check(bubble, index)
        if accepted := not any(finding.acts for finding in findings):
            self.commit(scan)
        return accepted, findings, scan

    def take(self, bubble: Bubble, index: int) -> tuple[list[Finding], Scan]:
        """Checks a bubble of a finished reply, and commits it even if faulty, so that all faults are told at once."""
        findings, scan = self.check(bubble, index)
        self.commit(scan)
        return findings, scan
