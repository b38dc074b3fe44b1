"""Snowflake's tables."""

from collections.abc import Sequence
from typing import Any, ClassVar

from sqlglot import exp

from roughsql.sql.engines.portable.catalog import Catalog, T, Texts, Upload, decimal

TYPE_CODES = (
    *("fixed", "double", "text", "date", "timestamp", "variant", "timestamp with time zone"),
    *("timestamp with time zone", "timestamp", "object", "array", "binary", "time", "boolean"),
)
"""By the connector's type code."""


class Snowflake(Catalog):
    # Without a plain filter, the view fails in a large database for returning too much.
    tables_sql = (
        "SELECT table_catalog, table_schema, table_name, table_type"
        " FROM {catalog}information_schema.tables"
        " WHERE table_schema IN ({schema}, UPPER({schema}), LOWER({schema}))"
    )
    runs_blocks = True
    column_types: ClassVar = {T.TIMESTAMPNTZ: "TIMESTAMP_NTZ", T.TIMESTAMPTZ: "TIMESTAMP_TZ"}

    def data_type(self, column: Sequence[Any]) -> exp.DataType:
        _, code, _, _, precision, scale, *_ = column
        name = TYPE_CODES[code] if code < len(TYPE_CODES) else "other"
        if name == "fixed" and scale is None:  # DECFLOAT
            return exp.DataType(this=T.DECIMAL)
        if name == "fixed":  # Every integer type is NUMBER(38, 0).
            return decimal(precision, scale) if scale else exp.DataType(this=T.BIGINT)
        return self.type_named(name)

    def as_text(self, content: Upload) -> Texts:
        return self.text_values(content)
