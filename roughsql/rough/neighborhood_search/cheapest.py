"""The cheapest reduct of the classic neighborhood model, proven.

A row that is positive under all columns must stay more than δ from each row of another label.
Each such pair is a covering constraint on the columns. Only violated ones are ever built.
"""

from collections.abc import Sequence

import numpy as np

from roughsql.bitsets import mask_of
from roughsql.deadline import Deadline
from roughsql.progress import Progress
from roughsql.rough.costs import Costs
from roughsql.rough.exact.hitting import Hypergraph, Node, Prices, deepen, members
from roughsql.rough.neighborhood_search.forward import find_reduct, gain_per_cost
from roughsql.rough.neighborhoods.distances import differences, nearest_rival
from roughsql.rough.neighborhoods.models import Classic
from roughsql.rough.neighborhoods.space import Flags, Floats

# These change the speed, and which of several equally cheap reducts is met first.
LEVELS = 8
"""Of deepening. Each level starts from the root again, and a node here costs a call to numpy."""
NEW_PAIRS = 32
"""How many violated pairs one look at the table adds. The tightest few settle most nodes."""
CLAUSES = 8
"""How many of the pairs that are hardest to separate become clauses at a node."""


def cheapest_reduct(
    model: Classic, costs: Costs, keep: Sequence[int], deadline: Deadline, progress: Progress
) -> tuple[tuple[int, ...], int]:
    """The cheapest reduct that holds `keep`, and a lower bound on its cost.

    After the deadline or Ctrl-C it is the best found. The worst case is exponential in the columns.
    """
    reducts = [find_reduct(model, keep, gain_per_cost(costs, 1), costs, progress).kept]
    pairs, prices, lower = Pairs(model, costs), Prices(costs), costs.bound(keep)

    def best() -> int:
        return min(map(costs.total, reducts))

    def search_below(ceiling: int) -> None:
        stack = [Hypergraph((), prices).node(mask_of(keep))]
        while stack:
            deadline.check()
            node = stack.pop()
            if (budget := ceiling - 1 - node.price // prices.unit) < 0:
                continue
            allowed = mask_of(c for c in members(node.allowed) if costs.discounted[c] <= budget)
            if not (clauses := pairs.unmet(node.chosen, allowed, budget)):
                reducts.append(pairs.reduct_within(node.chosen, keep))
                ceiling = min(ceiling, costs.total(reducts[-1]))
            elif all(clauses):
                # The clauses hold at this node alone, so they can't show a chosen column redundant.
                graph = Hypergraph(clauses[::-1], prices)
                fresh = Node(node.chosen, allowed, graph.every, 0, (), node.price)
                stack += graph.branches(fresh, ceiling * prices.unit)

    with deadline.attempt():
        for exponent in (0.5, 2) if len(set(costs.full + costs.discounted)) > 1 else ():
            merit = gain_per_cost(costs, exponent)
            reducts.append(find_reduct(model, keep, merit, costs, progress, deadline).kept)
        progress.stage("Searching for a better reduct")
        for level in deepen(lower, best, LEVELS):
            search_below(level)
            lower = level
    return min(reducts, key=costs.total), min(lower, best())


class Pairs:
    """The pairs of points that are known to need separating."""

    def __init__(self, model: Classic, costs: Costs) -> None:
        self.space, self.cutoff, self.costs = model.space, model.cutoff, costs
        self.positive = model.positive(self.space.columns)
        self.scale = max(*costs.discounted, 1)
        self.prices = np.array([price / self.scale for price in costs.discounted])
        self.gaps = np.empty((len(self.space.names), 0))
        """What each column adds to each pair's squared distance."""

    def reduct_within(self, chosen: int, keep: Sequence[int]) -> tuple[int, ...]:
        """A set that suffices, less its redundant columns, the dearest first."""
        for column in sorted(members(chosen), key=self.costs.full.__getitem__)[::-1]:
            rest = chosen ^ 1 << column
            if rest and column not in keep and not len(self._open(rest)[0]):
                chosen = rest
        return members(chosen)

    def unmet(self, chosen: int, allowed: int, budget: int) -> Sequence[int]:
        """Some clauses over `allowed` that `chosen` leaves open; none only if it suffices.

        They hold only for additions whose discounted prices sum to at most `budget`. The empty
        clause says that no such addition suffices.
        """
        if not (chosen or self.gaps.size):
            return [allowed]
        lacking, pairs = self._open(chosen)
        if not len(lacking):
            return []
        columns = np.array(members(allowed), int)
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
        lost = np.flatnonzero(self.positive & np.isfinite(squared)[merged_into])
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
