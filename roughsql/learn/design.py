"""How a command draws its sample, and when it draws a longer one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from roughsql.constants import FAINT, FOLDS, LONGER_CELLS, LONGER_ROWS, UNSEEN
from roughsql.io.sources.fields import Source
from roughsql.learn.auto.method import Auto
from roughsql.learn.sample import Sample
from roughsql.options import Preparing
from roughsql.rough.method import Method, Task
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace
from roughsql.table.binning import Binning
from roughsql.table.decision_table import DecisionTable, value
from roughsql.table.doubts import Doubts, find_doubts
from roughsql.table.runs import Run
from roughsql.table.survey import Survey, sample_rows, survey

BYTES_A_CELL = 64
"""What a sample needs at its peak, which a low --memory-limit must allow."""


@dataclass(frozen=True)
class Design:
    source: Source
    preparing: Preparing
    method: Method
    workspace: Workspace
    cells: int
    """Those of the sample, unless the user asks for a size."""
    label: Any = None
    folds: int = FOLDS
    seed: int = 0
    rows: int | None = None
    """Those of a longer sample."""

    @property
    def binning(self) -> Binning:
        return Binning.parse(self.preparing.bins)

    def survey(self) -> Survey:
        """Two scans: one counts the labels, and one draws the rows."""
        rows: int | None = self.rows or self._asked or sample_rows(self.source, self.cells)
        if not self.method.may_fetch_rows:
            self.source.engine.keep_rows_in_place()
            rows = None
        return survey(self.source, self.preparing, rows, self.seed)

    def draw(self) -> Sample:
        return Sample.of(self.survey(), self.label, self.binning, self.folds, self.seed)

    def task(self, table: DecisionTable) -> Task:
        return Task(table, self.binning, self.method, self.workspace)

    def doubts(self, sample: Sample) -> Doubts:
        return find_doubts(Survey(sample.table, sample.drawn), self.preparing)

    def longer(
        self, sample: Sample, runs: Sequence[Run], gain: float, used: Mapping[int, float]
    ) -> Self | None:
        """The design of a far longer sample, if this one was too short for what it found: a faint
        held-out `gain`, or a major one of the `used` columns whose categories it lacks. Then it
        has only those columns.

        A faint effect is as hard to confirm as to find, so the rows are dealt into halves: one
        fold in five would often be too few to confirm it. `evaluate` tests every fold anyway.

        Never twice, nor where a size was asked for, nor in a warehouse, which gives up few rows.
        """
        table, drawn, outcome = sample.table, sample.drawn, sample.outcome
        if self.rows or self._asked or not (sample.is_sampled and table.engine.is_local):
            return None
        preparing, width, folds = self.preparing, len(table.source.fields), self.folds
        is_faint = gain < FAINT * sum(bool(run.test) for run in runs) / len(sample.folds.totals)
        if _lacks_categories(sample, used):
            names = table.names(sorted({*table.keep, *used}))
            preparing, width = replace(preparing, columns=names, exclude=()), len(names) + 1
        elif not is_faint or outcome.stands_for[outcome.focus or 0] < 3 * table.scale:
            return None  # It needs several times the rows of the label that rates speak of.
        elif not runs[-1].test:
            folds = 2
        cells = int(min(LONGER_CELLS, table.engine.memory() / BYTES_A_CELL))
        rows = min(cells // width, LONGER_ROWS)
        is_worth_it = rows >= 3 * drawn.rows * drawn.weighting_efficiency
        return replace(self, preparing=preparing, rows=rows, folds=folds) if is_worth_it else None

    @property
    def _asked(self) -> int | None:
        size = self.method.sample if isinstance(self.method, Auto) else None
        return None if size == "all" else size


def _lacks_categories(sample: Sample, used: Mapping[int, float]) -> bool:
    """About as many new rows have an unseen category as the sample has rows with a lone one."""
    engine, rows = sample.engine, sample.drawn.relation
    for column, gain in used.items():
        many = len(sample.axes[column].categories) > UNSEEN * engine.count(rows)
        if many and gain >= max(used.values()) / 4:
            lone = q.grouped([value(column)], [], rows, having=q.count().eq(1))
            if engine.count(q.subquery(lone)) > UNSEEN * engine.count(rows):
                return True
    return False
