"""The rules of NAME.rule.toml: terms, unseen, claim and judge."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import zip_longest

from replycheck.core.config.user_rules import UserRule
from replycheck.core.context.conversation import Conversation
from replycheck.core.languages.actions import is_asserted
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.model.context import Role
from replycheck.core.model.rule_file import RuleFile
from replycheck.core.model.wording import Wording
from replycheck.core.rules import banword, false_action
from replycheck.core.rules.base import Fault, Remedy, Rule, Subject, Trigger
from replycheck.core.rules.judged import Judged, Question
from replycheck.core.text import wrap_characters
from replycheck.core.text.patterns import MAX_MATCHES, Pattern

UNSEEN = translated("kinds.unseen", '"{quote}" is in nothing that you were given: remove it, or use the real one')
BROKEN = translated("kinds.broken", '"{quote}" breaks a house rule: say it another way, or remove it')

_USUAL_MESSAGE = {"terms": banword.MESSAGE, "unseen": UNSEEN, "claim": false_action.NO_CALL, "judge": BROKEN}
_USUAL_GUIDANCE = {
    "terms": banword.GUIDANCE,
    "unseen": translated(
        "kinds.unseen_guidance", "Give no reference or code but those written above. If you lack one, say so."
    ),
}

_MAX_EXAMPLES = 6  # The judge is shown so many of each answer.


def rule_of(code: Code, source: UserRule) -> Rule:
    keys = source.keys
    wording = keys.wording("message") or _USUAL_MESSAGE[keys.kind]
    meaning = " ".join((keys.criterion or wording.say("en", quote="…")).split())
    guidance = keys.wording("guidance") or (None if keys.message else _USUAL_GUIDANCE.get(keys.kind))
    rule = Rule(code, f"{source.file}: {meaning}", level=keys.level, remedy=Remedy(guidance) if guidance else None)
    if source.pattern:
        return _unseen(rule, source.pattern, wording)
    if keys.kind == "claim":
        remedy = false_action.REMEDY._replace(guidance=guidance) if guidance else false_action.REMEDY
        return _claim(rule._replace(remedy=remedy), keys.tools, wording)
    if keys.kind == "judge":
        return rule._replace(judge=Judged(meaning, wording, _question(meaning, keys)))
    return rule._replace(
        check=lambda subject: banword.faults(subject, code.value, wording),
        trigger=lambda profile: banword.trigger(profile, code.value),
        spans_bubbles=True,
    )


def _claim(rule: Rule, tools: tuple[str, ...], wording: Wording) -> Rule:
    """A term is a fault where it is stated as true, unless the latest call of one of the tools went through."""

    def check(subject: Subject) -> Iterator[Fault]:
        calls = subject.conversation.calls or ()
        names = {name for name in {call.name for call in calls} if any(fnmatchcase(name, each) for each in tools)}
        latest = next((call for call in reversed(calls) if call.name in names), None)
        if latest is None or latest.failed:
            faults = banword.faults(subject, rule.code.value, wording)
            yield from (fault for fault in faults if is_asserted(subject.scan.text, fault.start))

    return rule._replace(
        check=check, trigger=lambda profile: banword.trigger(profile, rule.code.value), applies=Conversation.shows_calls
    )


def _question(criterion: str, keys: RuleFile) -> Question:
    """The rule's own examples teach the model, a refused and an accepted one by turns."""
    pairs = zip_longest(keys.refused[:_MAX_EXAMPLES], keys.accepted[:_MAX_EXAMPLES])
    return Question(
        f"You check one reply in a chat for this fault: {criterion}\nDoes the reply have that fault?",
        "Does it have the fault?",
        ("Person", "Reply"),
        [("", text, is_fault) for pair in pairs for text, is_fault in zip(pair, (True, False), strict=True) if text],
        lambda passage: ["".join(passage.said_by(Role.PERSON)[-1:])],
        threshold=0.5,
    )


def _unseen(rule: Rule, pattern: Pattern, wording: Wording) -> Rule:
    def check(subject: Subject) -> Iterator[Fault]:
        text, seen = subject.scan.text, subject.conversation.sources
        for count, (start, end) in enumerate(pattern.spans(wrap_characters(text))):
            if count == MAX_MATCHES or not seen.has_words(text, start, end):
                yield subject.fault(start, end, wording)

    return rule._replace(
        check=check,
        trigger=lambda profile: Trigger(patterns=[pattern]),
    )
