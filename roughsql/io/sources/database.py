"""Databases, as sources and as places to write to."""

import os
import re
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from roughsql.errors import InputError, RoughSQLError, listed
from roughsql.io.sources.fields import Source, describe
from roughsql.io.sources.text.columns import TEXT_OPTIONS, judged
from roughsql.options import Reading
from roughsql.sql.engines.base import Engine
from roughsql.sql.engines.duckdb import DuckDB
from roughsql.sql.engines.opening import Opener, first_bytes
from roughsql.sql.workspace import Workspace

SECONDS_TO_OPEN = 5.0
"""How long to wait for a DuckDB file that another program holds. Storing a model takes less."""


@dataclass(frozen=True)
class Database:
    engine: Engine
    name: str
    """What messages call it. Never holds a password."""
    files: tuple[Path, ...] = ()

    def source(self, reading: Reading, judge: bool = True) -> Source:
        """Unless told to `judge` the columns of text, it reads no row and calls them nominal."""
        engine = self.engine
        reading.refuse_all_but(("table", "query", *TEXT_OPTIONS), "a database")
        if reading.table is not None and reading.query is not None:
            raise InputError("Pass --table or --query, not both.")
        if reading.query is not None:
            relation, name = engine.user_query(reading.query), "the query"
        elif reading.table is not None:
            relation, name = engine.find_table(reading.table), reading.table
        else:
            names = engine.table_names()
            choices = f" Its tables: {listed(names)}." if names else ""
            raise InputError(f"Say what to read from {self.name} with --table or --query.{choices}")
        fields = describe(engine, relation)
        sql = (reading.query or engine.sql(relation)) if engine.is_local else ""
        rows = engine.snapshot(relation)
        source = Source(engine, rows, fields, name, self.files, sql=sql, reading=reading)
        return judged(source) if judge else source


def open_database(
    location: Any, workspace: Workspace, *, write: bool = False, patience: float = 0
) -> Database | None:
    """Open a database that exists, or return None if `location` is something else."""
    if isinstance(location, duckdb.DuckDBPyConnection):
        engine = workspace.enter_context(DuckDB(workspace.progress, location))
        return Database(engine, "the connection")
    if isinstance(location, str | os.PathLike) and is_duckdb_file(Path(location)):
        return attach_file(Path(location), workspace, write=write, patience=patience)
    warehouse = Opener(workspace).open(location, write)
    return Database(*warehouse) if warehouse else None


def attach_file(path: Path, workspace: Workspace, *, write: bool, patience: float = 0) -> Database:
    """DuckDB lets one program write a file, or several read it. `patience` lengthens the wait."""
    engine = DuckDB(workspace.progress, memory_limit=workspace.memory_limit)
    workspace.enter_context(engine)
    end = time.monotonic() + max(patience, SECONDS_TO_OPEN)
    while True:
        try:
            engine.attach(path.resolve(), write)  # so that every link to it finds the same log
            return Database(engine, str(path), (path,))
        except RoughSQLError as error:
            if "handle conflict" in str(error):
                raise InputError(
                    f"{path} is already open in this program. Pass that connection in place of the"
                    " path, or close it."
                ) from error
            if "Conflicting lock" not in str(error):
                raise type(error)(f"Can't open {path}. {error}") from error
            if time.monotonic() >= end:
                holder = re.search(r" \(PID \d+\)", str(error))
                raise InputError(
                    f"Another program{holder[0] if holder else ''} has {path} open. Close it there,"
                    " or wait until it has finished."
                ) from error
        workspace.progress.stage(f"Waiting for another program to close {path}")
        time.sleep(0.1)


def same_database(one: Any, other: Any) -> bool:
    if not (isinstance(one, str | os.PathLike) and isinstance(other, str | os.PathLike)):
        return one is other
    if os.path.exists(one) and os.path.exists(other):
        return os.path.samefile(one, other)
    return os.fspath(one) == os.fspath(other)


def is_duckdb_file(path: Path) -> bool:
    return first_bytes(path, 12)[8:] == b"DUCK"
