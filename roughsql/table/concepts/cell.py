"""The one reader of cells: SQL that makes a column compare as it did in training.

`predict`, `monitor`, the export and a rule's SQL all call `read_cell`. They differ only in the
`Field` that they pass, which knows how its table holds the column.
"""

import math
import re
import struct
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.io.sources.fields import Field, Kind
from roughsql.io.sources.style import Form
from roughsql.io.sources.text.shapes import NOT_AVAILABLE
from roughsql.io.sources.untyped import UntypedField
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.lookup import Key, among, constant, looked_up, unless
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.column import EXACT_IN_A_DOUBLE, Column, ValueType
from roughsql.table.concepts.values import as_number, shown

AS_STORED = {"true": True, "false": False, "1": True, "0": False, "1.0": True, "0.0": False}
"""A boolean as databases and spreadsheets write it, and as pandas holds one that has gaps."""
TRUTHS = dict.fromkeys(("t", "yes", "y"), True) | dict.fromkeys(("f", "no", "n"), False) | AS_STORED
LARGEST_SINGLE = (2 - 2**-23) * 2**127


@dataclass(frozen=True)
class Cell:
    value: Expr
    """NULL where the cell is missing."""
    key: Callable[[str], Key | None] = str
    """A stored category as `value` would hold it, or None if it can't."""
    cut: Callable[[float], Expr] = constant
    codes: int = 0
    """Where `value` is a category's code, from 0: the number of codes."""
    unseen: Expr | None = None
    """1 where training never had the value, which then meets no condition, and elsewhere 0."""

    @property
    def bare(self) -> Expr:
        """`value` without its guard against NaN, for tests that a NaN fails anyway."""
        bare: Expr = self.value.this if self.value.meta.get("nan") else self.value
        return bare


def read_cell(
    field: Field, column: Column, categories: Collection[str], marks: Sequence[str]
) -> Cell:
    """`field` as the training's `column`, which had these `categories` and missing `marks`."""
    if column.kind is Kind.NOMINAL and column.type is not ValueType.NUMBER:
        return _category(field, column, categories, marks)
    if column.kind not in (Kind.NOMINAL, Kind.NUMBER):
        return Cell(field.read(column.kind), cut=_moment_cut(field, column.kind))
    read = field.read(Kind.NUMBER)
    number = unless(read, _numbers(marks))
    if column.kind is Kind.NOMINAL and field.is_text:
        # A word is an unseen category here. NaN stands for it, since no condition lists that.
        gaps = ["", *NOT_AVAILABLE, *map(str.upper, marks)]
        is_word = ~among(exp.Upper(this=exp.Trim(this=q.text(field.raw))), gaps)
        number = q.case((q.all_of([q.is_null(read), is_word]), q.lit(math.nan)), default=number)
    return Cell(number, as_number, _single_cut if column.form.single else constant)


def table_cell(
    column: Column,
    categories: Collection[str],
    marks: Sequence[str],
    dialect: Dialect,
    tells_missing: bool,
    table: str | None = None,
) -> Cell:
    """`read_cell` for a table that can't be looked at. `marks` are those of the whole table.

    Unless a test `tells_missing` from an unseen value, a mark can pass for one.
    """
    raw, form = q.quoted(dialect.folded(column.name)), column.form
    raw.set("table", exp.to_identifier(table))
    gaps, type_ = column.missing(marks, categories), column.type.sql
    if column.type is ValueType.BOOLEAN:
        return read_cell(Field(column.name, raw, type_, Kind.NOMINAL), column, categories, [])
    if column.type is ValueType.TEXT:
        gaps = gaps if tells_missing else []
    elif not (form.missing or form.words or (tells_missing and form != Form(single=form.single))):
        # Numbers and dates that had no gaps are loaded as such, so no word can be among them.
        gaps = [mark for mark in gaps if as_number(mark) is not None]
    words = tuple(x for x in gaps if as_number(x) is None or column.type is not ValueType.NUMBER)
    field = UntypedField(column.name, raw, type_, column.kind, dialect, words, form=form)
    return read_cell(field, column, categories, gaps)


def rule_cell(
    column: Column,
    categories: Collection[str],
    marks: Sequence[str],
    dialect: Dialect,
    tells_missing: bool,
) -> Cell:
    """`table_cell` for people to read. It is the bare column, where the training's type allows."""
    raw, form = q.quoted(dialect.folded(column.name)), column.form
    if dialect.compares_plainly and column.type is ValueType.TEXT:
        is_text = form.stored_as == "text" and not _numbers(categories)
        if (is_text or form.truths) and not tells_missing:
            return Cell(raw)
    elif (
        dialect.compares_plainly and form.stored_as in ("integer", "number") and not _numbers(marks)
    ):
        return Cell(raw if form.stored_as == "integer" else q.not_nan(raw), as_number)
    return table_cell(column, categories, marks, dialect, tells_missing)


