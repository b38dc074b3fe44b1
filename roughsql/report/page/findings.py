"""What a table says about its outcome: the summary, the drivers and the segments."""

from collections.abc import Sequence

from roughsql.errors import listed
from roughsql.report.blocks import rows_figure
from roughsql.report.drivers import most_telling, round_percent
from roughsql.report.findings import WEAK
from roughsql.report.page.parts import Bar, Chart, Folded, Panel, Row, Scale, Section, Text, Words
from roughsql.report.page.phrases import Outcome, phrase, phrases, series, share_bar
from roughsql.report.page.trust import curves, figures, how_tested, verdict
from roughsql.table.concepts.findings import Driver, Evidence, Findings, Group

DRIVERS_OPEN, MINOR = 4, 0.03
"""After the first few, drivers with less than this share of the importance are folded away."""
DRIVERS_NAMED = 3
UNTESTED = "Not tested on new rows."


def title(decision: str, source: str | None, columns: Sequence[str]) -> str:
    """Many tables call their decision `class`, so the title also says which table it is."""
    if source:
        return f"What predicts {decision} in {source}"
    return f"What predicts {decision}" + (f": {listed(columns, DRIVERS_NAMED)}" * bool(columns))


def summary(found: Findings, outcome: Outcome, baseline: float | None, labels: int) -> list[object]:
    """The answer in three sentences, for a reader who goes no further."""
    quality, overall = found.quality, [Text("", "lead", outcome.overall)]
    if labels > 2:
        overall = [Text("", "lead", f"{outcome.decision} has {labels:,} values.")]
    if quality and quality.evidence is Evidence.NONE:
        warning = (
            f"On new rows, these columns tell no more about {outcome.decision} than a guess does."
            " Any pattern in them may be chance, so don't act on it."
        )
        return [Text(warning, "warning", "No signal found."), *overall]
    if found.drivers:
        overall.append(_main_drivers(found.drivers, outcome, with_rates=labels <= 2))
    if quality is None:
        return [Text("There are too few to hold some out.", "warning", UNTESTED), *overall]
    doubt = [] if quality.signal else [Text(WEAK, "warning", "Could be chance.")]
    return [*doubt, *overall, verdict(quality, outcome, baseline, labels)]


def _main_drivers(drivers: Sequence[Driver], outcome: Outcome, with_rates: bool) -> Text:
    first, others = drivers[0], [x.column for x in drivers[1:DRIVERS_NAMED]]
    head = f"{first.column} matters most{f', then {series(others)}' if others else ''}."
    ends = sorted(most_telling(first, outcome.usual, 2), key=lambda group: -group.rate)
    if not with_rates or len(ends) < 2:
        return Text("", "lead", head)
    high, low = (f"{outcome.text(x.rate)} where {phrase(x.condition)}" for x in ends)
    return Text(f"The {outcome.noun} is {high}, and {low}.", "lead", head)


def trust_section(
    found: Findings, outcome: Outcome, baseline: float | None, labels: int, how: str = ""
) -> list[Section]:
    if (quality := found.quality) is None:
        return []
    parts = [figures(quality, outcome, baseline, labels), how_tested(quality.rows, how)]
    if (charts := curves(quality, outcome)) and labels > 2:
        parts.append(Text(f"The charts follow one of the {labels:,} values: {outcome.label}."))
    return [Section("trust", "How far to trust it", [*parts, *charts])]


def drivers_section(found: Findings, outcome: Outcome, labels: int, asked: bool) -> list[Section]:
    """Of many labels, the bars follow one only if it was `asked` for. Most would be empty."""
    if not (drivers := found.drivers):
        return []
    scale = outcome.scale(group.rate for driver in drivers for group in driver.groups)
    has_rates = labels <= 2 or asked
    headers = ["Where", *([outcome.event] if has_rates else ["Commonest", "Share"]), "Rows"]

    def row(group: Group) -> Row:
        cells: list[str | Bar] = [outcome.bar(scale, group.rate)]
        if not has_rates:
            cells = [Words(group.commonest or ""), share_bar(max(group.shares.values(), default=0))]
        name = phrase(group.condition)
        name = name._replace(column="", verb=name.verb.removeprefix("is").strip())
        return Row([name], [*cells, rows_figure(group.rows)])

    panels = [
        Panel(
            x.column,
            Scale(0, 1).bar(x.importance, f"{round_percent(x.importance)} importance"),
            [f"Could stand in: {listed(x.stand_ins, 4)}"] * bool(x.stand_ins),
            Chart(headers, list(map(row, x.groups))),
        )
        for x in drivers
    ]
    major = max(DRIVERS_OPEN, sum(x.importance >= MINOR for x in drivers))
    parts: list[object] = [Text(_how_to_read(outcome, has_rates)), *panels]
    if len(minor := panels[major:]) > 1:
        share = round_percent(sum(x.importance for x in drivers[major:]))
        parts[1 + major :] = [
            Folded(f"{len(minor)} more columns, with {share} between them", minor)
        ]
    caution = (
        "These are associations, not causes. Each chart looks at its column alone, so a column"
        " that repeats another can show a wide gap and yet have little importance."
    )
    return [Section("drivers", "What drives it", [*parts, Text(caution, "note")])]


def _how_to_read(outcome: Outcome, has_rates: bool) -> str:
    text = "A column's importance is its share of all that the columns explain together."
    if not has_rates:
        return f"{text} Beside each group of its values is the commonest {outcome.decision} there."
    what = f"how often {outcome.event}"
    what = f"the average {outcome.decision}" if outcome.label is None else what
    usual = outcome.text(outcome.usual)
    return f"{text} The bars show {what}, and the upright line is the {usual} of all rows."


def segments_section(found: Findings, outcome: Outcome, sql: Sequence[str]) -> list[Section]:
    """`sql` has that of each segment."""
    if not (segments := found.segments):
        return []
    scale, is_number = outcome.scale(x.rate for x in segments), outcome.label is None
    headers = ["Segment", outcome.event, "On new rows", "Rows", *["Of all cases"] * (not is_number)]
    rows = [
        Row(
            phrases(x.conditions),
            [
                outcome.bar(scale, x.rate),
                "too few" if x.held_out_rate is None else outcome.text(x.held_out_rate),
                rows_figure(x.rows),
                *[round_percent(x.caught or 0)] * (not is_number),
            ],
            where,
            number,
        )
        for number, (x, where) in enumerate(zip(segments, sql, strict=True), 1)
    ]
    text = (
        f"Groups that are short to describe, and far from the {outcome.text(outcome.usual)} of all"
        " rows. They may overlap. “On new rows” is the same figure for rows that had no part in"
        " finding the group, and is the one to plan with."
    )
    if not is_number:
        text += f" A case is a row where {outcome.event}."
    return [Section("segments", "The segments", [Text(text), Chart(headers, rows)])]
