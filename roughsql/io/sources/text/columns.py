"""Gives a source's columns of text their kinds and forms, or reads them as a model's were read."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from sqlglot import exp

from roughsql.errors import InputError, listed
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.io.sources.style import BLANKS, Form, Style
from roughsql.io.sources.text.census import Head, heads, settle
from roughsql.io.sources.text.field import TextField
from roughsql.io.sources.text.judgement import CellNote, Hints, Judgement
from roughsql.io.sources.text.kinds import judge, judge_as
from roughsql.io.sources.text.numbers import shown_mark

TEXT_OPTIONS = ("decimal", "date_format")
"""The options that apply to text wherever it comes from."""
CUSTOMS = {";": ",", ",": "."}
"""The decimal mark of those who use each separator."""
MOST_WARNINGS = 5


def judged(source: Source, declared: Mapping[str, Kind] | None = None) -> Source:
    """The source, with each column of text read as what all its cells look like.

    A column whose kind is `declared` has that kind, and its numbers are plain.
    """
    kinds = declared or {}
    texts = [
        found
        for field in source.fields
        if (found := _as_text(field, source))
        and kinds.get(field.name) not in (Kind.NOMINAL, Kind.NUMBER)
    ]
    hints = _hints(source, source.layout)

    def verdict(field: TextField, cells: set[str]) -> Judgement:
        return judge(cells - set(field.marks), _own(field, hints))

    columns = {}
    for field, head in zip(texts, heads(source.engine, source.relation, texts), strict=True):
        is_plain = hints.decimal != "," and not hints.date_format
        short_cut = head.plain_numbers() if is_plain else None
        columns[field] = head, short_cut or verdict(field, head.cells)
    verdicts = settle(source, columns, verdict)
    if hints.date_format and all(v.form.dates != (hints.date_format,) for v in verdicts.values()):
        raise InputError(
            f"No column of {source.name} has all its dates in the format {hints.date_format}."
        )
    _warn(source, verdicts)
    fields = {f.name: _field(f, verdicts[f], head, source) for f, (head, _) in columns.items()}
    every = (fields.get(field.name, field) for field in source.fields)
    return replace(
        source,
        fields=tuple(replace(f, kind=kinds[f.name]) if f.name in kinds else f for f in every),
        layout=source.layout if source.layout != Style() else Style(missing=("?",)),
    )


def read_as_trained(
    source: Source, trained: Mapping[TextField, tuple[Kind, Form]], style: Style
) -> list[TextField]:
    """Each field as the ordered kind that it had in training. A cell that isn't one is refused."""
    hints = _hints(source, style)

    def verdict(field: TextField, cells: set[str]) -> Judgement:
        kind, form = trained[field]
        return judge_as(kind, cells - set(field.marks), replace(_own(field, hints), trained=form))

    firsts = zip(trained, heads(source.engine, source.relation, list(trained)), strict=True)
    verdicts = settle(source, {f: (head, verdict(f, head.cells)) for f, head in firsts}, verdict)
    for field, found in verdicts.items():
        if found.doubt:
            raise InputError(_said(found.doubt, field, source))
        if found.strays:
            cell, form = found.strays[0], trained[field][1]
            place = field.place(cell) or ""
            raise InputError(
                f"{field.name!r} in {source.name} holds {cell[:60]!r}, but the model needs a"
                f" {found.kind} there{_as_in_training(form)}. Correct it{place and f' ({place})'},"
                " or for a text file list it in --missing."
            )
        if trained[field][1].unit == "%" and "DOUBLE" in field.types and not found.form.unit:
            source.engine.progress.warn(
                f"{source.name}: {field.name!r} had percent signs in training and has none here."
                " 0.9 is read as 0.9%, so write 90% as 90."
            )
    _warn(source, verdicts)
    return [replace(field, kind=v.kind, form=v.form) for field, v in verdicts.items()]


def has_decimal_points(source: Source, field: TextField, cells: set[str]) -> bool:
    """Whether roughsql takes the points in these numbers for decimal points, as a cast does."""
    found = judge(cells, _hints_for(source, field))
    return found.kind is Kind.NUMBER and found.form.decimal != "," and not found.doubt


def judged_field(source: Source, name: str) -> Field:
    """One column of rows to score, read by its own cells and the training table's habits."""
    field = source.field(name)
    text = _as_text(field, source)
    if text is None:
        return field
    [head], hints = heads(source.engine, source.relation, [text]), _hints_for(source, text)

    def verdict(field: TextField, cells: set[str]) -> Judgement:
        return judge(cells - set(field.marks), hints)

    verdicts = settle(source, {text: (head, verdict(text, head.cells))}, verdict)
    _warn(source, verdicts)
    return _field(text, verdicts[text], head, source)


