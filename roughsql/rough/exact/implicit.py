"""Hitting sets of clauses that are never all listed: propose, check in SQL, learn, repeat.

Every reduct contains a minimal hitting set of the clauses known so far. One of those that passes
the check is a reduct. One that fails yields new clauses.
"""

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

from roughsql.bitsets import mask_of
from roughsql.rough.exact.hitting import Hypergraph, Prices, members
from roughsql.rough.granules.clauses import consistent_rows, count_if_pure, missed_clauses
from roughsql.rough.granules.rows import Rows
from roughsql.table.coded import CodedTable

# These change only the speed and the memory.
LARGEST_UNSAMPLED, SAMPLE_ROWS = 25_000, 8000
"""Most sets fail, and a sample refutes them in a statement that costs little more than its plan."""
ROWS_A_BATCH = 1_000_000
"""Rows times sets: a fraction of a second, since the time limit is looked at between batches."""
FEWEST_SETS, MOST_SETS = 16, 1000
"""Of a batch. It grows while sets pass, and shrinks while they fail, since failures teach."""
CLAUSES_A_FETCH, CLAUSE_BITS_A_FETCH = 2000, 200_000
"""Only the shortest clauses prune much, and Python decodes each bit by bit."""
MOST_CLAUSES, MOST_CLAUSE_BITS = 100_000, 20_000_000
"""Beyond either, the longest clauses are forgotten. A set that misses one teaches it again."""

Proposals = Callable[[Hypergraph], Iterator[int | None]]
"""Minimal hitting sets of a hypergraph. None asks for those so far to be checked."""


class Discernibility:
    """A table's rows, and those of its clauses that are known."""

    def __init__(self, coded: CodedTable, prices: Prices) -> None:
        self.coded, self.prices, self.table = coded, prices, coded.table
        self.keep = mask_of(self.table.keep)
        self.sampled = self.table.rows > LARGEST_UNSAMPLED
        self.learnt: set[int] = set()
        """The clauses that are not yet in `graph()`."""
        self._graph = Hypergraph((), prices)
        self._room = min(MOST_CLAUSES, MOST_CLAUSE_BITS // len(self.table.columns))

    @cached_property
    def whole(self) -> Rows:
        """Made only when needed: on a large table the sample may refute every rival."""
        return consistent_rows(self.coded)

    @cached_property
    def sample(self) -> Rows:
        if not self.sampled:
            return self.whole
        return consistent_rows(self.coded, one_in=self.table.rows // SAMPLE_ROWS)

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
        passed = self._passing(self.sample, sets, check)
        return self._passing(self.whole, list(passed), check) if passed and self.sampled else passed

    def _passing(
        self, rows: Rows, sets: Sequence[int], check: Callable[[], None]
    ) -> dict[int, int]:
        passed, waiting, size = {}, list(sets), sets_a_batch(rows)
        while waiting:
            check()
            batch, failed = waiting[:size], []
            counted = count_if_pure(rows, [members(candidate) for candidate in batch])
            for candidate, granules in zip(batch, counted, strict=True):
                if granules is None:
                    failed.append(members(candidate))
                else:
                    passed[candidate] = granules
            if failed:
                most = min(CLAUSES_A_FETCH, CLAUSE_BITS_A_FETCH // len(self.table.columns))
                self.learnt |= missed_clauses(rows, failed, most)
            waiting = [candidate for candidate in waiting[size:] if not self.refutes(candidate)]
        return passed


def sets_a_batch(rows: Rows) -> int:
    return max(1, min(MOST_SETS, ROWS_A_BATCH // max(rows.size * len(rows.layout.words), 1)))


class Leaders:
    """The `wanted` reducts of the lowest rank that have been found."""

    def __init__(self, wanted: int, rank: Callable[[int, int], int], highest: int) -> None:
        """`rank` takes a reduct and its granules, and is always below `highest`."""
        self.wanted, self.rank = wanted, rank
        self.granules: dict[int, int] = {}
        self.ceiling = highest
        """A reduct must rank below this to get in."""
        self._worst_first: list[tuple[int, int]] = []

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
                known.table.engine.progress.stage(_progress(graph, leaders))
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
        found = f"the best so far has {reduct.bit_count()} columns and {granules:,} granules"
    return f"Searching with {len(graph.clauses):,} clauses; {found}"
