"""Boosts every run, lets the folds choose the number of rounds, and scores their held-out rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from roughsql.learners.binned import Binned, Run
from roughsql.learners.limits import Limits
from roughsql.learners.outcome import fixed
from roughsql.learners.quality import Prediction
from roughsql.learners.scorecard.bins import Sheet, sheet_of
from roughsql.learners.scorecard.boosting import Patience, boost, share_left
from roughsql.learners.scorecard.losses import Loss, loss_for
from roughsql.learners.scorecard.scores import score_sql
from roughsql.learners.scorecard.search import Path
from roughsql.learners.scorecard.steps import Points
from roughsql.learners.validation import Learnt, choices, pooled, smallest_within
from roughsql.queries import syntax as q

PATIENCE = Patience(rounds=6, share=0.012)
NEAR_THE_BEST = 0.018
"""Rounds that add less than this share of the fall in held-out loss aren't worth their rules.
Like the patience, it is scaled by the share of the loss that is left."""
SCORE_PARTS = 2**12
"""Held-out scores are fetched in these parts of 1."""


@dataclass(frozen=True)
class Boosted:
    """The paths of some runs. Any number of rounds of each is a scorecard."""

    binned: Binned
    loss: Loss
    paths: Sequence[Path]

    @classmethod
    def of(
        cls, binned: Binned, runs: Sequence[Run], limits: Limits, patience: Patience
    ) -> "Boosted":
        loss = loss_for(binned)
        return cls(binned, loss, boost(binned, runs, loss, limits, patience))

    def rounds(self, share: float) -> list[int]:
        """For each run, the fewest rounds that come within `share` of the best held-out fall."""
        runs = [path.run for path in self.paths]
        if not any(run.test for run in runs):
            return [len(path.rounds) for path in self.paths]
        curves = [path.falls for path in self.paths]
        return choices(runs, curves, partial(smallest_within, share=share))

    @property
    def fall(self) -> float:
        return max(pooled([path.falls for path in self.paths]))

    def predictions(self, rounds: Sequence[int]) -> list[Prediction]:
        """Each run's predictions for its held-out rows, after so many rounds."""
        binned, outcome = self.binned, self.binned.outcome
        tested = {r: p.points(rounds[r]) for r, p in enumerate(self.paths) if p.run.test}
        if not tested:
            return []
        found = binned.engine.fetch(self._scored(tested))
        return [
            Prediction(
                r, self.loss.predict([s / SCORE_PARTS for s in scores]), y, outcome.weight(y, w)
            )
            for r, y, *scores, w in sorted(found)
        ]

    def sheet(self, run: int, rounds: int) -> Sheet:
        """The run's scorecard, on the scale of the table."""
        path = self.paths[run]
        base, rules, _ = sheet_of(self.binned, path.points(rounds), len(self.loss.base))
        used = {self.binned.column(test.column) for concept in rules for test in concept}
        gains = path.gains(rounds)
        start = [a + b for a, b in zip(self.loss.base, base, strict=True)]
        scale = self.binned.outcome.spread
        return Sheet(
            self.loss.in_the_table(start),
            {concept: tuple(x * scale for x in worth) for concept, worth in rules.items()},
            {column: gains.get(column, 0.0) for column in sorted(used)},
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


def learn_scorecard(binned: Binned, runs: Sequence[Run], limits: Limits) -> Learnt[Sheet]:
    """Small steps make better rules but more of them, so a cap is applied only where it binds."""
    for capped in (False, True):
        boosted = Boosted.of(binned, runs, limits if capped else limits.uncapped(), PATIENCE)
        rounds = boosted.rounds(NEAR_THE_BEST * share_left(boosted.paths))
        sheets = [boosted.sheet(r, size) for r, size in enumerate(rounds)]
        if limits.max_rules is None or all(len(x.rules) <= limits.max_rules for x in sheets):
            break
    return Learnt(sheets, boosted.predictions(rounds), boosted.fall)
