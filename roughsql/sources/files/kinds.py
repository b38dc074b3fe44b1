"""Decides the kind of each text column from the shapes of all its cells."""

import re
from collections.abc import Iterable

from sqlglot import exp

from roughsql.errors import InputError, listed
from roughsql.queries import syntax as q
from roughsql.sources.fields import Field, Kind
from roughsql.sources.files.cells import Cells, cell, number
from roughsql.sources.files.census import Census, Tally, count_shapes, take_census
from roughsql.sources.files.dates import with_given_dates, with_local_dates
from roughsql.sources.files.field import REWRITTEN, TextField, without_symbol
from roughsql.sources.files.jsonl import with_json_type
from roughsql.sources.files.shapes import SYMBOLS, Shape

POINT = {Shape.POINT, Shape.GROUPED}
EITHER = {Shape.POINT_OR_GROUPS, Shape.COMMA_OR_GROUPS}
UNMARKED = {Shape.WHOLE, Shape.POWER, Shape.SPACED}
NUMBERS = POINT | EITHER | UNMARKED | {Shape.COMMA}
FITTING = {
    Kind.NUMBER: NUMBERS,
    Kind.DATE: {Shape.DATE},
    Kind.TIMESTAMP: {Shape.DATE, Shape.TIMESTAMP},
    Kind.TIME: {Shape.TIME},
}
"""The shapes that a column of each ordered kind may hold."""
STRAY_SHARE = 0.2
"""A column with up to this share of odd cells was probably meant to be ordered."""
MOST_WARNINGS = 5


def text_fields(cells: Cells, explain: bool) -> tuple[Field, ...]:
    """With `explain`, a column that looks ordered but is read as text gets a warning."""
    censuses = take_census(cells, _count_rows(cells))
    symbols = _symbols(censuses) if not cells.declared else {}
    if symbols:
        bare = {p: without_symbol(cell(p), symbol) for p, symbol in symbols.items()}
        censuses |= count_shapes(cells, bare)
    marks = _marks_shown(censuses.values())
    fields = {
        position: _field(cells, position, name, censuses[position], marks, symbols.get(position))
        for position, name in _fill_names(cells, censuses).items()
    }
    if cells.reading.date_format is not None:
        fields |= with_given_dates(fields, cells.reading.date_format, cells)
    for position, field in fields.items():
        dates = censuses[position].get(Shape.LOCAL_DATE)
        if (
            dates
            and not field.date_formats
            and not cells.declared
            and _mostly(dates, censuses[position])
        ):
            fields[position] = with_local_dates(field, position, dates.example, cells)
    if explain:
        _warn_of_text(cells, fields, censuses)
    if cells.json_types:
        return tuple(
            with_json_type(field, cells.json_types[p], cells) for p, field in fields.items()
        )
    return tuple(fields.values())


def _count_rows(cells: Cells) -> int:
    last = q.call("arg_max_null", cell(0), q.col("rowid"))
    [(rows, label)] = cells.engine.fetch(q.select([q.count(), last], cells.table))
    if not rows:
        raise InputError(f"{cells.name} has no rows.")
    if label and re.fullmatch(r"(?i)(grand )?totals?:?|sum:?", label):
        cells.warn(
            f"{cells.name}: the last row starts with {label!r}. If it sums the others, delete it."
        )
    return int(rows)


def _symbols(censuses: dict[int, Census]) -> dict[int, str]:
    """The currency or percent sign of each column of amounts."""
    return {
        position: next(sign for sign in census[Shape.AMOUNT].example if sign in SYMBOLS)
        for position, census in censuses.items()
        if Shape.AMOUNT in census and _mostly(census[Shape.AMOUNT], census)
    }


def _mostly(tally: Tally, census: Census) -> bool:
    others = (other for shape, other in census.items() if shape is not Shape.NOT_AVAILABLE)
    return 2 * tally.count > sum(other.count for other in others)


def _fill_names(cells: Cells, censuses: dict[int, Census]) -> dict[int, str]:
    """Each column's name. Trailing separators and a sheet's margins make no columns."""
    used = [p for p, name in enumerate(cells.names) if name or censuses[p]]
    if not used:
        raise InputError(f"{cells.name} has no values.")
    if not any(cells.names):
        return {p: f"c{p + 1}" for p in range(used[-1] + 1)}
    taken = set(cells.names)

    def spare(name: str) -> str:
        return spare(name + "_") if name in taken else name

    return {position: cells.names[position] or spare(f"c{position + 1}") for position in used}


