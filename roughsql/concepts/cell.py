"""How SQL reads a column's cell, so that it compares as it did in training."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.concepts.column import Column, ValueType
from roughsql.concepts.values import as_number, shown
from roughsql.engines.dialect import Dialect
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.sources.fields import Kind

TRUTHS = dict.fromkeys(("true", "t", "yes", "y"), True)
TRUTHS |= dict.fromkeys(("false", "f", "no", "n"), False)
SQL_TYPES = {
    ValueType.DATE: exp.DType.DATE,
    ValueType.TIMESTAMP: exp.DType.TIMESTAMP,
    ValueType.TIMESTAMPTZ: exp.DType.TIMESTAMPTZ,
    ValueType.TIME: exp.DType.TIME,
}
Key = str | float | bool


def number(value: float) -> Expr:
    """A short literal that every engine reads as exactly this DOUBLE, and not as a decimal."""
    if math.isinf(value):
        return q.lit(value)
    text = shown(abs(value), Kind.NUMBER)
    if "e" not in text and not ((value * 4).is_integer() and abs(value) < 1e12):
        text += "e0"
    literal = exp.Literal(this=text, is_string=False)
    return exp.Neg(this=literal) if value < 0 else literal


def constant(value: Key | int | None) -> Expr:
    if isinstance(value, float):
        return number(value)
    return exp.Literal.number(value) if type(value) is int else q.lit(value)


@dataclass(frozen=True)
class Cell:
    value: Expr
    """NULL where the cell is missing."""
    key: Callable[[str], Key | None] = str
    """A stored category as `value` would hold it, or None if it can't."""
    cut: Callable[[float], Expr] = number
    bare: Expr | None = None
    """A shorter `value`, for tests that a NaN fails anyway."""
    codes: int = 0
    """Where `value` is a category's code, from 0: the number of codes."""


def among(value: Expr, keys: Sequence[Key], negated: bool = False) -> Expr:
    """`value IN (keys)`, or NOT IN, in its shortest form. A negated list is not empty."""
    literals = list(map(constant, keys))
    if len(literals) > 1:
        listed = exp.In(this=value, expressions=literals)
        return exp.Not(this=listed) if negated else listed
    if not literals:
        return q.lit(1).eq(0)
    return (exp.NEQ if negated else exp.EQ)(this=value, expression=literals[0])


def table_cell(
    described: Column,
    categories: Collection[str],
    marks: Sequence[str],
    dialect: Dialect,
    table: str | None,
    tells_missing: bool,
) -> Cell:
    """The cell of a table that can't be looked at. Its type is taken to be like the training's.

    Unless a test `tells_missing` from an unseen category, a missing mark can pass for one.
    """
    column: Expr = q.quoted(described.name)
    column.set("table", exp.to_identifier(table))
    if not tells_missing and described.type is not ValueType.NUMBER:
        marks = []
    if described.type in SQL_TYPES:
        zone = "+00:00" if described.type is ValueType.TIMESTAMPTZ else ""
        type_ = SQL_TYPES[described.type]
        if described.type is not ValueType.TIME:
            column = dialect.finite(column)
        return Cell(column, cut=lambda cut: q.cast(q.lit(shown(cut, described.kind) + zone), type_))
    if described.type is ValueType.BOOLEAN:
        if described.kind is Kind.NOMINAL:
            return Cell(column, truth_of)
        return Cell(q.cast(column, exp.DType.INT))
    if described.type is ValueType.NUMBER:
        bare = unless(q.double(column), numbers_of(marks))
        return Cell(q.not_nan(bare), as_number, bare=bare)
    words = unless(q.text(column), marks)
    if spell_booleans(categories):
        return Cell(exp.Lower(this=words), str.lower)
    # A loader may have made booleans of yes and no. Engines then read the words as booleans too.
    truths = [TRUTHS.get(category.lower()) for category in categories]
    if None not in truths and len(set(truths)) == len(truths):
        unmarked = [q.text(column).neq(q.lit(mark)) for mark in marks]
        return Cell(q.case((q.all_of(unmarked), column)) if marks else column)
    return Cell(words)


def spell_booleans(categories: Collection[str]) -> bool:
    """Spreadsheets write TRUE, pandas True and databases true."""
    return sorted(map(str.lower, categories)) in (["false", "true"], ["false"], ["true"])


def truth_of(category: str) -> bool | None:
    return (TRUTHS | {"1": True, "0": False}).get(category.lower())


def unless(value: Expr, marks: Sequence[Key]) -> Expr:
    """NULL where `value` is one of `marks`."""
    if len(marks) < 2:
        return exp.Nullif(this=value, expression=constant(marks[0])) if marks else value
    return q.case((value.isin(*map(constant, marks)), q.lit(None)), default=value)


def numbers_of(marks: Sequence[str]) -> list[float]:
    return [found for found in map(as_number, marks) if found is not None]
