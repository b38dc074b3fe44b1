"""What a table says about its outcome: the summary, the drivers and the segments."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from roughsql.errors import listed
from roughsql.report.document import (
    Cell,
    Detail,
    Panel,
    Panels,
    Part,
    Row,
    Scale,
    Section,
    Table,
    Text,
    When,
    Words,
)
from roughsql.report.numbers import plural, round_percent, rows_figure, rows_text, series
from roughsql.report.phrases import Outcome, Wording, share_bar
from roughsql.report.sections.quality import verdict, warnings
from roughsql.table.concepts.findings import Driver, Evidence, Findings, Group

DRIVERS_NAMED = 3
LINES_OPEN = 20
"""Of the drivers' groups. With the summary and the notes, a report then fits a screen."""
FEW_ROWS, FEW_SHARE = 20, 0.002
"""A few stray rows have a wild rate, which gets no bar and is never named as the highest."""


def title(decision: str, source: str | None, columns: Sequence[str]) -> str:
    """Many tables call their decision `class`, so the title also says which table it is."""
    if source:
        return f"What predicts {decision} in {source}"
    return f"What predicts {decision}" + (f": {listed(columns, DRIVERS_NAMED)}" * bool(columns))


def overall(outcome: Outcome, rows: float) -> Text:
    values = ""
    if not outcome.has_rate:
        shares, commonest = outcome.shares, max(outcome.shares, key=outcome.shares.__getitem__)
        outcome = replace(outcome, label=commonest, usual=shares[commonest])
        values = f"That is the commonest of its {len(shares):,} values."
    stated = outcome.stated(outcome.text(outcome.usual), rows_text(rows))
    return Text(values, "lead", f"In {stated}")


def summary(
    found: Findings, outcome: Outcome, wording: Wording, rows: float, about: str, action: str = ""
) -> list[Part]:
    """What matters, in which direction, how sure that is, and what to do.

    `about` says what the result is, and `action` how to use it.
    """
    quality, decision = found.quality, outcome.decision
    evidence = quality.evidence if quality else None
    parts: list[Part] = [*warnings(evidence, decision), Text(about, "note"), overall(outcome, rows)]
    if evidence is Evidence.NONE or not found.drivers:
        return parts
    parts.append(leading(found.drivers, outcome, wording))
    if quality:
        parts.append(verdict(quality, outcome))
    if evidence is Evidence.CLEAR:
        highest = wording(ends(found.drivers[0], outcome)[0].condition).text()
        parts.append(what_to_do(decision, action or f"start with the rows where {highest}."))
    return parts


def leading(drivers: Sequence[Driver], outcome: Outcome, wording: Wording) -> Text:
    """What matters most, and in which direction."""
    first, *others = drivers[:DRIVERS_NAMED]
    then = f", then {series([x.column for x in others])}" if others else ""
    groups = {x: wording(x.condition).text() for x in ends(first, outcome)}
    rates = (f"{outcome.text(x.rate)} where {where}" for x, where in groups.items())
    direction = f"The {outcome.noun} is {', and '.join(rates)}." * (len(groups) > 1)
    if not outcome.has_rate:
        direction = " ".join(
            f"Where {where}, {round_percent(max(x.shares.values()))} are {x.commonest}."
            for x, where in groups.items()
            if x.shares
        )
    return Text(direction, "lead", f"{first.column} matters most{then}.")


def ends(driver: Driver, outcome: Outcome) -> tuple[Group, Group]:
    """Its groups that are furthest above and below the usual rate."""
    groups = [group for group in driver.groups if group.rows >= _fewest(driver)]
    groups.sort(key=lambda group: -_excess(group, outcome))
    return groups[0], groups[-1]


def what_to_do(decision: str, action: str) -> Text:
    text = f"Make sure that every column named here is known before {decision} is. Then {action}"
    return Text(text, "lead", "What to do:")


def _fewest(driver: Driver) -> float:
    return min(FEW_ROWS, FEW_SHARE * sum(group.rows for group in driver.groups))


