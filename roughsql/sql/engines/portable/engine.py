"""The portable engine."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import pyarrow as pa
from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from roughsql.errors import CatalogError, InputError, RoughSQLError, unknown
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Held, Row, public_table
from roughsql.sql.engines.portable.catalog import Catalog, Columns, Computed, Listed, Upload
from roughsql.sql.engines.portable.cells import Scope, columns_of, to_array
from roughsql.sql.engines.portable.link import Result
from roughsql.sql.engines.portable.plain import in_order, plain
from roughsql.sql.engines.portable.publish import Publisher
from roughsql.sql.engines.trial import try_out
from roughsql.sql.engines.warehouse import (
    Warehouse,
    made_meanwhile,
    reads_it,
    tables_named,
    typed_values,
    whole,
)
from roughsql.sql.syntax import Constant, Expr, Query, Relation
from roughsql.sql.workspace import Workspace

UNREPEATABLE = (exp.Rand, exp.Uuid, exp.TableSample)


class Portable(Warehouse):
    """Scratch is WITH clauses, and a working table is always fetched."""

    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        super().__init__(workspace)
        self.dialect, self._catalog = catalog.link.dialect, catalog
        self._sources: list[str] = []
        self._described: dict[str, Columns] = {}
        self._listings: dict[tuple[str, str], list[Listed] | CatalogError] = {}
        catalog.begin()
        try_out(self.dialect, lambda query: catalog.link.run(self.sql(query)).rows)

    def table_names(self) -> list[str]:
        """Those of the current schema. Listing all schemas of a large catalog takes minutes."""
        return sorted(listed.table.name for listed in self._tables("", ""))

    def find_table(self, name: str) -> exp.Table:
        """A dot may part a schema from a table, or be in a table's own name."""
        found, others = None, []
        with suppress(CatalogError):  # There may be no current schema, and the name may need none.
            found, others = self._listed([name]), self.table_names()
        if found := found or self._listed([part.strip('`"') for part in name.split(".")]):
            return found.table.copy()
        raise unknown("table", name, others)

    def describe(self, relation: Relation) -> Columns:
        return columns_of(relation, Scope(self._describe_source, self._clauses.queries))

    def user_query(self, sql: str) -> Relation:
        relation = super().user_query(sql)
        with suppress(SqlglotError):
            if chance := parse_one(relation.this.name, dialect=self.dialect.name).find(
                *UNREPEATABLE
            ):
                raise InputError(
                    f"The query uses {chance.sql(self.dialect.name).strip()}, so its rows change"
                    " between scans. Leave that out: roughsql draws a sample of its own."
                )
        return relation

    def snapshot(self, relation: Relation) -> Relation:
        self._sources.append(self.sql(q.select([q.star()], relation)))
        return super().snapshot(relation)

    def tables_behind(self, sql: str) -> set[str]:
        return {".".join(part.name for part in table.parts) for table in self._behind(sql)}

    def fetch(self, query: Query) -> list[Row]:
        return [tuple(map(whole, row)) for row in self._scan(query).rows]

    def fetch_arrow(self, query: Query) -> pa.Table:
        columns = self.describe(q.subquery(query))
        rows = self._scan(self._outgoing(in_order(query), columns)).rows
        cells = zip(*rows, strict=True) if rows else [()] * len(columns)
        arrays = [to_array(c, type_) for c, (_, type_) in zip(cells, columns, strict=True)]
        return pa.table(arrays, names=[name for name, _ in columns])

    def materialize(self, query: Query) -> Relation:
        return self._clauses.add(self.scratch_name(), query)

    def hold(self, query: Query) -> Held:
        return self._hold_few(query, self._catalog.is_local)

    def drop(self, relation: Relation) -> None:
        """A clause costs nothing until a statement reads it."""

    def publish(self, tables: Mapping[str, pa.Table | Query], drop: Collection[str] = ()) -> None:
        self._listings.clear()
        found = {name: self._listed(name.split(".")) for name in [*tables, *drop]}
        old = {name: listed for name, listed in found.items() if listed}
        if made := old.keys() - set(drop):
            raise made_meanwhile(min(made))
        sources = {table for sql in self._sources if old for table in self._behind(sql)}
        for name, listed in old.items():
            if listed.table in sources:
                raise reads_it(name)
        contents = {
            old[name].table if name in old else self._new_table(name): self._content(rows)
            for name, rows in tables.items()
        }
        try:
            Publisher(self._catalog, self._execute, self.scratch_name, self.progress).publish(
                contents, old.values()
            )
        finally:
            self._listings.clear()
            self._described.clear()

    def close(self) -> None:
        """There is no scratch, and whoever opened the connection closes it."""

    def _long_constants(self, columns: dict[str, Sequence[Constant]]) -> Relation:
        return (self.dialect.long_table or typed_values)(columns)

    def _listed(self, path: Sequence[str]) -> Listed | None:
        """The table as it is spelled, or in another case if that leaves no doubt."""
        if len(path) > 3 or not all(path):
            return None
        catalog, schema, name = [*[""] * (3 - len(path)), *path]
        alike = [x for x in self._tables(catalog, schema) if x.table.name.lower() == name.lower()]
        spellings = (name, self.dialect.folded(name))
        exact = [x for spelling in spellings for x in alike if x.table.name == spelling]
        return next(iter(exact or alike[: len(alike) == 1]), None)

    def _tables(self, catalog: str, schema: str) -> list[Listed]:
        """A schema is listed once, even if that fails."""
        if (catalog, schema) not in self._listings:
            try:
                self._listings[catalog, schema] = self._catalog.tables(catalog, schema)
            except InputError as error:
                where = ".".join(filter(None, (catalog, schema))) or "the current schema"
                advice = "" if schema else " If the connection has none, write schema.table."
                failure = CatalogError(f"Can't list the tables of {where}. {error}{advice}")
                self._listings[catalog, schema] = failure
        if isinstance(found := self._listings[catalog, schema], CatalogError):
            raise found
        return found

    def _behind(self, sql: str) -> set[exp.Table]:
        """The tables that a statement reads, through any views."""
        found: set[exp.Table] = set()
        texts: list[tuple[str, list[str]]] = [(sql, [])]
        for text, home in texts:  # A view's own names start from its own schema.
            for named in tables_named(text, self.dialect):
                path = [part.name for part in named.parts]
                try:
                    listed = self._listed([*home[: max(len(home) + 1 - len(path), 0)], *path])
                except CatalogError:  # No table is written to a schema that can't be listed.
                    continue
                if listed and listed.table not in found:
                    found.add(listed.table)
                    schema = [part.name for part in listed.table.parts[:-1]]
                    if self._catalog.is_view(listed):
                        texts.append((self._catalog.definition(listed.table), schema))
        return found

    def _describe_source(self, relation: Expr) -> Columns:
        key = self.sql(q.aliased(relation, "t"))  # type: ignore[arg-type]
        if key not in self._described:
            with self._catalog.interruptible():
                self._described[key] = self._catalog.describe(relation)
        return self._described[key]

    def _outgoing(self, query: Query, columns: Columns) -> Query:
        """The query with any conversions that the driver needs. It keeps its order."""
        outgoing = self._catalog.outgoing
        if all(outgoing(cell := q.lit(None), type_.this) is cell for _, type_ in columns):
            return query
        if not isinstance(query, exp.Select) or any(item.is_star for item in query.expressions):
            order = query.args.get("order")
            cells = (q.quoted(name) for name, _ in columns)
            query = q.select(cells, query, order=order.expressions if order else ())
        query = query.copy()
        items = zip(query.expressions, columns, strict=True)
        converted = [q.named(outgoing(x.unalias(), t.this), n, quote=True) for x, (n, t) in items]
        query.set("expressions", converted)
        return query

    def _content(self, rows: pa.Table | Query) -> Upload | Computed:
        if isinstance(rows, Query):
            return Computed(rows.named_selects, self.dialect.render(self._ready(rows)))
        folded = [*map(self.dialect.folded, rows.column_names)]
        if len(set(folded)) == len(folded):
            rows = rows.rename_columns(folded)
        return Upload(*self._storable(rows, self._catalog.stored_as))

    def _new_table(self, name: str) -> exp.Table:
        return public_table(".".join(map(self.dialect.folded, name.split("."))))

    def _ready(self, query: Query) -> Query:
        """A query that is about to run, with its WITH clauses."""
        statement = self._clauses.prefixed(query)
        assert isinstance(statement, Query)
        if (simple := plain(statement)) is None:
            raise self._too_large()
        self._count_scans(simple)
        return simple

    def _scan(self, query: Query) -> Result:
        sql = self.dialect.render(self._ready(query))
        try:
            result = self._execute(sql)
        except RoughSQLError as error:
            if excess := self.dialect.excess(sql):
                raise InputError(
                    f"{excess} Use fewer columns or a smaller model, have that limit raised, or"
                    f" export the table to Parquet. {error}"
                ) from None
            raise
        self.rows_fetched += len(result.rows)
        return result

    def _execute(self, sql: str) -> Result:
        with self.running(sql), self._catalog.interruptible():
            return self._catalog.link.run(sql)
