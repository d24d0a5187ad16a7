"""Which amounts of a bubble the conversation vouches for, and which of the rest are certain to be wrong."""

import re
from bisect import insort
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from replycheck.core.context.formats import decoded
from replycheck.core.context.readings import MAX_VERBATIM, Origin, Source, ValueKind, source_of
from replycheck.core.context.sources import SourceIndex
from replycheck.core.context.times import days_spanned
from replycheck.core.entities.amounts import PERCENT, Amount
from replycheck.core.entities.derived_amounts import (
    JUST_BEFORE,
    Derivation,
    Operands,
    any_word,
    counts_in,
    message_amounts_in,
    sentence_around,
    sentence_end,
)
from replycheck.core.entities.source_amounts import SourceAmounts, is_a_json_value, source_amounts_in
from replycheck.core.model.codes import Code
from replycheck.core.model.lazy import cached_property
from replycheck.core.model.messages import Message, Role

LAST_MESSAGES = 6  # The amounts of so many messages may be worked from, whoever wrote them.
MAX_SEARCHES = 24  # So many amounts of a bubble are worked out from more than the bubble shows.
MAX_CALCULATIONS = 5  # So many of those get the longest search, which takes up to 2 ms.
_MESSAGES_RECALLED = 30  # An amount that the agent repeats is traced back through so many.
_MESSAGE_END = 4_000  # Of a longer message, only so many characters are read.
_PARTS_AFTER = 4  # So many parts may follow a total that the agent repeats.
_MAX_SUGGESTION = 600  # A longer message of the user is a document, and vouches for its amounts.

_OPERATOR = (Origin.RESULT, Origin.KNOWN_TEXT, Origin.INSTRUCTIONS)
AMOUNTS = ValueKind(
    lambda whole: source_amounts_in(whole[0], decoded),
    tuple(Origin),
    decode=False,
    whole=True,
    codes=[Code.UNKNOWN_AMOUNT, Code.WRONG_AMOUNT],
)
_OWN_AMOUNT = any_word("own_amount")
_NOT_ASSERTED = any_word("not_asserted own_amount paying")
_PAYING = any_word("paying")
_AFFIRMING = any_word("affirming")
_CLAUSE_END = re.compile(r"[,;—]| (?:if|si|если) ").split
_ASSERTING = any_word("asserting", JUST_BEFORE)
_CONFIRMING = any_word("confirming")
_HAVING = any_word("having", JUST_BEFORE)
_OPENING = 300  # So many characters of the instructions say who the agent is.
_BUSINESS = any_word("business")
_OFFER = any_word("offer")


class UnknownAmount(NamedTuple):
    amount: Amount
    is_wrong: bool
    was_searched: bool


class _Bubble(NamedTuple):
    text: str
    stated: Sequence[Amount]
    earlier: Sequence[str]  # These are the bubbles before it in the reply, the latest first.


def _is_same(one: Amount, other: Amount) -> bool:
    return one.values[0] in other.values and (one.unit == PERCENT) == (other.unit == PERCENT)


