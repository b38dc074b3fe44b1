"""Alerts, in words."""

import math
from collections.abc import Sequence

from roughsql.errors import listed
from roughsql.models.monitoring.alerts import Alert, What
from roughsql.report.blocks import amount, percent
from roughsql.report.findings import rate_text
from roughsql.table.concepts.condition import conjunction_text
from roughsql.table.concepts.values import word

COLUMNS_IN_A_WARNING = 5
MOST_DECIMALS = 4


def alert_text(alert: Alert, examples: Sequence[str] = ()) -> str:
    """One sentence, which starts with the column or the rule."""
    before, after = alert.change.expected, alert.change.observed
    against = f"against {percent(before)} in training"
    name, spread, rows = alert.column, alert.spread, "rows"
    if spread and (spread.within or spread.outside):
        rows = (
            f"rows where {spread.within}" if spread.within else f"the rows outside {spread.outside}"
        )
    if rule := alert.rule:
        name = f"Rule {rule.id} ({conjunction_text(rule.conditions)})"
    match alert.what:
        case What.SPREAD:
            assert alert.group and spread
            met = f"{percent(after)} of {rows} have {alert.group.text}"
            return f"{name} has shifted: {met}, {against} (PSI {spread.psi:.2f})."
        case What.UNSEEN if alert.group and alert.group.is_missing:
            return f"{name} is missing in {percent(after)} of rows, which the model never saw."
        case What.UNSEEN:
            such = f", such as {', '.join(map(word, examples))}" if examples else ""
            return (
                f"{name} has a value that the model never saw in {percent(after)} of {rows}{such}."
            )
        case What.SHARE:
            return f"{name} takes {percent(after)} of the rows, {against}."
        case What.RATE:
            now, then = told_apart(after, before, alert.label)
            if alert.label is None:
                found = f"has a mean of {now}"
            elif rule:
                found = f"has the label {word(alert.label)} in {now} of its rows"
            else:
                found = f"is {word(alert.label)} in {now} of rows"
            return f"{name} {found}, where the model predicts {then}."
        case What.AUC:
            return f"{name} is ranked worse: AUC {after:.2f}, against {before:.2f} held out."
        case What.ACCURACY:
            right = f"{percent(after)} right, against {percent(before)} held out"
            return f"{name} is predicted worse: {right}."
        case What.R2:
            return f"{name} is predicted worse: R² {after:.2f}, against {before:.2f} held out."
        case What.ERROR:
            off = f"off by {amount(after)} on average, against {amount(before)} held out"
            return f"{name} is predicted worse: {off}."


def told_apart(one: float, other: float, label: str | None) -> tuple[str, str]:
    """Two rates, with more digits where a rare label or a large mean needs them."""
    texts = rate_text(one, label), rate_text(other, label)
    if label is not None and 0 < max(one, other) < 0.01:
        return f"{100 * one:.2g}%", f"{100 * other:.2g}%"
    if label is None and texts[0] == texts[1] and one != other:
        digits = max(0, 1 - math.floor(math.log10(abs(one - other))))
        return (f"{one:,.{digits}f}", f"{other:,.{digits}f}") if digits <= MOST_DECIMALS else texts
    return texts


def unlike_text(alerts: Sequence[Alert]) -> str:
    """`predict`'s warning."""
    first, others = alerts[0], dict.fromkeys(x.column or "" for x in alerts)
    del others[first.column or ""]
    also = f" Also changed: {listed(others, COLUMNS_IN_A_WARNING)}." if others else ""
    return (
        f"These rows look unlike the training rows, so their predictions may be off."
        f" {alert_text(first)}{also} For more, run roughsql monitor."
    )
