"""What every function does first: gather its keywords into a request, and open its source."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

from roughsql.api.progress import PythonProgress
from roughsql.io.sources.database import Database, open_database
from roughsql.io.sources.fields import Kind, Source
from roughsql.io.sources.open import open_source
from roughsql.io.sources.text.columns import judged
from roughsql.options import Preparing, Reading, Relating, Running, Searching
from roughsql.sql.workspace import Workspace
from roughsql.table.roles import unused


def workspace_for(options: Mapping[str, object]) -> Workspace:
    return _workspace(Running.of(options))


def _workspace(running: Running) -> Workspace:
    return Workspace(
        running.progress or PythonProgress(running.show_sql), running.memory_limit, running.dialect
    )


@dataclass(frozen=True)
class Request:
    """A source, and the shared options in the groups that the lower layers take."""

    source: Any
    reading: Reading
    preparing: Preparing
    searching: Searching
    running: Running
    dry_run: bool
    relating: Relating

    @classmethod
    def of(
        cls,
        source: Any,
        options: Mapping[str, object],
        decision: str | None = None,
        dry_run: bool = False,
    ) -> Self:
        preparing = Preparing.of({"decision": decision, **options})
        reading, searching = Reading.of(options), Searching.of(options)
        running, relating = Running.of(options), Relating.of(options)
        return cls(source, reading, preparing, searching, running, dry_run, relating)

    def workspace(self) -> Workspace:
        return _workspace(self.running)

    @contextmanager
    def opened(self, shows_rows: bool = False) -> Iterator[tuple[Source, Workspace]]:
        with self.workspace() as workspace:
            yield self.read(open_database(self.source, workspace), workspace, shows_rows), workspace

    def read(
        self, database: Database | None, workspace: Workspace, shows_rows: bool = False
    ) -> Source:
        """The source's table. `database` is the source, if that is one.

        A job that `shows_rows` needs the cells even of the columns that the options rule out.
        """
        workspace.progress.stage("Reading the table")
        reading = self.reading
        if self.relating.given():
            return self._joined(database, workspace, shows_rows)
        if database is None:
            return open_source(self.source, reading, workspace)
        if self.dry_run and reading.query and database.engine.is_local:  # it runs a query at once
            from roughsql.sql.engines.warehouse import one_statement

            query = one_statement(reading.query, database.engine.dialect)
            reading = replace(reading, query=f"SELECT * FROM ({query}\n) LIMIT 0")
        source = database.source(reading, judge=False)
        return source if self.dry_run else _judged(source, unused(source, self.preparing))

    def _joined(self, database: Database | None, workspace: Workspace, shows_rows: bool) -> Source:
        from roughsql.table.related.planning import Plan, links_of

        links, places = links_of(self.relating)
        if database is None:
            base = open_source(self.source, self.reading, workspace)
        else:
            base = database.source(self.reading, judge=False)
        plan = Plan.of(base, links, places, self.relating.as_of, workspace)
        if self.dry_run:
            return plan.source(base, self.preparing)
        named = plan.source(base, self.preparing, unread=plan.joins.definitions.features)
        spared = unused(named, self.preparing)
        if self.searching.sample == "all":
            base.engine.keep_rows_in_place()
        workspace.progress.stage("Making the related columns")
        base = base if database is None else _judged(base, spared)
        return plan.made(base, self.preparing, unread=() if shows_rows else spared)


def _judged(source: Source, spared: Collection[str]) -> Source:
    """A warehouse bills for each column that it reads."""
    texts = (f.name for f in source.fields if f.name in spared and f.kind is Kind.NOMINAL)
    return judged(source, dict.fromkeys(texts, Kind.NOMINAL))


@contextmanager
def opened(source: Any, options: Mapping[str, object]) -> Iterator[tuple[Source, Workspace]]:
    with Request.of(source, options).opened() as pair:
        yield pair
