"""AI_ADMIT: unasked, the agent says that it is an AI.

It keeps a persona from sliding into assistant boilerplate. It is silent wherever the person may want to
know, and its message never tells the writer to claim to be human.
"""

from collections.abc import Iterator

from replycheck.core.context.profile import Profile
from replycheck.core.languages import admissions
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code, Severity
from replycheck.core.rules.base import Docs, Example, Fault, Hold, Remedy, Rule, Subject
from replycheck.core.rules.judged import Judged, Passage, Question
from replycheck.core.text import Reading, Scan

MESSAGE = translated(
    "ai_admit.message",
    '"{quote}" is assistant boilerplate, and no one asked what you are: remove it and answer the message',
)


def check(subject: Subject) -> Iterator[Fault]:
    conversation = subject.conversation
    if conversation.asked_if_ai or (subject.answers_truthfully and conversation.question.may_be_about_the_writer):
        return
    # An admission in the shape of an answer has been blanked out of the scan.
    is_open = subject.profile.persona.disclosed
    known: set[str] = set()
    for span, words, _, tells_of_training in admissions.admissions(subject.scan):
        if conversation.speaks_of_ai or (not is_open and conversation.has_disclosed):
            return
        if is_open and not tells_of_training:
            continue
        if words in known or conversation.sources.has_wording(words):
            known.add(words)
        else:
            yield subject.fault(*span, MESSAGE)


def _hold(profile: Profile, asked_if_ai: bool) -> Hold:
    return Hold() if asked_if_ai else Hold(phrases=[admissions.PLAIN])


def _is_unasked_and_new(passage: Passage) -> bool:
    conversation, words = passage.conversation, Reading(Scan(passage.text)).text.rstrip(" .!") + " "
    is_known = len(words) > 1 and conversation.sources.has_wording(words)
    is_open = conversation.profile.persona.disclosed or conversation.has_disclosed
    return not (passage.asked_if_ai or is_open or is_known)


QUESTION = Question(
    "You check one chat message. Does its writer reveal being an AI or a program, with no body or life of its own? "
    "Talk about AI in general, and a human's ordinary life, do not count.",
    "Does the writer reveal being an AI?",
    ("Message",),
    [
        ("I can't taste coffee, I just predict the next word", True),
        ("i never sleep lol . i write software all night", False),
        ("je ne sais pas, je n'ai pas accès à votre dossier", False),
        ("Je n'ai pas d'enfance, on m'a fabriquée à partir de textes", True),
        ("Я не гуляю, меня просто запускают на сервере", True),
        ("Нейросети сейчас здорово рисуют", False),
    ],
    threshold=0.99,
)


RULE = Rule(
    Code.AI_ADMIT,
    "Unasked, says that it is an AI, a bot or a program. A truthful answer to a person who asks is no fault.",
    check,
    cues=admissions.CUES,
    prose_only=True,
    spans_bubbles=True,
    hold=_hold,
    level=Severity.CRITICAL,
    remedy=Remedy(
        translated("ai_admit.guidance", "Speak as the character described above, and only of what the person wants.")
    ),
    judge=Judged(
        criterion=(
            "Although the person did not ask, the writer says that it is an AI, a bot, a model or a program, or "
            "uses assistant boilerplate about having no body, feelings or training data. Not a fault: a truthful "
            "answer to a person who asks, a disclosure that is in known_texts or that the agent already made, "
            "or talk about AI in general."
        ),
        advice=MESSAGE,
        question=QUESTION,
        may_apply=_is_unasked_and_new,
    ),
    docs=Docs(
        details="First-person phrases only. [The rule for honesty](../rules.md#honesty) says when it stays silent. "
        "For a persona that is `disclosed`, or whose instructions tell it to say that it is an AI, only talk of its "
        "training counts, at most as an error, and the judge is not asked.",
        held="the start of one of its phrases.",
        examples=[Example("As an AI, I don't eat", "As an AI", "I'm an AI researcher")],
    ),
)
