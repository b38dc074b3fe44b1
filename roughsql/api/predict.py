"""`roughsql.predict`."""

from collections.abc import Sequence
from dataclasses import replace as changed
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, Unpack, overload

from roughsql.api.job import workspace_for
from roughsql.api.keywords import ForPredict, ForScoring, Off, On
from roughsql.api.new_rows import open_new_rows
from roughsql.api.signatures import public
from roughsql.api.stores import TableDestination, model_in, open_store
from roughsql.errors import InputError
from roughsql.imported import is_instance
from roughsql.io.outputs.destinations import Destinations, RowsFile
from roughsql.io.outputs.files import SEPARATORS, table_suffix, to_arrow
from roughsql.io.outputs.frames import with_columns
from roughsql.io.sources.database import open_database
from roughsql.models.monitoring.watch import glance
from roughsql.models.reading import source_cells
from roughsql.models.scoring import Scored, added_names
from roughsql.models.store import Store, table_name
from roughsql.report.alerts import unlike_text
from roughsql.report.phrases import Wording
from roughsql.report.prediction import Prediction

if TYPE_CHECKING:
    import pyarrow as pa

Frame = TypeVar("Frame")
PREVIEWED = 10


@overload
def predict(
    store: Any, source: Any, *, as_frame: Off = False, **options: Unpack[ForScoring]
) -> "pa.Table": ...
@overload
def predict(store: Any, source: Frame, *, as_frame: On, **options: Unpack[ForScoring]) -> Frame: ...
@overload
def predict(store: Any, source: Any, **options: Unpack[ForPredict]) -> Prediction: ...
@public
def predict(
    store: Any, source: Any, *, as_frame: bool = False, **options: Unpack[ForPredict]
) -> Any:
    """Score every row of `source` with a model from `store`, or with one that `fit` returned.

    The rows gain `prediction`, `rule_id`, `confidence` and `status`, with `label` also
    `probability`, and with `reasons` also `reason_1`…, each after `prefix`. They are returned as a
    `pyarrow.Table`, or with `as_frame` as a copy of the pandas or Polars `source`, with its index
    and its types. If they go to the file `output` or the table `output_table`, a summary is
    returned. That table is made in the source's database, or in the store if the source is a
    file or a data frame.
    """
    is_written = options["output"] is not None or options["output_table"] is not None
    if as_frame and (is_written or not is_instance(source, "DataFrame", "pandas", "polars")):
        raise InputError(
            "as_frame needs a pandas or Polars DataFrame as the source, and no output."
        )
    summary, rows = _score(store, source, options)
    if rows is None:
        return summary
    return with_columns(source, rows.select(summary.columns)) if as_frame else rows


@public
def preview(store: Any, source: Any, **options: Unpack[ForPredict]) -> Prediction:
    """What the command does when it has nowhere to write: it shows the first rows."""
    summary, rows = _score(store, source, options, PREVIEWED)
    return summary if rows is None else changed(summary, preview=rows.to_pylist())


def _score(
    store: Any, source: Any, options: ForPredict, limit: int | None = None
) -> "tuple[Prediction, pa.Table | None]":
    """The summary, and the rows unless they were written."""
    output, output_table, replace = options["output"], options["output_table"], options["replace"]
    if output is not None and output_table is not None:
        raise InputError("Pass --output or --output-table, not both.")
    target = None if output_table is None else table_name(output_table, "--output-table")
    name = table_name(options["name"], "--name")
    with workspace_for(options) as workspace:
        workspace.progress.stage("Reading the model")
        database = open_database(source, workspace, write=target is not None)
        files: Sequence[Path]
        home = Store(database) if database else None
        if target is not None and home is None and not hasattr(store, "model"):
            home = open_store(store, workspace, write=True)
            model, files = home.load(name), ()
        else:
            model, files = model_in(store, name, source, database, workspace)
        data = open_new_rows(model, source, database, options, workspace)

        destination: RowsFile | TableDestination | None
        destination = Destinations(workspace, replace, data, files).rows(output)
        if target is not None:
            if home is None:
                raise InputError("--output-table needs a database as the source or the store.")
            destination = TableDestination.checked(home, target, replace, data)
        as_text = output is not None and table_suffix(Path(output)) in SEPARATORS
        ask = model.ask(options["label"], options["reasons"], as_text, options["reason_text"])
        names = added_names(
            ask, options["prefix"], (field.name for field in data.fields), data.name
        )
        workspace.progress.stage("Scoring the rows")
        cells = source_cells(model, data)
        scored = Scored.of(model, data.engine, data.relation, cells, ask)
        relation, extra = scored.relation, {names[x]: scored.added[x] for x in names}
        counted, alerts = glance(model, data, cells)
        if alerts:
            workspace.progress.warn(unlike_text(alerts, Wording.of(model)))
        status = dict.fromkeys(("certain", "vote", "fallback"), 0) | counted
        where = None if destination is None else str(destination)
        summary = Prediction(where, sum(status.values()), list(extra), status)
        if destination is None:
            return summary, to_arrow(data, data.fields, extra=extra, relation=relation, limit=limit)
        workspace.progress.stage("Writing the scored rows")
        destination.write(data, data.fields, extra=extra, relation=relation)
        return summary, None
