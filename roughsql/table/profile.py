"""Measures each column: its range, its missing values and, where it matters, its distinct count."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from roughsql.io.sources.fields import Field, Kind
from roughsql.io.sources.style import WORD_STEP
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine, Row
from roughsql.sql.syntax import Expr, Relation
from roughsql.table.decision_table import Attribute, value
from roughsql.table.scans import aggregate_columns, group_columns


def cell(field: Field, kind: Kind) -> Expr:
    """`field.read(kind)`, except that integers stay integers, which engines handle faster."""
    return field.raw if kind is Kind.NUMBER and is_integer(field) else field.read(kind)


def is_integer(field: Field) -> bool:
    return field.type.is_type(*exp.DataType.INTEGER_TYPES)


def measure(
    engine: Engine, relation: Relation, rows: int, attributes: Sequence[Attribute]
) -> list[Attribute]:
    """The attributes, with what about `rows` rows show. Attribute i is the column `value(i)`.

    A column with no value at all gets `distinct` 0.
    """
    summaries = [summary(column, attribute) for column, attribute in enumerate(attributes)]
    [(records,), *found] = aggregate_columns(engine, relation, [[q.count()], *summaries])
    measured = [_measured(*pair, records) for pair in zip(attributes, found, strict=True)]
    beyond = {
        column: q.case((exp.Abs(this=value(column)) < q.lit(_limit(a)), value(column)))
        for column, a in enumerate(measured)
        if a.infinite
    }
    ranges = aggregate_columns(
        engine, relation, [[q.minimum(x), q.maximum(x)] for x in beyond.values()]
    )
    for column, (low, high) in zip(beyond, ranges, strict=True):
        measured[column] = replace(measured[column], low=low or 0.0, high=high or 0.0)
    texts = {
        c: value(c) for c, a in enumerate(measured) if a.kind is Kind.NOMINAL and a.distinct != 0
    }
    for column, distinct in count_distinct(engine, relation, rows, texts).items():
        measured[column] = replace(measured[column], distinct=distinct)
    return measured


def count_distinct(
    engine: Engine, relation: Relation, rows: int, cells: Mapping[int, Expr]
) -> dict[int, int]:
    counted = group_columns(engine, relation, rows, cells, count_only=True)
    return dict.fromkeys(cells, 0) | dict(counted)


def summary(column: int, attribute: Attribute) -> list[Expr]:
    """The count of values and, if they are ordered, the least, the greatest and any fraction."""
    x = value(column)
    if attribute.kind is Kind.NOMINAL:
        return [q.count(x)]
    fraction = [] if attribute.integer else [q.minimum(q.case((x.neq(exp.Floor(this=x)), x)))]
    return [q.count(x), q.minimum(x), q.maximum(x), *fraction]


def _measured(attribute: Attribute, found: Row, records: int) -> Attribute:
    present, *ordered = found
    counted = replace(attribute, missing=present < records, distinct=None if present else 0)
    if not (present and ordered):
        return counted
    low, high = map(float, ordered[:2])
    infinite = max(-low, high) >= _limit(attribute)
    return replace(
        counted,
        low=low,
        high=high,
        infinite=infinite,
        whole=not infinite and not any(ordered[2:]),
        distinct=1 if low == high else None,
    )


def _limit(attribute: Attribute) -> float:
    """The size from which a value is no measurement."""
    return WORD_STEP if attribute.words else math.inf
