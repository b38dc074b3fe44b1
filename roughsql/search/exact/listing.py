"""Every reduct, or the first few in some order, and the core."""

from dataclasses import dataclass

from roughsql.deadline import Deadline
from roughsql.granules.approximations import core_among
from roughsql.search.costs import Costs, costs_of
from roughsql.search.exact.method import Exact
from roughsql.search.exact.reducts import best_reducts
from roughsql.search.method import Task
from roughsql.search.selection import Objective
from roughsql.table.coded import CodedTable


@dataclass(frozen=True)
class Listing:
    coded: CodedTable
    positive: int
    order: Objective
    reducts: dict[tuple[int, ...], int]
    """The granules of each reduct, in order."""
    core: list[int]
    costs: Costs | None
    more: bool
    """Whether a reduct beyond those listed was found."""
    stopped_by: str | None
    lower_bound: int
    """On the size, granules or cost of the reducts that a stopped search missed."""


def list_reducts(task: Task, most: int, capped: bool) -> Listing:
    """The first `most` reducts by an `Exact` method. `capped` says that they should be all."""
    table, method = task.table, task.method
    assert isinstance(method, Exact)
    deadline, order = Deadline(method.time_limit), method.objective
    costs = costs_of(method.costs, table, task.workspace)
    # A* counts the granules of every node, which pays only if most reducts aren't wanted.
    resort = order == "granules" and capped
    outcome = best_reducts(task, "size" if resort else order, costs, most + 1, deadline)
    found, more = list(outcome.reducts.items())[:most], len(outcome.reducts) > most
    known = outcome.known
    stopped_by: str | None = deadline.stopped_by
    if resort:
        found.sort(key=lambda reduct: reduct[1])
        if more and not stopped_by:
            stopped_by = f"the limit of {most:,} reducts"

    core = set(table.columns).intersection(*outcome.reducts)
    if (more or stopped_by) and (doubtful := core - set(table.keep)):
        table.engine.progress.stage("Finding the core")
        core = {*table.keep, *core_among(known.whole, doubtful, table.rows)}
    return Listing(
        known.coded,
        outcome.positive,
        order,
        dict(found),
        sorted(core),
        costs,
        more,
        stopped_by,
        0 if resort else outcome.lower_bound,
    )
