"""Columns that roughsql only carries come out as they went in.

A typed output, such as Parquet, gives a file's column a type only if that type spells every cell
as the file did, and means the same. So 12 and 12.50 are numbers, but 007, +49 and 1,2 stay text,
and so does 7.500 where the point may mark thousands.
"""

import re
from collections.abc import Sequence

from sqlglot import exp

from roughsql.io.sources.fields import Field, Source
from roughsql.io.sources.text.census import aggregated, heads
from roughsql.io.sources.text.columns import has_decimal_points
from roughsql.io.sources.text.field import TextField, plain_number
from roughsql.io.sources.text.shapes import DATE, NOT_AVAILABLE
from roughsql.sql import syntax as q
from roughsql.sql.lookup import unless
from roughsql.sql.syntax import Expr, Relation

CLOCK = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]*[1-9])?"
SHAPES = {
    "BIGINT": "-?[0-9]+",
    "DOUBLE": r"-?[0-9]+(\.0|\.[0-9]*[1-9])?(e[-+][0-9]+)?",
    "DATE": DATE,
    "TIMESTAMP": f"{DATE} {CLOCK}",
    "TIME": CLOCK,
}
DECIMAL_DIGITS = 18
"""So many fit a 64-bit integer, which every reader of Parquet takes."""
GAPS = (*NOT_AVAILABLE, "NaN", "nan", "null", "n/a")
"""In a column that gets a type, these become its missing value."""


def as_written(field: Field, as_read: bool = False) -> Expr:
    """The cell for delimited text. `as_read`, it is rewritten if it would read back otherwise."""
    if as_read and isinstance(field, TextField) and field.by_custom and not field.doubt:
        is_kept = field.raw.isin(*map(q.lit, ["", *field.form.words, *field.form.missing]))
        return q.case((is_kept, field.raw), default=plain_number(field.raw, field.form))
    if isinstance(field, TextField) and field.null_mark:
        return q.call("COALESCE", field.raw, q.lit(field.null_mark))
    return field.raw


def carried(
    source: Source, fields: Sequence[Field], relation: Relation | None, has_decimals: bool = True
) -> list[Expr]:
    """Each cell for a typed output. `relation` stands in for the source's own.

    Unless the output `has_decimals` that keep their last zero, 12.50 stays text.
    """
    rows = source.relation if relation is None else relation
    texts = [f for f in fields if isinstance(f, TextField) and not f.holds_text]
    guesses = {}
    for field, head in zip(texts, heads(source.engine, rows, texts), strict=True):
        marks = [*field.marks, *GAPS]
        cells = head.cells - set(marks)
        name = _type_name(field, cells, has_decimals)
        has_points = name and name.startswith(("DOUBLE", "DECIMAL"))
        if name and (not has_points or has_decimal_points(source, field, cells)):
            guesses[field.name] = _typed(unless(field.raw, marks), name, field)
    tests = [[q.count(q.case((differs, 1)))] for _, differs in guesses.values()]
    changed = zip(guesses.items(), aggregated(source.engine, rows, tests), strict=True)
    typed = {name: value for (name, (value, _)), (count,) in changed if not count}
    return [typed.get(field.name, field.raw) for field in fields]


def _type_name(field: TextField, cells: set[str], has_decimals: bool) -> str | None:
    """The type that the file gives the column, or else the one that its first cells have."""
    if field.native_type or not cells:
        return field.native_type
    shapes, scale = dict(SHAPES), len(min(cells).partition(".")[2])
    if has_decimals and scale < DECIMAL_DIGITS:
        shapes[f"DECIMAL({DECIMAL_DIGITS}, {scale})"] = rf"-?[0-9]+\.[0-9]{{{scale}}}"
    fitting = (name for name, shape in shapes.items() if all(re.fullmatch(shape, c) for c in cells))
    return next(fitting, None)


def _typed(text: Expr, type_name: str, field: TextField) -> tuple[Expr, Expr]:
    """The cell in a type, and a test for a cell that this would change."""
    value = exp.TryCast(this=text, to=exp.DataType.build(type_name, dialect="duckdb"))
    spellings = [text, q.call("concat", text, q.lit(".0"))][: 1 + (type_name == "DOUBLE")]
    is_kept = q.call("COALESCE", q.text(value), q.lit("")).isin(*spellings)
    if field.native_type:  # 1.10 is the file's own 1.1, but a DOUBLE would round a long key.
        is_long = [q.matches(text, "^-?[0-9]{16,}$")] * (type_name == "DOUBLE")
        return value, q.all_of([q.not_null(text), q.any_of([q.is_null(value), *is_long])])
    return value, q.all_of([q.not_null(text), ~is_kept])
