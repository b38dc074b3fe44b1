"""Value-by-label counts of ordered columns, made finer only where a cut needs it.

A column starts as one cell that spans its range. Splitting a cell that has few rows gives its
single values; splitting a larger one gives a grid of narrower cells. So a column of any size needs
a few scans and a bounded number of fetched counts.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.table.decision_table import Attribute, DecisionTable, value
from roughsql.table.scans import group_columns


@dataclass(frozen=True)
class Resolution:
    exact: int
    """A cell with at most this many rows splits into its values."""
    grid: int
    """A larger cell splits into this many cells."""
    negligible: float = 0.0
    """A cell with no more than this share of the rows is left whole, even beside a cut."""


@dataclass(slots=True)
class Cell:
    """The rows of each label whose value lies in `low`..`high`, both of which occur."""

    low: float
    high: float
    counts: dict[int, int] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return sum(self.counts.values())


def whole_range(attribute: Attribute, rows: int) -> list[Cell]:
    """Cells to split first. Their counts are only an upper bound."""
    finite = Cell(attribute.low, attribute.high, {0: rows})
    beyond = [-math.inf, math.inf, *attribute.words.values()] if attribute.infinite else []
    return sorted([finite, *(Cell(x, x) for x in beyond)], key=lambda cell: cell.low)


def split(
    table: DecisionTable, cells: Mapping[int, Sequence[Cell]], resolution: Resolution
) -> dict[int, list[Cell]]:
    """For each column, the cells that replace the given ones, in one scan."""
    numbers = {column: q.double(value(column)) for column in cells}
    keys = {
        column: _key(numbers[column], some, table.attributes[column], resolution)
        for column, some in cells.items()
    }
    number = q.col("k" if keys == numbers else "x")
    groups = group_columns(
        table.engine,
        table.relation,
        table.rows,
        keys,
        by=["y"],
        values=None if keys == numbers else numbers,
        aggregates=[q.total(q.col("w")), q.minimum(number), q.maximum(number)],
    )
    found: dict[int, dict[float, Cell]] = {column: {} for column in cells}
    for column, key, label, rows, low, high in sorted(groups):
        cell = found[column].get(key)
        if cell is None:
            found[column][key] = Cell(low, high, {label: rows})
        else:
            cell.low, cell.high = min(cell.low, low), max(cell.high, high)
            cell.counts[label] = rows
    return {column: list(by_key.values()) for column, by_key in found.items()}


def merged(cells: Sequence[Cell], gone: Sequence[Cell], finer: Sequence[Cell]) -> list[Cell]:
    """`cells`, with those that were split replaced by their parts."""
    kept = list(cells)
    for cell in gone:
        del kept[bisect_left(kept, cell.low, key=lambda other: other.low)]
    return sorted([*kept, *finer], key=lambda cell: cell.low)


def _key(number: Expr, cells: Sequence[Cell], of: Attribute, resolution: Resolution) -> Expr:
    """A number that names the finer cell, and NULL outside `cells`."""
    keys = []
    for cell in cells:
        low, high, span = q.lit(cell.low), q.lit(cell.high), cell.high - cell.low
        few = cell.rows <= resolution.exact or (of.whole and span <= resolution.exact)
        if few or not 1e-290 < span < math.inf:
            key = number
        else:
            step = exp.Floor(this=(number - low) * q.lit(resolution.grid / span))
            key = q.smaller(low + step * q.lit(span / resolution.grid), high)
        if key is not number or (cell.low, cell.high) != (of.low, of.high) or of.infinite:
            key = q.case((exp.Between(this=number, low=low, high=high), key))
        keys.append(key)
    return q.bisect(number, [cell.high for cell in cells[:-1]], keys)
