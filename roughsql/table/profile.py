"""Measures each column: its range, its missing values and, where it matters, its distinct count."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sqlglot import exp

from roughsql.engines.base import Engine
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Relation
from roughsql.sources.fields import Field, Kind
from roughsql.table.decision_table import Attribute, value_name
from roughsql.table.scans import aggregate_columns, group_columns


def cell(field: Field, kind: Kind) -> Expr:
    """`field.read(kind)`, except that integers stay integers, which engines handle faster."""
    return field.raw if kind is Kind.NUMBER and is_integer(field) else field.read(kind)


def is_integer(field: Field) -> bool:
    return field.type.is_type(*exp.DataType.INTEGER_TYPES)


def measure(
    engine: Engine, relation: Relation, rows: int, fields: Sequence[tuple[Field, Kind]]
) -> list[Attribute]:
    """One attribute for each field. A column with no value at all gets `distinct` 0."""
    cells = [q.named(cell(*pair), value_name(place)) for place, pair in enumerate(fields)]
    summaries = [_summary(q.col(value_name(place)), *pair) for place, pair in enumerate(fields)]
    found = aggregate_columns(engine, q.subquery(q.select(cells, relation)), summaries)
    attributes = []
    for (field, kind), (present, *rest) in zip(fields, found, strict=True):
        attribute = Attribute(field.name, kind, present < rows, distinct=None if present else 0)
        if present and kind is not Kind.NOMINAL:
            low, high, *fraction = map(float, rest)
            attribute = replace(
                attribute,
                low=low,
                high=high,
                whole=not any(fraction),
                distinct=1 if low == high else None,
            )
            if math.isinf(low) or math.isinf(high):
                attribute = _finite_range(engine, relation, attribute, field.read(kind))
        attributes.append(attribute)
    return attributes


def count_distinct(
    engine: Engine, relation: Relation, rows: int, cells: Mapping[int, Expr]
) -> dict[int, int]:
    counted = group_columns(engine, relation, rows, cells, count_only=True)
    return dict.fromkeys(cells, 0) | dict(counted)


def _summary(value: Expr, field: Field, kind: Kind) -> list[Expr]:
    if kind is Kind.NOMINAL:
        return [q.count(value)]
    summary = [q.count(value), q.minimum(value), q.maximum(value)]
    if not is_integer(field):
        summary.append(
            q.maximum(q.case((value.eq(exp.Floor(this=value)), 0), (q.not_null(value), 1)))
        )
    return summary


def _finite_range(engine: Engine, relation: Relation, of: Attribute, value: Expr) -> Attribute:
    finite = exp.Abs(this=value) < q.lit(math.inf)
    [(low, high)] = engine.fetch(
        q.select([q.minimum(value), q.maximum(value)], relation, where=finite)
    )
    return replace(of, low=low or 0.0, high=high or 0.0, infinite=True, whole=False)
