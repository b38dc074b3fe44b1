"""`roughsql.load`, `roughsql.rules` and `roughsql.export`: what reads a stored model."""

import os
from os import PathLike
from pathlib import Path
from typing import Any

from roughsql.api.job import workspace_for
from roughsql.api.tree import Tree
from roughsql.atomic import check_target
from roughsql.models.store import open_store, table_name
from roughsql.report.rules import Rules


def load(store: Any, name: str = "rct", **options: Any) -> Tree:
    """Read a model from a DuckDB file, a database address or an open connection.

    Its extents, which have a row for each training row, stay in the store.
    """
    name = table_name(name, "--name")
    with workspace_for(options) as workspace:
        opened = open_store(store, workspace)
        return Tree(opened.load(name), dialect=opened.engine.dialect.name)


def rules(
    store: Any,
    name: str = "rct",
    *,
    label: Any = None,
    min_support: int = 0,
    min_confidence: float = 0.0,
    limit: int | None = None,
    **options: Any,
) -> Rules:
    """A stored model's rules, strongest first: those with more rows, then fewer conditions."""
    tree = load(store, name, **options)
    return tree.rules(label, min_support=min_support, min_confidence=min_confidence, limit=limit)


def export(
    store: Any,
    name: str = "rct",
    *,
    format: str | None = None,
    dialect: str | None = None,
    table: str | None = None,
    prefix: str = "",
    output: str | PathLike[str] | None = None,
    replace: bool = False,
    **options: Any,
) -> str:
    """A stored model as one SELECT that scores `table`, or as one offline HTML page.

    `format` is `sql` unless `output` ends in .html. `dialect` names an engine, and defaults to
    the store's own.
    """
    if output is not None:
        is_file = isinstance(store, str | PathLike) and os.path.isfile(store)
        check_target(Path(output), replace, [Path(store)] if is_file else [])
    return load(store, name, **options).export(
        format, dialect=dialect, table=table, prefix=prefix, output=output, replace=replace
    )
