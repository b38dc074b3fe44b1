"""The sample that learners work on: its rows, its cells as codes, and its runs."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.learn.axes import Axis, find_axes
from roughsql.learn.outcome import Outcome
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.engines.duckdb.engine import as_list
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Condition
from roughsql.table.decision_table import DecisionTable, value, value_name
from roughsql.table.folds import Folds
from roughsql.table.scans import batches

COLUMNS_A_LIST, COLUMNS_A_CASE = 200, 20
"""Stacking columns takes each cell from a list or a CASE, and either slows with its length."""

Concept = tuple[Condition, ...]
"""A conjunction with one condition a column, sorted by column. Its rows are its extent."""


class Run(NamedTuple):
    """One fit among several that share their statements."""

    train: frozenset[int]
    test: frozenset[int]
    """Folds. The run that gives the answer comes last, and tests none."""
    columns: tuple[int, ...]
    """The columns that it may use."""

    def on(self, columns: Iterable[int]) -> "Run":
        return self._replace(columns=tuple(sorted(columns)))


@dataclass(frozen=True)
class Binned:
    table: DecisionTable
    """The sample. Its relation also has `id`, which names the row, and `fold`."""
    outcome: Outcome
    axes: Sequence[Axis]
    cells: Relation
    """For each cell: the row's `id`, the column `j`, its `code`, and `v` if it is a number."""

    @classmethod
    def of(cls, folds: Folds, outcome: Outcome) -> Self:
        table, engine = folds.table, folds.table.engine
        engine.progress.stage("Binning the sample")
        rows = engine.materialize(q.select([q.star(), q.named(q.row_id(), "id")], table.relation))
        ordered = [c for c in table.columns if table.attributes[c].kind is not Kind.NOMINAL]
        nominal = [c for c in table.columns if table.attributes[c].kind is Kind.NOMINAL]
        numbers = _stacked(engine, rows, {c: q.double(value(c)) for c in ordered})
        texts = _stacked(engine, rows, {c: value(c) for c in nominal})
        axes = find_axes(engine, table.attributes, numbers, texts)
        parts = []
        if numbers is not None:
            parts.append(_coded_numbers(engine, numbers, [axes[c] for c in ordered]))
        if texts is not None:
            parts.append(_coded_texts(engine, texts, [axes[c] for c in nominal]))
        cells = engine.materialize(q.union_all(parts))
        for stacked in (numbers, texts):
            if stacked is not None:
                engine.drop(stacked)
        return cls(replace(table, relation=rows), outcome, axes, cells)

    @property
    def engine(self) -> Engine:
        return self.table.engine

    def column(self, name: str) -> int:
        return self._columns[name]

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {axis.name: axis.column for axis in self.axes}

    @cached_property
    def unit(self) -> int:
        """Sums are kept in these parts of a row of evidence, so that all rows stay below 2³⁰."""
        rows = self.table.rows * self.outcome.evidence
        return 1 << min(20, 30 - math.ceil(math.log2(rows + 1)))

    def evidence_of(self, table: DecisionTable) -> float:
        """The independent rows in a unit of weight of the sample, or of all rows. Those hold more
        rows of each group, and so more that are alike."""
        alike = 1 + (self.table.design_effect - 1) * max(table.rows / self.table.rows, 1)
        return table.evidence_of_weights / alike

    @property
    def codes(self) -> int:
        return self.axes[-1].missing + 1

    def keyed(self, group: Expr) -> Expr:
        """A group and a cell's code as one number. With two keys, DuckDB may choose to add up each
        side of the join first, which takes five times as long."""
        return q.add([q.product([group, self.codes]), q.col("code")])

    def each_run(self, runs: Sequence[Run]) -> exp.Select:
        """The rows once for each run: `id`, `r`, `held` (1 if held out, else 0), `y` and `w`."""
        uses = [
            (r, fold, int(fold in run.test))
            for r, run in enumerate(runs)
            for fold in sorted(run.train | run.test)
        ]
        r, used, held = zip(*uses, strict=True)
        parts = self.engine.constants(r=r, used=used, held=held)
        in_run = q.join(parts, "p", q.col("fold").eq(q.col("used")))
        return q.select(q.cols(["id", "r", "held", "y", "w"]), self.table.relation, in_run)

    def values_of(self, concepts: Collection[Concept]) -> exp.Join:
        """Joins to a row, by its `id`, the values that these concepts test."""
        return self.values_in(sorted({self.column(x.column) for tests in concepts for x in tests}))

    def values_in(self, columns: Sequence[int]) -> exp.Join:
        values = q.select(q.cols(["id", *map(value_name, columns)]), self.table.relation)
        return q.join(values, "x", q.col("id", "t").eq(q.col("id", "x")))

    def cells_of(self, columns: Collection[int]) -> exp.Join:
        """Joins to a row, by its `id`, its cells in these columns."""
        some = q.col("j").isin(*sorted(columns) or [-1]) if len(columns) < len(self.axes) else None
        cells = q.select([q.star()], self.cells, where=some)
        return q.join(cells, "c", q.col("id", "t").eq(q.col("id", "c")))

    def meets(self, concept: Concept) -> Expr:
        """True for the rows in the concept's extent, and false or NULL for the others."""
        for test in concept:
            if test not in self._written:
                cell = Cell(value(self.column(test.column)))
                self._written[test] = self.engine.sql(test.test(cell))
        return exp.Var(this=" AND ".join(self._written[test] for test in concept) or "TRUE")

    @cached_property
    def _written(self) -> dict[Condition, str]:
        """Rounds repeat their conditions, and rendering them is a third of a round's time."""
        return {}

    def drop(self) -> None:
        self.engine.drop(self.cells)
        self.engine.drop(self.table.relation)


def narrowed(concept: Concept, condition: Condition) -> Concept:
    """The concept of the rows that also meet `condition`."""
    tests = {test.column: test for test in concept}
    earlier = tests.get(condition.column)
    tests[condition.column] = earlier & condition if earlier else condition
    return tuple(tests[name] for name in sorted(tests))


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
    return engine.materialize(q.union_all(parts)) if parts else None


def _coded_numbers(engine: Engine, numbers: Relation, axes: Sequence[Axis]) -> Query:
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
    items = [*q.cols(["id", "j"]), q.named(code, "code"), q.col("v")]
    return q.select(items, numbers, q.join(cuts, "k", q.col("j").eq(q.col("c"))))


def _coded_texts(engine: Engine, texts: Relation, axes: Sequence[Axis]) -> Query:
    names = [(a.column, name, a.first + i) for a in axes for i, name in enumerate(a.categories)]
    c, category, code = zip(*names or [(-1, "", -1)], strict=True)
    known = q.all_of([q.col("j").eq(q.col("c", "d")), q.col("v").eq(q.col("category"))])
    absent = engine.constants(c=[a.column for a in axes], absent=[a.missing for a in axes])
    either = exp.Coalesce(this=q.col("code", "d"), expressions=[q.col("absent")])
    return q.select(
        [*q.cols(["id", "j"]), q.named(either, "code"), q.named(q.double(q.lit(None)), "v")],
        texts,
        q.join(engine.constants(c=c, category=category, code=code), "d", known, left=True),
        q.join(absent, "m", q.col("j").eq(q.col("c", "m"))),
    )
