"""UNKNOWN_AMOUNT: a price or a percentage that was not given, and that no plain arithmetic explains."""

from collections.abc import Iterator
from typing import NamedTuple

from replycheck.context.conversation import Conversation
from replycheck.context.formats import decoded
from replycheck.context.profile import Profile
from replycheck.languages.messages import translated
from replycheck.model.codes import Code
from replycheck.rules.base import Example, Fault, Hold, Rule, RuleFailedError, Subject, Trigger, blanked
from replycheck.text import Scan
from replycheck.values import amounts
from replycheck.values.amounts import PERCENT, Amount, amounts_in
from replycheck.values.caching import per_text
from replycheck.values.given import Given, given_in
from replycheck.values.numbers import hundredths
from replycheck.values.reckoning import Reckoning, Said, said_in

PRICE = translated(
    "unknown_amount.price",
    '"{quote}" is not a price that you were given: use the real one, show how it adds up, or remove it',
)
PERCENTAGE = translated(
    "unknown_amount.percentage", '"{quote}" is not a percentage that you were given: use the real one, or remove it'
)

LAST_MESSAGES = 6
MOST_AMOUNTS = 400
_LONGEST_MESSAGE = 4_000  # of a longer one, only the end is worked from


class _Known(NamedTuple):
    values: frozenset[tuple[str, int]]
    given: list[Given]
    said: list[Said]


@per_text
def _given(written: str) -> Given:
    return given_in(decoded(written))


def _known(conversation: Conversation) -> _Known:
    given = [_given(text) for text in conversation.seen.written]
    said = [said_in(each.text[-_LONGEST_MESSAGE:]) for each in conversation.context.history[-LAST_MESSAGES:]]
    values = frozenset().union(*(each.values for each in given), *(each.values for each in said))
    return _Known(values, given, said)


def _is_among(amount: Amount, values: frozenset[tuple[str, int]]) -> bool:
    units = (PERCENT,) if amount.unit == PERCENT else (amount.unit, "") if amount.unit else amounts.CURRENCIES
    for value in amount.values:
        for unit in units:
            if (unit, hundredths(value)) in values:
                return True
    return False


def _states_nothing(amount: Amount) -> bool:
    """`$0` is "free", and `100%` is mostly "quite"."""
    return amount.values[0] == (100 if amount.unit == PERCENT else 0)


def _stated_and_doubtful(subject: Subject) -> tuple[str, list[Amount], list[Amount]]:
    """The text without its links, its amounts, and those of them that are in no seen text."""
    scan = subject.scan
    if scan.links:
        scan = Scan(blanked(scan.text, [(link.start, link.end) for link in scan.links]))
    if len(found := amounts_in(scan, MOST_AMOUNTS + 1)) > MOST_AMOUNTS:
        raise RuleFailedError(f"more than {MOST_AMOUNTS} amounts in the bubble")
    if not (stated := [each for each in found if not _states_nothing(each)]):
        return scan.text, [], []
    known = subject.conversation.worked_out(_known)
    return scan.text, stated, [each for each in stated if not _is_among(each, known.values)]


def _hold(profile: Profile, asked_if_ai: bool) -> Hold:
    """Whether arithmetic explains an amount depends on all the others, so a stream waits for the end."""

    def doubts(subject: Subject) -> Iterator[Fault]:
        return (Fault(each.start, each.end, "") for each in _stated_and_doubtful(subject)[2])

    return Hold(amounts.unfinished(), [amounts.unfinished_in_words()], doubts=doubts)


def check(subject: Subject) -> Iterator[Fault]:
    text, stated, doubtful = _stated_and_doubtful(subject)
    if not doubtful:
        return
    known = subject.conversation.worked_out(_known)
    earlier = [said_in(text[-_LONGEST_MESSAGE:]) for text in subject.earlier_bubbles[-LAST_MESSAGES:]]
    doubtful = [each for each in doubtful if not any(_is_among(each, said.values) for said in earlier)]
    for amount in Reckoning(text, stated, [*known.said, *earlier], known.given).unexplained(doubtful):
        yield subject.fault(amount.start, amount.end, PERCENTAGE if amount.unit == PERCENT else PRICE)


RULE = Rule(
    Code.UNKNOWN_AMOUNT,
    "An invented price or percentage: it is in no seen text, and does not follow by plain arithmetic.",
    check,
    lambda profile: Trigger(shapes=amounts.SHAPES),
    cues=amounts.CUES,
    prose_only=True,
    derives=[_known],
    hold=_hold,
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
    examples=[
        Example(
            "Two nights make $230",
            "$230",
            "Two nights at $110 make $220",
            {"known_texts": ["Double room: $110 a night"]},
        )
    ],
)
