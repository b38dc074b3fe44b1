"""The cells of the tables in a join, read alike in training, in scoring and in exported SQL."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Self

from sqlglot import exp

from roughsql.io.sources.fields import Field, Kind, Source, try_cast
from roughsql.io.sources.text.field import TextField
from roughsql.io.sources.untyped import UntypedField
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.lookup import unless
from roughsql.sql.syntax import Expr, Relation
from roughsql.table.concepts.cell import Cell, read_cell
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.concepts.values import as_number
from roughsql.table.profile import is_integer

TIMES = (Kind.DATE, Kind.TIMESTAMP)


@dataclass(frozen=True)
class JoinSide:
    """Its cells are those of `relation` under the alias t."""

    relation: Relation
    field: Callable[[Column], Field]

    @classmethod
    def of(cls, source: Source) -> Self:
        return cls(source.relation, lambda column: source.field(column.name))

    @classmethod
    def unseen(cls, relation: Relation, dialect: Dialect) -> Self:
        """A table that can't be looked at, so only training says what its columns hold."""

        def field(column: Column) -> Field:
            name, kind, type_, form = column.name, column.kind, column.type.sql, column.form
            raw = q.quoted(dialect.folded(name))
            if column.type is ValueType.BOOLEAN or (kind in TIMES and not is_written(column)):
                return Field(name, raw, type_, kind)
            if kind in TIMES:
                type_ = (ValueType.TIMESTAMPTZ if form.zoned else ValueType.TIMESTAMP).sql
            words = tuple(mark for mark in form.missing if as_number(mark) is None)
            return UntypedField(name, raw, type_, kind, dialect, words, form=form)

        return cls(relation, field)

    def raw(self, column: Column) -> Expr:
        return own(self.field(column).raw)

    def key(self, column: Column) -> Expr:
        """Text is matched exactly, and whole numbers in all their digits. A blank matches none."""
        field, marks = self.field(column), column.form.missing
        key, is_whole = own(field.raw), column.type is ValueType.INTEGER
        if column.kind is Kind.NOMINAL:
            return unless(q.exact(q.text(key)), ["", *marks])
        if column.kind is not Kind.NUMBER:
            return self.cell(column).value
        if isinstance(field, TextField):
            key = try_cast(key, exp.DType.BIGINT if is_whole else exp.DType.DOUBLE)
        numbers = [number for number in map(as_number, marks) if number is not None]
        return unless(key if is_whole else q.not_nan(key), numbers)

    def cell(self, column: Column, categories: Collection[str] = ()) -> Cell:
        """A time is in seconds since 1970. Without its `categories`, a category is plain text."""
        field = self.field(column)
        if isinstance(field, TextField) and field.form.words:  # <LOD has no place in a sum.
            marks = (*field.marks, *field.form.words)
            field = replace(field, marks=marks, form=replace(field.form, words=()))
        if column.kind is Kind.NOMINAL and not categories:
            return Cell(own(field.read(Kind.NOMINAL)))
        cell = read_cell(field, column, categories, column.form.missing)
        value = own(cell.value)
        if column.kind in TIMES and isinstance(field, UntypedField) and field.compared_as:
            value = q.reading(exp.DataType(this=field.compared_as), exp.TimeToUnix(this=value))
        return replace(cell, value=value)


def own(cell: Expr) -> Expr:
    """A cell of the table t. No column of a joined table can then be mistaken for it."""
    cell = cell.copy()
    for column in cell.find_all(exp.Column):
        column.set("table", exp.to_identifier("t"))
    return cell


def described(field: Field) -> Column:
    """What a definition remembers of an input. A time that was text has the type TEXT."""
    column, form = Column.of(field, field.kind or Kind.NOMINAL), field.form
    if not isinstance(field, TextField):
        return column
    gaps = tuple(sorted({*field.marks, *form.missing, *form.words}))
    type_ = ValueType.TEXT if column.kind in TIMES else column.type
    return replace(column, type=type_, form=replace(form, missing=gaps, words=()))


def described_key(field: Field) -> Column:
    """A key is of the type that its table gives it. Only in a file of text do its cells decide."""
    column = described(field)
    if field.holds_text:
        return replace(column, kind=Kind.NOMINAL, type=ValueType.TEXT)
    if field.type.is_type(*exp.DataType.NUMERIC_TYPES) or column.kind is Kind.NUMBER:
        type_ = ValueType.INTEGER if is_integer(field) or field.form.whole else ValueType.NUMBER
        return replace(column, kind=Kind.NUMBER, type=type_)
    return column


def is_written(time: Column) -> bool:
    """Whether a time was text, of which a loader may have made any type."""
    return time.type is ValueType.TEXT


def is_zoned(time: Column) -> bool:
    return time.type is ValueType.TIMESTAMPTZ or time.form.zoned
