"""Alerts, in words."""

from collections.abc import Sequence

from roughsql.errors import listed
from roughsql.models.monitoring.alerts import Alert, What
from roughsql.report.numbers import amount, percent, told_apart
from roughsql.report.phrases import Wording, quoted

COLUMNS_IN_A_WARNING = 5


def alert_text(alert: Alert, wording: Wording, examples: Sequence[str] = ()) -> str:
    """One sentence, which starts with the column or the rule."""
    before, after = alert.change.expected, alert.change.observed
    against = f"against {percent(before)} in training"
    name, spread, rows = alert.column, alert.spread, "rows"
    test = alert.group and alert.group.condition
    if spread and spread.within:
        rows = f"rows where {wording(*spread.within).text()}"
    if spread and spread.outside:
        rows = f"the rows other than those where {wording(spread.outside).text()}"
    if rule := alert.rule:
        name = f"Rule {rule.id} ({wording(*rule.conditions).text()})"
    match alert.what:
        case What.SPREAD:
            assert test
            met = wording.phrase(test)._replace(column="it").text()
            return f"{name} has shifted: {met} in {percent(after)} of {rows}, {against}."
        case What.UNSEEN if test and test.missing:
            return f"{name} is missing in {percent(after)} of rows, which the model never saw."
        case What.UNSEEN:
            such = f", such as {', '.join(map(quoted, examples))}" if examples else ""
            return (
                f"{name} has a value that the model never saw in {percent(after)} of {rows}{such}."
            )
        case What.SHARE:
            return f"{name} takes {percent(after)} of the rows, {against}."
        case What.RATE:
            now, then = told_apart(after, before, alert.label is not None)
            if alert.label is None:
                found = f"has an average of {now}"
            elif rule:
                found = f"has the label {quoted(alert.label)} in {now} of its rows"
            else:
                found = f"is {quoted(alert.label)} in {now} of rows"
            return f"{name} {found}, where the model predicts {then}."
        case What.AUC:
            return f"{name} is ranked worse: AUC {after:.2f}, against {before:.2f} when tested."
        case What.ACCURACY:
            right = f"{percent(after)} right, against {percent(before)} when tested"
            return f"{name} is predicted worse: {right}."
        case What.R2:
            return f"{name} is predicted worse: R² {after:.2f}, against {before:.2f} when tested."
        case What.ERROR:
            off = f"off by {amount(after)} on average, against {amount(before)} when tested"
            return f"{name} is predicted worse: {off}."


def unlike_text(alerts: Sequence[Alert], wording: Wording) -> str:
    """`predict`'s warning."""
    first, others = alerts[0], dict.fromkeys(x.column or "" for x in alerts)
    del others[first.column or ""]
    also = f" Also changed: {listed(others, COLUMNS_IN_A_WARNING)}." if others else ""
    return (
        f"These rows look unlike the training rows, so their predictions may be off."
        f" {alert_text(first, wording)}{also} For more, run roughsql monitor."
    )
