"""A*RSOR: the reducts with the fewest granules.

f(B) is the number of granules of B together with the decision. It never falls as B grows, and for
a reduct it is the number of granules.
"""

import heapq
from collections.abc import Iterator

from roughsql.deadline import Deadline
from roughsql.rough.exact.hitting import Hypergraph, SearchNode, members
from roughsql.rough.exact.implicit import MOST_SETS, Discernibility, Leaders, exhaust
from roughsql.rough.granules.clauses import count_cells
from roughsql.rough.granules.relation import ConsistentGranules
from roughsql.rough.granules.rows import Rows

# These change only the speed, the memory, and what a search that runs out of time has to show.
MOST_OPEN, MOST_REMEMBERED = 200_000, 500_000
"""Nodes, and values of f: some tens of MB each."""
BEST_FIRST_SHARE = 0.5
"""After this share of the time limit, or with too many open nodes, the search goes depth first.

That needs little memory and finds better reducts on the way, but the lower bound stops rising.
"""

Open = tuple[int, int, int]
"""A bound on the rank of any reduct below a node, and the node's chosen and allowed columns."""


def fewest_granules_first(known: Discernibility, leaders: Leaders, deadline: Deadline) -> int:
    """Fill `leaders`, which holds a first reduct. Returns a bound on any reduct's granules."""
    search = AStar(known, leaders, deadline)
    with deadline.attempt():
        exhaust(known, search.goals, leaders, lambda: leaders.ceiling, deadline.check)
        return min(leaders.granules.values())
    return search.lower


class AStar:
    def __init__(self, known: Discernibility, leaders: Leaders, deadline: Deadline) -> None:
        self.known, self.leaders, self.deadline = known, leaders, deadline
        self.unit = known.prices.unit
        self.share = deadline.sooner(deadline.seconds * BEST_FIRST_SHARE)
        self.lower = 1
        self._f: dict[int, int] = {}

    def goals(self, graph: Hypergraph) -> Iterator[int | None]:
        """The minimal hitting sets whose f doesn't rule them out, lowest f first."""
        leaders, keep = self.leaders, self.known.keep
        heap: list[Open] = [(0, keep, graph.node(keep).allowed)]
        stack: list[Open] = []
        lowest_goal = leaders.ceiling
        while heap or stack:
            if not stack:
                self.lower = max(self.lower, min(heap[0][0], lowest_goal) // self.unit)
            granules = self._granules()
            children: list[SearchNode] = []
            while (heap or stack) and len(children) < min(granules.sets_a_batch, MOST_SETS):
                self.deadline.check()
                rank, chosen, allowed = stack.pop() if stack else heapq.heappop(heap)
                if rank < leaders.ceiling:
                    node = graph.node(keep, chosen, allowed)
                    if node.unhit:
                        children += self._expand(graph, node, rank)
                    else:
                        lowest_goal = min(lowest_goal, rank)
                        yield chosen
            opened = sorted(self._ranked(graph, granules.rows, children), reverse=True)
            if stack or len(heap) > MOST_OPEN or self.share.passed:
                stack += opened
            else:
                for entry in opened:
                    heapq.heappush(heap, entry)
            yield None

    def _expand(self, graph: Hypergraph, node: SearchNode, rank: int) -> list[SearchNode]:
        """Branch on one open clause. Columns that leave no choice, such as the core, come free."""
        room = self.leaders.ceiling - rank // self.unit * self.unit
        children = graph.branches(node, room)
        while len(children) == 1 and children[0].unhit:
            children = graph.branches(children[0], room)
        return children

    def _ranked(self, graph: Hypergraph, rows: Rows, nodes: list[SearchNode]) -> list[Open]:
        """The nodes that could lead to a leader. Ranks go by f, then by size, then by name."""
        bounds = ((node, node.price + graph.still_to_pay(node, self.unit)) for node in nodes)
        alive = [(node, price) for node, price in bounds if price < self.unit]
        if len(self._f) > MOST_REMEMBERED:
            self._f.clear()
        new = [node.chosen for node, _ in alive if node.chosen not in self._f]
        self._f.update(zip(new, count_cells(rows, [members(one) for one in new]), strict=True))
        ranked = ((self._f[n.chosen] * self.unit + p, n.chosen, n.allowed) for n, p in alive)
        return [entry for entry in ranked if entry[0] < self.leaders.ceiling]

    def _granules(self) -> ConsistentGranules:
        """A sample's f is a lower bound, and a good one while granules are few."""
        whole = self.known.relation
        assert isinstance(whole, ConsistentGranules)
        sample = whole.sample or whole
        return sample if 2 * self.leaders.ceiling // self.unit < sample.rows.size else whole
