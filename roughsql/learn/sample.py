"""The sample that every learner works on: dealt into folds, and with its cells as codes."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

from roughsql.constants import ENOUGH_FOR_A_RATE, FOLDS
from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.learn.axes import Axis
from roughsql.learn.cells import stack_cells
from roughsql.learn.loss import Loss, loss_for
from roughsql.learn.outcome import Outcome
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.quality import quality_of
from roughsql.models.metrics.selection import Guess, evidence_of
from roughsql.sql import syntax as q
from roughsql.sql.engines.alongside import alongside
from roughsql.sql.engines.base import Engine
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.binning import Binning, bin_columns
from roughsql.table.codings import Bins
from roughsql.table.concepts.column import Column
from roughsql.table.concepts.condition import Concept
from roughsql.table.concepts.findings import Evidence, Quality
from roughsql.table.concepts.values import label_named
from roughsql.table.decision_table import RECORDS, DecisionTable
from roughsql.table.folds import Folds, deal
from roughsql.table.labels import label_texts
from roughsql.table.runs import Run
from roughsql.table.survey import Survey

T = TypeVar("T")

AFFIRMATIVE = object()
"""Asks for the label that means yes, if the decision is a flag."""
NO_AND_YES = {("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"), ("-1", "1")}
ROW_PARTS = 1024
"""Sizes are summed in these parts of a row, since a sampled row may stand for a fraction."""


@dataclass(frozen=True)
class Sample:
    table: DecisionTable
    """All rows, in the source's engine."""
    folds: Folds
    outcome: Outcome
    loss: Loss
    axes: Sequence[Axis]
    cells: Relation
    """As `stack_cells` gives them."""

    @classmethod
    def of(
        cls, survey: Survey, label: Any, binning: Binning, folds: int = FOLDS, seed: int = 0
    ) -> Self:
        """`label` is the user's --label. Learners choose their own cuts, unless `binning` has a
        number of bins."""
        focus, progress = focus_label(survey.table, label), survey.sample.engine.progress
        progress.stage("Dealing the folds")
        dealt = deal(_with_cuts(survey.sample, binning), folds, seed)
        outcome = Outcome.of(survey.table, dealt.table, focus)
        progress.stage("Binning the sample")
        loss = loss_for(outcome, dealt.table)
        return cls(survey.table, dealt, outcome, loss, *stack_cells(dealt.table))

    @property
    def drawn(self) -> DecisionTable:
        """The sample's own rows, each with its `id` and `fold`."""
        return self.folds.table

    @property
    def engine(self) -> Engine:
        return self.drawn.engine

    @property
    def is_sampled(self) -> bool:
        return self.drawn.rows != self.table.rows

    @property
    def whole(self) -> DecisionTable:
        """All rows, where they are cheapest to read."""
        return self.table if self.is_sampled else self.drawn

    @property
    def labels(self) -> tuple[str, ...]:
        return label_texts(self.table)

    @property
    def label(self) -> str | None:
        """The label that rates speak of. None for a number."""
        return None if self.outcome.focus is None else self.labels[self.outcome.focus]

    def axis(self, name: str) -> Axis:
        return self._axes[name]

    @cached_property
    def _axes(self) -> dict[str, Axis]:
        return {axis.name: axis for axis in self.axes}

    def columns_of(self, concept: Concept) -> set[int]:
        return {self.axis(test.column).column for test in concept}

    def described(self, names: Iterable[str]) -> tuple[Column, ...]:
        axes = map(self.axis, dict.fromkeys(names))
        return tuple(Column.of(self.table.source.field(a.name), a.kind, a.categories) for a in axes)

    def cells_of(self, columns: Collection[int]) -> Query:
        some = q.col("j").isin(*sorted(columns) or [-1]) if len(columns) < len(self.axes) else None
        return q.select([q.star()], self.cells, where=some)

    def each_run(self, runs: Sequence[Run], in_the_table: bool = False) -> Query:
        """The rows once for each run: `id`, `r`, `held` (1 if held out, else 0), `y`, `w` and
        `size`. That is the `size` of the same name."""
        uses = [
            (r, fold, int(fold in run.test))
            for r, run in enumerate(runs)
            for fold in sorted(run.train | run.test)
        ]
        parts = self.engine.listed(["r", "used", "held"], uses)
        items = [*q.cols(["id", "r", "held", "y", "w"]), self.size(in_the_table)]
        return q.select(
            items, self.drawn.relation, q.join(parts, "p", q.col("fold").eq(q.col("used")))
        )

    @property
    def real_rows(self) -> list[float]:
        """The rows of the table that one of the sample stands for: by label, or one for all."""
        return [
            x / (self.drawn.scale if self.drawn.fractional else 1) for x in self.outcome.stands_for
        ]

    def size(self, in_the_table: bool = False) -> Expr:
        """The effective rows that a row is worth, in ROW_PARTS; or for --min-rows, the real rows
        `in_the_table` that it stands for, whatever their fractional weights."""
        drawn, rows = self.drawn, q.col("w") * q.lit(self.outcome.efficiency)
        if in_the_table:
            rates = map(q.lit, self.real_rows)
            label = q.lit(0) if drawn.numeric else q.col("y")
            rows = q.col(RECORDS if drawn.fractional else "w") * q.switch(label, enumerate(rates))
        return q.named(q.fixed(rows * ROW_PARTS), "size")

    def efficiency_of(self, table: DecisionTable) -> float:
        """The effective rows in a unit of weight of the sample, or of all rows. Those hold more
        rows of each group, and so more that are alike."""
        alike = 1 + (self.drawn.design_effect - 1) * max(table.rows / self.drawn.rows, 1)
        return table.weighting_efficiency / alike

    def guess(self, runs: Sequence[Run]) -> Guess:
        """On the rows that these runs hold out, or on all if they hold out none."""
        tested = self.folds.part({fold for run in runs for fold in run.test})
        return Guess.of(self.drawn, tested.rows / self.drawn.rows or 1.0)

    def errors(self, predictions: Sequence[Prediction]) -> tuple[float, float]:
        """The effective rows that get the wrong label, and those that a guess gets wrong."""
        labels, rows_in = self.table.labels, self.outcome.rows_in
        guess = max(range(len(labels)), key=lambda y: labels[y].rows)
        rows = [(x, x.weight * rows_in[int(x.actual)]) for x in predictions]
        guessing = math.fsum(n for x, n in rows if x.actual != guess)
        return math.fsum(n for x, n in rows if x.actual != x.label), max(guessing, 1.0)

    def quality(self, predictions: Sequence[Prediction], gain: float) -> Quality | None:
        """Of held-out predictions with this gain.

        A narrow pass is clear only if the interval leaves out the guess too. A wide one needn't:
        a rule for a few rows hardly moves an AUC, and one wild value can sink an R².
        """
        if not predictions:
            return None
        outcome, columns = self.outcome, len(self.axes)
        found = quality_of(predictions, outcome.focus, evidence_of(gain, columns), outcome.rows_in)
        is_narrow = found.signal and evidence_of(gain / 2, columns) is not Evidence.CLEAR
        if is_narrow and found.interval and found.interval[0] <= found.guess:
            return replace(found, evidence=Evidence.WEAK)
        return found

    def thrifty(self, runs: Sequence[Run]) -> Sequence[Run]:
        """Where one fold is enough and the rows are a sample, the fold's fit is the answer too.
        That halves the work. Not with --time, where the fold lacks the latest rows."""
        if len(runs) != 2 or self.table.time or not self.is_sampled:
            return runs
        fold, last = runs
        if last.test or last.columns != fold.columns:
            return runs
        return [fold, last._replace(train=fold.train)]

    def meanwhile(self, job: Callable[[Self], T]) -> AbstractContextManager[Callable[[], T]]:
        """Runs `job` `alongside`. It may read the sample, but not all rows."""

        def there(engine: Engine) -> T:
            drawn = replace(self.drawn, engine=engine)
            return job(replace(self, folds=replace(self.folds, table=drawn)))

        return alongside(self.engine, there)

    def drop(self) -> None:
        self.engine.drop(self.cells)
        self.engine.drop(self.drawn.relation)


