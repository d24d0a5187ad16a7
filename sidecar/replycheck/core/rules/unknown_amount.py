"""UNKNOWN_AMOUNT: a price or a percentage that was not given, and that no plain arithmetic explains."""

from collections.abc import Iterator

from replycheck.core.context.amounts import AMOUNTS, LAST_MESSAGES, MESSAGE_END
from replycheck.core.context.conversation import Conversation
from replycheck.core.context.profile import Profile
from replycheck.core.entities import amounts
from replycheck.core.entities.amounts import PERCENT, Amount, amounts_in
from replycheck.core.entities.derived_amounts import DerivedAmounts, message_amounts_in
from replycheck.core.entities.numbers import hundredths
from replycheck.core.entities.source_amounts import Values, is_a_json_value
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code, Severity
from replycheck.core.rules.base import (
    Docs,
    Example,
    Fault,
    Hold,
    Refusal,
    Remedy,
    Rule,
    RuleFailedError,
    Subject,
    Trigger,
    blanked,
)
from replycheck.core.text import Scan

PRICE = translated(
    "unknown_amount.price",
    '"{quote}" is not a price that you were given: use the real one, show how it adds up, or remove it',
)
PERCENTAGE = translated(
    "unknown_amount.percentage", '"{quote}" is not a percentage that you were given: use the real one, or remove it'
)

MAX_AMOUNTS = 400
_MAX_SEARCHED = 40_000


def _is_among(amount: Amount, values: Values) -> bool:
    units = (PERCENT,) if amount.unit == PERCENT else (amount.unit, "") if amount.unit else amounts.CURRENCIES
    for value in amount.values:
        for unit in units:
            if (unit, hundredths(value)) in values:
                return True
    return False


def _is_plainly_given(amount: Amount, conversation: Conversation) -> bool:
    """Most amounts are copied as they stand, which can be seen without reading every text for its amounts."""
    value, context = amount.values[0], conversation.context
    if not value.is_integer():
        return False
    figures = str(int(value))
    holders = [text for text in reversed(conversation.known_texts) if figures in text]
    if amount.unit != PERCENT:
        for text in holders:
            if is_a_json_value(figures, text):
                return True
    for message in reversed(context.history[-LAST_MESSAGES:]):
        if figures[-3:] in (text := message.text[-MESSAGE_END:]) and _is_among(amount, message_amounts_in(text).values):
            return True
    return any(
        figures in text and _is_among(amount, AMOUNTS.of(text).values) for text in (context.instructions, *holders)
    )


def _is_large(conversation: Conversation) -> bool:
    """Whether searching the sources for each amount would cost more than reading them once."""
    return sum(map(len, conversation.known_texts), len(conversation.context.instructions)) > _MAX_SEARCHED


def _states_nothing(amount: Amount) -> bool:
    """`$0` is "free", and `100%` is mostly "quite"."""
    return amount.values[0] == (100 if amount.unit == PERCENT else 0)


def _stated_and_doubtful(subject: Subject) -> tuple[str, list[Amount], list[Amount]]:
    """The text without its links, its amounts, and those of them that were not plainly given."""
    scan = subject.scan
    if scan.links:
        scan = Scan(blanked(scan.text, [(link.start, link.end) for link in scan.links]))
    if len(found := amounts_in(scan, MAX_AMOUNTS + 1)) > MAX_AMOUNTS:
        raise RuleFailedError(f"more than {MAX_AMOUNTS} amounts in the bubble")
    stated = [each for each in found if not _states_nothing(each)]
    if not stated or _is_large(conversation := subject.conversation):
        return scan.text, stated, stated
    distinct = {each[2:]: each for each in stated}
    doubted = {key for key, each in distinct.items() if not _is_plainly_given(each, conversation)}
    return scan.text, stated, [each for each in stated if each[2:] in doubted]


def _unknown(amounts: list[Amount], conversation: Conversation) -> list[Amount]:
    return [each for each in amounts if not _is_among(each, conversation.amounts.values)]


def _hold(profile: Profile, asked_if_ai: bool) -> Hold:
    """Whether arithmetic explains an amount depends on all the others, so a stream waits for the end."""

    def partial_check(subject: Subject) -> Iterator[Fault]:
        for amount in _unknown(_stated_and_doubtful(subject)[2], subject.conversation):
            yield Fault(amount.start, amount.end, "")

    return Hold(amounts.unfinished(), [amounts.unfinished_in_words()], partial_check=partial_check)


