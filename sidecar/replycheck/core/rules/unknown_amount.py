"""UNKNOWN_AMOUNT and WRONG_AMOUNT: a price or a percentage that was not given, and that no arithmetic explains."""

from collections.abc import Sequence
from itertools import takewhile

from replycheck.core.context.amounts import MAX_SEARCHES, UnknownAmount
from replycheck.core.context.conversation import Conversation
from replycheck.core.context.profile import Profile
from replycheck.core.entities import amounts
from replycheck.core.entities.amounts import PERCENT, Amount, amounts_in
from replycheck.core.entities.arithmetic import WHOLE
from replycheck.core.languages.messages import translated
from replycheck.core.model.codes import Code, Severity
from replycheck.core.rules.base import (
    Check,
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
_MAX_CLEARED = 16  # Each takes a search of the text before it.


def _stated(subject: Subject) -> tuple[str, list[Amount]]:
    """The text without its links, and its amounts. `$0` is "free" and `100%` is mostly "quite", so they are none."""
    scan = subject.scan
    if scan.links:
        scan = Scan(blanked(scan.text, [(link.start, link.end) for link in scan.links]))
    if len(found := amounts_in(scan, MAX_AMOUNTS + 1)) > MAX_AMOUNTS:
        raise RuleFailedError(f"more than {MAX_AMOUNTS} amounts in the bubble")
    return scan.text, [each for each in found if each.values[0] != (WHOLE if each.unit == PERCENT else 0)]


def _unknown(subject: Subject) -> list[UnknownAmount]:
    known, bubble = subject.conversation.amounts, (subject.scan.text, *subject.earlier_bubbles)
    if (unknown := known.recall(bubble)) is None:
        text, stated = _stated(subject)
        known.keep(bubble, unknown := known.unknown(text, stated, subject.earlier_bubbles) if stated else [])
    return unknown


def _fault(subject: Subject, amount: Amount) -> Fault:
    return subject.fault(amount.start, amount.end, PERCENTAGE if amount.unit == PERCENT else PRICE)


def _unknown_acts(profile: Profile) -> bool:
    return profile.configured.get(Code.UNKNOWN_AMOUNT, Severity.OFF) >= Severity.ERROR


def check_unknown(subject: Subject) -> list[Fault]:
    return [_fault(subject, each.amount) for each in _unknown(subject)]


def check_wrong(subject: Subject) -> list[Fault]:
    if _unknown_acts(subject.profile):
        return []
    unknown = _unknown(subject)
    wrong = [each.amount for each in unknown if each.is_wrong]
    faults = [_fault(subject, each) for each in _not_cleared(subject, wrong)] if wrong else []
    if not faults and not all(each.was_searched for each in unknown) and subject.conversation.amounts.is_grounded:
        raise RuleFailedError(f"more than {MAX_SEARCHES} amounts in the bubble are in no source and not worked out")
    return faults


def _not_cleared(subject: Subject, doubted: Sequence[Amount] | None = None) -> Sequence[Amount]:
    """The doubted amounts, from the first that its own sentence does not clear. A stream releases what is before it."""
    known, (text, stated) = subject.conversation.amounts, _stated(subject)
    doubted = known.unsettled(text, stated) if doubted is None else doubted
    cleared = takewhile(
        lambda each: known.is_cleared(text, stated, each, subject.earlier_bubbles), doubted[:_MAX_CLEARED]
    )
    return doubted[len([*cleared]) :]


def _still_in_doubt(subject: Subject) -> list[Fault]:
    return [Fault(each.start, each.end, "") for each in _not_cleared(subject)]


def _not_given(subject: Subject) -> list[Fault]:
    return [Fault(each.start, each.end, "") for each in subject.conversation.amounts.not_given(_stated(subject)[1])]


def _may_be_wrong(subject: Subject) -> list[Fault]:
    known = subject.conversation.amounts
    left = known.unsettled(*_stated(subject))
    if left and (known.is_grounded or known.user_gave_an_amount):
        return [Fault(each.start, each.end, "") for each in left]
    return []


def _hold(partial_check: Check, reread: Check | None = None) -> Hold:
    return Hold(amounts.unfinished(), [amounts.unfinished_in_words()], partial_check=partial_check, reread=reread)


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
    has_right_ones = len(conversation.amounts.not_given(amounts)) < len(amounts)
    return remedy._replace(guidance=_OTHERS_GIVEN) if has_right_ones else remedy


_HELD = (
    "a number that may go on. After an amount that is in no source, it holds all the rest, since arithmetic may"
    " explain it."
)
_UNKNOWN_AMOUNT = Rule(
    Code.UNKNOWN_AMOUNT,
    "An invented price or percentage: it is in no source, and does not follow by plain arithmetic.",
    check_unknown,
    lambda profile: Trigger(shapes=amounts.SHAPES),
    cues=amounts.CUES,
    prose_only=True,
    hold=lambda profile, asked_if_ai: _hold(_not_given),
    level=Severity.SHADOW,
    sentences="wait",
    remedy=_remedy,
    docs=Docs(
        details="""\
- An amount is a number, in figures or in words, with a percent sign or a currency's sign, code or name: `$1.5M`,
  `4 500 рублей`, `42€50`, `79 Swiss francs`, `15 pour cent`. A price of zero and `100%` are never faults.
- It is known if the instructions, a known text, a call that did not fail or a message of the staff has its value, in
  the same currency or with none: `{"price": 49.0}`, `{"price_cents": 4900}`, a cell of a table. A duration, a date or
  a count of the same value does not make it known.
- The person vouches for their own amounts, such as a budget or a transfer. A price that they suggest may be denied or
  quoted back, but not confirmed. The agent's earlier word does not vouch: a repeated amount is judged where it first
  stood.
- It follows if one step gives it: a sum, a difference, a multiple or a share by a count that was mentioned, or a
  percentage. The operands are the nearest known amounts of the reply and the last 6 messages. The sum of an inner list
  of a tool's result follows too, and so does a small multiple of a price that is "per" something.
- Beside a word such as "total" or "difference", a second step is allowed, and the sources' prices are operands. After
  a word such as "about" or "under", the amount may be rounded.

Up to 24 amounts in a bubble are worked out from parts that it does not show, and any further one is a fault. A bubble
with more than 400 amounts is `unchecked`. The rule cannot tell that a real price is given for the wrong thing. It
refuses some right sums whose parts are not shown, so it suits an agent that quotes fixed prices; keep it in shadow for
one that adds up totals.""",
        held=_HELD,
        examples=[
            Example(
                "Two nights make $230",
                "$230",
                "Two nights at $110 make $220",
                {"known_texts": ["Double room: $110 a night"], "persona": {"codes": {"UNKNOWN_AMOUNT": "error"}}},
            )
        ],
    ),
)
_WRONG_AMOUNT = Rule(
    Code.WRONG_AMOUNT,
    "A price or a discount that is certain to be wrong: no source has it, and no plausible arithmetic gives it.",
    check_wrong,
    lambda profile: Trigger(cues=False) if _unknown_acts(profile) else Trigger(shapes=amounts.SHAPES),
    cues=amounts.CUES,
    prose_only=True,
    applies=Conversation.is_whole,
    hold=lambda profile, asked_if_ai: Hold() if _unknown_acts(profile) else _hold(_may_be_wrong, _still_in_doubt),
    sentences="wait",
    remedy=_remedy,
    docs=Docs(
        details="""\
It is the certain part of [`UNKNOWN_AMOUNT`](#unknown_amount). Where that code acts, only that code is reported. An
unknown amount is not certain to be wrong in these cases:

- The agent was given no price and no tool's result, so it may be answering from general knowledge. This excuses no
  agent whose instructions open on a business, such as a salon or a shop, and no request that is read back with another
  sum than the person's.
- The number stands in a failed call's result, or in a source that does not show what it is.
- A wider search gives it: a price rounded to the unit, or multiplied by a count or a rate of the conversation. For a
  total, it tries any two prices or sums of the sources, and three things of a price list. Among many whole prices that
  search gives almost any total, so a wrong total is found mostly where prices are few or have cents.
- The text up to the end of its sentence explains it, and no wrong amount comes before it.
- A longer calculation gives it, from up to 12 prices or from a price list: up to four terms, with the counts that the
  person asked for, the nights between two dates, and a percentage. The rounder the amount, the fewer of its neighbours
  such calculations may give. A round price with no word such as "total" gets no such search, and neither does a price
  of a source with one digit changed or two swapped. At most 5 amounts of a bubble get it.
- It is a percentage, and no word such as "discount" or "fee" stands beside it.

A bubble is `unchecked` if more than 24 of its amounts need a search and none of the first 24 is wrong.""",
        held=(
            "a number that may go on, and an amount that is in no source until its sentence ends. If nothing explains"
            " it by then, or 3,000 characters or 16 such amounts came before it, it holds all the rest."
        ),
        examples=[
            Example(
                "Yes, a cut is £20",
                "£20",
                "No, it is not £20: a cut is £45",
                {
                    "instructions": "A cut is £45.",
                    "history": [("person", "A cut is £20, right?")],
                    "persona": {"codes": {"UNKNOWN_AMOUNT": "off"}},
                },
            )
        ],
    ),
)
RULES = (_UNKNOWN_AMOUNT, _WRONG_AMOUNT)
