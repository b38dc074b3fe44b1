"""How SQL reads a source's columns for a model, so that they compare as in training."""

import math
from collections.abc import Callable, Collection, Sequence

from sqlglot import exp

from roughsql.concepts.cell import TRUTHS, Cell, Key, numbers_of, spell_booleans, truth_of, unless
from roughsql.concepts.column import Column, ValueType
from roughsql.concepts.values import as_number
from roughsql.errors import InputError, listed
from roughsql.models.model import Model
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.sources.fields import Field, Kind, Source
from roughsql.sources.files.shapes import NOT_AVAILABLE
from roughsql.table.profile import is_integer


def source_cells(model: Model, source: Source) -> dict[str, Cell]:
    """Cells for a source whose types are known. What can't be read as in training is refused."""
    fields = _needed_fields(model, source)
    categories, marks = model.categories, model.missing_marks
    cells, strays = {}, {}
    for column in model.needed:
        field = fields[column.name]
        if field.kind is None or not _comparable(field, column):
            cells[column.name] = Cell(q.double(q.lit(None)), lambda category: None)
            strays[column] = q.not_null(field.raw)
        elif column.kind is Kind.NOMINAL:
            cells[column.name] = _category_cell(field, column, categories[column.name], marks)
        else:
            value = field.read(column.kind)
            declared = numbers_of(marks) if column.kind is Kind.NUMBER else []
            cells[column.name] = Cell(unless(value, declared))
            if _is_text(field):
                strays[column] = q.all_of([q.is_null(value), ~_spells_missing(field, marks)])
    _refuse_strays(source, fields, strays)
    return cells


def _needed_fields(model: Model, source: Source) -> dict[str, Field]:
    """The fields by the model's names. A name may differ in case, where that leaves no doubt."""
    exact = {field.name: field for field in source.fields}
    names = [column.name for column in model.needed]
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


def _comparable(field: Field, column: Column) -> bool:
    if Kind.NOMINAL in (column.kind, field.kind) or _is_text(field):
        return column.kind in (Kind.NOMINAL, Kind.NUMBER) or not _is_boolean(field)
    return field.kind is column.kind or {field.kind, column.kind} == {Kind.DATE, Kind.TIMESTAMP}


def _category_cell(
    field: Field, column: Column, categories: Collection[str], marks: Sequence[str]
) -> Cell:
    """Where a type differs from the training's, the categories are converted to meet it."""
    words = unless(field.read(Kind.NOMINAL), marks)
    if _is_boolean(field):
        return Cell(field.raw, _one_each(truth_of, categories))
    if _is_text(field) and column.type is ValueType.BOOLEAN:
        spellings = TRUTHS | {"1": True, "0": False}
        truths = ((q.lit(w), q.lit(str(truth).lower())) for w, truth in spellings.items())
        return Cell(q.switch(exp.Lower(this=words), truths, words))
    if _is_text(field) and spell_booleans(categories):
        return Cell(exp.Lower(this=words), str.lower)
    if _is_text(field) and column.type is ValueType.NUMBER:
        # A word is an unseen category here. NaN stands for it, since that is in no branch.
        unseen = q.case((~_spells_missing(field, marks), q.lit(math.nan)))
        amount = unless(field.read(Kind.NUMBER), numbers_of(marks))
        return Cell(
            q.call("COALESCE", amount, q.case((q.is_null(field.read(Kind.NUMBER)), unseen))),
            as_number,
        )
    if field.kind is not Kind.NUMBER or _is_text(field):
        return Cell(words)
    if column.type is ValueType.TEXT and is_integer(field):  # They may be too long for a DOUBLE.
        return Cell(words, _one_each(_digits, categories))
    key = _as_bit if column.type is ValueType.BOOLEAN else as_number
    return Cell(unless(field.read(Kind.NUMBER), numbers_of(marks)), _one_each(key, categories))


def _one_each(
    convert: Callable[[str], Key | None], categories: Collection[str]
) -> Callable[[str], Key | None]:
    """`convert`, but of categories that become equal, such as 1 and 01, the shortest wins."""
    longest_first = sorted(categories, key=lambda category: (len(category), category), reverse=True)
    owners = {convert(category): category for category in longest_first}
    return {category: key for key, category in owners.items()}.get


def _as_bit(category: str) -> float:
    return float(category == "true")


def _digits(category: str) -> str | None:
    return str(int(category)) if category.removeprefix("-").isdecimal() else None


def _refuse_strays(source: Source, fields: dict[str, Field], strays: dict[Column, Expr]) -> None:
    if not strays:
        return
    examples = [
        q.minimum(q.case((stray, q.text(fields[column.name].raw))))
        for column, stray in strays.items()
    ]
    [found] = source.engine.fetch(q.select(examples, source.relation))
    for column, example in zip(strays, found, strict=True):
        if example is not None:
            wanted = "category" if column.kind is Kind.NOMINAL else column.kind
            raise InputError(
                f"{column.name!r} in {source.name} holds {example[:60]!r}, but the model needs a"
                f" {wanted} there. Correct it, or for a text file list it in --missing."
            )


def _spells_missing(field: Field, marks: Sequence[str]) -> Expr:
    words = map(q.lit, ["", *NOT_AVAILABLE, *(mark.upper() for mark in marks)])
    return exp.Upper(this=exp.Trim(this=q.text(field.raw))).isin(*words)


def _is_text(field: Field) -> bool:
    return field.kind is not None and not (
        _is_boolean(field)
        or field.type.is_type(*exp.DataType.NUMERIC_TYPES, *exp.DataType.TEMPORAL_TYPES)
    )


def _is_boolean(field: Field) -> bool:
    return field.type.is_type(exp.DType.BOOLEAN)
