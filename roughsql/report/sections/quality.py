"""How far to trust a result: its figures on rows that it had not seen, each beside a guess's."""

import math

from roughsql.report.document import (
    Detail,
    Figure,
    Figures,
    Part,
    Plots,
    Row,
    Section,
    Table,
    Text,
)
from roughsql.report.numbers import amount, percent, round_percent
from roughsql.report.phrases import Outcome
from roughsql.report.sections import plots
from roughsql.table.concepts.findings import Evidence, Quality

METRICS = {"auc": "Ranking (AUC)", "r2": "Variation explained (R²)"}
BARELY_BETTER = 0.1
"""Labels are of little use when they mend less than this share of a guess's mistakes."""
NARROW = 0.02
"""An interval narrower than this takes a third decimal."""


def warnings(evidence: Evidence | None, decision: str) -> list[Text]:
    """Nothing, if the evidence is clear. It is None where no rows were held out."""
    match evidence:
        case None:
            head, text = "Not tested on new rows.", "What follows may hold for these rows alone."
        case Evidence.NONE:
            head = "No signal found."
            text = (
                f"On new rows, these columns tell no more about {decision} than a guess does."
                " Any pattern in them may be chance, so don't act on it."
            )
        case Evidence.WEAK:
            head = "Could be chance."
            text = "Whatever it gains over a guess, luck might give. Check it on more rows first."
        case Evidence.CLEAR:
            return []
    return [Text(text, "warning", head)]


def verdict(quality: Quality, outcome: Outcome) -> Text:
    head = "It holds on new rows." if quality.signal else "On new rows it is unproven."
    if quality.r2 is not None:
        guess = quality.guess_mae and f", against {amount(quality.guess_mae)} for guessing the mean"
        text = (
            f"Predictions explain {round_percent(max(quality.r2, 0))} of the variation. They are"
            f" off by {amount(quality.mae or 0)} on average, in the units of {outcome.decision}"
        )
        return Text(f"{text}{guess or ''}.", "lead", head)
    sentences = []
    if len(outcome.shares) == 2 and quality.lift:
        top = outcome.text(min(quality.lift * plots.mean(quality.calibration), 1))
        sentences.append(
            f"The tenth of rows that score {outcome.end} has a rate of {top}, which is"
            f" {quality.lift:.1f} times the usual."
        )
    if not (sentences and _only_ranks(quality, outcome)):
        sentences.append(right_text(quality.accuracy or 0, outcome.baseline or 0))
    return Text(" ".join(sentences), "lead", head)


def right_text(right: float, guess: float) -> str:
    return (
        f"Predictions are right {percent(right)} of the time, against {percent(guess)} for a guess."
    )


def use_of(quality: Quality | None, outcome: Outcome) -> str:
    """What to do with a model, as the end of a sentence."""
    if quality and _only_ranks(quality, outcome):
        return f"use it to rank rows, from the {outcome.end} score. Its labels hardly beat a guess."
    return "score new rows with it, and check now and then that it still holds."


def _only_ranks(quality: Quality, outcome: Outcome) -> bool:
    """Whether its labels are hardly more often right than the commonest one is."""
    guess = outcome.baseline or 0
    return quality.accuracy is not None and quality.accuracy - guess < BARELY_BETTER * (1 - guess)


def trust_section(
    quality: Quality | None, outcome: Outcome, best: Quality | None = None
) -> Section:
    """`best` is the quality with all columns, if fewer were kept."""
    parts: list[Part] = []
    if quality:
        tested = (
            f"“New rows” are {quality.rows:,.0f} rows of the table, each predicted by a model that"
            " was made without it. Later rows do as well if they are alike."
        )
        if quality.auc is not None:
            tested += " AUC is how often a row with the outcome seems likelier than one without."
        details = [Text(tested, "note"), *curves(quality, outcome)]
        parts = [Figures(figures(quality, outcome, best)), Detail(details)]
    return Section("trust", "How far to trust it", parts)


def figures(quality: Quality, outcome: Outcome, best: Quality | None = None) -> list[Figure]:
    found = []
    if (quality.auc, quality.r2) != (None, None):
        within = f"95% interval {interval(quality)}. " if quality.interval else ""
        others = f"all columns {score(best)}" if best else "the best 1"
        against = f"{within}A guess gets {quality.guess:g}, and {others}"
        found.append(Figure(METRICS[quality.metric], score(quality), against))
    is_lending = outcome.end == "lowest"  # Only a lender's validator asks for these two.
    if is_lending and quality.ks is not None and quality.gini is not None:
        found.append(
            Figure("Gini", f"{quality.gini:z.2f}", "Twice the AUC, less 1. A guess gets 0")
        )
        found.append(
            Figure(
                "KS", f"{quality.ks:.2f}", "How well the best cut-off parts the two. A guess gets 0"
            )
        )
    if quality.mae is not None:
        guess = quality.guess_mae and f". Guessing the mean is off by {amount(quality.guess_mae)}"
        unit = f"In the units of {outcome.decision}{guess or ''}"
        found.append(Figure("Average error", amount(quality.mae), unit))
    if quality.accuracy is not None:
        commonest = f"Guessing the commonest gets {percent(outcome.baseline or 0)}"
        found.append(Figure("Predicted right", percent(quality.accuracy), commonest))
    return found


def score(quality: Quality) -> str:
    """Its AUC or R². Only a perfect one is 1.00."""
    decimals = _decimals(quality)
    if quality.value < 1 - 1e-9 and round(quality.value, decimals) == 1:
        return f">0.{'9' * decimals}"
    return f"{quality.value:z.{decimals}f}"


def interval(quality: Quality) -> str:
    """`0.82 to 0.86`, rounded outwards."""
    (low, high), unit = quality.interval or (quality.value,) * 2, 10 ** _decimals(quality)
    ends = math.floor(low * unit + 1e-6) / unit, math.ceil(high * unit - 1e-6) / unit
    return " to ".join(f"{end:z.{_decimals(quality)}f}" for end in ends)


def _decimals(quality: Quality) -> int:
    return 3 if quality.interval and quality.interval[1] - quality.interval[0] < NARROW else 2


def curves(quality: Quality, outcome: Outcome) -> list[Part]:
    """The gains and calibration charts, and their numbers. Equal predictions give no curve."""
    tenths, is_number = quality.calibration, outcome.label is None
    if len(tenths) < 2 or not (is_number or plots.mean(tenths)):
        return []
    ranking = plots.profile if is_number else plots.gains
    return [
        Plots([ranking(tenths, outcome), plots.calibration(tenths, outcome)]),
        Detail([tenths_table(quality, outcome)], "The numbers behind these charts"),
    ]


def tenths_table(quality: Quality, outcome: Outcome) -> Table:
    tenths = quality.calibration
    rows = [
        Row([*map(round_percent, (top, x.share)), *map(outcome.text, (x.predicted, x.observed))])
        for x, top in zip(tenths, plots.tops(tenths), strict=True)
    ]
    return Table(["Down to the top", "Rows", "Predicted", outcome.event], rows)
