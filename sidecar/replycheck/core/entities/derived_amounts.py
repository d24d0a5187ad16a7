"""Whether the writer could have worked an amount out, and from what.

Each search is wider than the one before: the reply's own amounts, those of the sources and the last messages,
whatever is at all plausible, and longer calculations. Every one has a bounded number of operands.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import accumulate, chain, combinations, islice

from replycheck.core.entities.amounts import PERCENT, Amount, amounts_in
from replycheck.core.entities.arithmetic import (
    MAX_TERMS,
    adds_up,
    applies_a_factor,
    applies_a_percentage,
    combines,
    is_a_running_sum,
    is_a_share,
    is_miscopied,
    is_near,
    is_round,
    is_rounded,
    is_split,
    quotients,
    running_sums,
)
from replycheck.core.entities.calculations import Inputs, is_calculated
from replycheck.core.entities.numbers import AFTER_FIRST_DIGIT, hundredths, number_words, readings
from replycheck.core.entities.source_amounts import MAX_OPERANDS, SourceAmounts
from replycheck.core.entities.words import any_of, words
from replycheck.core.model.lazy import cached_property
from replycheck.core.text import PhraseTable, Scan
from replycheck.core.text.cache import per_text
from replycheck.core.text.lazy_regex import LazyRegex
from replycheck.core.text.shapes import SPACE

_MAX_IN_A_MESSAGE = 100
_MAX_LINES = 48
_LABEL = 30
_NEAREST = 12  # So many operands come from the bubble, and as many from the last messages.
_FEW = 12  # Among more prices than this, any sum of two is too likely by chance.
_MAX_PAIRED = 3
_VERY_FEW = 4
_MAX_COUNT = 1_000
_MAX_COUNTS = 6
_MAX_MULTIPLE = 60  # No larger count enters a long calculation.
_MAX_PERCENTS = 4
_SMALL_COUNTS = range(2, 7)
_REACH = 150
_SMALL_CHANCE, _EVEN_CHANCE = 0.15, 0.5  # A long calculation may give such a share of wrong amounts too.
_PERIODS = (7, 12, 30, 52, 365)  # They turn a price for a day, a week, a month or a year into another.

_WORD = re.compile(r"[^\W\d_]{2,}")
_SENTENCE_END = re.compile(r"\n|[.!?](?<!\b[^\W\d].)(?<!руб.)\s+(?=[^\sa-zа-я0-9])")
_SUBTRACTION = re.compile(r"[0-9]\W{1,3}[-–−]\W{1,3}[0-9][^=]{0,40}+=")
_FRACTION = re.compile(r"(?<![\w.,$€£])[0-9]{1,3}[.,][0-9]{1,4}(?= ?[^\W\d])")
_TERM = LazyRegex(rf"[0-9](?<![\w.,].){AFTER_FIRST_DIGIT}")
# It matches `3 nights`, `× 3` and `3 ×`, but no part of a date, a time or an amount, and no number of a list's item.
_COUNT = LazyRegex(
    r"[1-9](?:(?<![\w$€£₽#].)(?<![0-9][.,:/-].)[0-9]{0,2}"
    r"(?=[ -]?[×x*]|[ -](?![AaPp]\.?[Mm]\b)[^\W\d_]|(?<=[×x*:] .)(?![\w%]|[.,:/-]\d))"
    r"|(?<=[x×].)[0-9]?\b)"
)


def _listed(names: str, ending: str) -> str:
    return rf"\b{any_of(word for name in names.split() for word in words(name))}{ending}"


def any_word(names: str, ending: str = r"\b") -> LazyRegex:
    """A regex for a word of these lists of values.toml, in a text in lower case."""
    return LazyRegex(partial(_listed, names, ending))


JUST_BEFORE = r"[\W_]{0,6}\Z"
_RESULT = any_word("result")
_REMAINDER = any_word("remainder")
_PERIOD = any_word("weekly yearly")
_PER_ONE = LazyRegex(lambda: rf"\**(?:/| {any_of(words('per_one'))}\b)")
_APPROXIMATELY = any_word("approximately", JUST_BEFORE)
_BOUND = any_word("bound", JUST_BEFORE)


def sentence_around(text: str, start: int, end: int) -> tuple[str, str]:
    """What stands before and after a span in its sentence or line, in lower case. The second has its last sign."""
    before = _SENTENCE_END.split(text[max(0, start - _REACH) : start].rpartition("\n")[2] + "X")[-1][:-1]
    return before.lower(), text[end : sentence_end(text, end)].lower()


def sentence_end(text: str, position: int) -> int:
    """Where the sentence or line ends, or the reach of a search does. That may lie past the text's end."""
    stop = _SENTENCE_END.search(text, position, position + _REACH)
    return stop.start() + 1 if stop else position + _REACH


