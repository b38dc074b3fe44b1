"""Lasting tables in PostgreSQL. They appear together, when the run or its caller commits."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from roughsql.errors import InputError
from roughsql.sql.engines.base import public_table
from roughsql.sql.engines.postgres.cells import to_csv
from roughsql.sql.engines.postgres.dialect import POSTGRES
from roughsql.sql.engines.postgres.session import PostgresSession
from roughsql.sql.engines.warehouse import reads_it

if TYPE_CHECKING:
    import pyarrow as pa

LONGEST_NAME = 63
EXISTING = (
    "SELECT nspname, relname, relkind, relhassubclass FROM pg_class AS c"
    " JOIN pg_namespace AS n ON n.oid = relnamespace WHERE c.oid = to_regclass(%s)"
)


@dataclass(frozen=True)
class Content:
    """A new table: the rows of `query`, or `rows` in the columns of `query`."""

    query: str
    rows: "pa.Table | None" = None


@dataclass(frozen=True)
class PostgresPublisher:
    session: PostgresSession
    running: Callable[[str], AbstractContextManager[None]]
    sources: Collection[tuple[str, str]]

    def publish(self, tables: Mapping[str, Content], drop: Collection[str]) -> None:
        """A table whose columns stay the same is refilled, and keeps its grants and views."""
        with self.session.changing():
            # In the order in which a reader locks them, so that neither waits for the other.
            names = [
                name for name in dict.fromkeys([*reversed(list(tables)), *drop]) if name in drop
            ]
            emptied = {name for name in names if self._clear(name, tables.get(name))}
            for name, content in tables.items():
                target = POSTGRES.render(public_table(name))
                if name not in emptied:
                    self._run(f"CREATE TABLE {target} AS {content.query}")
                elif content.rows is None:
                    self._run(f"INSERT INTO {target} {content.query}")
                if content.rows is not None:
                    self._copy(target, content.rows)
        self.session.keep()

    def _clear(self, name: str, content: Content | None) -> bool:
        """Make way for a table. True if an old one remains, emptied, to take its rows."""
        target = POSTGRES.render(public_table(name))
        for schema, table, kind, has_heirs in self.session.run(EXISTING, target):
            if (schema, table) in self.sources:
                raise reads_it(name)
            # Heirs are tables of their own, which TRUNCATE would empty too. Partitions are not.
            can_refill = kind == "p" or (kind == "r" and not has_heirs)
            if (
                content
                and can_refill
                and self._shape(content.query) == self._shape(f"TABLE {target}")
            ):
                self._run(f"TRUNCATE {target}")
                return True
            what = {"v": "VIEW", "m": "MATERIALIZED VIEW"}.get(kind, "TABLE")
            self._run(f"DROP {what} {target}")
        return False

    def _shape(self, query: str) -> list[tuple[str, int, str]]:
        with self.session.cursor() as cursor:
            cursor.execute(f"SELECT * FROM ({query}) AS t LIMIT 0".encode(), prepare=False)
            return [(c.name, c.type_code, c.type_display) for c in cursor.description or []]

    def _copy(self, target: str, rows: "pa.Table") -> None:
        sql = f"COPY {target} FROM STDIN (FORMAT csv)"
        with self.running(sql), self.session.cursor() as cursor, cursor.copy(sql.encode()) as copy:
            copy.write(to_csv(rows))

    def _run(self, sql: str) -> None:
        with self.running(sql):
            self.session.run(sql)


def refuse_long(names: Sequence[str]) -> None:
    for name in names:
        if len(name.encode()) > LONGEST_NAME:
            raise InputError(
                f"PostgreSQL would cut {name!r} short: a name may have {LONGEST_NAME} bytes."
            )
