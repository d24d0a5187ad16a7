"""Feedback: findings as one text for the writer's prompt, and how it is told apart when it comes back in a context."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from replycheck.core.context.formats import decoded
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import BUILT_IN_CODES
from replycheck.core.model.context import Context, Message, Role
from replycheck.core.model.findings import Finding
from replycheck.core.text.cache import per_text

BUBBLE_REFUSED = translated(
    "feedback.bubble_refused",
    "The person has not seen this message. Write it anew, with no apology, no word of this and no blank to fill:",
)
REPLY_REFUSED = translated(
    "feedback.reply_refused",
    "The person has not seen your reply. Write all of it anew, with no apology, no word of this and no blank to fill:",
)
GUIDANCE = translated("feedback.guidance", "For your next message:")
_IN_BUBBLE = translated("feedback.in_bubble", "message {number}: ")

GUIDANCE_MARK = "→"  # It starts each line of the guidance.
_MARK = "- ["  # Every feedback holds it, and few other texts do.
_HEADINGS = "|".join(re.escape(text) for each in (BUBBLE_REFUSED, REPLY_REFUSED) for text in each.templates.values())
# An engine may leave the heading out. The code must then be ours, since a person may write "- [URGENT] call me".
_FEEDBACK = re.compile(
    rf"(?:(?:{_HEADINGS})\s*- \[\w+\] |- \[(?:{'|'.join(sorted(BUILT_IN_CODES))})\] ).*(?:\n[ \t>]*- \[\w+\] .*)*"
)
_GUIDANCE = re.compile(rf"(?:{'|'.join(map(re.escape, GUIDANCE.templates.values()))})(?:\s*{GUIDANCE_MARK} .*)+")
_QUOTED = re.compile(r'"([^"\n]+?)…?"|«\s?([^«»\n]+?)…?\s?»')
_VALUE_SIGN = re.compile(r"[\d@/]|\w\.\w")
_MAX_QUOTES = 100
_MAX_SEARCHED_ANEW = 500  # To search so many characters takes as long as to look the answer up.


def feedback(findings: Iterable[Finding], language: str, *, whole_reply: bool) -> str:
    """The feedback for the writer. It is empty if no finding acts."""
    lines: dict[str, None] = {}
    for finding in findings:
        if finding.acts:
            numbered = whole_reply and finding.bubble is not None
            place = _IN_BUBBLE.say(language, number=(finding.bubble or 0) + 1) if numbered else ""
            lines[f"- [{finding.code}] {place}{finding.message}"] = None
    heading = REPLY_REFUSED if whole_reply else BUBBLE_REFUSED
    return "\n".join([heading.say(language), *lines]) if lines else ""


def without_feedback(context: Context) -> Context:
    """The context without our own feedback, guidance and refused drafts, which an engine may have appended.

    The person saw neither. So feedback vouches for no value that it quotes, and a draft answers no question.
    """
    for text in context.texts:
        if (len(text) > _MAX_SEARCHED_ANEW or _MARK in text or GUIDANCE_MARK in text) and _holds_feedback(text):
            return _cleaned(context)
    return context


@per_text(bytes_per_character=2)
def _holds_feedback(text: str) -> bool:
    return _stripped(text) is not text


def _cleaned(context: Context) -> Context:
    history: list[Message] = []
    lengths = []  # The history had this length before each of its messages was read.
    for message in context.history:
        lengths.append(len(history))
        rest = message.text if message.role is Role.AGENT else _stripped(message.text)
        if rest is message.text:
            history.append(message)
            continue
        if not rest or _MARK in message.text:  # Guidance may be added to the person's own message, with no draft.
            _drop_draft(history, one_bubble=any(each in message.text for each in BUBBLE_REFUSED.templates.values()))
            lengths[-1] = len(history)
        if rest:
            history.append(message._replace(text=rest))
    if (instructions := _stripped(context.instructions)) is not context.instructions and _MARK in context.instructions:
        _drop_draft(history, one_bubble=False)
    known_texts = tuple(map(_stripped, context.known_texts))
    # A call moves back with every draft before it that was dropped, however much later.
    positions = [*accumulate(reversed([*lengths, len(history)]), min)][::-1]
    calls = context.tool_calls and tuple(
        each._replace(
            result=each.result and _stripped(each.result),
            position=None if each.position is None else positions[min(each.position, len(lengths))],
        )
        for each in context.tool_calls
    )
    return replace(
        context, history=tuple(history), instructions=instructions, known_texts=known_texts, tool_calls=calls
    )


def _drop_draft(history: list[Message], *, one_bubble: bool) -> None:
    while history and history[-1].role is Role.AGENT:
        history.pop()
        if one_bubble:
            return


def _stripped(text: str) -> str:
    """A text with no feedback is returned as it is. The engine's words around feedback may quote refused values."""
    if GUIDANCE_MARK in text and _GUIDANCE.search(text):
        text = _GUIDANCE.sub("", text).strip()
    if _MARK not in text or not _FEEDBACK.search(plain := decoded(text)):
        return text
    quotes = {"".join(each) for block in _FEEDBACK.findall(plain) for each in _QUOTED.findall(block)}
    rest = _FEEDBACK.sub("", plain)
    for value in sorted(filter(_VALUE_SIGN.search, quotes), key=len, reverse=True)[:_MAX_QUOTES]:
        rest = rest.replace(value, " ")
    return rest.strip()