def _last_figures(amount: Amount) -> str:
    """The figures that a text with this amount has, however it groups them."""
    return str(amount.values[0] // 100)[-3:]


def _unexplained(
    stated: Sequence[Amount], left: list[Amount], explains: Callable[[Amount, Sequence[Amount]], bool]
) -> list[Amount]:
    """An amount becomes an operand once it is explained, so that two wrong ones cannot vouch for each other."""
    if not left:
        return left
    doubted, explained = {each.start for each in left}, set[object]()
    sound = [each for each in stated if each.start not in doubted]
    for amount in left:
        if amount[2:] in explained or explains(amount, sound):
            explained.add(amount[2:])
            insort(sound, amount)
    return [each for each in left if each[2:] not in explained]


class KnownAmounts:
    """The amounts of one turn's sources and messages. A source is read only when a cheaper look has failed."""

    def __init__(self, sources: SourceIndex, history: Sequence[Message]) -> None:
        self._sources, self._history = sources, history
        self._last: tuple[object, list[UnknownAmount]] = (None, [])
        self._wrong_so_far: dict[tuple[str, ...], set[Amount]] = {}
        self._json_values: dict[int, bool] = {}
        self._first_mentions: dict[tuple[int, bool], tuple[int, Amount | None]] = {}

    def recall(self, bubble: object) -> list[UnknownAmount] | None:
        """The result for the bubble that was checked last, so that the two codes share one computation."""
        key, result = self._last
        return result if key == bubble else None

    def keep(self, bubble: object, result: list[UnknownAmount]) -> None:
        self._last = bubble, result

    def not_given(self, stated: Sequence[Amount]) -> list[Amount]:
        """The amounts that no source vouches for as they stand."""
        left = self._not_in_sources(self._not_copied(stated))
        return [each for each in left if not self._is_the_users_own(each, self._from_user)]

    def unsettled(self, text: str, stated: Sequence[Amount]) -> list[Amount]:
        """The amounts of an unfinished bubble that may yet prove wrong. A sum of those before it cannot."""
        left = self.not_given(stated)
        while left and Derivation(text, left[0], stated[: stated.index(left[0])], ()).is_a_plain_sum():
            del left[0]
        return left

    def is_cleared(self, text: str, stated: Sequence[Amount], amount: Amount, earlier_bubbles: Sequence[str]) -> bool:
        """Whether the text up to the end of its sentence shows that an amount is not wrong, whatever follows."""
        if (end := sentence_end(text, amount.end)) > len(text) or not self.is_grounded:
            return False
        if (wrong := self._wrong_so_far.get(key := (text[:end], *earlier_bubbles))) is None:
            unknown = self.unknown(text[:end], [each for each in stated if each.end <= end], earlier_bubbles)
            if len(self._wrong_so_far) > MAX_SEARCHES:
                self._wrong_so_far.clear()
            wrong = self._wrong_so_far[key] = {
                each.amount for each in unknown if each.is_wrong or not each.was_searched
            }
        return amount not in wrong

    def unknown(self, text: str, stated: Sequence[Amount], earlier_bubbles: Sequence[str]) -> list[UnknownAmount]:
        """The amounts that are neither given nor worked out. The cheaper tests come first."""
        if not (left := self._not_copied(stated)):
            return []
        bubble = _Bubble(text, stated, [each[-_MESSAGE_END:] for each in earlier_bubbles[: -LAST_MESSAGES - 1 : -1]])

        def is_plain(amount: Amount, sound: Sequence[Amount]) -> bool:
            """A total mostly follows from the message that first gave it, and then no source need be read."""
            if (search := Derivation(text, amount, sound, ())).is_shown():
                return True
            return next(tries) < MAX_SEARCHES and (
                self._is_a_difference(search)
                or self._was_said(text, amount, bubble.earlier, self._users_with(amount))
                or (
                    (first := self._first_derivation(bubble, amount, sound)) is not None
                    and (first.is_shown() or self._is_a_difference(first))
                )
            )

        def follows(amount: Amount, sound: Sequence[Amount]) -> bool:
            searches = self._derivations(bubble, amount, sound) if amount[2:] in searched else ()
            return any(each.is_shown() or each.follows(self._operands) for each in searches)

        def is_uncertain(amount: Amount, sound: Sequence[Amount]) -> bool:
            return amount[2:] not in searched or not self._is_wrong(bubble, amount, sound, calculations)

        tries, calculations = count(), count()
        if not (left := self._not_in_sources(_unexplained(stated, left, is_plain))):
            return []
        if len(left) > MAX_SEARCHES:
            left = self._not_said(bubble, left)
        searched = [*dict.fromkeys(each[2:] for each in left)][:MAX_SEARCHES]
        doubted, left = len(left), self._not_said(bubble, _unexplained(stated, left, follows))
        if len(left) < doubted:  # A total may come before its parts.
            left = _unexplained(stated, left, follows)
        wrong = _unexplained(stated, left, is_uncertain)
        if len(wrong) < len(left):
            wrong = _unexplained(stated, wrong, lambda each, sound: each.unit != PERCENT and is_uncertain(each, sound))
        certain = set(wrong)
        return [UnknownAmount(each, each in certain, each[2:] in searched) for each in left]

    def _not_said(self, bubble: _Bubble, left: list[Amount]) -> list[Amount]:
        if not left:
            return left
        values = {value for each in left for value in each.values}
        users = [each for each in self._from_user if not each.values(AMOUNTS).units.keys().isdisjoint(values)]
        return [each for each in left if not self._was_said(bubble.text, each, bubble.earlier, users)]

    def _is_a_difference(self, search: Derivation) -> bool:
        return any(map(self._is_a_json_value, search.other_terms()))

    def _is_a_json_value(self, value: int) -> bool:
        if value not in self._json_values:
            self._json_values[value] = is_a_json_value(value, self._latest_results)
        return self._json_values[value]

    def _not_copied(self, stated: Sequence[Amount]) -> list[Amount]:
        """Most amounts are copied from the instructions or a result, and a short result need not be read for that."""
        left = list(stated)
        for source in self._read_once:
            left = [each for each in left if not source.gives(each)]
        return [each for each in left if each.unit == PERCENT or not self._is_a_json_value(each.values[0])]

    def _not_in_sources(self, left: list[Amount]) -> list[Amount]:
        values = {value for each in left for value in each.values}
        for source in self._vouching() if left else ():
            if source.units.keys().isdisjoint(values):
                continue
            if not (left := [each for each in left if not source.gives(each)]):
                break
        return left

    def _vouching(self) -> Iterator[SourceAmounts]:
        yield from self._sources.each(AMOUNTS, (*_OPERATOR, Origin.ARGUMENTS))
        for role, text, _ in self._history[-_MESSAGES_RECALLED:]:
            if role is Role.STAFF or role is Role.SERVICE:
                yield AMOUNTS.of(text[-_MESSAGE_END:])

    def _users_with(self, amount: Amount) -> list[Source]:
        """The user's messages that have the amount's figures."""
        figures = _last_figures(amount)
        return [
            source_of(text)
            for text in self._sources.from_person[-_MESSAGES_RECALLED:]
            if figures in text[:_MESSAGE_END]
        ]

    def _was_said(self, text: str, amount: Amount, bubbles: Sequence[str], from_user: Sequence[Source]) -> bool:
        """Whether an earlier bubble has the amount, or the user has and the agent does not confirm it as a price."""
        if any(_is_same(amount, each) for bubble in bubbles for each in message_amounts_in(bubble)):
            return True
        if not (givers := [each for each in from_user if each.values(AMOUNTS).gives(amount)]):
            return False
        before, after = sentence_around(text, amount.start, amount.end)
        clause = _CLAUSE_END(after)[0]
        is_quoted_back = clause.rstrip().endswith("?") or _NOT_ASSERTED.re.search(f"{before} {clause}")
        return bool(is_quoted_back) or self._is_the_users_own(amount, givers)

    def _is_the_users_own(self, amount: Amount, from_user: Sequence[Source]) -> bool:
        """A budget or a sum to send is the user's to give. A guess at a price is not."""
        for text in (each.text for each in from_user if each.values(AMOUNTS).gives(amount)):
            if len(text) > _MAX_SUGGESTION:
                return True
            spans = (each[:2] for each in message_amounts_in(text) if _is_same(amount, each))
            before, after = sentence_around(text, *next(spans, (len(text), len(text))))
            if _OWN_AMOUNT.re.search(f"{before} {after}") or _HAVING.re.search(before):
                return True
            if "?" not in text and (not self.has_prices or _PAYING.re.search(before)):
                return True
        return False

    def _is_suggested(self, amount: Amount) -> bool:
        return any(each.values(AMOUNTS).gives(amount) for each in self._from_user)

    def _derivations(self, bubble: _Bubble, amount: Amount, sound: Sequence[Amount]) -> Iterator[Derivation]:
        """The search where a repeated amount first stood, and the search in the bubble.

        Nothing that was said after that place is an operand, since it may have been worked out from the amount.
        """
        if first := self._first_derivation(bubble, amount, sound):
            yield first
        yield Derivation(
            bubble.text, amount, sound, [*bubble.earlier, *self._said_before(self._first_mention(amount)[0])]
        )

    def _first_derivation(self, bubble: _Bubble, amount: Amount, sound: Sequence[Amount]) -> Derivation | None:
        index, first = self._first_mention(amount)
        if not first:
            return None
        doubted = {each.values for each in bubble.stated}.difference(each.values for each in sound)
        amounts = message_amounts_in(self._messages[index])
        place = amounts.index(first)
        after = amounts[place : place + _PARTS_AFTER + 1]
        not_copied = self._not_copied(after)
        others = [each for each in amounts[:place] if each.values not in doubted]
        others += [each for each in after if each not in not_copied]
        return Derivation(self._messages[index], first, others, self._said_before(index))

    def _said_before(self, index: int) -> list[str]:
        return self._messages[index + 1 : index + 1 + LAST_MESSAGES]

    def _first_mention(self, amount: Amount) -> tuple[int, Amount | None]:
        """Where the agent first gave the amount, as an index into `_messages`, or -1."""
        if (key := (amount.values[0], amount.unit == PERCENT)) not in self._first_mentions:
            self._first_mentions[key] = self._find_first_mention(amount)
        return self._first_mentions[key]

    def _find_first_mention(self, amount: Amount) -> tuple[int, Amount | None]:
        messages, figures, value = self._messages, _last_figures(amount), amount.values[0]
        for index in range(len(messages) - 1, -1, -1):
            if figures in messages[index] and self._history[-1 - index].role is Role.AGENT:
                for each in message_amounts_in(messages[index]):
                    if value in each.values and _is_same(amount, each):
                        return index, each
        return -1, None

    def _is_wrong(self, bubble: _Bubble, amount: Amount, sound: Sequence[Amount], calculations: Iterator[int]) -> bool:
        text, stated, _ = bubble
        if not (self.is_grounded or self._misquotes_the_user(text, stated)):
            return False
        before, after = sentence_around(text, amount.start, amount.end)
        if amount.unit == PERCENT and not _OFFER.re.search(f"{before[-30:]} {after[:30]}"):
            return False
        if self._is_suggested(amount):
            return bool(_ASSERTING.re.search(before) or _AFFIRMING.re.search(before)) or before.rstrip(" *").endswith(
                ("—", "–", ":")
            )
        if any(each.may_give(amount) for each in self._sources.each(AMOUNTS)):
            return False
        searches = list(self._derivations(bubble, amount, sound))
        if any(each.is_shown() or each.is_plausible(self._all_operands) for each in searches):
            return False
        return next(calculations) >= MAX_CALCULATIONS or not searches[0].is_calculated(
            self._all_operands, self._asked, self._terms
        )

    def _misquotes_the_user(self, text: str, stated: Sequence[Amount]) -> bool:
        """Whether the agent reads a request back, and none of its amounts is one that the user gave."""
        return (
            self.user_gave_an_amount
            and not any(map(self._is_suggested, stated))
            and bool(_CONFIRMING.re.search(text.lower()))
        )

    @cached_property
    def user_gave_an_amount(self) -> bool:
        return any(each.values(AMOUNTS).has_prices for each in self._from_user)

    @cached_property
    def has_prices(self) -> bool:
        """Whether the operator has given the agent any price."""
        return self._read_once[0].has_prices or any(each.has_prices for each in self._sources.each(AMOUNTS, _OPERATOR))

    @cached_property
    def is_grounded(self) -> bool:
        """Whether the agent should take its amounts from the sources. Any other may answer from what it knows."""
        return bool(self._sources.written([Origin.RESULT])) or self.has_prices or self._speaks_for_a_business

    @property
    def _speaks_for_a_business(self) -> bool:
        """Whether the instructions open on a salon or the like. With the user's figures, it may be a sum."""
        opening = self._sources.written([Origin.INSTRUCTIONS])[0][:_OPENING].lower()
        return bool(_BUSINESS.re.search(opening)) and not self.user_gave_an_amount

    @cached_property
    def _read_once(self) -> list[SourceAmounts]:
        """The instructions, and the sources that are too long to be searched on every turn."""
        large = [each for each in self._sources.written([Origin.KNOWN_TEXT, Origin.RESULT]) if len(each) > MAX_VERBATIM]
        return [*map(AMOUNTS.of, (*self._sources.written([Origin.INSTRUCTIONS]), *large))]

    @cached_property
    def _latest_results(self) -> str:
        texts, room = [], MAX_VERBATIM
        for text in reversed(self._sources.written([Origin.KNOWN_TEXT, Origin.RESULT])):
            if len(text) <= room:
                texts.append(text)
                room -= len(text)
        return "\n".join(reversed(texts))

    @cached_property
    def _from_user(self) -> list[Source]:
        return list(self._sources.sources([Origin.USER]))

    @cached_property
    def _messages(self) -> list[str]:
        """The last messages, the latest first."""
        return [each.text[-_MESSAGE_END:] for each in self._history[: -_MESSAGES_RECALLED - 1 : -1]]

    @cached_property
    def _asked(self) -> list[int]:
        """The counts of the person's last message, and the nights and days between the latest dates that were given."""
        counts = [each for text in self._sources.from_person[-1:] for each in counts_in(text[:_MAX_SUGGESTION])]
        for origin in (Origin.ARGUMENTS, Origin.RESULT, Origin.USER):
            for text in self._sources.written([origin])[: -LAST_MESSAGES - 1 : -1]:
                if len(text) <= _MAX_SUGGESTION and (nights := days_spanned(text)) > 1:
                    return [nights, *counts[:2], nights + 1]
        return counts

    @cached_property
    def _terms(self) -> Sequence[int]:
        """The counts of short instructions, as in "20 lessons for £890"."""
        instructions = self._sources.written([Origin.INSTRUCTIONS])[0]
        return counts_in(instructions) if len(instructions) <= _MESSAGE_END else ()

    @cached_property
    def _operands(self) -> Operands:
        return Operands(list(self._sources.each(AMOUNTS, _OPERATOR)))

    @cached_property
    def _all_operands(self) -> Operands:
        return Operands(list(self._sources.each(AMOUNTS, (*_OPERATOR, Origin.FAILURE, Origin.USER))))
