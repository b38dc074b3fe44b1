"""A scorecard: for each column a table of points, in which every value has a line."""

import math
from collections.abc import Mapping, Sequence

from roughsql.models.scorecard.bands import bands_of
from roughsql.models.scorecard.bins import Bin, bin_tables, information_value
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.scorecard.scale import PointScale
from roughsql.report.document import (
    Bar,
    Cell,
    Detail,
    Panel,
    Panels,
    Part,
    Phrase,
    Row,
    Scale,
    Section,
    Table,
    Tally,
    Text,
    When,
    Words,
)
from roughsql.report.numbers import amount, percent, round_percent, rows_figure, series
from roughsql.report.phrases import Outcome, Wording
from roughsql.table.concepts.condition import ConditionSQL

SUREST_TOTAL = 7
"""Beyond these log odds a chance is within 0.1% of certain, so the key ends here."""


def card_parts(
    model: Scorecard, ids: Sequence[int], outcome: Outcome, sql: ConditionSQL, is_brief: bool
) -> list[Part]:
    """The rules with these `ids`. Only the whole card can be added up."""
    card, wording = model.card, Wording.of(model)
    has_rate, has_total = outcome.has_rate, len(model.labels) <= 2

    def points(vector: Sequence[float]) -> float:
        return model.points_by_label(vector, outcome.label)[outcome.label]

    def text(vector: Sequence[float]) -> str:
        if has_rate:
            return _signed(points(vector), model.is_numeric or bool(card.scale))
        ranked = sorted(model.points_by_label(vector).items(), key=lambda pair: -pair[1])
        return ", ".join(f"{name} {_signed(x)}" for name, x in ranked if x) or "0"

    def bar(vector: Sequence[float]) -> Bar:
        """It has the warm colour where it raises the chance."""
        drawn = scale.bar(points(vector), text(vector), 0)
        return drawn._replace(is_above=points(vector) < 0) if card.scale else drawn

    def row(line: Bin, column: str | None) -> Row:
        own, when = line.points, wording(*line.conditions)
        where, id_ = (sql(*line.conditions), line.rule.id) if line.rule else (None, None)
        data = {"points": points(own), "column": column}
        if line.is_unseen:
            [test] = line.conditions
            values = (
                ["any other value", *["missing"] * test.missing] if test.negated else when[0].values
            )
            when = When([Phrase("", "", [f"{series(values, ' or ')} (not in training)"])])
            return Row([when, bar(own), *[""] * 4], data=data)
        if column is not None:  # Its conditions are alternatives.
            values = [value for phrase in when for value in phrase.values]
            when = When([when[0].alone()._replace(values=values)])
        cells: list[Cell] = [text(own), ""]
        if has_rate:
            cells = [bar(own), outcome.text(line.rate)]
        events = rows_figure(line.events) if len(model.labels) == 2 else ""
        woe = "" if line.woe is None else _signed(round(line.woe, 2))
        return Row([when, *cells, woe, events, rows_figure(line.rows)], where, id_, data)

    binned = bin_tables(model, card, ids, outcome.label)
    every = [x for bins in binned.values() for x in bins if x.is_unseen]
    scale = Scale.of([points(x.points) for x in card.rules] + [points(x.points) for x in every])
    headers = ["Where", "Points" if has_rate else Words("Points"), outcome.event, "WoE"]
    panels = [
        Panel(name or "Together", Table([*headers, "Events", "Rows"], [row(x, name) for x in bins]))
        for name, bins in binned.items()
    ]
    tables: list[Part] = [Panels(panels)]

    card_event = Outcome.of(model, card.label).event if card.scale else outcome.event
    base = f"{card.base[0]:.0f}" if card.scale else text(card.base)
    how = f"Start from {base}, and add the points of every line that a row meets."
    if model.is_numeric:
        how += f" The total is the predicted {model.decision}."
    elif card.scale:
        how += f" The total is the score, which gives the chance that {card_event}:"
    elif has_total:
        how += f" The total gives the chance that {outcome.event}, as 1 / (1 + e^−total):"
    else:
        how += f" Each value of {model.decision} has its own total, and the highest is predicted."
    parts: list[Part] = [Text(how)]
    if has_total and not model.is_numeric:
        parts.append(_key(points(card.base), panels, card.scale))
    if has_total and len(ids) == len(card.rules) > 0:
        result = f"Predicted {model.decision}" if model.is_numeric else f"Chance that {card_event}"
        even = (card.scale.offset, -card.scale.factor) if card.scale else (0.0, 1.0)
        tables = [Tally(tables, points(card.base), result, not model.is_numeric, *even)]
    unseen = Text("A value that training never saw gets the average row's points.", "note")
    columns = _columns(model, binned, outcome)
    if is_brief and not card.scale:
        columns = [Detail(columns)]
    return [*parts, *tables, *[Detail([unseen])] * bool(model.unseen), *columns]


