"""Opens a store, or makes one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from roughsql.atomic import atomic_file, check_target
from roughsql.errors import InputError
from roughsql.models.store import Store
from roughsql.sources.database import Database, attach_file, open_database
from roughsql.workspace import Workspace

FILE_FORMATS = (".csv", ".tsv", ".parquet", ".json", ".jsonl", ".xlsx", ".html", ".sql", ".gz")
DATABASES = "a DuckDB file such as models.duckdb, postgresql://… or sc://…"


def open_store(location: Any, workspace: Workspace, *, write: bool = False) -> Store:
    """A store that exists."""
    if database := open_database(location, workspace, write=write):
        return Store(database)
    path = _as_path(location)
    if path.exists():
        raise InputError(f"{path} is not a database. A store is {DATABASES}")
    raise InputError(
        f"There is no file {path}. Store a model with: roughsql fit SOURCE --into {path}"
    )


def check_store(location: Any, name: str, extents: bool, replace: bool, outer: Workspace) -> None:
    """Refuse, before the work, what `saving` would refuse after it."""
    with Workspace(outer.progress) as workspace:
        if database := open_database(location, workspace):
            Store(database).check_room(name, extents, replace)
        else:
            _new_file(location)


@contextmanager
def saving(location: Any, outer: Workspace) -> Iterator[Store]:
    """A store to write to. A new DuckDB file appears only if the block ends without an error."""
    with Workspace(outer.progress, outer.memory_limit) as workspace:
        database = open_database(location, workspace, write=True)
        if database is None:
            path = _new_file(location)
            draft = workspace.enter_context(atomic_file(path))
            engine = attach_file(draft, workspace, write=True).engine
            yield Store(Database(engine, str(path)))
            engine.close()
            _new_file(location)  # Another run may have made it meanwhile.
        else:
            yield Store(database)


def _new_file(location: Any) -> Path:
    path = _as_path(location)
    is_taken = path.is_file() and path.stat().st_size > 0
    if is_taken or path.suffix.lower() in FILE_FORMATS or str(path) == ":memory:":
        raise InputError(f"{path} is not a database. A store is {DATABASES}")
    check_target(path, replace=True)
    return path


def _as_path(location: Any) -> Path:
    if not isinstance(location, str | os.PathLike) or "://" in str(location):
        raise InputError(f"A store is an open connection, or {DATABASES}")
    return Path(location)
