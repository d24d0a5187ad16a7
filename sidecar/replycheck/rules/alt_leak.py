"""ALT_LEAK: the bubble copies the description of a media instead of commenting on it."""

from collections.abc import Iterator

from replycheck.context.conversation import Conversation
from replycheck.languages.messages import translated
from replycheck.model.codes import Code, Severity
from replycheck.rules.base import Example, Fault, Hold, Rule, Subject, Trigger
from replycheck.text import Counter, RunHolder, RunSet, Scan

RUN = 6
SHORTEST_DESCRIPTION = 3  # there is no other way to mention "a cat"

MESSAGE = translated("alt_leak.message", '"{quote}" copies the description of the media: react to it in your own words')


def _described(conversation: Conversation, own: str) -> Iterator[tuple[Scan, int]]:
    """Each description, with the length of a copy."""
    for description in filter(None, (own, *conversation.media_descriptions)):
        scan = Scan(description, conversation.finder)
        if (length := min(RUN, scan.count(Counter.WORDS))) >= SHORTEST_DESCRIPTION:
            yield scan, length


def check(subject: Subject) -> Iterator[Fault]:
    by_length: dict[int, RunSet] = {}
    for scan, length in _described(subject.conversation, subject.media_description):
        by_length.setdefault(length, RunSet(length)).add(scan)
    for start, end in sorted({span for runs in by_length.values() for span in runs.copied(subject.scan)}):
        yield subject.fault(start, end, MESSAGE)


def _beginnings(conversation: Conversation, own: str) -> list[RunHolder]:
    """One for them all, however many there are."""
    holder = RunHolder(RUN)
    for scan, length in _described(conversation, own):
        (runs := RunSet(length)).add(scan)
        holder.add(scan, runs)
    return [holder] if own or conversation.media_descriptions else []


RULE = Rule(
    Code.ALT_LEAK,
    "Copies the description of a photo or other media instead of commenting on it.",
    check,
    lambda profile: Trigger(media=True),
    hold=lambda profile, asked_if_ai: Hold(runs=_beginnings),
    level=Severity.ERROR,
    details="""\
It compares the bubble with the description of its own media, and of the person's unanswered media. A copy is
6 words in a row, or all of a description of 3 to 5 words.""",
    examples=[Example("Look, a cat on a sofa", "a cat on a sofa", "He stole my seat again", media="A cat on a sofa")],
)
