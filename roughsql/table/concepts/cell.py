"""How SQL reads a column's cell, so that it compares as it did in training."""

import math
import struct
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.io.sources.style import Form
from roughsql.io.sources.text.dates import is_month
from roughsql.io.sources.text.field import iso_month
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.concepts.unseen import category_in, number_in, seconds_in
from roughsql.table.concepts.values import as_number, shown

TRUTHS = dict.fromkeys(("true", "t", "yes", "y"), True)
TRUTHS |= dict.fromkeys(("false", "f", "no", "n"), False)
BITS = {"1": True, "0": False, "1.0": True, "0.0": False}
"""How SQLite and MySQL hold a boolean, and pandas one that has gaps."""
SQL_TYPES = {
    ValueType.DATE: exp.DType.DATE,
    ValueType.TIMESTAMP: exp.DType.TIMESTAMP,
    ValueType.TIMESTAMPTZ: exp.DType.TIMESTAMPTZ,
    ValueType.TIME: exp.DType.TIME,
}
LARGEST_SINGLE = (2 - 2**-23) * 2**127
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
    unseen: Expr | None = None
    """1 where training never had the value, which then meets no condition, and elsewhere 0."""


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
    """The cell of a table that can't be looked at.

    Unless a test `tells_missing` from an unseen category, a missing mark can pass for one.
    """
    column: Expr = q.quoted(dialect.folded(described.name))
    column.set("table", exp.to_identifier(table))
    form, words = described.form, missing_in(described, marks, categories)
    if described.type is ValueType.BOOLEAN:
        if described.kind is Kind.NOMINAL:
            return Cell(column, truth_of)
        return Cell(q.cast(column, exp.DType.INT))
    if described.kind is not Kind.NOMINAL or described.type is ValueType.NUMBER:
        # Numbers and dates that had no gaps are loaded as such, and need no test for a mark.
        was_text = replace(form, single=False) != Form()
        texts = words if form.missing or form.words or (was_text and tells_missing) else []
        if described.type in SQL_TYPES:
            return _moment_cell(column, described, texts, dialect)
        texts = [mark for mark in texts if as_number(mark) is None]
        bare = unless(number_in(column, form, texts, dialect), numbers_of(marks))
        return Cell(q.not_nan(bare), as_number, cut_of(form), bare)
    marks = words if tells_missing else []
    text = unless(q.exact(q.text(column)), marks)
    if spell_booleans(categories):
        return Cell(as_true_or_false(text), str.lower)
    # A loader may have made booleans of yes and no. Engines then read the words as booleans too.
    truths = [TRUTHS.get(category.lower()) for category in categories]
    if dialect.reads_words_as_booleans and None not in truths and len(set(truths)) == len(truths):
        unmarked = ~among(q.text(column), marks)
        return Cell(q.case((unmarked, column)) if marks else column)
    return Cell(category_in(column, as_trained_truths(text, form), categories, dialect))


def _moment_cell(column: Expr, described: Column, marks: Sequence[str], dialect: Dialect) -> Cell:
    """Where the engine allows it, the column may have a time zone or none, or be text."""
    form, kind, type_ = described.form, described.kind, SQL_TYPES[described.type]

    def unless_marked(value: Expr) -> Expr:
        return q.case((~among(q.text(column), marks), value)) if marks else value

    if form.dates and (seconds := seconds_in(column, kind, form, dialect)):
        return Cell(unless_marked(seconds))
    if type_ in dialect.cut_as_seconds:
        if months := [iso_month(column, one) for one in form.dates if is_month(one)]:
            column = q.call("COALESCE", *months, column)
        checks = form.dates and "ISO_ONLY" in dialect.functions
        seconds = exp.TimeToUnix(this=q.call("ISO_ONLY", column) if checks else column)
        widest = type_ if kind is Kind.TIME else exp.DType.TIMESTAMPTZ
        return Cell(unless_marked(q.reading(exp.DataType(this=widest), seconds)))
    zone = "+00:00" if described.type is ValueType.TIMESTAMPTZ else ""
    if kind is Kind.TIME:
        value = q.cast(column, type_)
    elif "IN_UTC" in dialect.functions:
        value, type_, zone = q.call("IN_UTC", column), dialect.utc_type, ""
    else:
        value = dialect.finite(column)
    return Cell(unless_marked(value), cut=lambda cut: q.cast(q.lit(shown(cut, kind) + zone), type_))


def missing_in(column: Column, marks: Sequence[str], categories: Collection[str]) -> list[str]:
    """The texts that are missing in a column, given the `marks` of its whole table."""
    every = dict.fromkeys([*marks, *column.form.missing])
    return [mark for mark in every if mark not in categories]


def as_trained_truths(text: Expr, form: Form) -> Expr:
    """True and false, as a spreadsheet or a database writes them, in the training's own words."""
    spellings = {"true": True, "false": False} | BITS
    return _respelled(text, spellings, form.truths) if form.truths else text


def as_true_or_false(text: Expr) -> Expr:
    """Any spelling of a boolean as `true` or `false`."""
    return _respelled(text, TRUTHS | BITS, ("false", "true"))


def _respelled(text: Expr, spellings: Mapping[str, bool], words: Sequence[str]) -> Expr:
    """`words` are those for false and for true."""
    lists = [[x for x in spellings if spellings[x] is truth] for truth in (False, True)]
    tests = (among(exp.Lower(this=text), some) for some in lists)
    return q.case(*zip(tests, map(q.lit, words), strict=True), default=text)


def cut_of(form: Form) -> Callable[[float], Expr]:
    return (lambda cut: number(_between_singles(cut))) if form.single else number


def _between_singles(cut: float) -> float:
    """The nearest cut that keeps each float32 on one side together with the decimal it stands for.

    The float32 0.7 is 0.699999988. If that is the cut, the double 0.7 must be below it too.
    """
    import pyarrow as pa

    if not abs(cut) < LARGEST_SINGLE:
        return cut
    # Without its sign, a float32's bits count its steps away from 0.
    [steps] = struct.unpack("I", struct.pack("f", abs(cut)))
    near = [struct.unpack("f", struct.pack("I", n))[0] for n in (abs(steps - 1), steps, steps + 1)]
    singles = [*near, *(-x for x in near)]
    sides = [max(x for x in singles if x <= cut), min(x for x in singles if x > cut)]
    lowest, above = map(float, pa.array(sides, pa.float32()).cast(pa.string()).to_pylist())
    return min(max(cut, lowest), math.nextafter(above, -math.inf))


def spell_booleans(categories: Collection[str]) -> bool:
    """Spreadsheets write TRUE, pandas True and databases true."""
    return sorted(map(str.lower, categories)) in (["false", "true"], ["false"], ["true"])


def truth_of(category: str) -> bool | None:
    return (TRUTHS | BITS).get(category.lower())


def unless(value: Expr, marks: Sequence[Key]) -> Expr:
    """NULL where `value` is one of `marks`."""
    if len(marks) < 2:
        return exp.Nullif(this=value, expression=constant(marks[0])) if marks else value
    return q.case((value.isin(*map(constant, marks)), q.lit(None)), default=value)


def numbers_of(marks: Sequence[str]) -> list[float]:
    return [found for found in map(as_number, marks) if found is not None]
