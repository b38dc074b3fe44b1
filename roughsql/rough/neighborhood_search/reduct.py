"""The neighborhood methods from end to end."""

from collections.abc import Sequence

from roughsql.bitsets import mask_of, members
from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.progress import Progress
from roughsql.rough.costs import Costs
from roughsql.rough.exact.cheapest import cheapest_first
from roughsql.rough.exact.hitting import Prices
from roughsql.rough.exact.implicit import Discernibility, Leaders
from roughsql.rough.greedy.criteria import MOST_POSITIVE, gain_per_cost, weighted_cost
from roughsql.rough.greedy.search import Review, announcer, find_reduct, forward_order
from roughsql.rough.neighborhood_search.method import (
    ExactNrs,
    Fuzzy,
    MaxNrs,
    Nmcbrs,
    Nrs,
    TestCost,
    VpNrs,
)
from roughsql.rough.neighborhoods.blocks import exact_or_nothing
from roughsql.rough.neighborhoods.fuzzy import FuzzyRough
from roughsql.rough.neighborhoods.models import (
    Classic,
    ConsistentBlocks,
    MaxDecision,
    NeighborhoodModel,
    VariablePrecision,
)
from roughsql.rough.neighborhoods.pairs import Pairs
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
    if isinstance(method, Fuzzy):
        return FuzzyRough.of(space)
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
        progress.stage("Finding the positive rows of all columns")
        if not (full := model.count(space.columns)):
            raise InputError(no_positive_rows(model))
        if isinstance(method, ExactNrs) and isinstance(model, Classic):
            prices = costs or Costs.uniform(len(space.names))
            columns, lower = cheapest_reduct(model, prices, keep, deadline, progress)
            objective: Objective = "cost" if costs else "size"
            bound = Bound(objective, prices.total(columns), lower, deadline.stopped_by)
            order = kept = forward_order(model, start=keep, among=columns)
        else:
            criterion = MOST_POSITIVE
            if isinstance(method, TestCost) and costs:
                criterion = weighted_cost(costs, method.rho)
            review = announcer(progress, model.parts)
            order, kept = find_reduct(model, criterion, keep, costs, review)
        positive = model.count(kept)
        one_sided = positive > full and len(set(space.labels[model.positive_points(kept)])) == 1

        def measured(columns: Sequence[int]) -> Measures:
            return Measures(model.count(columns) / model.parts)

        steps = [(column, measured(order[:end])) for end, column in enumerate(order, 1)]
    return NeighborhoodSelection(
        kept, measured(kept), measured(space.columns), steps, model.delta, one_sided, bound, costs
    )


def cheapest_reduct(
    model: Classic, costs: Costs, keep: Sequence[int], deadline: Deadline, progress: Progress
) -> tuple[tuple[int, ...], int]:
    """The cheapest reduct that holds `keep`, and a lower bound on its cost.

    Greedy searches supply the first reducts. After the deadline or Ctrl-C it is the best found.
    """
    leaders, lower = Leaders(1, prices := Prices(costs)), costs.bound(keep)

    def seed(exponent: float, review: Review) -> None:
        found = find_reduct(model, gain_per_cost(costs, exponent), keep, costs, review)
        leaders.admit({mask_of(found.kept): 0})

    seed(1, announcer(progress))
    with deadline.attempt():
        for exponent in (0.5, 2) if len(set(costs.full + costs.discounted)) > 1 else ():
            seed(exponent, lambda searches: deadline.check())
        progress.stage("Searching for a better reduct")
        known = Discernibility(Pairs(model, costs, keep), prices, keep, progress)
        # Each node costs a call to numpy, so going through all the ties would take far too long.
        lower = cheapest_first(known, leaders, deadline, break_ties=False)
    return members(leaders.in_order()[0]), lower


def no_positive_rows(model: NeighborhoodModel) -> str:
    if isinstance(model, FuzzyRough):
        return "Every row equals one of another label, so no column helps. Use --method gain."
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
