"""The exact methods from end to end: `shortest`, `cheapest`, `astar`, and all reducts."""

from dataclasses import dataclass, replace

from roughsql.bitsets import mask_of
from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.rough.costs import Costs, costs_of
from roughsql.rough.exact.astar import fewest_granules_first
from roughsql.rough.exact.cheapest import all_at_once, cheapest_first
from roughsql.rough.exact.hitting import Prices, members
from roughsql.rough.exact.implicit import Discernibility, Leaders
from roughsql.rough.exact.method import Exact
from roughsql.rough.granules.clauses import positive_rows
from roughsql.rough.granules.relation import LARGEST_UNSAMPLED, ConsistentGranules
from roughsql.rough.granules.rows import Rows
from roughsql.rough.greedy.criteria import ENTROPY, GAIN
from roughsql.rough.greedy.method import Greedy, measure_steps
from roughsql.rough.method import Task
from roughsql.rough.relation import Indiscernibility
from roughsql.rough.relations.method import Related
from roughsql.rough.selection import Bound, ExactSelection, GreedySelection, Objective
from roughsql.table.coded import CodedTable, code_table


@dataclass(frozen=True)
class ReductListing:
    coded: CodedTable
    relation: Indiscernibility
    positive: int
    order: Objective
    costs: Costs | None
    reducts: dict[tuple[int, ...], int]
    """The granules of each reduct, best first."""
    lower_bound: int
    """No reduct that the search missed has a lower size, granule count or cost than this."""
    stopped_by: str | None
    greedy: GreedySelection | None
    """The search that gave a first reduct, unless a short listing did without one."""

    @property
    def bound(self) -> Bound:
        """Of a search for one reduct."""
        [(columns, granules)] = self.reducts.items()
        found = self.costs.total(columns) if self.costs else len(columns)
        found = granules if self.order == "granules" else found
        return Bound(self.order, found, min(found, self.lower_bound), self.stopped_by)


def best_reduct(task: Task, method: Exact) -> ExactSelection:
    """The reduct with its steps: first the columns that the greedy search added, in its order."""
    best = best_reducts(task, method, 1)
    [columns], greedy, coded = best.reducts, best.greedy, best.coded
    assert greedy is not None
    order, steps, kept = greedy.columns, greedy.steps, greedy.kept
    # On a large table, steps that it later undid are not worth measuring everything again.
    if set(order) != set(columns) or (len(steps) > len(order) and not best.relation.sample):
        task.table.engine.progress.stage("Measuring the reduct")
        order = [column for column, _ in steps if column in columns]
        order += [column for column in columns if column not in order]
        steps, kept = measure_steps(Rows.of(coded, order), order, columns)
    return ExactSelection(order, kept, greedy.full, steps, coded, best.bound, best.costs)


def list_reducts(
    task: Task, method: Exact | Related, most: int, capped: bool
) -> tuple[ReductListing, list[int], bool]:
    """The first `most` reducts, the core, and whether they are all. `capped` expects them to be."""
    # A* counts the granules of every node, which pays only if most reducts aren't wanted.
    resort = isinstance(method, Exact) and method.objective == "granules" and capped
    if isinstance(method, Related):
        from roughsql.rough.relations import reducts

        found = reducts.best_reducts(task, method, most + 1)
    else:
        found = best_reducts(
            task, replace(method, objective="size") if resort else method, most + 1
        )
    table, complete = task.table, len(found.reducts) <= most and not found.stopped_by
    core = set(table.columns).intersection(*found.reducts)
    if not complete and (doubtful := core - set(table.keep)):
        table.engine.progress.stage("Finding the core")
        core = {*table.keep, *found.relation.core(doubtful)}
    first = list(found.reducts.items())[:most]
    if resort:
        first.sort(key=lambda reduct: reduct[1])
        stopped_by = found.stopped_by or (None if complete else f"the limit of {most:,} reducts")
        found = replace(found, order="granules", lower_bound=0, stopped_by=stopped_by)
    return replace(found, reducts=dict(first)), sorted(core), complete


def best_reducts(task: Task, method: Exact, wanted: int) -> ReductListing:
    """The first `wanted` reducts, or the best found before the deadline or Ctrl-C.

    Ties go to the smaller reduct, then to the first by name. `gain` supplies a first reduct, and
    the deadline doesn't cut that short.
    """
    table, width, order = task.table, len(task.table.columns), method.objective
    deadline, costs = Deadline(method.time_limit), costs_of(method.costs, table, task.workspace)
    plain = Costs.uniform(width, price=int(order == "size"))
    prices = Prices(costs if costs and order == "cost" else plain)

    leaders = Leaders(wanted, prices, table.rows * (order == "granules"))

    relation, greedy, lower_bound, progress = None, None, 0, table.engine.progress
    if wanted > 1 and order != "granules" and table.rows <= LARGEST_UNSAMPLED:
        relation = ConsistentGranules(code_table(table, task.binning))
        _refuse_empty(relation.coded, positive := positive_rows(relation.rows))
        known = Discernibility(relation, prices, table.keep, progress)
    if relation is None or not all_at_once(known, leaders, deadline):
        coded = relation.coded if relation else None
        greedy = Greedy("gain", GAIN).select(replace(task, assess=False), coded)
        _refuse_empty(greedy.coded, positive := int(greedy.full.positive))
        if order == "size" and table.rows > LARGEST_UNSAMPLED and not deadline.stopped_by:
            greedy = _shorter_on_noise(task, greedy)
        if relation is None:
            relation = ConsistentGranules(greedy.coded)
            known = Discernibility(relation, prices, table.keep, progress)
        progress.stage("Looking for pairs of rows that are hard to tell apart")
        leaders.admit(_first_reduct(known, greedy))
        if not deadline.stopped_by:
            search = fewest_granules_first if order == "granules" else cheapest_first
            lower_bound = search(known, leaders, deadline)
    reducts = {members(reduct): leaders.granules[reduct] for reduct in leaders.in_order()}
    ended = lower_bound, deadline.stopped_by
    return ReductListing(relation.coded, relation, positive, order, costs, reducts, *ended, greedy)


def _shorter_on_noise(task: Task, greedy: GreedySelection) -> GreedySelection:
    """Where a reduct must tell most rows apart, `entropy` takes fewer columns than `gain`."""
    if 2 * (greedy.kept.granules or 0) < task.table.rows:
        return greedy
    other = Greedy("entropy", ENTROPY).select(replace(task, assess=False), greedy.coded)
    return min(greedy, other, key=lambda selection: len(selection.columns))


def _refuse_empty(coded: CodedTable, positive: int) -> None:
    if not positive:
        raise InputError(
            f"No row is positive{' on these bins' if coded.binned() else ''}, even under all"
            " columns, so the only reduct is the empty one."
            " Use reduce --method gain, which also counts votes."
        )


def _first_reduct(known: Discernibility, greedy: GreedySelection) -> dict[int, int]:
    """The greedy columns, less those that only keep votes, the dearest first."""
    reduct, granules = mask_of(greedy.columns), greedy.kept.granules or 0
    consistent = greedy.full.positive == greedy.coded.table.rows
    doubtful = [] if consistent else list(members(reduct & ~known.keep))
    while spare := known.sufficient([reduct ^ 1 << column for column in doubtful], lambda: None):
        *doubtful, dearest = sorted(
            (column for column in doubtful if reduct ^ 1 << column in spare),
            key=known.prices.each.__getitem__,
        )
        reduct ^= 1 << dearest
        granules = spare[reduct]
    return {reduct: granules}
