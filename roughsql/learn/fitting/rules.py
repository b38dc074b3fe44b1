"""Minimal rules for each fold and for all rows, and how the folds' rules do on held-out rows."""

import math
from collections import Counter
from collections.abc import Sequence

from roughsql.errors import InputError
from roughsql.learn.census import cells_of
from roughsql.learn.sample import Sample
from roughsql.learn.validation import Learnt
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.model import Ask
from roughsql.models.rules.voting import Ballot
from roughsql.models.scoring import with_steps
from roughsql.options import Comparing, Modelling
from roughsql.rough.rules.induction import induce
from roughsql.sql import syntax as q
from roughsql.table.binning import Binning
from roughsql.table.decision_table import DecisionTable
from roughsql.table.runs import Run


def learn_rules(
    sample: Sample, runs: Sequence[Run], binning: Binning, comparing: Comparing, options: Modelling
) -> Learnt[Ballot]:
    """The run that tests no rows gets all of the table's, not only the sample's."""
    sample.table.require_classes("--model rules")
    if not sample.table.engine.may_fetch_rows:
        raise InputError(
            "--model rules reads distinct rows out of the warehouse to cover them, and --sample"
            " all keeps them inside. Leave out --sample, or use --model tree."
        )

    def learnt(run: Run) -> Ballot:
        table = sample.folds.part(run.train) if run.test else sample.whole
        caps = options.of_a_share(table.rows / sample.table.rows)
        return induce(table.only(run.columns), binning, comparing, caps)

    ballots = [learnt(run) for run in reversed(runs)][::-1]  # All rows first: they may be refused.
    held_out = [
        prediction
        for fold, (run, ballot) in enumerate(zip(runs, ballots, strict=True))
        if run.test
        for prediction in _predictions(fold, ballot, sample.folds.part(run.test))
    ]
    predictions = [sample.outcome.prediction(*x[:3], int(x.weight)) for x in held_out]
    return Learnt(ballots, predictions, _information(held_out, sample.outcome.efficiency))


def _predictions(fold: int, ballot: Ballot, rows: DecisionTable) -> list[Prediction]:
    ask = Ask(every_label=True)
    scoring = ballot.scoring(cells_of(rows), ask)
    keys = [scoring.added[name] for name in ask.probabilities(ballot.labels)]
    scored = with_steps(rows.engine, rows.relation, scoring.steps)
    found = rows.engine.fetch(q.grouped([*keys, q.col("y")], [q.total(q.col("w"))], scored))
    return [Prediction(fold, tuple(shares), y, w) for *shares, y, w in sorted(found)]


def _information(predictions: Sequence[Prediction], efficiency: float) -> float:
    """What the predicted labels tell about the actual ones, in nats, less Akaike's penalty.

    Shares of votes are far too sure to be judged by their loss. Predictions that are right less
    often than chance tell nothing.
    """
    both, predicted, actual = Counter[tuple[int, float]](), Counter[int](), Counter[float]()
    for x in predictions:
        rows = int(x.weight)
        both[x.label, x.actual] += rows
        predicted[x.label] += rows
        actual[x.actual] += rows
    rows = both.total()
    if sum(both[y, y] * rows - predicted[y] * actual[y] for y in predicted) <= 0:
        return 0.0
    nats = sum(n * math.log(n * rows / (predicted[p] * actual[a])) for (p, a), n in both.items())
    return max(nats * efficiency - (len(predicted) - 1) * (len(actual) - 1), 0.0)
