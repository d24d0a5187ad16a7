"""Mending: the fixes that cannot change what a text means."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from replycheck.core.checker import Turn
from replycheck.core.checker.turn import Draft
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Bubble
from replycheck.core.model.findings import Finding
from replycheck.core.model.limits import BUBBLE_CHARACTERS
from replycheck.core.rewriting.debris import strip_debris
from replycheck.core.rewriting.emoji import drop_emoji
from replycheck.core.rewriting.letters import restore_letters
from replycheck.core.rewriting.markup import convert_markup
from replycheck.core.rewriting.signs import Spans, mend_signs
from replycheck.core.text import Counter
from replycheck.core.text.controls import without_controls

Fix = Callable[[Turn, str, Spans], str]

_PLAIN_WORD = re.compile(r"[^\W\d_]+(?=[\s,'’]|-\w+\s)")  # It starts no link or address.
_MAX_ROUNDS = 10  # A fix may bare another fault.
MARKUP_SIGNS = "*_~`[|#-<>&\\"
# A change of form must not hide these faults, as taking the fence off a tool call could.
_OF_CONTENT = {Code.ARTIFACT, Code.SYS_LEAK, Code.HUMAN_CLAIM, Code.AI_ADMIT, Code.BANWORD, Code.SECRET}
_OF_FORM = {Code.BAD_CHAR, Code.QUOTA_EMOJI}


def _without_debris(turn: Turn, text: str, faults: Spans) -> str:
    """What followed a lead-in now opens the text, so it takes the capital."""
    left = strip_debris(turn, text).text
    takes_capital = text[:1].isupper() and (word := _PLAIN_WORD.match(left)) and word[0].islower()
    return left[0].upper() + left[1:] if takes_capital else left


def _in_the_channels_markup(turn: Turn, text: str, faults: Spans) -> str:
    """Signs come first, since they are found by their spans. Emoji come last, once markup no longer surrounds them."""
    persona = turn.profile.persona
    if (mended := without_controls(text, {start for start, _ in faults})) != text:
        return mended.strip()
    if (mended := mend_signs(text, faults)) != text.strip():
        return mended
    if any(text[start] in MARKUP_SIGNS for start, _ in faults):
        mended = convert_markup(text, persona.channel, turn.conversation.finder, persona.allowed_chars)
        if mended != text:
            return mended
    emoji = sorted({*turn.scan(text).spans(Counter.EMOJI)}.intersection(faults))
    return drop_emoji(text, emoji, len(emoji)) if emoji else text


def _in_one_script(turn: Turn, text: str, faults: Spans) -> str:
    return restore_letters(text, faults, turn.profile.as_written(turn.scan(text)).scripts)


def _without_surplus_emoji(turn: Turn, text: str, faults: Spans) -> str:
    emoji = turn.subject(turn.scan(text)).without_code().scan.spans(Counter.EMOJI)
    return drop_emoji(text, emoji, sum(start >= faults[0][0] for start, _ in emoji))


_FIXES: dict[str, Fix] = {
    Code.ARTIFACT: _without_debris,
    Code.SYS_LEAK: _without_debris,
    Code.BAD_CHAR: _in_the_channels_markup,
    Code.FOREIGN_WORD: _in_one_script,
    Code.QUOTA_EMOJI: _without_surplus_emoji,
}


class Mended(NamedTuple):
    """A reply after every fix that applies."""

    bubbles: tuple[Bubble, ...]
    passes: bool  # No local check refuses it now.


def may_be_mended(findings: Sequence[Finding], bubbles: Sequence[Bubble]) -> bool:
    """Whether a fix applies to any of the findings. A reply longer than the longest bubble is left as it is."""
    has_fix = any(each.acts and each.code in _FIXES for each in findings)
    return has_fix and sum(len(each.text) for each in bubbles) <= BUBBLE_CHARACTERS


def mend_reply(turn: Turn, bubbles: Sequence[Bubble]) -> Mended:
    draft, mended, passes = turn.draft(), [], True
    for index, bubble in enumerate(bubbles):
        mended.append(bubble := mend(draft, bubble))
        passes &= not any(each.acts for each in draft.take(bubble, index)[0])
    if mended:
        passes &= not any(each.acts for each in draft.closing_findings(mended[-1]))
    return Mended(tuple(mended), passes)


def mended_text(draft: Draft, bubble: Bubble, findings: Sequence[Finding]) -> str:
    """The text of the draft's next bubble if mending makes it pass, or else nothing."""
    if not may_be_mended(findings, [bubble]):
        return ""
    mended = mend(draft, bubble)
    return "" if any(each.acts for each in draft.check(mended)[0]) else mended.text


def mend(draft: Draft, bubble: Bubble, codes: Collection[str] = _FIXES, said: str = "") -> Bubble:
    """The draft's next bubble, fixed as far as it can be. No fix may empty it, or lose a truthful answer.

    `said` comes before the bubble's text, and counts with it, but has been sent and stays as it is.
    """
    turn, cut = draft.turn, len(said)
    findings, scan = draft.check(bubble._replace(text=said + bubble.text), max_per_code=None)
    for _ in range(_MAX_ROUNDS):
        for code, fix in _FIXES.items():
            spans = (each.span for each in findings if each.acts and each.code == code and each.span)
            faults = [(max(0, span.start - cut), span.end - cut) for span in spans if span.end > cut]
            text = fix(turn, bubble.text, faults) if faults and code in codes else bubble.text
            if text == bubble.text or cut + len(text) > BUBBLE_CHARACTERS:
                continue
            left, fixed = draft.check(bubble._replace(text=said + text), max_per_code=None)
            hides_a_fault = code in _OF_FORM and not _faults_of_content(findings) <= _faults_of_content(left)
            loses_answer = turn.conversation.candour(fixed) < turn.conversation.candour(scan)
            if fixed.count(Counter.TOKENS) and not hides_a_fault and not loses_answer:
                bubble, findings, scan = bubble._replace(text=text), left, fixed
                break
        else:
            break
    return bubble


def _faults_of_content(findings: Sequence[Finding]) -> set[str]:
    """ARTIFACT also reports entities and escapes, which are a matter of form."""
    found = (each for each in findings if each.acts and each.code in _OF_CONTENT)
    return {each.code for each in found if not (each.code == Code.ARTIFACT and each.quote.startswith(("\\", "&")))}