def check(subject: Subject) -> Iterator[Fault]:
    text, stated, doubtful = _stated_and_doubtful(subject)
    if not doubtful:
        return
    conversation = subject.conversation
    earlier = [message_amounts_in(text[-MESSAGE_END:]) for text in subject.earlier_bubbles[-LAST_MESSAGES:]]
    doubtful = [each for each in doubtful if not any(_is_among(each, said.values) for said in earlier)]
    said = [*conversation.amounts.recent, *earlier]
    # A total mostly follows from the reply itself, and then no seen text need be read.
    if not _is_large(conversation) and not DerivedAmounts(text, stated, said, ()).unexplained(doubtful):
        return
    derived = DerivedAmounts(text, stated, said, conversation.amounts.given)
    for amount in derived.unexplained(_unknown(doubtful, conversation)):
        yield subject.fault(amount.start, amount.end, PERCENTAGE if amount.unit == PERCENT else PRICE)


_NO_PRICE = Remedy(
    translated(
        "unknown_amount.no_price", "You do not know the price of this. Say that you do not have it, without any figure."
    ),
    translated("unknown_amount.stock_price", "I don't have that price to hand."),
)
_NO_PERCENTAGE = Remedy(
    translated(
        "unknown_amount.no_percentage",
        "You do not know this rate or discount. Say that you do not have it, without any figure.",
    ),
    translated("unknown_amount.stock_percentage", "I don't have that figure to hand."),
)
_OTHERS_GIVEN = translated(
    "unknown_amount.others_given",
    "Give a price or a rate only for what has one above. For the rest, say that you do not have it.",
)


def _remedy(refusal: Refusal) -> Remedy:
    """Told to keep to the prices that it was given, a writer who knows none for the thing gives that of another."""
    finding, text, conversation = refusal
    is_percentage = finding.message == PERCENTAGE.say(conversation.profile.language, quote=finding.quote)
    remedy = _NO_PERCENTAGE if is_percentage else _NO_PRICE
    amounts = amounts_in(Scan(text), MAX_AMOUNTS)
    has_right_ones = len(_unknown(amounts, conversation)) < len(amounts)
    return remedy._replace(guidance=_OTHERS_GIVEN) if has_right_ones else remedy


RULE = Rule(
    Code.UNKNOWN_AMOUNT,
    "An invented price or percentage: it is in no seen text, and does not follow by plain arithmetic.",
    check,
    lambda profile: Trigger(shapes=amounts.SHAPES),
    cues=amounts.CUES,
    prose_only=True,
    hold=_hold,
    level=Severity.SHADOW,
    remedy=_remedy,
    docs=Docs(
        details="""\
- An amount is a number, in figures or in words, with a currency or a percent sign: `$1,200.50`, `4 500 рублей`,
  `42€50`, `15 pour cent`. A price of zero and `100%` are never faults.
- It is known if a seen text, one of the last 6 messages or an earlier bubble has its value, in the same currency or
  with none, as in `{"price": 49.0}`. A duration, a date or a count of the same value does not make it known.
- It follows if one step gives it: a sum of two amounts or of neighbouring ones, a difference, a multiple or a share by
  a count that was mentioned, or a percentage. The operands are the nearest known amounts of the reply and the last
  messages.
- Beside a word such as "total" or "difference", a second step is allowed, and the operands include the prices of the
  seen texts if they are few, or else those of the latest.

Up to 24 amounts in a bubble are worked out, and any other that is not known is a fault. A bubble with more
than 400 is `unchecked`. The rule cannot tell that a real price is given for the wrong thing. It refuses some right sums
whose parts are not shown, so it suits an agent that quotes fixed prices; keep it in shadow for one that adds up
totals.""",
        held=(
            "a number that may go on. After an amount that is in no seen text, it holds all the rest, since arithmetic"
            " may explain it."
        ),
        examples=[
            Example(
                "Two nights make $230",
                "$230",
                "Two nights at $110 make $220",
                {"known_texts": ["Double room: $110 a night"]},
            )
        ],
    ),
)
