"""Boosts every run, lets the folds choose the number of rounds, and scores their held-out rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from roughsql.learn.binned import Binned, Run
from roughsql.learn.limits import Limits
from roughsql.learn.outcome import fixed
from roughsql.learn.scorecard.backfitting import Backfitting
from roughsql.learn.scorecard.bins import Sheet, sheet_of
from roughsql.learn.scorecard.boosting import Patience, boost, share_left
from roughsql.learn.scorecard.losses import Loss, loss_for
from roughsql.learn.scorecard.scores import score_sql
from roughsql.learn.scorecard.search import Path
from roughsql.learn.scorecard.steps import Points, summed
from roughsql.learn.study import Study
from roughsql.learn.validation import (
    SIGNAL,
    Learnt,
    answering_run,
    choices,
    pooled,
    smallest_within,
    worth_fitting,
)
from roughsql.models.metrics.predictions import Prediction
from roughsql.sql import syntax as q

PATIENCE = Patience(rounds=6, share=0.012)
NEAR_THE_BEST = 0.018
"""Rounds that add less than this share of the fall in held-out loss aren't worth their rules.
Like the patience, it is scaled by the share of the loss that is left."""
SCORE_PARTS = 2**12
"""Held-out scores are fetched in these parts of 1."""


@dataclass(frozen=True)
class Boosted:
    """The paths of some runs. Any number of rounds of each is a scorecard."""

    study: Study
    loss: Loss
    paths: Sequence[Path]
    _points: dict[tuple[frozenset[int], int], Points] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study, runs: Sequence[Run], limits: Limits, patience: Patience) -> "Boosted":
        loss = loss_for(study.binned)
        return cls(study, loss, boost(study.binned, runs, loss, limits, patience))

    @property
    def binned(self) -> Binned:
        return self.study.binned

    def rounds(self, share: float) -> list[int]:
        """For each run, the fewest rounds that come within `share` of the best held-out fall."""
        runs = [path.run for path in self.paths]
        if not any(run.test for run in runs):
            return [len(path.rounds) for path in self.paths]
        curves = [path.falls for path in self.paths]
        least = worth_fitting(self.binned.table)
        rounds = choices(runs, curves, partial(smallest_within, share=share, least=least))
        has_rules = runs[-1].test or self.paths[-1].gains(rounds[-1])
        rounds = rounds if has_rules or max(pooled(curves)) >= SIGNAL else [0] * len(runs)
        # The first round is that of the columns to keep.
        return [max(size, bool(self.binned.table.keep)) for size in rounds]

    def fall(self, rounds: Sequence[int]) -> float:
        curve = pooled([path.falls for path in self.paths])
        size = rounds[-1] if not self.paths[-1].run.test else curve.index(max(curve))
        is_fitted = any(rounds) and max(curve) >= worth_fitting(self.binned.table)
        return curve[min(size, len(curve) - 1)] if is_fitted else 0.0

    def answering_run(self, rounds: Sequence[int]) -> int:
        gains = [sum(x.gains(size).values()) for x, size in zip(self.paths, rounds, strict=True)]
        return answering_run([path.run for path in self.paths], gains, self.fall(rounds))

    def points(self, run: int, rounds: int, on_all_rows: bool = False) -> Points:
        """For a number, those that give its training rows, or all rows, their real means."""
        path, study = self.paths[run], self.study
        if not study.table.numeric:
            return path.points(rounds)
        backfitting = Backfitting(self.binned, path.rulebook, path.sides(rounds))
        [base], key = self.loss.base, (path.run.train, rounds)
        if key not in self._points:
            whole = summed([path.points(rounds), {((), 0): base}])
            self._points[key] = backfitting.fitted(whole, study.folds.part(path.run.train))
        points = self._points[key]
        if on_all_rows and study.is_sampled:
            points = backfitting.fitted(points, study.table, passes=1)
        return summed([points, {((), 0): -base}])

    def predictions(self, rounds: Sequence[int]) -> list[Prediction]:
        """Each run's predictions for its held-out rows, after so many rounds."""
        binned, outcome = self.binned, self.binned.outcome
        tested = {r: self.points(r, rounds[r]) for r, p in enumerate(self.paths) if p.run.test}
        if not tested:
            return []
        found = binned.engine.fetch(self._scored(tested))
        return [
            outcome.prediction(r, self.loss.predict([s / SCORE_PARTS for s in scores]), y, w)
            for r, y, *scores, w in sorted(found)
        ]

    def sheet(self, run: int, rounds: int, on_all_rows: bool = False) -> Sheet:
        """The run's scorecard, on the scale of the table."""
        path = self.paths[run]
        points = self.points(run, rounds, True) if on_all_rows else path.points(rounds)
        base, rules, *_ = sheet_of(self.binned, points, len(self.loss.base))
        used = {self.binned.column(test.column) for concept in rules for test in concept}
        gains = path.gains(rounds)
        start = [a + b for a, b in zip(self.loss.base, base, strict=True)]
        scale = self.binned.outcome.spread
        return Sheet(
            self.loss.in_the_table(start),
            {concept: tuple(x * scale for x in worth) for concept, worth in rules.items()},
            {column: gains.get(column, 0.0) for column in sorted(used)},
            path.forgone,
        )

    def _scored(self, points: Mapping[int, Points]) -> q.Query:
        binned = self.binned
        scores = [
            fixed(q.add([q.lit(base), score_sql(binned, points, k)]) * SCORE_PARTS)
            for k, base in enumerate(self.loss.base)
        ]
        return q.grouped(
            [*q.cols(["r", "y"]), *scores],
            [q.total(q.col("w"))],
            binned.each_run([path.run for path in self.paths]),
            binned.values_of([concept for own in points.values() for concept, _ in own]),
            where=q.col("held").eq(1),
        )


def learn_scorecard(study: Study, runs: Sequence[Run], limits: Limits) -> Learnt[Sheet]:
    """Small steps make better rules but more of them, so a cap is applied only where it binds."""
    for capped in (False, True):
        boosted = Boosted.of(study, runs, limits if capped else limits.uncapped(), PATIENCE)
        rounds = boosted.rounds(NEAR_THE_BEST * share_left(boosted.paths, study.table.numeric))
        sheets = [boosted.sheet(r, size) for r, size in enumerate(rounds)]
        if limits.max_rules is None or all(len(x.rules) <= limits.max_rules for x in sheets):
            break
    learnt = Learnt(sheets, boosted.predictions(rounds), boosted.fall(rounds))
    if runs[-1].test:
        return learnt
    run = boosted.answering_run(rounds)
    sheets[run] = boosted.sheet(run, rounds[run], on_all_rows=True)
    return learnt.answered_by(run)
