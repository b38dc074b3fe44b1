"""`roughsql.check` under a neighborhood model."""

import numpy as np

from roughsql.api.inspection import Regions, by_label, wrote
from roughsql.deadline import Deadline
from roughsql.io.outputs.destinations import RowsFile
from roughsql.report.methods import describe_neighborhoods
from roughsql.rough.neighborhood_search.method import Nrs
from roughsql.rough.neighborhood_search.reduct import load, model_of, no_positive_rows
from roughsql.rough.neighborhoods.blocks import exact_or_nothing
from roughsql.rough.neighborhoods.rows import rows_at
from roughsql.rough.neighborhoods.space import Space
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace
from roughsql.table.decision_table import DecisionTable
from roughsql.table.source_rows import carried


def neighborhood_regions(
    table: DecisionTable, method: Nrs, output: RowsFile | None, workspace: Workspace
) -> Regions:
    space, deadline = load(table, method), Deadline(method.time_limit)
    model = model_of(method, space, deadline)
    with exact_or_nothing(deadline, model.delta):
        workspace.progress.stage("Finding the approximations")
        positive, upper = model.positive_points(space.columns), model.upper(space.columns)
        workspace.progress.stage("Finding the core")
        core = model.core(space.columns)
    note, details = describe_neighborhoods(method, model.delta)
    notes, boundary = [note], space.only(~positive)
    if core and not model.monotone:
        notes.append(
            "Here the core is the columns whose removal lowers the count. This model isn't"
            " monotone, so a smaller set may still do without them."
        )
    if not positive.any():
        notes.append(no_positive_rows(model))
    if output is not None:
        workspace.progress.stage("Writing the boundary rows")
        _write_rows(table, boundary, output)
        notes.append(wrote(table, boundary.rows, "boundary row", output))
    elif len(boundary):
        notes.append("To get the boundary rows, pass --output FILE.")
    lower = np.bincount(space.labels, space.weights * positive).astype(int).tolist()
    sizes = by_label(table, lower, [int(space.weights[flags].sum()) for flags in upper.T])
    return Regions(sizes, sum(lower), core, notes=notes, details={"method": method.name, **details})


def _write_rows(table: DecisionTable, points: Space, output: RowsFile) -> None:
    cells, fields = carried(table.source.fields)
    rows = rows_at(table, points, cells)
    order = [field.read(field.kind) for field in fields if field.kind is not None]
    in_order = q.subquery(q.select([q.star()], rows, order=order))
    output.write(table.source, fields, relation=in_order)
