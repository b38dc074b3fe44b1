"""Jensen and Shen's fuzzy-rough dependency: IEEE Transactions on Fuzzy Systems 17(4), 2009.

A column's similarity is max(0, 1 − difference / standard deviation), and the t-norm and implicator
are Łukasiewicz's. A row's membership of the positive region is then its Manhattan distance, in
standard deviations, to the nearest row of another label, capped at 1.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from roughsql.rough.neighborhoods.distances import nearest_rival
from roughsql.rough.neighborhoods.models import Classic
from roughsql.rough.neighborhoods.space import Floats, Integers, Space


class FuzzyRough(Classic):
    """As `nrs` at a radius of 1, except that a row nearer than that is positive in part."""

    parts = 2**30
    """Memberships are rounded to about 1e-9, so that their sums are exact in any order."""

    @classmethod
    def of(cls, space: Space) -> Self:
        """Categories and missing values stay at least 1 from everything else."""
        coordinates = space.coordinates.copy()
        for column in coordinates.T:
            is_number = (column >= 0) & (column <= 1)
            numbers, rows = column[is_number], space.weights[is_number]
            if len(numbers) and np.ptp(numbers):
                column[is_number] /= np.sqrt(np.cov(numbers, fweights=rows))
        return cls(replace(space, coordinates=coordinates), 1.0)

    def _count(self, columns: Collection[int], needed: int) -> int:
        return round(self.margin(columns) * self.parts)

    def _rivals(self, space: Space, columns: Collection[int]) -> Floats:
        projection, merged_into = space.project(columns)
        distances = nearest_rival(projection, 1.0, _nearest_by_manhattan)[0][merged_into]
        return np.asarray(np.round(distances * self.parts) / self.parts)


def _nearest_by_manhattan(points: Floats, targets: Floats, limit: float) -> tuple[Floats, Integers]:
    if not (len(points) and len(targets)):
        return np.full(len(points), np.inf), np.zeros(len(points), np.int64)
    tree = KDTree(targets, leafsize=16, balanced_tree=False)
    distances, which = tree.query(points, p=1, distance_upper_bound=limit)
    return distances, which
