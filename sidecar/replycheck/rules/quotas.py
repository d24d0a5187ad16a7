"""The four quotas: emojis, questions, interjections and abbreviations, per message and per window."""

from collections.abc import Iterator
from typing import NamedTuple

from replycheck.model.codes import Code
from replycheck.model.persona import Quota
from replycheck.model.wording import Wording, excerpt
from replycheck.rules.base import Bound, Fault, Rule, Subject, Trigger
from replycheck.rules.profile import Profile
from replycheck.text import Counter

PER_MESSAGE = Wording(
    en="{count} {things}, at most {limit}: remove {excess}",
    fr="{count} {things}, {limit} au plus : retires-en {excess}",
    ru="{things}: {count}, можно не больше {limit}. Убери {excess}",
)
PER_WINDOW = Wording(
    en="{count} {things} in your last {window} messages, at most {limit}: remove {excess} from this one",
    fr="{count} {things} dans tes {window} derniers messages, {limit} au plus : retires-en {excess} ici",
    ru="{things} в последних сообщениях ({window}): {count}, можно не больше {limit}. Убери здесь {excess}",
)
_MOST_NAMED = 5


class Counted(NamedTuple):
    key: str  # of the persona
    counter: Counter
    one: Wording
    many: Wording
    names_them: bool = False  # the writer may not know which of its words we count

    def bounds(self, profile: Profile) -> list[Bound]:
        quota: Quota = getattr(profile.persona, self.key)
        limits = ((quota.per_message, 1), (quota.per_window, quota.window))
        return [Bound(self.counter, most=most, window=window) for most, window in limits if most is not None]

    def check(self, subject: Subject) -> Iterator[Fault]:
        own = subject.scan.count(self.counter)
        excess, worst, total = 0, None, 0
        for bound in self.bounds(subject.profile):
            count = own + subject.memory.total(self.counter, bound.window - 1)
            if min(own, count - bound.most) > excess:
                excess, worst, total = min(own, count - bound.most), bound, count
        if worst is None:
            return
        language = subject.profile.language
        things = (self.one if total == 1 else self.many).say(language)
        wording = PER_MESSAGE if worst.window == 1 else PER_WINDOW
        message = wording.say(
            language, count=total, things=things, limit=worst.most, excess=excess, window=worst.window
        )
        if self.names_them:
            spans = subject.scan.spans(self.counter, most=_MOST_NAMED)
            message += f" ({excerpt(', '.join(subject.scan.text[start:end] for start, end in spans))})"
        [(start, end)] = subject.scan.spans(self.counter, skip=own - excess, most=1)
        yield Fault(start, end, message)

    def rule(self, code: Code) -> Rule:
        summary = f"More {self.many.en} than the persona allows, per message or over its last messages."
        return Rule(code, summary, self.check, lambda profile: Trigger(self.bounds(profile)))


RULES = (
    Counted("emoji", Counter.EMOJI, Wording("emoji", "emoji", "Эмодзи"), Wording("emojis", "emojis", "Эмодзи")).rule(
        Code.QUOTA_EMOJI
    ),
    Counted(
        "question",
        Counter.QUESTIONS,
        Wording("question", "question", "Вопросов"),
        Wording("questions", "questions", "Вопросов"),
    ).rule(Code.QUOTA_QUESTION),
    Counted(
        "interjection",
        Counter.INTERJECTIONS,
        Wording("interjection", "interjection", "Междометий"),
        Wording("interjections", "interjections", "Междометий"),
        names_them=True,
    ).rule(Code.QUOTA_INTERJECTION),
    Counted(
        "abbreviation",
        Counter.ABBREVIATIONS,
        Wording("abbreviation", "abréviation", "Сокращений"),
        Wording("abbreviations", "abréviations", "Сокращений"),
        names_them=True,
    ).rule(Code.QUOTA_ABBREVIATION),
)