def _excess(group: Group, outcome: Outcome) -> float:
    """How far a group is above the usual rate, for its size.

    Of many labels, how far it is from having the commonest one.
    """
    if not outcome.has_rate:
        share = max(group.shares.values(), default=0)
        is_usual = outcome.shares.get(group.commonest or "") == outcome.baseline
        return ((outcome.baseline or 0) - (share if is_usual else 1 - share)) * math.sqrt(
            group.rows
        )
    return (group.rate - outcome.usual) * math.sqrt(group.rows)


def drivers_section(found: Findings, outcome: Outcome, wording: Wording) -> Section:
    if not (drivers := found.drivers):
        return Section("drivers", "What drives it", [])
    fewest = _fewest(drivers[0])
    scale = outcome.scale(x.rate for one in drivers for x in one.groups if x.rows >= fewest)

    def row(group: Group) -> Row:
        rate = outcome.bar(scale, group.rate if group.rows >= fewest else scale.origin)
        cells: list[Cell] = [rate._replace(text=outcome.text(group.rate)), "", ""]
        if not outcome.has_rate:
            cells = ["", group.commonest or "", share_bar(max(group.shares.values(), default=0))]
        where = When([wording.phrase(group.condition).alone()])
        return Row([where, *cells, rows_figure(group.rows)])

    def panels(some: Sequence[Driver]) -> Panels:
        headers = ["Where", outcome.event, Words("Commonest"), "Share", "Rows"]
        made = [
            Panel(
                x.column,
                Table(headers, list(map(row, x.groups))),
                Scale(0, 1).bar(x.importance, round_percent(x.importance)),
                f"Could stand in: {listed(x.stand_ins, 4)}" * bool(x.stand_ins),
            )
            for x in some
        ]
        return Panels(made, "Importance")

    lines = accumulate(len(driver.groups) for driver in drivers)
    major = max(1, sum(count <= LINES_OPEN for count in lines))
    major += len(drivers) == major + 1
    how = (
        "A column's importance is its share of all that the columns explain together. Each chart"
        " looks at its column alone, and shows an association, which need not be a cause."
    )
    if outcome.has_rate:
        how += f" The upright line is the {outcome.text(outcome.usual)} of all rows."
    parts: list[Part] = [Detail([Text(how)]), panels(drivers[:major])]
    if minor := drivers[major:]:
        share, names = round_percent(sum(x.importance for x in minor)), [x.column for x in minor]
        more = f"{plural(len(minor), 'more column')}, with {share} between them: {listed(names, 6)}"
        parts.append(Detail([panels(minor)], more))
    return Section("drivers", "What drives it", parts)


def segments_section(
    found: Findings,
    outcome: Outcome,
    wording: Wording,
    sql: Sequence[str],
    intervals: Sequence[Sequence[float] | None] = (),
) -> Section:
    """`sql` has that of each segment, and `intervals` those of their held-out rates, if known."""
    scale, rows = outcome.scale(x.rate for x in found.segments), []
    for place, x in enumerate(found.segments):
        cells: list[Cell] = [
            wording(*x.conditions),
            outcome.bar(scale, x.rate),
            outcome.text(x.held_out_rate) or "too few",
            " to ".join(map(outcome.text, intervals[place] or ())) if intervals else "",
            rows_figure(x.rows),
            "" if x.caught is None else round_percent(x.caught),
        ]
        rows.append(Row(cells, sql[place], place + 1))
    headers = ["Segment", outcome.event, "New rows", "95% interval", "Rows", "Caught"]
    how = (
        f"Groups that are short to describe, and far from the {outcome.text(outcome.usual)} of all"
        " rows. They may overlap. “New rows” is the same figure for rows that had no part in"
        " finding the group, and is the one to plan with."
    )
    if outcome.label is not None:
        how += f" “Caught” is its share of all rows where {outcome.event}."
    parts: list[Part] = [Detail([Text(how)]), Table(headers, rows)]
    return Section("segments", "The segments", parts if rows else [])