def text_field(field: Field, source: Source) -> TextField:
    """A field of any type as one whose cells are text."""
    if isinstance(field, TextField):
        return field
    return TextField(
        field.name,
        field.raw,
        field.type,
        Kind.NOMINAL,
        has_strptime=source.engine.dialect.has_strptime,
    )


def _as_text(field: Field, source: Source) -> TextField | None:
    return text_field(field, source) if field.type.is_type(*exp.DataType.TEXT_TYPES) else None


def _hints(source: Source, style: Style) -> Hints:
    """`style` is the training table's, or the source's own."""
    reading, own = source.reading, source.layout
    if reading.decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes a point or a comma, not {reading.decimal!r}.")

    @cache
    def neighbours() -> str:
        loaded = [field for field in source.fields if isinstance(field, TextField)]
        if not loaded:  # The text in tables nearly always comes from programs that write points.
            return "."
        shown = zip(loaded, heads(source.engine, source.relation, loaded), strict=True)
        marks = set("".join(shown_mark(head.cells - set(f.marks)) for f, head in shown))
        return marks.pop() if len(marks) == 1 else ""

    custom = CUSTOMS.get(own.separator) or CUSTOMS.get(style.separator, "")
    given = reading.decimal or "", reading.date_format or ""
    return Hints(*given, custom, neighbours, as_first_format=not style.recorded)


def _hints_for(source: Source, field: TextField) -> Hints:
    """For a column that a model may or may not know."""
    style = source.trained or source.layout
    forms = {name.lower(): form for name, form in style.forms.items()}
    return _own(field, replace(_hints(source, style), trained=forms.get(field.name.lower())))


def _own(field: TextField, hints: Hints) -> Hints:
    """A number that a sheet or JSON holds as such is written with a point."""
    return replace(hints, decimal=".") if "DOUBLE" in field.types else hints


def _field(field: TextField, verdict: Judgement, head: Head, source: Source) -> Field:
    kind, form = verdict.kind, verdict.form
    doubt = _said(verdict.doubt, field, source) if verdict.doubt else None
    if verdict.rival:
        kind = Kind.NOMINAL
    if kind is Kind.NOMINAL:
        # A table that has NULL for a missing value means something else by a question mark.
        marks = () if field.loaded else BLANKS if head.has_null else (*BLANKS, "?")
        form = replace(form, missing=tuple(sorted(head.cells.intersection(marks))))
        # Only the column of a database can have a collation that takes "a" for "A".
        if source.reading.table is None and source.reading.query is None and not form.missing:
            form = replace(form, stored_as="text")
        if not (field.loaded or form.missing or form.signs or doubt):
            return Field(field.name, field.raw, field.type, kind, form=form)
    elif gaps := head.cells.intersection(field.marks) | ({""} if head.has_null else set()):
        form = replace(form, missing=tuple(sorted({*form.missing, *gaps})))
    is_plain = not (form.signs or form.unit or form.words or form.decimal == ",")
    if kind is Kind.NUMBER and field.loaded and is_plain and not any(form.missing):
        form = replace(form, stored_as="integer" if form.whole else "number")
    return replace(field, kind=kind, form=form, doubt=doubt, by_custom=verdict.by_custom)


def _warn(source: Source, verdicts: Mapping[TextField, Judgement]) -> None:
    notes = {}
    for field, verdict in verdicts.items():
        if verdict.rival and verdict.doubt:
            cell, text = verdict.doubt
            notes[field] = CellNote(cell, f"{text} Until then, that column is text.")
        elif verdict.note and (field.loaded or verdict.kind is not Kind.NOMINAL):
            notes[field] = verdict.note
    for field in list(notes)[:MOST_WARNINGS]:
        source.engine.progress.warn(_said(notes[field], field, source))
    if more := [field.name for field in notes][MOST_WARNINGS:]:
        source.engine.progress.warn(f"{source.name}: there are such cells in {listed(more)} too.")


def _said(note: CellNote, field: TextField, source: Source) -> str:
    text = note.text.format(cell=repr(note.cell[:60]), name=repr(field.name))
    return f"{field.place(note.cell) or source.name}: {text}"


def _as_in_training(form: Form) -> str:
    ways = [
        f"in {form.unit}" * bool(form.unit),
        "with a decimal comma" * (form.decimal == ","),
        " or ".join(f"in the format {day}" for day in form.dates),
    ]
    return "".join(f", {way}" for way in ways if way)
