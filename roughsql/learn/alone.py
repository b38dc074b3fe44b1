"""What each column tells about held-out rows on its own, by a small tree on just its codes."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from roughsql.constants import LEARNING, SHRINKAGES
from roughsql.learn.histogram import ColumnBins, Histogram, histograms
from roughsql.learn.loss import Estimate, Loss
from roughsql.learn.marginals import members_of
from roughsql.learn.sample import Sample
from roughsql.learn.splits import best_split
from roughsql.sql import syntax as q


def judge_alone(sample: Sample) -> dict[int, float]:
    """The share of a guess's held-out loss that each column removes. Below 0 if it misleads.

    One histogram of each fold serves all splits and columns.
    """
    found = histograms(sample, members_of(sample, q.col("fold")), sample.table.columns)
    loss, left, guess = sample.loss, dict.fromkeys(sample.table.columns, 0.0), 0.0
    for split in sample.folds.splits:
        training, held_out = (_merged(loss, found, folds) for folds in (split.train, split.test))
        trees = [_Tree(loss, training.along(axis), held_out.along(axis)) for axis in sample.axes]
        guess += trees[0].held_out_loss(None, splitting=False)
        for column, tree in enumerate(trees):
            left[column] += tree.held_out_loss(None)
    return {column: (guess - own) / (guess or 1.0) for column, own in left.items()}


class _Tree(NamedTuple):
    loss: Loss
    training: ColumnBins
    held_out: ColumnBins

    def held_out_loss(self, above: Estimate | None, splitting: bool = True) -> float:
        """Once the training rows have been split wherever that beats chance."""
        loss, training, held_out = self
        sums = loss.pooled(training.sums)
        estimate, criterion = loss.estimate(sums, above, SHRINKAGES[0]), loss.criterion(sums)
        if not (splitting and criterion and (split := best_split(training, criterion, LEARNING))):
            return loss.of(loss.pooled(held_out.sums), estimate)
        first = split.first_codes(training.axis)
        sides = first, {*training.codes, *held_out.codes} - first
        return sum(
            _Tree(loss, training.only(x), held_out.only(x)).held_out_loss(estimate) for x in sides
        )


def _merged(loss: Loss, found: Mapping[int, Histogram], folds: Collection[int]) -> Histogram:
    parts, sizes = defaultdict(list), defaultdict[int, float](float)
    for own in (found[fold] for fold in sorted(folds)):
        for code, sums, size in zip(own.codes, own.sums, own.sizes, strict=True):
            parts[code].append(sums)
            sizes[code] += size
    codes = sorted(parts)
    return Histogram(codes, [loss.pooled(parts[x]) for x in codes], [sizes[x] for x in codes])
