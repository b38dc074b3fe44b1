"""Curves: how many cases a ranking finds, whether its numbers hold, and how they move in time."""

import math
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate

from roughsql.report.document import Plot, PlotAxis, Scale
from roughsql.report.numbers import amount, round_percent
from roughsql.report.phrases import Outcome
from roughsql.table.concepts.findings import Decile

SHARE_TO_ACT_ON = 0.2
"""The gains chart is read out near this share of the rows, as a campaign's budget might be."""
LONGEST_TICK = 12


def gains(tenths: Sequence[Decile], outcome: Outcome) -> Plot:
    caught = accumulate(x.share * x.observed / mean(tenths) for x in tenths)
    points = list(zip(tops(tenths), (min(x, 1) for x in caught), strict=True))
    taken, found = min(points[:-1], key=lambda point: abs(point[0] - SHARE_TO_ACT_ON))
    return Plot(
        "How many it finds",
        f"The {round_percent(taken)} of rows that score {outcome.end} hold {round_percent(found)}"
        f" of those where {outcome.event}. Picking at random follows the dashed line.",
        _axis(f"Rows taken, from the {outcome.end} score", [0, 1], _share_tick)[0],
        _axis("Cases found", [0, 1], _share_tick)[0],
        [(0, 0), *points],
    )


def profile(tenths: Sequence[Decile], outcome: Outcome) -> Plot:
    y, scale = _axis("Actual average", [x.observed for x in tenths], _number_tick)
    first, last, usual = tenths[0], tenths[-1], scale.place(mean(tenths))
    middles = (top - x.share / 2 for x, top in zip(tenths, tops(tenths), strict=True))
    return Plot(
        "How far it tells rows apart",
        f"{outcome.decision} averages {amount(first.observed)} in the {round_percent(first.share)}"
        f" of rows predicted highest, and {amount(last.observed)} in the"
        f" {round_percent(last.share)} predicted lowest. The dashed line is all rows.",
        _axis("Rows, from the highest prediction", [0, 1], _share_tick)[0],
        y,
        list(zip(middles, (scale.place(x.observed) for x in tenths), strict=True)),
        (usual, usual),
    )


def calibration(tenths: Sequence[Decile], outcome: Outcome) -> Plot:
    rates = [rate for x in tenths for rate in (x.predicted, x.observed)]
    x, scale = _rate_axis("Predicted", rates, outcome.label is not None)
    return Plot(
        "Whether its numbers hold",
        f"Where it predicted {outcome.text(tenths[0].predicted)}, the truth was"
        f" {outcome.text(tenths[0].observed)}. Each dot is a group of rows, and on the dashed line"
        " the two agree.",
        x,
        x._replace(title="Actual"),
        [(scale.place(x.predicted), scale.place(x.observed)) for x in tenths],
        is_joined=False,
    )


def trend(
    title: str, caption: str, by: str, values: Mapping[str, float], then: float, is_share: bool
) -> Plot:
    """A figure in each period, against what it was `then`."""
    names = list(values)
    places = [(k + 0.5) / len(names) for k in range(len(names))]
    named = sorted({0, len(names) // 2, len(names) - 1})
    y, scale = _rate_axis("", [0, then, *values.values()], is_share)
    return Plot(
        title,
        caption,
        PlotAxis(by, [(places[k], names[k][:LONGEST_TICK]) for k in named]),
        y,
        list(zip(places, map(scale.place, values.values()), strict=True)),
        (scale.place(then),) * 2,
    )


def tops(tenths: Sequence[Decile]) -> list[float]:
    """The share of the rows that are in each tenth or above it."""
    return [min(round(share, 9), 1) for share in accumulate(x.share for x in tenths)]


def mean(tenths: Sequence[Decile]) -> float:
    return sum(x.share * x.observed for x in tenths)


def _axis(
    title: str, values: Sequence[float], text: Callable[[float], str]
) -> tuple[PlotAxis, Scale]:
    """From a round number to a round number, in about four steps of 1, 2 or 5."""
    low, high = min(values), max(values)
    rough = (high - low or abs(high) or 1) / 5
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * x for x in (1, 2, 5, 10) if unit * x >= rough * (1 - 1e-9))
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    scale = Scale(first * step, last * step)
    ticks = [(scale.place(k * step), text(k * step)) for k in range(first, last + 1)]
    return PlotAxis(title, ticks), scale


def _rate_axis(title: str, rates: Sequence[float], is_share: bool) -> tuple[PlotAxis, Scale]:
    return _axis(title, [0, *rates], _share_tick) if is_share else _axis(title, rates, _number_tick)


def _share_tick(share: float) -> str:
    return f"{100 * share:.4g}%"


def _number_tick(number: float) -> str:
    for least, unit, mark in ((1e9, 1e9, "B"), (1e6, 1e6, "M"), (1e4, 1e3, "k")):
        if abs(number) >= least:
            return f"{number / unit:.6g}{mark}"
    return f"{number:.6g}"
