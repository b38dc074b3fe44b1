"""A scorecard: for each column a table of points, in which every value has a line."""

import math
from collections.abc import Sequence
from itertools import groupby

from roughsql.models.scorecard.bins import Bin, bins_of
from roughsql.models.scorecard.card import ScoreRule
from roughsql.models.scorecard.model import Scorecard
from roughsql.report.document import (
    Cell,
    Detail,
    Panel,
    Panels,
    Part,
    Row,
    Scale,
    Table,
    Text,
    Total,
    When,
    Words,
)
from roughsql.report.numbers import amount, round_percent, rows_figure
from roughsql.report.phrases import Outcome, Wording
from roughsql.table.concepts.condition import ConditionSQL

COLUMNS_ON_A_SCREEN = 4
SUREST_TOTAL = 7
"""Beyond these log odds a chance is within 0.1% of certain, so the key ends here."""


def card_parts(
    model: Scorecard, ids: Sequence[int], outcome: Outcome, sql: ConditionSQL, is_brief: bool
) -> list[Part]:
    """The rules with these `ids`. Only the whole card can be added up."""
    card, wording = model.card, Wording.of(model)
    has_rate = outcome.labels <= 2

    def points(vector: Sequence[float]) -> float:
        return model.points_by_label(vector, outcome.label)[outcome.label]

    def text(vector: Sequence[float]) -> str:
        if has_rate:
            return _signed(points(vector), model.is_numeric)
        ranked = sorted(model.points_by_label(vector).items(), key=lambda pair: -pair[1])
        return ", ".join(f"{name} {_signed(x)}" for name, x in ranked if x) or "0"

    def row(line: Bin, column: str | None) -> Row:
        own = line.rule.points if line.rule else (0.0,) * len(card.base)
        when = wording(*line.conditions)
        if column is not None:  # Its conditions are alternatives.
            values = [value for phrase in when for value in phrase.values]
            when = When([when[0].alone()._replace(values=values)])
        cells: list[Cell] = [text(own), ""]
        if has_rate:
            cells = [scale.bar(points(own), text(own), 0), outcome.text(line.rate)]
        where, id_ = (sql(*line.conditions), line.rule.id) if line.rule else (None, None)
        data = {"points": points(own), "column": column}
        return Row([when, *cells, rows_figure(line.rows)], where, id_, data)

    scale, panels = Scale.of([points(rule.points) for rule in card.rules]), []
    headers = ["Where", "Points" if has_rate else Words("Points"), outcome.event, "Rows"]
    for column, group in groupby((card.rules[id_ - 1] for id_ in ids), _column):
        rows = [row(x, column) for x in bins_of(model, list(group), column, outcome.label)]
        panels.append(Panel(column or "Together", Table(headers, rows)))
    shown = COLUMNS_ON_A_SCREEN if is_brief else len(panels)
    tables: list[Part] = [Panels(panels[:shown]), Detail([Panels(panels[shown:])])]

    how = f"Start from {text(card.base)}, and add the points of every line that a row meets."
    if model.is_numeric:
        how += f" The total is the predicted {model.decision}."
    elif has_rate:
        how += f" The total gives the chance that {outcome.event}, as 1 / (1 + e^−total):"
    else:
        how += f" Each value of {model.decision} has its own total, and the highest is predicted."
    parts: list[Part] = [Text(how)]
    if has_rate and not model.is_numeric:
        parts.append(_key(points(card.base), panels))
    if has_rate and len(ids) == len(card.rules) > 0:
        result = (
            f"Predicted {model.decision}" if model.is_numeric else f"Chance that {outcome.event}"
        )
        tables = [Total(tables, points(card.base), result, not model.is_numeric)]
    unseen = Text("A value that training never saw gets the average row's points.", "note")
    return [*parts, *tables, *[Detail([unseen])] * bool(model.unseen)]


def _column(rule: ScoreRule) -> str | None:
    return rule.conditions[0].column if len(rule.conditions) == 1 else None


def _key(base: float, panels: Sequence[Panel]) -> Table:
    """The chance of each whole total that the card can give."""
    low = high = base
    for panel in panels:
        points = [row.data["points"] for row in panel.table.rows]
        are_exclusive = panel.table.rows[0].data["column"] is not None
        low += min(0, *points) if are_exclusive else sum(min(x, 0) for x in points)
        high += max(0, *points) if are_exclusive else sum(max(x, 0) for x in points)
    first, last = (min(max(x, -SUREST_TOTAL), SUREST_TOTAL) for x in (low, high))
    totals = range(math.floor(first), math.ceil(last) + 1)
    chances = [round_percent(1 / (1 + math.exp(-total))) for total in totals]
    headers = [Words("Total"), *(str(total).replace("-", "−") for total in totals)]
    return Table(headers, [Row(["Chance", *chances])])


def _signed(points: float, is_amount: bool = False) -> str:
    size = amount(abs(points)) if is_amount else f"{abs(points):.2f}"
    return f"{'−' if points < 0 else '+'}{size}" if points else "0"
