"""Cross-validation in time. Each period is scored by a model that was fitted, and sized, on the
earlier rows alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from roughsql.constants import FEWEST_ROWS
from roughsql.errors import InputError
from roughsql.learn.auto.method import Auto
from roughsql.learn.census import cells_of, take_census
from roughsql.learn.design import Design
from roughsql.learn.fitting.fit import columns_of_runs
from roughsql.learn.fitting.learners import Learner
from roughsql.learn.sample import Sample
from roughsql.models.description import describe
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.quality import LEAST_PROBABILITY
from roughsql.models.model import Ask, Model
from roughsql.models.scoring import Scored
from roughsql.sql import syntax as q
from roughsql.table.binning import Binning
from roughsql.table.decision_table import DecisionTable
from roughsql.table.runs import runs_of
from roughsql.table.survey import Survey


class ScoredPeriod(NamedTuple):
    model: Model
    predictions: Sequence[Prediction]
    """Weighted as in the table."""
    gain: float
    """Over a guess that is made from the earlier rows too."""


def walk_forward(design: Design, sample: Sample, learner: Learner) -> Iterator[ScoredPeriod]:
    for number, split in enumerate(sample.folds.splits):
        # With this scale, --min-rows still speaks of the table's rows.
        scale = sample.table.scale * sample.table.rows / sample.drawn.rows
        earlier = replace(sample.folds.part(split.train), time=None, scale=scale)
        model = _fitted(design, sample.label, learner, earlier)
        found = [
            Prediction(number, tuple(predicted), y, w)
            for *predicted, y, w in _scored(model, sample.folds.part(split.test))
        ]
        gain = _gain(found, earlier) * sample.outcome.efficiency
        yield ScoredPeriod(model, [_in_the_table(sample, x) for x in found], gain)


def _fitted(design: Design, label: str | None, learner: Learner, rows: DecisionTable) -> Model:
    sample = Sample.of(Survey(rows, rows), label, Binning(), seed=design.seed)
    task, runs = design.task(rows), runs_of(sample.folds)
    if isinstance(task.method, Auto) and task.method.costs is not None and not runs[0].test:
        raise InputError(
            "With --time, --costs are weighed on the rows before each period, which needs"
            f" {FEWEST_ROWS} rows that can be held out. The first period is too short for that."
            " Make it longer with fewer --folds, or leave out --costs."
        )
    runs = list(columns_of_runs(task, sample, runs)[0])
    draft = learner.learn(sample, runs, task.binning)
    columns = sample.described(rows.names(rows.columns))
    census = take_census(sample, draft.concepts, draft.key)
    sample.drop()
    return draft.model(census, describe(rows, columns, task.method.name, {}))


def _scored(model: Model, rows: DecisionTable) -> list[tuple[float, ...]]:
    """(each label's probability or the number, the outcome, the weight)"""
    ask = Ask(every_label=True)
    scored = Scored.of(model, rows.engine, rows.relation, cells_of(rows), ask)
    keys = [scored.added[name] for name in ask.probabilities(model.labels) or ["prediction"]]
    query = q.grouped([*keys, q.col("y")], [q.total(q.col("w"))], scored.relation)
    return sorted(rows.engine.fetch(query))


def _gain(found: Sequence[Prediction], earlier: DecisionTable) -> float:
    """For units of the sample's weight."""
    if earlier.numeric:
        guessing = math.fsum((x.actual - earlier.mean) ** 2 * x.weight for x in found)
        errors = math.fsum((x.actual - x.predicted[0]) ** 2 * x.weight for x in found)
        return sum(x.weight for x in found) * (1 - errors / guessing) / 2 if guessing else 0.0

    def log(chance: float) -> float:
        return math.log(max(chance, LEAST_PROBABILITY))

    shares = [label.rows / earlier.rows for label in earlier.labels]
    return math.fsum(
        (log(x.predicted[int(x.actual)]) - log(shares[int(x.actual)])) * x.weight for x in found
    )


def _in_the_table(sample: Sample, x: Prediction) -> Prediction:
    outcome = sample.outcome
    predicted = x.predicted if outcome.numeric else outcome.chances(x.predicted)
    return outcome.prediction(x.fold, predicted, x.actual, int(x.weight))
