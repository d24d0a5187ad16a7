"""LENGTH_TOO_SHORT and LENGTH_TOO_LONG: words and characters in the bubble, against the persona's bounds."""

from collections.abc import Iterator

from replycheck.core.context.profile import Profile
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code
from replycheck.core.model.wording import Wording
from replycheck.core.rules.base import UNBOUNDED, CountRange, Docs, Example, Fault, Remedy, Rule, Subject, Trigger
from replycheck.core.text import Counter

TOO_SHORT = translated("length.too_short", "{count} word{s}, at least {limit}: add {gap}")
TOO_LONG = translated("length.too_long", "{count} word{s}, at most {limit}: remove {gap}")
TOO_MANY_CHARACTERS = translated("length.too_many_characters", "{count} characters, at most {limit}: remove {gap}")
SHORTER = translated("length.shorter", "Answer in short sentences, {sentences} at most.")


def _min_words(profile: Profile) -> int:
    length = profile.persona.length
    return (length.min_words or 0) if length.enabled else 0


def _max_words(profile: Profile) -> int:
    length = profile.persona.length
    return length.max_words if length.enabled and length.max_words is not None else UNBOUNDED


def describe(wording: Wording, language: str, count: int, limit: int) -> str:
    singular = count == 1 or (count == 0 and language == "fr")
    return wording.say(language, count=count, s="" if singular else "s", limit=limit, gap=abs(count - limit))


def check_short(subject: Subject) -> Iterator[Fault]:
    count, limit = subject.scan.count(Counter.WORDS), _min_words(subject.profile)
    # A blank bubble is media without a caption, or else EMPTY_REPLY.
    if count < limit and subject.scan.count(Counter.TOKENS) and not subject.answers_truthfully:
        yield Fault(0, len(subject.scan.text), describe(TOO_SHORT, subject.profile.language, count, limit))


def check_long(subject: Subject) -> Iterator[Fault]:
    count, limit = subject.scan.count(Counter.WORDS), _max_words(subject.profile)
    if count > limit:
        [(start, _)] = subject.scan.spans(Counter.WORDS, skip=limit, maximum=1)
        [(_, end)] = subject.scan.spans(Counter.WORDS, skip=count - 1)
        yield Fault(start, end, describe(TOO_LONG, subject.profile.language, count, limit))
    count, limit = len(subject.scan.text), subject.profile.persona.max_characters or UNBOUNDED
    if count > limit and not subject.is_only_an_answer:
        yield Fault(limit, count, describe(TOO_MANY_CHARACTERS, subject.profile.language, count, limit))


def _long_trigger(profile: Profile) -> Trigger:
    bounds = [CountRange(Counter.WORDS, max_count=_max_words(profile))]
    if characters := profile.persona.max_characters:
        bounds.append(CountRange(Counter.CHARACTERS, max_count=characters))
    return Trigger(bounds)


RULES = (
    Rule(
        Code.LENGTH_TOO_SHORT,
        "Fewer words than the persona's minimum. Media without a caption is exempt.",
        check_short,
        lambda profile: Trigger([CountRange(Counter.WORDS, min_count=_min_words(profile))]),
        needs_whole="More words may come.",
        sentences="wait",
        remedy=Remedy(translated("length.longer", "Write at least {min_words} words.")),
        docs=Docs(
            details="The bound is `length.min_words`. The manual [defines](../rules.md#what-is-counted) a word.",
            examples=[Example("Sure 👍", "Sure 👍", "Sure thing", {"persona": {"length": {"min_words": 2}}})],
        ),
    ),
    Rule(
        Code.LENGTH_TOO_LONG,
        "More words or characters than the persona's maximum.",
        check_long,
        _long_trigger,
        remedy=Remedy(SHORTER),
        docs=Docs(
            details=(
                "The bounds are `length.max_words` and `length.max_characters`, which defaults to the "
                "[channel's limit](../channels.md#length)."
            ),
            held="everything from the first word or character too many, counting code and a truthful answer.",
            examples=[
                Example(
                    "Je crois que j'ai faim",
                    "j'ai faim",
                    "J'ai peut-être faim",
                    {"persona": {"length": {"max_words": 3}}},
                )
            ],
        ),
    ),
)
