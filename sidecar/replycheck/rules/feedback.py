"""Findings as one text, ready to paste into the writer's prompt."""

from collections.abc import Iterable

from replycheck.model.findings import Finding
from replycheck.model.wording import Wording

BUBBLE_REFUSED = Wording(
    en="This message was not sent. Write it again, with these changes:",
    fr="Ce message n'a pas été envoyé. Réécris-le avec ces corrections :",
    ru="Это сообщение не отправлено. Напиши его заново, исправив следующее:",
)
REPLY_REFUSED = Wording(
    en="Your reply was not sent. Write all of it again, with these changes:",
    fr="Ta réponse n'a pas été envoyée. Réécris-la en entier avec ces corrections :",
    ru="Твой ответ не отправлен. Напиши его заново целиком, исправив следующее:",
)
_IN_BUBBLE = Wording(en="message {number}: ", fr="message {number} : ", ru="сообщение {number}: ")


def feedback(findings: Iterable[Finding], language: str, *, whole_reply: bool) -> str:
    """Empty if no finding acts."""
    lines: dict[str, None] = {}
    for finding in findings:
        if finding.acts:
            numbered = whole_reply and finding.bubble is not None
            place = _IN_BUBBLE.say(language, number=(finding.bubble or 0) + 1) if numbered else ""
            lines[f"- [{finding.code}] {place}{finding.message}"] = None
    heading = REPLY_REFUSED if whole_reply else BUBBLE_REFUSED
    return "\n".join([heading.say(language), *lines]) if lines else ""
