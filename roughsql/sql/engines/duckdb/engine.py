"""The DuckDB engine."""

import json
import re
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
from sqlglot import exp

from roughsql.errors import EngineError, InputError, unknown
from roughsql.progress import Progress
from roughsql.sql.engines.base import Engine, Row, public_table
from roughsql.sql.engines.duckdb.dialect import DUCKDB
from roughsql.sql.syntax import (
    Constant,
    Expr,
    Query,
    Relation,
    call,
    lit,
    named,
    select,
    table,
)

if TYPE_CHECKING:
    import pyarrow as pa

INLINE_CONSTANTS = 2000
"""A longer constant table is sent once, not with each statement that reads it."""
FAILED_WRITE = re.compile("Could not (write|fsync|truncate)|No space left|quota exceeded")
DEFINITIONS = (
    "SELECT schema_name, view_name, sql FROM duckdb_views() WHERE NOT internal UNION ALL"
    " SELECT schema_name, function_name, macro_definition FROM duckdb_functions()"
    " WHERE NOT internal AND macro_definition IS NOT NULL"
)
SESSION = "SET enable_progress_bar = false; SET TimeZone = 'UTC'"
SHARED = "memory.main"
"""A private database keeps its scratch here, where the connection of a `twin` sees it too."""
UNWANTED_OPTIMIZERS = (
    "in_clause",  # It turns IN lists into joins, which lose the order of the rows.
    "projection_placement",  # It takes seconds to plan 2,000 columns, and gains nothing.
    "partial_aggregate_pushdown",  # It inlines all the steps of a deep tree, which takes minutes.
    "window_self_join",  # It computes a window's input twice, and so scans the source again.
)
LONGEST_IN = 64
"""DuckDB tries the values of an IN list one by one. A subquery is hashed."""
JSON_TYPES = {str: "VARCHAR", float: "DOUBLE", bool: "BOOLEAN"}


