"""The cheapest reducts, by iterative deepening and then branch and bound."""

from contextlib import suppress

from roughsql.deadline import Deadline, OutOfTime
from roughsql.search.exact.implicit import Discernibility, Leaders, exhaust

LEVELS = 16
"""Deepening climbs to the cost of the first reduct in about this many steps."""
DEEPENING_SHARE = 0.25
"""Of the time limit. Deepening proves a lower bound; the rest goes to finding better reducts."""
AT_ONCE_SHARE, AT_ONCE_SECONDS = 0.1, 3.0


def cheapest_first(known: Discernibility, leaders: Leaders, deadline: Deadline) -> int:
    """Fill `leaders`, which holds a first reduct. Returns a cost below which none was missed."""
    unit, costs = known.prices.unit, known.prices.costs
    lower = max(costs.bound(known.table.keep), min(costs.discounted))
    share = Deadline(deadline.seconds * DEEPENING_SHARE)

    def best() -> int:
        return min(leaders.rank(*reduct) for reduct in leaders.granules.items()) // unit

    with deadline.attempt():
        step = max(1, best() // LEVELS)
        with suppress(OutOfTime):
            while lower + step < best():
                _search(known, leaders, [deadline, share], lower + step)
                lower += step
        # A proof that nothing is cheaper takes far less time than breaking the ties.
        with suppress(OutOfTime):
            limits = [deadline] if leaders.wanted == 1 else [deadline, share]
            _search(known, leaders, limits, level := best())
            lower = level
        _search(known, leaders, [deadline])
    return min(lower, leaders.ceiling // unit)


def all_at_once(known: Discernibility, leaders: Leaders, deadline: Deadline) -> bool:
    """Try briefly to fill `leaders` with no first reduct and no bound. True if that finished."""
    brief = Deadline(min(deadline.seconds * AT_ONCE_SHARE, AT_ONCE_SECONDS))
    with deadline.attempt(), suppress(OutOfTime):
        _search(known, leaders, [brief])
        return True
    return False


def _search(
    known: Discernibility, leaders: Leaders, limits: list[Deadline], level: int | None = None
) -> None:
    """Find every leader. With `level`, only those that cost less than that and than the last."""
    unit = known.prices.unit

    def check() -> None:
        for limit in limits:
            limit.check()

    def ceiling() -> int:
        return leaders.ceiling if level is None else min(level, leaders.ceiling // unit) * unit

    exhaust(known, lambda g: g.minimal_sets(known.keep, ceiling, check), leaders, ceiling, check)
