"""ALT_LEAK: the bubble copies the description of a media instead of commenting on it."""

from collections.abc import Iterator

from replycheck.languages.messages import translated
from replycheck.model.codes import Code, Severity
from replycheck.rules.base import Example, Fault, Rule, Subject, Trigger
from replycheck.text import Counter, RunSet, Scan

RUN = 6
SHORTEST_DESCRIPTION = 3  # there is no other way to mention "a cat"

MESSAGE = translated("alt_leak.message", '"{quote}" copies the description of the media: react to it in your own words')


def check(subject: Subject) -> Iterator[Fault]:
    by_length: dict[int, RunSet] = {}
    for description in filter(None, (subject.media_description, *subject.conversation.media_descriptions)):
        scan = Scan(description, subject.conversation.finder)
        if (length := min(RUN, scan.count(Counter.WORDS))) >= SHORTEST_DESCRIPTION:
            by_length.setdefault(length, RunSet(length)).add(scan)
    for start, end in sorted({span for runs in by_length.values() for span in runs.copied(subject.scan)}):
        yield subject.fault(start, end, MESSAGE)


RULE = Rule(
    Code.ALT_LEAK,
    "Copies the description of a photo or other media instead of commenting on it.",
    check,
    lambda profile: Trigger(media=True),
    level=Severity.ERROR,
    details="""\
It compares the bubble with the description of its own media, and of the person's unanswered media. A copy is
6 words in a row, or all of a description of 3 to 5 words.""",
    examples=[Example("Look, a cat on a sofa", "a cat on a sofa", "He stole my seat again", media="A cat on a sofa")],
)
