"""Redshift's tables, by its documents."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from sqlglot import exp

from roughsql.engines.portable.catalog import Catalog, T

TYPE_CODES = {
    **dict.fromkeys((20, 21, 23), T.BIGINT),
    **dict.fromkeys((25, 1042, 1043), T.TEXT),
    **{16: T.BOOLEAN, 700: T.FLOAT, 701: T.DOUBLE, 1700: T.DECIMAL},
    **{1082: T.DATE, 1083: T.TIME, 1114: T.TIMESTAMP, 1184: T.TIMESTAMPTZ},
}
"""PostgreSQL's."""


class Redshift(Catalog):
    column_types: ClassVar = {T.TEXT: "VARCHAR(MAX)"}

    def data_type(self, column: Sequence[Any]) -> exp.DataType:
        type_ = TYPE_CODES.get(column[1])
        return exp.DataType(this=type_) if type_ else self.type_named(f"oid {column[1]}")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.link.run("BEGIN")  # It only warns, if the driver has begun one.
        try:
            yield
        except BaseException:
            self.link.clean_up("ROLLBACK")
            raise
        self.link.run("COMMIT")
