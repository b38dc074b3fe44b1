"""Cliques of a graph with weighted vertices. A set of vertices is a bit mask."""

from collections.abc import Iterator, Sequence

from roughsql.bitsets import members, weigher
from roughsql.deadline import Deadline


class Graph:
    """`neighbors[v]` holds v itself. Both searches take exponential time at worst."""

    def __init__(self, neighbors: Sequence[int], weights: Sequence[int], deadline: Deadline):
        self.neighbors = neighbors
        self.weights = weights
        self.deadline = deadline
        self.weigh = weigher(weights[::-1])

    def maximal_cliques(self) -> Iterator[int]:
        """Every maximal clique, by Bron and Kerbosch's search with Tomita's pivot."""
        stack = [(0, (1 << len(self.neighbors)) - 1, 0)] if self.neighbors else []
        while stack:
            self.deadline.check()
            clique, candidates, done = stack.pop()
            if not candidates | done:
                yield clique
                continue
            links = (self.neighbors[v] & ~(1 << v) for v in members(candidates | done))
            pivot = max(links, key=lambda linked: (linked & candidates).bit_count())
            for vertex in members(candidates & ~pivot):
                bit = 1 << vertex
                candidates ^= bit
                around = self.neighbors[vertex]
                stack.append((clique | bit, candidates & around, done & around))
                done |= bit

    def greedy_clique(self, candidates: int) -> int:
        """A maximal clique among `candidates` that starts from the best connected ones."""
        neighbors, weigh, start = self.neighbors, self.weigh, candidates
        for vertex in sorted(members(start), key=lambda v: -weigh(start & neighbors[v])):
            if candidates >> vertex & 1:
                candidates &= neighbors[vertex]
        return candidates

    def clique_of(self, weight: int, candidates: int) -> int:
        """A clique among `candidates` of at least `weight`, which is above 0. Otherwise 0."""
        stack = [(0, candidates, weight)]
        while stack:
            self.deadline.check()
            clique, candidates, lacking = stack.pop()
            taken, candidates, order = self._simplify(candidates, lacking)
            clique, lacking = clique | taken, lacking - self.weigh(taken)
            if lacking <= 0:
                return clique | self.greedy_clique(candidates)
            if candidates and self._may_hold(lacking, candidates, order):
                loner = order[-1]
                stack.append((clique, candidates & self.neighbors[loner], lacking))
                stack.append((clique, candidates ^ 1 << loner, lacking))
        return 0

    def _simplify(self, candidates: int, lacking: int) -> tuple[int, int, list[int]]:
        """Drop vertices with too few neighbours, and take those that some best clique holds.

        Returns the taken vertices, the rest, and the rest again with the best connected first.
        """
        neighbors, weights, weigh = self.neighbors, self.weights, self.weigh
        taken, before = 0, -1
        order: Sequence[int] = members(candidates)
        degrees: dict[int, int] = {}
        while candidates != before:
            before, degrees, total = candidates, {}, weigh(candidates)
            if total < lacking:
                return 0, 0, []
            for vertex in order:
                if not candidates >> vertex & 1:
                    continue
                around = candidates & neighbors[vertex]
                degree = weigh(around)
                if degree < lacking:
                    candidates ^= 1 << vertex
                    total -= weights[vertex]
                elif total - degree <= weights[vertex]:
                    taken |= 1 << vertex
                    candidates = around ^ 1 << vertex
                    total, lacking = degree - weights[vertex], lacking - weights[vertex]
                else:
                    degrees[vertex] = degree
            order = list(degrees)
        return taken, candidates, sorted(order, key=degrees.__getitem__, reverse=True)

    def _may_hold(self, weight: int, candidates: int, order: Sequence[int]) -> bool:
        """The colouring bound: a clique has at most one vertex of each independent set.

        Sets start from the best connected vertices, which are the hardest to pair with a stranger.
        In a dense graph that comes close to a maximum matching of the complement.
        """
        neighbors, left, bound = self.neighbors, list(self.weights), 0
        for vertex in order:
            while left[vertex]:
                independent, charge = [vertex], left[vertex]
                strangers = candidates & ~neighbors[vertex]
                while strangers:
                    other = strangers.bit_length() - 1
                    independent.append(other)
                    charge = min(charge, left[other])
                    strangers &= ~neighbors[other]
                bound += charge
                if bound >= weight:
                    return True
                for other in independent:
                    left[other] -= charge
                    if not left[other]:
                        candidates ^= 1 << other
        return False
