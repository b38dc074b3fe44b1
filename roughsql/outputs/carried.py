"""Columns that roughsql only carries come out as they went in.

A typed output, such as Parquet, gives a file's column a type only if that type spells every cell
as the file did. So 12 and 12.50 are numbers, but 007, +49 and 1,2 stay text.
"""

import re
from collections.abc import Sequence

from sqlglot import exp

from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Relation
from roughsql.sources.fields import Field, Source
from roughsql.sources.text.census import aggregated, heads
from roughsql.sources.text.field import TextField, plain_number, unless_among
from roughsql.sources.text.shapes import DATE, NOT_AVAILABLE

CLOCK = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]*[1-9])?"
SHAPES = {
    "BIGINT": "-?[0-9]+",
    "DOUBLE": r"-?[0-9]+(\.0|\.[0-9]*[1-9])?(e[-+][0-9]+)?",
    "DATE": DATE,
    "TIMESTAMP": f"{DATE} {CLOCK}",
    "TIME": CLOCK,
}
NATIVE = {"BIGINT": {"BIGINT", "UBIGINT"}, "DOUBLE": {"BIGINT", "UBIGINT", "DOUBLE"}}
"""The type for a column of JSON or of a sheet, and the types that its cells may then have."""


def as_written(field: Field, as_read: bool = False) -> Expr:
    """The cell for delimited text. `as_read`, it is rewritten if it would read back otherwise."""
    if as_read and isinstance(field, TextField) and field.by_custom and not field.doubt:
        is_kept = field.raw.isin(*map(q.lit, ["", *field.form.words, *field.form.missing]))
        return q.case((is_kept, field.raw), default=plain_number(field.raw, field.form))
    if isinstance(field, TextField) and field.bare_missing:
        return q.call("COALESCE", field.raw, q.lit(field.bare_missing))
    return field.raw


def carried(
    source: Source, fields: Sequence[Field], relation: Relation | None = None
) -> list[Expr]:
    """Each cell for a typed output. `relation` stands in for the source's own."""
    rows = source.relation if relation is None else relation
    texts = [f for f in fields if isinstance(f, TextField) and f.loaded and f.types != {"VARCHAR"}]
    firsts = zip(texts, heads(source.engine, rows, texts), strict=True)
    guesses = {field.name: found for field, head in firsts if (found := _guess(field, head.cells))}
    tests = [[q.count(q.case((differs, 1)))] for _, differs in guesses.values()]
    changed = zip(guesses.items(), aggregated(source.engine, rows, tests), strict=True)
    typed = {name: value for (name, (value, _)), (count,) in changed if not count}
    return [typed.get(field.name, field.raw) for field in fields]


def _guess(field: TextField, cells: set[str]) -> tuple[Expr, Expr] | None:
    """The cell in the type that its first cells have, and a test for one that this would change."""
    marks = [*field.marks, *NOT_AVAILABLE, "NaN", "nan", "null", "n/a"]
    text, cells = unless_among(field.raw, marks), cells - set(marks)
    if field.types == {"TRUTH"}:
        return q.cast(text, exp.DType.BOOLEAN), q.lit(False)
    scale = len(min(cells, default="").partition(".")[2])
    shapes = (
        SHAPES | {f"DECIMAL(18, {scale})": rf"-?[0-9]+\.[0-9]{{{scale}}}"} if scale < 18 else SHAPES
    )
    fitting = (name for name, shape in shapes.items() if all(re.fullmatch(shape, c) for c in cells))
    native = (name for name, types in NATIVE.items() if field.types and field.types <= types)
    name = next(native, None) or (next(fitting, None) if cells else None)
    if name is None:
        return None
    value = exp.TryCast(this=text, to=exp.DataType.build(name, dialect="duckdb"))
    spelled = q.call("COALESCE", q.text(value), q.lit(""))
    if name == "DOUBLE" and field.types and field.types <= NATIVE[name]:
        return value, q.lit(False)
    with_point = [q.call("concat", text, q.lit(".0"))] * (name == "DOUBLE")
    return value, q.all_of([q.not_null(text), ~spelled.isin(text, *with_point)])
