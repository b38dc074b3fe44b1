"""Alerts, in words."""

from collections.abc import Sequence

from roughsql.concepts.condition import conjunction_text
from roughsql.concepts.values import word
from roughsql.errors import listed
from roughsql.evaluation.monitoring.alerts import Alert, What
from roughsql.report.blocks import amount, percent
from roughsql.report.findings import rate_text

COLUMNS_IN_A_WARNING = 5


def alert_text(alert: Alert, examples: Sequence[str] = ()) -> str:
    """One sentence, which starts with the column or the rule."""
    before, after = alert.change.expected, alert.change.observed
    against = f"against {percent(before)} in training"
    rows = f"rows where {alert.within}" if alert.within else "rows"
    name = alert.column
    if rule := alert.rule:
        name = f"Rule {rule.id} ({conjunction_text(rule.conditions)})"
    match alert.what:
        case What.SPREAD:
            assert alert.group
            met = f"{percent(after)} of {rows} have {alert.group.text}"
            return f"{name} has shifted: {met}, {against} (PSI {alert.psi:.2f})."
        case What.UNSEEN:
            such = f", such as {', '.join(map(word, examples))}" if examples else ""
            return (
                f"{name} has a value that the model never saw in {percent(after)} of {rows}{such}."
            )
        case What.SHARE:
            return f"{name} takes {percent(after)} of the rows, {against}."
        case What.RATE:
            what = "a mean" if alert.label is None else f"a rate of {word(alert.label)}"
            now, then = (rate_text(x, alert.label) for x in (after, before))
            return f"{name} has {what} of {now}, against {then} in training."
        case What.AUC:
            return f"{name} is ranked worse: AUC {after:.2f}, against {before:.2f} held out."
        case What.ACCURACY:
            right = f"{percent(after)} right, against {percent(before)} held out"
            return f"{name} is predicted worse: {right}."
        case What.ERROR:
            off = f"off by {amount(after)} on average, against {amount(before)} held out"
            return f"{name} is predicted worse: {off}."


def unlike_text(alerts: Sequence[Alert]) -> str:
    """`predict`'s warning."""
    first, others = alerts[0], dict.fromkeys(x.column or "" for x in alerts)
    del others[first.column or ""]
    also = f" Also changed: {listed(others, COLUMNS_IN_A_WARNING)}." if others else ""
    return (
        f"These rows look unlike the training rows, so their predictions may be off."
        f" {alert_text(first)}{also} For more, run roughsql monitor."
    )
