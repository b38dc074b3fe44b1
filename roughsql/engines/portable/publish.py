"""Lasting tables through a DB-API connection: all of them, or none."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from sqlglot import exp

from roughsql.engines.portable.catalog import Catalog, Listed, Upload
from roughsql.errors import InputError
from roughsql.progress import Progress
from roughsql.queries import syntax as q

Tables = Mapping[exp.Table, Upload | str]
"""Each new table's rows, or the SQL that gives them. Readers open the last one first."""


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
        for rows in catalog.uploaded(content):
            self.run(f"INSERT INTO {target} {rows}")

    def _beside(self, table: exp.Table) -> exp.Table:
        """A scratch name in the same schema."""
        return exp.table_(self.scratch_name(), table.db or None, table.catalog or None, True)
