"""BigQuery's tables, by its documents."""

from collections.abc import Sequence
from typing import ClassVar

from sqlglot import exp

from roughsql.engines.portable.catalog import Catalog, T
from roughsql.queries import syntax as q


class BigQuery(Catalog):
    tables_sql = (
        "SELECT table_catalog, table_schema, table_name, table_type"
        " FROM {catalog}{dataset}INFORMATION_SCHEMA.TABLES"
    )
    views_sql = (
        "SELECT view_definition FROM {catalog}{dataset}INFORMATION_SCHEMA.VIEWS"
        " WHERE table_name = {name}"
    )
    type_names: ClassVar = {"float": T.DOUBLE, "timestamp": T.TIMESTAMPTZ}
    column_types: ClassVar = {T.DECIMAL: "BIGNUMERIC"}

    def renames(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> list[str]:
        """The new name has no dataset."""
        names = ((self.sql(old), self.sql(q.quoted(new.name))) for old, new in steps)
        return [f"ALTER TABLE {old} RENAME TO {new}" for old, new in names]
