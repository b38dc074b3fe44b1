"""What a split gains, in nats, from what its rows add up to.

A *bin* is what the rows of one code add up to. Each criterion has its own kind of bin.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Protocol

from roughsql.sql.engines.base import Row

Bin = Any

LARGEST_STEP = 3.0
"""No Newton step is longer, in log odds. With 3, the gain follows the true fall in log loss even
for a few rare rows in a small group, where the plain quadratic promises far too much."""
LABELS_TO_SORT_BY = 4
"""With many labels, categories are lined up by the rate of each of the commonest few."""


class Criterion(Protocol):
    def gains(self, bins: Sequence[Bin]) -> list[float]:
        """The gain of a cut after each bin but the last; −∞ where a side would be too small."""

    def orders(self, bins: Sequence[Bin]) -> list[list[int]]:
        """Ways to line categories up, so that a good set of them is at one end."""

    def rows(self, bin_: Bin) -> float:
        """About how many rows of evidence a bin holds."""

    def gather(self, sums: Sequence[Row]) -> Bin:
        """The bin of one code, from the engine's rows for it."""


@dataclass(frozen=True)
class Newton:
    """The fall in loss from a Newton step. A bin is (gradient, curvature) or (those, rows).

    A row's curvature is at most a quarter of `unit`, which is also that of a row with a number.
    """

    unit: float
    ridge: float
    dispersion: float = 1.0
    """The loss that makes one nat: 1 for classes, and a quarter of the variance for a number."""
    fewest: float = 0.0
    """The least that a side's third sum may be."""

    def gains(self, bins: Sequence[Bin]) -> list[float]:
        g, h, *rows = (list(accumulate(sums)) for sums in zip(*bins, strict=True))
        whole = h.pop() or 1
        mean, ridge = g.pop() / whole, self.ridge * self.unit
        scale = 0.5 / (self.unit * self.dispersion)
        gains = [
            scale * (d := abs(a - b * mean)) * d / (b - b * b / whole + ridge + d / LARGEST_STEP)
            for a, b in zip(g, h, strict=True)
        ]
        return _large_enough(gains, rows[0], self.fewest) if self.fewest else gains

    def apart(self, bins: Sequence[Bin]) -> float:
        """The gain of parting all the bins, with no ridge."""
        whole = sum(g for g, *_ in bins) ** 2 / sum(h for _, h, *_ in bins)
        return float(sum(g * g / h for g, h, *_ in bins) - whole) / (
            2 * self.unit * self.dispersion
        )

    def orders(self, bins: Sequence[Bin]) -> list[list[int]]:
        mean = sum(bin_[0] for bin_ in bins) / (sum(bin_[1] for bin_ in bins) or 1)
        steps = [(bin_[0] - bin_[1] * mean) / (bin_[1] + self.unit) for bin_ in bins]
        return [sorted(range(len(bins)), key=steps.__getitem__)]

    def rows(self, bin_: Bin) -> float:
        return float(4 * bin_[1] / self.unit)

    def gather(self, sums: Sequence[Row]) -> Bin:
        return sums[0]


class _Terms(dict[int, float]):
    """n·ln(n), remembered."""

    def __missing__(self, n: int) -> float:
        self[n] = term = n * math.log(n) if n else 0.0
        return term


class Entropy:
    """The fall in log loss from giving each side its own rates. A bin is (label, weight) pairs."""

    def __init__(
        self,
        evidence: float,
        stands_for: Sequence[float],
        fewest: float = 0.0,
        damping: float = 0.0,
    ) -> None:
        """A side must hold `fewest` rows, where a label's unit of weight `stands_for` so many.

        A side with `damping` units of weight keeps half of its gain, as it will once its rates
        are shrunk. Without that, a few lucky rows at the end of a column outbid a real effect.
        """
        self.damping = damping
        self.evidence, self.stands_for, self.fewest = evidence, stands_for, fewest
        self._terms = _Terms()

    def gains(self, bins: Sequence[Bin]) -> list[float]:
        """Moves the bins to the left one by one, and updates only the labels that each holds."""
        term, right = self._terms, _pooled(bins)
        left = dict.fromkeys(right, 0)
        size, moved, change, gains = sum(right.values()), 0, 0.0, []
        for bin_ in bins[:-1]:
            for label, weight in bin_:
                a, b = left[label], right[label]
                left[label], right[label] = a + weight, b - weight
                change += term[a + weight] - term[a] + term[b - weight] - term[b]
                moved += weight
            fall = change + term[size] - term[moved] - term[size - moved]
            side = moved * (size - moved) / size
            gains.append(fall * self.evidence * side / (side + self.damping or 1))
        if not self.fewest:
            return gains
        rows = accumulate(sum(self.stands_for[y] * weight for y, weight in b) for b in bins)
        return _large_enough(gains, list(rows), self.fewest)

    def orders(self, bins: Sequence[Bin]) -> list[list[int]]:
        whole, counts = _pooled(bins), [dict(bin_) for bin_ in bins]
        size, sizes = sum(whole.values()), [sum(own.values()) for own in counts]
        labels = sorted(whole, key=lambda label: (-whole[label], label))
        prior, orders = 1 / self.evidence, []
        for label in labels[: 1 if len(labels) == 2 else LABELS_TO_SORT_BY]:
            usual = prior * whole[label] / size
            rates = [
                (c.get(label, 0) + usual) / (n + prior) for c, n in zip(counts, sizes, strict=True)
            ]
            orders.append(sorted(range(len(bins)), key=rates.__getitem__))
        if len(labels) > LABELS_TO_SORT_BY:  # Those peel off one label at a time. This halves them.
            votes = [max(own, key=own.__getitem__) for own in counts]
            orders.append(sorted(range(len(bins)), key=votes.__getitem__))
        return orders

    def rows(self, bin_: Bin) -> float:
        return float(sum(weight for _, weight in bin_) * self.evidence)

    def gather(self, sums: Sequence[Row]) -> Bin:
        return sums


def _pooled(bins: Sequence[Bin]) -> dict[int, int]:
    whole: dict[int, int] = {}
    for bin_ in bins:
        for label, weight in bin_:
            whole[label] = whole.get(label, 0) + weight
    return whole


def _large_enough(gains: list[float], rows: Sequence[float], fewest: float) -> list[float]:
    """`rows` are cumulative, and end with those of all bins."""
    most = rows[-1] - fewest
    return [g if fewest <= n <= most else -math.inf for g, n in zip(gains, rows, strict=False)]
