"""How sure a result is, and of which rows it speaks, as sentences."""

from collections.abc import Sequence

from roughsql.errors import listed
from roughsql.learn.power import faintest_effect
from roughsql.learn.study import Study
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.quality import quality_of
from roughsql.report.blocks import amount, rows_text
from roughsql.report.findings import MANY_COPIES
from roughsql.table.concepts.findings import Evidence, Quality

NOTICEABLE = 0.05
"""Wild values are said to lower an R² if it would be so much higher without them."""


def held_out_lines(
    study: Study, quality: Quality | None, predictions: Sequence[Prediction]
) -> list[str]:
    """All that is to be said of a model's held-out figures."""
    faintest = faintest_lines(study, quality) if quality and not quality.signal else []
    return [*rows_lines(study), *wild_lines(study, predictions), *faintest]


def faintest_lines(study: Study, quality: Quality | None = None) -> list[str]:
    """For a result that isn't clear."""
    ends, decision = faintest_effect(study, quality), study.table.decision
    if study.label is None:
        what = f"means of {_apart(ends, '{:,.{}f}')}"
    else:
        what = f"{decision} = {study.label} in {_apart([100 * x for x in ends], '{:.{}f}%')}"
    more = " A larger --sample can show less." * study.is_sampled
    return [
        f"These rows could have shown a column that parts them into halves with {what}. A smaller"
        f" effect may have been missed.{more}"
    ]


def rows_lines(study: Study) -> list[str]:
    """Where rows aren't independent of each other."""
    folds, table, sample = study.folds, study.table, study.folds.table
    counted = "Means" if table.numeric else "Rates"
    if sample.group:
        name, known = sample.group.name, table.identifiers.get(sample.group.name)
        count = f"{'about ' * bool(sample.shared)}{folds.groups:,}"
        if study.is_sampled:
            count = f"about {known.values:,}" if known else f"at least {folds.groups:,}"
        if not sample.shared:
            said = f"{counted} count rows, and the rows are those of {count} values of {name}."
            if table.time and known:
                said += (
                    f" Those that came back are in the figures. For new ones, add --group {name}."
                )
            return [said]
        return [
            f"The rows seem to be those of {count} cases, such as people, since they agree in"
            f" {listed(sample.shared, 5)}. Each case was held out whole, so the figures are for new"
            f" cases. {counted} count rows. If a column names the cases, pass it to --group."
        ]
    if table.weight or folds.copies < MANY_COPIES * sample.rows:
        return []
    share = f"{'At least ' * study.is_sampled}{folds.copies / sample.rows:.0%}"
    return [
        f"{share} of the rows repeat another in every column but {table.decision}. Such rows were"
        " held out together, so they don't flatter these figures."
    ]


def wild_lines(study: Study, predictions: Sequence[Prediction]) -> list[str]:
    """Where a few values of a number account for much of a model's errors."""
    low, high = study.outcome.limits
    usual = [x for x in predictions if low <= x.actual <= high]
    if not study.table.numeric or len(usual) in (0, len(predictions)):
        return []
    every, without = (quality_of(some, None, Evidence.NONE) for some in (predictions, usual))
    if without.value < max(every.value, 0) + NOTICEABLE:
        return []
    return [
        f"{study.table.decision} is outside {amount(low)} to {amount(high)} in"
        f" {rows_text(round(every.rows - without.rows))} of those held out. They count in full in"
        f" R² and in the means. On the others, R² is {without.value:.2f}."
    ]


def constraint_lines(study: Study, columns: Sequence[int]) -> list[str]:
    """For the columns whose --monotone costs much."""
    toward = study.table.decision + (f" = {study.label}" if study.label else "")
    return [
        f"--monotone costs much for {name}: in many rows, {toward} moves the other way with it."
        for name in study.table.names(columns)
    ]


def _apart(ends: Sequence[float], form: str) -> str:
    """`19.6% and 20.4%`: two numbers, with the decimals that show how far apart they are."""
    decimals = next((n for n in range(9) if (ends[1] - ends[0]) * 10**n >= 5), 9)
    return " and ".join(form.format(x, decimals) for x in ends)
