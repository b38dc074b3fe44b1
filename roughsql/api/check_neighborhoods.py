"""`roughsql.check` under a neighborhood model."""

from pathlib import Path
from typing import Any

import numpy as np

from roughsql.api.inspection import Regions
from roughsql.deadline import Deadline
from roughsql.errors import InputError
from roughsql.granules.conflicts import moved
from roughsql.neighborhoods.rows import rows_at
from roughsql.neighborhoods.scaling import load_space
from roughsql.neighborhoods.settings import Settings, exact_or_nothing
from roughsql.neighborhoods.space import Space
from roughsql.options import Preparing, Searching
from roughsql.outputs.files import write_table
from roughsql.queries import syntax as q
from roughsql.report.blocks import plural
from roughsql.search.methods import check_options
from roughsql.search.neighborhood_methods import no_positive_rows
from roughsql.table.decision_table import DecisionTable
from roughsql.workspace import Workspace

MODELS = ("nrs", "vpnrs", "maxnrs", "nmcbrs")


def take_model(options: dict[str, Any], preparing: Preparing) -> Settings:
    searching = Searching.take(options)
    if searching.method not in MODELS:
        raise InputError(
            f"To check neighborhoods, set --method to one of {', '.join(MODELS)}. To compare"
            " exact values, leave out --method and its options."
        )
    check_options(searching, preparing)
    return Settings.of(searching)


def neighborhood_regions(
    table: DecisionTable, settings: Settings, path: Path | None, workspace: Workspace
) -> Regions:
    space, deadline = load_space(table, settings.method), Deadline(settings.time_limit)
    model = settings.model(space, deadline)
    with exact_or_nothing(deadline, model.delta):
        workspace.progress.stage("Finding the approximations")
        positive, upper = model.positive(space.columns), model.upper(space.columns)
        workspace.progress.stage("Finding the core")
        core = model.core(space.columns)
    note, details = settings.describe(model)
    notes, boundary = [note], space.only(~positive)
    if core and not model.monotone:
        notes.append(
            "Here the core is the columns whose removal lowers the count. This model isn't"
            " monotone, so a smaller set may still do without them."
        )
    if not positive.any():
        notes.append(no_positive_rows(model))
    if path is not None:
        workspace.progress.stage("Writing the boundary rows")
        _write_rows(table, boundary, path, workspace)
        notes.append(f"Wrote {plural(boundary.rows, 'boundary row')} to {path}.")
    elif len(boundary):
        notes.append("To get the boundary rows, pass --output FILE.")
    return Regions(
        lower=np.bincount(space.labels, space.weights * positive).astype(int).tolist(),
        upper=[int(space.weights[flags].sum()) for flags in upper.T],
        core=core,
        notes=notes,
        details={"method": settings.method, **details},
    )


def _write_rows(table: DecisionTable, points: Space, path: Path, workspace: Workspace) -> None:
    named = {f"s{place}": field for place, field in enumerate(table.source.fields)}
    rows = rows_at(table, points, {name: field.raw for name, field in named.items()})
    fields = [moved(field, name) for name, field in named.items()]
    order = [field.read(field.kind) for field in fields if field.kind is not None]
    in_order = q.subquery(q.select([q.star()], rows, order=order))
    write_table(table.source, fields, path, workspace, relation=in_order)
