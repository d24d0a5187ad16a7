"""AI_ADMIT: unasked, the agent says that it is an AI.

It keeps a persona from sliding into assistant boilerplate. It is silent wherever the person may want to
know, and its message never tells the writer to claim to be human.
"""

from collections.abc import Iterator

from replycheck.languages import admissions
from replycheck.languages.messages import translated
from replycheck.model.codes import Code, Severity
from replycheck.rules.base import Example, Fault, Rule, Subject

MESSAGE = translated(
    "ai_admit.message",
    '"{quote}" is assistant boilerplate, and no one asked what you are: remove it and answer the message',
)


def check(subject: Subject) -> Iterator[Fault]:
    conversation = subject.conversation
    if conversation.asked_if_ai or (subject.answers_truthfully and conversation.question.may_be_about_the_writer):
        return
    # An admission in the shape of an answer has been blanked out of the scan.
    for span, words, _ in admissions.admissions(subject.scan):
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
    level=Severity.CRITICAL,
    details="First-person phrases only. [The rule for honesty](rules.md#honesty) says when it stays silent.",
    examples=[Example("As an AI, I don't eat", "As an AI", "I'm an AI researcher")],
)
