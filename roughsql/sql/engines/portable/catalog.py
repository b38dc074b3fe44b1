"""How an engine lists, describes, creates and renames tables. Each engine's is a subclass."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from decimal import Decimal
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

import pyarrow as pa
from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.portable.link import DriverLink
from roughsql.sql.syntax import Expr

T = exp.DType
Columns = list[tuple[str, exp.DataType]]
TYPE_NAMES = {
    r"bool(ean)?": T.BOOLEAN,
    r"(tiny|small|big)?int(eger|8|16|32|64)?|uint(8|16|32)|long|short|byte": T.BIGINT,
    r"real|float(32)?": T.FLOAT,
    r"double( precision)?|float64": T.DOUBLE,
    r"decimal|(big)?numeric": T.DECIMAL,
    r"(var)?char|(fixed)?string|text|enum(8|16)?|uuid|ipaddress|ipv[46]": T.TEXT,
    r"date(32)?": T.DATE,
    r"time": T.TIME,
    r"timestamp|datetime(64)?|timestamp_ntz": T.TIMESTAMP,
    r"timestamp with time zone": T.TIMESTAMPTZ,
}
"""Types by their names in lower case, without what stands in brackets."""
BYTES_AN_INSERT = 100_000
"""Well within every engine's limit on a statement."""


class Upload(NamedTuple):
    types: Sequence[exp.DataType]
    rows: pa.Table

    @property
    def names(self) -> list[str]:
        return list(self.rows.column_names)

    def written(self, writers: Sequence[Callable[[Any], str]], row: str) -> Iterator[str]:
        """Lists of rows, each short enough for a statement. `row` is a template for its cells."""
        batch, size = [], 0
        for part in self.rows.to_batches(10_000):
            columns = (map(w, c.to_pylist()) for w, c in zip(writers, part.columns, strict=True))
            for cells in zip(*columns, strict=True):
                batch.append(row.format(",".join(cells)))
                if (size := size + len(batch[-1].encode())) > BYTES_AN_INSERT:
                    yield ",".join(batch)
                    batch, size = [], 0
        if batch:
            yield ",".join(batch)


class Computed(NamedTuple):
    """A query whose rows make a table."""

    names: list[str]
    sql: str


class Texts(NamedTuple):
    """Rows that are written into a statement, with each cell as text."""

    cells: Sequence[str]
    """The expression for each column."""
    sources: Sequence[str]
    """What follows FROM, for each batch of rows. There is one even if there are no rows."""


class Listed(NamedTuple):
    table: exp.Table
    is_view: bool

    @classmethod
    def of(cls, row: Sequence[str]) -> Self:
        """From a row of information_schema.tables."""
        catalog, schema, name, kind = row
        return cls(exp.table_(name, schema, catalog or None, quoted=True), "VIEW" in kind.upper())


