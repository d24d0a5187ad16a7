"""The check of the next sentences of a stream, together with all that was said before them."""

import re
from typing import NamedTuple

from replycheck.core.checker import Turn
from replycheck.core.checker.turn import Draft
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Bubble
from replycheck.core.model.findings import Finding, Span
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.rewriting.markup import convert_markup
from replycheck.core.rewriting.mend import may_be_mended, mend
from replycheck.core.rewriting.patch import patch
from replycheck.core.text import Scan

_MARKUP = re.compile(r"^ *[-#]|[*_`]", re.MULTILINE)


class Sentences(NamedTuple):
    """The next sentences, mended if need be. The findings point into `said + text`."""

    said: str  # It ends with the space between the two.
    text: str
    findings: list[Finding]
    scan: Scan
    mended_codes: frozenset[str] = frozenset()

    @property
    def whole(self) -> str:
        return self.said + self.text

    @property
    def passes(self) -> bool:
        return not any(each.acts for each in self.findings)

    @property
    def acting_codes(self) -> frozenset[str]:
        return frozenset(each.code for each in self.findings if each.acts)


def check_sentences(turn: Turn, said: str, bubble: Bubble, was_converted: bool = False) -> Sentences:
    """What was released always passes as a whole, so quotas, lengths and sums hold across sentences.

    If earlier markup `was_converted`, so is what would be no fault on its own, such as a single bullet.
    """
    checked = _checked(turn, said, bubble)
    if may_be_mended(checked.findings, [bubble]):
        mended = _checked(turn, said, mend(turn.draft(), bubble, said=said))
        checked = mended._replace(mended_codes=checked.acting_codes - mended.acting_codes)
    if was_converted and checked.passes and _MARKUP.search(checked.text):
        persona = turn.profile.persona
        text = convert_markup(checked.text, persona.channel, turn.conversation.finder, persona.allowed_chars)
        is_new = text not in ("", checked.text) and len(said) + len(text) <= BUBBLE_CHARACTERS
        if is_new and (converted := _checked(turn, said, bubble._replace(text=text))).passes:
            return converted._replace(mended_codes=checked.mended_codes)
    return checked


def may_be_explained(turn: Turn, sentences: Sentences) -> bool:
    """Whether later sentences may clear all its faults, as the parts of a total do."""
    return all(turn.rules[Code(code)].sentences == "wait" for code in sentences.acting_codes)


def patched_sentences(turn: Turn, refused: Sentences, stock_said: set[str], goes_on: bool) -> Sentences | None:
    """With stock sentences in place of the faulty ones, if that passes. `stock_said` gains them."""
    cut = len(refused.said)
    own = [
        each._replace(span=Span.within(refused.text, each.span.start - cut, each.span.end - cut))
        for each in refused.findings
        if each.span and each.span.start >= cut
    ]
    text = patch(turn, refused.text, own, stock_said)
    if text == refused.text or cut + len(text) > BUBBLE_CHARACTERS:
        return None
    patched = check_sentences(turn, refused.said, Bubble(text, goes_on=goes_on))
    # A stock sentence is as true the second time.
    is_fine = patched.acting_codes <= {Code.REPEAT} - refused.acting_codes
    return patched._replace(findings=[each for each in patched.findings if not each.acts]) if is_fine else None


def _checked(turn: Turn, said: str, bubble: Bubble) -> Sentences:
    """Shadow rules are spared while all is well, since they read the whole reply at its end."""
    checked = _checked_by(turn.draft(turn.rulebook.acting), said, bubble)
    return checked if checked.passes else _checked_by(turn.draft(), said, bubble)


def _checked_by(draft: Draft, said: str, bubble: Bubble) -> Sentences:
    turn, whole = draft.turn, bubble._replace(text=said + bubble.text)
    findings, scan = draft.take(whole, 0) if not bubble.goes_on else draft.check(whole, 0)
    if not bubble.goes_on:
        findings = [*findings, *draft.closing_findings(whole)]
    if said and (rules := turn.rulebook.on_each_sentence):
        known = {each.code for each in findings}
        for each in turn.findings(turn.scan(bubble.text), "", turn.conversation.memory, 0, rules=rules):
            if each.code not in known:
                span = each.span and Span.within(whole.text, len(said) + each.span.start, len(said) + each.span.end)
                findings = [*findings, each._replace(span=span)]
    return Sentences(said, bubble.text, findings, scan)
