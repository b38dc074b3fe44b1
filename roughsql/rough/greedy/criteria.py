"""How each forward method picks its next column, and which counts it must reach."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from roughsql.rough.granules.counts import Counts
from roughsql.rough.granules.splits import Splits

EQUAL_ENTROPY = 1e-9 * math.log(2)
"""Conditional entropies within 1e-9 bits are equal, so that no engine's rounding picks a column."""


@dataclass(frozen=True)
class Goal:
    """The least counts that a set of columns must have."""

    positive: int
    votes: int

    def met_by(self, counts: Counts) -> bool:
        return counts.positive >= self.positive and counts.votes >= self.votes


@dataclass(frozen=True)
class Criterion:
    best: Callable[[Splits, int], list[int]]
    """The columns that tie for best, given the splits and the table's rows."""
    by_entropy: bool
    looks_at_pairs: bool = False

    def choose(self, splits: Splits, rows: int) -> int:
        """Ties go to fewer added granules, then to the first name."""
        return min(self.best(splits, rows), key=lambda column: (splits[column].granules, column))

    def goal(self, full: Counts, slack: int | None) -> Goal:
        """What to keep of all columns' counts. `slack` is the votes that a tolerance gives up."""
        if slack is not None:
            return Goal(0, full.votes - slack)
        return Goal(full.positive, full.votes if self.by_entropy else 0)


def gain(splits: Splits, rows: int) -> list[int]:
    """The largest fall in entropy per added granule."""
    rate = max(split.fall / split.granules for split in splits.values())
    return [c for c, s in splits.items() if s.fall >= rate * s.granules - EQUAL_ENTROPY * rows]


def entropy(splits: Splits, rows: int) -> list[int]:
    """The largest fall in entropy."""
    fall = max(split.fall for split in splits.values())
    return [c for c, split in splits.items() if split.fall >= fall - EQUAL_ENTROPY * rows]


def relative_importance(splits: Splits, rows: int) -> list[int]:
    """The most new positive rows per added granule (RSLRS, Definition 8)."""
    rates = {c: Fraction(split.positive, split.granules) for c, split in splits.items()}
    best = max(rates.values())
    return [c for c, rate in rates.items() if rate == best] if best else gain(splits, rows)


def dependency(splits: Splits, rows: int) -> list[int]:
    """The most new positive rows."""
    best = max(split.positive for split in splits.values())
    return [c for c, s in splits.items() if s.positive == best] if best else gain(splits, rows)


GAIN = Criterion(gain, by_entropy=True, looks_at_pairs=True)
ENTROPY = Criterion(entropy, by_entropy=True)
RELATIVE_IMPORTANCE = Criterion(relative_importance, by_entropy=False)
DEPENDENCY = Criterion(dependency, by_entropy=False)
