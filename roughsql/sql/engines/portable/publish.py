"""Lasting tables through a DB-API connection: all of them, or none."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.errors import InputError, RoughSQLError
from roughsql.progress import Progress
from roughsql.sql.engines.portable.catalog import Catalog, Computed, Listed, Upload
from roughsql.sql.engines.warehouse import made_meanwhile

Tables = Mapping[exp.Table, Upload | Computed]
"""Each new table's rows, or the SQL that gives them. Readers open the last one first."""
EXISTS = re.compile("(?i)already.exists")
"""How every engine refuses a name that is taken."""


@dataclass(frozen=True)
class Publisher:
    catalog: Catalog
    run: Callable[[str], object]
    scratch_name: Callable[[], str]
    progress: Progress

    def publish(self, tables: Tables, old: Collection[Listed]) -> None:
        """`old` are the existing tables that the new ones replace, or that are to go."""
        for view in filter(self.catalog.is_view, old):
            raise InputError(f"{view.table.name} is a view. Drop it, or choose another name.")
        leaving = [table for table, _ in old]
        if transaction := self.catalog.transaction():
            with transaction:
                self._in_transaction(tables, leaving)
                self.progress.committing()
        else:
            self._by_renaming(tables, leaving)

    def _in_transaction(self, tables: Tables, leaving: Collection[exp.Table]) -> None:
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
        """Write drafts, move the old tables aside, and give the drafts their names.

        Nobody reads the other tables until the last one appears. So if nothing is being replaced,
        those that take one statement to make need no draft.
        """
        catalog, made, drafts = self.catalog, [], {}
        # The table that readers open first is the first to go and the last to appear.
        in_turn = dict.fromkeys([*reversed(list(tables)), *leaving])
        aside = {table: self._beside(table) for table in in_turn if table in leaving}
        try:
            for place, (table, content) in enumerate(tables.items(), 1):
                statements = catalog.creation(table, content)
                if leaving or place == len(tables) or len(statements) > 1:
                    drafts[table] = self._beside(table)
                    statements = catalog.creation(drafts[table], content)
                made.append(drafts.get(table, table))
                try:
                    self._run_all(statements)
                except RoughSQLError as error:
                    if EXISTS.search(str(error)):
                        raise made_meanwhile(made.pop().name) from None
                    raise
            catalog.link.commit()
            self.progress.committing()
            self._rename([*aside.items(), *((draft, table) for table, draft in drafts.items())])
        except BaseException:
            self._discard(made)
            raise
        self._discard(aside.values())

    def _rename(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> None:
        try:
            self._run_all(self.catalog.together(self.catalog.renames(steps)))
        except BaseException as error:
            self._undo(steps)
            taken = [new.name for _, new in steps if new.name in str(error)]
            if taken and EXISTS.search(str(error)):
                raise made_meanwhile(max(taken, key=len)) from None
            raise

    def _discard(self, tables: Collection[exp.Table]) -> None:
        drops = [f"DROP TABLE IF EXISTS {self.catalog.sql(table)}" for table in tables]
        for statement in self.catalog.together(drops):
            self.catalog.link.clean_up(statement)

    def _undo(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> None:
        """Undoing a step that wasn't taken fails, since the name that it gives back is in use."""
        for old, new in reversed(steps):
            [back] = self.catalog.renames([(new, old)])
            self.catalog.link.clean_up(back)

    def _create(self, table: exp.Table, content: Upload | Computed) -> None:
        self._run_all(self.catalog.creation(table, content))

    def _run_all(self, statements: Sequence[str]) -> None:
        for statement in statements:
            self.run(statement)

    def _beside(self, table: exp.Table) -> exp.Table:
        """A scratch name in the same schema."""
        return exp.table_(self.scratch_name(), table.db or None, table.catalog or None, True)
