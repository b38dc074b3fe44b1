"""The cheapest reduct of the classic neighborhood model, proven.

A row that is positive under all columns must stay more than δ from each row of another label.
Each such pair is a covering constraint on the columns. Only violated ones are ever built.
"""

from collections.abc import Sequence

import numpy as np

from roughsql.bitsets import mask_of, members
from roughsql.deadline import Deadline
from roughsql.neighborhoods.distances import differences, nearest_rival
from roughsql.neighborhoods.models import Classic
from roughsql.neighborhoods.space import Flags, Floats
from roughsql.progress import Progress
from roughsql.search.costs import Costs
from roughsql.search.exact.cover import Cover, cheapest_cover
from roughsql.search.neighborhood.forward import find_reduct, gain_per_cost

NEW_PAIRS = 32
"""How many violated pairs one look at the table adds."""
CLAUSES = 8
"""How many of the pairs that are hardest to separate become clauses at a node."""


def cheapest_reduct(
    model: Classic, costs: Costs, keep: Sequence[int], deadline: Deadline, progress: Progress
) -> Cover:
    seeds = [find_reduct(model, keep, gain_per_cost(costs, 1), costs, progress).kept]
    pairs = Pairs(model, costs)
    with deadline.attempt():
        for exponent in (0.5, 2) if len(set(costs.full + costs.discounted)) > 1 else ():
            merit = gain_per_cost(costs, exponent)
            seeds.append(find_reduct(model, keep, merit, costs, progress, deadline).kept)
    seed = min(seeds, key=costs.total)
    if deadline.stopped_by:
        return Cover(seed, costs.total(seed), costs.bound(keep))
    progress.stage("Searching for a better reduct")
    return cheapest_cover(pairs, costs, model.space.names, seed, keep, deadline)


class Pairs:
    """The pairs of points that are known to need separating."""

    def __init__(self, model: Classic, costs: Costs) -> None:
        self.space, self.reach = model.space, model.reach
        self.positive = model.positive(self.space.columns)
        self.scale = max(*costs.discounted, 1)
        self.prices = np.array([price / self.scale for price in costs.discounted])
        self.gaps = np.empty((len(self.space.names), 0))
        """What each column adds to each pair's squared distance."""

    def met(self, chosen: int) -> bool:
        return bool(chosen) and not len(self._open(chosen)[0])

    def unmet(self, chosen: int, allowed: int, budget: int) -> Sequence[int]:
        if not (chosen or self.gaps.size):
            return [allowed]
        lacking, pairs = self._open(chosen)
        if not len(lacking):
            return []
        columns = np.array(members(allowed), int)
        # Shares of what each pair lacks, a little too large so that rounding cuts no answer off.
        slack = np.maximum(lacking - self.reach * 1e-12, 1e-300)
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
        lacking = self.reach - self.gaps[columns].sum(axis=0)
        if not (lacking >= 0).any():
            self._learn(columns)
            lacking = self.reach - self.gaps[columns].sum(axis=0)
        return lacking[lacking >= 0], lacking >= 0

    def _learn(self, columns: list[int]) -> None:
        """Add violated pairs, those that all columns separate least first."""
        projection, went = self.space.project(columns)
        squared, rival = nearest_rival(projection, self.reach)
        lost = np.flatnonzero(self.positive & np.isfinite(squared)[went])
        samples = np.empty(len(projection), int)
        samples[went] = np.arange(len(went))
        points = self.space.coordinates
        gaps = np.unique(differences(points[lost], points[samples[rival[went[lost]]]]), axis=0)
        tightest = np.argsort(np.minimum(gaps, self.reach or 1).sum(axis=1), kind="stable")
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
