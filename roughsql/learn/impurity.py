"""What some rows add up to, and what follows from that, for labels and for a number."""

import math
from collections.abc import Sequence
from typing import Any, Protocol

from roughsql.learn.criteria import Criterion, Entropy, Newton
from roughsql.learn.means import Moments
from roughsql.learn.outcome import Outcome, fixed
from roughsql.models.metrics.quality import LEAST_PROBABILITY
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Row
from roughsql.sql.syntax import Expr

DAMPING = 5.0
"""Over the labels' Gini impurity, the rows at which a side keeps half of its gain: 10 at even
odds, and 53 for a rate of 5%."""
UNIT = 2**20
"""Numbers are summed in these parts of 1."""

Sums = Sequence[Row]
Estimate = Any
"""What a node predicts: each label's rate, or a scaled mean."""


class Impurity(Protocol):
    """Rows are grouped `by` some columns, and `sums` added."""

    by: tuple[str, ...]
    sums: dict[str, Expr]

    def criterion(self, sums: Sums) -> Criterion | None:
        """None for rows that have nothing left to explain."""

    def nats(self, sums: Sums, root: Sums) -> float:
        """What a nat of these rows' criterion is worth in the root's."""

    def estimate(self, sums: Sums, above: Estimate | None, shrinkage: float) -> Estimate:
        """From these rows, and `shrinkage` more that are as the node `above` expects."""

    def loss(self, held_out: Sums, estimate: Estimate, root: Sums) -> float:
        """In nats, up to a constant."""

    def predict(self, estimate: Estimate) -> tuple[float, ...]:
        """Each label's probability in the table, or the number."""


def impurity_for(outcome: Outcome, fewest: float = 0) -> Impurity:
    """Each side of a split must have `fewest` rows of the table."""
    return (Variance if outcome.numeric else LabelEntropy)(outcome, fewest)


class LabelEntropy:
    """Rows are (label, weight)."""

    by: tuple[str, ...] = ("y",)

    def __init__(self, outcome: Outcome, fewest: float) -> None:
        self.outcome = outcome
        self.sums: dict[str, Expr] = {"weight": q.col("w")}
        self._entropy = Entropy(
            outcome.evidence, outcome.stands_for, fewest, DAMPING / outcome.gini / outcome.evidence
        )

    def criterion(self, sums: Sums) -> Criterion | None:
        return self._entropy if len(sums) > 1 else None

    def nats(self, sums: Sums, root: Sums) -> float:
        return 1.0

    def estimate(self, sums: Sums, above: Estimate | None, shrinkage: float) -> Estimate:
        labels = self.outcome.labels
        prior = (shrinkage if above else 1.0) / self.outcome.evidence
        rows = sum(weight for _, weight in sums) + prior
        rates = [rate * prior / rows for rate in above or [1 / labels] * labels]
        for label, weight in sums:
            rates[label] += weight / rows
        return rates

    def loss(self, held_out: Sums, estimate: Estimate, root: Sums) -> float:
        losses = (w * -math.log(max(estimate[y], LEAST_PROBABILITY)) for y, w in held_out)
        return float(sum(losses) * self.outcome.evidence)

    def predict(self, estimate: Estimate) -> tuple[float, ...]:
        return self.outcome.chances(estimate)


class Variance:
    """The one row is a quarter of (Σy, Σ1, Σy²), as `Newton` expects of a number."""

    by: tuple[str, ...] = ()

    def __init__(self, outcome: Outcome, fewest: float) -> None:
        self.outcome, y = outcome, outcome.scaled()
        weight = q.col("w") * q.lit(outcome.evidence * UNIT / 4)
        self.sums = {"g": fixed(weight * y), "h": fixed(weight) + 1, "gg": fixed(weight * y * y)}
        self._fewest = fewest / outcome.stands_for[0] * outcome.evidence * UNIT / 4

    def criterion(self, sums: Sums) -> Criterion | None:
        variance = self._variance(sums)
        return Squares(UNIT, 0.25, variance / 4, self._fewest) if variance > 16 / UNIT else None

    def nats(self, sums: Sums, root: Sums) -> float:
        return self._variance(sums) / self._variance(root)

    def estimate(self, sums: Sums, above: Estimate | None, shrinkage: float) -> Estimate:
        [(g, h, gg)] = sums or [(0, 1, 0)]
        prior = 0.0 if above is None else shrinkage * UNIT / 4
        shrunk = (g + prior * (above or 0.0)) / (h + prior)
        return shrunk + Moments.of(h, g, gg, 4 / UNIT).less(shrunk).correction

    def loss(self, held_out: Sums, estimate: Estimate, root: Sums) -> float:
        squares = sum(gg - 2 * estimate * g + estimate**2 * h for g, h, gg in held_out)
        return float(4 * squares / UNIT / (2 * max(self._variance(root), 1 / UNIT)))

    def predict(self, estimate: Estimate) -> tuple[float, ...]:
        return (self.outcome.center + self.outcome.spread * estimate,)

    def _variance(self, sums: Sums) -> float:
        return float(sum(gg / h - (g / h) ** 2 for g, h, gg in sums))


class Squares(Newton):
    """`Newton` on (Σy, Σ1, Σy²), where Σ1 also counts the rows."""

    def gather(self, sums: Sequence[Row]) -> Row:
        [(g, h, _)] = sums
        return (g, h, h) if self.fewest else (g, h)