@cache
def _counting_words() -> tuple[dict[str, int], PhraseTable]:
    counts = {word: count for word, count in number_words().items() if count > 1}
    for name, count in (("twofold", 2), ("weekly", 7), ("yearly", 12)):
        counts |= dict.fromkeys(words(name), count)
    cues = PhraseTable()
    for word in counts:
        cues.add_cue(word, 0)
    return counts, cues


def _plain_spaces(text: str) -> str:
    return text.replace("\xa0", " ").replace("\u202f", " ")


@per_text(bytes_per_character=5)
def counts_in(text: str) -> tuple[int, ...]:
    counts, cues = _counting_words()
    found = (_WORD.match(text, start) for start in cues.cue_starts(Scan(text)))
    spelled = (counts.get(word[0].lower(), 0) for word in found if word)
    return tuple(
        count for count in dict.fromkeys(chain(map(int, _COUNT.re.findall(_plain_spaces(text))), spelled)) if count > 1
    )


@per_text(bytes_per_character=30)
def message_amounts_in(text: str) -> tuple[Amount, ...]:
    return tuple(amounts_in(Scan(text), _MAX_IN_A_MESSAGE))


def _first(rows: Iterable[Iterable[int]], limit: int) -> list[int]:
    """The first distinct values of the rows."""
    return [*dict.fromkeys(islice(chain.from_iterable(rows), 4 * limit))][:limit]


class Operands:
    """What the sources give to work from. They come in the order of their likely use."""

    def __init__(self, sources: Sequence[SourceAmounts]) -> None:
        self._sources = sources
        self.prices = _first((each.prices for each in sources), 2 * MAX_OPERANDS)
        self.totals = _first((each.totals for each in sources), MAX_OPERANDS)
        self.terms = {*self.prices, *self.totals}

    @cached_property
    def runs(self) -> set[int]:
        return {*self.totals, *_first((each.runs for each in self._sources), MAX_OPERANDS)}

    @cached_property
    def pairs(self) -> set[int]:
        """The sums of one key's prices in two late results, such as the fares out and back."""
        results = [each.by_key for each in self._sources if each.by_key][:_MAX_PAIRED]
        return {
            price + other
            for one, two in combinations(results, 2)
            for key in one.keys() & two.keys()
            if len(one[key]) * len(two[key]) <= 2 * _FEW
            for price in one[key]
            for other in two[key]
        }

    @cached_property
    def unit_prices(self) -> list[int]:
        return _first((each.unit_prices for each in self._sources), _FEW)

    @cached_property
    def percents(self) -> list[int]:
        return _first((each.percents for each in self._sources), _MAX_PERCENTS)

    @cached_property
    def counts(self) -> list[int]:
        return _first((each.counts for each in self._sources), _MAX_COUNTS)

    @cached_property
    def factors(self) -> list[float]:
        return [*islice(chain.from_iterable(each.factors for each in self._sources), _FEW)]

    @cached_property
    def listed(self) -> list[int]:
        """The prices of a price list, of which a customer may take several."""
        return _first((each.prices for each in self._sources if not each.by_key), 2 * _FEW)

    @property
    def menu(self) -> list[int]:
        """The prices of a price list, if no tool has given any."""
        return [] if any(each.by_key for each in self._sources) else self.listed

    @cached_property
    def values(self) -> list[int]:
        """Whatever may be a sum of money, labelled as a price or not."""
        rows = (islice(each.units.items(), MAX_OPERANDS) for each in self._sources)
        return _first(((value for value, units in row if units.strip("%?")) for row in rows), _FEW + 1)

    @cached_property
    def is_whole(self) -> bool:
        return len(self.prices) < 2 * MAX_OPERANDS and all(each.is_whole for each in self._sources)


