"""How far to trust a result: its figures on rows that it had not seen, each beside a guess's."""

import math
from collections.abc import Callable, Sequence
from itertools import accumulate

from roughsql.report.blocks import Grid, amount, percent
from roughsql.report.drivers import round_percent
from roughsql.report.findings import interval_text
from roughsql.report.page.parts import Axis, Figure, Figures, Folded, Plot, Plots, Scale, Text
from roughsql.report.page.phrases import Outcome
from roughsql.table.concepts.findings import Decile, Quality

AUC, R2 = "Ranking (AUC)", "Variation explained (R²)"
BARELY_BETTER = 0.1
"""Labels are of little use when they mend less than this share of a guess's mistakes."""
SHARE_TO_ACT_ON = 0.2
"""The gains chart is read out near this share of the rows, as a campaign's budget might be."""


def verdict(quality: Quality, outcome: Outcome, baseline: float | None, labels: int) -> Text:
    """`baseline` is the share of the commonest label."""
    if quality.r2 is not None:
        head = f"On new rows it explains {round_percent(max(quality.r2, 0))} of the variation."
        return Text(f"A prediction is off by {amount(quality.mae or 0)} on average.", "lead", head)
    right, guess = quality.accuracy or 0, baseline or 0
    how_often = f"it is right {percent(right)} of the time,"
    against = f"against {percent(guess)} for a guess."
    if labels > 2 or not quality.lift:
        return Text(against, "lead", f"On new rows {how_often}")
    top = outcome.text(min(quality.lift * _mean(quality.calibration), 1))
    ranking = f"the tenth that it ranks highest has a rate of {top}."
    if right - guess < BARELY_BETTER * (1 - guess):
        advice = f"Use it to rank rows, not to label them: {how_often} {against}"
        return Text(advice, "lead", f"On new rows, {ranking}")
    return Text(f"{against} Of those rows, {ranking}", "lead", f"On new rows {how_often}")


def figures(quality: Quality, outcome: Outcome, baseline: float | None, labels: int) -> Figures:
    within = f"Likely {interval_text(quality)}. " * bool(quality.interval)
    if quality.r2 is not None:
        usual = f"The average is {amount(outcome.usual)}"
        return Figures(
            [
                Figure(R2, score(quality.r2), f"{within}A guess gets 0, the best 1"),
                Figure("Average error", amount(quality.mae or 0), usual),
            ]
        )
    guess = f"Guessing the commonest gets {percent(baseline or 0)}"
    found = [Figure("Right on new rows", percent(quality.accuracy or 0), guess)]
    if quality.auc is not None:
        found.append(Figure(AUC, score(quality.auc), f"{within}A guess gets 0.50, the best 1"))
    if quality.lift and quality.signal and labels == 2:
        usual = f"the usual rate at which {outcome.event}"
        found.append(Figure("The top tenth has", f"{quality.lift:.1f}×", usual))
    return Figures(found)


def score(value: float) -> str:
    """An AUC or an R². Only a perfect one is 1.00."""
    return ">0.99" if 0.995 <= value < 1 - 1e-9 else f"{value:.2f}"


def curves(quality: Quality, outcome: Outcome) -> list[object]:
    """The gains and calibration charts, and their numbers. Equal predictions give no curve."""
    tenths, is_number = quality.calibration, outcome.label is None
    if len(tenths) < 2 or not (is_number or _mean(tenths)):
        return []
    plots = [_profile(tenths, outcome) if is_number else _gains(tenths, outcome)]
    rows = [
        [round_percent(upto), round_percent(x.share), *map(outcome.text, (x.predicted, x.observed))]
        for x, upto in zip(tenths, _shares(tenths), strict=True)
    ]
    table = Grid(["Down to the top", "Rows", "Predicted", "Actual"], rows, ">>>>")
    plots.append(_calibration(tenths, outcome))
    return [Plots(plots), Folded("The numbers behind these charts", [table])]


