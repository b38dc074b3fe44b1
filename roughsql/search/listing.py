"""Every reduct, or the first few in some order, and the core."""

from dataclasses import dataclass

from roughsql.deadline import Deadline
from roughsql.granules.approximations import core_among
from roughsql.search.costs import Costs, read_costs
from roughsql.search.exact import best_reducts
from roughsql.search.selection import Task
from roughsql.table.coded import CodedTable


@dataclass(frozen=True)
class Listing:
    coded: CodedTable
    positive: int
    order: str
    reducts: dict[tuple[int, ...], int]
    """The granules of each reduct, in order."""
    core: list[int]
    costs: Costs | None
    more: bool
    """Whether a reduct beyond those listed was found."""
    stopped_by: str | None
    lower_bound: int
    """On the size, granules or cost of the reducts that a stopped search missed."""


def list_reducts(task: Task, order: str, most: int, capped: bool) -> Listing:
    """The first `most` reducts. `capped` says that they are expected to be all."""
    table, deadline, costs = task.table, Deadline(task.options.time_limit), None
    if task.options.costs is not None:
        unused = [*table.set_aside, table.decision]
        costs = read_costs(task.options.costs, table.names(table.columns), unused, task.workspace)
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
