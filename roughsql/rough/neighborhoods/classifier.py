"""The 3-nearest-neighbour classifier that judges a choice of columns."""

from collections.abc import Collection

import numpy as np
from scipy.spatial import KDTree

from roughsql.rough.neighborhoods.distances import tiles
from roughsql.rough.neighborhoods.space import Floats, Integers, Space

NEIGHBORS = 3
"""As in Cheng, Li and Wang's experiments."""


def classify(training: Space, columns: Collection[int], points: Floats) -> Integers:
    """The label that the nearest training rows vote for, for `points` in the training's space.

    Rows that tie for the last places share those votes, so that row order doesn't matter. A tied
    vote goes to the label with the nearest row, and then to the first label.
    """
    known, _ = training.project(columns)
    asked, merged_into = np.unique(points[:, sorted(columns)], axis=0, return_inverse=True)
    voters = min(NEIGHBORS, len(known))
    # The tree doesn't cap differences at 1, so its distances are upper bounds.
    farthest = KDTree(known.coordinates).query(asked, k=[voters])[0][:, 0]
    predicted, by_label = np.empty(len(asked), np.int64), known.rows_by_label()
    for tile, near, table in tiles(asked, known.coordinates, farthest**2 * (1 + 1e-8)):
        predicted[tile] = _vote(table, by_label[near], voters)
    return predicted[merged_into.ravel()]


def _vote(table: Floats, by_label: Floats, voters: int) -> Integers:
    nearest = np.argpartition(table, np.arange(voters), axis=1)[:, :voters]
    distances = np.take_along_axis(table, nearest, axis=1)
    places = (by_label.sum(axis=1)[nearest].cumsum(axis=1) < NEIGHBORS).sum(axis=1, keepdims=True)
    last = np.take_along_axis(distances, np.minimum(places, voters - 1), axis=1)
    nearer = (table < last * (1 - 1e-9)) @ by_label
    level = (table <= last * (1 + 1e-9)) @ by_label - nearer
    spare = NEIGHBORS - nearer.sum(axis=1, keepdims=True)
    votes = nearer * level.sum(axis=1, keepdims=True) + level * spare
    is_nearest = (table <= distances[:, :1] * (1 + 1e-9)) @ by_label > 0
    return np.asarray((2 * votes + is_nearest).argmax(axis=1))