class Catalog:
    """The standard's way, where there is one."""

    current_schema: ClassVar[str] = "CURRENT_SCHEMA()"
    tables_sql: ClassVar[str] = (
        "SELECT table_catalog, table_schema, table_name, table_type"
        " FROM {catalog}information_schema.tables WHERE LOWER(table_schema) = LOWER({schema})"
    )
    views_sql: ClassVar[str] = (
        "SELECT view_definition FROM {catalog}information_schema.views"
        " WHERE table_schema = {schema} AND table_name = {name}"
    )
    type_names: ClassVar[Mapping[str, exp.DType]] = {}
    """Those that differ from TYPE_NAMES."""
    column_types: ClassVar[Mapping[exp.DType, str]] = {}
    """What a new column is declared as, where sqlglot's choice would lose something."""
    stored_as: ClassVar[Mapping[exp.DType, exp.DType]] = {}
    """For each type that the engine lacks, the one that takes its place."""
    runs_blocks: ClassVar[bool] = False
    """Whether it takes several statements at once, between BEGIN and END."""
    is_local: ClassVar[bool] = False
    """Whether its rows are on this machine already."""

    def __init__(self, link: DriverLink) -> None:
        self.link = link
        self.sql = link.dialect.render

    def begin(self) -> None:
        """Prepare the connection for a run."""

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Ctrl-C in the block stops its statement, where cancelling the cursor doesn't."""
        yield

    def tables(self, catalog: str, schema: str) -> list[Listed]:
        """A schema's tables and views, under their whole names. An empty name means the current."""
        found = self.link.run(self._about(self.tables_sql, catalog, schema)).rows
        return [*map(Listed.of, found)]

    def is_view(self, listed: Listed) -> bool:
        return listed.is_view

    def definition(self, view: exp.Table) -> str:
        """SQL that names the tables that a view reads."""
        found = self.link.run(self._about(self.views_sql, view.catalog, view.db, view.name)).rows
        return " ".join(text or "" for (text,) in found)

    def description(self, relation: Expr, items: Sequence[Expr] = ()) -> Sequence[Sequence[Any]]:
        """What the driver says of a relation's columns, or of expressions over them."""
        nothing = q.select(items or [q.star()], relation, limit=0)  # type: ignore[arg-type]
        return self.link.run(self.sql(nothing)).columns

    def describe(self, relation: Expr) -> Columns:
        return [(column[0], self.data_type(column)) for column in self.description(relation)]

    def shape(self, table: exp.Table) -> list[Any]:
        """Equal for two tables if one's rows fit the other as they are."""
        return [tuple(column[:6]) for column in self.description(table)]

    def data_type(self, column: Sequence[Any]) -> exp.DataType:
        """From a column of a cursor's description."""
        return self.type_named(str(column[1]))

    def type_named(self, name: str) -> exp.DataType:
        bare = re.sub(r"\(.*\)", "", name).lower()
        for pattern, type_ in (*self.type_names.items(), *TYPE_NAMES.items()):
            if re.fullmatch(pattern, bare):
                digits = re.findall(r"\d+", name) if type_ is T.DECIMAL else []
                return decimal(*map(int, digits)) if len(digits) == 2 else exp.DataType(this=type_)
        return exp.DataType(this=T.USERDEFINED, kind=bare)

    def outgoing(self, cell: Expr, type_: exp.DType) -> Expr:
        """A cell in a form that the driver hands over whole."""
        return cell

    def declared(self, type_: exp.DataType) -> str:
        return self.column_types.get(type_.this) or self.sql(type_)

    def table_options(self, columns: Sequence[str]) -> str:
        """What follows the name, or the list of columns, in CREATE TABLE."""
        return ""

    def creation(self, table: exp.Table, content: Upload | Computed) -> list[str]:
        """The statements that make a table. With parameters, some drivers send one for each row."""
        target, options = self.sql(table), self.table_options(content.names)
        if isinstance(content, Computed):
            return [f"CREATE TABLE {target}{options} AS {content.sql}"]
        names = [self.sql(q.quoted(name)) for name in content.names]
        types = [*map(self.declared, content.types)]
        if texts := self.as_text(content):
            casts = map("CAST({} AS {}) AS {}".format, texts.cells, types, names)
            select = f"SELECT {', '.join(casts)} FROM "
            first, *inserts = (select + source for source in texts.sources)
            create = f"CREATE TABLE {target}{options} AS {first}"
        else:
            columns = ", ".join(map("{} {}".format, names, types))
            create = f"CREATE TABLE {target} ({columns}){options}"
            listed = content.written([*map(self._writer, content.types)], "({})")
            inserts = [f"VALUES {rows}" for rows in listed]
        return [create, *(f"INSERT INTO {target} {rows}" for rows in inserts)]

    def as_text(self, content: Upload) -> Texts | None:
        """Where a table can be made and filled by one statement, its rows for that to read."""
        return None

    def text_literal(self, cell: Any) -> str:
        text = format(cell, "f") if isinstance(cell, Decimal) else str(cell)
        return "NULL" if cell is None else self.sql(q.lit(text))

    def text_values(self, content: Upload) -> Texts:
        """`as_text`, for an engine that takes VALUES after FROM."""
        cells = [f"c{place}" for place in range(len(content.types))]
        source = f"(VALUES {{}}) AS v ({', '.join(cells)})"
        listed = content.written([self.text_literal] * len(cells), "({})")
        nothing = source.format(f"({', '.join(['NULL'] * len(cells))})") + " LIMIT 0"
        return Texts(cells, [*map(source.format, listed)] or [nothing])

    def together(self, statements: Sequence[str]) -> Sequence[str]:
        """The same work in as few round trips as the engine allows. It stops at the first error."""
        if self.runs_blocks and len(statements) > 1:
            return [f"BEGIN {'; '.join(statements)}; END"]
        return statements

    def renames(self, steps: Sequence[tuple[exp.Table, exp.Table]]) -> list[str]:
        """The statements that give each table its new name, in turn."""
        return [f"ALTER TABLE {self.sql(old)} RENAME TO {self.sql(new)}" for old, new in steps]

    def transaction(self) -> AbstractContextManager[None] | None:
        """None if CREATE and DROP can't be rolled back."""
        return None

    def _writer(self, type_: exp.DataType) -> Callable[[Any], str]:
        has_nan = self.link.dialect.has_nan

        @cache
        def literal(cell: Any) -> str:
            if isinstance(cell, float) and math.isnan(cell) and not has_nan:
                cell = None
            if cell is None or isinstance(cell, str | bool | float):
                value = q.lit(cell)
                return self.sql(q.cast(value, T.FLOAT) if type_.this is T.FLOAT else value)
            if isinstance(cell, int):
                return str(cell)
            text = q.lit(format(cell, "f") if type_.this is T.DECIMAL else str(cell))
            return self.sql(exp.Cast(this=text, to=type_))

        return literal

    def _about(self, template: str, catalog: str, schema: str, name: str = "") -> str:
        return template.format(
            catalog=f"{self.sql(q.quoted(self.link.dialect.folded(catalog)))}." if catalog else "",
            schema=self.sql(q.lit(schema)) if schema else self.current_schema,
            name=self.sql(q.lit(name)),
            dataset=f"{self.sql(q.quoted(schema))}." if schema else "",
        )


def decimal(precision: int, scale: int) -> exp.DataType:
    return exp.DataType.build(f"DECIMAL({precision}, {scale})")
