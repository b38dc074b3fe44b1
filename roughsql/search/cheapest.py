"""The cheapest reducts, by iterative deepening and then branch and bound."""

from contextlib import suppress

from roughsql.deadline import Deadline, OutOfTime
from roughsql.search.implicit import Discernibility, Leaders, exhaust

LEVELS = 16
"""Deepening climbs to the cost of the first reduct in about this many steps."""
DEEPENING_SHARE = 0.25
"""Of the time limit. Deepening proves a lower bound; the rest goes to finding better reducts."""


def cheapest_first(known: Discernibility, leaders: Leaders, deadline: Deadline) -> int:
    """Fill `leaders`, which holds a first reduct. Returns a cost below which none was missed."""
    unit, lower = known.prices.unit, 0
    share = Deadline(deadline.seconds * DEEPENING_SHARE)

    def search(level: int, limit: Deadline, ties: bool = False) -> None:
        def ceiling() -> int:
            return leaders.ceiling if ties else min(level, leaders.ceiling // unit) * unit

        def check() -> None:
            deadline.check()
            limit.check()

        exhaust(
            known, lambda g: g.minimal_sets(known.keep, ceiling, check), leaders, ceiling, check
        )

    def best() -> int:
        return min(leaders.rank(*reduct) for reduct in leaders.granules.items()) // unit

    with deadline.attempt():
        step = max(1, best() // LEVELS)
        with suppress(OutOfTime):
            while lower + step < best():
                search(lower + step, share)
                lower += step
        # A proof that nothing is cheaper takes far less time than breaking the ties.
        search(level := best(), deadline)
        lower = level
        search(level, deadline, ties=True)
    return lower
