"""The decision as learners see it, and how the sample's rows relate to the table's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sqlglot import exp

from roughsql.constants import USUAL_SHARE, WIDEST, WILD
from roughsql.errors import InputError
from roughsql.models.metrics.predictions import Prediction
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query, Term
from roughsql.table.decision_table import DecisionTable

MOST_SPREADS, LARGEST = 1e14, 1e140
"""Beyond the first a mean in fixed point would overflow, and beyond the second a sum of squares."""


@dataclass(frozen=True)
class Outcome:
    labels: int
    """0 for a number."""
    focus: int | None
    """The label that rates speak of."""
    efficiency: float
    """The independent rows that a unit of the sample's weight is worth."""
    unit: int
    """Sums are whole numbers, so that no order of rows changes them. An effective row is worth so
    many parts, which keeps every sum within a BIGINT."""
    stands_for: tuple[float, ...]
    """The table's rows that a unit of the sample's weight stands for: by label, or one for all."""
    center: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, table: DecisionTable, sample: DecisionTable, focus: int | None) -> Self:
        efficiency = sample.efficiency
        unit = 1 << min(24, 56 - math.ceil(math.log2(sample.rows * efficiency + 1)))
        if not table.numeric:
            pairs = zip(table.labels, sample.labels, strict=True)
            scales = tuple(
                table.scale * max(whole.rows, 1) / max(part.rows, 1) for whole, part in pairs
            )
            return cls(len(table.labels), focus, efficiency, unit, scales)
        center = _quantile(sample, q.col("y"), 0.5, spare=0)
        distance = exp.Abs(this=q.col("y") - q.lit(center))
        beyond = round(2 / sample.weighting_efficiency)  # Two mistyped values can't set the spread.
        apart = q.case((distance > 0, distance))
        usual = _quantile(sample, apart, USUAL_SHARE, spare=beyond)
        spread = min(usual, WIDEST * _quantile(sample, apart, 0.5, spare=0))
        if max(spread, abs(center)) > LARGEST / MOST_SPREADS:
            raise InputError(
                f"The values of {table.decision!r} are too large to square. Divide them."
            )
        scale = table.scale * table.rows / sample.rows
        return cls(0, None, efficiency, unit, (scale,), center, spread or 1.0)

    @property
    def numeric(self) -> bool:
        return not self.labels

    @property
    def limits(self) -> tuple[float, float]:
        """A number outside these is wild."""
        return self.center - WILD * self.spread, self.center + WILD * self.spread

    def clipped(self) -> Expr:
        """The number `y`, with wild values moved close to the limits, but still in their order."""
        y, (low, high), spread = q.col("y"), self.limits, self.spread

        def further(beyond: Expr) -> Expr:
            spreads = q.clamped(exp.Paren(this=beyond) / q.lit(spread), 0.0, 10**WILD)
            return exp.Ln(this=spreads + 1) * q.lit(spread / WILD / math.log(10))

        bottom, top = q.lit(low), q.lit(high)
        return q.case(
            (y < bottom, bottom - further(bottom - y)), (y > top, top + further(y - top)), default=y
        )

    def scaled(self) -> Expr:
        """The clipped number in spreads from the median."""
        return exp.Paren(this=self.clipped() - q.lit(self.center)) / q.lit(self.spread)

    def real(self) -> Expr:
        """The number `y` less the median. Only one whose square could overflow is cut off."""
        return q.clamped(q.add([q.col("y"), q.lit(-self.center)]), -self._reach, self._reach)

    def prediction(
        self, fold: int, predicted: tuple[float, ...], actual: float, units: int
    ) -> Prediction:
        """For so many units of the sample's weight."""
        if self.numeric:
            actual = min(max(actual, self.center - self._reach), self.center + self._reach)
        return Prediction(fold, predicted, actual, self.weight(actual, units))

    @property
    def _reach(self) -> float:
        return min(MOST_SPREADS * self.spread, LARGEST)

    @property
    def rows_in(self) -> list[float]:
        """The independent rows of the sample in one row of the table: by label, or one for all."""
        return [self.efficiency / rows for rows in self.stands_for]

    def summed(self, number: Term) -> Expr:
        """What a row adds to a sum of this number, in `unit`s."""
        return q.fixed(q.product([q.col("w"), q.lit(self.efficiency * self.unit), number]))

    def chances(self, odds: Sequence[float]) -> tuple[float, ...]:
        """Each label's probability in the table, from its odds in the sample, where rare labels
        were drawn more often than common ones."""
        scaled = [x * rows for x, rows in zip(odds, self.stands_for, strict=True)]
        whole = sum(scaled)
        return tuple(part / whole for part in scaled)

    def weight(self, actual: float, units: int) -> float:
        """The rows of the table that `units` of the sample's weight with this outcome stand for."""
        return units * self.stands_for[0 if self.numeric else int(actual)]


def _quantile(sample: DecisionTable, number: Expr, share: float, spare: int) -> float:
    """The least value that `share` of the weight reaches, or if sooner all but `spare` units."""
    v, w = q.col("v"), q.col("w")
    values: Query = q.select([q.named(number, "v"), w], sample.relation)
    values = q.grouped([v], [q.named(q.total(w), "w")], values, where=q.not_null(v))
    sums = [
        q.named(q.over(exp.Sum(this=w), order=[v]), "passed"),
        q.named(q.over(exp.Sum(this=w)), "whole"),
    ]
    passed, whole = q.col("passed"), q.col("whole")
    reached = q.any_of([passed >= whole * q.lit(share), passed >= whole - spare])
    found = q.select([q.minimum(v)], q.select([v, *sums], values), where=reached)
    return float(sample.engine.fetch(found)[0][0] or 0.0)
