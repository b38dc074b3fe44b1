"""Takes a prediction of a number to the real mean of its rows.

Learners clip wild values and shrink small groups, which finds the right groups and the wrong means.
So each group's estimate then moves to its rows' mean, as far as those rows bear the move out.
"""

import math
from typing import NamedTuple

UNPROVEN = 2.5
"""A mean error counts once its square is so many times its variance. k wild values give about k,
however wild, so two don't count. No estimate stays over 1.6 standard errors from its rows' mean."""
FEWEST_ROWS = 3
"""Fewer rows say nothing of their variance."""


class Moments(NamedTuple):
    """Of the errors of some rows."""

    rows: float
    """Independent rows."""
    mean: float
    variance: float

    @classmethod
    def of(cls, weight: float, total: float, squares: float, evidence: float) -> "Moments":
        """From weighted sums. A unit of weight is worth `evidence` rows."""
        mean = total / weight if weight else 0.0
        return cls(weight * evidence, mean, max(squares / (weight or 1) - mean * mean, 0.0))

    def less(self, estimate: float) -> "Moments":
        return self._replace(mean=self.mean - estimate)

    @property
    def error(self) -> float:
        """The standard error of the mean."""
        return math.sqrt(self.variance / (self.rows - 1)) if self.rows >= FEWEST_ROWS else math.inf

    @property
    def correction(self) -> float:
        """What to add to the estimate: James and Stein's share of the mean error."""
        unproven = UNPROVEN * self.error**2
        return self.mean - unproven / self.mean if self.mean**2 > unproven else 0.0
