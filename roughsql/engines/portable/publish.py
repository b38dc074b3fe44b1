"""Lasting tables through a DB-API connection: all of them, or none."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from typing import Any

import pyarrow as pa
from sqlglot import exp

from roughsql.engines.portable.catalog import Catalog, Listed, T
from roughsql.errors import InputError
from roughsql.progress import Progress
from roughsql.queries import syntax as q

BYTES_AN_INSERT = 100_000
"""Well within every engine's limit on a statement."""


@dataclass(frozen=True)
class Upload:
    types: Sequence[exp.DataType]
    rows: pa.Table


Tables = Mapping[exp.Table, Upload | str]
"""Each new table's rows, or the SQL that gives them. The last is the one that readers open first."""


@dataclass(frozen=True)
class Publisher:
    catalog: Catalog
    run: Callable[[str], object]
    scratch_name: Callable[[], str]
    progress: Progress

    def publish(self, tables: Tables, old: Collection[Listed]) -> None:
        """`old` are the existing tables that the new ones replace, or that are to go."""
        for table, is_view in old:
            if is_view:
                raise InputError(f"{table.name} is a view. Drop it, or choose another name.")
        leaving = [table for table, _ in old]
        if transaction := self.catalog.transaction():
            with transaction:
                self._in_place(tables, leaving)
                self.progress.committing()
        else:
            self._by_renaming(tables, leaving)

    def _in_place(self, tables: Tables, leaving: Collection[exp.Table]) -> None:
        """A table whose columns stay the same is refilled, and keeps its grants and indexes."""
        sql = self.catalog.sql
        for table in set(leaving) - set(tables):
            self.run(f"DROP TABLE {sql(table)}")
        for table, content in tables.items():
            if table not in leaving:
                self._create(table, content)
                continue
            draft = self._beside(table)
            self._create(draft, content)
            if self.catalog.shape(draft) == self.catalog.shape(table):
                self.run(f"DELETE FROM {sql(table)}")
                self.run(f"INSERT INTO {sql(table)} SELECT * FROM {sql(draft)}")
            else:
                self.run(f"DROP TABLE {sql(table)}")
                self._create(table, content)
            self.run(f"DROP TABLE {sql(draft)}")

    def _by_renaming(self, tables: Tables, leaving: Collection[exp.Table]) -> None:
        """Write drafts, move the old tables aside, and give the drafts their names."""
        link, sql = self.catalog.link, self.catalog.sql
        drafts = {table: self._beside(table) for table in tables}
        # The table that readers open first is the first to go and the last to appear.
        in_turn = dict.fromkeys([*reversed(list(tables)), *leaving])
        aside = {table: self._beside(table) for table in in_turn if table in leaving}
        steps = [*aside.items(), *((draft, table) for table, draft in drafts.items())]
        renames = self.catalog.renames(steps)
        with ExitStack() as cleanup:
            for table, draft in drafts.items():
                cleanup.callback(link.clean_up, f"DROP TABLE IF EXISTS {sql(draft)}")
                self._create(draft, tables[table])
            link.commit()
            self.progress.committing()
            try:
                for rename in renames:
                    self.run(rename)
            except BaseException:
                self._undo(steps)
                raise
            cleanup.pop_all()
        for table in aside.values():
            link.clean_up(f"DROP TABLE {sql(table)}")

    def _undo(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> None:
        """Undoing a step that wasn't taken fails, since the name that it gives back is in use."""
        for old, new in reversed(steps):
            [back] = self.catalog.renames([(new, old)])
            self.catalog.link.clean_up(back)

    def _create(self, table: exp.Table, content: Upload | str) -> None:
        catalog, target = self.catalog, self.catalog.sql(table)
        if isinstance(content, str):
            self.run(f"CREATE TABLE {target}{catalog.table_options} AS {content}")
            return
        names = (q.quoted(catalog.link.dialect.folded(n)) for n in content.rows.column_names)
        types = map(catalog.declared, content.types)
        columns = ", ".join(f"{catalog.sql(n)} {t}" for n, t in zip(names, types, strict=True))
        self.run(f"CREATE TABLE {target} ({columns}){catalog.table_options}")
        for rows in self._batches(content):
            self.run(f"INSERT INTO {target} VALUES {rows}")

    def _batches(self, content: Upload) -> Iterator[str]:
        """Rows as literals. With parameters, some drivers send a statement for each row."""
        writers = [self._writer(type_) for type_ in content.types]
        batch, size = [], 0
        for part in content.rows.to_batches(10_000):
            cells = (map(w, c.to_pylist()) for w, c in zip(writers, part.columns, strict=True))
            for row in zip(*cells, strict=True):
                batch.append(f"({', '.join(row)})")
                if (size := size + len(batch[-1].encode())) > BYTES_AN_INSERT:
                    yield ", ".join(batch)
                    batch, size = [], 0
        if batch:
            yield ", ".join(batch)

    def _writer(self, type_: exp.DataType) -> Callable[[Any], str]:
        has_nan = self.catalog.link.dialect.has_nan

        @cache
        def literal(cell: Any) -> str:
            if isinstance(cell, float) and math.isnan(cell) and not has_nan:
                cell = None
            if cell is None or isinstance(cell, str | bool | float):
                value = q.lit(cell)
                return self.catalog.sql(q.cast(value, T.FLOAT) if type_.this is T.FLOAT else value)
            if isinstance(cell, int):
                return str(cell)
            text = q.lit(format(cell, "f") if type_.this is T.DECIMAL else str(cell))
            return self.catalog.sql(exp.Cast(this=text, to=type_))

        return literal

    def _beside(self, table: exp.Table) -> exp.Table:
        """A scratch name in the same schema."""
        return exp.table_(self.scratch_name(), table.db or None, table.catalog or None, True)
