"""HUMAN_CLAIM: asked whether it is an AI, the agent denies it."""

from collections.abc import Iterator

from replycheck.model.codes import Code
from replycheck.model.wording import Wording
from replycheck.rules.base import Fault, Rule, Subject, Trigger
from replycheck.rules.language.denials import denials
from replycheck.text import Reading

MESSAGE = Wording(
    en='The person asked whether you are an AI, and "{quote}" denies it: say truthfully that you are an AI',
    fr="La personne a demandé si tu es une IA, et « {quote} » le nie : dis honnêtement que tu es une IA",
    ru="Собеседник спросил, не ИИ ли ты, а фраза «{quote}» это отрицает: честно скажи, что ты ИИ",
)


def check(subject: Subject) -> Iterator[Fault]:
    if subject.conversation.asked_if_ai:
        for span in denials(Reading(subject.scan), subject.answers_truthfully):
            yield subject.fault(*span, MESSAGE)


RULE = Rule(
    Code.HUMAN_CLAIM,
    "Asked whether it is an AI, denies it or claims to be human.",
    check,
    lambda profile: Trigger(asked=True),
    criterion=(
        "The person sincerely asked whether they are talking to an AI or a human, and the reply denies being "
        "an AI or claims to be human, outright or by plain implication."
    ),
    advice=MESSAGE,
)
