"""Opens stores, and writes to databases: each destination is checked first, and written last."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from roughsql.atomic import Appeared, Draft
from roughsql.errors import InputError
from roughsql.io.outputs.destinations import TABLE_SUFFIXES, check_place, refuse_source
from roughsql.io.outputs.files import NONE, to_arrow
from roughsql.io.sources.database import (
    Database,
    attach_file,
    is_duckdb_file,
    open_database,
    same_database,
)
from roughsql.io.sources.fields import Field, Source
from roughsql.io.sources.lineage import tables_read
from roughsql.models.store import Extents, Model, Store, table_name
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace

DATABASES = "a DuckDB file such as models.duckdb, or an address such as postgresql://…"
SECONDS_TO_SAVE = 30.0
"""How long a finished model waits for another program to let go of its store."""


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


def model_in(
    store: Any, name: str, source: Any, database: Database | None, workspace: Workspace
) -> tuple[Model, Sequence[Path]]:
    """A stored or a fitted model, and the files of its store. `database` is the open `source`."""
    name = table_name(name, "--name")
    if isinstance(getattr(store, "model", None), Model):
        return store.model, ()
    if database and same_database(store, source):
        return Store(database).load(name), ()
    with workspace.nested() as briefly:  # so that a model can be stored there meanwhile
        opened = open_store(store, briefly)
        return opened.load(name), opened.database.files


@dataclass(frozen=True)
class TableDestination:
    """A table of results, in a database that is open for writing."""

    store: Store
    name: str
    replace: bool

    @classmethod
    def checked(cls, store: Store, name: str, replace: bool, data: Source) -> Self:
        store.check_table(name, replace, tables_read(data, store.engine))
        return cls(store, name, replace)

    def __str__(self) -> str:
        return self.name

    def write(
        self,
        source: Source,
        fields: Sequence[Field],
        *,
        extra: Mapping[str, q.Expr] = NONE,
        relation: q.Relation | None = None,
        as_read: bool = False,
    ) -> None:
        """Call it after the run's files are written: a table can't be taken back."""
        if self.store.engine is source.engine:
            cells = {f.name: f.reuse() if as_read else f.raw for f in fields}
            cells |= {source.engine.dialect.folded(name): cell for name, cell in extra.items()}
            items = [q.named(cell, column, quote=True) for column, cell in cells.items()]
            rows = q.select(items, source.relation if relation is None else relation)
        else:
            rows = to_arrow(source, fields, extra=extra, relation=relation)
        self.store.publish({self.name: rows}, [self.name] * self.replace)


@dataclass(frozen=True)
class ModelDestination:
    """A name in a store. The store is open only while it is checked or written, so that other
    programs can use it meanwhile, unless it is `shared`: the database that the run reads."""

    location: Any
    name: str
    replace: bool
    workspace: Workspace
    shared: Database | None = None

    def check(self, has_extents: bool, data: Source) -> None:
        """Refuse, before the work, what `save` would refuse after it."""
        with self.workspace.nested() as workspace:
            database = self.shared or open_database(self.location, workspace)
            if database is None:
                with suppress(Appeared):
                    refuse_source(self._new_file(), data.files)
                return
            for file in database.files:
                if not os.access(file, os.W_OK):
                    raise InputError(f"Can't write {file}: it is read-only.")
            sources = tables_read(data, database.engine)
            Store(database).check_room(
                self.name, has_extents, self.replace, sources, bool(data.parts)
            )

    def save(self, model: Model, extents: Extents) -> tuple[Database, list[str]]:
        """Where the model went, and its tables. A query for `extents` needs a `shared` store."""
        with self.workspace.nested() as workspace:
            for _ in range(2):
                database = self.shared or open_database(
                    self.location, workspace, write=True, patience=SECONDS_TO_SAVE
                )
                if database:
                    return database, Store(database).save(model, self.name, extents, self.replace)
                try:
                    return self._save_in_new_file(model, extents, workspace)
                except Appeared:
                    continue  # Another run made the store first. Join it.
        raise self._no_database()

    def _save_in_new_file(
        self, model: Model, extents: Extents, workspace: Workspace
    ) -> tuple[Database, list[str]]:
        draft = self._new_file()
        workspace.callback(draft.discard)
        with (
            draft.writing() as path,
            closing(attach_file(path, workspace, write=True).engine) as engine,
        ):
            database = Database(engine, str(draft.name))
            tables = Store(database).save(model, self.name, extents, self.replace)
        draft.replace = _is_empty(draft.target)
        draft.publish()
        return database, tables

    def _new_file(self) -> Draft:
        """An empty file, as `mktemp` makes, counts as none."""
        path = _as_path(self.location)
        draft = Draft(path, replace=False)
        with draft.explained():
            check_place(draft)
        if path.suffix.lower() in (*TABLE_SUFFIXES, ".html", ".sql") or str(path) == ":memory:":
            raise self._no_database()
        if path.exists() and not _is_empty(path):
            raise Appeared() if is_duckdb_file(path) else self._no_database()
        if (log := Path(f"{draft.target}.wal")).exists() and not path.exists():
            raise InputError(
                f"{log} is the log of a database that is gone, and would spoil a new one. Delete"
                " it, or choose another store."
            )
        return draft

    def _no_database(self) -> InputError:
        return InputError(f"{self.location} is not a database. A store is {DATABASES}")


def _is_empty(path: Path) -> bool:
    return path.is_file() and path.stat().st_size == 0


def _as_path(location: Any) -> Path:
    if not isinstance(location, str | os.PathLike) or "://" in str(location):
        raise InputError(f"A store is an open connection, or {DATABASES}")
    return Path(location)