class DuckDB(Engine):
    """A private in-memory database that spills to a temporary folder, or a caller's connection."""

    dialect = DUCKDB
    is_local = True

    def __init__(
        self,
        progress: Progress,
        connection: duckdb.DuckDBPyConnection | None = None,
        memory_limit: str | None = None,
    ) -> None:
        super().__init__(progress)
        self._scratch: dict[str, int] = {}  # the rows in each scratch table
        self._aborted = self._is_new_file = False
        self.is_private = connection is None
        with ExitStack() as stack:
            if connection is None:
                spill = stack.enter_context(tempfile.TemporaryDirectory(prefix="roughsql-"))
                connection = stack.enter_context(_connect(spill, memory_limit))
            else:
                stack.callback(self._drop_all)
            self._cleanup = stack.pop_all()
        self.connection = connection

    def attach(self, path: Path, write: bool = False) -> None:
        """Make a database file the default catalog. For writing, one is made if there is none."""
        self._is_new_file = write and not (path.exists() and path.stat().st_size)
        mode = "READ_WRITE" if write else "READ_ONLY"
        self.execute(f"ATTACH {self.sql(lit(str(path)))} AS source (TYPE DUCKDB, {mode})")
        self.execute(f"SET search_path = 'source.main,{SHARED}'")

    def register(self, frame: Any) -> Relation:
        """An Arrow table, or anything else that DuckDB can scan in place, as a relation."""
        name = self.scratch_name()
        with self._translated():
            self.connection.register(name, frame)
        self._cleanup.callback(self.connection.unregister, name)
        return table(name)

    def bring(self, engine: Engine, query: Query) -> tuple["DuckDB", Relation]:
        """A query's rows in a DuckDB: the query's own engine if it is one, or else this one."""
        if isinstance(engine, DuckDB):
            return engine, exp.Subquery(this=query)
        return self, self.register(engine.fetch_arrow(query))

    def twin(self, progress: Progress) -> "DuckDB":
        """An engine for another thread. It can read this private one's scratch, not its source."""
        twin = DuckDB(progress, self.connection.cursor())
        twin._cleanup.callback(twin.connection.close)
        twin.connection.execute(SESSION)
        return twin

    def abort(self) -> None:
        """From another thread: stop the running statement, and refuse any further one."""
        self._aborted = True
        self.connection.interrupt()

    def memory(self) -> float:
        [(size,)] = self.execute("SELECT parse_formatted_bytes(current_setting('memory_limit'))")
        return float(size)

    def execute(self, sql: str) -> list[Row]:
        if self._aborted:
            raise EngineError("The run was stopped.")
        with self.running(sql), self._translated():
            return self.connection.execute(sql).fetchall()

    def describe(self, relation: Relation) -> list[tuple[str, exp.DataType]]:
        described = self.execute(f"DESCRIBE {self.sql(select([exp.Star()], relation))}")
        types = {name: _data_type(name) for name in {row[1] for row in described}}
        return [(row[0], types[row[1]]) for row in described]

    def table_names(self) -> dict[str, tuple[str, str, str]]:
        """Each table and view of the default catalog, under the shortest name that finds it."""
        found = self.execute(
            "SELECT table_catalog, table_schema, table_name, table_schema = current_schema()"
            " FROM information_schema.tables"
            " WHERE table_catalog IN (current_database(), 'temp') ORDER BY 2, 3"
        )
        return {
            name if default else f"{schema}.{name}": (catalog, schema, name)
            for catalog, schema, name, default in found
        }

    def find_table(self, name: str) -> exp.Table:
        found = self.execute(
            "SELECT table_catalog, table_schema, table_name FROM information_schema.tables"
        )
        short = self.table_names()
        spellings = {".".join(path): path for path in found}
        spellings |= {".".join(path[1:]): path for path in short.values()} | short
        folded = {spelling.lower(): path for spelling, path in spellings.items()}
        path = folded.get(name.lower()) or folded.get(name.replace('"', "").lower())
        if path is None:
            raise unknown("table", name, short)
        return exp.table_(path[2], db=path[1], catalog=path[0], quoted=True)

    def user_query(self, sql: str) -> Relation:
        try:
            statements = self.connection.extract_statements(sql)
            if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                raise InputError("--query takes one SELECT statement.")
            return self._create(statements[0].query)
        except (duckdb.Error, EngineError) as error:
            raise InputError(f"The query failed. {first_lines(error)}") from error

    def definitions(self) -> list[Row]:
        return self.execute(DEFINITIONS)

    def fetch(self, query: Query) -> list[Row]:
        rows = self.execute(IN_ANY_ORDER.render(query))
        self.rows_fetched += len(rows)
        return rows

    def fetch_arrow(self, query: Query) -> "pa.Table":
        sql = self.sql(query)
        with self.running(sql), self._translated():
            result = self.connection.sql(sql).to_arrow_table()
        self.rows_fetched += result.num_rows
        return result

    def materialize(self, query: Query) -> Relation:
        return self._create(IN_ANY_ORDER.render(query))

    def replace(self, relation: Relation | None, query: Query) -> Relation:
        return self._create(IN_ANY_ORDER.render(query), relation.name if relation else None)

    def count(self, relation: Relation) -> int:
        if isinstance(relation, exp.Table) and relation.name in self._scratch:
            return self._scratch[relation.name]
        return super().count(relation)

    def constants(self, **columns: Sequence[Constant]) -> Relation:
        lists = [named(_unnested(cells), name) for name, cells in columns.items()]
        return (
            self._create(self.sql(exp.Select(expressions=lists)))
            if max(map(len, columns.values())) > INLINE_CONSTANTS
            else exp.Subquery(this=exp.Select(expressions=lists))
        )

    def drop(self, relation: Relation) -> None:
        if isinstance(relation, exp.Table) and relation.name in self._scratch:
            self.execute(f"DROP TABLE IF EXISTS {relation.name}")
            del self._scratch[relation.name]

    def publish(self, tables: Mapping[str, "pa.Table | Query"], drop: Collection[str] = ()) -> None:
        gone = (public_table(name) for name in drop if name not in tables)
        statements = [f"DROP TABLE IF EXISTS {self.sql(old)}" for old in gone]
        for name, rows in tables.items():
            query = rows if isinstance(rows, Expr) else select([exp.Star()], self.register(rows))
            target = self.sql(public_table(name))
            create = "CREATE OR REPLACE" if name in drop else "CREATE"
            statements.append(f"{create} TABLE {target} AS {self.sql(query)}")
        with self._transaction():
            for statement in statements:
                self.execute(statement)
            self.progress.committing()
        # A commit is durable in the log beside the file. A new file is about to be moved without
        # its log, and closing it would swallow a failure to merge the two.
        if self._is_new_file:
            self.execute("CHECKPOINT source")

    def close(self) -> None:
        self._cleanup.close()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        """A transaction of its own, unless the caller has one open, which then decides."""
        if self.execute("SELECT txid_current()") == self.execute("SELECT txid_current()"):
            yield
            return
        self.execute("BEGIN")
        try:
            yield
        except BaseException:
            self.execute("ROLLBACK")
            raise
        self.execute("COMMIT")

    def _create(self, sql: str, replaced: str | None = None) -> Relation:
        name = replaced if replaced in self._scratch else self.scratch_name()
        create = "CREATE OR REPLACE" if name in self._scratch else "CREATE"
        create += f" TABLE {SHARED}." if self.is_private else " TEMPORARY TABLE "
        self._scratch[name] = 0
        [(self._scratch[name],)] = self.execute(f"{create}{name} AS {sql}")
        return table(name)

    def _drop_all(self) -> None:
        for name in list(self._scratch):
            # This fails only in an aborted transaction, whose rollback drops the table.
            with suppress(EngineError):
                self.drop(table(name))

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except duckdb.OutOfMemoryException as error:
            raise EngineError(
                "DuckDB ran out of memory or of disk to spill to. Raise --memory-limit,"
                " or point TMPDIR at a larger disk."
            ) from error
        except (duckdb.IOException, duckdb.DataError, duckdb.InvalidInputException) as error:
            kind = EngineError if FAILED_WRITE.search(str(error)) else InputError
            raise kind(first_lines(error)) from error
        except duckdb.Error as error:
            raise EngineError(first_lines(error)) from error
        except RuntimeError as error:
            # This is how DuckDB reports a signal. Its threads go on until they are told to stop.
            if str(error) == "Query interrupted":
                self.connection.interrupt()
                raise KeyboardInterrupt from None
            raise


