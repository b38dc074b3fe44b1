"""A model's rules, each with its SQL, and its tree."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from roughsql.io.sources.fields import Kind
from roughsql.models.model import Model, Rule
from roughsql.models.rules.model import RuleSet
from roughsql.models.rules.rule import DecisionRule
from roughsql.models.scorecard.model import Scorecard
from roughsql.models.tree.model import Tree
from roughsql.models.tree.node import Node
from roughsql.report import document
from roughsql.report.document import Branch, Cell, Detail, Part, Row, Section, Table, Text, Words
from roughsql.report.numbers import round_percent, rows_figure
from roughsql.report.phrases import Outcome, Wording, share_bar
from roughsql.report.sections.scorecard import bands_section, card_parts
from roughsql.sql.engines.dialect import Dialect
from roughsql.table.concepts.condition import Condition, ConditionSQL

MOST_RULES, MOST_CATEGORIES, DEEPEST = 1000, 100_000, 30
"""Within these a page stays a few megabytes, which can be mailed, and its nesting can be parsed."""
RULES_ON_A_SCREEN = 10


def rule_sections(
    model: Model, outcome: Outcome, dialect: Dialect, ids: Sequence[int] | None = None
) -> list[Section]:
    """The rules with these `ids`, in full. By default as many as suit a page, and the tree."""
    rules = mailable(model) if ids is None else [model.rules[id_ - 1] for id_ in ids]
    wording, sql = Wording.of(model), model.condition_sql(dialect)
    note = Detail([Text(f"SQL opens a rule's condition, to put after WHERE in {dialect.title}.")])
    if isinstance(model, Scorecard):
        # The whole card has every label's points, or it couldn't be added up.
        outcome = replace(outcome, is_asked=outcome.is_asked and ids is not None)
        parts = card_parts(model, [x.id for x in rules], outcome, sql, is_brief=ids is None)
        card = Section("rules", "The scorecard", [*parts, note])
        return [bands_section(model), card] if ids is None else [card]
    if isinstance(model, RuleSet):
        members = [model.rules[rule.id - 1] for rule in rules]
        table = _rule_set_table(model, members, wording, sql, is_brief=ids is None)
        return [Section("rules", "The rules", [Text(_how_rules_vote(model)), table, note])]
    assert isinstance(model, Tree)
    cells, rows = _NodeCells(model, outcome), {}
    for rule in rules:
        leaf, tests = model.leaves[rule.id - 1], rule.conditions
        excess = (cells.rate(leaf) - outcome.usual) * math.sqrt(leaf.support)
        data: dict[str, object] = {
            "id": rule.id,
            "rows": leaf.support,
            "length": len(tests),
            "label": leaf.label,
        }
        data |= {"rate": cells.rate(leaf), "excess": excess}
        data |= {"tests": list(map(_searchable, tests))}
        rows[rule.id] = Row([wording(*tests), *cells(leaf)], sql(*tests), rule.id, data)
    what = f"chance that {outcome.event}" if cells.has_rate else "chance of being right"
    what = f"predicted {model.decision}" if model.is_numeric else what
    how = f"No row meets two rules. Each has the model's {what}, and what its own rows had."
    if not model.root.children:
        how = "No split does better than chance, so every row gets the same prediction."
    elif not model.levels:
        how += " With few rows these differ, as the model then leans on the rules around it."
    table = _rules_table(model, cells, wording, list(rows.values()), is_brief=ids is None)
    sections = [Section("rules", "The rules", [Text(how), table, note] if rows else [])]
    if model.root.children and ids is None:
        sections.append(Section("tree", "The tree", _tree(model, cells, wording, rows)).in_detail())
    return sections


def mailable(model: Model) -> Sequence[Rule]:
    """The first rules, as many as a page can hold."""

    def categories(test: Condition) -> int:
        return max(len(test.values), len(test.without(model.unseen.get(test.column)).values))

    rules = model.rules
    sizes = accumulate(sum(map(categories, rule.conditions)) for rule in rules[:MOST_RULES])
    return rules[: max(1, sum(size <= MOST_CATEGORIES for size in sizes))]


def _searchable(test: Condition) -> dict[str, object]:
    fields = {name: getattr(test, name) for name in ("column", "values", "negated", "missing")}
    return fields | {"range": test.interval and [test.low, test.high]}


class _NodeCells:
    """A node's figures. Of more than two labels none stands out, so it shows its own."""

    def __init__(self, tree: Tree, outcome: Outcome) -> None:
        self.outcome, self.has_rate = outcome, outcome.has_rate
        self._scale = outcome.scale(map(self.rate, tree.nodes))
        self.headers = [
            Words("Predicts"),
            "Predicted" if tree.is_numeric else "Chance",
            "Actual",
            "Rows",
        ]

    def rate(self, node: Node) -> float:
        """What the model predicts."""
        return node.rates.get(self._label(node), 0.0) if node.estimate is None else node.estimate

    def __call__(self, node: Node) -> list[Cell]:
        rate, rows = self.rate(node), rows_figure(node.support)
        bar = self.outcome.bar(self._scale, rate) if self.has_rate else share_bar(rate)
        if node.label is None:
            return ["", bar, self.outcome.text(node.counts.mean), rows]
        return [node.label, bar, round_percent(node.counts.share(self._label(node))), rows]

    def _label(self, node: Node) -> str:
        return (self.outcome.label if self.has_rate else node.label) or ""


