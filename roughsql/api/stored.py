"""`roughsql.load`, `roughsql.rules` and `roughsql.export`: what reads a stored model."""

import os
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

from roughsql.api.fitted import Fitted
from roughsql.api.job import workspace_for
from roughsql.api.keywords import ForExport, ForRules, ForRunning
from roughsql.api.signatures import public
from roughsql.api.stores import open_store
from roughsql.atomic import Draft
from roughsql.models.store import table_name
from roughsql.outputs.destinations import Destinations, local_path, refuse_source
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
    with workspace_for(options) as workspace:
        file = Destinations(workspace, options["replace"], files=_files(store)).rows(
            options["output"]
        )
        found = _load(store, name, options).rules(
            options["label"],
            min_support=options["min_support"],
            min_confidence=options["min_confidence"],
            limit=options["limit"],
        )
        if file is not None:
            file.write_for_people(found.to_arrow())
        return found


@public
def export(store: Any, name: str = "rct", **options: Unpack[ForExport]) -> str:
    """A stored model as one SELECT that scores `table`, or as one offline HTML page.

    `format` is `sql` unless `output` ends in .html. `dialect` names an engine, and defaults to
    the store's own.
    """
    output, replace = options["output"], options["replace"]
    if output is not None:
        refuse_source(Draft(local_path(output), replace), _files(store))
    return _load(store, name, options).export(
        options["format"],
        dialect=options["dialect"],
        table=options["table"],
        prefix=options["prefix"],
        label=options["label"],
        reasons=options["reasons"],
        output=output,
        replace=replace,
    )


def _files(store: Any) -> list[Path]:
    return [Path(store)] if isinstance(store, str | PathLike) and os.path.isfile(store) else []


def _load(store: Any, name: str, options: ForRunning) -> Fitted:
    name = table_name(name, "--name")
    with workspace_for(options) as workspace:
        opened = open_store(store, workspace)
        return Fitted(opened.load(name), dialect=opened.engine.dialect.name)
