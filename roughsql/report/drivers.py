"""The drivers as a grid: for each column, the outcome in a few groups of its values."""

import math
from collections.abc import Sequence
from dataclasses import replace

from roughsql.report.blocks import Grid, amount, bar, rows_figure
from roughsql.table.concepts.findings import Driver, Findings, Group

LINES = 22
"""With the headline and the closing lines, a report then fits a screen of 40 lines."""
CRUMB_ROWS, CRUMB_SHARE = 20, 0.002
BAR, LONGEST_CONDITION = 12, 52


def drivers_grid(findings: Findings, decision: str, labels: int, every: bool = False) -> Grid:
    """The more important columns get more lines. With `every`, no group is left out."""
    drivers = findings.drivers if every else [*map(_without_crumbs, findings.drivers[:LINES])]
    counts = [len(x.groups) for x in drivers] if every else _lines_for(drivers)
    shown = [most_telling(x, findings.rate, n) for x, n in zip(drivers, counts, strict=True)]
    rates = [group.rate for groups in shown for group in groups]
    low, high = min(0.0, *rates), max(0.0, *rates)
    rows = [
        [
            "" if place else round_percent(driver.importance),
            group.condition.text if every else _shortened(group.condition.text),
            rows_figure(group.rows),
            round_rate(group.rate, findings.label),
            bar((group.rate - low) / (high - low or 1), BAR),
            *[_commonest(group)] * (labels > 2),
        ]
        for driver, groups in zip(drivers, shown, strict=True)
        for place, group in enumerate(groups)
    ]
    usual = round_rate(findings.rate, findings.label)
    if findings.label is None:
        title, rate = f"The mean of {decision}, against {usual} overall", "mean"
    else:
        title, rate = f"How often {decision} is {findings.label}, against {usual} overall", "rate"
    headers = ["importance", "where", "rows", rate, "", *["commonest label"] * (labels > 2)]
    return Grid(headers, rows, "><>><<"[: len(headers)], title)


def round_percent(share: float) -> str:
    """43%, 4.3% or 0.43%. Only all is 100%, and only none is 0%."""
    if 0.995 <= share < 1:
        return ">99%"
    if 0 < share < 0.0001:
        return "<0.01%"
    return f"{share:.0%}" if share >= 0.0995 or not share else f"{100 * share:#.2g}%"


def round_rate(rate: float, label: str | None) -> str:
    return amount(rate) if label is None else round_percent(rate)


def _without_crumbs(driver: Driver) -> Driver:
    """A few stray rows have a wild rate, which would set the scale of all bars."""
    fewest = min(CRUMB_ROWS, CRUMB_SHARE * sum(group.rows for group in driver.groups))
    return replace(driver, groups=tuple(x for x in driver.groups if x.rows >= fewest))


def _lines_for(drivers: Sequence[Driver]) -> list[int]:
    """Every driver gets a line, then a second, and then the first ones get all of theirs."""
    lines = [1] * len(drivers)
    for most in (2, LINES):
        for place, driver in enumerate(drivers):
            more = min(len(driver.groups), most) - lines[place]
            if sum(lines) + more > LINES:
                break
            lines[place] += more
    return lines


def most_telling(driver: Driver, usual: float, count: int) -> list[Group]:
    """The groups that are furthest from the usual rate for their size: one on each side first."""

    def surprise(group: Group) -> float:
        return (group.rate - usual) * math.sqrt(group.rows)

    ends = sorted(
        (max(driver.groups, key=surprise), min(driver.groups, key=surprise)),
        key=lambda x: -abs(surprise(x)),
    )
    ranked = [*dict.fromkeys([*ends, *sorted(driver.groups, key=lambda x: -abs(surprise(x)))])]
    return [group for group in driver.groups if group in ranked[:count]]


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_CONDITION else text[: LONGEST_CONDITION - 1] + "…"


def _commonest(group: Group) -> str:
    label = group.commonest
    return "" if label is None else f"{label} ({round_percent(group.shares[label])})"
