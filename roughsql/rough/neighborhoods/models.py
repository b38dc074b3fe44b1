"""The four neighborhood rough set models. They differ in when a row is positive."""

from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import repeat
from typing import ClassVar

import numpy as np

from roughsql.deadline import Deadline
from roughsql.rough.neighborhoods.blocks import Contest, positive_on_line
from roughsql.rough.neighborhoods.distances import nearest, nearest_rival, neighbor_rows
from roughsql.rough.neighborhoods.space import Flags, Floats, Space, cutoff
from roughsql.rough.relation import ColumnSets, Counts, Indiscernibility, Search, Split, Splits

SIDE_BY_SIDE = 5000
"""Speed only: from this many points, two sets are counted at once: scipy frees the GIL."""
WORTH_NARROWING = 0.7
"""Speed only: a boundary is stored when it has at most this share of the rows of the last one."""


@dataclass(frozen=True, eq=False)
class NeighborhoodModel(Indiscernibility):
    space: Space
    delta: float

    monotone = False
    parts: ClassVar[int] = 1
    """The units of `count` that make up one row."""

    _counts: dict[frozenset[int], int] = field(default_factory=dict, init=False)
    _separations: dict[frozenset[int], tuple[int, float]] = field(default_factory=dict, init=False)

    @property
    def cutoff(self) -> float:
        return cutoff(self.delta)

    @property
    def columns(self) -> Sequence[int]:
        return self.space.columns

    def positive(self, sets: ColumnSets, needed: int = 0) -> list[Counts]:
        if len(sets) < 2 or len(self.space) < SIDE_BY_SIDE:
            counted = [self.count(columns, needed) for columns in sets]
        else:
            with ThreadPoolExecutor(2) as pool:
                counted = list(pool.map(self.count, sets, repeat(needed)))
        return [Counts(self.space.rows, positive=count) for count in counted]

    def first_of(self, tied: Splits, chosen: Sequence[int]) -> int:
        """Ties go to the wider margin, then to the name."""
        margins = {c: self.margin([*chosen, c]) if len(tied) > 1 else 0 for c in tied}
        widest = max(margins.values()) * (1 - 1e-12)
        return min((c for c in tied if margins[c] >= widest), key=self.space.names.__getitem__)

    def positive_points(self, columns: Collection[int]) -> Flags:
        """Which points are positive. Under no columns, none is."""
        if not columns:
            return np.zeros(len(self.space), bool)
        projection, merged_into = self.space.project(columns)
        return self._positive(projection)[merged_into]

    def upper(self, columns: Collection[int]) -> Flags:
        """For each point and label, whether the point is in the label's upper approximation."""
        projection, merged_into = self.space.project(columns)
        return self._upper(projection)[merged_into]

    def count(self, columns: Collection[int], needed: int = 0) -> int:
        """The positive rows. If they are fewer than `needed`, any number below that may do."""
        key = frozenset(columns)
        if key in self._counts:
            return self._counts[key]
        if (count := self._count(columns, needed) if columns else 0) >= needed:
            self._counts[key] = count
        return count

    def core(self, candidates: Collection[int], parts: int = 2) -> list[int]:
        # A column adds 1 at most to a squared distance, which settles wide tables at once.
        roomy = np.isinf(nearest_rival(self.space.merged(), self.cutoff + 1)[0]).all()
        return [] if roomy and len(self.columns) > 1 else super().core(candidates, parts)

    def separated(self, columns: Collection[int]) -> int:
        """The rows with no neighbour of another label. They are positive in every model."""
        return self._separation(columns)[0]

    def margin(self, columns: Collection[int]) -> float:
        """The sum of each row's squared distance to the nearest other label, capped at δ²."""
        return self._separation(columns)[1]

    def _count(self, columns: Collection[int], needed: int) -> int:
        return int(self.space.weights[self.positive_points(columns)].sum())

    def _separation(self, columns: Collection[int]) -> tuple[int, float]:
        key = frozenset(columns)
        if key not in self._separations:
            space = self._unsettled(key)
            squared, settled = self._rivals(space, key), self.space.rows - space.rows
            cap = min(self.delta * self.delta, len(key))
            self._separations[key] = (
                settled + int(space.weights[np.isinf(squared)].sum()),
                settled * cap + float((space.weights * np.minimum(squared, cap)).sum()),
            )
        return self._separations[key]

    def _unsettled(self, columns: frozenset[int]) -> Space:
        """At least the points that have a neighbour of another label under `columns`."""
        return self.space

    def _rivals(self, space: Space, columns: Collection[int]) -> Floats:
        """Each point's squared distance to the nearest other label, or infinity beyond δ."""
        projection, merged_into = space.project(columns)
        return nearest_rival(projection, self.cutoff)[0][merged_into]

    @abstractmethod
    def _positive(self, projection: Space) -> Flags: ...

    @abstractmethod
    def _upper(self, projection: Space) -> Flags: ...


