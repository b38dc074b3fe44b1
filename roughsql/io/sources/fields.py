"""A source's columns, and the SQL that reads each one's cells."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

from sqlglot import exp

from roughsql.errors import InputError, unknown
from roughsql.io.sources.style import Form, Style
from roughsql.options import Reading
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine, Row
from roughsql.sql.syntax import OFFSET, Expr, Relation, matches, not_nan, reading


class Kind(StrEnum):
    """How a column's values compare. All kinds but NOMINAL are ordered."""

    NOMINAL = "nominal"
    NUMBER = "number"
    DATE = "date"
    TIMESTAMP = "timestamp"
    TIME = "time"


@dataclass(frozen=True)
class Field:
    """A column whose cells are stored in a type of the engine."""

    name: str
    raw: Expr
    """The cell as the source holds it. Output tables copy this."""
    type: exp.DataType
    """The type of `raw`."""
    kind: Kind | None
    """The kind that the column has unless the user overrides it. None if it can't be grouped."""
    form: Form = dataclasses.field(default=Form(), kw_only=True)

    @property
    def holds_text(self) -> bool:
        """Whether the source itself says that its cells are text, whatever they spell."""
        return self.type.is_type(*exp.DataType.TEXT_TYPES)

    @property
    def is_text(self) -> bool:
        """Whether its cells are stored as words, and not as numbers, dates or booleans."""
        others = exp.DType.BOOLEAN, *exp.DataType.NUMERIC_TYPES, *exp.DataType.TEMPORAL_TYPES
        return self.kind is not None and not self.type.is_type(*others)

    def read(self, kind: Kind) -> Expr:
        """The cell as a value of `kind`, and NULL where it is missing or isn't such a value.

        NOMINAL gives text. The ordered kinds give a DOUBLE, never NaN: the number itself, seconds
        since 1970 for DATE and TIMESTAMP, and seconds since midnight for TIME.
        """
        is_float = self.type.is_type(exp.DType.FLOAT, exp.DType.DOUBLE)
        is_money = self.type.is_type(exp.DType.MONEY)
        if kind is Kind.NOMINAL:
            text = reading(self.type, q.text(not_nan(self.raw) if is_float else self.raw))
            if is_float:  # Some engines keep the sign of a zero, and some don't.
                text = q.case((self.raw.eq(0), q.lit("0.0")), default=text)
            # A column's own collation may take "a" for "A", or sort them otherwise.
            return q.exact(text)
        if self.type.is_type(exp.DType.BOOLEAN):
            return q.double(q.cast(self.raw, exp.DType.INT))
        if self.kind is Kind.NUMBER or self.type.is_type(*exp.DataType.NUMERIC_TYPES):
            number = reading(self.type, q.double(self.raw)) if is_money else q.double(self.raw)
            return number if self.type.is_type(*exp.DataType.INTEGER_TYPES) else not_nan(number)
        if self.kind is not Kind.NOMINAL:
            return reading(self.type, exp.TimeToUnix(this=self.raw))
        return parsed(q.text(self.raw), kind)

    def moved(self, name: str) -> Self:
        """The field, once its cells are copied to the column `name` of another relation."""
        return dataclasses.replace(self, raw=q.quoted(name))

    def reuse(self) -> Expr:
        """The cell for a typed output such as Parquet or Arrow. It reads back as the same value."""
        return self.raw


