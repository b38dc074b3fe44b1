"""The PostgreSQL engine."""

import random
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from psycopg import errors
from sqlglot import exp

from roughsql.errors import EngineError, InputError, listed, unknown
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Held, Row, public_table
from roughsql.sql.engines.postgres.cells import array_text, data_type, from_csv
from roughsql.sql.engines.postgres.dialect import POSTGRES
from roughsql.sql.engines.postgres.lineage import kin
from roughsql.sql.engines.postgres.plans import QueryPlan
from roughsql.sql.engines.postgres.publish import Content, PostgresPublisher, refuse_long
from roughsql.sql.engines.postgres.session import Connection, PostgresSession
from roughsql.sql.engines.rules import constant_type
from roughsql.sql.engines.trial import try_out
from roughsql.sql.engines.warehouse import Warehouse, tables_named, whole
from roughsql.sql.syntax import Constant, Query, Relation
from roughsql.sql.workspace import Workspace

if TYPE_CHECKING:
    import pyarrow as pa

MOST_COPIED_ROWS = 10_000_000
"""A larger view or query is computed again for each scan, if that gives the same rows."""
ONLY_HASHING = dict.fromkeys(("enable_nestloop", "enable_mergejoin", "enable_sort"), "off")
"""Keys are expressions, which have no statistics. Only hashing is safe after a wrong estimate."""
RELATIONS = (
    "SELECT nspname, relname, pg_table_is_visible(c.oid), nspname ~ '^pg_(?!temp_)|^information_'"
    " FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace"
    " WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT pg_is_other_temp_schema(n.oid)"
    " ORDER BY 1, 2"
)
GRANTED = (
    "SELECT attname, has_column_privilege(attrelid, attnum, 'SELECT') FROM pg_attribute"
    " WHERE attrelid = to_regclass(%s) AND attnum > 0 AND NOT attisdropped ORDER BY attnum"
)


