"""A decision table as weighted points."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Space:
    """Each point stands for the rows that share its coordinates and its label.

    A number lies in 0..1. A category, a missing value or an infinity is a whole number that no
    other value of its column comes within 1 of. No column adds more than 1 to a squared distance,
    so one formula serves them all.
    """

    names: tuple[str, ...]
    coordinates: Floats
    """A row for each point, a column for each name."""
    labels: Integers
    """Codes from 0, in the labels' sorted order."""
    weights: Integers
    """How many rows each point stands for."""

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def columns(self) -> range:
        return range(len(self.names))

    @property
    def rows(self) -> int:
        return int(self.weights.sum())

    @property
    def label_count(self) -> int:
        return int(self.labels.max(initial=-1)) + 1

    def on(self, columns: Iterable[int]) -> Floats:
        return self.coordinates[:, sorted(columns)]

    def only(self, points: Flags | Integers) -> Self:
        return type(self)(
            self.names, self.coordinates[points], self.labels[points], self.weights[points]
        )

    def granules(self, columns: Iterable[int]) -> Integers:
        """For each point, a key that is equal where `columns` are, and sorts as they do."""
        keys, size = np.zeros(len(self), np.int64), 1
        for column in sorted(columns):
            ranks = self._ranks[column]
            values = int(ranks.max(initial=0)) + 1
            if size * values * self.label_count >= 2**62:
                keys, size = _ranked(keys), len(self)
                if keys.max(initial=0) == size - 1:
                    break
            keys, size = keys * values + ranks, size * values
        return keys

    def project(self, columns: Iterable[int]) -> tuple[Self, Integers]:
        """The space of `columns` alone with equal points merged, and where each point went."""
        kept = sorted(columns)
        merged_into = _ranked(self.granules(kept) * self.label_count + self.labels)
        samples = np.empty(merged_into.max(initial=-1) + 1, np.int64)
        samples[merged_into] = np.arange(len(self))
        projection = type(self)(
            tuple(self.names[column] for column in kept),
            self.on(kept)[samples],
            self.labels[samples],
            np.bincount(merged_into, self.weights).astype(np.int64),
        )
        return projection, merged_into

    def merged(self) -> Self:
        """Equal points as one, in an order that depends on their content alone."""
        return self.project(self.columns)[0]

    def rows_by_label(self) -> Floats:
        """For each point and label, the point's rows that have the label."""
        table = np.zeros((len(self), self.label_count))
        table[np.arange(len(self)), self.labels] = self.weights
        return table

    @cached_property
    def _ranks(self) -> list[Integers]:
        return [_ranked(column) for column in self.coordinates.T]


def cutoff(delta: float) -> float:
    """The largest squared distance between neighbours.

    The slack keeps rows that are exactly δ apart neighbours, however their sum was rounded.
    """
    return min(delta * delta * (1 + 1e-9), math.nextafter(math.inf, 0))


def _ranked(values: Floats | Integers) -> Integers:
    return np.unique(values, return_inverse=True)[1].astype(np.int64, copy=False)