def focus_label(table: DecisionTable, label: Any) -> int | None:
    """The label that rates speak of: the user's, or else the rarest that has enough rows."""
    if label is AFFIRMATIVE:
        words = [text.lower().removesuffix(".0") for text in label_texts(table)]
        is_flag = tuple(sorted(words)) in NO_AND_YES
        return words.index(max(words)) if is_flag else focus_label(table, None)
    if table.numeric:
        if label is not None:
            raise InputError(
                f"--label doesn't apply: {table.decision!r} is a number. Leave it out."
            )
        return None
    if label is not None:
        texts = label_texts(table)
        return texts.index(label_named(texts, label))
    # Of two as rare, the later: 1 after 0, true after false, and yes after no.
    by_size = sorted(range(len(table.labels)), key=lambda y: (table.labels[y].rows, -y))
    enough = min(ENOUGH_FOR_A_RATE / table.efficiency, table.rows / (2 * len(by_size)))
    return (
        by_size[0]
        if len(by_size) == 2
        else next(y for y in by_size if table.labels[y].rows >= enough)
    )


def _with_cuts(sample: DecisionTable, binning: Binning) -> DecisionTable:
    if not binning.count:
        return sample
    ordered = [c for c in sample.columns if sample.attributes[c].kind is not Kind.NOMINAL]
    attributes = list(sample.attributes)
    for column, coding in bin_columns(sample, ordered, binning).items():
        if isinstance(coding, Bins):
            attributes[column] = replace(attributes[column], cuts=coding.cuts)
    return replace(sample, attributes=tuple(attributes))
