"""The changes that are both beyond chance and large enough to matter."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from statistics import fmean

from roughsql.models.metrics.intervals import Z
from roughsql.models.model import Model, Rule
from roughsql.models.monitoring.columns import Bucket, ColumnShift, Distribution
from roughsql.models.monitoring.outcome import NEW_LABEL
from roughsql.models.monitoring.quality import Measured, auc_error
from roughsql.models.monitoring.rules import RuleShift
from roughsql.models.monitoring.surprise import (
    Difference,
    least_surprise,
    mean_change,
    share_change,
)
from roughsql.models.monitoring.watched import ALL, Period
from roughsql.models.profile import SEEN_ONCE

LEAST_PSI = 0.1
"""By custom, a stability index below this is no change."""
LEAST_UNSEEN = 0.01
"""The share of rows, above the expected, from which unseen values or labels matter."""
OF_A_RULE, OF_ALL_ROWS = 0.2, 0.1
"""The least `Difference.size`. Cohen calls 0.2 small: it takes 50% to 60%, 5% to 10%, or 1% to 4%.
What moves all the rows matters at half that, which for a rare label is a fifth of its rate."""
LEAST_FALL_IN_AUC = 0.03
"""Held-out AUC differs by a point or two between folds of one table."""
LEAST_FALL_IN_R2 = 0.06
"""R² runs from a guess to perfection over twice the range of AUC."""


class What(StrEnum):
    SPREAD = "spread"
    UNSEEN = "unseen"
    SHARE = "share"
    RATE = "rate"
    AUC = "auc"
    ACCURACY = "accuracy"
    ERROR = "mae"
    R2 = "r2"


QUALITY = (What.AUC, What.ACCURACY, What.ERROR, What.R2)


@dataclass(frozen=True)
class Alert:
    what: What
    change: Difference
    matters: bool
    column: str | None = None
    rule: Rule | None = None
    period: Period = ALL
    label: str | None = None
    """Of a rate."""
    group: Bucket | None = None
    spread: Distribution | None = None
    """Which has that group."""

    @property
    def subject(self) -> tuple[object, ...]:
        """A period has at most one alert for each."""
        what = What.AUC if self.what in QUALITY else self.what
        return what, self.column, self.rule and self.rule.id


@dataclass(frozen=True)
class PeriodFigures:
    """What was counted in one period. Rows are effective rows."""

    rows: float
    columns: Sequence[ColumnShift]
    rules: Sequence[RuleShift] = field(default_factory=list)
    measured: Measured | None = None


def alerts(
    model: Model, periods: Mapping[Period, PeriodFigures], by: str | None = None
) -> tuple[list[Alert], float]:
    """The alerts, and the surprise that one takes. Those of rules come last, lest they crowd out
    their cause, and otherwise the most surprising first.

    What follows from another alert is left out:

    - of a rule's share, where one of its columns has an alert, or is the column `by`;
    - of all periods together, where one of them has that alert, or one for the column;
    - of a period's quality, where it merely has rows that are harder to predict.
    """
    compared = [
        replace(alert, period=period)
        for period, figures in periods.items()
        for alert in _comparisons(model, figures)
        if period is ALL or by is None or alert.column != by
    ]
    least = least_surprise(len(compared))
    raised = [x for x in compared if x.matters and x.change.surprise >= least]
    harder = _merely_shifted(raised, set(periods) if by in model.tests else set())
    raised = [x for x in raised if not (x.what in QUALITY and x.period in harder)]
    raised.sort(key=lambda alert: (alert.rule is not None, -alert.change.surprise))
    moved = {(x.column, x.period) for x in raised} | {(by, x) for x in periods if x is not ALL}
    in_a_period = {x.subject for x in raised if x.period is not ALL}
    kept: dict[tuple[object, ...], Alert] = {}
    for x in raised:
        tests = x.rule.conditions if x.rule and x.what is What.SHARE else ()
        follows = any((test.column, x.period) in moved for test in tests)
        if not follows and not (x.period is ALL and x.subject in in_a_period):
            kept.setdefault((x.period, *x.subject), x)
    return list(kept.values()), least


def _merely_shifted(raised: Sequence[Alert], split: set[Period]) -> set[Period]:
    """The periods whose columns have shifted, while every rate in them is as predicted. Those that
    were `split` by one of the model's columns have shifted by that alone.

    The held-out figures are of all kinds of rows together. A period with more of the hard kinds
    falls short of them under any model, so that counts only if all periods together do too.
    """
    if any(x.what in QUALITY and x.period is ALL for x in raised):
        return set()
    shifted = split | {x.period for x in raised if x.what is What.SPREAD}
    return shifted - {x.period for x in raised if x.what in (What.RATE, What.UNSEEN)}


def _comparisons(model: Model, figures: PeriodFigures) -> Iterator[Alert]:
    for shift in figures.columns:
        for spread in [*shift.spreads, *filter(None, (x.minority for x in shift.spreads))]:
            psi = spread.psi
            for group, change in spread.changes():
                what, matters = What.SPREAD, psi >= LEAST_PSI
                if group.is_unseen:
                    what, matters = What.UNSEEN, change.observed - change.expected >= LEAST_UNSEEN
                yield Alert(what, change, matters, shift.column, group=group, spread=spread)
    for rule in figures.rules:
        yield from _of_a_rule(model, rule)
    if figures.measured:
        yield from _of_quality(model, figures.measured, figures.rules[0])


def _of_a_rule(model: Model, shift: RuleShift) -> Iterator[Alert]:
    """Rule 0 is all the rows, and its alerts name the decision."""
    rule, seen = shift.rule, shift.seen
    column, named, least = (
        (None, rule, OF_A_RULE) if rule.id else (model.decision, None, OF_ALL_ROWS)
    )
    if rule.id:
        yield Alert(What.SHARE, shift.share, shift.share.size >= least, rule=rule)
    elif seen.known and not model.is_numeric:
        # As with categories, new labels are expected as often as training had one only once.
        effect = model.design_effect
        sizes = [rows / model.unit_weight / effect for rows in rule.counts.by_label.values()]
        once, found = sum(x for x in sizes if x < SEEN_ONCE), seen.by_label.get(NEW_LABEL, 0)
        new = share_change(once, sum(sizes), found / effect, seen.known / effect)
        yield Alert(What.UNSEEN, new, new.observed - new.expected >= LEAST_UNSEEN, column)
    found_labels = (model.labels[y] for y in seen.by_label if model.labels and y != NEW_LABEL)
    occurring = {*rule.counts.by_label, *found_labels}
    labels = sorted(occurring) if len(model.labels) > 2 else [model.rated_label]
    for label in labels:
        if change := shift.rate(label):
            yield Alert(What.RATE, change, change.size >= least, column, named, label=label)


def _of_quality(model: Model, measured: Measured, everyone: RuleShift) -> Iterator[Alert]:
    """Against the held-out figures. Those of the training rows would flatter the model."""
    before, after = model.findings and model.findings.quality, measured.quality
    if not before:
        return
    effect = model.design_effect
    rows, new = before.rows / model.unit_weight / effect, after.rows / effect
    if before.mae is not None and after.mae is not None:
        change = mean_change(before.mae, rows, after.mae, new, measured.error_deviation)
        is_worse = after.mae > before.mae and change.size >= OF_A_RULE
        yield Alert(What.ERROR, change, is_worse, model.decision)
    if before.r2 is not None and after.r2 is not None:
        (excess, deviation), fall = measured.excess, before.r2 - after.r2
        surprise = mean_change(0.0, rows, excess, new, deviation).surprise
        is_worse = excess > 0 and fall >= LEAST_FALL_IN_R2
        yield Alert(
            What.R2, Difference(before.r2, after.r2, fall, surprise), is_worse, model.decision
        )
    if before.accuracy is not None and after.accuracy is not None:
        change = share_change(before.accuracy * rows, rows, after.accuracy * new, new)
        is_worse = after.accuracy < before.accuracy and change.size >= OF_ALL_ROWS
        yield Alert(What.ACCURACY, change, is_worse, model.decision)
    if before.auc is not None and after.auc is not None:
        old_error = _auc_error(before.auc, model.counts.by_label.values(), rows)
        if before.interval:
            old_error = max(old_error, (before.interval[1] - before.interval[0]) / (2 * Z))
        error = math.hypot(old_error, _auc_error(after.auc, everyone.seen.by_label.values(), new))
        fall = before.auc - after.auc
        change = Difference(before.auc, after.auc, fall, (fall / error) ** 2 / 2)
        yield Alert(What.AUC, change, fall >= LEAST_FALL_IN_AUC, model.decision)


def _auc_error(auc: float, by_label: Collection[float], rows: float) -> float:
    """The error of a mean over labels is at most the mean of their errors."""
    total = sum(by_label)
    return fmean(auc_error(auc, rows * x / total, rows) for x in by_label if x)