@dataclass(frozen=True, eq=False)
class Classic(NeighborhoodModel):
    """`nrs`: Hu, Yu, Liu and Wu, Information Sciences 178(18), 2008."""

    _boundaries: dict[frozenset[int], Space] = field(default_factory=dict, init=False)

    monotone = True

    def splits(self, searches: Mapping[int, Search], among: Collection[int]) -> dict[int, Splits]:
        # A positive row is no neighbour of another label either, so supersets never need it.
        for key in (frozenset(search.order) for search in searches.values()):
            space = self._unsettled(key)
            if key and self.space.rows - self.separated(key) <= WORTH_NARROWING * space.rows:
                self._boundaries[key] = space.only(np.isfinite(self._rivals(space, key)))
        return super().splits(searches, among)

    def _unsettled(self, columns: frozenset[int]) -> Space:
        known = (space for key, space in self._boundaries.items() if key <= columns)
        return min(known, key=len, default=self.space)

    def _count(self, columns: Collection[int], needed: int) -> int:
        return self.separated(columns)

    def _positive(self, projection: Space) -> Flags:
        return np.isinf(nearest_rival(projection, self.cutoff)[0])

    def _upper(self, projection: Space) -> Flags:
        points = projection.coordinates
        by_label = (points[projection.labels == label] for label in range(projection.label_count))
        return np.isfinite(np.column_stack([nearest(points, t, self.cutoff)[0] for t in by_label]))


class _Voting(NeighborhoodModel):
    """A model that counts the labels in each neighborhood."""

    climbs = True

    def _positive(self, projection: Space) -> Flags:
        positive = np.isinf(nearest_rival(projection, self.cutoff)[0])
        doubtful = np.flatnonzero(~positive)
        by_label = neighbor_rows(projection, doubtful, self.cutoff)
        own = by_label[np.arange(len(doubtful)), projection.labels[doubtful]]
        positive[doubtful] = self._wins(own, by_label)
        return positive

    def _upper(self, projection: Space) -> Flags:
        points = np.arange(len(projection))
        by_label = neighbor_rows(projection, points, self.cutoff)
        upper = self._contend(by_label[points, projection.labels], by_label)
        upper[points, projection.labels] = True
        return upper

    @abstractmethod
    def _wins(self, own: Floats, by_label: Floats) -> Flags:
        """Which points are positive, given the neighbours of their own label and of each."""

    @abstractmethod
    def _contend(self, own: Floats, by_label: Floats) -> Flags:
        """Which other labels have each point in their upper approximation."""


@dataclass(frozen=True, eq=False)
class VariablePrecision(_Voting):
    """`vpnrs`: variable precision."""

    beta: Fraction

    def _wins(self, own: Floats, by_label: Floats) -> Flags:
        return np.asarray(own * self.beta.denominator >= by_label.sum(axis=1) * self.beta.numerator)

    def _contend(self, own: Floats, by_label: Floats) -> Flags:
        rest, sizes = 1 - self.beta, by_label.sum(axis=1, keepdims=True)
        return np.asarray(by_label * rest.denominator > sizes * rest.numerator)


class MaxDecision(_Voting):
    """`maxnrs`: the max-decision model, as Cheng, Li and Wang sum it up."""

    def _wins(self, own: Floats, by_label: Floats) -> Flags:
        return np.asarray(own >= by_label.max(axis=1))

    def _contend(self, own: Floats, by_label: Floats) -> Flags:
        return by_label > own[:, None]


@dataclass(frozen=True, eq=False)
class ConsistentBlocks(NeighborhoodModel):
    """`nmcbrs`: maximal consistent blocks. Any one of equally large blocks may be the pure one."""

    deadline: Deadline

    def start(self, keep: Sequence[int]) -> list[int]:
        """With the core, as the paper prints it."""
        core = set(self.core(self.columns)) - set(keep)
        return [*keep, *sorted(core, key=self.space.names.__getitem__)]

    def positive(self, sets: ColumnSets, needed: int = 0) -> list[Counts]:
        """One by one: the clique search is Python's, and holds the GIL."""
        return [Counts(self.space.rows, positive=self.count(x, needed)) for x in sets]

    def splits(self, searches: Mapping[int, Search], among: Collection[int]) -> dict[int, Splits]:
        """Tries likely winners first, so that the rest can be given up early."""
        [(run, search)], splits, best = searches.items(), {}, 0
        left = set(among) - set(search.order)
        for column in sorted(left, key=lambda column: -self.separated([*search.order, column])):
            self.deadline.check()
            [counts] = self.positive([[*search.order, column]], best)
            splits[column], best = Split.between(search.counts, counts), max(best, counts.positive)
        return {run: splits}

    def _count(self, columns: Collection[int], needed: int) -> int:
        projection, _ = self.space.project(columns)
        return int(projection.weights[self._positive(projection, needed)].sum())

    def _positive(self, projection: Space, needed: int = 0) -> Flags:
        if len(projection.names) == 1:
            return positive_on_line(projection, self.cutoff)
        contest = Contest(projection, self.cutoff, self.deadline)
        positive, possible = np.ones(len(projection), bool), projection.rows
        for point in contest.doubtful():
            if possible < needed:
                break
            if not contest.is_positive(point):
                positive[contest.points[point]] = False
                possible -= contest.graph.weights[point]
        return positive

    def _upper(self, projection: Space) -> Flags:
        contest = Contest(projection, self.cutoff, self.deadline)
        upper = projection.rows_by_label() > 0
        for point in contest.doubtful():
            if not contest.is_positive(point):
                upper[contest.points[point], contest.labels_of_largest(point)] = True
        return upper
