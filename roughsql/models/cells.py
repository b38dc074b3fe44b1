"""How SQL reads a column so that it compares as it did in training."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.concepts.values import as_number, shown
from roughsql.engines.dialect import Dialect
from roughsql.errors import InputError, listed
from roughsql.models.tree.model import Level, Model, ValueType
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.sources.fields import Field, Kind, Source
from roughsql.sources.files.shapes import NOT_AVAILABLE
from roughsql.table.profile import is_integer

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


def table_cells(model: Model, dialect: Dialect, table: str | None = None) -> dict[str, Cell]:
    """Cells for a table that can't be looked at. Its types are taken to be like the training's."""
    categories = _categories(model)
    has_gaps = {node.branch.column for node in model.nodes if node.branch and node.branch.missing}
    cells = {}
    for level in model.needed:
        column = q.quoted(level.column)
        column.set("table", exp.to_identifier(table))
        # With no branch for a missing value, a mark stops where an unseen category does anyway.
        matters = level.type is ValueType.NUMBER or level.column in has_gaps
        marks = model.missing_marks if matters else []
        cells[level.column] = _table_cell(column, level, categories[level.column], marks, dialect)
    return cells


def _table_cell(
    column: Expr, level: Level, categories: Collection[str], marks: Sequence[str], dialect: Dialect
) -> Cell:
    if level.type in SQL_TYPES:
        zone = "+00:00" if level.type is ValueType.TIMESTAMPTZ else ""
        type_ = SQL_TYPES[level.type]
        if level.type is not ValueType.TIME:
            column = dialect.finite(column)
        return Cell(column, cut=lambda cut: q.cast(q.lit(shown(cut, level.kind) + zone), type_))
    if level.type is ValueType.BOOLEAN:
        if level.kind is Kind.NOMINAL:
            return Cell(column, _truth)
        return Cell(q.cast(column, exp.DType.INT))
    if level.type is ValueType.NUMBER:
        bare = _unless(q.double(column), _numbers(marks))
        return Cell(q.not_nan(bare), as_number, bare=bare)
    words = _unless(q.text(column), marks)
    if _spell_booleans(categories):
        return Cell(exp.Lower(this=words), str.lower)
    # A loader may have made booleans of yes and no. Engines then read the words as booleans too.
    truths = [TRUTHS.get(category.lower()) for category in categories]
    if None not in truths and len(set(truths)) == len(truths):
        unmarked = [q.text(column).neq(q.lit(mark)) for mark in marks]
        return Cell(q.case((q.all_of(unmarked), column)) if marks else column)
    return Cell(words)


def source_cells(model: Model, source: Source) -> dict[str, Cell]:
    """Cells for a source whose types are known. What can't be read as in training is refused."""
    fields = _needed_fields(model, source)
    categories, marks = _categories(model), model.missing_marks
    cells, strays = {}, {}
    for level in model.needed:
        field = fields[level.column]
        if field.kind is None or not _comparable(field, level):
            cells[level.column] = Cell(q.double(q.lit(None)), lambda category: None)
            strays[level] = q.not_null(field.raw)
        elif level.kind is Kind.NOMINAL:
            cells[level.column] = _category_cell(field, level, categories[level.column], marks)
        else:
            value = field.read(level.kind)
            declared = _numbers(marks) if level.kind is Kind.NUMBER else []
            cells[level.column] = Cell(_unless(value, declared))
            if _is_text(field):
                strays[level] = q.all_of([q.is_null(value), ~_spells_missing(field, marks)])
    _refuse_strays(source, fields, strays)
    return cells


def _needed_fields(model: Model, source: Source) -> dict[str, Field]:
    """The fields by the model's names. A name may differ in case, where that leaves no doubt."""
    exact = {field.name: field for field in source.fields}
    names = [level.column for level in model.needed]
    found = {}
    for name in names:
        alike = [f for f in source.fields if f.name.lower() == name.lower() and f.name not in names]
        if name in exact or len(alike) == 1:
            found[name] = exact.get(name) or alike[0]
    if absent := [repr(name) for name in names if name not in found]:
        raise InputError(
            f"The model needs {listed(absent)}, which {source.name} doesn't have."
            f" Its columns: {listed(exact)}."
        )
    return found


def _comparable(field: Field, level: Level) -> bool:
    if Kind.NOMINAL in (level.kind, field.kind) or _is_text(field):
        return level.kind in (Kind.NOMINAL, Kind.NUMBER) or not _is_boolean(field)
    return field.kind is level.kind or {field.kind, level.kind} == {Kind.DATE, Kind.TIMESTAMP}


