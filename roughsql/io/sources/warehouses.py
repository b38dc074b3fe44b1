"""Warehouses, SQLite files and Spark's data frames as sources."""

from typing import Any

from roughsql.io.sources.fields import Source, describe
from roughsql.sql.engines.opening import Opened, Opener
from roughsql.sql.workspace import Workspace


def open_warehouse(location: Any, workspace: Workspace, write: bool) -> Opened | None:
    return _opener(workspace).open(location, write)


def open_spark_frame(frame: Any, workspace: Workspace) -> Source:
    engine = _opener(workspace).spark(frame.sparkSession)
    relation = engine.register(frame)
    fields = describe(engine, relation)
    return Source(engine, engine.snapshot(relation), fields, "the table")


def _opener(workspace: Workspace) -> Opener:
    return Opener(workspace, workspace.progress, lambda: workspace.local, workspace.dialect)
