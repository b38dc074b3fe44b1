"""Chooses how to open a source."""

import os
from pathlib import Path
from typing import Any

import duckdb

from roughsql.engines.base import Engine
from roughsql.engines.duckdb import DuckDB
from roughsql.errors import InputError, listed
from roughsql.options import Reading
from roughsql.sources.fields import Source, describe
from roughsql.sources.files import open_files
from roughsql.sources.frames import open_frame
from roughsql.workspace import Workspace


def open_source(source: Any, reading: Reading, workspace: Workspace) -> Source:
    """Open a path, an address, a connection or a data frame. The workspace closes it."""
    if isinstance(source, duckdb.DuckDBPyConnection):
        engine = workspace.adopt(DuckDB(workspace.monitor, source))
        return _in_database(engine, reading, "the connection")
    if not isinstance(source, str | os.PathLike):
        reading.refuse_all_but((), "a data frame")
        return open_frame(source, workspace.local)
    location = os.fspath(source)
    if is_duckdb_file(Path(location)):
        engine = workspace.adopt(DuckDB(workspace.monitor, memory_limit=workspace.memory_limit))
        engine.attach(Path(location))
        return _in_database(engine, reading, location, (Path(location),))
    return open_files(location, reading, workspace)


def is_duckdb_file(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(12)[8:] == b"DUCK"


def _in_database(
    engine: Engine, reading: Reading, name: str, files: tuple[Path, ...] = ()
) -> Source:
    reading.refuse_all_but(("table", "query"), "a database")
    if reading.table is not None and reading.query is not None:
        raise InputError("Pass --table or --query, not both.")
    if reading.query is not None:
        relation, name = engine.user_query(reading.query), "the query"
    elif reading.table is not None:
        relation, name = engine.find_table(reading.table), reading.table
    else:
        names = engine.table_names()
        choices = f" Its tables: {listed(names)}." if names else ""
        raise InputError(f"Say what to read from {name} with --table or --query.{choices}")
    return Source(engine, relation, describe(engine, relation), name, files)
