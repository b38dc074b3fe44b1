"""Maximal consistent blocks: the maximal cliques of mutual neighbours.

Cheng, Li and Wang, Journal of Nanjing University (Natural Science) 55(4), 2019.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from roughsql.bitsets import members
from roughsql.deadline import Deadline, OutOfTime
from roughsql.errors import InputError
from roughsql.rough.neighborhoods.cliques import Graph
from roughsql.rough.neighborhoods.distances import nearest, nearest_rival, tiles, windows
from roughsql.rough.neighborhoods.space import Flags, Space

WORTH_SCREENING = 120
"""Speed only: with more points than this, those far from any rival are left out of the graph."""


@contextmanager
def exact_or_nothing(deadline: Deadline, delta: float) -> Iterator[None]:
    """Turn a clique search that runs out of time into a refusal."""
    try:
        yield
    except OutOfTime:
        raise InputError(
            f"The clique search reached its time limit of {deadline.seconds:g} s at δ = {delta:g},"
            " and an unfinished search has no exact answer. Raise --time-limit, lower --delta,"
            " or use --method nrs, which needs no cliques."
        ) from None


def neighbor_graph(space: Space, cutoff: float, deadline: Deadline) -> Graph:
    neighbors = [0] * len(space)
    for tile, near, table in tiles(space.coordinates, space.coordinates, cutoff):
        deadline.check()
        linked = np.zeros((len(tile), len(space)), bool)
        linked[:, near] = table <= cutoff
        for point, flags in zip(tile, linked, strict=True):
            neighbors[point] = _mask(flags)
    return Graph(neighbors, space.weights.tolist(), deadline)


def positive_on_line(space: Space, cutoff: float) -> Flags:
    """Which points of one sorted column lie in a largest block that is pure.

    On a line, every block is the window that starts at one of its points.
    """
    line = space.coordinates[:, 0]
    firsts, ends = windows(line, cutoff)
    starts = np.searchsorted(line, line) if cutoff < 1 else firsts
    rows = np.concatenate([[0], space.weights.cumsum()])
    changes = np.concatenate([[0], (space.labels[1:] != space.labels[:-1]).cumsum()])
    # Twice the size, plus one if pure: the best window is odd exactly when a largest one is pure.
    merits = 2 * (rows[ends] - rows[starts]) + (changes[ends - 1] == changes[starts])
    spans = np.column_stack([firsts, np.arange(1, len(space) + 1)]).ravel()
    return np.asarray(np.maximum.reduceat(np.append(merits, 0), spans)[::2] % 2 == 1)


class Contest:
    """Decides, point by point, whether a pure block is among the largest through it.

    Neither size need be known. The side that is behind tries to overtake, and loses if it can't.
    Every block found and every failure narrows the contests of the points that come later.
    """

    def __init__(self, space: Space, cutoff: float, deadline: Deadline) -> None:
        self.points = np.arange(len(space))
        """The points that are numbered here: all that can share a block with a doubtful one."""
        if len(space) > WORTH_SCREENING:
            doubtful = space.coordinates[np.isfinite(nearest_rival(space, cutoff)[0])]
            self.points = self.points[np.isfinite(nearest(space.coordinates, doubtful, cutoff)[0])]
        space = space.only(self.points)
        self.graph = neighbor_graph(space, cutoff, deadline)
        self.labels: list[int] = space.labels.tolist()
        self.labelled = [_mask(space.labels == label) for label in range(space.label_count)]
        # For each point, the weight of the best pure and mixed cliques found through it ...
        self.pure = list(self.graph.weights)
        self.mixed = [0] * len(space)
        # ... and weights that no such clique exceeds.
        self.pure_limit = np.full(len(space), space.rows)
        self.mixed_limit = self.pure_limit.copy()

    def doubtful(self) -> list[int]:
        """The points that have a neighbour of another label, the most outnumbered first."""
        shares = {}
        for point, around in enumerate(self.graph.neighbors):
            if (friends := around & self.labelled[self.labels[point]]) != around:
                shares[point] = self.graph.weigh(friends) / self.graph.weigh(around)
        return sorted(shares, key=shares.__getitem__)

    def is_positive(self, point: int) -> bool:
        graph = self.graph
        around = graph.neighbors[point]
        friends = around & self.labelled[self.labels[point]]
        if graph.weigh(friends) < self.mixed[point]:
            return False
        if self.pure[point] == graph.weights[point] and not self.mixed[point]:
            self._record(graph.greedy_clique(around))
        while True:
            pure, mixed = self.pure[point], self.mixed[point]
            if pure >= mixed:
                candidates = around & _mask(self.mixed_limit > pure)
                if not self._overtakes(pure + 1, candidates, candidates & ~friends):
                    self.mixed_limit[point] = pure
                    return True
            else:
                candidates = friends & _mask(self.pure_limit >= mixed)
                if not (clique := graph.clique_of(mixed, candidates)):
                    self.pure_limit[point] = mixed - 1
                    return False
                self._record(clique)

    def labels_of_largest(self, point: int) -> list[int]:
        """The labels in any of the largest blocks through a point that has lost its contest."""
        around = self.graph.neighbors[point]
        while clique := self.graph.clique_of(self.mixed[point] + 1, around):
            self._record(clique)
        return [
            label
            for label, points in enumerate(self.labelled)
            if label == self.labels[point]
            or self._overtakes(self.mixed[point], around, around & points)
        ]

    def _overtakes(self, weight: int, candidates: int, rivals: int) -> bool:
        """Look for a clique of `weight` among `candidates` that holds one of the `rivals`."""
        graph = self.graph
        for rival in sorted(
            members(rivals), key=lambda r: graph.weigh(candidates & graph.neighbors[r])
        ):
            if clique := graph.clique_of(weight, candidates & graph.neighbors[rival]):
                self._record(clique)
                return True
            candidates ^= 1 << rival
        return False

    def _record(self, clique: int) -> None:
        points, weight = members(clique), self.graph.weigh(clique)
        best = self.mixed if clique & ~self.labelled[self.labels[points[0]]] else self.pure
        for point in points:
            if best[point] < weight:
                best[point] = weight


def _mask(flags: Flags) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")
