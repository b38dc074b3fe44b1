"""How good the predictions are on the new rows that have the decision."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from sqlglot import exp

from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.quality import LEAST_PROBABILITY, quality_of
from roughsql.models.model import Model
from roughsql.models.monitoring.watched import Period, Sums, Watched, where
from roughsql.sql import syntax as q
from roughsql.sql.lookup import looked_up
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.findings import Evidence, Quality

STEPS_OF_TWO_LABELS, STEPS_OF_MORE = 2**16, 2**9
"""Steps in a unit of log odds, within which probabilities count as tied. With two labels a model
gives few different ones, and the steps part them all. With more, they bound what is fetched."""
TINY = 1e-290
"""Keeps the log odds of 0 and 1 finite."""
STEPS_A_DEVIATION = 256
"""Likewise for predicted numbers, whose steps serve only to find the tenths."""
LARGEST = 1e100
"""A row's excess error is cut off here, so that its square can be added up."""
SIGNAL = 2.0
"""The standard errors by which predictions must beat a guess."""


class Measured(NamedTuple):
    """`quality.rows` are effective rows."""

    quality: Quality
    error_deviation: float = 0.0
    """For a number, the standard deviation of the absolute error."""
    excess: tuple[float, float] = (0.0, 0.0)
    """For a number, the mean and the standard deviation of a row's squared error, less what the
    held-out R² allows it. The mean is 0 if that R² still holds."""


def measured(watched: Watched, label: str | None) -> dict[Period, Measured]:
    """`label` is that of lift and calibration. A period with no decisions is left out."""
    if watched.outcome is None:
        return {}
    if label is None:
        return _of_numbers(watched, watched.outcome)
    return _of_labels(watched, watched.outcome, watched.model.labels.index(label))


def auc_error(auc: float, hits: float, rows: float) -> float:
    """An upper bound on an AUC's standard error (Birnbaum and Klose)."""
    return math.sqrt(max(auc * (1 - auc), 1 / rows) / max(min(hits, rows - hits), 1))


def _of_labels(watched: Watched, y: Expr, focus: int) -> dict[Period, Measured]:
    """One statement sums each row's loss and hit. Another counts each label's probabilities.

    Without every label's probability, the AUC is that of `focus`, and there is no log loss.
    """
    labels, added, known = watched.model.labels, watched.scored.added, q.not_null(y)
    every = {k: added[name] for k in range(len(labels)) if (name := f"probability_{k}") in added}
    by_text = sorted((label, k) for k, label in enumerate(labels))
    is_right = looked_up(added["prediction"], by_text, q.lit, q.lit(None)).eq(y)
    own = q.switch(y, every.items(), 0) if every else q.lit(0)
    loss = -exp.Ln(
        this=q.case((own > q.lit(LEAST_PROBABILITY), own), default=q.lit(LEAST_PROBABILITY))
    )
    totals = watched.sums([], [where(is_right), loss], where=known)

    ranked = every if every and len(labels) > 2 else {focus: added["probability"]}
    each = q.small(q.join(watched.engine.constants(roughsql_label=list(ranked)), "l"))
    k = q.col("roughsql_label")
    p = q.switch(k, ranked.items())
    steps = STEPS_OF_MORE if len(labels) > 2 else STEPS_OF_TWO_LABELS
    log_odds = exp.Ln(this=p + q.lit(TINY)) - exp.Ln(this=q.lit(1) - p + q.lit(TINY))
    keys = [k, exp.Floor(this=log_odds * steps + q.lit(0.5)), where(y.eq(k))]
    found = {}
    for period, counted in watched.sums(keys, [p], each, where=known).items():
        rows, right, lost = totals[period].get((), [0, 0, 0])
        if rows:
            found[period] = Measured(
                replace(
                    _one_against_the_rest(counted, focus),
                    accuracy=right / rows,
                    log_loss=lost / rows if every else None,
                )
            )
    return found


def _one_against_the_rest(counted: Sums, focus: int) -> Quality:
    """The lift and calibration of `focus`, with the mean AUC of the labels that occur."""
    steps: dict[tuple[int, float], list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for (label, step, has_it), (rows, summed) in counted.items():
        steps[label, step][has_it] += rows
        steps[label, step][2] += summed
    predictions: dict[int, list[Prediction]] = defaultdict(list)
    for (label, _), (others, hits, summed) in steps.items():
        p = summed / (others + hits)
        predictions[label] += [
            Prediction(0, (1 - p, p), y, w) for y, w in enumerate((others, hits)) if w
        ]
    qualities = {label: quality_of(some, 1, Evidence.NONE) for label, some in predictions.items()}
    areas, signal = [], False
    for label, quality in qualities.items():
        hits = sum(x.weight for x in predictions[label] if x.actual)
        if len({x.actual for x in predictions[label]}) == 2:
            areas.append(quality.value)
            signal |= quality.value - 0.5 > SIGNAL * auc_error(0.5, hits, quality.rows)
    auc = sum(areas) / len(areas) if areas else None
    return replace(qualities[focus], auc=auc, evidence=Evidence.CLEAR if signal else Evidence.NONE)


def _of_numbers(watched: Watched, y: Expr) -> dict[Period, Measured]:
    """One statement. Sums are measured from the training's mean, so that no digits cancel."""
    counts = watched.model.counts
    mean, step = counts.rate(None), (counts.deviation or 1) / STEPS_A_DEVIATION
    actual, predicted = (q.add([x, q.lit(-mean)]) for x in (y, watched.scored.added["prediction"]))
    error = actual - predicted
    allowed = q.product([actual, actual, q.lit(1.0 - _claimed_r2(watched.model))])
    scaled = exp.Paren(this=error * error - allowed) / q.lit(float(counts.deviation or 1) ** 2)
    excess = q.clamped(scaled, -LARGEST, LARGEST)
    values = [predicted, actual, actual * actual, exp.Abs(this=error), error * error]
    values += [excess, excess * excess]
    found = {}
    key = exp.Floor(this=predicted / q.lit(float(step)))
    for period, counted in watched.sums([key], values, where=q.not_null(y)).items():
        rows, _, total, squares, absolute, wrong, over, over_squared = map(
            math.fsum, zip(*counted.values(), strict=True)
        )
        spread = squares - total**2 / rows
        r2, mae = 1 - wrong / spread if spread > 1e-12 * squares else 0.0, absolute / rows
        steps = [
            Prediction(0, (mean + p / w,), mean + x / w, w) for w, p, x, *_ in counted.values()
        ]
        evidence = Evidence.CLEAR if r2 * rows > SIGNAL**2 else Evidence.NONE
        quality = replace(quality_of(steps, None, evidence), r2=r2, mae=mae)
        found[period] = Measured(
            quality,
            _deviation(rows, absolute, wrong),
            (over / rows, _deviation(rows, over, over_squared)),
        )
    return found


def _claimed_r2(model: Model) -> float:
    """The least that the model was said to reach."""
    quality = model.findings and model.findings.quality
    return 0.0 if not quality else quality.interval[0] if quality.interval else quality.value


def _deviation(rows: float, total: float, squares: float) -> float:
    return math.sqrt(max(squares / rows - (total / rows) ** 2, 0))
