"""How folds choose a model's size, and say whether it beats a guess."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

from roughsql.learn.binned import Run
from roughsql.models.metrics.predictions import Prediction
from roughsql.table.concepts.findings import Evidence
from roughsql.table.decision_table import DecisionTable
from roughsql.table.folds import Folds

M = TypeVar("M")

FEWEST_ROWS = 30
"""Fewer rows can't tell a rule from luck, so none are held out."""
FOLDS = 5
ENOUGH_ROWS, ENOUGH_OF_EACH = 8000, 1000
"""Held-out rows that put an AUC within about a point: so many in all, or so many of each label.
A larger sample runs only as many folds as hold them. For a number, half of the first will do."""
MOST_WORK = 1_200_000
"""Rows × columns × scores × folds. Past this, two folds must do."""
SIGNAL = 4.0
"""The fall in held-out loss, in nats, that one useless column reaches less than once in 50."""
USEFUL = 0.003
"""A fall that could be chance still gets a model if it is this share of a guess's loss. That is an
AUC of about 0.54, so only a short table ever has one."""

Curve = Sequence[float]
"""The fall in held-out loss from a guess, in nats, for models of rising size. It starts at 0."""


@dataclass(frozen=True)
class Learnt(Generic[M]):
    """What a learner gives: a model for each run, and how they did on their held-out rows."""

    models: Sequence[M]
    predictions: Sequence[Prediction]
    fall: float
    """In held-out loss from a guess, in nats. 0 if the answer is a guess."""

    @property
    def model(self) -> M:
        """That of the last run, which gives the answer."""
        return self.models[-1]

    def answered_by(self, run: int) -> Self:
        """With this run's model as the answer. If it is a fold, only its own rows speak for it."""
        if run == len(self.models) - 1:
            return self
        own = [x for x in self.predictions if x.fold == run]
        return replace(self, models=[*self.models[:-1], self.models[run]], predictions=own)


def clear_from(columns: int) -> float:
    """The fall in held-out loss that so many useless columns seldom reach. All folds share the luck
    of the best one, so this is Bonferroni's correction."""
    return SIGNAL + math.log(columns)


def evidence_of(fall: float, columns: int) -> Evidence:
    if fall >= clear_from(columns):
        return Evidence.CLEAR
    return Evidence.WEAK if fall > 0 else Evidence.NONE


def guessing_loss(table: DecisionTable) -> float:
    """In nats. A number's loss is its squared error over twice the variance."""
    shares = [label.rows / table.rows for label in table.labels if label.rows]
    return table.rows * table.evidence * (-sum(p * math.log(p) for p in shares) if shares else 0.5)


def worth_fitting(table: DecisionTable) -> float:
    """The least fall in held-out loss that keeps a model. What to claim is another matter."""
    return min(SIGNAL, USEFUL * guessing_loss(table))


def answering_run(runs: Sequence[Run], gains: Sequence[float], fall: float) -> int:
    """The last run, unless it gains far less on its own rows than the folds do on new ones.

    Then it has missed what they found, as a search for a parity rule can, and the figure would
    describe a better model than it. The fold that gains most on its own rows answers in its place.
    """
    if runs[-1].test or fall < SIGNAL or gains[-1] >= fall / 2:
        return len(runs) - 1
    return max(range(len(runs)), key=lambda r: (round(gains[r], 6), r))


def runs_of(folds: Folds, columns: Sequence[int] | None = None) -> list[Run]:
    """The folds that are worth running, then the run on all rows. With --time, the latest folds."""
    table = folds.table
    allowed = tuple(table.columns if columns is None else columns)
    rows = table.rows * table.evidence
    rarest = min((x.rows for x in table.labels), default=table.rows // 4) * table.evidence
    share = min(ENOUGH_ROWS / max(rows, 1), ENOUGH_OF_EACH / max(rarest, 1))
    wanted = (
        max(1, math.ceil(share * FOLDS - 0.1))
        if table.rows * table.evidence_of_weights >= FEWEST_ROWS
        else 0
    )
    work = table.rows * table.evidence_of_weights * len(allowed) * max(len(table.labels) - 1, 1)
    wanted = min(wanted, max(2, int(MOST_WORK / (work or 1))))
    splits = folds.splits[max(len(folds.splits) - wanted, 0) :]
    tested = folds.part({fold for split in splits for fold in split.test})
    if table.time and tested.rows * table.evidence_of_weights < FEWEST_ROWS / 3:
        splits = ()
    return [
        *(Run(s.train, s.test, allowed) for s in splits),
        Run(frozenset(folds.totals), frozenset(), allowed),
    ]


def distinct(runs: Sequence[Run]) -> Sequence[Run]:
    """Without the last run, if it would learn just what the fold before it does."""
    repeats = len(runs) > 1 and runs[-1] == runs[-2]._replace(test=frozenset())
    return runs[:-1] if repeats else runs


def pooled(curves: Sequence[Curve]) -> list[float]:
    """The sum of the folds' curves. One that ends early stays level."""
    sizes = range(max(map(len, curves), default=1))
    return [sum(curve[min(size, len(curve) - 1)] for curve in curves) for size in sizes]


def smallest_within(curve: Curve, share: float, least: float) -> int:
    """The first size that comes within `share` of the best fall; 0 if that is below `least`."""
    best = max(curve)
    if best < least:
        return 0
    return next(size for size, fall in enumerate(curve) if fall >= (1 - share) * best)


def choices(
    runs: Sequence[Run], curves: Sequence[Curve], choose: Callable[[Curve], int]
) -> list[int]:
    """The size of each run's model. A fold's own rows have no say in it, if others can tell.

    But the folds stand for the answer: they make a guess if it does, and only then.
    """
    tested = [r for r, run in enumerate(runs) if run.test]
    sizes = []
    for r in range(len(runs)):
        others = [other for other in tested if other != r]
        judges = others if len(others) > 1 else tested
        curve = pooled([curves[judge] for judge in judges])
        sizes.append(choose([fall * len(tested) / max(len(judges), 1) for fall in curve]))
    if runs[-1].test:
        return sizes
    return [size or sizes[-1] for size in sizes] if sizes[-1] else [0] * len(runs)