class Derivation:
    """The search for one amount of a text. `sound` has the text's amounts that may be used, and `said` the messages."""

    def __init__(self, text: str, amount: Amount, sound: Sequence[Amount], said: Sequence[str]) -> None:
        self._text, self._amount, self._target, self._said = text, amount, amount.values[0], said
        index = bisect_left(sound, amount)
        self._before = sound[max(0, index - _MAX_LINES) : index]
        near = sound[max(0, index - _NEAREST) : index + _NEAREST // 2]
        self._row = [each.values[0] for each in near if each.unit != PERCENT]
        self._row_percents = [each.values[0] for each in near if each.unit == PERCENT]

    def is_a_plain_sum(self) -> bool:
        """Whether it is a sum or a difference of the text's own amounts."""
        row = self._row
        return self._amount.unit != PERCENT and (
            combines(self._target, row, set(row)) or is_a_running_sum(self._target, row)
        )

    def is_shown(self) -> bool:
        """Whether one step from the text's own amounts gives it."""
        target, row = self._target, self._row
        if self._amount.unit == PERCENT:
            return is_a_share(target, set(row[-4:]), self._row_percents)
        return bool(row) and (
            self.is_a_plain_sum()
            or self._is_what_is_left(())
            or applies_a_percentage(target, row, self._row_percents[-_MAX_PERCENTS:])
            or (
                any(not target % each and 1 < target // each < _MAX_COUNT for each in row if each)
                and not quotients(target, self._own_counts).isdisjoint(row)
            )
        )

    def other_terms(self) -> set[int]:
        """If it is a difference from an amount just before it, the prices that the other term may be."""
        if self._amount.unit == PERCENT or not self._nearest or not self._is_a_remainder:
            return set()
        return {abs(each + sign * self._target) for each in self._nearest for sign in (1, -1)} - {0, self._target}

    def follows(self, given: Operands) -> bool:
        """Whether the arithmetic that an agent commonly leaves out gives it."""
        target, row = self._target, self._row
        if self._amount.unit == PERCENT:
            prices = {*row[-2:], *self._recent[: 3 - len(row[-2:])]}
            return is_a_share(target, prices, ()) or self._is_an_estimate([*self._percents, *given.percents])
        if target in given.runs or self._adds_up_its_line():
            return True
        if not self.other_terms().isdisjoint(given.terms):
            return True
        if not self._is_a_rate and not (
            quotients(target, self._own_counts).isdisjoint(given.terms)
            and quotients(target, _SMALL_COUNTS).isdisjoint(given.unit_prices)
        ):
            return True
        near, counts = {*row, *self._recent}, self._counts
        bases = near.union(given.prices) if len(given.prices) <= _VERY_FEW else near
        if (
            not quotients(target, counts).isdisjoint(bases)
            or (len(near) <= _VERY_FEW and combines(target, near, near))
            or is_split(target, bases, counts)
            or applies_a_percentage(target, near, self._percents)
            or self._is_an_estimate([*near, *given.terms, *self._row_sums])
        ):
            return True
        if not (self._is_a_remainder or self._is_a_total):
            return False
        few = near | {*given.prices, *given.totals} if len(given.prices) <= _FEW else near
        multiples = {price * count for price in bases for count in counts}
        works_out = combines if self._is_a_remainder else adds_up
        return (
            works_out(target, few, few)
            or any(works_out(each, near, near) for each in quotients(target, counts))
            or not quotients(target, [*counts, *given.counts]).isdisjoint([*few, *given.totals])
            or works_out(target, multiples, bases)
            or is_a_running_sum(target, self._recent)
            or self._adds_up_like_lines()
            or target in given.pairs
            or (self._is_a_remainder and combines(target, given.totals[:_VERY_FEW], given.pairs))
            or (self._is_a_remainder and len(given.runs) <= 2 * _FEW and combines(target, given.runs, given.runs))
            or applies_a_percentage(
                target, {*few, *multiples, *running_sums(row[-4:])}, [*self._percents, *given.percents]
            )
        )

    def is_plausible(self, given: Operands) -> bool:
        """Whether a wider search gives it. Among many whole prices, such a search gives almost any result."""
        target, row = self._target, self._row
        if self._amount.unit == PERCENT:
            return is_a_share(target, {*row[-4:], *self._recent[:4], *given.prices[:4]}, self._percents)
        near, terms, counts = {*row, *self._recent}, given.terms | given.runs, {*self._counts, *given.counts}
        if (
            (not self._is_a_rate and not quotients(target, counts).isdisjoint(terms | near))
            or (not target % 100 and any(abs(each - target) < 100 for each in terms | near if each % 100))
            or applies_a_percentage(target, {*near, *given.prices[:_FEW]}, [*self._percents, *given.percents])
            or applies_a_factor(target, {*near, *given.prices[:_FEW]}, [*given.factors, *self._own_factors])
            or is_split(target, given.listed, self._own_counts)
            or self._is_what_is_left(self._recent)
            or self._adds_up_like_lines()
            or re.search(
                rf"= {target // 100}\b",
                self._text[max(0, self._amount.start - 2 * _REACH) : self._amount.start - 3].replace(",", ""),
            )
        ):
            return True
        if not (self._is_a_remainder or self._is_a_total):
            return not self._is_a_rate and adds_up(target, near, near)
        if len(self._before) < 2 and self._is_a_basket(given.listed, counts):
            return True
        recent = set(self._recent)
        if any(adds_up(target - part, recent, recent) for part in self._last_sums):
            return True
        if len(self._before) > 1 and adds_up(target - self._last_sums[-1], terms, terms):
            return True
        if not given.is_whole or target in running_sums(given.prices[:_FEW]):
            return True
        near |= {*self._row_sums, *(price * count for price in row for count in counts)}
        terms |= near
        if len(self._before) > 1:  # A writer who shows parts takes little more from the sources.
            return combines(target, near, terms if self._is_a_remainder else near) or adds_up(
                target, self._row_sums, terms
            )
        works_out = combines if self._is_a_remainder else adds_up
        return any(works_out(each, terms, terms) for each in quotients(target, [1, *counts]))

    def is_calculated(self, given: Operands, asked: Sequence[int], terms: Sequence[int]) -> bool:
        """Whether a longer calculation from a few prices gives it.

        `asked` has the counts of the person's request, and `terms` those of the instructions.
        """
        target, is_estimate = self._target, self._is_said_to_be_rounded or self._is_a_bound
        is_periodic = self._is_a_rate or bool(_PERIOD.re.search(self._wording))
        is_a_result = self._is_a_total or self._is_a_remainder or (is_estimate and is_periodic)
        is_a_result = is_a_result or (bool(self._row_percents) and PERCENT in self.sentence[0])
        prices = given.values if len(given.values) <= _FEW else given.menu if is_a_result else ()
        if self._amount.unit == PERCENT or not prices or (not is_estimate and is_miscopied(target, prices)):
            return False
        has_new_cents = target % 100 not in {0, *(each % 100 for each in prices)}
        if is_round(target) and not is_estimate:
            if not is_a_result:
                return False
            max_chance = _EVEN_CHANCE
        elif is_a_result or has_new_cents:
            max_chance = 1
        else:
            max_chance = _EVEN_CHANCE if asked or given.counts else _SMALL_CHANCE
        if len(self._before) > 1:  # It may be the wrong total of these parts.
            max_chance = _SMALL_CHANCE
        counts = _first([self._own_counts[:3], asked, given.counts[:2], self._counts[:3], terms], _MAX_COUNTS)
        inputs = Inputs(
            tuple(_first([self._row[-_VERY_FEW:], self._recent[:_VERY_FEW], prices], 2 * _FEW)),
            tuple(each for each in counts if each <= _MAX_MULTIPLE),
            tuple(_first([self._percents, given.percents], 2)),
            (*given.factors[:2], *(_PERIODS if is_periodic and (is_estimate or has_new_cents) else ())),
        )
        return is_calculated(target, inputs, is_estimate=is_estimate, max_chance=max_chance)

    def _is_a_basket(self, prices: Sequence[int], counts: Iterable[int]) -> bool:
        """Whether it is the price of up to three things, of which one may be taken several times."""
        parts = {price * count for price in prices for count in counts}.union(map(sum, combinations(prices, 2)))
        return adds_up(self._target, prices, parts)

    def _is_what_is_left(self, wholes: Sequence[int]) -> bool:
        """Whether it is one of `wholes` or an amount before it, less the amounts just before it."""
        before = [each.values[0] for each in self._before[-MAX_TERMS:]]
        return any(
            self._target + part in wholes or self._target + part in before[:-count]
            for count, part in enumerate(self._last_sums, 1)
            if count > 1
        )

    def _adds_up_like_lines(self) -> bool:
        """Whether it is the sum of the amounts that follow the same word, such as every "Savings:" of a list."""
        sums: Counter[str] = Counter()
        for start, _, values, _, _ in self._before:
            sums["".join(_WORD.findall(self._text, max(0, start - _LABEL), start)[-1:])] += values[0]
        return self._target in sums.values()

    def _is_an_estimate(self, values: Sequence[int]) -> bool:
        if self._is_said_to_be_rounded:
            return is_rounded(self._target, values)
        return self._is_a_bound and is_near(self._target, values)

    @property
    def _is_said_to_be_rounded(self) -> bool:
        before = self.sentence[0][-30:]
        return bool(
            self._amount.is_scaled or "~" in before[-3:] or "≈" in before[-3:] or _APPROXIMATELY.re.search(before)
        )

    @property
    def _is_a_bound(self) -> bool:
        """Just after another amount, "up to" gives the end of a range, which is a price of its own."""
        if not _BOUND.re.search(self.sentence[0][-30:]):
            return False
        between = self._text[self._before[-1].end : self._amount.start] if self._before else ""
        return not _BOUND.re.match(between.lower().lstrip(f"{SPACE}*"))

    def _adds_up_its_line(self) -> bool:
        """Whether it ends a sum whose terms have no currency: `690 + 170 = $860`."""
        terms, equals, rest = self.sentence[0].rpartition("=")
        if not equals or len(rest) > _FEW:
            return False
        numbers = [hundredths(readings(each)[0]) for each in _TERM.re.findall(terms)]
        known = {each.values[0] for each in message_amounts_in(terms)}.difference(self._row)
        return not known and self._target in running_sums(numbers)

    @cached_property
    def sentence(self) -> tuple[str, str]:
        return sentence_around(self._text, self._amount.start, self._amount.end)

    @cached_property
    def _wording(self) -> str:
        """The words that say what the amount is."""
        before, after = self.sentence
        return f"{before} {after[:_LABEL]}"

    @cached_property
    def _is_a_total(self) -> bool:
        return "=" in self.sentence[0] or bool(_RESULT.re.search(self._wording))

    @cached_property
    def _is_a_remainder(self) -> bool:
        return bool(_REMAINDER.re.search(self._wording) or _SUBTRACTION.search(self.sentence[0]))

    @cached_property
    def _is_a_rate(self) -> bool:
        """Whether it is the price of one of something, and so no multiple."""
        return bool(_PER_ONE.re.match(self.sentence[1]))

    @cached_property
    def _row_sums(self) -> list[int]:
        return running_sums(self._row)

    @cached_property
    def _last_sums(self) -> list[int]:
        """The amount just before it, the sum of the last two, and so on."""
        return list(accumulate(each.values[0] for each in self._before[: -MAX_TERMS - 1 : -1]))

    @cached_property
    def _nearest(self) -> list[int]:
        return [each.values[0] for each in self._before[-3:]] or self._row[:3]

    @cached_property
    def _own_counts(self) -> list[int]:
        around = self._text[max(0, self._amount.start - 2 * _REACH) : self._amount.end + _REACH // 2]
        return _first([reversed(counts_in(around))], _MAX_COUNTS)

    @cached_property
    def _own_factors(self) -> list[float]:
        quantities = _FRACTION.findall(" ".join(self.sentence))
        return [factor for each in quantities[:_VERY_FEW] if (factor := readings(each)[-1])]

    @cached_property
    def _counts(self) -> list[int]:
        return _first(chain([self._own_counts], map(counts_in, self._said)), _MAX_COUNTS)

    @cached_property
    def _amounts_said(self) -> list[Amount]:
        return [each for text in self._said for each in message_amounts_in(text)[: -_NEAREST - 1 : -1]]

    @cached_property
    def _recent(self) -> list[int]:
        return _first([(each.values[0] for each in self._amounts_said if each.unit != PERCENT)], _NEAREST)

    @cached_property
    def _percents(self) -> list[int]:
        said = (each.values[0] for each in self._amounts_said if each.unit == PERCENT)
        return _first([reversed(self._row_percents), said], _MAX_PERCENTS)
