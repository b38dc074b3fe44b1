"""Cross-validates any learner on the one splitter's folds. No fold learns from its own rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from roughsql.errors import InputError
from roughsql.learn.census import cells_of
from roughsql.learn.design import Design
from roughsql.learn.evaluation.forward import walk_forward
from roughsql.learn.fitting.fit import train
from roughsql.learn.fitting.learners import Learner
from roughsql.learn.sample import Sample, focus_label
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.quality import quality_of
from roughsql.models.metrics.selection import Guess, chance
from roughsql.models.tree.routing import end_node
from roughsql.progress import Progress
from roughsql.rough.concept_tree.fit import fit_full_tree
from roughsql.rough.method import Task
from roughsql.sql import syntax as q
from roughsql.table.concepts.findings import Evidence, Quality
from roughsql.table.decision_table import DecisionTable
from roughsql.table.folds import Folds, deal
from roughsql.table.runs import Run


@dataclass(frozen=True)
class Validation:
    table: DecisionTable
    """All rows."""
    folds: Folds
    """The rows that were dealt: all, or a sample."""
    predictions: Sequence[Prediction]
    """Weighted as in the table. Neighbours give a label all of the probability."""
    columns: Sequence[Sequence[str]]
    """Those that each fold used."""
    rules: Sequence[int] = ()
    quality: Quality | None = None
    focus: int | None = None
    sample: Sample | None = None
    """Of a learner's folds."""


def cross_validate(design: Design, learner: Learner) -> Validation:
    """The folds are the runs of one fit, so they share its statements. Periods share nothing."""
    first = design.draw()
    if first.table.time:
        return _in_time(design, first, learner)

    def runs(folds: Folds) -> list[Run]:
        columns = tuple(folds.table.columns)
        return [Run(x.train, x.test, columns) for x in _enough(folds, design.folds).splits]

    sample, draft, _ = train(design, first, learner, runs)
    predictions, focus = draft.learnt.predictions, sample.outcome.focus
    quality = sample.quality(predictions, draft.learnt.gain)
    columns = list(map(sample.table.names, draft.columns))
    return Validation(
        first.table, sample.folds, predictions, columns, draft.sizes, quality, focus, sample
    )


def _in_time(design: Design, sample: Sample, learner: Learner) -> Validation:
    folds = _enough(sample.folds, design.folds)
    periods = list(walk_forward(design, sample, learner))
    predictions = [x for period in periods for x in period.predictions]
    gain = sum(period.gain for period in periods)
    return Validation(
        sample.table,
        folds,
        predictions,
        [[column.name for column in period.model.needed] for period in periods],
        [len(period.model.rules) for period in periods],
        sample.quality(predictions, gain if gain > chance(Guess.of(folds.table).loss) else 0.0),
        sample.outcome.focus,
        sample,
    )


def cross_validate_full_tree(task: Task, count: int, seed: int, label: Any) -> Validation:
    """The paper's tree is grown on all rows, so its folds take turns."""
    table, predictions, columns, rules = task.table, [], [], []
    focus = focus_label(table, label)
    if not task.method.may_fetch_rows:
        table.engine.keep_rows_in_place()
    held = table.engine.hold(q.select([q.star()], table.relation))
    folds = _enough(
        deal(replace(table, engine=held.engine, relation=held.relation), count, seed), count
    )
    for number, split in enumerate(folds.splits):
        training, tested, engine = folds.part(split.train), folds.part(split.test), held.engine
        with engine.reporting_to(_InFold(engine.progress, f"Fold {number + 1} of {count}")):
            tree, _ = fit_full_tree(task.on(training), {})
        rates = {x.id: _shares(x.rates, tree.labels, x.label) for x in tree.nodes}
        node = q.named(end_node(tree.root, cells_of(tested)), "node")
        ends = q.select([node, *q.cols(["y", "w"])], tested.relation)
        found = engine.fetch(q.grouped(q.cols(["node", "y"]), [q.total(q.col("w"))], ends))
        predictions += [Prediction(number, rates[end], y, rows) for end, y, rows in sorted(found)]
        columns.append([column.name for column in tree.needed])
        rules.append(len(tree.leaves))
    evidence = _against_the_commonest(predictions, folds)
    rows_in = [folds.efficiency] * len(table.labels)
    quality = quality_of(predictions, focus, evidence, rows_in)
    return Validation(table, folds, predictions, columns, rules, quality, focus)


def cross_validate_neighbours(task: Task, count: int, seed: int) -> Validation:
    from roughsql.rough.neighborhood_search.folds import cross_validate

    folds, labels = _enough(deal(task.table, count, seed), count), range(len(task.table.labels))
    results = list(cross_validate(task, folds))
    predictions = [
        Prediction(number, tuple(float(y == guess) for y in labels), actual, rows)
        for number, (_, confusion) in enumerate(results)
        for (actual, guess), rows in sorted(confusion.items())
    ]
    return Validation(task.table, folds, predictions, [columns for columns, _ in results])


def _against_the_commonest(predictions: Sequence[Prediction], folds: Folds) -> Evidence:
    """By errors, since pure leaves give no usable odds: it must mend more of the guess's than it
    adds, by two standard errors (McNemar's test)."""
    labels = folds.table.labels
    guess = max(range(len(labels)), key=lambda y: labels[y].rows)
    mended = sum(x.weight for x in predictions if x.label == x.actual != guess)
    added = sum(x.weight for x in predictions if x.label != x.actual == guess)
    if mended - added > 2 * math.sqrt((mended + added) / folds.efficiency):
        return Evidence.CLEAR
    return Evidence.WEAK if mended > added else Evidence.NONE


def _shares(
    rates: Mapping[str, float], labels: Sequence[str], vote: str | None
) -> tuple[float, ...]:
    """The node's vote wins a tie."""
    return tuple(rates.get(label, 0.0) + 1e-12 * (label == vote) for label in labels)


def _enough(folds: Folds, count: int) -> Folds:
    table = folds.table
    if count > table.rows:
        raise InputError(
            f"{count:,} folds need as many rows, and {table.source.name} has {table.rows:,} with"
            " a decision. Lower --folds."
        )
    if not folds.splits:
        apart = table.time or table.group
        why = f"{apart.name!r} has too few values" if apart else "there are too few different rows"
        raise InputError(f"No rows can be held out: {why}.")
    return folds


@dataclass
class _InFold(Progress):
    """Says which fold each stage and warning belongs to."""

    outer: Progress
    fold: str

    def stage(self, text: str) -> None:
        self.outer.stage(f"{self.fold}. {text}")

    def statement(self, sql: str, seconds: float) -> None:
        self.outer.statement(sql, seconds)

    def warn(self, text: str) -> None:
        self.outer.warn(f"{self.fold}. {text}")
