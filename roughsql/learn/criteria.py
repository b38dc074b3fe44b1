"""What a split gains, in nats, from what the rows on each side of it add up to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Protocol

from roughsql.constants import LABELS_TO_SORT_BY, LARGEST_STEP

Sums = Any
"""What some rows add up to. Each criterion has its own kind."""


class Criterion(Protocol):
    @property
    def dispersion(self) -> float:
        """The loss that makes one nat: 1 for labels, and the variance for a number."""

    @property
    def charges_cuts(self) -> bool:
        """Whether the choice of a cut is charged, as that of categories always is. It need not be
        where each split pays a price afterwards."""

    def gains(self, bins: Sequence[Sums]) -> list[float]:
        """The gain of a cut after each bin but the last."""

    def orders(self, bins: Sequence[Sums]) -> list[list[int]]:
        """Ways to line categories up, so that a good set of them is at one end."""


@dataclass(frozen=True)
class Newton:
    """The reduction in loss by a Newton step. Sums begin with the gradient and the curvature."""

    unit: float
    ridge: float
    dispersion: float = 1.0
    charges_cuts: bool = False

    def gains(self, bins: Sequence[Sums]) -> list[float]:
        g, h = list(accumulate([x[0] for x in bins])), list(accumulate([x[1] for x in bins]))
        whole = h.pop() or 1
        mean, ridge = g.pop() / whole, self.ridge * self.unit
        scale = 0.5 / (self.unit * self.dispersion)
        return [
            scale * (d := abs(a - b * mean)) * d / (b - b * b / whole + ridge + d / LARGEST_STEP)
            for a, b in zip(g, h, strict=True)
        ]

    def orders(self, bins: Sequence[Sums]) -> list[list[int]]:
        mean = sum(x[0] for x in bins) / (sum(x[1] for x in bins) or 1)
        steps = [(x[0] - x[1] * mean) / (x[1] + self.unit) for x in bins]
        return [sorted(range(len(bins)), key=steps.__getitem__)]


class _Terms(dict[int, float]):
    """n·ln(n), remembered."""

    def __missing__(self, n: int) -> float:
        self[n] = term = n * math.log(n) if n else 0.0
        return term


class Entropy:
    """The reduction in log loss when each side gets its own rates. Sums are (label, weight)."""

    dispersion, charges_cuts = 1.0, False

    def __init__(self, efficiency: float, damping: float = 0.0) -> None:
        """A side with `damping` units of weight keeps half of its gain, as it will once its rates
        are shrunk. Without that, a few lucky rows at the end of a column outbid a real effect."""
        self.efficiency, self.damping, self._terms = efficiency, damping, _Terms()

    def gains(self, bins: Sequence[Sums]) -> list[float]:
        """Moves the bins to the left one by one, and updates only the labels that each holds."""
        term, right = self._terms, by_label(bins)
        left = dict.fromkeys(right, 0)
        size, moved, change, gains = sum(right.values()), 0, 0.0, []
        for sums in bins[:-1]:
            for label, weight in sums:
                a, b = left[label], right[label]
                left[label], right[label] = a + weight, b - weight
                change += term[a + weight] - term[a] + term[b - weight] - term[b]
                moved += weight
            gain = change + term[size] - term[moved] - term[size - moved]
            side = moved * (size - moved) / size
            gains.append(gain * self.efficiency * side / (side + self.damping or 1))
        return gains

    def orders(self, bins: Sequence[Sums]) -> list[list[int]]:
        whole, counts = by_label(bins), [dict(sums) for sums in bins]
        size, sizes = sum(whole.values()), [sum(own.values()) for own in counts]
        labels = sorted(whole, key=lambda label: (-whole[label], label))
        prior, orders = 1 / self.efficiency, []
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


def by_label(bins: Sequence[Sums]) -> dict[int, int]:
    whole: dict[int, int] = {}
    for sums in bins:
        for label, weight in sums:
            whole[label] = whole.get(label, 0) + weight
    return whole


def added(bins: Sequence[Sums]) -> Sums:
    """Of sums that are plain tuples."""
    return tuple(map(sum, zip(*bins, strict=True)))


def entropy(counts: Sequence[float]) -> float:
    """In nats, of all the rows together."""
    rows = sum(counts)
    return sum(n * math.log(rows / n) for n in counts if n > 0)
