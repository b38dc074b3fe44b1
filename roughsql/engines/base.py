"""The small interface between the planner and a database."""

import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

from sqlglot import exp

from roughsql.engines.dialects import render
from roughsql.progress import Progress
from roughsql.queries.syntax import Constant, Expr, Query, Relation, col, count, named, over, select

if TYPE_CHECKING:
    import pyarrow as pa

Row = tuple[Any, ...]


class Engine(ABC):
    """Runs sqlglot trees, and owns the scratch tables of one run. Closing it drops them."""

    dialect: ClassVar[str]

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.statements = 0
        self.rows_fetched = 0
        self.may_fetch_rows = True
        """Whether `hold` may move a small working table to another engine."""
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

    @abstractmethod
    def materialize(self, query: Query) -> Relation:
        """Compute `query` once, into scratch that lasts until `drop` or `close`."""

    @abstractmethod
    def constants(self, **columns: Sequence[Constant]) -> Relation:
        """A relation with these columns, such as a value dictionary. It may be long."""

    @abstractmethod
    def drop(self, relation: Relation) -> None:
        """Free scratch early. A relation that this engine didn't make is left alone."""

    @abstractmethod
    def publish(self, tables: Mapping[str, "pa.Table | Query"], drop: Collection[str] = ()) -> None:
        """Create or replace lasting tables, and drop those in `drop`: all of it, or nothing.

        A name is `table` or `schema.table`, in lower case. The caller has checked that it may go.
        """

    @abstractmethod
    def close(self) -> None:
        """Drop all scratch, and leave a caller's connection as it was."""

    def snapshot(self, relation: Relation) -> Relation:
        """A source's rows as every statement of the run will see them, while others write."""
        return relation

    def hold(self, query: Query) -> "Held":
        """Compute a working table where later statements on it are cheapest, and count it."""
        relation = self.materialize(query)
        return Held(self, relation, self.count(relation))

    def take_over(self, engine: "Engine", relation: Relation) -> Relation:
        """A small relation that `hold` left in `engine`, as one that this engine can read."""
        if engine is self:
            return relation
        return self.constants(**engine.fetch_arrow(select([exp.Star()], relation)).to_pydict())

    def count(self, relation: Relation) -> int:
        return int(self.fetch(select([count()], relation))[0][0])

    def ranks(self, distinct: Query) -> Relation:
        """The column `value` of a long result, with `code`: its place in sorted order, from 0."""
        place = over(exp.RowNumber(), order=[col("value")]) - 1
        return self.materialize(select([col("value"), named(place, "code")], distinct))

    def sql(self, tree: Expr) -> str:
        return render(tree, self.dialect)

    def scratch_name(self) -> str:
        self._names += 1
        return f"roughsql_{self._run}_{self._names}"

    @contextmanager
    def running(self, sql: str) -> Iterator[None]:
        """Count and time the statement that the block runs."""
        started = time.perf_counter()
        self.statements += 1
        yield
        self.progress.statement(sql, time.perf_counter() - started)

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
