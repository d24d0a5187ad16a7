"""Whether an amount follows from others. Amounts and percentages are in hundredths.

Each step that is allowed also explains some wrong amounts by chance, so the steps are few and the operands are near.
"""

from collections.abc import Collection, Iterable, Sequence, Set
from itertools import accumulate
from operator import ne

WHOLE = 100_00  # This is 100%, in hundredths.
MAX_TERMS = 8
_MAX_ROUNDING = 0.1
_MAX_SLACK = 0.25


def running_sums(row: Sequence[int]) -> list[int]:
    """The sums of neighbouring amounts, as in the lines of a bill."""
    return [
        total
        for first in range(len(row) - 1)
        for total in accumulate(row[first + 2 : first + MAX_TERMS], initial=row[first] + row[first + 1])
    ]


def is_a_running_sum(target: int, row: Sequence[int]) -> bool:
    """Whether the target is among the `running_sums`, which mostly shows without making them."""
    totals = set(accumulate(row, initial=0))
    return not totals.isdisjoint([total + target for total in totals]) and target in running_sums(row)


def combines(target: int, left: Iterable[int], right: Set[int]) -> bool:
    """Whether the target is the sum or the difference of two different amounts, one from each side."""
    return any(each + target in right or (abs(target - each) in right and target != 2 * each) for each in left)


def adds_up(target: int, left: Iterable[int], right: Set[int]) -> bool:
    """Whether the target is the sum of two different amounts, one from each side."""
    return any(target - each in right and target != 2 * each for each in left)


def quotients(target: int, counts: Iterable[int]) -> set[int]:
    """The amounts of which the target is a multiple."""
    return {target // count for count in counts if not target % count}


def is_split(target: int, prices: Collection[int], counts: Iterable[int]) -> bool:
    """Whether the target is a price divided by a count, to the cent."""
    return any(abs(price - target * count) < count for count in counts for price in prices)


def _slack(target: int) -> float:
    """Amounts match to the cent, or to the unit if the target is stated in whole units."""
    return 50.5 if not target % 100 and target >= 10_00 else 1


def applies_a_percentage(target: int, prices: Collection[int], percents: Iterable[int]) -> bool:
    """Whether the target is a percentage of a price, or a price with one taken off, added or not yet added."""
    slack = _slack(target)
    return any(
        abs(price * factor - target) < slack
        for share in (percent / WHOLE for percent in percents)
        for factor in (share, 1 - share, 1 + share, 1 / (1 + share))
        for price in prices
    )


def applies_a_factor(target: int, prices: Collection[int], factors: Iterable[float]) -> bool:
    """Whether the target is a price multiplied or divided by a fraction, such as a rate of exchange."""
    slack = _slack(target)
    return any(
        abs(price * factor - target) < slack or abs(price / factor - target) < slack
        for factor in factors
        for price in prices
    )


def rounding_slack(target: int) -> float:
    """How far a value may be from the target, and round to it at the target's last digit that is not zero."""
    step: int = 10 ** (len(figures := str(target)) - len(figures.rstrip("0")))
    return min(step / 2, target * _MAX_ROUNDING)


def is_rounded(target: int, values: Iterable[int]) -> bool:
    slack = rounding_slack(target)
    return any(abs(value - target) <= slack for value in values)


def is_near(target: int, values: Iterable[int]) -> bool:
    """Whether the target is a fair limit to give for a value, as "under £50" is for £45."""
    return is_round(target) and any(abs(value - target) <= target * _MAX_SLACK for value in values)


def is_round(target: int) -> bool:
    """Whether it has at most two significant figures, as most prices that are made up have."""
    return len(str(target).rstrip("0")) <= 2


def is_miscopied(target: int, prices: Iterable[int]) -> bool:
    """Whether the target is a price with one digit changed, or with two neighbours swapped. 60 is no copy of 20."""
    if len((figures := str(target)).rstrip("0")) < 2:
        return False
    swapped = {f"{figures[:at]}{figures[at : at + 2][::-1]}{figures[at + 2 :]}" for at in range(len(figures) - 1)}
    others = (each for each in map(str, prices) if len(each) == len(figures))
    return any(each in swapped or sum(map(ne, each, figures)) == 1 for each in others)


def is_a_share(target: int, prices: Collection[int], percents: Sequence[int]) -> bool:
    """What one price is of another, or by how much they differ; or what other percentages add up to or leave."""
    if WHOLE - target in percents or target in running_sums(percents):
        return True
    shares = (
        WHOLE * part / whole for whole in prices if whole for other in prices for part in (other, abs(whole - other))
    )
    return any(abs(share - target) <= (50 if not target % 100 else 5) for share in shares)
