"""Hitting sets of clauses that are never all listed: propose, check, learn, repeat.

Every reduct contains a minimal hitting set of the clauses known so far. One of those that passes
the check is a reduct. One that fails yields new clauses.
"""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from roughsql.bitsets import mask_of
from roughsql.progress import Progress
from roughsql.rough.exact.hitting import Hypergraph, Prices, members
from roughsql.rough.relation import Indiscernibility

# These change only the speed and the memory.
FEWEST_SETS, MOST_SETS = 16, 1000
"""Of a batch. It grows while sets pass, and shrinks while they fail, since failures teach."""
MOST_CLAUSES, MOST_CLAUSE_BITS = 100_000, 20_000_000
"""Beyond either, the longest clauses are forgotten. A set that misses one teaches it again."""

Proposals = Callable[[Hypergraph], Iterator[int | None]]
"""Minimal hitting sets of a hypergraph. None asks for those so far to be checked."""


class Discernibility:
    """A relation, and those of its clauses that are known."""

    def __init__(
        self, relation: Indiscernibility, prices: Prices, keep: Sequence[int], progress: Progress
    ) -> None:
        self.relation, self.prices, self.progress = relation, prices, progress
        self.keep = mask_of(keep)
        self.learnt: set[int] = set()
        """The clauses that are not yet in `graph()`."""
        self._graph = Hypergraph((), prices)
        self._room = min(MOST_CLAUSES, MOST_CLAUSE_BITS // len(relation.columns))

    def graph(self) -> Hypergraph:
        """The known clauses, the newest first where there is no room for all.

        The room then grows a little, or a search could learn and forget the same ones for ever.
        """
        if self.learnt:
            merged = Hypergraph(sorted({*self._graph.clauses, *self.learnt}), self.prices)
            minimal = merged.without_supersets(self.learnt)
            if len(minimal) > self._room:
                self._room += 1 + self._room // 50
                minimal.sort(key=lambda clause: clause not in self.learnt)
            self._graph, self.learnt = Hypergraph(sorted(minimal[: self._room]), self.prices), set()
        return self._graph

    def refutes(self, candidate: int) -> bool:
        """Whether a set misses one of the newest clauses."""
        return not all(map(candidate.__and__, self.learnt))

    def sufficient(self, sets: Sequence[int], check: Callable[[], None]) -> dict[int, int]:
        """The granules of each set that keeps the positive region. The others yield clauses."""
        if sample := self.relation.sample:
            sets = list(self._passing(sample, sets, check))
        return self._passing(self.relation, sets, check)

    def _passing(
        self, relation: Indiscernibility, sets: Sequence[int], check: Callable[[], None]
    ) -> dict[int, int]:
        passed, waiting = {}, list(sets)
        while waiting:
            check()
            batch, failed = waiting[: min(relation.sets_a_batch, MOST_SETS)], []
            counted = relation.sufficient([members(candidate) for candidate in batch])
            for candidate, granules in zip(batch, counted, strict=True):
                if granules is None:
                    failed.append(members(candidate))
                else:
                    passed[candidate] = granules
            if failed:
                self.learnt |= relation.clauses(failed)
            waiting = [one for one in waiting[len(batch) :] if not self.refutes(one)]
        return passed


class Leaders:
    """The `wanted` reducts of the lowest rank that have been found."""

    def __init__(self, wanted: int, prices: Prices, most_granules: int = 0) -> None:
        """With `most_granules`, reducts rank by their granules first."""
        self.wanted, self.prices, self.by_granules = wanted, prices, most_granules > 0
        self.granules: dict[int, int] = {}
        self.ceiling = (sum(prices.costs.full) + most_granules + 1) * prices.unit
        """A reduct must rank below this to get in."""
        self._worst_first: list[tuple[int, int]] = []

    def rank(self, reduct: int, granules: int) -> int:
        return self.prices.exact(members(reduct)) + self.by_granules * granules * self.prices.unit

    def admit(self, reducts: Mapping[int, int]) -> None:
        for reduct, granules in reducts.items():
            if reduct not in self.granules:
                heapq.heappush(self._worst_first, (-self.rank(reduct, granules), reduct))
                self.granules[reduct] = granules
                if len(self._worst_first) > self.wanted:
                    del self.granules[heapq.heappop(self._worst_first)[1]]
        if len(self._worst_first) == self.wanted:
            self.ceiling = -self._worst_first[0][0]

    def in_order(self) -> list[int]:
        return sorted(self.granules, key=lambda reduct: self.rank(reduct, self.granules[reduct]))


def exhaust(
    known: Discernibility,
    propose: Proposals,
    leaders: Leaders,
    ceiling: Callable[[], int],
    check: Callable[[], None],
) -> None:
    """Offer `leaders` every reduct priced below the ceiling that `propose` doesn't rule out.

    A pass starts again once it has learnt much. A whole pass is final when none of the sets that
    failed in it can be completed below the ceiling.
    """
    size = FEWEST_SETS
    while True:
        graph = known.graph()
        failed: list[int] = []
        pending: list[int] = []
        for candidate in chain(propose(graph), [None]):
            if candidate is not None and candidate not in leaders.granules:
                (failed if known.refutes(candidate) else pending).append(candidate)
            if pending and (candidate is None or len(pending) >= size):
                leaders.admit(passed := known.sufficient(pending, check))
                failed += [one for one in pending if one not in passed]
                size = size * 4 if 2 * len(passed) >= len(pending) else size // 2
                size, pending = max(FEWEST_SETS, min(size, MOST_SETS)), []
                known.progress.stage(_progress(graph, leaders))
            if len(failed) > MOST_SETS + len(leaders.granules) // 4 or (
                4 * len(known.learnt) > len(graph.clauses) + len(leaders.granules)
            ):
                break
        else:
            graph = known.graph()
            nodes = (graph.node(candidate) for candidate in failed)
            if all(node.unhit and not graph.branches(node, ceiling()) for node in nodes):
                return


def _progress(graph: Hypergraph, leaders: Leaders) -> str:
    if leaders.wanted > 1:
        found = f"{len(leaders.granules):,} reducts so far"
    else:
        [(reduct, granules)] = leaders.granules.items()
        found = f"the best so far has {reduct.bit_count()} columns"
        found += f" and {granules:,} granules" if granules else ""
    return f"Searching with {len(graph.clauses):,} clauses; {found}"
