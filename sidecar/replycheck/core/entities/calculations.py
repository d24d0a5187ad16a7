"""Whether an amount may be the result of a calculation of several steps that the writer does not show.

Enough steps give any amount. So the amounts around the target stand in for wrong ones, and a calculation may be made
to count only if few of those decoys come from one as short.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, product, starmap
from operator import add, mul
from typing import NamedTuple

from replycheck.core.entities.arithmetic import WHOLE, rounding_slack

_DECOYS = 20
_STEPS = [step * 10**power for power in range(14) for step in (1, 5)]
_MAX_MULTIPLES = 60  # Sums are made of so many, which bounds the time that a search takes.

# Each calculation is one of some sorted results, times a factor, plus a term.
_Calculations = tuple[Sequence[float], Sequence[tuple[float, float]]]


class Inputs(NamedTuple):
    """What a calculation may use, the likeliest first."""

    prices: tuple[int, ...]
    counts: tuple[int, ...]
    percents: tuple[int, ...]
    factors: tuple[float, ...]  # These are no counts: a rate of overtime, or the days of a year.


def _plus_or_minus(terms: Iterable[float]) -> list[tuple[float, float]]:
    return [each for term in terms for each in ((1, term), (1, -term), (-1, term))]


def _by_length(inputs: Inputs) -> Iterator[_Calculations]:
    """The calculations, from the shortest to the longest."""
    prices, counts, percents, factors = inputs
    # Counts multiply, as when two people stay for three nights.
    counts = tuple(dict.fromkeys([*counts, *starmap(mul, combinations(counts[:3], 2))]))
    rates = [rate / WHOLE for each in percents if 0 < each < WHOLE for rate in (each, WHOLE - each, WHOLE + each)]
    scaled = [(each, 0) for each in (*counts, *rates, *factors, *(1 / each for each in (*counts, *factors)))]
    given = sorted(prices)
    yield given, [(1, 0)]
    yield given, scaled
    yield given, _plus_or_minus(prices)
    multiples = [*dict.fromkeys(starmap(mul, product((1, *counts), prices)))]
    lines = sorted({*multiples, *starmap(mul, product(prices, rates))})
    yield lines, _plus_or_minus(prices)
    yield lines, _plus_or_minus(multiples)
    yield sorted({*lines, *(abs(one - other) for one, other in combinations(prices, 2))}), scaled
    sums = sorted(set(starmap(add, combinations(multiples[:_MAX_MULTIPLES], 2))))
    yield sums, scaled
    yield sums, _plus_or_minus(lines)
    yield sums, [(rate, rate * each) for rate in rates for each in multiples[:_MAX_MULTIPLES]]
    yield sums, [(1, one + other) for one, other in combinations(prices, 2)]


def _give(calculations: _Calculations, target: int, slack: float) -> bool:
    results, last_steps = calculations
    for factor, term in last_steps:
        wanted, reach = (target - term) / factor, slack / abs(factor)
        if (place := bisect_left(results, wanted - reach)) < len(results) and results[place] <= wanted + reach:
            return True
    return False


def _decoys(target: int, slack: float) -> list[int]:
    """The amounts around the target that are as round as it is. Those of an exact amount keep its cents."""
    step = max((each for each in _STEPS if not target % each and 10 * each <= target), default=1)
    step = max(step, 100 if slack < 1 else round(2 * slack))
    below = min(_DECOYS // 2, (target - 1) // step)
    return [target + step * each for each in range(-below, _DECOYS - below + 1) if each]


@lru_cache(maxsize=64)  # A bubble is searched again up to the end of each doubted sentence.
def is_calculated(target: int, inputs: Inputs, *, is_estimate: bool, max_chance: float) -> bool:
    """Whether a calculation gives the target, and ones as short give at most `max_chance` of the decoys."""
    slack = rounding_slack(target) if is_estimate else 0.99
    tried = []
    for calculations in _by_length(inputs):
        tried.append(calculations)
        if _give(calculations, target, slack):
            hits = 0
            for decoy in _decoys(target, slack) if max_chance < 1 else ():
                if (hits := hits + any(_give(each, decoy, slack) for each in tried)) > max_chance * _DECOYS:
                    return False
            return True
    return False
