"""Finds a model's columns in new rows, and refuses those that can't be read as in training."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from roughsql.errors import InputError, listed
from roughsql.io.sources.fields import Field, Kind, Source, try_cast
from roughsql.io.sources.style import Style
from roughsql.io.sources.text.census import aggregated
from roughsql.io.sources.text.columns import read_as_trained, text_field
from roughsql.io.sources.text.field import TextField
from roughsql.models.model import Model
from roughsql.sql import syntax as q
from roughsql.table.concepts.cell import Cell, read_cell
from roughsql.table.concepts.column import Column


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
        elif (
            column.kind is not Kind.NOMINAL and field.is_text and type(field) in (Field, TextField)
        ):
            texts[replace(text_field(field, source), marks=tuple(marks))] = column
        else:
            if column.kind is Kind.NOMINAL and isinstance(field, TextField):
                field = _as_codes(field, categories, model.style)
            cells[column.name] = read_cell(field, column, categories, marks)
    _refuse_values(source, misfits)
    trained = {field: (column.kind, column.form) for field, column in texts.items()}
    for text, column in zip(
        read_as_trained(source, trained, model.style), texts.values(), strict=True
    ):
        cells[column.name] = read_cell(text, column, (), text.marks)
    return {column.name: cells[column.name] for column in columns}


def _marks(
    model: Model, column: Column, categories: Collection[str], field: Field, source: Source
) -> list[str]:
    """The texts that are missing in a column: the training's, and any that the user adds."""
    is_loaded = getattr(field, "loaded", False)
    given = [] if source.reading.missing is None else list(source.layout.missing)
    if model.style.recorded:
        return [*column.missing(model.missing_marks, categories), *given]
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
    if Kind.NOMINAL in (column.kind, field.kind) or field.is_text:
        return column.kind in (Kind.NOMINAL, Kind.NUMBER) or not field.type.is_type(
            exp.DType.BOOLEAN
        )
    return field.kind is column.kind or {field.kind, column.kind} == {Kind.DATE, Kind.TIMESTAMP}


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
