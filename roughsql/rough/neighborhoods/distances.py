"""Squared distances between points, without ever holding all pairs."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from roughsql.rough.neighborhoods.space import Floats, Integers, Space

# These change only the speed and the memory.
TILE_POINTS = 128
"""Few enough to lie close together, and enough to make a call to numpy worth while."""
TILE_CELLS = 4_000_000
"""The most distances that are held at once, unless one point alone has more."""
THREADED_POINTS = 20_000
"""Fewer are looked up before threads would have started."""


def differences(left: Floats, right: Floats) -> Floats:
    """What each column adds to the squared distance between matching points."""
    return np.minimum(np.square(left - right), 1.0)


def nearest(points: Floats, targets: Floats, cutoff: float) -> tuple[Floats, Integers]:
    """Each point's squared distance to its nearest target, and which one that is.

    The distance is infinite, and the target meaningless, where none lies within `cutoff`.
    """
    squared, which = np.full(len(points), np.inf), np.zeros(len(points), np.int64)
    if not (len(points) and len(targets)):
        return squared, which
    if points.shape[1] == 1:
        order = np.argsort(targets[:, 0])
        line = targets[order, 0]
        which = order[_nearest_on_line(points[:, 0], line)]
        squared = differences(points, targets[which])[:, 0]
    elif cutoff < 1 or not _capped(points, targets):
        # A k-d tree doesn't cap a column's difference at 1, which here changes no answer.
        tree = KDTree(targets, leafsize=16, balanced_tree=False)
        radius = max(math.sqrt(cutoff) * (1 + 1e-12), 1e-150)
        workers = -1 if len(points) >= THREADED_POINTS else 1
        distances, which = tree.query(points, distance_upper_bound=radius, workers=workers)
        squared = np.square(distances)
    else:
        for tile, near, table in tiles(points, targets, cutoff):
            if len(near):
                squared[tile], which[tile] = table.min(axis=1), near[table.argmin(axis=1)]
    squared[squared > cutoff] = np.inf
    return squared, which


def nearest_rival(
    space: Space,
    cutoff: float,
    nearest: Callable[[Floats, Floats, float], tuple[Floats, Integers]] = nearest,
) -> tuple[Floats, Integers]:
    """As `nearest`, from each point to the points of all other labels."""
    squared, which = np.full(len(space), np.inf), np.zeros(len(space), np.int64)
    # Halving the labels needs log(labels) searches for each point, and no tree twice.
    parts = [np.arange(len(space))]
    while parts:
        part = parts.pop()
        labels = space.labels[part]
        if not len(part) or labels.min() == labels.max():
            continue
        low = labels <= (labels.min() + labels.max()) // 2
        own, other = sorted([part[low], part[~low]], key=len)
        parts += own, other
        for _ in range(2):
            found, where = nearest(space.coordinates[own], space.coordinates[other], cutoff)
            closer = found < squared[own]
            squared[own[closer]], which[own[closer]] = found[closer], other[where[closer]]
            # The other half can only reach the points that have reached it.
            own, other = other, own[np.isfinite(found)]
    return squared, which


def tiles(
    points: Floats, targets: Floats, cutoff: float | Floats
) -> Iterator[tuple[Integers, Integers, Floats]]:
    """Small groups of nearby points, each with the targets that it may reach, and their distances.

    `cutoff` is one squared distance, or one for each point. Distances beyond it may be too large.
    """
    if not len(points):
        return
    cutoffs = np.broadcast_to(cutoff, len(points))
    capped = _capped(points, targets)
    plain = [column for column in range(points.shape[1]) if column not in capped]
    by_column = np.ascontiguousarray(targets.T)
    for tile in _nearby_groups(points, min(TILE_POINTS, TILE_CELLS // len(targets) + 1)):
        own, farthest = points[tile], cutoffs[tile].max()
        inside = np.clip(by_column, own.min(axis=0)[:, None], own.max(axis=0)[:, None])
        near = np.flatnonzero(differences(by_column, inside).sum(axis=0) <= farthest)
        if farthest < 1 or not capped:
            table = cdist(own, targets[near], "sqeuclidean")
        else:
            table = cdist(own[:, plain], targets[near][:, plain], "sqeuclidean")
            for column in capped:
                table += differences(own[:, column, None], by_column[column, near])
        yield tile, near, table


def windows(line: Floats, cutoff: float) -> tuple[Integers, Integers]:
    """Where each value's neighbours start and end in a sorted column."""
    radius = math.sqrt(cutoff) if cutoff < 1 else math.inf
    return np.searchsorted(line, line - radius), np.searchsorted(line, line + radius, "right")


def neighbor_rows(space: Space, points: Integers, cutoff: float) -> Floats:
    """For each of `points` and each label, the rows of that label among its neighbours.

    `space` is a projection, so that a single column is sorted.
    """
    by_label = space.rows_by_label()
    if len(space.names) == 1:
        starts, ends = windows(space.coordinates[:, 0], cutoff)
        running = np.vstack([np.zeros(space.label_count), by_label.cumsum(axis=0)])
        return np.asarray(running[ends[points]] - running[starts[points]])
    found = np.empty((len(points), space.label_count))
    for tile, near, table in tiles(space.coordinates[points], space.coordinates, cutoff):
        found[tile] = np.less_equal(table, cutoff, out=table, casting="unsafe") @ by_label[near]
    return found


def _nearest_on_line(values: Floats, line: Floats) -> Integers:
    above = np.minimum(np.searchsorted(line, values), len(line) - 1)
    below = np.maximum(above - 1, 0)
    return np.where(values - line[below] <= line[above] - values, below, above)


def _capped(points: Floats, targets: Floats) -> list[int]:
    """The columns in which a difference can exceed 1."""
    return [int(c) for c in np.flatnonzero(np.ptp(np.vstack([points, targets]), axis=0) > 1)]


def _nearby_groups(points: Floats, size: int) -> Iterator[Integers]:
    parts = [np.arange(len(points))]
    while parts:
        part = parts.pop()
        if len(part) <= size:
            yield part
        else:
            own, middle = points[part], len(part) // 2
            order = np.argpartition(own[:, own.var(axis=0).argmax()], middle)
            parts += part[order[:middle]], part[order[middle:]]
