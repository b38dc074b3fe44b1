"""How SQL reads a source's columns for a model, so that they compare as in training."""

import math
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from roughsql.errors import InputError, listed
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.io.sources.style import Style
from roughsql.io.sources.text.census import aggregated
from roughsql.io.sources.text.columns import read_as_trained, text_field
from roughsql.io.sources.text.field import TextField, try_cast
from roughsql.io.sources.text.shapes import NOT_AVAILABLE
from roughsql.models.model import Model
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import (
    Cell,
    Key,
    as_trained_truths,
    as_true_or_false,
    cut_of,
    missing_in,
    numbers_of,
    spell_booleans,
    truth_of,
    unless,
)
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.concepts.values import as_number
from roughsql.table.profile import is_integer


def source_cells(model: Model, source: Source) -> dict[str, Cell]:
    """Cells for a source whose types are known. What can't be read as in training is refused."""
    return cells_of(model, source, {x: model.categories[x.name] for x in model.needed})


def cells_of(
    model: Model, source: Source, columns: Mapping[Column, Collection[str]]
) -> dict[str, Cell]:
    """Cells for some columns of the training table, each given with its categories."""
    fields = _needed_fields([column.name for column in columns], source)
    cells, texts, misfits = {}, {}, []
    for column, categories in columns.items():
        field = fields[column.name]
        marks = _marks(model, column, categories, field, source)
        if field.kind is None or not _comparable(field, column):
            cells[column.name] = Cell(q.double(q.lit(None)), lambda category: None)
            misfits.append((column, field))
        elif column.kind is Kind.NOMINAL:
            if isinstance(field, TextField):
                field = _as_codes(field, categories, model.style)
            cells[column.name] = _category_cell(field, column, categories, marks)
        elif _is_text(field) and type(field) in (Field, TextField):
            texts[replace(text_field(field, source), marks=tuple(marks))] = column
        else:
            cells[column.name] = _ordered_cell(field, column, marks)
    _refuse_values(source, misfits)
    trained = {field: (column.kind, column.form) for field, column in texts.items()}
    for text, column in zip(
        read_as_trained(source, trained, model.style), texts.values(), strict=True
    ):
        cells[column.name] = _ordered_cell(text, column, text.marks)
    return {column.name: cells[column.name] for column in columns}


def _marks(
    model: Model, column: Column, categories: Collection[str], field: Field, source: Source
) -> list[str]:
    """The texts that are missing in a column: the training's, and any that the user adds."""
    is_loaded = getattr(field, "loaded", False)
    given = [] if source.reading.missing is None else list(source.layout.missing)
    if model.style.recorded:
        return [*missing_in(column, model.missing_marks, categories), *given]
    usual = ["", "?"] if is_loaded and "missing" not in model.options else [""] * is_loaded
    return [*model.missing_marks, *(mark for mark in usual if mark not in categories), *given]


def _as_codes(field: TextField, categories: Collection[str], style: Style) -> Field:
    """A column of text that is to match categories. The model's own marks say what is missing.

    The numbers of a sheet or of JSON match as those of a table do: 1234 is the code 01234. A file's
    accents match whether they are letters of their own, as on macOS, or not.
    """
    field, words = replace(field, marks=()), "".join(categories)
    if not style.recorded:
        return field
    if field.native_type in ("BIGINT", "DOUBLE") and field.kind is Kind.NOMINAL:
        type_ = exp.DataType.build(field.native_type)
        return Field(field.name, try_cast(field.raw, type_.this), type_, Kind.NUMBER)
    if field.loaded and not words.isascii() and unicodedata.is_normalized("NFC", words):
        return replace(field, raw=q.call("nfc_normalize", field.raw))
    return field


def _ordered_cell(field: Field, column: Column, marks: Sequence[str]) -> Cell:
    declared = numbers_of(marks) if column.kind is Kind.NUMBER else []
    return Cell(unless(field.read(column.kind), declared), cut=cut_of(column.form))


def _needed_fields(names: Sequence[str], source: Source) -> dict[str, Field]:
    """The fields by the model's names. A name may differ in case, where that leaves no doubt."""
    exact = {field.name: field for field in source.fields}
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
        own = {word: bool(truth) for truth, word in enumerate(column.form.truths)}
        return Cell(field.raw, _one_each(own.get if own else truth_of, categories))
    if _is_text(field) and (column.type is ValueType.BOOLEAN or spell_booleans(categories)):
        return Cell(as_true_or_false(words), str.lower)
    if _is_text(field) and column.type is ValueType.NUMBER:
        # A word is an unseen category here. NaN stands for it, since that is in no branch.
        unseen = q.case((~_spells_missing(field, marks), q.lit(math.nan)))
        amount = unless(field.read(Kind.NUMBER), numbers_of(marks))
        return Cell(
            q.call("COALESCE", amount, q.case((q.is_null(field.read(Kind.NUMBER)), unseen))),
            as_number,
        )
    if field.kind is not Kind.NUMBER or _is_text(field):
        return Cell(as_trained_truths(words, column.form))
    amount = unless(field.read(Kind.NUMBER), numbers_of(marks))
    if column.type is ValueType.BOOLEAN or spell_booleans(categories):
        return Cell(amount, lambda category: float(category.lower() == "true"))
    if column.form.truths:
        return Cell(amount, {word: float(bit) for bit, word in enumerate(column.form.truths)}.get)
    if column.type is ValueType.TEXT and is_integer(field):  # They may be too long for a DOUBLE.
        return Cell(words, _one_each(_digits, categories))
    return Cell(amount, _one_each(as_number, categories))


def _one_each(
    convert: Callable[[str], Key | None], categories: Collection[str]
) -> Callable[[str], Key | None]:
    """`convert`, but of categories that become equal, such as 1 and 01, the shortest wins."""
    longest_first = sorted(categories, key=lambda category: (len(category), category), reverse=True)
    owners = {convert(category): category for category in longest_first}
    return {category: key for key, category in owners.items()}.get


def _digits(category: str) -> str | None:
    return str(int(category)) if category.removeprefix("-").isdecimal() else None


def _refuse_values(source: Source, misfits: Sequence[tuple[Column, Field]]) -> None:
    """A column whose type can't be compared with the training's may only be empty."""
    examples = [[q.minimum(q.text(field.raw))] for _, field in misfits]
    found = aggregated(source.engine, source.relation, examples)
    for (column, _), (example,) in zip(misfits, found, strict=True):
        if example is not None:
            wanted = "category" if column.kind is Kind.NOMINAL else column.kind
            raise InputError(
                f"{column.name!r} in {source.name} holds {example[:60]!r}, but the model needs a"
                f" {wanted} there."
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
