"""The one rule by which held-out rows choose among candidates, and what they let a report claim.

A *gain* is a reduction in loss from that of a guess, in nats. A number's loss is its squared error
over twice its variance.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from roughsql.constants import ERROR_SHARE, NEGLIGIBLE, SIGNAL, USEFUL
from roughsql.table.concepts.findings import Evidence
from roughsql.table.decision_table import DecisionTable

Curve = Sequence[float]
"""The held-out gain of candidates of rising size. The first is a guess, which gains 0."""


class Guess(NamedTuple):
    """What a gain is measured from."""

    loss: float
    """On the held-out rows."""
    numeric: bool = False

    @classmethod
    def of(cls, table: DecisionTable, share: float = 1.0) -> "Guess":
        """Where this share of the table's rows is held out."""
        shares = [label.rows / table.rows for label in table.labels if label.rows]
        a_row = -sum(p * math.log(p) for p in shares) if shares else 0.5
        return cls(a_row * table.rows * table.efficiency * share, table.numeric)


def smallest(curve: Curve, guess: Guess, strict: bool = False) -> int:
    """The first candidate that is as good as the best."""
    best = max(curve)
    if best <= chance(guess.loss):
        return 0
    enough = best - tolerance(best, guess, strict)
    return next(place for place, gain in enumerate(curve) if place and gain >= enough)


def tolerance(best: float, guess: Guess, strict: bool) -> float:
    """What a smaller candidate may give up. It shrinks with the loss that is left, so that a huge
    effect hides no small one.

    A further rule claims nothing, and need only be more than negligible. A further column claims
    that it matters: to be `strict`, it must beat chance, and a share of the gain's standard error.
    """
    left = max(guess.loss - best, 0.0)
    if not strict:
        return NEGLIGIBLE * min(best, left)
    nat = left / guess.loss if guess.numeric else 1.0  # A number's noise is what is left.
    return max(chance(left), ERROR_SHARE * math.sqrt(2 * nat * min(best, left)))


def chance(loss: float) -> float:
    """The gain that may be luck, where so much loss is left. A short table can prove little, so
    there a useful share of the loss is given the benefit of the doubt."""
    return min(SIGNAL, USEFUL * loss)


def pooled(curves: Sequence[Curve]) -> list[float]:
    """The sum of the folds' curves. One that ends early stays level."""
    places = range(max(map(len, curves), default=1))
    return [sum(curve[min(place, len(curve) - 1)] for curve in curves) for place in places]


def clear_from(columns: int) -> float:
    """The held-out gain that so many useless columns seldom reach. All folds share the luck of the
    best one, so this is Bonferroni's correction."""
    return SIGNAL + math.log(columns)


def evidence_of(gain: float, columns: int) -> Evidence:
    if gain >= clear_from(columns):
        return Evidence.CLEAR
    return Evidence.WEAK if gain > 0 else Evidence.NONE
