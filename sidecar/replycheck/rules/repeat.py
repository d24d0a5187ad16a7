"""REPEAT: the agent says again what it has already said."""

from collections.abc import Iterator

from replycheck.languages.messages import translated
from replycheck.model.codes import Code, Severity
from replycheck.rules.base import Example, Fault, Rule, Subject, Trigger

MESSAGE = translated("repeat.message", 'You already wrote "{quote}": say something new, or leave it out')


def check(subject: Subject) -> Iterator[Fault]:
    for span in subject.memory.said.copied(subject.scan, unless=subject.conversation.seen.repeatable):
        yield subject.fault(*span, MESSAGE)


RULE = Rule(
    Code.REPEAT,
    "Repeats the agent's earlier messages: seven words in a row, ten in French.",
    check,
    lambda profile: Trigger(repeated_run=True),
    criterion=(
        "The reply repeats a sentence, an opening or a verbal tic from the agent's earlier messages, so that "
        "it sounds stuck. Giving a fact again because the person asked for it is fine."
    ),
    advice=MESSAGE,
    level=Severity.ERROR,
    details="""\
The bubble shares 7 words in a row (10 for a French persona) with one earlier message of the agent or one earlier
bubble of this reply. Case, punctuation and emojis are ignored. A run that is in a seen text may be said again.""",
    examples=[
        Example(
            "Done! Let me know if you need anything",
            "Let me know if you need anything",
            "Done! Let me know how it goes",
            {"history": [("agent", "Let me know if you need anything else")]},
        )
    ],
)
