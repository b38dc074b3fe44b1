"""A lender's scale: whole points, of which so many double the odds against the label."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from roughsql.errors import InputError
from roughsql.models.metrics.predictions import Prediction

FEWEST_TO_DOUBLE = 10
"""Rounding to whole points then moves a bin's odds by 3.5% at most, which leaves the held-out
figures true of the rounded card."""
LARGEST = 100_000
"""Sums of such points still fit the 32 bits of an integer in SQL."""


class PointScale(NamedTuple):
    """At `score` the odds are `odds` to 1 against the label, and `doubling` more double them."""

    score: float
    odds: float
    doubling: float

    @classmethod
    def parse(cls, given: str | Sequence[float | str]) -> Self:
        """From `600,50,20`, or those three numbers."""
        is_list = isinstance(given, Iterable) and not isinstance(given, str)
        text = ",".join(map(str, given)) if is_list else str(given)
        try:
            score, odds, doubling = map(float, text.split(","))
        except ValueError:
            score = odds = doubling = math.nan
        if not (abs(score) <= LARGEST and 0 < odds < math.inf and abs(doubling) <= LARGEST):
            raise InputError(
                f"--points takes a score, its odds and the points that double them, not {text!r}."
                " 600,50,20 gives 600 at odds of 50 to 1, and 620 at 100 to 1."
            )
        if doubling < FEWEST_TO_DOUBLE:
            raise InputError(
                f"--points needs at least {FEWEST_TO_DOUBLE} points to double the odds, not"
                f" {doubling:g}. With fewer, rounding to whole points would spoil the model."
            )
        return cls(score, odds, doubling)

    @property
    def factor(self) -> float:
        """The points for one unit of log odds."""
        return self.doubling / math.log(2)

    @property
    def offset(self) -> float:
        """The score at even odds."""
        return self.score - self.factor * math.log(self.odds)

    def chance_at(self, score: float) -> float:
        """The probability of the label."""
        return (1 - math.tanh((score - self.offset) / self.factor / 2)) / 2

    def score_at(self, chance: float) -> int:
        chance = min(max(chance, 1e-15), 1 - 1e-15)
        return round(self.offset - self.factor * math.log(chance / (1 - chance)))

    def rounded(self, prediction: Prediction, label: int) -> Prediction:
        """With the chance of a whole score, so that no band of scores parts rows that tie."""
        chance = self.chance_at(self.score_at(prediction.predicted[label]))
        return prediction._replace(
            predicted=(1 - chance, chance) if label else (chance, 1 - chance)
        )
