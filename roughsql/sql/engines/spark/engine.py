"""The Spark engine."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import pyarrow as pa
from sqlglot import exp

from roughsql.errors import InputError, unknown
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Held, Row, public_table
from roughsql.sql.engines.rules import constant_type
from roughsql.sql.engines.spark.dialect import SPARK
from roughsql.sql.engines.spark.publish import switch
from roughsql.sql.engines.spark.session import Session
from roughsql.sql.engines.spark.windows import in_ranges, running_total
from roughsql.sql.engines.trial import try_out
from roughsql.sql.engines.warehouse import Warehouse, numbers_rows, reads_it
from roughsql.sql.syntax import Constant, Query, Relation
from roughsql.sql.workspace import Workspace

TYPES = {
    "boolean": exp.DType.BOOLEAN,
    "byte": exp.DType.TINYINT,
    "short": exp.DType.SMALLINT,
    "integer": exp.DType.INT,
    "long": exp.DType.BIGINT,
    "float": exp.DType.FLOAT,
    "double": exp.DType.DOUBLE,
    "decimal": exp.DType.DECIMAL,
    "string": exp.DType.TEXT,
    "char": exp.DType.TEXT,
    "varchar": exp.DType.TEXT,
    "date": exp.DType.DATE,
    "time": exp.DType.TIME,
    "timestamp": exp.DType.TIMESTAMPTZ,
    "timestamp_ntz": exp.DType.TIMESTAMPNTZ,
    "void": exp.DType.NULL,
}
ARROW_TYPES = {
    exp.DType.TEXT: pa.string(),
    exp.DType.DOUBLE: pa.float64(),
    exp.DType.BOOLEAN: pa.bool_(),
    exp.DType.BIGINT: pa.int64(),
}


class Spark(Warehouse):
    """Scratch is temporary views over local checkpoints: blocks that the executors hold.

    Where a cluster refuses checkpoints, the views are computed for each use, and a working table
    is always fetched.
    """

    dialect = SPARK

    def __init__(self, workspace: Workspace, spark: Any) -> None:
        super().__init__(workspace)
        self._spark, self._session = spark, Session(spark, f"roughsql_{self._run}")
        self._views: dict[str, Any] = {}  # the checkpoint under each view, if it has one
        self._used: dict[str, set[str]] = {}  # the columns of each source that its copy has
        self._copies: dict[str, exp.Table] = {}
        self._sources: dict[str, Any] = {}
        with ExitStack() as on_error:
            on_error.callback(self.close)
            self._session.begin()
            try_out(self.dialect, self._tried)
            session = self._session
            self._has_scratch = session.allows(lambda: session.checkpoint(spark.range(1), False))
            on_error.pop_all()
        if self._has_scratch:
            self.copy_note = "The columns in use are copied to the executors, and scanned there."

    def register(self, frame: Any) -> Relation:
        """A DataFrame as a relation."""
        if frame.isStreaming:
            raise InputError("A streaming DataFrame has no end. Pass a table or a batch of it.")
        with self._session.working():
            return self._view(self.scratch_name(), frame)

    def table_names(self) -> list[str]:
        """Those of the current schema. Listing all schemas of a large catalog takes minutes."""
        with self._session.working():
            names = [row.tableName for row in self._spark.sql("SHOW TABLES").collect()]
        return [name for name in names if name not in self._views]

    def find_table(self, name: str) -> exp.Table:
        parts = [part.strip('`"') for part in name.split(".")]
        if len(parts) <= 3 and all(parts):
            catalog, schema, last = [*[""] * (3 - len(parts)), *parts]
            table = exp.table_(last, db=schema or None, catalog=catalog or None, quoted=True)
            with self._session.working():
                if self._spark.catalog.tableExists(self.sql(table)):
                    return table
        raise unknown("table", name, self.table_names())

    def snapshot(self, relation: Relation) -> Relation:
        with self._session.working():
            frame = self._spark.sql(self.sql(q.select([q.star()], relation)))
            view = self._view(self.scratch_name(), frame)
        self._sources[view.name] = frame
        return super().snapshot(view)

    def will_read(self, source: Relation, columns: Collection[str]) -> None:
        """Spark has no transactions, so these columns are copied when they are first needed."""
        name = source.name
        if self._has_scratch and name in self._sources and name not in self._copies:
            self._used[name] = set(columns)

    def describe(self, relation: Relation) -> list[tuple[str, exp.DataType]]:
        with self._session.working():
            schema = self._spark.sql(self.sql(q.select([q.star()], relation))).schema
        return [(field.name, _data_type(field.dataType.typeName())) for field in schema.fields]

    def fetch(self, query: Query) -> list[Row]:
        columns = self.fetch_arrow(query).columns
        return list(zip(*(column.to_pylist() for column in columns), strict=True))

    def fetch_arrow(self, query: Query) -> pa.Table:
        with self._ready(query) as sql, self.running(sql), self._session.working():
            table = self._spark.sql(sql).toArrow()
        self.rows_fetched += table.num_rows
        return table

    def hold(self, query: Query) -> Held:
        return super().hold(query) if self._has_scratch else self._hold_few(query)

    def materialize(self, query: Query) -> Relation:
        if not self._has_scratch:
            return self._clauses.add(self.scratch_name(), query)
        if running_total(query):
            return in_ranges(self, query)
        with self._ready(query) as sql:
            return self._checkpoint(self.scratch_name(), sql)

    def drop(self, relation: Relation) -> None:
        """Spark frees a checkpoint once its view is gone and the client has let go of it."""
        name = relation.name
        if isinstance(relation, exp.Table) and name in self._views and not self._clauses.read(name):
            self._session.attempt(self._spark.catalog.dropTempView, name)
            del self._views[name]

    def publish(self, tables: Mapping[str, pa.Table | Query], drop: Collection[str] = ()) -> None:
        """Writes drafts, and then gives them their names in one last statement."""
        for name in [*tables, *drop]:
            self._refuse_source(name)
        drafts = {}
        with ExitStack() as cleanup:
            for name, rows in tables.items():
                target = public_table(name)
                draft = drafts[target] = self._beside(target)
                query = rows if isinstance(rows, Query) else self._uploaded(rows)
                with self._ready(query) as content:
                    sql = f"CREATE TABLE {self.sql(draft)} AS {content}"
                    undo = f"DROP TABLE IF EXISTS {self.sql(draft)}"
                    cleanup.callback(self._session.attempt, self._spark.sql, undo)
                    with self.running(sql), self._session.working():
                        self._spark.sql(sql)
            retired = [
                public_table(name) for name in [*reversed(list(tables)), *drop] if name in drop
            ]
            self.progress.committing()
            switch(self, self._session, drafts, {table: self._beside(table) for table in retired})

    def close(self) -> None:
        self._clauses.queries.clear()
        with self._session:
            for name in list(self._views):
                self.drop(q.table(name))

    def _long_constants(self, columns: dict[str, Sequence[Constant]]) -> Relation:
        arrays = {
            n: pa.array(cells, ARROW_TYPES[constant_type(cells)]) for n, cells in columns.items()
        }
        with self._session.working():
            return self._view(self.scratch_name(), self._spark.createDataFrame(pa.table(arrays)))

    def _refuse_source(self, name: str) -> None:
        """A view or a DataFrame may read the table without naming it."""
        table = self.sql(public_table(name))
        with self._session.working():
            if self._sources and self._spark.catalog.tableExists(table):
                files = set(self._spark.table(table).inputFiles())
                if any(files.intersection(x.inputFiles()) for x in self._sources.values()):
                    raise reads_it(name)

    def _uploaded(self, table: pa.Table) -> Query:
        types, table = self._storable(table)
        columns = ", ".join(
            f"{self.sql(q.quoted(name).this)} {self.sql(type_)}"
            for name, type_ in zip(table.column_names, types, strict=True)
        )
        with self._session.working():
            frame = self._spark.createDataFrame(table, columns)
        return q.select([q.star()], self.register(frame))

    def _beside(self, table: exp.Table) -> exp.Table:
        """A scratch name in the same schema."""
        return exp.table_(self.scratch_name(), db=table.db or None, quoted=True)

    @contextmanager
    def _ready(self, query: Query) -> Iterator[str]:
        """The SQL of a query that is about to read the source.

        Spark would compute a WITH clause again for each use, and might number its rows differently
        each time. So each becomes scratch.
        """
        if not self._has_scratch:
            statement = self._clauses.prefixed(query)
            if numbers_rows(statement):
                raise self._too_large()
            self._count_scans(statement)
            yield self.dialect.render(statement)
            return
        with ExitStack() as scratch:
            query = self._on_copies(query.copy())
            while (clause := query.find(exp.CTE)) and not clause.parent.args.get("recursive"):  # type: ignore[union-attr]
                scope = clause.parent.parent  # type: ignore[union-attr]
                assert scope is not None
                if len(scope.args["with_"].expressions) == 1:
                    scope.set("with_", None)
                clause.pop()
                view = self.materialize(clause.this)
                scratch.callback(self.drop, view)
                for table in scope.find_all(exp.Table):
                    if table.name == clause.alias and not table.db:
                        table.set("alias", table.args.get("alias") or clause.args["alias"])
                        table.set("this", view.this)
            self._count_scans(query)
            yield self.sql(query)

    def _on_copies(self, query: Query) -> Query:
        """Has the query read a source's copy, unless it needs a column that the copy lacks."""
        named = {column.name for column in query.find_all(exp.Column) if _is_users(column)}
        for table in [table for table in query.find_all(exp.Table) if table.name in self._used]:
            name, used = table.name, self._used[table.name]
            if named.intersection(self._sources[name].columns) <= used:
                if name not in self._copies:
                    copy = q.select(map(q.quoted, sorted(used)), q.table(name))
                    self._count_scans(copy)
                    self._copies[name] = self._checkpoint(self.scratch_name(), self.sql(copy))
                table.set("this", self._copies[name].this.copy())
        return query

    def _tried(self, query: Query) -> list[Row]:
        with self._session.working():
            return [tuple(row) for row in self._spark.sql(self.sql(query)).collect()]

    def _checkpoint(self, name: str, sql: str) -> exp.Table:
        with self.running(f"-- kept as {name}\n{sql}"), self._session.working():
            frame = self._session.checkpoint(self._spark.sql(sql))
            # Spark Connect ties a checkpoint to the active session, whichever one made it.
            return self._view(name, self._spark.sql("SELECT * FROM {rows}", rows=frame), frame)

    def _view(self, name: str, frame: Any, checkpoint: Any = None) -> exp.Table:
        self._views[name] = checkpoint
        frame.createOrReplaceTempView(name)
        return q.table(name)


def _is_users(column: exp.Column) -> bool:
    return isinstance(column.this, exp.Identifier) and column.this.quoted


def _data_type(name: str) -> exp.DataType:
    if name in TYPES:
        return exp.DataType(this=TYPES[name])
    return exp.DataType(this=exp.DType.USERDEFINED, kind=name)
