"""Takes a prediction of a number to the real mean of its rows.

Learners clip wild values and shrink small groups, which finds the right groups and the wrong means.
So each group's estimate then moves to its rows' mean, as far as those rows bear the move out.
"""

import math
from typing import NamedTuple

from roughsql.constants import UNPROVEN


class Moments(NamedTuple):
    """Of the errors of some rows."""

    rows: float
    """Independent rows."""
    mean: float
    variance: float

    @classmethod
    def of(cls, weight: float, total: float, squares: float, efficiency: float) -> "Moments":
        """From weighted sums. A unit of weight is worth `efficiency` rows."""
        mean = total / weight if weight else 0.0
        return cls(weight * efficiency, mean, max(squares / (weight or 1) - mean * mean, 0.0))

    def less(self, estimate: float) -> "Moments":
        return self._replace(mean=self.mean - estimate)

    @property
    def error(self) -> float:
        """The standard error of the mean. Two rows say nothing of their variance."""
        return math.sqrt(self.variance / (self.rows - 1)) if self.rows >= 3 else math.inf

    @property
    def correction(self) -> float:
        """What to add to the estimate: James and Stein's share of the mean error."""
        unproven = UNPROVEN * self.error**2
        return self.mean - unproven / self.mean if self.mean**2 > unproven else 0.0
