"""MySQL's tables."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.mysql.dialect import IN_UTC, PHRASES
from roughsql.sql.engines.portable.catalog import Catalog, Columns, T, decimal
from roughsql.sql.syntax import Expr

TYPE_CODES = {
    **dict.fromkeys((1, 2, 3, 8, 9, 13), T.BIGINT),
    **dict.fromkeys((10, 14), T.DATE),
    **dict.fromkeys((15, *range(247, 255)), T.TEXT),
    **{4: T.FLOAT, 5: T.DOUBLE, 6: T.NULL, 7: T.TIMESTAMPTZ, 11: T.TIME, 12: T.TIMESTAMP},
}
"""The protocol's, which every driver passes on."""
TINYINT, DECIMAL = 1, 246


class MySQL(Catalog):
    current_schema = "DATABASE()"
    tables_sql = (
        "SELECT '', table_schema, table_name, table_type FROM information_schema.tables"
        " WHERE table_schema = {schema}"
    )
    # The text of a view is hidden from those who may only read it.
    views_sql = (
        "SELECT CONCAT('SELECT 1 FROM `', REPLACE(table_schema, '`', '``'), '`.`',"
        " REPLACE(table_name, '`', '``'), '`;') FROM information_schema.view_table_usage"
        " WHERE view_schema = {schema} AND view_name = {name}"
    )
    column_types: ClassVar = {
        T.TEXT: "LONGTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin",
        T.TIMESTAMPNTZ: "DATETIME(6)",
    }
    stored_as: ClassVar = {T.TIMESTAMPTZ: T.TIMESTAMPNTZ}  # A TIMESTAMP ends in 2038.

    def begin(self) -> None:
        [(self._id,)] = self.link.run("SELECT CONNECTION_ID()").rows

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """The server goes on with a statement whose client has hung up."""
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            self.link.clean_up(f"KILL QUERY {self._id:d}")
            raise

    def describe(self, relation: Expr) -> Columns:
        """Bytes have the type codes of text, so each such column is asked for its character set."""
        columns = super().describe(relation)
        texts = [name for name, type_ in columns if type_.this is T.TEXT]
        nothing = q.select(map(q.quoted, texts), relation, limit=0)  # type: ignore[arg-type]
        sets = [q.call("CHARSET", q.maximum(q.quoted(name))) for name in texts]
        [found] = self.link.run(self.sql(q.select(sets, nothing))).rows if texts else [()]
        binary = {name for name, set_ in zip(texts, found, strict=True) if set_ == "binary"}
        return [(n, self.type_named("binary") if n in binary else t) for n, t in columns]

    def data_type(self, column: Sequence[Any]) -> exp.DataType:
        _, code, _, width, _, scale, *_ = column
        if code == TINYINT and width == 1:
            return exp.DataType(this=T.BOOLEAN)
        if code == DECIMAL:
            return exp.DataType(this=T.DECIMAL) if scale is None else decimal(38, scale)
        if code in TYPE_CODES:
            return exp.DataType(this=TYPE_CODES[code])
        return self.type_named({16: "bit", 245: "json"}.get(code, "geometry"))

    def outgoing(self, cell: Expr, type_: exp.DType) -> Expr:
        """A FLOAT would come with six digits, a TIMESTAMP in the session's zone."""
        phrases = {
            T.FLOAT: "CAST({0} AS DOUBLE)",
            T.TIME: "CAST({0} AS CHAR)",
            T.TIMESTAMPTZ: IN_UTC,
        }
        return PHRASES.spell(phrases[type_], cell) if type_ in phrases else cell

    def renames(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> list[str]:
        """One statement, which is atomic. Grants and views go by name, and so are kept."""
        return ["RENAME TABLE " + ", ".join(f"{self.sql(a)} TO {self.sql(b)}" for a, b in steps)]
