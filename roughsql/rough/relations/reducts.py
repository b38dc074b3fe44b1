"""The forward and exact methods under a relation, from end to end."""

import math

from roughsql.bitsets import mask_of, members
from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.rough.costs import Costs, costs_of
from roughsql.rough.exact.cheapest import cheapest_first
from roughsql.rough.exact.hitting import Prices
from roughsql.rough.exact.implicit import Discernibility, Leaders
from roughsql.rough.exact.method import Exact
from roughsql.rough.exact.reducts import ReductListing
from roughsql.rough.greedy.criteria import GAIN, Criterion
from roughsql.rough.greedy.search import Reduct, announcer, find_reduct, forward_order
from roughsql.rough.method import Task
from roughsql.rough.relations.base import RowRelation
from roughsql.rough.relations.method import Related, relate
from roughsql.rough.selection import Measures, RelationSelection
from roughsql.table.coded import code_table

SAMPLE_WORK = 250_000
"""A larger table is first searched on a part that takes about this much `work`. That decides which
reduct is found, never whether it is one."""


def select(task: Task, method: Related) -> RelationSelection:
    bound = costs = None
    if isinstance(method.plain, Exact):
        best = best_reducts(task, method, 1)
        [columns], relation, bound, costs = best.reducts, best.relation, best.bound, best.costs
        assert isinstance(relation, RowRelation)
        order = kept = [*task.table.keep, *(c for c in columns if c not in task.table.keep)]
    else:
        relation = relate(code_table(task.table, task.binning), method.comparing)
        order, kept = _forward(relation, method, method.plain.criterion)
    task.table.engine.progress.stage("Measuring the reduct")
    prefixes = relation.positive([order[:end] for end in range(1, len(order) + 1)])
    steps = [(column, Measures(x.positive)) for column, x in zip(order, prefixes, strict=True)]
    full = Measures(relation.full.positive)
    return RelationSelection(kept, full, full, steps, relation.coded, relation, bound, costs)


def best_reducts(task: Task, method: Related, wanted: int) -> ReductListing:
    """As the function of this name on granules. `gain` supplies a first reduct."""
    table, exact = task.table, method.plain
    assert isinstance(exact, Exact)
    deadline, costs = Deadline(exact.time_limit), costs_of(exact.costs, table, task.workspace)
    by_cost = costs and exact.objective == "cost"
    prices = Prices(costs if costs and by_cost else Costs.uniform(len(table.columns)))
    relation = relate(code_table(table, task.binning), method.comparing)
    leaders = Leaders(wanted, prices)
    leaders.admit({mask_of(_forward(relation, method, GAIN, costs).kept): 0})
    known = Discernibility(relation, prices, table.keep, table.engine.progress)
    ended = cheapest_first(known, leaders, deadline), deadline.stopped_by
    reducts = dict.fromkeys(map(members, leaders.in_order()), 0)
    positive = relation.full.positive
    return ReductListing(
        relation.coded, relation, positive, exact.objective, costs, reducts, *ended, None
    )


def _forward(
    relation: RowRelation, method: Related, criterion: Criterion, costs: Costs | None = None
) -> Reduct:
    """Search on a sample, go on where all rows need more, and remove on all rows."""
    table = relation.table
    start, review = list(table.keep), announcer(table.engine.progress)
    if method.sample != "all" and (part := relation.part(method.sample or _sample_rows(relation))):
        start = forward_order(part, criterion, start, review=review)
    table.engine.progress.stage(f"Counting on all {table.rows:,} rows")
    if not relation.positive([start, relation.columns])[1].positive:
        raise InputError(no_positive_rows(relation, method.comparing.relation))
    return find_reduct(relation, criterion, table.keep, costs, review, start)


def _sample_rows(relation: RowRelation) -> int:
    """As if the work were quadratic, which errs toward a larger sample, but at most 5,000."""
    return min(5000, math.ceil(relation.size * math.sqrt(SAMPLE_WORK / max(relation.work(), 1))))


def no_positive_rows(relation: RowRelation, name: str) -> str:
    advice = "Check the directions in --monotone, or allow exceptions with --consistency."
    if name != "dominance":
        advice = "Leave out the rows or columns that are mostly missing, or leave out --relation."
    on_bins = " on these bins" if relation.coded.binned() else ""
    return (
        f"Under {name} no row is positive{on_bins}, even with all columns, so the only reduct is"
        f" the empty one. {advice}"
    )
