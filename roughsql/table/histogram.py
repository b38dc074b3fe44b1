"""Value-by-label counts of ordered columns, made finer only where a cut needs it.

A column starts as one span that covers its range. Splitting a span that has few rows gives its
single values; splitting a larger one gives a grid of narrower spans. So a column of any size needs
a few scans and a bounded number of fetched counts.
"""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.cut_grid import NARROWEST
from roughsql.table.decision_table import Attribute, DecisionTable, value
from roughsql.table.scans import group_columns


@dataclass(frozen=True)
class Resolution:
    exact: int
    """A span with at most this many rows splits into its values."""
    grid: int
    """A larger span splits into this many spans."""
    negligible: float = 0.0
    """A span with no more than this share of the rows is left whole, even beside a cut."""


@dataclass(slots=True)
class Span:
    """The rows of each label whose value lies in `low`..`high`, both of which occur."""

    low: float
    high: float
    counts: dict[int, int] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return sum(self.counts.values())


def whole_range(attribute: Attribute, rows: int) -> list[Span]:
    """Spans to split first. Their counts are only an upper bound."""
    finite = Span(attribute.low, attribute.high, {0: rows})
    beyond = [-math.inf, math.inf, *attribute.words.values()] if attribute.infinite else []
    return sorted([finite, *(Span(x, x) for x in beyond)], key=lambda span: span.low)


def split(
    table: DecisionTable, spans: Mapping[int, Sequence[Span]], resolution: Resolution
) -> dict[int, list[Span]]:
    """For each column, the spans that replace the given ones, in one scan."""
    numbers = {column: q.double(value(column)) for column in spans}
    keys = {
        column: _key(numbers[column], some, table.attributes[column], resolution)
        for column, some in spans.items()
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
    found: dict[int, dict[float, Span]] = {column: {} for column in spans}
    for column, key, label, rows, low, high in sorted(groups):
        span = found[column].get(key)
        if span is None:
            found[column][key] = Span(low, high, {label: rows})
        else:
            span.low, span.high = min(span.low, low), max(span.high, high)
            span.counts[label] = rows
    return {column: list(by_key.values()) for column, by_key in found.items()}


def merged(spans: Sequence[Span], gone: Sequence[Span], finer: Sequence[Span]) -> list[Span]:
    """`spans`, with those that were split replaced by their parts."""
    kept = list(spans)
    for span in gone:
        del kept[bisect_left(kept, span.low, key=lambda other: other.low)]
    return sorted([*kept, *finer], key=lambda span: span.low)


def _key(number: Expr, spans: Sequence[Span], of: Attribute, resolution: Resolution) -> Expr:
    """A number that names the finer span, and NULL outside `spans`."""
    keys = []
    for span in spans:
        low, high, width = q.lit(span.low), q.lit(span.high), span.high - span.low
        few = span.rows <= resolution.exact or (of.whole and width <= resolution.exact)
        if few or not NARROWEST < width < math.inf:
            key = number
        else:
            step = exp.Floor(this=(number - low) * q.lit(resolution.grid / width))
            key = q.smaller(low + step * q.lit(width / resolution.grid), high)
        if key is not number or (span.low, span.high) != (of.low, of.high) or of.infinite:
            key = q.case((exp.Between(this=number, low=low, high=high), key))
        keys.append(key)
    return q.bisect(number, [span.high for span in spans[:-1]], keys)
