"""`roughsql.load`, `roughsql.rules` and `roughsql.export`: what reads a stored model."""

from typing import Any, Unpack

from roughsql.api.fitted import Fitted
from roughsql.api.job import workspace_for
from roughsql.api.keywords import File, ForExport, ForRules, ForRunning
from roughsql.api.signatures import public
from roughsql.api.stores import open_store
from roughsql.atomic import Draft
from roughsql.io.outputs.destinations import local_path, refuse_source
from roughsql.models.store import table_name
from roughsql.report.rules import Rules


@public
def load(store: Any, name: str = "rct", **options: Unpack[ForRunning]) -> Fitted:
    """Read a model from a DuckDB file, a database address or an open connection.

    Its extents, which have a row for each training row, stay in the store.
    """
    return _load(store, name, options)


@public
def rules(store: Any, name: str = "rct", **options: Unpack[ForRules]) -> Rules:
    """A stored tree's rules, strongest first, or a scorecard's, column by column."""
    return _load(store, name, options, options["output"]).rules(**options)


@public
def export(store: Any, name: str = "rct", **options: Unpack[ForExport]) -> str:
    """A stored model as one SELECT that scores `table`, a dbt model, or one offline HTML page.

    `format` is `sql` unless `output` ends in .html. `dialect` names an engine, and defaults to
    the store's own. For `dbt`, `table` is a dbt model, `output` a folder, and the SQL is returned.
    """
    return _load(store, name, options, options["output"]).export(**options)


def _load(store: Any, name: str, options: ForRunning, output: File = None) -> Fitted:
    """A loaded model doesn't know its store, so this is where `output` is kept off that."""
    name = table_name(name, "--name")
    with workspace_for(options) as workspace:
        workspace.progress.stage("Reading the model")
        opened = open_store(store, workspace)
        if output is not None:
            refuse_source(Draft(local_path(output), replace=False), opened.database.files)
        return Fitted(opened.load(name), dialect=opened.engine.dialect.name)
