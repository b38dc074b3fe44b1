"""The verdict of `monitor` in words: the likely cause, what to do, and what couldn't be checked."""

from roughsql.errors import listed
from roughsql.models.model import Model
from roughsql.models.monitoring.alerts import What
from roughsql.models.monitoring.verdict import Verdict, outcomes_needed, rows_needed
from roughsql.models.monitoring.watch import Watch
from roughsql.report.numbers import plural, rows_text

MOST_NAMED = 3
BACKWARDS = 0.4
"""An AUC this low is no mere loss of signal, which would leave it near 0.5."""
MEANINGS = {
    Verdict.HOLDS: "The model still holds.",
    Verdict.WATCH: "The rows have changed, but the model has not been shown to fail.",
    Verdict.REFIT: "The model no longer holds.",
    Verdict.UNKNOWN: "These rows can't show whether the model holds.",
}


def cause(model: Model, watch: Watch) -> str | None:
    """Why the outcome isn't as predicted. None if it is, or may be."""
    if watch.verdict is not Verdict.REFIT:
        return None
    if _is_backwards(watch):
        return f"It ranks rows backwards, as if the values of {model.decision} had been swapped."
    if moved := _moved(model, watch):
        return (
            f"{moved} changed at the same time, so the rows are no longer like those of training."
        )
    return (
        f"No column has shifted, so {model.decision} has changed for a reason that the model can't"
        " see, or is now recorded differently."
    )


def advice(model: Model, watch: Watch) -> str:
    """What to do, in one sentence."""
    decision, everyone, moved = model.decision, watch.overall.rules[0], _moved(model, watch)
    is_checked = everyone.seen.known >= (needed := outcomes_needed(everyone, watch.least))
    match watch.verdict:
        case Verdict.HOLDS:
            return f"Keep using the model: {decision} is as predicted, and nothing has shifted."
        case Verdict.UNKNOWN if everyone.seen.known:
            return (
                f"These are too few rows to tell, so check again with {_about(needed, watch)} that"
                f" have {decision}."
            )
        case Verdict.UNKNOWN:
            return f"Check again when these rows have {decision}, as only that tests the model."
        case Verdict.WATCH:
            rules = dict.fromkeys(f"rule {x.rule.id}" for x in watch.alerts if x.rule)
            find = f"Find out why {moved or listed(rules, MOST_NAMED)} changed"
            if is_checked:
                return f"{find}, and keep the model meanwhile: {decision} is as predicted overall."
            return f"{find} before you rely on the scores, since {decision} couldn't be checked."
        case Verdict.REFIT if _is_backwards(watch):
            return f"Stop using the scores, and check how {decision} is recorded before you refit."
        case Verdict.REFIT:
            own = [x for x in watch.alerts if x.column == decision]
            fault = "is no longer predicted as well as it was"
            if any(x.what in (What.RATE, What.UNSEEN) for x in own):
                fault = "is not as predicted"
            if None not in (places := {x.period for x in own}):
                names = list(watch.periods)
                fault += f" in {listed((names[k] for k in sorted(places)), MOST_NAMED)}"
            if moved:
                return (
                    f"First look for a fault upstream in {moved}, and if the change there is real,"
                    f" fit the model again: {decision} {fault}."
                )
            return f"Fit the model again on recent rows: {decision} {fault}."


def _moved(model: Model, watch: Watch) -> str:
    """The columns with alerts. One can only have caused what happened in its own period."""
    places = {x.period for x in watch.alerts if x.column == model.decision}
    causes = [
        x for x in watch.alerts if not places or None in places or x.period in {None, *places}
    ]
    columns = dict.fromkeys(x.column for x in causes if x.column and x.column != model.decision)
    return listed(columns, MOST_NAMED)


def _is_backwards(watch: Watch) -> bool:
    quality = watch.overall.measured and watch.overall.measured.quality
    return bool(quality and quality.auc is not None and quality.auc < BACKWARDS)


def unchecked(model: Model, watch: Watch) -> list[str]:
    """A sentence for each check that couldn't be made."""
    decision, overall, least = model.decision, watch.overall, watch.least
    seen, needed = overall.rules[0].seen, outcomes_needed(overall.rules[0], least)
    lines = []
    if not seen.known:
        lines.append(f"Rates and quality: these rows have no {decision}.")
    else:
        if seen.known < needed:
            lines.append(
                f"Rates and quality: too few rows have {decision}. Even a large change takes"
                f" {_about(needed, watch)} to show."
            )
        if (rest := (seen.rows - seen.known) * watch.weight) > 1e-9 * seen.rows * watch.weight:
            lines.append(f"The predictions for {rows_text(rest)} with no {decision}.")
        if not (model.findings and model.findings.quality):
            lines.append("A fall in quality: the model has no held-out figures to compare with.")
        elif len(seen.by_label) == 1 and not model.is_numeric:
            lines.append(f"The ranking: {decision} is the same in every row.")
    few = [
        x.column
        for x in overall.columns
        if x.psi is None or x.rows < rows_needed(least, model.column_effects.get(x.column, 1.0))
    ]
    if few:
        lines.append(f"A shift in {listed(few, MOST_NAMED)}: too few rows.")
    short = [name for name, x in watch.periods.items() if x.rules[0].seen.known < needed]
    if short and seen.known >= needed:
        lines.append(
            f"Rates and quality in {plural(len(short), 'period')} ({listed(short, MOST_NAMED)}):"
            f" too few rows have {decision}."
        )
    return lines


def _about(evidence: float, watch: Watch) -> str:
    """Two digits, and never fewer rows than are needed."""
    return f"about {rows_text(float(f'{1.05 * evidence * watch.weight:.2g}'))}"