def _category_cell(
    field: Field, level: Level, categories: Collection[str], marks: Sequence[str]
) -> Cell:
    """Where a type differs from the training's, the categories are converted to meet it."""
    words = _unless(field.read(Kind.NOMINAL), marks)
    if _is_boolean(field):
        return Cell(field.raw, _one_each(_truth, categories))
    if _is_text(field) and level.type is ValueType.BOOLEAN:
        spellings = TRUTHS | {"1": True, "0": False}
        truths = ((q.lit(w), q.lit(str(truth).lower())) for w, truth in spellings.items())
        return Cell(q.switch(exp.Lower(this=words), truths, words))
    if _is_text(field) and _spell_booleans(categories):
        return Cell(exp.Lower(this=words), str.lower)
    if _is_text(field) and level.type is ValueType.NUMBER:
        # A word is an unseen category here. NaN stands for it, since that is in no branch.
        unseen = q.case((~_spells_missing(field, marks), q.lit(math.nan)))
        amount = _unless(field.read(Kind.NUMBER), _numbers(marks))
        return Cell(
            q.call("COALESCE", amount, q.case((q.is_null(field.read(Kind.NUMBER)), unseen))),
            as_number,
        )
    if field.kind is not Kind.NUMBER or _is_text(field):
        return Cell(words)
    if level.type is ValueType.TEXT and is_integer(field):  # They may be too long for a DOUBLE.
        return Cell(words, _one_each(_digits, categories))
    key = _as_bit if level.type is ValueType.BOOLEAN else as_number
    return Cell(_unless(field.read(Kind.NUMBER), _numbers(marks)), _one_each(key, categories))


def _one_each(
    convert: Callable[[str], Key | None], categories: Collection[str]
) -> Callable[[str], Key | None]:
    """`convert`, but of categories that become equal, such as 1 and 01, the shortest wins."""
    longest_first = sorted(categories, key=lambda category: (len(category), category), reverse=True)
    owners = {convert(category): category for category in longest_first}
    return {category: key for key, category in owners.items()}.get


def _spell_booleans(categories: Collection[str]) -> bool:
    """Spreadsheets write TRUE, pandas True and databases true."""
    return sorted(map(str.lower, categories)) in (["false", "true"], ["false"], ["true"])


def _truth(category: str) -> bool | None:
    return (TRUTHS | {"1": True, "0": False}).get(category.lower())


def _as_bit(category: str) -> float:
    return float(category == "true")


def _digits(category: str) -> str | None:
    return str(int(category)) if category.removeprefix("-").isdecimal() else None


def _refuse_strays(source: Source, fields: dict[str, Field], strays: dict[Level, Expr]) -> None:
    if not strays:
        return
    examples = [
        q.minimum(q.case((stray, q.text(fields[level.column].raw))))
        for level, stray in strays.items()
    ]
    [found] = source.engine.fetch(q.select(examples, source.relation))
    for level, example in zip(strays, found, strict=True):
        if example is not None:
            wanted = "category" if level.kind is Kind.NOMINAL else level.kind
            raise InputError(
                f"{level.column!r} in {source.name} holds {example[:60]!r}, but the model needs a"
                f" {wanted} there. Correct it, or for a text file list it in --missing."
            )


def _categories(model: Model) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {level.column: set() for level in model.needed}
    for node in model.nodes:
        if node.branch:
            found[node.branch.column].update(node.branch.values)
    return found


def _spells_missing(field: Field, marks: Sequence[str]) -> Expr:
    words = map(q.lit, ["", *NOT_AVAILABLE, *(mark.upper() for mark in marks)])
    return exp.Upper(this=exp.Trim(this=q.text(field.raw))).isin(*words)


def _unless(value: Expr, marks: Sequence[Key]) -> Expr:
    """NULL where `value` is one of `marks`."""
    if len(marks) < 2:
        return exp.Nullif(this=value, expression=constant(marks[0])) if marks else value
    return q.case((value.isin(*map(constant, marks)), q.lit(None)), default=value)


def _numbers(marks: Sequence[str]) -> list[float]:
    return [found for found in map(as_number, marks) if found is not None]


def _is_text(field: Field) -> bool:
    return field.kind is not None and not (
        _is_boolean(field)
        or field.type.is_type(*exp.DataType.NUMERIC_TYPES, *exp.DataType.TEMPORAL_TYPES)
    )


def _is_boolean(field: Field) -> bool:
    return field.type.is_type(exp.DType.BOOLEAN)
