"""BANWORD: a banned term or pattern."""

from collections.abc import Iterator

from replycheck.context.seen import ANY_DOTTED_NAME
from replycheck.languages.messages import translated
from replycheck.model.codes import Code
from replycheck.rules.base import Fault, Rule, Subject, Trigger

MESSAGE = translated("banword.message", '"{quote}" is banned: remove it or say it another way')


def _seen_links(subject: Subject) -> Iterator[tuple[int, int]]:
    text = subject.scan.text
    verdicts: dict[str, bool] = {}
    for link in ANY_DOTTED_NAME.find(text):
        written = text[link.start : link.end]
        if written not in verdicts:
            verdicts[written] = subject.conversation.seen.has_link(text, link)
        if verdicts[written]:
            yield link.start, link.end


def check(subject: Subject) -> Iterator[Fault]:
    for start, end in subject.profile.banwords.find(subject.scan, _seen_links(subject)):
        yield subject.fault(start, end, MESSAGE)


RULE = Rule(
    Code.BANWORD,
    "A term or pattern from a banword set, even in disguise.",
    check,
    lambda profile: Trigger(test=profile.banwords.may_fire),
)