def how_tested(rows: float, how: str = "") -> Text:
    return Text(
        f"“New rows” are {rows:,.0f} rows of the table, each predicted by a model that was made"
        f" without it{f' ({how})' if how else ''}. Later rows do as well if they are alike.",
        "note",
    )


def axis(title: str, values: Sequence[float], text: Callable[[float], str]) -> tuple[Axis, Scale]:
    """From a round number to a round number, in about four steps of 1, 2 or 5."""
    low, high = min(values), max(values)
    rough = (high - low or abs(high) or 1) / 5
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * x for x in (1, 2, 5, 10) if unit * x >= rough * (1 - 1e-9))
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    scale = Scale(first * step, last * step)
    ticks = [(scale.place(k * step), text(k * step)) for k in range(first, last + 1)]
    return Axis(title, ticks), scale


def rate_axis(title: str, rates: Sequence[float], outcome: Outcome) -> tuple[Axis, Scale]:
    if outcome.label is None:
        return axis(title, rates, _number_tick)
    return axis(title, [0, *rates], _share_tick)


def _gains(tenths: Sequence[Decile], outcome: Outcome) -> Plot:
    caught = accumulate(x.share * x.observed / _mean(tenths) for x in tenths)
    points = list(zip(_shares(tenths), (min(x, 1) for x in caught), strict=True))
    taken, found = min(points[:-1], key=lambda point: abs(point[0] - SHARE_TO_ACT_ON))
    return Plot(
        "How many it finds",
        f"The {round_percent(taken)} of rows that score highest hold {round_percent(found)} of"
        f" those where {outcome.event}. Picking at random follows the dashed line.",
        axis("Rows taken, from the highest score", [0, 1], _share_tick)[0],
        axis("Cases found", [0, 1], _share_tick)[0],
        [(0, 0), *points],
    )


def _profile(tenths: Sequence[Decile], outcome: Outcome) -> Plot:
    y, scale = rate_axis("Actual average", [x.observed for x in tenths], outcome)
    first, last, usual = tenths[0], tenths[-1], scale.place(_mean(tenths))
    return Plot(
        "How far it tells rows apart",
        f"{outcome.decision} averages {amount(first.observed)} in the {round_percent(first.share)}"
        f" of rows predicted highest, and {amount(last.observed)} in the"
        f" {round_percent(last.share)} predicted lowest. The dashed line is all rows.",
        axis("Rows, from the highest prediction", [0, 1], _share_tick)[0],
        y,
        [
            (upto - x.share / 2, scale.place(x.observed))
            for x, upto in zip(tenths, _shares(tenths), strict=True)
        ],
        (usual, usual),
    )


def _calibration(tenths: Sequence[Decile], outcome: Outcome) -> Plot:
    rates = [rate for x in tenths for rate in (x.predicted, x.observed)]
    x, scale = rate_axis("Predicted", rates, outcome)
    top = tenths[0]
    return Plot(
        "Whether its numbers hold",
        f"Where it predicted {outcome.text(top.predicted)}, the truth was"
        f" {outcome.text(top.observed)}. Each dot is a group of rows, and on the dashed line"
        " the two agree.",
        x,
        x._replace(title="Actual"),
        [(scale.place(x.predicted), scale.place(x.observed)) for x in tenths],
        is_joined=False,
    )


def _shares(tenths: Sequence[Decile]) -> list[float]:
    return [min(round(share, 9), 1) for share in accumulate(x.share for x in tenths)]


def _mean(tenths: Sequence[Decile]) -> float:
    return sum(x.share * x.observed for x in tenths)


def _share_tick(share: float) -> str:
    return f"{100 * share:.4g}%"


def _number_tick(number: float) -> str:
    for least, unit, mark in ((1e9, 1e9, "B"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if abs(number) >= least:
            return f"{number / unit:.6g}{mark}"
    return f"{number:.6g}"
