"""`roughsql.predict`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack, overload

from roughsql.api.job import workspace_for
from roughsql.api.keywords import ForPredict, ForScoring
from roughsql.api.new_rows import open_new_rows
from roughsql.api.signatures import public
from roughsql.api.stores import TableDestination, model_in, open_store
from roughsql.errors import InputError
from roughsql.io.outputs.destinations import Destinations, RowsFile
from roughsql.io.outputs.files import SEPARATORS, to_arrow
from roughsql.io.sources.database import open_database
from roughsql.models.monitoring.watch import glance
from roughsql.models.reading import source_cells
from roughsql.models.scoring import Scored, added_names
from roughsql.models.store import Store, table_name
from roughsql.options import Reading
from roughsql.report.alerts import unlike_text
from roughsql.report.phrases import Wording
from roughsql.report.prediction import Prediction

if TYPE_CHECKING:
    import pyarrow as pa


@overload
def predict(store: Any, source: Any, **options: Unpack[ForScoring]) -> "pa.Table": ...
@overload
def predict(store: Any, source: Any, **options: Unpack[ForPredict]) -> Prediction: ...
@public
def predict(store: Any, source: Any, **options: Unpack[ForPredict]) -> "pa.Table | Prediction":
    """Score every row of `source` with a model from `store`, or with one that `fit` returned.

    The rows gain `prediction`, `rule_id`, `confidence` and `status`, with `label` also
    `probability`, and with `reasons` also `reason_1`…, each after `prefix`. They are returned as a
    `pyarrow.Table`, unless they go to the file `output` or the table `output_table`; then a summary
    is returned. That table is made in the source's database, or in the store if the source is a
    file or a data frame.
    """
    output, output_table, replace = options["output"], options["output_table"], options["replace"]
    if output is not None and output_table is not None:
        raise InputError("Pass --output or --output-table, not both.")
    target = None if output_table is None else table_name(output_table, "--output-table")
    reading, name = Reading.of(options), table_name(options["name"], "--name")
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
            destination = TableDestination.checked(home, target, replace, data, reading)
        as_text = output is not None and _is_delimited(Path(output))
        ask = model.ask(options["label"], options["reasons"], as_text)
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
        if destination is None:
            return to_arrow(data, data.fields, extra=extra, relation=relation)
        workspace.progress.stage("Writing the scored rows")
        destination.write(data, data.fields, extra=extra, relation=relation)
        status = dict.fromkeys(("certain", "vote", "fallback"), 0) | counted
        return Prediction(str(destination), sum(status.values()), list(extra), status)


def _is_delimited(output: Path) -> bool:
    return output.name.lower().removesuffix(".gz").endswith(tuple(SEPARATORS))
