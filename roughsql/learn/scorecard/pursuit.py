"""What each of a round's candidates still gains once others have been taken.

Splits of different columns often say the same. Taking them all at their own step would overshoot,
and would let in columns that add nothing. So they are taken one at a time, as in matching pursuit.
"""

from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from roughsql.learn.criteria import LARGEST_STEP

LIGHT, HEAVY = 1, 2
"""A row's two bits for a candidate: on which side it is. They are 0 outside the concept."""


class Granule(NamedTuple):
    """Rows that every candidate of one output treats alike."""

    pattern: int
    gradient: float
    curvature: float


class Pursuit:
    """A candidate is a *contrast*: 1 − share on its lighter side and −share on the other, where
    `share` is the lighter side's part of the curvature. So it leaves its concept's mean alone."""

    def __init__(self, granules: Sequence[Granule], candidates: int, ridge: float) -> None:
        self.ridge, self.shares = ridge, list[float]()
        self._contrasts: list[list[float]] = []
        self._curvatures = [granule.curvature for granule in granules]
        for place in range(candidates):
            sides = [granule.pattern >> 2 * place & 3 for granule in granules]
            sums = [0.0, 0.0, 0.0]
            for side, curvature in zip(sides, self._curvatures, strict=True):
                sums[side] += curvature
            self.shares.append(share := sums[LIGHT] / (sums[LIGHT] + sums[HEAVY] or 1.0))
            self._contrasts.append([*map((0.0, 1 - share, -share).__getitem__, sides)])
        gradients = [granule.gradient for granule in granules]
        self.gradients = [_dot(gradients, contrast) for contrast in self._contrasts]
        self._own = [_dot(self._weighted(x), x) for x in self._contrasts]

    def step(self, candidate: int) -> float:
        return newton_step(self.gradients[candidate], self._own[candidate], self.ridge)

    def fall(self, candidate: int) -> float:
        """In the loss, by a whole step."""
        return self.step(candidate) * self.gradients[candidate] / 2

    def take(self, candidate: int) -> None:
        step, weighted = self.step(candidate), self._weighted(self._contrasts[candidate])
        for other, contrast in enumerate(self._contrasts):
            self.gradients[other] -= step * _dot(weighted, contrast)

    def _weighted(self, contrast: Sequence[float]) -> list[float]:
        return list(map(mul, self._curvatures, contrast))


def newton_step(gradient: float, curvature: float, ridge: float) -> float:
    return gradient / (curvature + ridge + abs(gradient) / LARGEST_STEP)


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return sum(map(mul, one, other), 0.0)