def _category(
    field: Field, column: Column, categories: Collection[str], marks: Sequence[str]
) -> Cell:
    """Text in the training's own spelling, unless the field holds booleans."""
    truths = column.form.truths or _false_and_true(categories)
    if field.type.is_type(exp.DType.BOOLEAN):
        owners = {TRUTHS.get(x.lower()): x for x in _shortest_last(categories)}
        owners |= dict(zip((False, True), truths, strict=False))
        return Cell(field.raw, {category: truth for truth, category in owners.items()}.get)
    text = unless(field.read(Kind.NOMINAL), marks)
    if isinstance(field, UntypedField) and _numbers(categories):
        number = q.not_nan(q.double(q.text(field.raw)))
        spelled = _spelled(unless(number, _numbers(marks)), text, categories)
        text = q.case((field.is_number(False), spelled), default=text)
    elif field.type.is_type(*exp.DataType.NUMERIC_TYPES):
        text = _spelled(unless(field.read(Kind.NUMBER), _numbers(marks)), text, categories)
    # Spreadsheets write TRUE, pandas True and databases true.
    is_boolean = sorted(map(str.lower, categories)) in (["false", "true"], ["false"], ["true"])
    if is_boolean or column.type is ValueType.BOOLEAN:
        pairs = sorted((x, str(truth).lower()) for x, truth in TRUTHS.items())
        return Cell(looked_up(exp.Lower(this=text), pairs, q.lit, text), str.lower)
    pairs = sorted((x, truths[truth]) for x, truth in AS_STORED.items() if truths)
    return Cell(looked_up(exp.Lower(this=text), pairs, q.lit, text))


def _false_and_true(categories: Collection[str]) -> tuple[str, ...]:
    """Two categories such as no and yes, of which a loader may have made booleans."""
    owners = {TRUTHS.get(category.lower()): category for category in categories}
    is_pair = len(categories) == 2 and owners.keys() == {False, True}
    return (owners[False], owners[True]) if is_pair else ()


def _spelled(number: Expr, text: Expr, categories: Collection[str]) -> Expr:
    """A number as the shortest category that spells it: 1234 as 01234, or 2.5 as 2.50."""
    owners = {x: c for c in _shortest_last(categories) if (x := as_number(c)) is not None}
    # Whole numbers are matched by their digits, so that many codes need no list.
    whole = exp.Floor(this=number)
    is_whole = q.all_of([number.eq(whole), exp.Abs(this=number) < EXACT_IN_A_DOUBLE])
    digits = q.case((is_whole, q.text(q.bigint(whole))), (q.not_null(number), text))
    width = max(map(len, owners.values()), default=0)
    is_padded = width > 1 and any(code.startswith("0") for code in owners.values())
    if is_padded and all(re.fullmatch(f"[0-9]{{{width}}}", code) for code in owners.values()):
        zeros = ((width - count, q.lit("0" * count)) for count in range(1, width))
        padding = q.switch(exp.Length(this=digits), zeros, q.lit(""))
        return exp.DPipe(this=padding, expression=digits)
    odd = sorted(
        (x, code)
        for x, code in owners.items()
        if abs(x) < EXACT_IN_A_DOUBLE and not (x.is_integer() and code == str(int(x)))
    )
    return looked_up(number, odd, q.lit, digits)


def _shortest_last(categories: Collection[str]) -> list[str]:
    """Of categories that become equal, such as 1 and 01, the last one wins."""
    return sorted(categories, key=lambda category: (len(category), category), reverse=True)


def _numbers(texts: Collection[str]) -> list[float]:
    return [found for found in map(as_number, texts) if found is not None]


def _moment_cut(field: Field, kind: Kind) -> Callable[[float], Expr]:
    if not isinstance(field, UntypedField) or (type_ := field.compared_as) is None:
        return constant
    is_zoned = type_ is exp.DType.TIMESTAMPTZ and "IN_UTC" not in field.dialect.functions
    return lambda cut: q.cast(q.lit(shown(cut, kind) + "+00:00" * is_zoned), type_)


def _single_cut(cut: float) -> Expr:
    """The nearest cut that keeps each float32 on one side together with the decimal it stands for.

    The float32 0.7 is 0.699999988. If that is the cut, the double 0.7 must be below it too.
    """
    import pyarrow as pa

    if not abs(cut) < LARGEST_SINGLE:
        return constant(cut)
    # Without its sign, a float32's bits count its steps away from 0.
    [steps] = struct.unpack("I", struct.pack("f", abs(cut)))
    near = [struct.unpack("f", struct.pack("I", n))[0] for n in (abs(steps - 1), steps, steps + 1)]
    singles = [*near, *(-x for x in near)]
    sides = [max(x for x in singles if x <= cut), min(x for x in singles if x > cut)]
    lowest, above = map(float, pa.array(sides, pa.float32()).cast(pa.string()).to_pylist())
    return constant(min(max(cut, lowest), math.nextafter(above, -math.inf)))
