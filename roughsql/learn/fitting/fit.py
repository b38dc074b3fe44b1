"""From a source to a model: draw, learn, count on all rows, and record what was found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from roughsql.constants import FOLDS
from roughsql.learn.auto.method import Auto
from roughsql.learn.auto.reduce import choose_columns
from roughsql.learn.census import take_census
from roughsql.learn.design import Design
from roughsql.learn.drivers import Drivers
from roughsql.learn.fitting.lacking import lacking, outside_the_sample
from roughsql.learn.fitting.learners import Draft, Learner
from roughsql.learn.marginals import Marginals
from roughsql.learn.sample import Sample
from roughsql.learn.segments.covering import Segments, Wanted
from roughsql.models.description import describe
from roughsql.models.model import Model
from roughsql.models.profile import profiled
from roughsql.rough.method import Task
from roughsql.rough.selection import Selection
from roughsql.sql import syntax as q
from roughsql.table.concepts.findings import Findings
from roughsql.table.decision_table import DecisionTable, Total, value
from roughsql.table.folds import Folds
from roughsql.table.runs import Run, runs_of

PARTS = 1024
"""A sampled row stands for a fraction of the table's rows, kept in these parts."""


class Training(NamedTuple):
    sample: Sample
    """The last that was drawn. The draft's column numbers are its own."""
    draft: Draft
    selection: Selection | None
    """That of a method other than the default."""


def train(
    design: Design, sample: Sample, learner: Learner, runs_for: Callable[[Folds], Sequence[Run]]
) -> Training:
    """Learn on the design's sample, and again on a far longer one if that was too short."""
    runs, selection = columns_of_runs(design.task(sample.table), sample, runs_for(sample.folds))
    draft = learner.learn(sample, sample.thrifty(runs), design.binning)
    is_auto = isinstance(design.method, Auto)  # Another method would search all rows again.
    may_grow = is_auto and not learner.reads_all_rows
    if may_grow and (longer := design.longer(sample, runs, draft.learnt.gain, draft.gains)):
        return train(longer, longer.draw(), learner, runs_for)
    return Training(sample, draft, selection)


def columns_of_runs(
    task: Task, sample: Sample, runs: Sequence[Run]
) -> tuple[Sequence[Run], Selection | None]:
    """Each run on the columns that the method finds in its training rows, and the last selection.

    Under the default method, learners choose columns for themselves, unless those are rationed.
    """
    method = task.method
    if not isinstance(method, Auto):
        tables = (sample.folds.part(run.train) if run.test else task.table for run in runs)
        found = [task.on(table).select() for table in tables]
        return [run.on(x.columns) for run, x in zip(runs, found, strict=True)], found[-1]
    if method.max_columns is None and method.costs is None:
        return runs, None
    is_nested = bool(runs[-1].test) and method.costs is not None
    own = {} if is_nested else {x.test: x.columns for x in _rationed(task, method, sample, runs)}
    if not runs[-1].test:  # A wide table's reducts have fewer folds.
        return [run.on(own[run.test]) for run in runs if run.test in own], None
    # Every fold must be scored. Costs are weighed on held-out rows, so on folds within its own.
    for run in (run for run in runs if run.test not in own):
        tests = (frozenset(sorted(run.train)[start :: FOLDS - 1]) for start in range(FOLDS - 1))
        inner = [Run(run.train - x, x, run.columns) for x in tests if x and x != run.train]
        inner.append(run._replace(test=frozenset()))
        own[run.test] = _rationed(task, method, sample, inner)[-1].columns
    return [run.on(own[run.test]) for run in runs], None


def _rationed(task: Task, auto: Auto, sample: Sample, runs: Sequence[Run]) -> Sequence[Run]:
    return choose_columns(task, auto, sample, runs)[0].kept.runs


def fit_model(
    design: Design, learner: Learner, options: Mapping[str, Any]
) -> tuple[Model, Training]:
    """`options` are recorded in the model."""
    first = design.draw()
    with first.meanwhile(lambda there: Segments.of(there, Wanted())) as found:
        sample, draft, _ = training = train(design, first, learner, runs_of)
        segments = found() if sample is first else Segments.of(sample, Wanted())

    drivers = Drivers.of(Marginals.of(sample), draft.gains)
    outside = outside_the_sample(sample, draft.gains)
    concepts = [*drivers.concepts, *segments.concepts, *draft.concepts, *outside]
    census = take_census(sample, concepts, draft.key)
    quality = sample.quality(draft.learnt.predictions, draft.learnt.gain)
    rate = census.counts(census.of[()]).rate(sample.label)
    findings = Findings(
        sample.label, rate, quality, drivers.counted(census), segments.counted(census)
    )

    names = [
        *(driver.column for driver in findings.drivers),
        *(x.column for x in findings.conditions()),
    ]
    described = describe(sample.table, sample.described(names), design.method.name, options)
    model = replace(draft.model(census, described), findings=findings)
    tables = _in_proportion(sample), sample.drawn, sample.table
    return profiled(model, *tables, lacking(census, outside)), training


def _in_proportion(sample: Sample) -> DecisionTable:
    """The sample with the table's mix of labels, and the evidence that such weights leave."""
    drawn, scales = sample.drawn, sample.outcome.stands_for
    if len(set(scales)) == 1:
        return drawn
    parts = [round(PARTS * scale / min(scales)) for scale in scales]
    weight = q.col("w") * q.switch(q.col("y"), enumerate(parts))
    items = [*map(value, drawn.columns), q.col("y"), q.named(weight, "w")]
    rows = [label.rows for label in drawn.labels]
    totals = {y: Total(n * part) for y, (n, part) in enumerate(zip(rows, parts, strict=True))}
    kish = sum(x.rows for x in totals.values()) / sum(x.rows * parts[y] for y, x in totals.items())
    return replace(
        drawn,
        relation=q.subquery(q.select(items, drawn.relation)),
        weighting_efficiency=drawn.weighting_efficiency * kish,
    ).with_totals(totals)
