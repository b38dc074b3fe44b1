"""`roughsql.monitor`."""

from typing import Any, Unpack

from roughsql.api.job import workspace_for
from roughsql.api.keywords import ForMonitor
from roughsql.api.new_rows import open_new_rows
from roughsql.api.signatures import public
from roughsql.api.stores import model_in
from roughsql.errors import AlertError
from roughsql.io.outputs.destinations import Destinations
from roughsql.io.sources.database import open_database
from roughsql.models.monitoring.watch import watch
from roughsql.report.monitoring import Monitoring


@public
def monitor(store: Any, source: Any, **options: Unpack[ForMonitor]) -> Monitoring:
    """Say whether a model still holds on the rows of `source`: see `verdict` and `advice`.

    The model is in `store`, or is one that `fit` returned. Columns are compared with training, and
    the decision, if `source` has it, with the predictions. With `fail`, an alert raises
    `AlertError`, which has the result.

    >>> roughsql.monitor("models.duckdb", "orders.parquet", by="placed").alerts  # doctest: +SKIP
    """
    by, weight = options["by"], options["weight"]
    with workspace_for(options) as workspace:
        workspace.progress.stage("Reading the model")
        database = open_database(source, workspace)
        model, files = model_in(store, options["name"], source, database, workspace)
        label = options["label"]
        label = model.rated_label if label is None else model.label_named(label)
        workspace.progress.stage("Reading the table")
        data = open_new_rows(model, source, database, options, workspace)
        if weight is None and data.has(model.options.get("weight")):
            weight = data.spelled(model.options["weight"])
        page = Destinations(workspace, options["replace"], data, files).text(
            options["html"], "HTML"
        )
        found = watch(model, data, label, by, weight)
        result = Monitoring(model, found, label, by, weight, data.title, data.engine.dialect.name)
        if page is not None:
            page.write(result.to_html())
    if options["fail"] and result.watch.alerts:
        raise AlertError(str(result), result)
    return result
