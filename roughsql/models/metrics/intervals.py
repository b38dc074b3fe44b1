"""95% intervals for the figure that the returned model will have on new rows.

Two things make a held-out figure unsure: which rows were held out, and how a model differs with the
rows that it learnt from. The first is found by the delta method, which for an AUC is DeLong's. The
second is the variance between the folds, less what the first explains.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from roughsql.models.metrics.predictions import Prediction, by_fold

Z = 1.96
SHARED_ROWS = 1.5
"""Folds learn from each other's rows, so their errors go together. That multiplies the variance by
between 1, for a strong effect, and 2, for none (Bengio and Grandvalet, 2004)."""


class _Fold(NamedTuple):
    share: float
    """Its weight in the figure."""
    excess: float
    """Its own figure less that of all folds, times `share`."""
    variance: float
    """Of `excess`."""


def auc_interval(
    predictions: Sequence[Prediction], auc: float, labels: Sequence[int], rows_in: Sequence[float]
) -> tuple[float, float]:
    """`auc` is the mean of these labels'. A unit of weight holds `rows_in[y]` independent rows."""
    folds = by_fold(predictions)
    influences = [[0.0] * len(own) for own in folds]
    shares, excesses = [0.0] * len(folds), [0.0] * len(folds)
    for label in labels:
        beaten = [_beaten(own, label) for own in folds]
        sizes = [[_weight(own, label, side) for side in (False, True)] for own in folds]
        pairs = sum(others * hits for others, hits in sizes) * len(labels)
        right = [
            math.fsum(b * x.weight for x, b in zip(own, some, strict=True) if x.actual == label)
            for own, some in zip(folds, beaten, strict=True)
        ]
        area = sum(right) * len(labels) / pairs
        for f, (own, (others, hits)) in enumerate(zip(folds, sizes, strict=True)):
            shares[f] += others * hits / pairs
            excesses[f] += (right[f] - area * others * hits) / pairs
            for place, x in enumerate(own):
                rivals = others if x.actual == label else hits
                influences[f][place] += (beaten[f][place] - area * rivals) / pairs
    variances = [
        math.fsum(u * u * x.weight / rows_in[int(x.actual)] for x, u in zip(own, us, strict=True))
        for own, us in zip(folds, influences, strict=True)
    ]
    variance = _variance(list(map(_Fold, shares, excesses, variances)))
    # One more row of the rarest label, ranked by a coin, keeps a perfect AUC from seeming sure.
    rows: dict[int, float] = defaultdict(float)
    for x in predictions:
        rows[int(x.actual)] += x.weight * rows_in[int(x.actual)]
    fewest = min(rows.values()) * len(labels)  # It moves only that label's part of the mean.
    nearly = (auc * fewest + 0.5) / (fewest + 1)
    variance += (auc - nearly) ** 2
    return rate_interval(auc, nearly * (1 - nearly) / variance) if variance else (auc, auc)


def r2_interval(
    predictions: Sequence[Prediction], r2: float, rows_in: float
) -> tuple[float, float]:
    """Even on the log of the share of the variance that is left, so it stays below 1."""
    weight = math.fsum(x.weight for x in predictions)
    mean = math.fsum(x.actual * x.weight for x in predictions) / weight
    errors = math.fsum((x.actual - x.predicted[0]) ** 2 * x.weight for x in predictions)
    spread = math.fsum((x.actual - mean) ** 2 * x.weight for x in predictions)
    if not (errors and spread):
        return r2, r2

    def fold(own: Sequence[Prediction]) -> _Fold:
        influences = [
            ((x.actual - x.predicted[0]) ** 2 / errors - (x.actual - mean) ** 2 / spread, x.weight)
            for x in own
        ]
        return _Fold(
            math.fsum(w for _, w in influences) / weight,
            math.fsum(u * w for u, w in influences),
            math.fsum(u * u * w for u, w in influences) / rows_in,
        )

    # Even a guess has an error of its own: its mean costs it up to Z² over the rows.
    of_the_mean = (Z / (weight * rows_in)) ** 2
    reach = Z * math.sqrt(_variance(list(map(fold, by_fold(predictions)))) + of_the_mean)
    return 1 - (1 - r2) * math.exp(min(reach, 10)), 1 - (1 - r2) * math.exp(-reach)


def rate_interval(rate: float, rows: float) -> tuple[float, float]:
    """Wilson's, which holds near 0 and 1 too."""
    pull = Z * Z / rows
    middle, reach = rate + pull / 2, math.sqrt(max(pull * rate * (1 - rate), 0) + pull * pull / 4)
    return max((middle - reach) / (1 + pull), 0.0), min((middle + reach) / (1 + pull), 1.0)


def _variance(folds: Sequence[_Fold]) -> float:
    of_rows = math.fsum(x.variance for x in folds)
    if len(folds := [x for x in folds if x.share]) < 2:
        return of_rows
    between = math.fsum(x.excess**2 / x.share for x in folds) * len(folds) / (len(folds) - 1)
    of_models = between - math.fsum(x.variance / x.share for x in folds)
    return SHARED_ROWS * of_rows + max(of_models, 0.0)


def _weight(predictions: Sequence[Prediction], label: int, has_it: bool) -> float:
    return math.fsum(x.weight for x in predictions if (x.actual == label) == has_it)


def _beaten(predictions: Sequence[Prediction], label: int) -> list[float]:
    """For each row, the weight on the other side that it is rightly ranked against, ties half."""
    order = sorted(range(len(predictions)), key=lambda place: predictions[place].predicted[label])
    found, others_below = [0.0] * len(order), 0.0
    hits_above = _weight(predictions, label, True)
    for _, same in groupby(order, lambda place: predictions[place].predicted[label]):
        tied = [(place, predictions[place]) for place in same]
        hits = sum(x.weight for _, x in tied if x.actual == label)
        others = sum(x.weight for _, x in tied) - hits
        for place, x in tied:
            found[place] = others_below + others / 2 if x.actual == label else hits_above - hits / 2
        others_below, hits_above = others_below + others, hits_above - hits
    return found
