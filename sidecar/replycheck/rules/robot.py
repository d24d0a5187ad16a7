"""ROBOT: a list of words instead of a sentence."""

import re
from collections.abc import Iterator

from replycheck.languages.messages import translated
from replycheck.model.codes import Code, Severity
from replycheck.rules.base import Bound, Example, Fault, Rule, Subject, Trigger
from replycheck.text import Counter

LONE_WORDS = 5

MESSAGE = translated("robot.message", '"{quote}" is a list of words: make it a sentence')

_WORD = r"[^\W\d_]++(?:['’-][^\W\d_]++)*+"
# It starts where no word stands before it, and ends where none follows.
_LIST = re.compile(rf"(?:^|[^\w\s'’-]|\n)[^\S\n]*+({_WORD}(?:\s*+,\s*+{_WORD}(?![^\S\n]*+\w))++)")


def check(subject: Subject) -> Iterator[Fault]:
    words = subject.scan.count(Counter.WORDS)
    if 2 * (subject.scan.count(Counter.COMMAS) + 1) <= words:
        return
    for match in _LIST.finditer(subject.scan.text):
        items = match[1].lower().split(",")
        # Distinct, because "no, no, no, no, no" is a human thing to say.
        if 2 * len(items) > words and len(set(map(str.strip, items))) >= LONE_WORDS:
            yield subject.fault(*match.span(1), MESSAGE)


RULE = Rule(
    Code.ROBOT,
    "A robotic enumeration: five lone words in a comma list that is most of the bubble.",
    check,
    lambda profile: Trigger([Bound(Counter.COMMAS, most=LONE_WORDS - 2)]),
    criterion="The reply is a mechanical enumeration or a list of keywords, not something a person would say.",
    advice=MESSAGE,
    level=Severity.ERROR,
    details="The local half finds 5 different lone words between commas that make up over half of the bubble.",
    examples=[
        Example("Fast, cheap, simple, safe, modern", "Fast, cheap, simple, safe, modern", "It's fast, cheap and simple")
    ],
)
