"""The cheapest reducts of any monotone relation: deepen, prove, then break the ties."""

from collections.abc import Iterator
from contextlib import suppress

from roughsql.deadline import Deadline, OutOfTime
from roughsql.rough.exact.hitting import Hypergraph, deepen, members
from roughsql.rough.exact.implicit import Discernibility, Leaders, exhaust

# These change only the speed, and what a search that runs out of time has to show.
LEVELS = 16
"""Of deepening. Enough to try every size of a usual reduct."""
DEEPENING_SHARE = 0.25
"""Of the time limit. Deepening proves a lower bound; the rest goes to finding better reducts."""
AT_ONCE_SHARE, AT_ONCE_SECONDS = 0.1, 3.0
"""A small table's whole list takes less than this, and less than a greedy search would."""


def cheapest_first(
    known: Discernibility, leaders: Leaders, deadline: Deadline, break_ties: bool = True
) -> int:
    """Fill `leaders`, which holds a first reduct. Returns a cost below which none was missed."""
    unit, costs = known.prices.unit, known.prices.costs
    lower = max(costs.bound(members(known.keep)), min(costs.discounted))
    share = deadline.sooner(deadline.seconds * DEEPENING_SHARE)

    def best() -> int:
        return min(leaders.rank(*reduct) for reduct in leaders.granules.items()) // unit

    with deadline.attempt():
        with suppress(OutOfTime):
            for level in deepen(lower, best, LEVELS):
                _search(known, leaders, share, level)
                lower = level
        # A proof that nothing is cheaper takes far less time than breaking the ties.
        if leaders.wanted == 1 and lower < (level := best()):
            _search(known, leaders, deadline, level)
            lower = level
        if break_ties:
            _search(known, leaders, deadline)
    return min(lower, leaders.ceiling // unit)


def all_at_once(known: Discernibility, leaders: Leaders, deadline: Deadline) -> bool:
    """Try briefly to fill `leaders` with no first reduct and no bound. True if that finished."""
    brief = deadline.sooner(min(deadline.seconds * AT_ONCE_SHARE, AT_ONCE_SECONDS))
    with deadline.attempt(), suppress(OutOfTime):
        _search(known, leaders, brief)
        return True
    return False


def _search(
    known: Discernibility, leaders: Leaders, deadline: Deadline, level: int | None = None
) -> None:
    """Find every leader. With `level`, only those that cost less than that and than the last."""
    unit, check = known.prices.unit, deadline.check

    def ceiling() -> int:
        return leaders.ceiling if level is None else min(level, leaders.ceiling // unit) * unit

    def propose(graph: Hypergraph) -> Iterator[int | None]:
        return graph.minimal_sets(known.keep, ceiling, check, known.relation.affordable_clauses)

    exhaust(known, propose, leaders, ceiling, check)
