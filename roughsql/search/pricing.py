"""What a report says about costs and proofs."""

from dataclasses import replace

from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.search.costs import Costs, read_costs
from roughsql.search.cover import Cover
from roughsql.search.selection import Selection, Task

PRICED_METHODS = ("cheapest", "test-cost")


def costs_for(task: Task) -> Costs | None:
    """The prices of the table's columns, if the method weighs them."""
    table, options = task.table, task.options
    if options.method not in PRICED_METHODS:
        return None
    if options.costs is None:
        raise InputError(f"--method {options.method} needs --costs, a table of attribute,cost.")
    unused = [*table.set_aside, table.decision]
    return read_costs(options.costs, table.names(table.columns), unused, task.workspace)


def with_cost(selection: Selection, costs: Costs) -> Selection:
    """Add the cost, and the saving over all columns."""
    cost, full = costs.total(selection.columns), costs.total(range(len(costs.full)))
    saving = (full - cost) / full if full else 0.0
    note = (
        f"Cost: {_money(costs, cost)}, against {_money(costs, full)} for all columns:"
        f" a saving of {_money(costs, full - cost)} ({saving:.1%})."
    )
    return replace(
        selection,
        cost=costs.amount(cost),
        notes=[note, *selection.notes],
        details={**selection.details, "full_cost": costs.amount(full), "saving": saving},
    )


def with_proof(
    selection: Selection, cover: Cover, costs: Costs | None, deadline: Deadline
) -> Selection:
    """Say how far an exact search got. Without `costs`, it counted columns."""
    if cover.optimal:
        stopped = f"Proven: no reduct {'is cheaper' if costs else 'has fewer columns'}."
    else:
        least = _money(costs, cover.lower_bound) if costs else cover.lower_bound
        stopped = (
            f"Not proven: {deadline.stopped_by} ended the search. This is the best reduct found;"
            f" none {'costs less' if costs else 'has fewer columns'} than {least}."
            " To search longer, raise --time-limit."
        )
    lower_bound = costs.amount(cover.lower_bound) if costs else cover.lower_bound
    details = {**selection.details, "lower_bound": lower_bound}
    return replace(selection, optimal=cover.optimal, stopped=stopped, details=details)


def _money(costs: Costs, units: int) -> str:
    return f"{costs.amount(units):,.12g}"
