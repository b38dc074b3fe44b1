"""The four neighborhood rough set models. They differ in when a row is positive."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass, field
from fractions import Fraction
from typing import ClassVar

import numpy as np

from roughsql.deadline import Deadline
from roughsql.rough.neighborhoods.blocks import Contest, positive_on_line
from roughsql.rough.neighborhoods.distances import nearest, nearest_rival, neighbor_rows
from roughsql.rough.neighborhoods.space import Flags, Floats, Space, cutoff

WORTH_NARROWING = 0.7
"""Speed only: a boundary is stored when it has at most this share of the rows of the last one."""


@dataclass(frozen=True, eq=False)
class NeighborhoodModel(ABC):
    space: Space
    delta: float

    monotone: ClassVar[bool] = False
    """Whether a row that is positive stays so when a column is added."""

    _counts: dict[frozenset[int], int] = field(default_factory=dict, init=False)
    _separations: dict[frozenset[int], tuple[int, float]] = field(default_factory=dict, init=False)

    @property
    def cutoff(self) -> float:
        return cutoff(self.delta)

    def positive(self, columns: Collection[int]) -> Flags:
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

    def core(self, columns: Collection[int]) -> list[int]:
        """Those of `columns` whose removal lowers the count."""
        # A column adds 1 at most to a squared distance, which settles wide tables at once.
        roomy = np.isinf(nearest_rival(self.space.project(columns)[0], self.cutoff + 1)[0]).all()
        if roomy and len(columns) > 1:
            return []
        full = self.count(columns)
        return [c for c in columns if self.count(set(columns) - {c}, full) < full]

    def separated(self, columns: Collection[int]) -> int:
        """The rows with no neighbour of another label. They are positive in every model."""
        return self._separation(columns)[0]

    def margin(self, columns: Collection[int]) -> float:
        """The sum of each row's squared distance to the nearest other label, capped at δ²."""
        return self._separation(columns)[1]

    def expect_supersets(self, columns: Collection[int]) -> None:  # noqa: B027
        """A hint that sets which hold `columns` will be counted next."""

    def _count(self, columns: Collection[int], needed: int) -> int:
        return int(self.space.weights[self.positive(columns)].sum())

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

    def expect_supersets(self, columns: Collection[int]) -> None:
        # A positive row is no neighbour of another label either, so supersets never need it.
        key = frozenset(columns)
        space = self._unsettled(key)
        if key and self.space.rows - self.count(key) <= WORTH_NARROWING * space.rows:
            self._boundaries[key] = space.only(np.isfinite(self._rivals(space, key)))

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
