"""A model's rules, each with its SQL, and its tree."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any

from roughsql.models.model import Model, Rule
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.tree.model import Tree
from roughsql.models.tree.node import Node
from roughsql.report.blocks import Grid, amount, plural, rows_figure
from roughsql.report.drivers import round_percent
from roughsql.report.page import parts
from roughsql.report.page.parts import Bar, Branch, Chart, Row, Rules, Scale, Section, Text, Words
from roughsql.report.page.phrases import Outcome, phrases, share_bar
from roughsql.sql.engines.dialect import Dialect
from roughsql.table.concepts.condition import Condition

MOST_RULES, MOST_CATEGORIES, DEEPEST = 1000, 100_000, 30
"""Within these a page stays a few megabytes, which can be mailed, and its nesting can be parsed."""
STARS = 3
BY_ROWS = ("Most rows", "-rows")


def rule_sections(model: Model, outcome: Outcome, dialect: Dialect) -> list[Section]:
    listed, sql = _listed(model), model.condition_sql(dialect)
    rows = {
        rule.id: Row(
            phrases(rule.conditions),
            [],
            sql(*rule.conditions),
            rule.id,
            data={
                "id": rule.id,
                "rows": rule.counts.rows,
                "rate": rule.counts.rate(outcome.label),
                "length": len(rule.conditions),
                "tests": list(map(_searchable, rule.conditions)),
            },
        )
        for rule in listed
    }
    note = f"SQL opens a rule's condition, to put after WHERE in {dialect.title}."
    if len(listed) < len(model.rules):
        note += (
            f" Only the first {len(listed):,} of {len(model.rules):,} rules are on this page."
            " For all of them, use roughsql rules --output."
        )
    if isinstance(model, Scorecard):
        return [
            Section("rules", "The scorecard", [*_card(model, outcome, rows), Text(note, "note")])
        ]
    assert isinstance(model, Tree)
    cells = _NodeCells(model, outcome)
    sections = [Section("rules", "The rules", [*_leaves(model, cells, rows), Text(note, "note")])]
    if model.root.children:
        sections.append(Section("tree", "The tree", _tree(model, cells, rows)))
    return sections


def _listed(model: Model) -> Sequence[Rule]:
    def categories(test: Condition) -> int:
        return max(len(test.values), len(test.without(model.unseen.get(test.column)).values))

    rules = model.rules
    sizes = accumulate(sum(map(categories, rule.conditions)) for rule in rules[:MOST_RULES])
    return rules[: max(1, sum(size <= MOST_CATEGORIES for size in sizes))]


def _searchable(test: Condition) -> dict[str, Any]:
    return {
        "column": test.column,
        "values": test.values,
        "negated": test.negated,
        "range": test.interval and [test.low, test.high],
    }


def _by_rate(outcome: Outcome) -> list[tuple[str, str]]:
    return [(f"Highest {outcome.noun}", "-rate"), (f"Lowest {outcome.noun}", "rate")]


class _NodeCells:
    """A node's figures. Of more than two labels none stands out, so it shows its own."""

    def __init__(self, tree: Tree, outcome: Outcome) -> None:
        self.outcome, self.has_rate = outcome, len(tree.labels) <= 2
        self._scale = outcome.scale(map(self.rate, tree.nodes))
        self.headers = ["Predicts", outcome.event if self.has_rate else "Right on", "Rows"]
        if tree.is_numeric:
            self.headers = [f"Predicted {tree.decision}", "Rows"]

    def rate(self, node: Node) -> float:
        return node.counts.rate(self.outcome.label) if node.estimate is None else node.estimate

    def __call__(self, node: Node) -> list[str | Bar]:
        bar = self.outcome.bar(self._scale, self.rate(node))
        bar = bar if self.has_rate else share_bar(node.confidence or 0)
        return [*[Words(node.label)] * (node.label is not None), bar, rows_figure(node.support)]


