"""The one rule by which held-out rows choose among candidates, and what they let a report claim.

A *gain* is a reduction in loss from that of a guess, in nats. A number's loss is its squared error
over twice its variance.
"""

import math
from collections.abc import Sequence

from roughsql.constants import NEGLIGIBLE, SIGNAL, USEFUL
from roughsql.table.concepts.findings import Evidence
from roughsql.table.decision_table import DecisionTable

Curve = Sequence[float]
"""The held-out gain of candidates of rising size. The first is a guess, which gains 0."""


def smallest(curve: Curve, guess: float, beat_chance: bool = False) -> int:
    """The first candidate that is as good as the best. `guess` is the held-out loss of a guess."""
    best = max(curve)
    if best <= chance(guess):
        return 0
    enough = best - tolerance(best, guess, beat_chance)
    return next(place for place, gain in enumerate(curve) if gain >= enough)


def tolerance(best: float, guess: float, beat_chance: bool) -> float:
    """What a smaller candidate may give up: a negligible share of the best gain, or of the loss
    that is left if that is less, so that a huge effect hides no small one.

    A further rule claims nothing. A further column claims that it matters, and must `beat_chance`.
    """
    left = max(guess - best, 0.0)
    return max(NEGLIGIBLE * min(best, left), chance(left) * beat_chance)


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


def guessing_loss(table: DecisionTable) -> float:
    shares = [label.rows / table.rows for label in table.labels if label.rows]
    return table.rows * table.evidence * (-sum(p * math.log(p) for p in shares) if shares else 0.5)