def _how_rules_vote(model: RuleSet) -> str:
    if not model.rules:
        return "There is no rule, so every row gets the commonest label."
    how = "A row may meet several rules, which then vote, each by its rows and its length."
    if model.order:
        how = "The rules that a row meets bound its label, and it gets the commonest within those."
    gaps = {"tolerance": "A missing value or *", "characteristic": "A *"}
    gap = gaps.get(model.options.get("relation", ""))
    return f"{how} {gap} meets any condition." if gap else how


def _rule_set_table(
    model: RuleSet,
    rules: Sequence[DecisionRule],
    wording: Wording,
    sql: ConditionSQL,
    is_brief: bool,
) -> Table:
    def plain(test: Condition) -> Condition:
        """Without the gaps that meet any condition, unless it takes nothing else."""
        values = tuple(x for x in test.values if x != "*")
        has_gaps = model.options.get("relation") in ("tolerance", "characteristic")
        is_plain = has_gaps and (values or test.interval)
        return replace(test, values=values, missing=False) if is_plain else test

    rows = []
    for rule in rules:
        tests, support = rule.conditions, rule.counts.rows
        cells: list[Cell] = [
            wording(*map(plain, tests)),
            " ".join(filter(None, [rule.direction, rule.label])),
            round_percent(rule.right(model.order) / support),
            rows_figure(support),
        ]
        data = {"id": rule.id, "rows": support, "length": len(tests), "label": rule.label}
        rows.append(Row(cells, sql(*tests), rule.id, data | {"tests": [*map(_searchable, tests)]}))
    orders = {"Strongest": "id", "Fewest conditions": "length"}
    headers = ["When", Words(model.decision), "Right", "Rows"]
    return _searched(model, headers, rows, orders, wording, is_brief)


def _rules_table(
    tree: Tree, cells: _NodeCells, wording: Wording, rows: list[Row], is_brief: bool
) -> Table:
    """In brief, it starts with the rules that are furthest above the usual rate for their size."""
    orders, noun = {"Most rows": "-rows", "Fewest conditions": "length"}, cells.outcome.noun
    if cells.has_rate:
        orders |= {f"Highest {noun}": "-rate", f"Lowest {noun}": "rate"}
        if is_brief:
            rows.sort(key=lambda row: -row.data["excess"])
            orders = {"Stands out most": "-excess"} | orders
    return _searched(tree, ["When", *cells.headers], rows, orders, wording, is_brief)


def _searched(
    model: Model,
    headers: Sequence[str],
    rows: Sequence[Row],
    orders: Mapping[str, str],
    wording: Wording,
    is_brief: bool,
) -> Table:
    """A table of rules that a page lets its reader search and sort."""
    columns: dict[str, Sequence[str] | str] = {}
    for x in model.needed:
        named = [*wording.categories.get(x.name, ()), *sorted(model.categories[x.name])]
        columns[x.name] = [*dict.fromkeys(named)] if x.kind is Kind.NOMINAL else x.kind.value
    labels = sorted({row.data["label"] for row in rows} - {None})
    brief = RULES_ON_A_SCREEN if is_brief else None
    search = document.RuleFinder(orders, labels, columns)
    return Table(headers, rows, brief, search if rows[1:] else None)


def _tree(tree: Tree, cells: _NodeCells, wording: Wording, rules: Mapping[int, Row]) -> list[Part]:
    """Level by level, while there is room."""

    def branch(node: Node) -> Branch:
        row = Row([wording(*filter(None, [node.branch])), *cells(node)])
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
    return [Text(text), document.TreeDiagram(Table(["Where", *cells.headers], [root.row]), root)]