def _leaves(tree: Tree, cells: _NodeCells, rows: Mapping[int, Row]) -> list[object]:
    outcome, leaves = cells.outcome, tree.leaves[: len(rows)]
    excess = {x: (cells.rate(x) - outcome.usual) * math.sqrt(x.support) for x in leaves}
    orders, starred = [BY_ROWS, ("Fewest conditions", "length")], []
    if cells.has_rate:
        leaves = sorted(leaves, key=lambda x: -excess[x])
        orders = [("Stands out most", "-excess"), *_by_rate(outcome), *orders]
        quality = tree.findings and tree.findings.quality
        if quality and quality.signal and len(leaves) > 2 * STARS:  # else it may be chance
            starred = [x for x in leaves[:STARS] if excess[x] > 0]
    shown = [
        replace(
            rows[x.id],
            cells=cells(x),
            is_starred=x in starred,
            data=rows[x.id].data | {"label": x.label, "rate": cells.rate(x), "excess": excess[x]},
        )
        for x in leaves
    ]
    text = (
        f"The model is {plural(len(tree.leaves), 'rule')}, and no row meets two. The figures are"
        " those of the rows that it learnt from, so trust a rule with few rows less."
    )
    if not tree.root.children:
        text = "No split does better than chance, so every row gets the same prediction."
    if starred:
        text += f" A ★ marks those furthest above the usual {outcome.noun}, for their size."
    if any(
        x.counts.share(x.label or "") < max(map(x.counts.share, tree.labels), default=0)
        for x in leaves
    ):
        text += " A small rule's prediction leans on the rules around it."
    labels = sorted({x.label for x in leaves if x.label is not None})
    return [Text(text), Rules(Chart(["When", *cells.headers], shown), orders, labels)]


def _tree(tree: Tree, cells: _NodeCells, rules: Mapping[int, Row]) -> list[object]:
    """Level by level, while there is room."""

    def branch(node: Node) -> Branch:
        row = Row(phrases([node.branch] if node.branch else []), cells(node))
        return Branch(row, [], None if node.children else rules.get(node.id))

    root, drawn = branch(tree.root), 1
    waiting = deque([(tree.root, root, 0)])
    while waiting:
        node, drawing, depth = waiting.popleft()
        if depth < DEEPEST and drawn + len(node.children) <= 2 * MOST_RULES:
            for child in node.children:
                drawing.children.append(branch(child))
                waiting.append((child, drawing.children[-1], depth + 1))
            drawn += len(node.children)
    text = (
        "The same rules, as questions asked in turn. Start at the top, and follow the line that"
        " holds for a row. Each end opens to show its rule."
    )
    if drawn < len(tree.nodes):
        text += f" Only {drawn:,} of its {len(tree.nodes):,} lines are drawn, from the top."
    return [Text(text), parts.Tree(["Where", *cells.headers], root)]


def _card(model: Scorecard, outcome: Outcome, rows: Mapping[int, Row]) -> list[object]:
    card, has_rate = model.card, len(model.labels) <= 2
    rules = card.rules[: len(rows)]

    def points(vector: Sequence[float]) -> float:
        return model.points_by_label(vector, outcome.label)[outcome.label]

    def text(vector: Sequence[float]) -> str:
        if has_rate:
            return _signed(points(vector), model.is_numeric)
        ranked = sorted(model.points_by_label(vector).items(), key=lambda pair: -pair[1])
        return " · ".join(f"{name} {_signed(x)}" for name, x in ranked if x) or "0"

    scale, shown = Scale.of([points(x.points) for x in rules]), []
    for rule in rules:
        own, size, row = points(rule.points), rows_figure(rule.counts.rows), rows[rule.id]
        cells: list[str | Bar] = [Words(text(rule.points)), size]
        if has_rate:
            rate = outcome.text(rule.counts.rate(outcome.label))
            cells = [scale.bar(own, text(rule.points), 0), rate, size]
        shown.append(replace(row, cells=cells, data=row.data | {"points": own}))

    how = (
        f"Start from {text(card.base)}, and add the points of every rule that a row meets. A value"
        " that no rule names gets none."
    )
    if model.unseen:
        how += " One that training never saw gets the average row's points."
    orders, intro = [("By column", "id"), BY_ROWS], list[object]()
    if model.is_numeric:
        intro = [Text(f"{how} The total is the predicted {model.decision}.")]
    elif has_rate:
        middle = (
            round(math.log(outcome.usual / (1 - outcome.usual))) if 0 < outcome.usual < 1 else 0
        )
        totals = range(middle - 2, middle + 4)
        chances = [round_percent(1 / (1 + math.exp(-total))) for total in totals]
        key = Grid(
            ["Total", *(f"{x}".replace("-", "−") for x in totals)],
            [["Chance", *chances]],
            "<>>>>>>",
        )
        intro = [Text(f"{how} The total gives the chance that {outcome.event}:"), key]
    else:
        how = (
            f"Each value of {model.decision} has a total of its own, and the highest is predicted."
            " Add the points of every rule that a row meets to these:"
        )
        intro = [Text(how), Text(text(card.base), "note")]
    if has_rate:
        orders += [("Most points", "-points"), ("Fewest points", "points"), *_by_rate(outcome)]
    headers = ["When", "Points", *[outcome.event] * has_rate, "Rows"]
    return [*intro, *[Rules(Chart(headers, shown), orders, [])] * bool(shown)]


def _signed(points: float, is_amount: bool = False) -> str:
    size = amount(abs(points)) if is_amount else f"{abs(points):.2f}"
    return f"{'−' if points < 0 else '+'}{size}"
