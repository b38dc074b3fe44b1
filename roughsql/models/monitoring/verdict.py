"""What the alerts come to, and what the rows were too few to show."""

from collections.abc import Sequence
from enum import StrEnum

from roughsql.models.model import Model
from roughsql.models.monitoring.alerts import OF_ALL_ROWS, Alert, PeriodFigures
from roughsql.models.monitoring.rules import RuleShift

GROSS = 0.5
"""A change of this size takes 50% to 75%, or doubles a rare rate. Rows that couldn't show even
that are no check of a model."""
HALVINGS = 50


class Verdict(StrEnum):
    HOLDS = "holds"
    WATCH = "watch"
    """A column or a rule has moved, but not the outcome of all rows."""
    REFIT = "refit"
    """The outcome is not as predicted, or is predicted worse."""
    UNKNOWN = "unknown"
    """Nothing is known to have moved, but the outcome couldn't be checked."""


def verdict_of(
    model: Model, overall: PeriodFigures, alerts: Sequence[Alert], least: float
) -> Verdict:
    """`least` is the surprise that an alert takes."""
    if alerts:
        is_off = any(alert.column == model.decision for alert in alerts)
        return Verdict.REFIT if is_off else Verdict.WATCH
    everyone = overall.rules[0]
    is_checked = everyone.seen.known >= outcomes_needed(everyone, least)
    return Verdict.HOLDS if is_checked else Verdict.UNKNOWN


def rows_needed(least: float, design_effect: float) -> float:
    """The effective rows in which a `GROSS` change, in deviations, is beyond chance."""
    return 2 * least / GROSS**2 * design_effect


def outcomes_needed(everyone: RuleShift, least: float) -> float:
    """The same for the outcome, which takes more if it is rare. Of many labels each may be rare,
    and still the share that is predicted rightly shows a change."""
    model, label = everyone.model, everyone.model.rated_label
    needed, rate = rows_needed(least, model.design_effect), model.counts.rate(label)
    if len(model.labels) > 2:
        rate = max(*map(model.counts.share, model.labels), 0.5)
    if everyone.seen.known and (scale := everyone.scale(label, rate)):
        return needed * (everyone.deviation(label, rate) / scale) ** 2
    return needed


def quiet_range(everyone: RuleShift, label: str | None, least: float) -> tuple[float, float] | None:
    """The rates that would have raised no alert. None without outcomes, or if any mean would."""
    predicted = everyone.predicted(label)
    if predicted is None or not everyone.seen.known:
        return None

    def alerts(rate: float) -> bool:
        change = everyone.rate_if(label, rate)
        return change.size >= OF_ALL_ROWS and change.surprise >= least

    def edge(quiet: float, loud: float) -> float:
        for _ in range(HALVINGS):
            middle = (quiet + loud) / 2
            quiet, loud = (quiet, middle) if alerts(middle) else (middle, loud)
        return loud

    low, high = 0.0, 1.0
    if label is None:
        reach = least * everyone.deviation(None, predicted)
        low, high = predicted - reach, predicted + reach
        if not alerts(high):
            return None
    return edge(predicted, low), edge(predicted, high)
