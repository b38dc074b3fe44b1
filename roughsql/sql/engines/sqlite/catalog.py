"""SQLite's tables. A column can hold anything there, so its cells decide its type."""

import hashlib
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from sqlglot import exp

from roughsql.errors import EngineError
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import OWN_FUNCTION
from roughsql.sql.engines.portable.catalog import Catalog, Columns, T
from roughsql.sql.engines.sqlite.dialect import INSTANT, PHRASES, REAL_DAY, ZONE
from roughsql.sql.syntax import Expr

COLUMNS_A_SCAN = 500
STEPS_BETWEEN_SIGNALS = 100_000
CLASSES = (
    "CASE TYPEOF({0}) WHEN 'integer' THEN 1 WHEN 'real' THEN 2 WHEN 'text' THEN 3"
    " WHEN 'blob' THEN 4 END"
)
BY_CLASS = {None: T.NULL, 1: T.BIGINT, 2: T.DOUBLE, 3: T.TEXT}
"""The highest storage class in a column decides."""
MOMENTS = (
    f"CASE WHEN {{0}} IS NULL THEN 0 WHEN {INSTANT.format(REAL_DAY)} IS NULL THEN 4"
    f" WHEN {ZONE} <> '' THEN 3 WHEN LENGTH({{0}}) > 10 THEN 2 ELSE 1 END"
)
PROMISES = {
    "BOOL": ("{0} NOT IN (0, 1)", {0: T.BOOLEAN}),
    "DATE|TIMESTAMP": (MOMENTS, {1: T.DATE, 2: T.TIMESTAMP, 3: T.TIMESTAMPTZ}),
    "TIME": ("{0} NOT GLOB '[0-2][0-9]:[0-5][0-9]*'", {0: T.TIME}),
}
"""For a declared type that SQLite doesn't enforce: a test, and what its highest result means."""


class SQLite(Catalog):
    is_local = True
    current_schema = "'main'"
    tables_sql = (
        "SELECT '', schema, name, type FROM pragma_table_list WHERE name NOT LIKE 'sqlite!_%'"
        " ESCAPE '!' AND (schema = {schema} OR schema = 'temp' AND {schema} = 'main')"
    )
    views_sql = "SELECT sql FROM {dataset}sqlite_master WHERE name = {name}"
    column_types: ClassVar = {
        **{type_: type_.name for type_ in (T.BOOLEAN, T.DATE, T.TIMESTAMPTZ)},
        T.TIMESTAMPNTZ: "TIMESTAMP",
    }

    def begin(self) -> None:
        functions = {
            "HASH": lambda text: int(hashlib.sha256(text.encode()).hexdigest()[:7], 16),
            "MATCHES": lambda text, pattern: re.search(pattern, text, re.ASCII) is not None,
            "REPLACE": lambda text, pattern, new: re.sub(pattern, new, text, flags=re.ASCII),
        }
        for name, function in functions.items():
            self.link.connection.create_function(
                OWN_FUNCTION + name,
                -1,
                lambda text, *rest, f=function: None if text is None else f(str(text), *rest),
                deterministic=True,
            )
        if self.link.reconnect:  # Python hears a signal only while it runs.
            self.link.connection.set_progress_handler(lambda: None, STEPS_BETWEEN_SIGNALS)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """The driver swallows the signal's exception, and reports that a callback failed."""
        try:
            yield
        except EngineError as error:
            if re.search("interrupted|user-defined function raised", str(error)):
                raise KeyboardInterrupt from None
            raise

    def describe(self, relation: Expr) -> Columns:
        names, declared = [name for name, _ in super().describe(relation)], {}
        if isinstance(relation, exp.Table):
            declared = dict(self.shape(relation))
        return [
            column
            for start in range(0, len(names), COLUMNS_A_SCAN)
            for column in self._typed(relation, names[start : start + COLUMNS_A_SCAN], declared)
        ]

    def shape(self, table: exp.Table) -> list[tuple[str, str]]:
        name, schema = (self.sql(q.lit(part)) for part in (table.name, table.db or "main"))
        return self.link.run(f"SELECT name, type FROM pragma_table_xinfo({name}, {schema})").rows

    def outgoing(self, cell: Expr, type_: exp.DType) -> Expr:
        if type_ is T.TIMESTAMPTZ:
            return q.bigint(PHRASES.spell(INSTANT, cell))
        return q.text(cell) if type_ is T.TEXT else cell

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """In a caller's open transaction, the tables wait for the caller's commit."""
        connection: sqlite3.Connection = self.link.connection
        if self.link.reconnect and connection.in_transaction:  # the run's own snapshot
            self.link.commit()
        is_nested = connection.in_transaction
        self.link.run("SAVEPOINT roughsql" if is_nested else "BEGIN IMMEDIATE")
        try:
            yield
            self.link.run("RELEASE roughsql" if is_nested else "COMMIT")
        except BaseException:
            if connection.in_transaction:
                connection.execute("ROLLBACK TO roughsql" if is_nested else "ROLLBACK")
            raise

    def _typed(self, relation: Expr, names: list[str], declared: dict[str, str]) -> Columns:
        def promise(name: str) -> tuple[str, dict[int, exp.DType]]:
            kinds = (
                p for kind, p in PROMISES.items() if re.match(kind, declared.get(name, ""), re.I)
            )
            return next(kinds, ("NULL", {}))

        tests = [
            q.maximum(PHRASES.spell(test, q.quoted(name)))
            for name in names
            for test in (CLASSES, promise(name)[0])
        ]
        [found] = self.link.run(self.sql(q.select(tests, relation))).rows  # type: ignore[arg-type]
        types = (
            promise(name)[1].get(kept) or BY_CLASS.get(class_)
            for name, class_, kept in zip(names, found[::2], found[1::2], strict=True)
        )
        return [
            (name, exp.DataType(this=type_) if type_ else self.type_named("blob"))
            for name, type_ in zip(names, types, strict=True)
        ]