def bands_section(model: Scorecard) -> Section:
    """Empty unless the card has a lender's scale."""
    rows = []
    for x in bands_of(model):
        ends = f"{x.low} or more" if x.high is None else f"{x.low} to {x.high}"
        ends = ends if x.low is not None else "Any" if x.high is None else f"Up to {x.high}"
        rows.append(Row([ends, *map(percent, x[2:])]))
    headers = [Words("Score"), "Rows", "Predicted", "Actual", "Accepted", "Actual in the accepted"]
    how = (
        f"How often {Outcome.of(model).event} on new rows, in each band of scores. The last two"
        " columns are for a cut-off that accepts the band and all above it."
    )
    return Section("bands", "Choosing a cut-off", [Text(how), Table(headers, rows)] if rows else [])


def _columns(
    model: Scorecard, binned: Mapping[str | None, Sequence[Bin]], outcome: Outcome
) -> list[Part]:
    """Each column's information value, and the folds in which it entered."""
    card, rows = model.card, []
    tested = (x.column for bins in binned.values() for one in bins for x in one.conditions)
    for name in dict.fromkeys(tested):
        value = information_value(binned[name]) if name in binned else None
        folds = f"{card.entered.get(name, 0)} of {card.folds}" if card.folds else ""
        rows.append(Row([name, "" if value is None else f"{value:.3f}", folds]))
    meanings = [
        f"Events are the rows where {outcome.event}. WoE, the weight of evidence, is the log of a"
        " line's share of the other rows over its share of the events."
    ] * (len(model.labels) == 2)
    meanings += ["A column that few folds chose for their own cards may be chance."] * bool(
        card.folds
    )
    table = Table([Words("Column"), "Information value", "Folds that chose it"], rows)
    return [Text(" ".join(meanings), "note"), table] if meanings and rows else []


def _key(base: float, panels: Sequence[Panel], scale: PointScale | None) -> Table:
    """The chance of each whole total that the card can give, or of each that doubles the odds."""
    low = high = base
    for panel in panels:
        points = [row.data["points"] for row in panel.table.rows]
        are_exclusive = panel.table.rows[0].data["column"] is not None
        low += min(0, *points) if are_exclusive else sum(min(x, 0) for x in points)
        high += max(0, *points) if are_exclusive else sum(max(x, 0) for x in points)
    if scale:
        first, last = ((x - scale.score) / scale.doubling for x in (low, high))
        steps = range(math.floor(first), math.ceil(last) + 1)
        totals = [round(scale.score + x * scale.doubling) for x in steps[:: len(steps) // 12 + 1]]
        chances = [round_percent(scale.chance_at(total)) for total in totals]
    else:
        first, last = (min(max(x, -SUREST_TOTAL), SUREST_TOTAL) for x in (low, high))
        totals = list(range(math.floor(first), math.ceil(last) + 1))
        chances = [round_percent(1 / (1 + math.exp(-total))) for total in totals]
    headers = [Words("Total"), *(str(total).replace("-", "−") for total in totals)]
    return Table(headers, [Row(["Chance", *chances])])


def _signed(points: float, is_amount: bool = False) -> str:
    size = amount(abs(points)) if is_amount else f"{abs(points):.2f}"
    return f"{'−' if points < 0 else '+'}{size}" if points else "0"