def definitions_beside(relation: duckdb.DuckDBPyRelation) -> list[Row]:
    """`DuckDB.definitions` of a relation's connection, which only the relation can reach."""
    every = f"(SELECT list([a, b, c]) FROM ({DEFINITIONS}) AS t(a, b, c))"
    [(_, found)] = relation.limit(0).aggregate(f"count(*), {every}").fetchall()
    return list(map(tuple, found or ()))


def first_lines(error: Exception) -> str:
    """DuckDB's message without the SQL that it quotes."""
    return " ".join(str(error).split("\n\n")[0].split())


def _connect(spill: str, memory_limit: str | None) -> duckdb.DuckDBPyConnection:
    config: dict[str, Any] = {"temp_directory": spill, "autoinstall_known_extensions": False}
    # Otherwise Ctrl-C waits for a thread to finish its whole scan.
    config["scheduler_process_partial"] = True
    connection = duckdb.connect(config=config)
    connection.execute(SESSION)
    known = connection.execute("SELECT name FROM duckdb_optimizers()").fetchall()
    unwanted = ",".join(name for (name,) in known if name in UNWANTED_OPTIMIZERS)
    connection.execute(f"SET disabled_optimizers = '{unwanted}'")
    if memory_limit is not None:
        try:
            connection.execute(f"SET memory_limit = {lit(memory_limit).sql('duckdb')}")
        except duckdb.Error as error:
            connection.close()
            raise InputError(
                f"--memory-limit takes a size such as 2GB or 500MB, not {memory_limit!r}."
            ) from error
    return connection


def _unnested(cells: Sequence[Constant]) -> Expr:
    return call("UNNEST", as_list(cells))


def as_list(cells: Sequence[Constant]) -> Expr:
    """A list from one JSON literal, which costs far less to write and to plan than VALUES."""
    kinds = set(map(type, cells))
    type_ = next((name for kind, name in JSON_TYPES.items() if kind in kinds), "BIGINT")
    return call("FROM_JSON", lit(json.dumps(list(cells))), lit(f'["{type_}"]'))


def _hashed(test: Expr) -> Expr:
    listed = test.expressions
    if len(listed) > LONGEST_IN and all(x.is_string or x.is_int for x in listed):
        values = exp.Select(expressions=[_unnested([x.to_py() for x in listed])])
        return exp.In(this=test.this, query=exp.Subquery(this=values))
    return test


IN_ANY_ORDER = replace(DUCKDB, rules={**DUCKDB.rules, exp.In: _hashed})
"""For counts and scratch only, since a join loses the order of the rows."""


def _data_type(name: str) -> exp.DataType:
    if name.startswith("ENUM(") and name.endswith(")"):
        return exp.DataType(this=exp.DType.ENUM)
    return exp.DataType.build(name, dialect="duckdb", udt=True)
