"""From a source to a model: study it, learn, count on all rows, and record what was found."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from roughsql.io.sources.fields import Source
from roughsql.learn.binned import Run
from roughsql.learn.census import take_census
from roughsql.learn.drivers import Drivers
from roughsql.learn.fitting.lacking import lacking, outside_the_sample
from roughsql.learn.fitting.learners import Draft, Learner
from roughsql.learn.marginals import Marginals
from roughsql.learn.segments.covering import Segments, Wanted
from roughsql.learn.study import Study
from roughsql.learn.validation import FOLDS, runs_of
from roughsql.models.description import describe
from roughsql.models.model import Model
from roughsql.models.profile import profiled
from roughsql.options import Preparing
from roughsql.rough.method import Method, Task
from roughsql.rough.selection import Selection
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace
from roughsql.table.concepts.findings import Findings
from roughsql.table.decision_table import DecisionTable, Total, value
from roughsql.table.folds import Folds
from roughsql.table.survey import survey

CELLS_TO_FIT_ON = 1_500_000
"""Rows times columns. Beyond 50,000 rows of 30 columns, a readable model gains little."""
MAJOR, UNSEEN = 0.25, 0.02
"""The sample is too small if a column with this share of all gains would leave so many unseen."""
CELLS_FOR_CATEGORIES = 2_000_000
"""Ten rows for each of the most categories that a model may have."""
PARTS = 1024
"""A sampled row stands for a fraction of the table's rows, kept in these parts."""


@dataclass(frozen=True)
class Training:
    """A study of a source, and the method that says which columns a model may use."""

    study: Study
    task: Task
    folds: int
    seed: int

    @classmethod
    def of(
        cls,
        source: Source,
        preparing: Preparing,
        method: Method,
        workspace: Workspace,
        label: Any,
        folds: int = FOLDS,
        seed: int = 0,
    ) -> "Training":
        task = method.surveyed(source, preparing, workspace, CELLS_TO_FIT_ON, seed)
        return cls(Study.of(task.survey, label, task.binning, folds, seed), task, folds, seed)

    def learn(
        self, learner: Learner, runs_for: Callable[[Folds], Sequence[Run]]
    ) -> tuple["Training", Draft, Selection | None]:
        """Learn on the sample, and again on a far larger one if the effects are faint. If it lacks
        categories that matter, the larger one has just the columns that were used.

        The draft's column numbers are those of the returned training's study.
        """
        study, task = self.study, self.task
        runs, selection = task.method.columns_of_runs(task, study, runs_for(study.folds))
        draft = learner.learn(study, study.thrifty(runs), task.binning)
        if longer := task.method.on_more_rows(study, runs, draft.learnt.fall):
            asked = study.table.source, task.preparing, longer, task.workspace, study.label
            return Training.of(*asked, self.folds, self.seed).learn(learner, runs_for)
        if study.is_sampled and study.table.engine.is_local and _lacks_categories(study, draft):
            study = self._with_more_rows({*study.table.keep, *draft.gains})
            draft = learner.learn(study, runs_for(study.folds), task.binning)
        return replace(self, study=study), draft, selection

    def _with_more_rows(self, columns: Collection[int]) -> Study:
        study, task = self.study, self.task
        narrow = replace(task.preparing, columns=study.table.names(sorted(columns)), exclude=())
        rows = max(CELLS_FOR_CATEGORIES // len(columns), study.folds.table.rows)
        found = survey(study.table.source, narrow, rows, self.seed)
        return Study.of(found, study.label, task.binning, self.folds, self.seed)


class Fit(NamedTuple):
    model: Model
    training: Training
    """With the table as it was last judged."""
    selection: Selection | None
    draft: Draft


def fit_model(training: Training, learner: Learner, options: Mapping[str, Any]) -> Fit:
    """`options` are recorded in the model."""
    with training.study.meanwhile(lambda there: Segments.of(there, Wanted())) as found:
        last, draft, selection = training.learn(learner, runs_of)
        study = last.study
        segments = found() if study is training.study else Segments.of(study, Wanted())

    drivers = Drivers.of(Marginals.of(study.binned), draft.gains)
    outside = outside_the_sample(study, draft.gains)
    concepts = [*drivers.concepts, *segments.concepts, *draft.concepts, *outside]
    census = take_census(study, concepts, draft.key)
    quality = study.quality(draft.learnt.predictions, draft.learnt.fall)
    rate = census.counts(census.of[()]).rate(study.label)
    findings = Findings(
        study.label, rate, quality, drivers.counted(census), segments.counted(census)
    )

    names = [
        *(driver.column for driver in findings.drivers),
        *(x.column for x in findings.conditions()),
    ]
    described = describe(study.table, study.described(names), training.task.method.name, options)
    model = replace(draft.model(census, described), findings=findings)
    tables = _in_proportion(study), study.folds.table, study.table
    return Fit(profiled(model, *tables, lacking(census, outside)), last, selection, draft)


def _lacks_categories(study: Study, draft: Draft) -> bool:
    """About as many new rows have an unseen category as the sample has rows with a lone one."""
    sample, gains = study.folds.table, draft.gains
    for column, gain in gains.items():
        if not study.binned.axes[column].ordered and gain >= MAJOR * sum(gains.values()):
            lone = q.grouped([value(column)], [], sample.relation, having=q.count().eq(1))
            if sample.engine.count(q.subquery(lone)) > UNSEEN * sample.engine.count(
                sample.relation
            ):
                return True
    return False


def _in_proportion(study: Study) -> DecisionTable:
    """The sample with the table's mix of labels, and the evidence that such weights leave."""
    sample, scales = study.folds.table, study.outcome.stands_for
    if len(set(scales)) == 1:
        return sample
    parts = [round(PARTS * scale / min(scales)) for scale in scales]
    weight = q.col("w") * q.switch(q.col("y"), enumerate(parts))
    items = [*map(value, sample.columns), q.col("y"), q.named(weight, "w")]
    rows = [label.rows for label in sample.labels]
    totals = {y: Total(n * part) for y, (n, part) in enumerate(zip(rows, parts, strict=True))}
    kish = sum(x.rows for x in totals.values()) / sum(x.rows * parts[y] for y, x in totals.items())
    return replace(
        sample,
        relation=q.subquery(q.select(items, sample.relation)),
        evidence_of_weights=sample.evidence_of_weights * kish,
    ).with_totals(totals)
