"""The neighborhood methods from end to end."""

import math
from collections.abc import Sequence

from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.progress import Progress
from roughsql.rough.costs import Costs
from roughsql.rough.neighborhood_search.cheapest import cheapest_reduct
from roughsql.rough.neighborhood_search.forward import (
    Merit,
    add_columns,
    find_reduct,
    most_positive,
    weighted_cost,
)
from roughsql.rough.neighborhood_search.method import ExactNrs, MaxNrs, Nmcbrs, Nrs, TestCost, VpNrs
from roughsql.rough.neighborhoods.blocks import exact_or_nothing
from roughsql.rough.neighborhoods.models import (
    Classic,
    ConsistentBlocks,
    MaxDecision,
    NeighborhoodModel,
    VariablePrecision,
)
from roughsql.rough.neighborhoods.radius import choose_delta
from roughsql.rough.neighborhoods.scaling import as_space, distinct_points, fetch_points
from roughsql.rough.neighborhoods.space import Space
from roughsql.rough.selection import Bound, Measures, NeighborhoodSelection, Objective
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Query, Relation
from roughsql.table.decision_table import DecisionTable

MOST_CELLS = 50_000_000
"""A limit on points times columns, and on points times labels: 400 MB of doubles."""


def load(table: DecisionTable, method: Nrs) -> Space:
    """The table's distinct rows, unless they are too many for the method."""
    table.engine.progress.stage("Scaling the columns")
    points = distinct_points(table)
    refuse_too_many(table, method, points, "distinct rows")
    return as_space(table, fetch_points(table, points)).merged()


def refuse_too_many(table: DecisionTable, method: Nrs, rows: Query | Relation, what: str) -> None:
    limit = min(method.most_points, MOST_CELLS // max(len(table.columns), len(table.labels)))
    if (
        table.rows > limit
        and (count := table.engine.fetch(q.select([q.count()], rows))[0][0]) > limit
    ):
        larger = f"nrs (up to {Nrs.most_points:,}) or " * (method.most_points < Nrs.most_points)
        raise InputError(
            f"The table has {count:,} {what}, and the limit for {method.name} on neighborhoods is"
            f" {limit:,}. Use --method {larger}gain (any size, on binned numbers), or a part of the"
            " rows."
        )


def model_of(method: Nrs, space: Space, deadline: Deadline) -> NeighborhoodModel:
    delta = choose_delta(space) if method.delta is None else method.delta
    match method:
        case VpNrs():
            return VariablePrecision(space, delta, method.beta)
        case MaxNrs():
            return MaxDecision(space, delta)
        case Nmcbrs():
            return ConsistentBlocks(space, delta, deadline)
    return Classic(space, delta)


def reduce_space(
    space: Space, method: Nrs, keep: Sequence[int], costs: Costs | None, progress: Progress
) -> NeighborhoodSelection:
    deadline, bound = Deadline(method.time_limit), None
    model = model_of(method, space, deadline)
    with exact_or_nothing(deadline, model.delta):
        progress.stage(f"Finding the positive rows of all columns at δ = {model.delta:g}")
        if not (full := model.count(space.columns)):
            raise InputError(no_positive_rows(model))
        if isinstance(method, ExactNrs) and isinstance(model, Classic):
            prices = costs or Costs.uniform(len(space.names))
            columns, lower = cheapest_reduct(model, prices, keep, deadline, progress)
            objective: Objective = "cost" if costs else "size"
            bound = Bound(objective, prices.total(columns), lower, deadline.stopped_by)
            never = Deadline(math.inf)
            added = add_columns(model, keep, columns, full, most_positive, progress, never)
            kept = tuple(added)
        else:
            merit: Merit = most_positive
            if isinstance(method, TestCost) and costs:
                merit = weighted_cost(costs, method.rho, space.rows)
            added, kept = find_reduct(model, keep, merit, costs, progress, deadline)
        positive = model.count(kept)
        one_sided = positive > full and len(set(space.labels[model.positive(kept)])) == 1
    steps = [(column, Measures(count)) for column, count in added.items()]
    return NeighborhoodSelection(
        kept, Measures(positive), Measures(full), steps, model.delta, one_sided, bound, costs
    )


def no_positive_rows(model: NeighborhoodModel) -> str:
    cause = f"At δ = {model.delta:g} no row is positive, even under all columns"
    if 0 < (smaller := choose_delta(model.space)) < model.delta:
        return (
            f"{cause}: each has neighbours of another label. δ is a distance between rows whose"
            f" columns are scaled to 0..1. Lower --delta; auto picks {smaller:g} here."
        )
    return (
        f"{cause}: rows of different labels agree in every column, so no δ tells them apart."
        " Use --method gain, which also counts votes."
    )
