"""What a learner returns, and how its folds choose the size of each run's model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

from roughsql.constants import CLEAN, SIGNAL
from roughsql.learn.sample import Sample
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.selection import Curve, Guess, pooled, smallest
from roughsql.table.runs import Run

M = TypeVar("M")


@dataclass(frozen=True)
class Learnt(Generic[M]):
    """A model for each run, and how they did on their held-out rows."""

    models: Sequence[M]
    predictions: Sequence[Prediction]
    gain: float
    """On the held-out rows. 0 if the answer is a guess."""
    is_of_a_fold: bool = False

    @property
    def model(self) -> M:
        """That of the last run, which gives the answer."""
        return self.models[-1]

    def checked(self, runs: Sequence[Run], gains: Sequence[float]) -> Self:
        """Makes the figures those of the answer. `gains` are each run's on its own training rows.

        If the last run gains far less there than the folds do on new rows, it has missed what they
        found, as a search for a parity rule can. The best fold then answers in its place, and only
        that fold's rows speak for it.
        """
        if runs[-1].test or self.gain < SIGNAL or gains[-1] >= self.gain / 2:
            return self
        run = max(range(len(runs) - 1), key=lambda r: (round(gains[r], 6), r))
        own = [x for x in self.predictions if x.fold == run]
        return replace(
            self, models=[*self.models[:-1], self.models[run]], predictions=own, is_of_a_fold=True
        )


def choices(
    runs: Sequence[Run], curves: Sequence[Curve], guess: Guess, strict: bool = False
) -> list[int]:
    """Each run's candidate. A fold's own rows have no say in it, if other folds can tell.

    But the folds stand for the answer: they make a guess if it does, and only then. Where nothing
    is held out, the largest candidate wins.
    """
    tested = [r for r, run in enumerate(runs) if run.test]
    if not tested:
        return [len(curve) - 1 for curve in curves]

    def choice(judges: Sequence[int]) -> int:
        curve = pooled([curves[judge] for judge in judges])
        return smallest([x * len(tested) / len(judges) for x in curve], guess, strict)

    answer = choice(tested)
    if len(tested) < 3 or not (answer or runs[-1].test):
        return [answer] * len(runs)
    own = [choice([other for other in tested if other != r]) for r in range(len(runs))]
    return own if runs[-1].test else [place or answer for place in own]


def gain_of(runs: Sequence[Run], curves: Sequence[Curve], chosen: Sequence[int]) -> float:
    """The held-out gain of the answer's candidate. Without an answer, of the folds' best."""
    curve = pooled(curves)
    return max(curve[place] for place in (chosen if runs[-1].test else chosen[-1:]))


def first_as_good(
    sample: Sample,
    runs: Sequence[Run],
    gains: Sequence[float],
    predictions: Sequence[Sequence[Prediction]],
) -> int:
    """Of models of different kinds, from the simplest, the first that is as good as the best.

    In a clean table a few odd rows decide the loss, so there it is the first whose errors are the
    fewest, to within a standard error.
    """
    if not sample.table.numeric:
        counts = list(map(sample.errors, predictions))
        if (least := min(errors / guessing for errors, guessing in counts)) <= CLEAN:
            allowed = (least * guessing + math.sqrt(least * guessing) for _, guessing in counts)
            return next(n for n, most in enumerate(allowed) if counts[n][0] <= most + 1e-9)
    return max(smallest([0.0, *gains], sample.guess(runs), strict=True) - 1, 0)
