"""The exact methods from end to end: `shortest`, `cheapest`, `astar`, and all reducts."""

from dataclasses import dataclass, replace

from roughsql.bitsets import mask_of
from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.granules.clauses import positive_rows
from roughsql.granules.rows import Rows
from roughsql.options import Searching
from roughsql.search.astar import fewest_granules_first
from roughsql.search.cheapest import all_at_once, cheapest_first
from roughsql.search.costs import Costs
from roughsql.search.cover import Cover
from roughsql.search.hitting import Prices, members
from roughsql.search.implicit import LARGEST_UNSAMPLED, Discernibility, Leaders
from roughsql.search.pricing import costs_for, with_cost, with_proof
from roughsql.search.reduct import measure_steps, select_forward
from roughsql.search.selection import Selection, Task
from roughsql.table.coded import code_table

ORDERS = {"shortest": "size", "astar": "granules", "cheapest": "cost"}


@dataclass(frozen=True)
class Outcome:
    reducts: dict[tuple[int, ...], int]
    """The granules of each reduct, best first."""
    lower_bound: int
    """No reduct that the search missed has a lower size, granule count or cost than this."""
    positive: int
    greedy: Selection | None
    """The default method's result, unless a short listing did without it."""
    known: Discernibility


def select_exact(task: Task) -> Selection:
    deadline, costs = Deadline(task.options.time_limit), costs_for(task)
    order = ORDERS[task.options.method]
    outcome = best_reducts(task, order, costs, 1, deadline)
    [(columns, granules)] = outcome.reducts.items()
    selection = _measured(task, outcome, columns)
    if order == "granules":
        selection = _with_granule_proof(selection, granules, outcome.lower_bound, deadline)
    else:
        total = costs.total(columns) if costs else len(columns)
        cover = Cover(columns, total, min(total, outcome.lower_bound))
        selection = with_proof(selection, cover, costs, deadline)
    if selection.optimal and deadline.stopped_by:
        note = f"Another reduct may be as good: {deadline.stopped_by} ended the search among ties."
        selection = replace(selection, notes=[note])
    return with_cost(selection, costs) if costs else selection


def best_reducts(
    task: Task, order: str, costs: Costs | None, wanted: int, deadline: Deadline
) -> Outcome:
    """The first `wanted` reducts in that order, or the best found before the deadline or Ctrl-C.

    Ties go to the smaller reduct, then to the first by name. The default method supplies a first
    reduct, and the deadline doesn't cut that short.
    """
    table, width = task.table, len(task.table.columns)
    if order == "granules":
        costs = Costs((0,) * width, (0,) * width, (None,) * width)
    prices = Prices(costs if costs and order != "size" else Costs.uniform(width))

    def rank(reduct: int, granules: int) -> int:
        return prices.exact(members(reduct)) + (order == "granules") * granules * prices.unit

    leaders = Leaders(wanted, rank, (sum(prices.costs.full) + table.rows + 1) * prices.unit)
    known, greedy, lower_bound = None, None, 0
    if wanted > 1 and order != "granules" and table.rows <= LARGEST_UNSAMPLED:
        known = Discernibility(code_table(table, task.binning), prices)
        _refuse_empty(positive := positive_rows(known.whole))
    if known is None or not all_at_once(known, leaders, deadline):
        coded = known.coded if known else None
        greedy = select_forward(replace(task, options=Searching(), assess=False), coded)
        _refuse_empty(positive := greedy.full.positive)
        if order == "size" and table.rows > LARGEST_UNSAMPLED and not deadline.stopped_by:
            greedy = _shorter_on_noise(task, greedy)
        assert greedy.coded is not None
        known = known or Discernibility(greedy.coded, prices)
        table.engine.progress.stage("Looking for pairs of rows that are hard to tell apart")
        leaders.admit(_first_reduct(known, greedy))
        if not deadline.stopped_by:
            search = fewest_granules_first if order == "granules" else cheapest_first
            lower_bound = search(known, leaders, deadline)
    reducts = {members(reduct): leaders.granules[reduct] for reduct in leaders.in_order()}
    return Outcome(reducts, lower_bound, positive, greedy, known)


def _shorter_on_noise(task: Task, greedy: Selection) -> Selection:
    """Where a reduct must tell most rows apart, `entropy` takes fewer columns than `gain`."""
    if 2 * (greedy.reach.granules or 0) < task.table.rows:
        return greedy
    by_entropy = replace(task, options=Searching(method="entropy"), assess=False)
    other = select_forward(by_entropy, greedy.coded)
    return min(greedy, other, key=lambda selection: len(selection.columns))


def _refuse_empty(positive: int) -> None:
    if not positive:
        raise InputError(
            "No row is positive even under all columns, so the only reduct is the empty one."
            " Use reduce --method gain, which also counts votes."
        )


def _first_reduct(known: Discernibility, greedy: Selection) -> dict[int, int]:
    """The greedy columns, less those that only keep votes, the dearest first."""
    reduct, granules = mask_of(greedy.columns), greedy.reach.granules or 0
    consistent = greedy.full.positive == known.table.rows
    doubtful = [] if consistent else list(members(reduct & ~known.keep))
    while spare := known.sufficient([reduct ^ 1 << column for column in doubtful], lambda: None):
        *doubtful, dearest = sorted(
            (column for column in doubtful if reduct ^ 1 << column in spare),
            key=known.prices.each.__getitem__,
        )
        reduct ^= 1 << dearest
        granules = spare[reduct]
    return {reduct: granules}


def _measured(task: Task, outcome: Outcome, columns: tuple[int, ...]) -> Selection:
    """The reduct with its steps: first the columns that the greedy search added, in its order."""
    greedy, known = outcome.greedy, outcome.known
    assert greedy is not None
    order, steps, reach = greedy.columns, greedy.steps, greedy.reach
    # On a large table, steps that it later undid are not worth measuring everything again.
    if set(order) != set(columns) or (len(steps) > len(order) and not known.sampled):
        task.table.engine.progress.stage("Measuring the reduct")
        order = [column for column, _ in steps if column in columns]
        order += [column for column in columns if column not in order]
        steps, reach = measure_steps(Rows.of(known.coded, order), order, columns)
    return Selection(order, reach, greedy.full, steps, stopped="", coded=known.coded)


def _with_granule_proof(
    selection: Selection, granules: int, lower_bound: int, deadline: Deadline
) -> Selection:
    stopped = "Proven: no reduct has fewer granules."
    if lower_bound < granules:
        stopped = (
            f"Not proven: {deadline.stopped_by} ended the search. This is the best reduct found;"
            f" none has fewer granules than {lower_bound:,}. To search longer, raise --time-limit."
        )
    details = {"lower_bound": min(lower_bound, granules)}
    return replace(selection, optimal=lower_bound >= granules, stopped=stopped, details=details)
