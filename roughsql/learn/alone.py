"""What each column tells about held-out rows on its own, by a small tree on just its codes."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from roughsql.learn.axes import Axis
from roughsql.learn.impurity import Estimate, Impurity, Sums, impurity_for
from roughsql.learn.splits import best_split
from roughsql.learn.study import Study
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Row

PRICE = 3.0
"""The nats that a split must gain in the training rows, as in a lightly pruned tree."""
DEPTH = 4
"""Sixteen groups hold nearly all that one column can tell."""
SHRINKAGE = 8.0
"""A group's estimate counts so many more rows that are like those of the group above it."""


@dataclass(frozen=True)
class Alone:
    """Losses are in nats, of the held-out rows of all folds."""

    falls: Mapping[int, float]
    """From a guess, for each column. Below 0 where it only misleads."""
    doubt: float
    """The loss of a guess."""


def judge_alone(study: Study) -> Alone:
    """One GROUP BY of each code and fold serves all folds and columns."""
    binned, impurity = study.binned, impurity_for(study.outcome, 0)
    sums = [q.named(part, name) for name, part in impurity.sums.items()]
    rows = q.select([*q.cols(["id", "fold", *impurity.by]), *sums], binned.table.relation)
    keys, totals = q.cols(["code", "fold", *impurity.by]), map(q.total, q.cols(impurity.sums))
    found = defaultdict(list)
    query = q.grouped(keys, totals, rows, binned.cells_of(binned.table.columns))
    for code, fold, *rest in sorted(binned.engine.fetch(query)):
        found[code].append((fold, tuple(rest)))
    codes, falls, doubt = list(found), dict.fromkeys(binned.table.columns, 0.0), 0.0
    for split in study.folds.splits:
        for axis in binned.axes:
            own = codes[axis.among(codes)]
            training, held_out = (
                {code: _pooled(impurity, (x for f, x in found[code] if f in folds)) for code in own}
                for folds in (split.train, split.test)
            )
            root = _pooled(impurity, (x for code in own for x in training[code]))
            tree = _Tree(axis, impurity, training, held_out, root)
            guess = tree.loss(own, None, depth=0)
            falls[axis.column] += guess - tree.loss(own, None, DEPTH)
            doubt += guess / len(binned.axes)
    return Alone(falls, doubt)


@dataclass(frozen=True)
class _Tree:
    axis: Axis
    impurity: Impurity
    training: Mapping[int, Sums]
    held_out: Mapping[int, Sums]
    """Those of each code."""
    root: Sums

    def loss(self, codes: Sequence[int], above: Estimate | None, depth: int) -> float:
        """Of the held-out rows with these codes, once the training rows have split them."""
        impurity, seen = self.impurity, [code for code in codes if self.training[code]]
        sums = _pooled(impurity, (row for code in seen for row in self.training[code]))
        estimate = impurity.estimate(sums, above, SHRINKAGE)
        if depth and (criterion := impurity.criterion(sums)):
            bins = [criterion.gather(self.training[code]) for code in seen]
            if split := best_split(self.axis, seen, bins, criterion, PRICE):
                first = split.first_codes(self.axis)
                sides = ([c for c in codes if (c in first) == side] for side in (True, False))
                return sum(self.loss(side, estimate, depth - 1) for side in sides)
        held_out = _pooled(impurity, (row for code in codes for row in self.held_out[code]))
        return impurity.loss(held_out, estimate, self.root)


def _pooled(impurity: Impurity, rows: Iterable[Row]) -> list[Row]:
    """The rows, added up where they agree in the impurity's `by`."""
    keys, alike = len(impurity.by), defaultdict(list)
    for row in rows:
        alike[row[:keys]].append(row[keys:])
    return [(*key, *map(sum, zip(*alike[key], strict=True))) for key in sorted(alike)]
