"""EMPTY_REPLY: a blank bubble without media, or a reply with no bubble."""

from collections.abc import Iterator

from replycheck.model.codes import Code
from replycheck.model.wording import Wording
from replycheck.rules.base import Bound, Fault, Rule, Subject, Trigger
from replycheck.text import Counter

BLANK_BUBBLE = Wording(
    en="The message is empty: write something",
    fr="Le message est vide : écris quelque chose",
    ru="Сообщение пустое: напиши что-нибудь",
)
NO_BUBBLE = Wording(
    en="The reply holds no message: send at least one",
    fr="La réponse ne contient aucun message : envoies-en au moins un",
    ru="В ответе нет ни одного сообщения: отправь хотя бы одно",
)


def check(subject: Subject) -> Iterator[Fault]:
    if not subject.scan.count(Counter.TOKENS) and not subject.media_description.strip():
        yield subject.fault(0, len(subject.scan.text), BLANK_BUBBLE)


RULE = Rule(
    Code.EMPTY_REPLY,
    "A blank bubble without media, or a reply with no bubble.",
    check,
    lambda profile: Trigger([Bound(Counter.TOKENS, least=1)]),
)
