"""From a decision table to a model: choose the levels, grow, prune, and name the branches."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from sqlglot import exp

from roughsql.concepts.column import Column, ValueType
from roughsql.concepts.counts import Counts
from roughsql.concepts.values import as_number, on_grid, shown
from roughsql.errors import InputError
from roughsql.fitting.branches import Brancher, Listed
from roughsql.fitting.buds import Axis, Bud, vote
from roughsql.fitting.grow import full_tree
from roughsql.fitting.prune import pruned_tree
from roughsql.granules.rows import Rows
from roughsql.models.tree.model import Level, Tree
from roughsql.models.tree.node import Node, number_nodes
from roughsql.queries import syntax as q
from roughsql.search.greedy.criteria import GAIN
from roughsql.search.greedy.forward import forward
from roughsql.search.greedy.method import measure_steps
from roughsql.search.method import Task
from roughsql.search.selection import GranuleSelection, Measures, Selection
from roughsql.sources.fields import Kind
from roughsql.table.coded import LONGEST_DICTIONARY, CodedTable, code_table
from roughsql.table.codings import Bins, Dictionary, Range, Ranks
from roughsql.table.decision_table import Attribute, DecisionTable, Label
from roughsql.table.profile import is_integer
from roughsql.table.scans import aggregate_columns


def fit_model(task: Task, full: bool, options: Mapping[str, Any]) -> tuple[Tree, Selection]:
    """`options` are recorded in the model."""
    table, selection = task.table, task.select()
    counts = {y: label.rows for y, label in enumerate(table.labels) if label.rows}
    root, levels, described, branchers = Bud([], counts, vote(counts)), [], [], {}
    if columns := selection.columns if selection.tree_order is None else selection.tree_order:
        if isinstance(selection, GranuleSelection):
            coded = selection.coded
        else:
            coded = code_table(table, task.binning)
        codings = {column: _listed(coded, column) for column in columns}
        table.engine.progress.stage("Growing the tree")
        rows, steps, axes = Rows.of(coded, columns), selection.steps, []
        if selection.tree_order is None:
            steps, _ = measure_steps(rows, _by_gain(rows), columns)
        occurring = _occurring(rows, codings)
        for column, reach in steps:
            attribute, coding = table.attributes[column], codings[column]
            axes.append(Axis(column, attribute.kind is not Kind.NOMINAL, coding.count))
            levels.append(_level(table, attribute, coding, reach))
            categories = list(map(str, coding.values)) if isinstance(coding, Dictionary) else []
            field = table.source.field(attribute.name)
            described.append(Column.of(field, attribute.kind, categories))
            branchers[column] = Brancher(attribute, coding, occurring.get(column), full)
        root = (full_tree if full else pruned_tree)(rows, axes, counts)
        rows.drop()

    labels, method = label_texts(table), task.method.name
    top, type_ = _described(root, labels, branchers), _decision_type(table, labels)
    others = tuple(sorted(f.name for f in table.source.fields if f.name != table.decision))
    model = Tree(
        decision=table.decision,
        decision_type=type_,
        labels=labels,
        columns=tuple(described),
        method=method,
        options=options,
        source_columns=others,
        root=top,
        levels=tuple(levels),
    )
    return model, selection


def label_texts(table: DecisionTable) -> tuple[str, ...]:
    """Each label as the user writes it, but a number always in a form that SQL can cast."""

    def text(label: Label) -> str:
        if table.decision_kind is Kind.NUMBER and as_number(label.text) != label.value:
            return shown(float(label.value), Kind.NUMBER)
        return label.text

    return tuple(map(text, table.labels))


def _listed(coded: CodedTable, column: int) -> Listed:
    coding, attribute = coded.codings[column], coded.table.attributes[column]
    if isinstance(coding, Ranks):
        way_out = "" if attribute.kind is Kind.NOMINAL else ", or let --bins bin it"
        raise InputError(
            f"{attribute.name!r} has {coding.count:,} values, and a tree can branch on at most"
            f" {LONGEST_DICTIONARY:,}. Leave it out with --exclude{way_out}."
        )
    return coding


def _by_gain(rows: Rows) -> list[int]:
    [search] = forward(rows, GAIN)
    return [*search.order, *(column for column in rows.columns if column not in search.order)]


def _occurring(rows: Rows, codings: Mapping[int, Listed]) -> dict[int, list[int]]:
    """The codes that some row has, for each range, since a range may have gaps."""
    ranges = [column for column, coding in codings.items() if isinstance(coding, Range)]
    bits = [[exp.BitwiseOrAgg(this=q.shift_left(1, _small(rows, c)))] for c in ranges]
    found = aggregate_columns(rows.engine, rows.relation, bits)
    return {
        column: [code for code in range(codings[column].count) if seen >> code & 1]
        for column, (seen,) in zip(ranges, found, strict=True)
    }


def _small(rows: Rows, column: int) -> q.Expr:
    return q.cast(rows.layout.code(column), exp.DType.INT)


def _level(table: DecisionTable, attribute: Attribute, coding: Listed, reach: Measures) -> Level:
    name, kind = attribute.name, attribute.kind
    cuts = tuple(on_grid(cut, kind) for cut in coding.cuts) if isinstance(coding, Bins) else ()
    shares = reach.positive / table.rows, (reach.votes or 0) / table.rows
    return Level(name, cuts, *shares, reach.granules or 0)


def _described(root: Bud, labels: Sequence[str], branchers: Mapping[int, Brancher]) -> Node:
    def counts(bud: Bud) -> Counts:
        return Counts.of_labels({labels[y]: rows for y, rows in sorted(bud.counts.items())})

    top = Node.voting(None, counts(root), labels[root.label])
    pending = [(root, top)]
    while pending:
        bud, node = pending.pop()
        if bud.axis and bud.children:
            groups = [sorted(child.codes) for child in bud.children]
            branches = branchers[bud.axis.column].branches(groups)
            for child, branch in zip(bud.children, branches, strict=True):
                node.adopt(Node.voting(branch, counts(child), labels[child.label]))
            pending += zip(bud.children, node.children, strict=True)
    number_nodes(top)
    return top


def _decision_type(table: DecisionTable, labels: Sequence[str]) -> ValueType:
    field = table.source.field(table.decision)
    if field.type.is_type(exp.DType.BOOLEAN):
        return ValueType.BOOLEAN if table.decision_kind is Kind.NOMINAL else ValueType.INTEGER
    if table.decision_kind is Kind.DATE:
        return ValueType.DATE
    if table.decision_kind is Kind.NUMBER or field.type.is_type(*exp.DataType.NUMERIC_TYPES):
        if all(re.fullmatch(r"[-+]?[0-9]{1,18}", label) for label in labels):
            return ValueType.INTEGER
        if not is_integer(field):
            return ValueType.NUMBER
    return ValueType.TEXT
