"""The clauses of the classic neighborhood model.

A row that is positive under all columns must stay more than δ from each row of another label.
Each such pair is a covering constraint on the columns. Only violated ones are ever built.
"""

from collections.abc import Sequence

import numpy as np

from roughsql.bitsets import mask_of
from roughsql.rough.costs import Costs
from roughsql.rough.exact.hitting import members
from roughsql.rough.neighborhoods.distances import differences, nearest_rival
from roughsql.rough.neighborhoods.models import Classic
from roughsql.rough.neighborhoods.space import Flags, Floats
from roughsql.rough.relation import ColumnSets, Counts, Indiscernibility

# These change the speed, and which of several equally cheap reducts is met first.
NEW_PAIRS = 32
"""How many violated pairs one look at the table adds. The tightest few settle most nodes."""
CLAUSES = 8
"""How many of the pairs that are hardest to separate become clauses at a node."""


class Pairs(Indiscernibility):
    """The classic model as the exact solver sees it: the pairs known to need separating."""

    def __init__(self, model: Classic, costs: Costs, keep: Sequence[int]) -> None:
        self.model, self.space, self.cutoff, self.keep = model, model.space, model.cutoff, keep
        self.is_positive = model.positive_points(self.space.columns)
        self.discounted, self.scale = costs.discounted, max(*costs.discounted, 1)
        self.prices = np.array([price / self.scale for price in costs.discounted])
        self.gaps = np.empty((len(self.space.names), 0))
        """What each column adds to each pair's squared distance."""

    @property
    def columns(self) -> Sequence[int]:
        return self.model.columns

    def positive(self, sets: ColumnSets, needed: int = 0) -> list[Counts]:
        return self.model.positive(sets, needed)

    def affordable_clauses(self, chosen: int, allowed: int, budget: int) -> Sequence[int]:
        """None only if `chosen` is a reduct. The empty clause says that no addition makes one."""
        columns = np.array([c for c in members(allowed) if self.discounted[c] <= budget], int)
        if not (chosen or self.gaps.size):
            return [mask_of(columns.tolist())]
        lacking, pairs = self._open(chosen)
        if not len(lacking):
            smaller = (chosen ^ 1 << c for c in members(chosen) if c not in self.keep)
            return [0] if any(rest and not len(self._open(rest)[0]) for rest in smaller) else []
        # Shares of what each pair lacks, a little too large so that rounding cuts no answer off.
        slack = np.maximum(lacking - self.cutoff * 1e-12, 1e-300)
        shares = np.minimum(self.gaps[columns][:, pairs] / slack, 1 + 1e-9)
        prices, funds = self.prices[columns], budget / self.scale * (1 + 1e-12)
        while len(columns) and not (viable := _viable(shares, prices, funds)).all():
            columns, shares, prices = columns[viable], shares[viable], prices[viable]
        totals = shares.sum(axis=0)
        if totals.min() < 1:
            return [0]
        hardest = shares[:, np.argsort(totals, kind="stable")[:CLAUSES]].T
        return [mask_of(columns[flags].tolist()) for flags in _needed(hardest, prices, funds)]

    def _open(self, chosen: int) -> tuple[Floats, Flags]:
        """What the pairs that `chosen` leaves neighbours still lack, and which pairs those are."""
        columns = list(members(chosen))
        lacking = self.cutoff - self.gaps[columns].sum(axis=0)
        if not (lacking >= 0).any():
            self._learn(columns)
            lacking = self.cutoff - self.gaps[columns].sum(axis=0)
        return lacking[lacking >= 0], lacking >= 0

    def _learn(self, columns: list[int]) -> None:
        """Add violated pairs, those that all columns separate least first."""
        projection, merged_into = self.space.project(columns)
        squared, rival = nearest_rival(projection, self.cutoff)
        lost = np.flatnonzero(self.is_positive & np.isfinite(squared)[merged_into])
        samples = np.empty(len(projection), int)
        samples[merged_into] = np.arange(len(merged_into))
        points = self.space.coordinates
        gaps = np.unique(
            differences(points[lost], points[samples[rival[merged_into[lost]]]]), axis=0
        )
        tightest = np.argsort(np.minimum(gaps, self.cutoff or 1).sum(axis=1), kind="stable")
        self.gaps = np.hstack([self.gaps, gaps[tightest[:NEW_PAIRS]].T])


def _viable(shares: Floats, prices: Floats, funds: float) -> Flags:
    """The columns after which the remaining funds might still complete every pair."""
    rest = funds - prices
    rest[rest < prices.min()] = 0
    free = prices == 0
    rates = (shares[~free] / prices[~free, None]).max(axis=0, initial=0)
    best = shares + shares[free].sum(axis=0) + rest[:, None] * rates
    return np.asarray(best.min(axis=1) >= 1)


def _needed(shares: Floats, prices: Floats, funds: float) -> Flags:
    """For each pair, columns of which one is needed, because the others can't complete it."""
    # The others are either the smallest shares, or too poor a buy for the funds.
    ascending = np.sort(shares, axis=1)
    pivots = ascending[np.arange(len(shares)), (ascending.cumsum(axis=1) < 1 - 1e-12).sum(axis=1)]
    large, good_buys = shares >= pivots[:, None], (shares * funds >= prices) & (shares > 0)
    return np.where((large.sum(axis=1) <= good_buys.sum(axis=1))[:, None], large, good_buys)
