"""What each column says about the outcome on its own."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from roughsql.learn.criteria import Criterion
from roughsql.learn.extents import Members
from roughsql.learn.histogram import ColumnBins, Histogram, histograms
from roughsql.learn.sample import Sample
from roughsql.learn.splits import best_split
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Term
from roughsql.table.leaks import gives_label_away, gives_number_away


def members_of(sample: Sample, group: Term = 0, folds: Collection[int] | None = None) -> Members:
    """The sample's rows, or those of these folds, with the sums of its loss."""
    loss, some = sample.loss, None if folds is None else q.col("fold").isin(*sorted(folds))
    items = [q.named(group, "n"), *q.cols(["id", *loss.by]), sample.size()]
    items += map(q.named, loss.sums.values(), loss.sums)
    return Members(q.select(items, sample.drawn.relation, where=some), [*loss.sums], loss.by)


@dataclass(frozen=True)
class Marginals:
    sample: Sample
    histogram: Histogram
    criterion: Criterion | None
    """None if the outcome doesn't vary."""

    @classmethod
    def of(cls, sample: Sample, folds: Collection[int] | None = None) -> Self:
        found = histograms(sample, members_of(sample, 0, folds), sample.table.columns)[0]
        whole = sample.loss.pooled(found.along(sample.axes[0], with_special=True).sums)
        return cls(sample, found, sample.loss.criterion(whole))

    def along(self, column: int) -> ColumnBins:
        return self.histogram.along(self.sample.axes[column])

    def gain(self, column: int) -> float:
        """The nats of the column's best split."""
        split = self.criterion and best_split(self.along(column), self.criterion)
        return split.gain if split else 0.0

    def gives_away(self, column: int) -> bool:
        outcome, bins = self.sample.outcome, self.along(column).sums
        if self.criterion is None:
            return False
        if outcome.numeric:
            return gives_number_away([[x / outcome.unit for x in sums] for sums in bins])
        return gives_label_away([{y: w * outcome.efficiency for y, w in sums} for sums in bins])

    def accuracy(self, column: int) -> float | None:
        """The share of the table's rows that have the commonest label of their code."""
        outcome = self.sample.outcome
        if outcome.numeric:
            return None
        codes = [[outcome.weight(y, w) for y, w in sums] for sums in self.along(column).sums]
        return sum(map(max, codes)) / sum(map(sum, codes))