def _marks_shown(censuses: Iterable[Census]) -> set[str]:
    """The decimal marks that the file's number columns show beyond doubt."""
    columns = [set(census) - {Shape.NOT_AVAILABLE} for census in censuses]
    return {mark for shapes in columns if shapes <= NUMBERS for mark in _marks(shapes)}


def _marks(shapes: set[Shape]) -> set[str]:
    return {mark for mark, signs in ((".", POINT), (",", {Shape.COMMA})) if shapes & signs}


def _field(
    cells: Cells, position: int, name: str, census: Census, marks: set[str], symbol: str | None
) -> TextField:
    shapes = set(census) - {Shape.NOT_AVAILABLE}
    kind = next((k for k, fitting in FITTING.items() if shapes and shapes <= fitting), Kind.NOMINAL)
    decimal = _decimal_mark(cells, position, census, marks, kind)
    if kind is Kind.NUMBER and _marks(shapes) - {decimal or "."}:
        kind = Kind.NOMINAL
    return TextField(
        name,
        cell(position),
        exp.DataType(this=exp.DType.TEXT),
        cells.declared.get(position, kind),
        shapes=frozenset(census),
        symbol=symbol,
        decimal=decimal,
        number=number(position) if position in cells.parsed and not (decimal or symbol) else None,
    )


def _decimal_mark(
    cells: Cells, position: int, census: Census, marks: set[str], kind: Kind
) -> str | None:
    """The column's decimal mark, or None if its numbers can be cast as they stand."""
    shapes = set(census)
    own = _marks(shapes)
    if cells.reading.decimal is not None:
        mark = cells.reading.decimal
    elif own or len(marks) == 1:
        mark = max(own or marks)
    elif Shape.COMMA_OR_GROUPS not in shapes or kind is not Kind.NUMBER:
        mark = "."
    else:
        example = census[Shape.COMMA_OR_GROUPS].example
        doubt = f"{cells.place(position, example)}: the comma in {example!r}"
        if cells.decimal is None or shapes >= EITHER:
            raise InputError(
                f"{doubt} may mark decimals or thousands. Pass --decimal , or --decimal . to say"
                " which mark decimals take."
            )
        mark = cells.decimal
        taken, other = ("decimals", ".") if mark == "," else ("thousands", ",")
        cells.warn(f"{doubt} is taken to mark {taken}. If it doesn't, pass --decimal {other}")
    return mark if shapes.intersection(REWRITTEN[mark]) else None


def _warn_of_text(cells: Cells, fields: dict[int, TextField], censuses: dict[int, Census]) -> None:
    """Say why columns that look ordered are read as text."""
    codes, strays = [], []
    for position, field in fields.items():
        census: Census = {
            s: t for s, t in censuses[position].items() if s is not Shape.NOT_AVAILABLE
        }
        if field.kind is not Kind.NOMINAL or position in cells.declared or not census:
            continue
        if Shape.CODE in census and set(census) <= NUMBERS | {Shape.CODE}:
            codes.append((field.name, census[Shape.CODE].example))
        elif stray := _stray(census):
            strays.append((position, field.name, *stray))
    for position, name, kind, example in strays[:MOST_WARNINGS]:
        cells.warn(
            f"{cells.place(position, example)}: {example[:60]!r} is not a {kind} like the rest of"
            f" {name!r}, so that column is read as text. Correct it, or list it in --missing."
        )
    if more := [name for _, name, _, _ in strays[MOST_WARNINGS:]]:
        cells.warn(f"{cells.name}: stray cells also make text of {listed(more)}.")
    if codes:
        cells.warn(
            f"{cells.name}: digits such as {codes[0][1][:60]} are read as codes, not amounts, in"
            f" {listed(name for name, _ in codes)}. For amounts, pass --numeric."
        )


def _stray(census: Census) -> tuple[Kind, str] | None:
    """The ordered kind of nearly all cells, and one of the others."""
    if set(census) <= NUMBERS:  # with both decimal marks
        marked = (shape for shape in census if _marks({shape}))
        return Kind.NUMBER, census[min(marked, key=lambda shape: census[shape].count)].example
    allowed = max(1, STRAY_SHARE * sum(tally.count for tally in census.values()))
    for kind, fitting in FITTING.items():
        odd = [tally for shape, tally in sorted(census.items()) if shape not in fitting]
        fit = sum(tally.count for shape, tally in census.items() if shape in fitting)
        if sum(tally.count for tally in odd) <= min(allowed, fit - 1):
            return kind, odd[-1].example
    return None
