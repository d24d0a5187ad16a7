"""One bubble, token by token. docs/streaming.md has the guarantees.

Every word or two, the rules look at the whole words that are still held back. What can be no part of a fault, nor
the start of one, is released and not read again, so the cost is linear in the text.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Self

from replycheck.core.checker.boundary import REACH, head_of
from replycheck.core.checker.rule_set import ActiveRule, faults_of
from replycheck.core.model import limits
from replycheck.core.model.codes import Code
from replycheck.core.model.errors import PreconditionError
from replycheck.core.model.findings import Finding
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.rules.base import RuleFailedError
from replycheck.core.text import Allowance, Memory, Scan
from replycheck.core.text.code_spans import MID_LINE, left_open
from replycheck.core.text.patterns import BREAKS

if TYPE_CHECKING:
    from replycheck.core.checker.turn import Turn

_STEP = 6  # At least so many characters come between two looks.
_LOOK_BACK = 160  # A triggered rule sees so much of the released text.
_MAX_KEPT = 800  # It sees up to this much if a quotation or code opened earlier.
_MAX_REREAD = 3_000  # Once so much is released, no rule reads it all again, which keeps the cost linear.
_SETTLED = 300  # A fault that is still there this many characters later is taken to stay.
_TO_LAST_BREAK = re.compile(f".*[{BREAKS}]", re.DOTALL).match
_BREAK = re.compile(f"[{BREAKS}]").search
_OPEN_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,300}\Z|\]\([^()]{0,300}\Z").search
_PAIRED_SIGN = re.compile('[`~"«“„>]').search


class Stream:
    """One bubble that comes token by token. `push` and `close` give the text that is now safe to show."""

    def __init__(
        self,
        turn: "Turn",
        memory: Memory,
        tail: str,
        media_description: str,
        check: Callable[[str], list[Finding]],
        earlier_bubbles: Sequence[str] = (),
    ) -> None:
        """`check` takes the whole bubble."""
        self.findings: list[Finding] = []  # They are set once it is closed.
        self.stopped = False  # It has met a fault, and releases nothing more before `close`.
        self._turn, self._memory, self._tail, self._check = turn, memory, tail, check
        self._media_description, self._earlier_bubbles = media_description, earlier_bubbles
        self._holds = holds = turn.rulebook.holds(turn.asked_if_ai, turn.applicable)
        runs = (holder for runs in holds.runs for holder in runs(turn.conversation, media_description))
        self._holders = [*holds.within, *(holder.held_from for holder in runs)]
        self._allowance = self._allow() if holds.counts else None
        self._always = turn.always | turn.rulebook.on_media if media_description else turn.always
        self._triggered = turn.rulebook.gate.triggered
        self._suspects = 0  # These rules found a fault, and what triggered them may have been released since.
        self._pieces: list[str] = []
        self._released = 0
        self._held = ""  # After the first release it starts with a break, so that it can be read alone.
        self._kept = ""
        self._due = _STEP
        self._next_full_check = 0
        self._is_closed = False
        if holds.characters >= BUBBLE_CHARACTERS:
            self._wait_for_the_end()

    @property
    def text(self) -> str:
        """All that was pushed."""
        return "".join(self._pieces) + self._held

    def push(self, token: str) -> str:
        if len(held := self._held + token) < self._due:
            self._held = held
            return ""
        return self._look(held)

    def read_for(self, token: str) -> int:
        """How many characters `push` may read."""
        return size if (size := len(self._held) + len(token)) >= self._due else 0

    def close(self) -> str:
        """Closes the stream, and returns the rest of the text up to the first acting finding."""
        return "" if self._is_closed else self.end_with(self._check(self.text))

    def end_with(self, findings: Sequence[Finding]) -> str:
        """Closes the stream, for a caller who has checked the whole text already."""
        self.findings, self._is_closed, self._due = list(findings), True, 0
        starts = [each.span.start if each.span else 0 for each in findings if each.acts]
        return self._held[: max(0, min(starts) - self._released)] if starts else self._held

    def stop(self) -> None:
        self.stopped = True
        self._wait_for_the_end()

    def taking_over(self, earlier: "Stream") -> Self:
        """Goes on from a stream whose context has since grown."""
        shown = "".join(earlier._pieces)
        if self._allowance:
            self._allowance.spend(self._turn.scan(shown), len(shown))
        self._pieces, self._released, self._held, self._kept = [shown], len(shown), earlier._held, earlier._kept
        self._tail = self._tail if not shown else ""
        self._suspects = self._holds.mask
        self._due = min(self._due, BUBBLE_CHARACTERS - len(shown) + 1)
        return self

    def _wait_for_the_end(self) -> None:
        self._due = BUBBLE_CHARACTERS - self._released + 1

    def _allow(self) -> Allowance:
        allowance = Allowance(self._turn.profile.lexicon)
        for counter, _, max_count, window, _ in self._holds.counts:
            allowance.limit(counter, max_count - (self._memory.total(counter, window - 1) if window > 1 else 0))
        return allowance

    def _look(self, held: str) -> str:
        room = BUBBLE_CHARACTERS - self._released
        if self._is_closed:
            raise PreconditionError("this stream is closed")
        if len(held) > room:
            limits.require_at_most(self._released + len(held), BUBBLE_CHARACTERS, "characters in the bubble")
        if not (words := _TO_LAST_BREAK(held, len(self._held))):  # The look waits for the end of this word.
            self._held = held
            return ""
        end = words.end()
        if self._holds.reads_markup and ("<" in held or "](" in held) and (markup := _OPEN_MARKUP(held, 0, end)):
            end = words.end() if (words := _TO_LAST_BREAK(held, 0, markup.start())) else 0
        scan = self._turn.scan(text := held[:end])
        words = _TO_LAST_BREAK(held, 1, self._safe_until(scan, text))
        cut, text = words.end() - 1 if words else 0, ""
        if cut:
            if self._allowance:
                self._allowance.spend(scan, cut)
            text, held, room = held[:cut], held[cut:], room - cut
            self._pieces.append(text)
            self._released += cut
            self._kept += text
            if len(self._kept) > _MAX_KEPT:
                self._trim()
        self._held = held
        # The more is held, the rarer the looks, or a long hold would be read again and again.
        self._due = room + 1 if self.stopped else min(len(held) + max(_STEP, len(held) >> 3), room + 1)
        return text

    def _safe_until(self, scan: Scan, text: str) -> int:
        holds, end = self._holds, len(text)
        safe = end - holds.characters
        if (room := holds.max_length - self._released) < safe:
            safe = room
            if end - room > _SETTLED:
                self._stop_if_refused(text)
        # Once the first word is held, nothing is released, and the rest matters only if it may stop the stream.
        first_word = match.start() if end <= _SETTLED and (match := _BREAK(text, 1)) else -1
        if holds.unfinished and (match := holds.unfinished(scan.text)) and match.start() < safe:
            safe = match.start()
        for held_from in self._holders:
            if safe <= first_word:
                return 0
            if (start := held_from(scan)) < safe:
                safe = start
        if safe <= first_word or (not self._released and end <= _SETTLED and self._is_opening(scan)):
            return 0
        if self._allowance:
            if (start := self._allowance.held_from(scan)) < safe:
                safe = start
            if self._allowance.is_exceeded and end - start > _SETTLED:
                self._stop_if_refused(text)
        if triggered := (self._triggered(scan, self._memory) | self._always | self._suspects) & holds.mask:
            fault = self._first_fault(triggered, text)
            safe, self._suspects = min(safe, fault), triggered if fault < end else 0
            if end - fault > _SETTLED:
                self._stop_if_refused(text)
        if not self._released and ((end > _SETTLED and self._is_opening(scan)) or self._may_cross(scan.text)):
            return 0
        return safe

    def _is_opening(self, scan: Scan) -> bool:
        return any(is_open(scan) for is_open in self._holds.openings)

    def _stop_if_refused(self, words: str) -> None:
        """Stops only for a sure fault. A caller who stopped the model for less would have half a bubble accepted."""
        if (length := self._released + len(words)) >= self._next_full_check:
            self._next_full_check = length + length // 2
            self.stopped = any(
                each.acts and not self._turn.rules[Code(each.code)].needs_whole
                for each in self._check("".join(self._pieces) + words)
                if not each.span or length - each.span.start > _SETTLED
            )

    def _first_fault(self, triggered: int, text: str) -> int:
        before = self._kept if _PAIRED_SIGN(self._kept) else self._kept[-_LOOK_BACK:]
        holds, first, doubts = self._holds, len(text), 0
        for code, start in self._faults(holds.rules, triggered, before, text):
            if code in holds.rereading and self._released <= _MAX_REREAD:
                doubts |= holds.rereading[code]
            else:
                first = min(first, start)
        if doubts and first:
            for _, start in self._faults(holds.rereads, doubts, "".join(self._pieces), text):
                first = min(first, start)
        return first

    def _faults(self, rules: Mapping[int, ActiveRule], mask: int, before: str, text: str) -> Iterator[tuple[Code, int]]:
        """The code of each fault that reaches into `text`, and where it starts there."""
        turn, offset = self._turn, len(before)
        scan = turn.read(before + text)
        subject = turn.subject(scan, self._media_description, self._memory, self._earlier_bubbles)
        readings = [subject]
        if subject.answers_truthfully and not turn.conversation.question.is_settled(scan):
            # What follows may show that these words were no truthful answer, and then the rules will see them.
            readings.append(subject._replace(scan=scan, answers_truthfully=False))
        for reading in readings:
            for active, fault in faults_of(rules, sum(rules) if subject.answers_truthfully else mask, reading):
                if isinstance(fault, RuleFailedError):
                    yield active.rule.code, 0
                elif fault.end > offset:
                    yield active.rule.code, max(0, fault.start - offset)

    def _may_cross(self, text: str) -> bool:
        """Whether a fault starts in the bubble before, or may yet."""
        if not self._tail:
            return False
        if any(each.acts for each in self._turn.across(self._tail, text, [])):
            return True
        boundary = self._turn.scan(self._tail + head_of(text))
        return len(text) <= REACH and any(held_from(boundary) < len(self._tail) for held_from in self._holds.across)

    def _trim(self) -> None:
        """Shortens the kept text, at the start of a line if there is one, so that quotation marks still pair up."""
        kept, latest = self._kept, len(self._kept) - _LOOK_BACK
        earliest = len(kept) - _MAX_KEPT // 2
        cut = kept.find("\n", earliest, latest) + 1 or kept.find(" ", earliest, latest) + 1 or earliest
        opening = left_open(kept[:cut])
        is_joined = kept[cut - 1] == "\n" or opening.startswith(MID_LINE)
        self._kept = f"{opening}{'' if is_joined else MID_LINE}{kept[cut:]}"
