"""Redshift's tables, by its documents."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.portable.catalog import Catalog, Listed, T

TYPE_CODES = {
    **dict.fromkeys((20, 21, 23), T.BIGINT),
    **dict.fromkeys((25, 1042, 1043), T.TEXT),
    **{16: T.BOOLEAN, 700: T.FLOAT, 701: T.DOUBLE, 1700: T.DECIMAL},
    **{1082: T.DATE, 1083: T.TIME, 1114: T.TIMESTAMP, 1184: T.TIMESTAMPTZ},
}
"""PostgreSQL's."""
OTHER_TYPES = {1266: "timetz", 3000: "geometry", 3001: "geography", 4000: "super", 6551: "varbyte"}


class Redshift(Catalog):
    # information_schema shows a view's text only to its owner.
    views_sql = "SELECT definition FROM pg_views WHERE schemaname = {schema} AND viewname = {name}"
    column_types: ClassVar = {T.TEXT: "VARCHAR(MAX)"}

    def begin(self) -> None:
        """Only the leader node has CURRENT_SCHEMA, so a query of a system view can't use it."""
        [self._current] = self.link.run("SELECT CURRENT_DATABASE(), CURRENT_SCHEMA()").rows

    def tables(self, catalog: str, schema: str) -> list[Listed]:
        """information_schema lacks external tables, and those of other databases."""
        place = (catalog or self._current[0], schema or self._current[1] or "")
        database, home = (self.sql(q.lit(name.lower())) for name in place)
        found = self.link.run(
            "SELECT database_name, schema_name, table_name, table_type FROM svv_all_tables"
            f" WHERE LOWER(database_name) = {database} AND LOWER(schema_name) = {home}"
        )
        return [*map(Listed.of, found.rows)]

    def shape(self, table: exp.Table) -> list[Any]:
        """The driver tells no length or scale, and a refill would round to the old one."""
        schema, name = (self.sql(q.lit(x)) for x in (table.db or self._current[1], table.name))
        return self.link.run(
            "SELECT attname, atttypid, atttypmod FROM pg_attribute"
            " JOIN pg_class AS c ON c.oid = attrelid JOIN pg_namespace AS n ON n.oid = relnamespace"
            f" WHERE nspname = {schema} AND relname = {name} AND attnum > 0 AND NOT attisdropped"
            " ORDER BY attnum"
        ).rows

    def data_type(self, column: Sequence[Any]) -> exp.DataType:
        if type_ := TYPE_CODES.get(column[1]):
            return exp.DataType(this=type_)
        return self.type_named(OTHER_TYPES.get(column[1], f"oid {column[1]}"))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.link.run("BEGIN")  # It only warns, if the driver has begun one.
        try:
            yield
        except BaseException:
            self.link.clean_up("ROLLBACK")
            raise
        self.link.run("COMMIT")
