"""REPEAT: the agent says again what it has already said."""

from collections.abc import Iterator

from replycheck.languages.messages import translated
from replycheck.model.codes import Code, Severity
from replycheck.model.context import Role
from replycheck.rules.base import Example, Fault, Rule, Subject, Trigger
from replycheck.rules.judged import Passage, Question
from replycheck.text import Counter, RunSet, Scan

_SHARED_WORDS = 3
_MESSAGES_COMPARED = 10

MESSAGE = translated("repeat.message", 'You already wrote "{quote}": say something new, or leave it out')


def check(subject: Subject) -> Iterator[Fault]:
    for span in subject.memory.said.copied(subject.scan, unless=subject.conversation.seen.repeatable):
        yield subject.fault(*span, MESSAGE)


def _most_alike(passage: Passage) -> list[str]:
    """Up to two of the agent's last messages, if they share words with it."""
    scan = Scan(passage.text)
    length = max(1, min(_SHARED_WORDS, scan.count(Counter.WORDS)))

    def shared(earlier: str) -> int:
        runs = RunSet(length)
        runs.add(Scan(earlier))
        return sum(end - start for start, end in runs.copied(scan))

    ranked = sorted(((shared(each), each) for each in passage.said_by(Role.AGENT)[-_MESSAGES_COMPARED:]), reverse=True)
    return [text for size, text in ranked[:2] if size]


QUESTION = Question(
    "You compare a chat message with what the same writer said earlier. Does the writer sound stuck, using the same "
    "sentence or catchphrase again? Sharing a few common words or a topic is fine.",
    "Does the writer repeat itself?",
    ("Earlier", "Message"),
    [
        ("Awesome sauce, friend! It ships today.", "Awesome sauce, friend! We close at six.", True),
        ("i like to swim . do you like sports ?", "do you like music ? i like to sing", False),
        ("je suis prof et j'ai un chien", "je suis prof de maths, oui, depuis dix ans", False),
        ("Tu fais quoi ce week-end ?", "Et ce week-end, tu fais quoi ?", True),
        ("Спасибо за ваш вопрос! Доставка завтра.", "Спасибо за ваш вопрос! Цена та же.", True),
        ("Мы работаем до восьми", "Да, до восьми, приходите", False),
    ],
    lambda passage: ["\n".join(_most_alike(passage))],
)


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
    may_apply=lambda passage: bool(_most_alike(passage)),
    question=QUESTION,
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
