"""How folds choose a model's size, and say whether it beats a guess."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from roughsql.learners.binned import Run
from roughsql.learners.quality import Prediction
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
"""The fall in held-out log loss, in nats, that chance reaches less than once in 50 tables."""

Curve = Sequence[float]
"""The fall in held-out loss from a guess, in nats, for models of rising size. It starts at 0."""


@dataclass(frozen=True)
class Learnt(Generic[M]):
    """What a learner gives: a model for each run, and how they did on their held-out rows."""

    models: Sequence[M]
    predictions: Sequence[Prediction]
    fall: float
    """In held-out loss from a guess, in nats."""

    @property
    def model(self) -> M:
        """That of the last run, which gives the answer."""
        return self.models[-1]

    @property
    def signal(self) -> bool:
        return self.fall >= SIGNAL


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


def smallest_within(curve: Curve, share: float) -> int:
    """The first size that comes within `share` of the best fall; 0 if even that is no signal."""
    best = max(curve)
    if best < SIGNAL:
        return 0
    return next(size for size, fall in enumerate(curve) if fall >= (1 - share) * best)


def choices(
    runs: Sequence[Run], curves: Sequence[Curve], choose: Callable[[Curve], int]
) -> list[int]:
    """The size of each run's model. A fold's own rows have no say in it, if others can tell."""
    tested = [r for r, run in enumerate(runs) if run.test]
    sizes = []
    for r in range(len(runs)):
        others = [other for other in tested if other != r]
        judges = others if len(others) > 1 else tested
        curve = pooled([curves[judge] for judge in judges])
        sizes.append(choose([fall * len(tested) / max(len(judges), 1) for fall in curve]))
    return sizes
