"""Snowflake's tables, by its documents."""

from collections.abc import Sequence
from typing import Any, ClassVar

from sqlglot import exp

from roughsql.engines.portable.catalog import Catalog, T, decimal

TYPE_CODES = (
    *("fixed", "double", "text", "date", "timestamp", "variant", "timestamp with time zone"),
    *("timestamp with time zone", "timestamp", "object", "array", "binary", "time", "boolean"),
)
"""By the connector's type code."""


class Snowflake(Catalog):
    column_types: ClassVar = {T.TIMESTAMPNTZ: "TIMESTAMP_NTZ", T.TIMESTAMPTZ: "TIMESTAMP_TZ"}

    def data_type(self, column: Sequence[Any]) -> exp.DataType:
        _, code, _, _, precision, scale, *_ = column
        name = TYPE_CODES[code] if code < len(TYPE_CODES) else "other"
        if name == "fixed":  # Every integer type is NUMBER(38, 0).
            return decimal(precision, scale) if scale else exp.DataType(this=T.BIGINT)
        return self.type_named(name)
