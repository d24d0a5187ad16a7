"""REPEAT: the agent says again what it has already said."""

from collections.abc import Iterator

from replycheck.model.codes import Code
from replycheck.model.wording import Wording
from replycheck.rules.base import Fault, Rule, Subject, Trigger

MESSAGE = Wording(
    en='You already wrote "{quote}": say something new, or leave it out',
    fr="Tu as déjà écrit « {quote} » : dis autre chose, ou retire-le",
    ru="«{quote}» уже было в твоих сообщениях: скажи что-то новое или убери это",
)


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
)