@dataclass(frozen=True)
class Source:
    """A user's table, opened in an engine."""

    engine: Engine
    relation: Relation
    fields: tuple[Field, ...]
    name: str
    """What messages call it. Never holds a password."""
    files: tuple[Path, ...] = ()
    """The files that it reads, which no output may replace."""
    decision: str | None = None
    """The decision column, where the source itself declares one."""
    sql: str = ""
    """The DuckDB table or query that it comes from, which may lead to further files."""
    definitions: Callable[[], list[Row]] | None = None
    """Gives the views and macros that `sql` may use, if they are not those of `engine`."""
    ignored: tuple[str, ...] = dataclasses.field(default=(), kw_only=True)
    """The columns that the source itself declares to be no conditions."""
    reading: Reading = dataclasses.field(default=Reading(), kw_only=True)
    """The options that it was opened with."""
    layout: Style = dataclasses.field(default=Style(), kw_only=True)
    """`style`, without the forms, which the fields hold."""
    trained: Style | None = dataclasses.field(default=None, kw_only=True)
    """How a model's table was written, if these rows are to be scored."""
    parts: "tuple[Source, ...]" = dataclasses.field(default=(), kw_only=True)
    """The sources that were joined to make this one, the base table first."""
    set_aside: Mapping[str, str] = dataclasses.field(default_factory=dict, kw_only=True)
    """The columns that served to join them and explain nothing, each with the reason."""
    group: str | None = dataclasses.field(default=None, kw_only=True)
    """The column whose rows belong in one fold, where the source itself knows one."""

    @property
    def title(self) -> str | None:
        """What a page calls it: its table, or its file without the folder. A frame has none."""
        if self.parts:
            return self.parts[0].title
        if self.reading.table or self.reading.query or not self.files:
            return self.reading.table
        return Path(self.name).name

    @property
    def style(self) -> Style:
        """The record of how this table was read."""
        home = (self.parts[0] if self.parts else self).engine
        forms, is_exact = {f.name: f.form for f in self.fields}, home.dialect.folds_to_upper
        return dataclasses.replace(self.layout, forms=forms, exact_names=is_exact)

    def spelled(self, name: str) -> str:
        """A warehouse may have changed a name's case, so there any case that leaves no doubt."""
        names = [field.name for field in self.fields]
        if name in names or self.engine.is_local:
            return name
        alike = [own for own in names if own.lower() == name.lower()]
        return alike[0] if len(alike) == 1 else name

    def has(self, name: str | None) -> bool:
        return name is not None and self.spelled(name) in (field.name for field in self.fields)

    def field(self, name: str) -> Field:
        name = self.spelled(name)
        for field in self.fields:
            if field.name == name:
                return field
        raise unknown("column", name, (field.name for field in self.fields), self.name)


def describe(engine: Engine, relation: Relation) -> tuple[Field, ...]:
    """The fields of a relation whose column types say what they hold."""
    columns = [(name, _known(type_)) for name, type_ in engine.describe(relation)]
    for name, count in Counter(name for name, _ in columns).items():
        if count > 1:
            raise InputError(f"{count} columns are named {name!r}. Give each a name of its own.")
    return tuple(
        Field(name, q.quoted(name), type_, kind_of(type_), form=_form_of(type_))
        for name, type_ in columns
    )


def _known(type_: exp.DataType) -> exp.DataType:
    """DuckDB's zoned timestamps and times in nanoseconds are read as those in microseconds are."""
    if type_.this is exp.DType.USERDEFINED and type_.sql() == "TIMESTAMPTZ_NS":
        return exp.DataType(this=exp.DType.TIMESTAMPTZ)
    return exp.DataType(this=exp.DType.TIME) if type_.is_type(exp.DType.TIME_NS) else type_


def _form_of(type_: exp.DataType) -> Form:
    if type_.is_type(*exp.DataType.INTEGER_TYPES):
        return Form(stored_as="integer")
    is_number = type_.is_type(exp.DType.DOUBLE, exp.DType.DECIMAL)
    return Form(single=type_.is_type(exp.DType.FLOAT), stored_as="number" * is_number)


def kind_of(type_: exp.DataType) -> Kind | None:
    if type_.is_type(*exp.DataType.TEXT_TYPES, exp.DType.BOOLEAN, exp.DType.UUID, exp.DType.ENUM):
        return Kind.NOMINAL
    if type_.is_type(*exp.DataType.NUMERIC_TYPES) and not type_.is_type(exp.DType.BIT):
        return Kind.NUMBER
    if type_.is_type(exp.DType.DATE):
        return Kind.DATE
    if type_.is_type(exp.DType.TIME, exp.DType.TIMETZ):
        return Kind.TIME
    if type_.is_type(*exp.DataType.TEMPORAL_TYPES):
        return Kind.TIMESTAMP
    return Kind.NOMINAL if type_.is_type(exp.DType.NULL) else None


def try_cast(cell: Expr, type_: exp.DType) -> Expr:
    return exp.TryCast(this=cell, to=exp.DataType(this=type_))


def parsed(cell: Expr, kind: Kind) -> Expr:
    """Text as the DOUBLE of an ordered kind, or NULL."""
    if kind is Kind.NUMBER:
        return not_nan(try_cast(cell, exp.DType.DOUBLE))

    def seconds(type_: exp.DType) -> Expr:
        return exp.TimeToUnix(this=try_cast(cell, type_))

    if kind is Kind.TIME:
        return seconds(exp.DType.TIME)
    instant = reading(exp.DataType(this=exp.DType.TIMESTAMPTZ), seconds(exp.DType.TIMESTAMPTZ))
    return q.case(
        (matches(cell, rf":.*{OFFSET}\s*$"), instant), default=seconds(exp.DType.TIMESTAMP)
    )
