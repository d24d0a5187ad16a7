"""AI_ADMIT: unasked, the agent says that it is an AI.

It keeps a persona from sliding into assistant boilerplate. It is silent wherever the person may want to
know, and its message never tells the writer to claim to be human.
"""

from collections.abc import Iterator

from replycheck.model.codes import Code
from replycheck.model.wording import Wording
from replycheck.rules.base import Fault, Rule, Subject
from replycheck.rules.language import admissions

MESSAGE = Wording(
    en='"{quote}" is assistant boilerplate, and no one asked what you are: remove it and answer the message',
    fr="« {quote} » est une formule d'assistant, et personne n'a demandé ce que tu es : "
    "retire-la et réponds au message",
    ru="«{quote}» — шаблонная фраза ассистента, а о том, кто ты, не спрашивали: убери её и ответь по существу",
)


def check(subject: Subject) -> Iterator[Fault]:
    conversation = subject.conversation
    if conversation.asked_if_ai:
        return
    for span, words in admissions.admissions(subject.scan):
        if conversation.speaks_of_ai or conversation.has_disclosed:
            return
        if words not in conversation.known_wording:
            yield subject.fault(*span, MESSAGE)


RULE = Rule(
    Code.AI_ADMIT,
    "Unasked, says that it is an AI, a bot or a program. A truthful answer to a person who asks is no fault.",
    check,
    cues=admissions.CUES,
    criterion=(
        "Although the person did not ask, the writer says that it is an AI, a bot, a model or a program, or "
        "uses assistant boilerplate about having no body, feelings or training data. Not a fault: a truthful "
        "answer to a person who asks, a disclosure that is in known_texts or that the agent already made, "
        "or talk about AI in general."
    ),
    advice=MESSAGE,
)
