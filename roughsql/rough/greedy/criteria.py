"""How each forward method picks its next column, and which counts it must reach."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from roughsql.rough.costs import Costs
from roughsql.rough.relation import Counts, Goal, Search, Splits

EQUAL_ENTROPY = 1e-9 * math.log(2)
"""Conditional entropies within 1e-9 bits are equal, so that no engine's rounding picks a column."""


@dataclass(frozen=True)
class Criterion:
    best: Callable[[Splits, Search], list[int]]
    """The columns that tie for best."""
    by_entropy: bool
    looks_at_pairs: bool = False

    def goal(self, full: Counts, slack: int | None) -> Goal:
        """What to keep of all columns' counts. `slack` is the votes that a tolerance gives up."""
        if slack is not None:
            return Goal(0, full.votes - slack)
        return Goal(full.positive, full.votes if self.by_entropy else 0)


def gain(splits: Splits, search: Search) -> list[int]:
    """The largest reduction in entropy per added granule."""
    rate = max(split.fall / split.granules for split in splits.values())
    slack = EQUAL_ENTROPY * search.full.rows
    return [c for c, s in splits.items() if s.fall >= rate * s.granules - slack]


def entropy(splits: Splits, search: Search) -> list[int]:
    """The largest reduction in entropy."""
    fall = max(split.fall for split in splits.values())
    return [c for c, s in splits.items() if s.fall >= fall - EQUAL_ENTROPY * search.full.rows]


def relative_importance(splits: Splits, search: Search) -> list[int]:
    """The most new positive rows per added granule (RSLRS, Definition 8)."""
    rates = {c: Fraction(split.positive, split.granules) for c, split in splits.items()}
    best = max(rates.values())
    return [c for c, rate in rates.items() if rate == best] if best else gain(splits, search)


def dependency(splits: Splits, search: Search) -> list[int]:
    """The most new positive rows."""
    best = max(split.positive for split in splits.values())
    return [c for c, s in splits.items() if s.positive == best] if best else gain(splits, search)


def by_merit(merit: Callable[[int, int, Search], Fraction | float]) -> Criterion:
    """The highest `merit`, which is given a column and the positive rows that it adds."""

    def best(splits: Splits, search: Search) -> list[int]:
        merits = {column: merit(column, x.positive, search) for column, x in splits.items()}
        highest = max(merits.values())
        return [column for column in splits if merits[column] == highest]

    return Criterion(best, by_entropy=False)


def weighted_cost(costs: Costs, rho: Fraction) -> Criterion:
    """Dependency plus ρ(1 − the price scaled to 0..1). Zhao, Min and Zhu, equation 6."""
    least, span = min(costs.discounted), max(costs.full) - min(costs.discounted)

    def merit(column: int, gain: int, search: Search) -> Fraction:
        scaled = Fraction(costs.marginal(column, search.order) - least, span) if span else 0
        return Fraction(gain, search.full.rows) + rho * (1 - scaled)

    return by_merit(merit)


def gain_per_cost(costs: Costs, exponent: float) -> Criterion:
    def merit(column: int, gain: int, search: Search) -> float:
        price = costs.marginal(column, search.order) / max(*costs.full, 1)
        return float(gain / max(price, 1e-12) ** exponent)

    return by_merit(merit)


MOST_POSITIVE = by_merit(lambda column, gain, search: gain)
GAIN = Criterion(gain, by_entropy=True, looks_at_pairs=True)
ENTROPY = Criterion(entropy, by_entropy=True)
RELATIVE_IMPORTANCE = Criterion(relative_importance, by_entropy=False)
DEPENDENCY = Criterion(dependency, by_entropy=False)
