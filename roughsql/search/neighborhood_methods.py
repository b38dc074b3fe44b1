"""The neighborhood methods from end to end."""

import math
from collections.abc import Sequence

from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.neighborhoods.models import Classic, Model
from roughsql.neighborhoods.radius import choose_delta
from roughsql.neighborhoods.scaling import load_space
from roughsql.neighborhoods.settings import Settings, exact_or_nothing
from roughsql.neighborhoods.space import Space
from roughsql.progress import Progress
from roughsql.search.costs import Costs
from roughsql.search.neighborhood import (
    Found,
    add_columns,
    find_reduct,
    most_positive,
    weighted_cost,
)
from roughsql.search.neighborhood_exact import cheapest_reduct
from roughsql.search.pricing import costs_for, with_cost, with_proof
from roughsql.search.selection import Reach, Selection, Task

EXACT_METHODS = ("shortest", "cheapest")


def select_neighborhood(task: Task) -> Selection:
    table, settings = task.table, Settings.of(task.options)
    costs = costs_for(task)
    space = load_space(table, settings.method)
    return reduce_space(space, settings, table.keep, costs, table.engine.progress)


def reduce_space(
    space: Space, settings: Settings, keep: Sequence[int], costs: Costs | None, progress: Progress
) -> Selection:
    deadline = Deadline(settings.time_limit)
    model = settings.model(space, deadline)
    with exact_or_nothing(deadline, model.delta):
        progress.stage(f"Finding the positive rows of all columns at δ = {model.delta:g}")
        if not (full := model.count(space.columns)):
            raise InputError(no_positive_rows(model))
        if isinstance(model, Classic) and settings.method in EXACT_METHODS:
            prices = costs or Costs.uniform(len(space.names))
            cover = cheapest_reduct(model, prices, keep, deadline, progress)
            never = Deadline(math.inf)
            added = add_columns(model, keep, cover.columns, full, most_positive, progress, never)
            selection = _selection(model, settings, Found(added, tuple(added)), full)
            selection = with_proof(selection, cover, costs, deadline)
        else:
            merit = weighted_cost(costs, settings.rho, space.rows) if costs else most_positive
            limit = deadline if settings.method == "nmcbrs" else None
            found = find_reduct(model, keep, merit, costs, progress, limit)
            selection = _selection(model, settings, found, full)
    return with_cost(selection, costs) if costs else selection


def no_positive_rows(model: Model) -> str:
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


def _selection(model: Model, settings: Settings, found: Found, full: int) -> Selection:
    positive, rows = model.count(found.kept), model.space.rows
    if positive == rows:
        stopped = "Every row is certain."
    elif positive > full:
        stopped = "These columns make more rows certain than all columns do."
    else:
        stopped = "These columns make as many rows certain as all columns do."
    note, details = settings.describe(model)
    notes = [note]
    if positive > full and len(set(model.space.labels[model.positive(found.kept)])) == 1:
        notes.append(
            "All the certain rows have one label: it outnumbers the others everywhere, so these"
            " columns may tell nothing about the rest. Lower --delta, or use --method nrs."
        )
    return Selection(
        columns=found.kept,
        reach=Reach(positive),
        full=Reach(full),
        steps=[(column, Reach(count)) for column, count in found.added.items()],
        stopped=stopped,
        notes=notes,
        details=details,
    )
