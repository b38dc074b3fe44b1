"""Stacks a sample's cells as (row, column, code), so that one GROUP BY counts every column."""

import math
from collections.abc import Sequence

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.learn.axes import Axis, find_axes
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.engines.duckdb.engine import as_list
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.decision_table import DecisionTable, value
from roughsql.table.scans import batches

COLUMNS_A_LIST, COLUMNS_A_CASE = 200, 20
"""Speed only: a cell is taken from a list or a CASE, and either slows with its length."""


def stack_cells(table: DecisionTable) -> tuple[list[Axis], Relation]:
    """For each cell of a dealt table: the row's `id`, the column `j`, its `code`, and
    `v` if it is a number."""
    engine, rows = table.engine, table.relation
    ordered = [c for c in table.columns if table.attributes[c].kind is not Kind.NOMINAL]
    nominal = [c for c in table.columns if table.attributes[c].kind is Kind.NOMINAL]
    numbers = _stacked(engine, rows, {c: q.double(value(c)) for c in ordered})
    texts = _stacked(engine, rows, {c: value(c) for c in nominal})
    special, ordinary = _special_place(table), numbers
    if numbers is not None and special is not None:
        ordinary = q.subquery(q.select([q.star()], numbers, where=q.is_null(special)))
    axes, parts = find_axes(engine, table.attributes, ordinary, texts), []
    if numbers is not None:
        parts.append(_coded_numbers(engine, numbers, [axes[c] for c in ordered], special))
    if texts is not None:
        parts.append(_coded_texts(engine, texts, [axes[c] for c in nominal]))
    return axes, engine.materialize(q.union_all(parts))


def _stacked(engine: Engine, rows: Relation, cells: dict[int, Expr]) -> Relation | None:
    """(id, w, v0, v1…) → (id, w, j, v), with a row for each of the given columns."""

    def by_list(columns: Sequence[int]) -> Query:
        lists = {"j": as_list(columns), "v": exp.Array(expressions=[cells[c] for c in columns])}
        items = [q.named(q.call("UNNEST", own), name) for name, own in lists.items()]
        return q.select([*q.cols(["id", "w"]), *items], rows)

    def by_case(columns: Sequence[int]) -> Query:
        cell = q.switch(q.col("j"), [(column, cells[column]) for column in columns])
        each_column = q.join(engine.constants(j=columns), "m")
        return q.select([*q.cols(["id", "w", "j"]), q.named(cell, "v")], rows, each_column)

    stack, size = (
        (by_list, COLUMNS_A_LIST) if engine.dialect.has_lists else (by_case, COLUMNS_A_CASE)
    )
    parts = [stack(columns) for columns in batches(list(cells), size)]
    return q.subquery(q.union_all(parts)) if parts else None


def _special_place(table: DecisionTable) -> Expr | None:
    """How far a special value's code is from its column's `first`. NULL for other values."""
    places = [
        (
            column,
            q.switch(q.col("v"), ((q.lit(x), k) for k, x in enumerate(special, -len(special)))),
        )
        for column, attribute in enumerate(table.attributes)
        if (special := attribute.special)
    ]
    return q.switch(q.col("j"), places) if places else None


def _coded_numbers(
    engine: Engine, numbers: Relation, axes: Sequence[Axis], special: Expr | None
) -> Query:
    """Each cell meets its column's cuts as k0, k1…, so one short CASE serves all columns."""
    most = max(len(axis.cuts) for axis in axes)
    padded = [(*axis.cuts, *[math.inf] * (most - len(axis.cuts))) for axis in axes]
    cuts = engine.constants(
        c=[axis.column for axis in axes],
        lowest=[axis.first for axis in axes],
        absent=[axis.missing for axis in axes],
        **{f"k{place}": [own[place] for own in padded] for place in range(most)},
    )

    def place(low: int, high: int) -> Expr:
        if low == high:
            return q.lit(low)
        middle = (low + high) // 2
        below = q.col("v") <= q.col(f"k{middle}")
        return q.case((below, place(low, middle)), default=place(middle + 1, high))

    code = q.case(
        (q.is_null(q.col("v")), q.col("absent")), default=q.col("lowest") + place(0, most)
    )
    if special is not None:
        code = q.call("COALESCE", q.col("lowest") + special, code)
    items = [*q.cols(["id", "j"]), q.named(code, "code"), q.col("v")]
    return q.select(items, numbers, q.join(cuts, "k", q.col("j").eq(q.col("c"))))


def _coded_texts(engine: Engine, texts: Relation, axes: Sequence[Axis]) -> Query:
    names = [(a.column, name, a.first + i) for a in axes for i, name in enumerate(a.categories)]
    c, category, code = zip(*names or [(-1, "", -1)], strict=True)
    known = q.all_of([q.col("j").eq(q.col("c", "d")), q.col("v").eq(q.col("category"))])
    absent = engine.constants(c=[a.column for a in axes], absent=[a.missing for a in axes])
    either = exp.Coalesce(this=q.col("code", "d"), expressions=[q.col("absent")])
    return q.select(
        [
            *q.cols(["id", "j"]),
            q.named(either, "code"),
            q.named(q.double(q.lit(None)), "v"),
        ],
        texts,
        q.join(engine.constants(c=c, category=category, code=code), "d", known, left=True),
        q.join(absent, "m", q.col("j").eq(q.col("c", "m"))),
    )
