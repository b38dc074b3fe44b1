"""BigQuery's tables, and what Google's DB-API driver does to statements and types."""

from collections.abc import Sequence
from typing import ClassVar

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.portable.catalog import Catalog, Columns, T, Texts, Upload
from roughsql.sql.syntax import Expr


class BigQuery(Catalog):
    tables_sql = (
        "SELECT table_catalog, table_schema, table_name, table_type"
        " FROM {catalog}{dataset}INFORMATION_SCHEMA.TABLES"
    )
    # INFORMATION_SCHEMA.VIEWS leaves out materialized views.
    views_sql = (
        "SELECT ddl FROM {catalog}{dataset}INFORMATION_SCHEMA.TABLES WHERE table_name = {name}"
    )
    type_names: ClassVar = {"float": T.DOUBLE, "timestamp": T.TIMESTAMPTZ}
    column_types: ClassVar = {T.DECIMAL: "BIGNUMERIC"}
    runs_blocks = True

    def begin(self) -> None:
        """The driver turns %% into %, even in a statement with no parameters."""
        self.link.escape = lambda sql: sql.replace("%", "%%")

    def describe(self, relation: Expr) -> Columns:
        """The driver gives an array the type of its elements, and says only that it is never NULL.

        It says that of a required column too, but not of a CASE over one.
        """
        columns = self.description(relation)
        unsure = [name for name, *_, may_be_null in columns if not may_be_null]
        arrays: set[str] = set()
        if unsure:
            cases = [q.named(q.case((q.lit(False), q.quoted(x))), x, quote=True) for x in unsure]
            arrays = {
                x for x, *_, may_be_null in self.description(relation, cases) if not may_be_null
            }
        return [(c[0], self.type_named("array" if c[0] in arrays else c[1])) for c in columns]

    def as_text(self, content: Upload) -> Texts:
        cells = [f"c{place}" for place in range(len(content.types))]
        fields = ", ".join(f"{cell} STRING" for cell in cells)
        batches = [*content.written([self.text_literal] * len(cells), "STRUCT({})")] or [""]
        return Texts(cells, [f"UNNEST(ARRAY<STRUCT<{fields}>>[{rows}])" for rows in batches])

    def renames(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> list[str]:
        """The new name has no dataset."""
        names = ((self.sql(old), self.sql(q.quoted(new.name))) for old, new in steps)
        return [f"ALTER TABLE {old} RENAME TO {new}" for old, new in names]
