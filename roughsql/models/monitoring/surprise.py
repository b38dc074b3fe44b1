"""Whether a difference between two sets of rows is beyond chance, and whether it is large.

*Surprise* is a log likelihood ratio, in nats. Chance gives a surprise of s or more with a
probability of at most about 2·exp(-s), however few the rows (Chernoff's bound).
"""

import math
from typing import NamedTuple

FALSE_ALARMS = 0.05
"""The bound on the chance of any alert when nothing has changed. The bound is loose, and an alert
must also be large, which leaves room for design effects that are only estimates."""


class Difference(NamedTuple):
    expected: float
    observed: float
    size: float
    """In standard deviations of one row: Cohen's h for a share, and his d for a mean. A rate of the
    outcome has a scale of its own: see `RuleShift.scale`."""
    surprise: float


def least_surprise(comparisons: int) -> float:
    """What each of so many comparisons must reach (Bonferroni's correction)."""
    return math.log(2 * max(comparisons, 1) / FALSE_ALARMS)


def share_change(hits: float, rows: float, new_hits: float, new_rows: float) -> Difference:
    """The training's share was measured on few rows too, so this compares two samples."""
    if rows <= 0 or new_rows <= 0:
        return Difference(0.0, 0.0, 0.0, 0.0)
    before, after = min(hits / rows, 1.0), min(new_hits / new_rows, 1.0)
    apart = rows * _entropy(before) + new_rows * _entropy(after)
    pooled = (rows + new_rows) * _entropy((hits + new_hits) / (rows + new_rows))
    size = 2 * abs(math.asin(math.sqrt(after)) - math.asin(math.sqrt(before)))
    return Difference(before, after, size, pooled - apart)


def mean_change(
    mean: float, rows: float, new_mean: float, new_rows: float, deviation: float
) -> Difference:
    """Student's t, as a likelihood ratio on the smaller sample, where the deviation is unsure."""
    fewest = min(rows, new_rows)
    if fewest <= 1 or deviation <= 0:
        return Difference(mean, new_mean, 0.0, 0.0)
    size = abs(new_mean - mean) / deviation
    t_squared = size**2 / (1 / rows + 1 / new_rows)
    return Difference(mean, new_mean, size, (fewest - 1) / 2 * math.log1p(t_squared / (fewest - 1)))


def _entropy(share: float) -> float:
    return -sum(p * math.log(p) for p in (share, 1 - share) if p > 0)