class Postgres(Warehouse):
    """Scratch is temporary tables. Where those aren't allowed, it is WITH clauses."""

    dialect = POSTGRES

    def __init__(self, workspace: Workspace, connection: Connection) -> None:
        super().__init__(workspace)
        self._session = PostgresSession(connection)
        self._tables: dict[str, int] = {}  # the rows in each temporary table
        self._to_copy: list[str] = []  # clauses that become tables before the first scan
        self._tables_read: set[tuple[str, str]] = set()
        self._hashes = False
        self._seed: float | None = None
        self._types: dict[int, tuple[str, str]] = {}
        with ExitStack() as on_error:
            on_error.callback(self.close)
            self._session.begin()
            try_out(self.dialect, lambda query: self._catalog(self.sql(query)))
            on_error.pop_all()

    def table_names(self) -> list[str]:
        return [
            name if visible else f"{schema}.{name}"
            for schema, name, visible, is_system in self._catalog(RELATIONS)
            if not is_system and name not in self._tables
        ]

    def find_table(self, name: str) -> exp.Table:
        """The name as it is stored, or as SQL would read it, or in any case."""
        found = self._catalog(RELATIONS)
        paths = {f"{schema}.{table}": (schema, table) for schema, table, *_ in found}
        paths |= {table: (schema, table) for schema, table, visible, _ in found if visible}
        bare = name.replace('"', "")
        alike = [spelling for spelling in paths if spelling.lower() == bare.lower()]
        for spelling in (name, bare, bare.lower(), *(alike if len(alike) == 1 else ())):
            if spelling in paths:
                schema, table = paths[spelling]
                return exp.table_(table, db=schema, quoted=True)
        raise unknown("table", name, self.table_names())

    def tables_behind(self, sql: str) -> set[str]:
        """`snapshot` has found them, for every source of the run."""
        return {f"{schema}.{table}" for schema, table in self._tables_read}

    def snapshot(self, relation: Relation) -> Relation:
        relation, hidden = self._granted(super().snapshot(relation))
        if hidden:
            self.progress.warn(f"This role may not read {listed(hidden)}, so that is left out.")
        session, query = self._session, q.select([q.star()], relation)
        plan = self._plan(self.sql(query))
        self._tables_read |= self._kin(self.sql(query), plan)
        volatile: dict[str, bool] = dict(
            self._catalog(
                "SELECT proname, pronamespace = 'pg_catalog'::regnamespace FROM pg_proc"
                " WHERE provolatile = 'v' AND proname = ANY(%s)",
                list(plan.functions),
            )
        )
        is_steady = session.has_snapshot and not volatile and not plan.has_unseeded_sample
        copies = session.has_scratch and (plan.rows <= MOST_COPIED_ROWS or not is_steady)
        if is_steady and plan.is_plain and not (plan.has_filter and copies):
            return relation
        source = self._clauses.add(self.scratch_name(), query, fenced=True)
        if copies:
            self._to_copy.append(source.name)
        else:
            self._make_repeatable(plan, volatile)
        return source

    def describe(self, relation: Relation) -> list[tuple[str, exp.DataType]]:
        """Asking for binary results makes the server refuse a text of several statements."""
        sql = self.sql(q.select([q.star()], self._granted(relation)[0]))
        with self._session.reading(), self._session.cursor() as cursor:
            cursor.execute(f"{sql} LIMIT 0".encode(), prepare=False, binary=True)
            columns = cursor.description or []
        if missing := {column.type_code for column in columns} - self._types.keys():
            found = self._catalog(
                "SELECT oid, typname, typcategory FROM pg_type WHERE oid = ANY(%s::oid[])",
                list(missing),
            )
            self._types |= {oid: (name, category) for oid, name, category in found}
        return [
            (c.name, data_type(*self._types[c.type_code], c.scale is not None)) for c in columns
        ]

    def fetch(self, query: Query) -> list[Row]:
        sql = self._ready(query)
        with self.running(sql), self._session.reading():
            rows = self._session.run(sql)
        self.rows_fetched += len(rows)
        return [tuple(map(whole, row)) for row in rows]

    def fetch_arrow(self, query: Query) -> "pa.Table":
        sql, csv = f"COPY ({self._ready(query)}) TO STDOUT (FORMAT csv)", bytearray()
        columns = self.describe(q.subquery(query))
        with (
            self.running(sql),
            self._session.reading(),
            self._session.cursor() as cursor,
            cursor.copy(sql.encode()) as rows,
        ):
            for row in rows:
                csv += row
        table = from_csv(csv, columns)
        self.rows_fetched += table.num_rows
        return table

    def materialize(self, query: Query) -> Relation:
        if self._session.has_scratch:
            try:
                return self._create(self.scratch_name(), self._ready(query))
            except EngineError as error:  # a row of a thousand numbers doesn't fit in a page
                if not isinstance(error.__cause__, errors.ProgramLimitExceeded):
                    raise
        return self._clauses.add(self.scratch_name(), query)

    def hold(self, query: Query) -> Held:
        if self._session.has_scratch or not self._may_fetch_rows:
            return super().hold(query)
        # One statement counts the rows and, if they are few, returns them.
        relation = self._clauses.add(self.scratch_name(), query)
        counted = q.select([q.named(q.count(), "held")], relation)
        is_small = q.col("held") <= self.most_held_rows
        both = q.select([q.star()], counted, q.join(relation, "h", is_small, left=True))
        rows = self.fetch_arrow(both)
        size = rows[0][0].as_py()
        if size > self.most_held_rows:
            return Held(self, relation, size)
        return self._held_locally(rows.remove_column(0).slice(0, size))

    def count(self, relation: Relation) -> int:
        if isinstance(relation, exp.Table) and relation.name in self._tables:
            return self._tables[relation.name]
        return super().count(relation)

    def drop(self, relation: Relation) -> None:
        if isinstance(relation, exp.Table) and relation.name in self._tables:
            if self._clauses.read(relation.name):
                return
            with self._session.changing():
                self._run_counted(f"DROP TABLE pg_temp.{relation.name}")
            del self._tables[relation.name]

    def publish(self, tables: Mapping[str, "pa.Table | Query"], drop: Collection[str] = ()) -> None:
        contents = {}
        for name, rows in tables.items():
            names = rows.named_selects if isinstance(rows, Query) else rows.column_names
            refuse_long([public_table(name).name, *names])
            if isinstance(rows, Query):
                contents[name] = Content(self._ready(rows))
            else:
                types, rows = self._storable(rows)
                blank = (
                    q.named(exp.Cast(this=q.lit(None), to=type_), column, quote=True)
                    for column, type_ in zip(names, types, strict=True)
                )
                contents[name] = Content(self.sql(exp.select(*blank).limit(0)), rows)
        PostgresPublisher(self._session, self.running, self._tables_read).publish(contents, drop)

    def close(self) -> None:
        if self._seed is not None:  # a seed outlasts its transaction
            with suppress(EngineError):
                self._catalog("SELECT setseed(%s)", random.SystemRandom().random())
        self._session.end("".join(f"DROP TABLE pg_temp.{name};" for name in self._tables))

    def _long_constants(self, columns: dict[str, Sequence[Constant]]) -> Relation:
        arrays = [
            exp.Cast(
                this=q.lit(array_text(cells)),
                to=exp.DataType(
                    this=exp.DType.ARRAY, expressions=[exp.DataType(this=constant_type(cells))]
                ),
            )
            for cells in columns.values()
        ]
        items = [q.named(q.call("UNNEST", a), n) for n, a in zip(columns, arrays, strict=True)]
        return exp.Subquery(this=exp.Select(expressions=items))

    def _make_repeatable(self, plan: QueryPlan, volatile: Mapping[str, bool]) -> None:
        """See to it that a source that can't be copied has the same rows in every statement."""
        no_copy = "and this connection may not copy them to a temporary table"
        if not self._session.has_snapshot:
            raise InputError(
                f"In the connection's open transaction, rows may change between scans, {no_copy}."
                " Call its commit() or rollback() first."
            )
        changing = [name for name, built_in in volatile.items() if built_in and name != "random"]
        changing += ["TABLESAMPLE without REPEATABLE"] * plan.has_unseeded_sample
        if changing:
            raise InputError(
                f"The source uses {listed(changing)}, so its rows change between scans, {no_copy}."
                " Leave that out."
            )
        if unknown_functions := [name for name, built_in in volatile.items() if not built_in]:
            self.progress.warn(
                f"The source calls {listed(unknown_functions)}, declared VOLATILE. It is read"
                " several times, and must give the same rows each time."
            )
        if volatile:
            self._seed = 0.5
        # LIMIT, windows and sums of floats depend on the order in which rows arrive.
        self._session.set(max_parallel_workers_per_gather="0", synchronize_seqscans="off")

    def _ready(self, query: Query) -> str:
        """The SQL of a query that is about to read the source."""
        while self._to_copy:
            name = self._to_copy[-1]
            self._create(name, self.sql(self._clauses.queries[name]))
            self._count_scans(self._clauses.queries[name])
            del self._clauses.queries[self._to_copy.pop()]
        if not self._hashes:  # only now, so that a source is copied by its own best plan
            self._session.set(**ONLY_HASHING)
            self._hashes = True
        if self._seed is not None:
            self._catalog("SELECT setseed(%s)", self._seed)
        self._count_scans(self._clauses.prefixed(query), inlined=False)
        return self.sql(query)

    def _create(self, name: str, query: str) -> Relation:
        sql = f"CREATE TEMPORARY TABLE {name} AS {query}"
        with self.running(sql), self._session.changing(), self._session.cursor() as cursor:
            rows = cursor.execute(sql.encode(), prepare=False).rowcount
        self._tables[name] = rows
        return q.table(name)

    def _plan(self, sql: str) -> QueryPlan:
        [(explained,)] = self._catalog(f"EXPLAIN (VERBOSE, FORMAT JSON) {sql}")
        return QueryPlan.of(explained[0]["Plan"])

    def _kin(self, sql: str, plan: QueryPlan) -> set[tuple[str, str]]:
        """The plan sees through inlined functions; the text names views and pruned parts."""
        planned = (exp.table_(table, db=schema, quoted=True) for schema, table in plan.tables)
        named = (t for t in tables_named(sql, self.dialect) if not t.catalog)
        return kin(self._session, map(self.dialect.render, [*planned, *named]), plan.functions)

    def _granted(self, relation: Relation) -> tuple[Relation, list[str]]:
        """A table with just the columns that the role may read, and the names of the others."""
        if isinstance(relation, exp.Table) and relation.db:
            columns = self._catalog(GRANTED, self.sql(relation))
            granted = [q.quoted(name) for name, may_read in columns if may_read]
            if 0 < len(granted) < len(columns):
                hidden = [name for name, may_read in columns if not may_read]
                return q.subquery(q.select(granted, relation)), hidden
        return relation, []

    def _run_counted(self, sql: str) -> None:
        with self.running(sql):
            self._session.run(sql)

    def _catalog(self, sql: str, *parameters: object) -> list[Row]:
        with self._session.reading():
            return self._session.run(sql, *parameters)
