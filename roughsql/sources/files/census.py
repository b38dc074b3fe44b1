"""Counts the cells of each shape in each column."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from sqlglot import exp

from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.sources.files.cells import Cells, cell
from roughsql.sources.files.field import matches, try_cast
from roughsql.sources.files.shapes import NOT_AVAILABLE, PATTERNS, Shape

FIRST_ROWS = 2048
BATCH = 50
"""Columns checked by one statement. Planning time grows faster than a statement's width."""
CALENDAR = {
    Shape.DATE: exp.DType.DATE,
    Shape.TIMESTAMP: exp.DType.TIMESTAMPTZ,
    Shape.TIME: exp.DType.TIME,
}
"""A cell has one of these shapes only if it also casts, since 2024-02-30 is no date."""


@dataclass(frozen=True)
class Tally:
    """The cells of one shape in one column."""

    count: int
    example: str


Census = dict[Shape, Tally]


def take_census(cells: Cells, rows: int) -> dict[int, Census]:
    """Each column's census, by position.

    Telling a cell's shape takes several patterns, and checking it takes one. So the first rows
    stand for a column that is mostly words, or whose other cells prove to add no shape.
    """
    censuses = count_shapes(cells, {p: cell(p) for p in range(len(cells.names))}, FIRST_ROWS)
    open_ = [position for position, census in censuses.items() if not _is_words(census)]
    if rows <= FIRST_ROWS or not open_:
        return censuses
    news = [q.maximum(_is_new(cell(position), censuses[position])) for position in open_]
    batches = (news[start : start + BATCH] for start in range(0, len(news), BATCH))
    found = [
        new for batch in batches for new in cells.engine.fetch(q.select(batch, cells.table))[0]
    ]
    unsettled = {
        position: cell(position)
        for position, is_new in zip(open_, found, strict=True)
        if is_new or Shape.WORD in censuses[position]
    }
    return censuses | count_shapes(cells, unsettled) if unsettled else censuses


def count_shapes(
    cells: Cells, texts: Mapping[int, Expr], limit: int | None = None
) -> dict[int, Census]:
    """One scan, in a statement that hardly grows with the table's width."""
    items = [q.named(text, cell(position).name) for position, text in texts.items()]
    columns = cells.engine.sql(q.select(items, cells.table, limit=limit))
    long = exp.Var(this=f"(UNPIVOT ({columns}) ON COLUMNS(*) INTO NAME name VALUE value)")
    value = q.col("value")
    keys, tally = [q.col("name"), _shape(value)], [q.count(), q.minimum(value)]
    censuses: dict[int, Census] = {position: {} for position in texts}
    for name, shape, *found in cells.engine.fetch(q.grouped(keys, tally, exp.Table(this=long))):
        censuses[int(name.rpartition("_")[2])][Shape(shape)] = Tally(*found)
    return censuses


def _is_words(census: Census) -> bool:
    words = census[Shape.WORD].count if Shape.WORD in census else 0
    return words * 2 > max(FIRST_ROWS // 20, sum(tally.count for tally in census.values()))


def _is_new(value: Expr, known: Collection[Shape]) -> Expr:
    """Whether a cell has none of the `known` shapes."""
    plain = [shape for shape in PATTERNS if shape in known and shape not in CALENDAR]
    tests = [q.is_null(value)]
    if Shape.WHOLE in known and len(plain) == 1:
        tests.append(q.all_of([q.call("strlen", value).eq(1), value.between("0", "9")]))
    if plain:
        tests.append(matches(value, *plain))
    tests += [_has(value, shape) for shape in (*CALENDAR, Shape.NOT_AVAILABLE) if shape in known]
    return q.case(*((test, 0) for test in tests), default=1)


def _shape(value: Expr) -> Expr:
    shapes = (*PATTERNS, Shape.NOT_AVAILABLE)
    return q.case(*((_has(value, s), int(s)) for s in shapes), default=int(Shape.WORD))


def _has(value: Expr, shape: Shape) -> Expr:
    if shape is Shape.NOT_AVAILABLE:
        return q.call("upper", value).isin(*map(q.lit, NOT_AVAILABLE))
    if shape in CALENDAR:
        return q.all_of([matches(value, shape), q.not_null(try_cast(value, CALENDAR[shape]))])
    return matches(value, shape)
