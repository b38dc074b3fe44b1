"""The small interface between the planner and a database."""

import math
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from sqlglot import exp

from roughsql.progress import Progress
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.syntax import Constant, Expr, Query, Relation, col, count, named, over, select

if TYPE_CHECKING:
    import pyarrow as pa

Row = tuple[Any, ...]


class Engine(ABC):
    """One run's connection to a database. Closing it drops the run's scratch.

    Only `publish` makes a lasting change.
    """

    dialect: Dialect
    is_local = False
    """Whether it runs in this process. Then fetching is free, and a file keeps its order."""
    copy_note: str | None = None
    """What a dry run says about a copy of the source that is made first."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.statements = 0
        self.rows_fetched = 0
        self.scans = 0
        """How often a warehouse has read a source. It stays 0 on a local engine."""
        self._may_fetch_rows = True
        self._run = secrets.token_hex(4)
        self._names = 0

    @abstractmethod
    def describe(self, relation: Relation) -> list[tuple[str, exp.DataType]]:
        """The name and type of each column, without reading any rows."""

    @abstractmethod
    def table_names(self) -> Collection[str]:
        """The tables and views that a user can name."""

    @abstractmethod
    def find_table(self, name: str) -> exp.Table:
        """The table or view that a user means by `name`, which may be schema-qualified."""

    @abstractmethod
    def user_query(self, sql: str) -> Relation:
        """A user's SELECT, as a relation that has the same rows each time it is read."""

    @abstractmethod
    def fetch(self, query: Query) -> list[Row]:
        """The rows of a small result."""

    @abstractmethod
    def fetch_arrow(self, query: Query) -> "pa.Table":
        """The rows of a larger result."""

    def snapshot(self, relation: Relation) -> Relation:
        """A source's rows as every statement of the run will see them, while others write."""
        return relation

    def tables_behind(self, sql: str) -> set[str]:
        """The names of the tables that a query reads through views, where the engine tells."""
        return set()

    def definitions(self) -> list[Row]:
        """The schema, name and SQL of each view and macro, where `tables_behind` can't tell."""
        return []

    def may_be(self, other: "Engine") -> bool:
        """Whether the two might have reached one database, by different ways."""
        return self.dialect is other.dialect

    def count(self, relation: Relation) -> int:
        return int(self.fetch(select([count()], relation))[0][0])

    def memory(self) -> float:
        """The bytes that it may use, where that is known."""
        return math.inf

    def sql(self, tree: Expr) -> str:
        return self.dialect.render(tree)

    @contextmanager
    def reporting_to(self, progress: Progress) -> Iterator[None]:
        """Tell `progress`, and not the run's own, what happens in the block."""
        before, self.progress = self.progress, progress
        try:
            yield
        finally:
            self.progress = before

    @contextmanager
    def running(self, sql: str) -> Iterator[None]:
        """Count and time the statement that the block runs."""
        started = time.perf_counter()
        self.statements += 1
        yield
        self.progress.statement(sql, time.perf_counter() - started)

    @abstractmethod
    def materialize(self, query: Query) -> Relation:
        """Compute `query` once, into scratch that lasts until `drop` or `close`."""

    @abstractmethod
    def constants(self, **columns: Sequence[Constant]) -> Relation:
        """A relation with these columns, such as a value dictionary. It may be long."""

    def listed(self, names: Sequence[str], rows: Iterable[Sequence[Constant]]) -> Relation:
        """`constants`, from one row or more."""
        return self.constants(**dict(zip(names, zip(*rows, strict=True), strict=True)))

    @abstractmethod
    def drop(self, relation: Relation) -> None:
        """Free scratch early. A relation that this engine didn't make is left alone."""

    @abstractmethod
    def close(self) -> None:
        """Drop all scratch, and leave a caller's connection as it was."""

    @abstractmethod
    def publish(self, tables: Mapping[str, "pa.Table | Query"], drop: Collection[str] = ()) -> None:
        """Create lasting tables, and drop those in `drop` if they exist: all of it, or nothing.

        A name is `table` or `schema.table`, in lower case. A table that exists is replaced only if
        `drop` names it, so one that another run has made since the caller looked is never lost.
        """

    @property
    def may_fetch_rows(self) -> bool:
        return self.is_local or self._may_fetch_rows

    def keep_rows_in_place(self) -> None:
        """From now on, `hold` moves no working table to another engine."""
        self._may_fetch_rows = False

    def will_read(self, source: Relation, columns: Collection[str]) -> None:  # noqa: B027
        """These columns of a `snapshot` are about to be scanned several times."""

    def hold(self, query: Query) -> "Held":
        """Compute a working table where later statements on it are cheapest, and count it."""
        relation = self.materialize(query)
        return Held(self, relation, self.count(relation))

    def make_once(self, query: Query, rows: int) -> "Held":
        """Compute a source of so many rows, which is costly and will be scanned several times."""
        return Held(self, self.materialize(query), rows)

    def replace(self, relation: Relation | None, query: Query) -> Relation:
        """`materialize` a query, which may read the `relation` that it takes the place of."""
        made = self.materialize(query)
        if relation is not None:
            self.drop(relation)
        return made

    def take_over(self, engine: "Engine", relation: Relation) -> Relation:
        """A small relation that `hold` left in `engine`, as one that this engine can read."""
        if engine is self:
            return relation
        return self.constants(**engine.fetch_arrow(select([exp.Star()], relation)).to_pydict())

    def ranks(self, distinct: Query) -> Relation:
        """The column `value` of a long result, with `code`: its place in sorted order, from 0."""
        place = over(exp.RowNumber(), order=[col("value")]) - 1
        return self.materialize(select([col("value"), named(place, "code")], distinct))

    def scratch_name(self) -> str:
        self._names += 1
        return f"roughsql_{self._run}_{self._names}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def public_table(name: str) -> exp.Table:
    """The table that `publish` makes under `name`."""
    schema, _, table = name.rpartition(".")
    return exp.table_(table, db=schema or None, quoted=True)


class Held(NamedTuple):
    engine: Engine
    relation: Relation
    size: int
