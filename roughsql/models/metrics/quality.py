"""How good predictions are: AUC, log loss, lift and calibration, or R² for a number."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple

from roughsql.models.metrics.intervals import auc_interval, r2_interval
from roughsql.models.metrics.predictions import Prediction, by_fold
from roughsql.table.concepts.findings import Decile, Evidence, Quality

LEAST_PROBABILITY = 1e-6
"""A label that was given less is charged for this, so one row can't make the loss infinite."""
CONFIDENCES = (0.98, 0.99, 0.995, 0.999)
CERTAIN = 0.98
"""The share of held-out `certain` predictions that must be right. It leaves a point for chance."""


def quality_of(
    predictions: Sequence[Prediction],
    focus: int | None,
    evidence: Evidence,
    rows_in: Sequence[float] = (),
) -> Quality:
    """`focus` is the label that lift and calibration speak of, and None for a number.

    An interval needs `rows_in`: the independent rows in a unit of weight, by label or for a number.
    """
    rows = math.fsum(x.weight for x in predictions)
    if focus is None:
        mean = math.fsum(x.actual * x.weight for x in predictions) / rows
        spread = math.fsum((x.actual - mean) ** 2 * x.weight for x in predictions)
        errors = [(abs(x.actual - x.predicted[0]), x.weight) for x in predictions]
        r2 = 1 - math.fsum(e * e * w for e, w in errors) / spread if spread else 0.0
        return Quality(
            rows,
            evidence,
            _deciles(_ranked((x.predicted[0], x.actual, x.weight) for x in predictions)),
            r2=r2,
            guess_mae=math.fsum(abs(x.actual - mean) * x.weight for x in predictions) / rows,
            mae=math.fsum(e * w for e, w in errors) / rows,
            interval=r2_interval(predictions, r2, rows_in[0]) if rows_in else None,
        )
    ranked = _ranked((x.predicted[focus], x.actual == focus, x.weight) for x in predictions)
    labels = range(len(predictions[0].predicted))
    every = {label: _auc(predictions, label) for label in ([focus] if len(labels) == 2 else labels)}
    areas = {label: area for label, area in every.items() if area is not None}
    auc, interval = sum(areas.values()) / len(areas) if areas else 0.5, None
    if rows_in:
        interval = auc_interval(predictions, auc, list(areas), rows_in) if areas else (0.0, 1.0)
    losses = (
        -math.log(max(x.predicted[int(x.actual)], LEAST_PROBABILITY)) * x.weight
        for x in predictions
    )
    return Quality(
        rows,
        evidence,
        _deciles(ranked),
        auc=auc,
        log_loss=math.fsum(losses) / rows,
        accuracy=math.fsum(x.weight for x in predictions if x.label == x.actual) / rows,
        lift=_lift(ranked),
        ks=_ks(ranked) if len(labels) == 2 else None,
        gini=2 * auc - 1 if len(labels) == 2 else None,
        interval=interval,
    )


def certain_from(predictions: Iterable[Prediction]) -> float | None:
    """The least confidence from which held-out predictions were nearly always right, if any.

    Each predicted label must pass on its own, or a common one would hide a rare one's errors.
    """
    sure = [x for x in predictions if max(x.predicted) >= CONFIDENCES[0]]
    for confidence in CONFIDENCES:
        made, right = defaultdict[int, float](float), defaultdict[int, float](float)
        for x in sure:
            if max(x.predicted) >= confidence:
                made[x.label] += x.weight
                right[x.label] += x.weight * (x.label == x.actual)
        each_label = all(right[y] >= CERTAIN * made[y] - 1 for y in made)
        if each_label and sum(right.values()) >= CERTAIN * sum(made.values()):
            return confidence
    return None


class _Tie(NamedTuple):
    """The rows that share one score."""

    score: float
    weight: float
    hits: float
    """The weight of those with the label, or the sum of their numbers."""


def _ranked(scored: Iterable[tuple[float, float, float]]) -> list[_Tie]:
    """(score, outcome, weight) rows, merged by score, from the highest."""
    sums: dict[float, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for score, outcome, weight in scored:
        own = sums[score]
        own[0] += weight
        own[1] += weight * outcome
    return [_Tie(score, *sums[score]) for score in sorted(sums, reverse=True)]


def _auc(predictions: Sequence[Prediction], label: int) -> float | None:
    """The share of pairs, of a row with the label and one without, that are ranked rightly.

    Only rows of one fold make a pair, since the folds' models needn't share a scale.
    """
    right = pairs = 0.0
    for fold in by_fold(predictions):
        above = others = 0.0
        for tie in _ranked((x.predicted[label], x.actual == label, x.weight) for x in fold):
            misses = tie.weight - tie.hits
            right += misses * (above + tie.hits / 2)
            above, others = above + tie.hits, others + misses
        pairs += above * others
    return right / pairs if pairs else None


def _ks(ranked: Sequence[_Tie]) -> float:
    """The most by which a cut-off catches a greater share of the label than of the other rows.

    One cut-off serves all folds, since the best of each fold's own would flatter the model.
    """
    hits = math.fsum(x.hits for x in ranked)
    others = math.fsum(x.weight - x.hits for x in ranked)
    if not (hits and others):
        return 0.0
    return max(
        accumulate((x.hits / hits - (x.weight - x.hits) / others for x in ranked), initial=0.0)
    )


def _lift(ranked: Sequence[_Tie]) -> float | None:
    """Of a tie that straddles the end of the top tenth, a share is taken."""
    rows, hits = math.fsum(x.weight for x in ranked), math.fsum(x.hits for x in ranked)
    room, caught = rows / 10, 0.0
    for tie in ranked:
        taken = min(room, tie.weight)
        caught, room = caught + tie.hits * taken / tie.weight, room - taken
    return 10 * caught / hits if hits else None


def _deciles(ranked: Sequence[_Tie]) -> tuple[Decile, ...]:
    """A tie goes to the tenth that holds its middle."""
    rows, passed = math.fsum(x.weight for x in ranked), 0.0
    tenths: dict[int, list[_Tie]] = defaultdict(list)
    for tie in ranked:
        tenths[int(10 * (passed + tie.weight / 2) / rows)].append(tie)
        passed += tie.weight
    deciles = []
    for ties in tenths.values():
        weight = math.fsum(x.weight for x in ties)
        predicted = math.fsum(x.score * x.weight for x in ties) / weight
        observed = math.fsum(x.hits for x in ties) / weight
        deciles.append(Decile(weight / rows, predicted, observed, ties[-1].score))
    return tuple(deciles)
