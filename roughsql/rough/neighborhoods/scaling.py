"""From a decision table to a space. SQL scales the columns and merges equal rows."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.rough.neighborhoods.space import Space
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.coded import dictionaries
from roughsql.table.codings import coded_select
from roughsql.table.decision_table import Attribute, DecisionTable, value, value_name

MISSING, MINUS_INFINITY, INFINITY, FIRST_CATEGORY = -2.0, -3.0, -4.0, 3.0
"""Coordinates that lie at least 1 from each other, and from any held-out number (-1..2)."""


def distinct_points(table: DecisionTable, others: Sequence[str] = ()) -> Query:
    """As `scaled`, with equal rows merged."""
    keys = q.cols([*map(value_name, table.columns), "y", *others])
    return q.grouped(keys, [q.named(q.total(q.col("w")), "w")], scaled(table, others))


def fetch_points(table: DecisionTable, points: Query) -> pa.Table:
    rows = table.engine.fetch_arrow(points)
    if not table.engine.is_local:
        table.engine.progress.warn(
            f"Distances are computed outside the warehouse, so {len(rows):,} distinct rows of"
            f" {len(table.columns) + 1} columns were fetched from it."
        )
    return rows


def scaled(table: DecisionTable, others: Sequence[str] = ()) -> Query:
    """(v0…, y, w, *others) → the same, with each value as its coordinate."""
    nominal = [c for c in table.columns if table.attributes[c].kind is Kind.NOMINAL]
    codes = {
        value_name(c): (value(c), coding) for c, coding in dictionaries(table, nominal).items()
    }
    passed = q.cols(["y", "w", *others])
    numbers = [value(column) for column in table.columns if column not in nominal]
    coded = coded_select(table.engine, table.relation, codes, [*numbers, *passed])
    coordinates = [
        q.named(_coordinate(q.double(value(column)), attribute), value_name(column))
        for column, attribute in enumerate(table.attributes)
    ]
    return q.select([*coordinates, *passed], coded)


def as_space(table: DecisionTable, rows: pa.Table) -> Space:
    """The result of `scaled`, with one point for each of its rows."""
    return Space(
        tuple(table.names(table.columns)),
        np.column_stack([rows[value_name(column)].to_numpy() for column in table.columns]),
        rows["y"].to_numpy().astype(np.int64),
        rows["w"].to_numpy().astype(np.int64),
    )


def _coordinate(number: Expr, attribute: Attribute) -> Expr:
    if attribute.kind is Kind.NOMINAL:
        return number + q.lit(FIRST_CATEGORY)
    special = [(q.is_null(number), q.lit(MISSING))] if attribute.missing else []
    if attribute.infinite:
        special.append((number.eq(q.lit(math.inf)), q.lit(INFINITY)))
        special.append((number.eq(q.lit(-math.inf)), q.lit(MINUS_INFINITY)))
    low, high = attribute.low, attribute.high
    if math.isinf(high - low):
        number, low, high = number * q.lit(0.5), low / 2, high / 2
    share = exp.Div(this=exp.Paren(this=number - q.lit(low)), expression=q.lit(high - low or 1.0))
    return q.case(*special, default=share) if special else share
