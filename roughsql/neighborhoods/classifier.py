"""The 3-nearest-neighbour classifier that judges a choice of columns."""

from collections.abc import Collection

import numpy as np
from scipy.spatial import KDTree

from roughsql.neighborhoods.distances import blocks
from roughsql.neighborhoods.space import Floats, Integers, Space

NEIGHBORS = 3


def classify(training: Space, columns: Collection[int], points: Floats) -> Integers:
    """The label that the nearest training rows vote for, for `points` in the training's space.

    Rows that tie for the last places share those votes, so that row order doesn't matter. A tied
    vote goes to the label with the nearest row, and then to the first label.
    """
    known, _ = training.project(columns)
    asked, went = np.unique(points[:, sorted(columns)], axis=0, return_inverse=True)
    voters = min(NEIGHBORS, len(known))
    # The tree doesn't cap differences at 1, so its distances are upper bounds.
    farthest = KDTree(known.coordinates).query(asked, k=[voters])[0][:, 0]
    predicted, tallies = np.empty(len(asked), np.int64), known.tallies()
    for block, near, table in blocks(asked, known.coordinates, farthest**2 * (1 + 1e-8)):
        predicted[block] = _vote(table, tallies[near], voters)
    return predicted[went.ravel()]


def _vote(table: Floats, tallies: Floats, voters: int) -> Integers:
    nearest = np.argpartition(table, np.arange(voters), axis=1)[:, :voters]
    distances = np.take_along_axis(table, nearest, axis=1)
    places = (tallies.sum(axis=1)[nearest].cumsum(axis=1) < NEIGHBORS).sum(axis=1, keepdims=True)
    last = np.take_along_axis(distances, np.minimum(places, voters - 1), axis=1)
    nearer = (table < last * (1 - 1e-9)) @ tallies
    level = (table <= last * (1 + 1e-9)) @ tallies - nearer
    spare = NEIGHBORS - nearer.sum(axis=1, keepdims=True)
    votes = nearer * level.sum(axis=1, keepdims=True) + level * spare
    is_nearest = (table <= distances[:, :1] * (1 + 1e-9)) @ tallies > 0
    return np.asarray((2 * votes + is_nearest).argmax(axis=1))
