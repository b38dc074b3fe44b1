"""A database that holds models. It replaces only tables that a model says are its own."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, TypeAlias

from sqlglot import exp

from roughsql.errors import CatalogError, InputError, RoughSQLError, unknown
from roughsql.io.sources.database import Database
from roughsql.models.model import Model
from roughsql.models.tables import format_1, format_2_3, format_4
from roughsql.models.tables.format_4 import FORMAT, FORMAT_VERSION, LAYOUTS, schemas, to_tables
from roughsql.models.tables.records import Damaged, Reader, require
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Query

if TYPE_CHECKING:
    import pyarrow as pa

Extents: TypeAlias = "pa.Table | Query | None"
READERS: dict[int, Callable[[Reader], Model]] = {
    1: format_1.from_tables,
    2: partial(format_2_3.from_tables, version=2),
    3: partial(format_2_3.from_tables, version=3),
    4: format_4.from_tables,
}
NAME = re.compile(r"([a-z_][a-z0-9_]{0,62}\.)?[a-z_][a-z0-9_]{0,39}")


def table_name(name: str, option: str) -> str:
    """A name that means the same, unquoted, on every engine."""
    if not NAME.fullmatch(name.lower()):
        raise InputError(
            f"{option} takes up to 40 letters, digits and underscores, not starting with a digit,"
            f" after an optional schema and a dot. {name!r} is not such a name."
        )
    return name.lower()


class Store:
    def __init__(self, database: Database) -> None:
        self.database, self.engine = database, database.engine
        self.find = cache(self._find)

    @cached_property
    def _names(self) -> dict[str, str]:
        return {name.lower(): name for name in self.engine.table_names()}

    def _find(self, table: str) -> exp.Table | None:
        if "." not in table:
            return self.engine.find_table(self._names[table]) if table in self._names else None
        try:
            return self.engine.find_table(table)
        except CatalogError:
            raise
        except InputError:
            return None

    def models(self) -> list[str]:
        names = (table.removesuffix("_model") for table in self._names if table.endswith("_model"))
        return [name for name in names if self.parts(name)]

    def parts(self, name: str) -> list[str]:
        """The ends of the names of a model's tables. Empty if there is no such model."""
        table = self.find(f"{name}_model")
        marks = list(map(self.engine.dialect.folded, ["format", "format_version", "parts"]))
        if table is None or not set(marks) <= dict(self.engine.describe(table)).keys():
            return []
        match self.engine.fetch(q.select(map(q.quoted, marks), table)):
            case [(format_, _, str(parts))] if format_ == FORMAT:
                return parts.split(",")
            case _:
                return []

    def load(self, name: str) -> Model:
        where = self.database.name
        if not self.parts(name):
            with suppress(CatalogError):  # A name with a schema needs no current one.
                if models := self.models():
                    raise unknown("model", name, models, where)
            raise InputError(f"There is no model {name!r} in {where}. Make one with roughsql fit.")
        read = cache(partial(self._read, name))
        [version] = read("model")["format_version"].to_pylist()
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise InputError(
                f"The model {name!r} in {where} has format version {version}, and this roughsql"
                f" reads up to {FORMAT_VERSION}. Upgrade with: pip install --upgrade roughsql"
            )
        try:
            require(isinstance(version, int) and version in READERS, "format_version is wrong")
            return READERS[version](read)
        except RoughSQLError:
            raise
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            how = error if isinstance(error, Damaged) else "they no longer fit together"
            raise InputError(
                f"The tables of the model {name!r} in {where} have been changed: {how}."
                " Restore them, or fit it again with --replace."
            ) from error

    def check_room(
        self,
        name: str,
        has_extents: bool,
        replace: bool,
        sources: Collection[exp.Table] = (),
        has_related: bool = False,
    ) -> None:
        """Refuse to save under `name` if that would cost a table that isn't the old model's."""
        old = self.parts(name)
        if old and not replace:
            raise InputError(
                f"A model {name!r} exists in {self.database.name}. Choose another --name, or pass"
                " --replace."
            )
        for part in {
            *old,
            *(x for kind in LAYOUTS for x in _parts(kind, has_extents, has_related)),
        }:
            table = self.find(f"{name}_{part}")
            if table is not None and (part not in old or table in sources):
                what = "the source of this run" if table in sources else "no part of a model"
                raise InputError(
                    f"The table {name}_{part} in {self.database.name} is {what}, and the model"
                    " would replace it. Choose another --name."
                )

    def check_table(self, name: str, replace: bool, sources: Collection[exp.Table]) -> None:
        """Refuse a name for a table of results."""
        if (table := self.find(name)) is None:
            return
        model, _, part = name.rpartition("_")
        if table in sources or part in self.parts(model):
            what = "a source of this run" if table in sources else f"part of the model {model!r}"
            raise InputError(f"The table {name} is {what}. Write to another table.")
        if not replace:
            raise InputError(
                f"The table {name} exists in {self.database.name}. Choose another name, or pass"
                " --replace."
            )

    def save(self, model: Model, name: str, extents: Extents, replace: bool) -> list[str]:
        """Write a model, all or nothing, and return the names of its tables."""
        has_extents, has_related = extents is not None, model.related is not None
        self.check_room(name, has_extents, replace, has_related=has_related)
        parts = _parts(model.kind, has_extents, has_related)
        tables = {"extents": extents} | to_tables(model, self.engine.dialect, parts)
        named = {f"{name}_{part}": tables[part] for part in parts}
        self.publish(named, [f"{name}_{part}" for part in self.parts(name)])
        return sorted(named)

    def publish(self, tables: Mapping[str, "pa.Table | Query"], old: Collection[str]) -> None:
        self.engine.publish(tables, old)
        self.engine.progress.committing()  # Some engines commit only when they are closed.

    def _read(self, name: str, part: str) -> "pa.Table":
        if (table := self.find(f"{name}_{part}")) is None:
            raise Damaged(f"{name}_{part} is gone")
        rows = self.engine.fetch_arrow(q.select([q.star()], table))
        return rows.rename_columns([column.lower() for column in rows.column_names])


def _parts(kind: str, has_extents: bool, has_related: bool) -> list[str]:
    return ["extents"] * has_extents + list(schemas(kind, has_related))
