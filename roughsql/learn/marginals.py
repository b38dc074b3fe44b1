"""What each column says about the outcome on its own."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

from roughsql.learn.axes import Axis
from roughsql.learn.binned import Binned
from roughsql.learn.criteria import Bin, Criterion, Newton
from roughsql.learn.impurity import Impurity, impurity_for
from roughsql.learn.splits import best_split
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Query

GIVEN_AWAY = 0.8
"""A column gives a label away if, alone, it removes this share of the doubt about that label,
with two standard errors to spare: in a hundred rows, a merely strong column may well seem to."""
MAJOR_LABEL, FEWEST_ROWS = 0.3, 15
"""The label must hold this share of all the doubt, and this many rows."""
NUMBER_GIVEN_AWAY = 0.95
"""The R² from one column's bins that only the outcome itself, or a formula of it, reaches."""


@dataclass(frozen=True)
class Marginals:
    binned: Binned
    impurity: Impurity
    rows: Query
    """`id` and the impurity's columns."""
    criterion: Criterion | None
    """None if the outcome doesn't vary."""
    codes: Sequence[int]
    bins: Sequence[Bin]

    @classmethod
    def of(cls, binned: Binned, folds: Collection[int] | None = None) -> Self:
        """Of the rows in these folds, or all."""
        impurity = impurity_for(binned.outcome)
        by, sums = q.cols(impurity.by), [*map(q.total, q.cols(impurity.sums))]
        rows = q.select(
            [q.col("id"), *by, *(q.named(part, name) for name, part in impurity.sums.items())],
            binned.table.relation,
            where=None if folds is None else q.col("fold").isin(*sorted(folds)),
        )
        criterion = impurity.criterion(sorted(binned.engine.fetch(q.grouped(by, sums, rows))))
        every_cell = binned.cells_of(binned.table.columns)
        by_code = defaultdict(list)
        for code, *rest in sorted(
            binned.engine.fetch(q.grouped([q.col("code"), *by], sums, rows, every_cell))
        ):
            by_code[code].append(tuple(rest))
        bins = [criterion.gather(own) for own in by_code.values()] if criterion else []
        return cls(binned, impurity, rows, criterion, list(by_code) if criterion else [], bins)

    def along(self, axis: Axis) -> tuple[Sequence[int], Sequence[Bin]]:
        own = axis.among(self.codes)
        return self.codes[own], self.bins[own]

    def gain(self, column: int) -> float:
        """The nats of the column's best split."""
        axis = self.binned.axes[column]
        split = self.criterion and best_split(axis, *self.along(axis), self.criterion)
        return split.gain if split else 0.0

    def gives_away(self, column: int) -> bool:
        """Each row is predicted from the others of its code, so rare values earn nothing."""
        outcome, (_, bins) = self.binned.outcome, self.along(self.binned.axes[column])
        if self.criterion is None:
            return False
        if isinstance(self.criterion, Newton):
            sizes = [self.criterion.rows(bin_) for bin_ in bins]
            explained = 2 * self.criterion.apart(bins) - len(bins)
            return explained >= NUMBER_GIVEN_AWAY * (sum(sizes) - len(bins)) > FEWEST_ROWS
        codes = [{y: weight * outcome.evidence for y, weight in bin_} for bin_ in bins]
        labels = [sum(own.get(y, 0.0) for own in codes) for y in range(outcome.labels)]
        rows = sum(labels)
        doubt = -sum(n * math.log(n / rows) for n in labels if n)
        for y, hits in enumerate(labels):
            before = _left_out_loss(hits, rows, hits / rows) if FEWEST_ROWS <= hits < rows else 0.0
            if before >= MAJOR_LABEL * doubt:
                after = sum(
                    _left_out_loss(x.get(y, 0.0), sum(x.values()), hits / rows) for x in codes
                )
                if after + 2 * math.sqrt(before) <= (1 - GIVEN_AWAY) * before:
                    return True
        return False

    def accuracy(self, column: int) -> float | None:
        """The share of the table's rows that have the commonest label of their code."""
        outcome, (_, bins) = self.binned.outcome, self.along(self.binned.axes[column])
        if outcome.numeric:
            return None
        codes = [[outcome.weight(y, weight) for y, weight in bin_] for bin_ in bins]
        return sum(map(max, codes)) / sum(map(sum, codes))


def _left_out_loss(hits: float, rows: float, rate: float) -> float:
    """The log loss of rows that are each predicted from the others, and one row at the `rate`."""
    pairs = ((hits, rate), (rows - hits, 1 - rate))
    return -sum(n * math.log((max(n - 1, 0) + prior) / max(rows, 1)) for n, prior in pairs if n > 0)
