"""ClickHouse's tables."""

import re
from collections.abc import Sequence
from typing import ClassVar

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.portable.catalog import Catalog, Columns, T, decimal
from roughsql.sql.syntax import Expr


class ClickHouse(Catalog):
    current_schema = "currentDatabase()"
    # A Distributed or Buffer table reads others, as a view does.
    tables_sql = (
        "SELECT '', database, name, if(engine IN ('Distributed', 'Buffer'), 'View', engine)"
        " FROM system.tables WHERE database = {schema}"
    )
    views_sql = (
        "SELECT if(as_select = '', engine_full, as_select) FROM system.tables"
        " WHERE database = {schema} AND name = {name}"
    )
    column_types: ClassVar = {
        T.DATE: "Nullable(Date32)",
        T.TIMESTAMPNTZ: "Nullable(DateTime64(6))",
        T.TIMESTAMPTZ: "Nullable(DateTime64(6, 'UTC'))",
    }

    def table_options(self, columns: Sequence[str]) -> str:
        return " ENGINE = MergeTree ORDER BY tuple()"

    def describe(self, relation: Expr) -> Columns:
        everything = self.sql(q.select([q.star()], relation))  # type: ignore[arg-type]
        found = self.link.run(f"DESCRIBE ({everything})").rows
        return [(name, self.type_named(type_)) for name, type_, *_ in found]

    def type_named(self, name: str) -> exp.DataType:
        while wrapped := re.fullmatch(r"(?:Nullable|LowCardinality)\((.*)\)", name):
            name = wrapped[1]
        if re.match(r"UInt64|U?Int(128|256)", name):  # They don't fit a BIGINT.
            return decimal(38, 0)
        if name.startswith("DateTime") and "'" in name:
            return exp.DataType(this=T.TIMESTAMPTZ)
        return super().type_named(name)

    def renames(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> list[str]:
        """One statement for each, since a list of them isn't atomic anyway."""
        return [f"RENAME TABLE {self.sql(old)} TO {self.sql(new)}" for old, new in steps]

    def outgoing(self, cell: Expr, type_: exp.DType) -> Expr:
        """Drivers disagree on the zone of a DateTime, and on what a FixedString or UUID is."""
        if type_ is T.TIMESTAMPTZ:
            return q.call("toUnixTimestamp64Micro", q.call("toDateTime64", cell, 6, q.lit("UTC")))
        if type_ is T.TIMESTAMP:
            return q.call("toString", q.call("toDateTime64", cell, 6))
        return q.text(cell) if type_ is T.TEXT else cell
