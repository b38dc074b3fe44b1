"""The paper's tree: choose the levels, give each value a branch, and name the branches."""

from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind
from roughsql.models.description import describe
from roughsql.models.tree.model import Level, Tree
from roughsql.models.tree.node import Node, number_nodes
from roughsql.rough.concept_tree.branches import Brancher, Listed
from roughsql.rough.concept_tree.grow import Granule, grow
from roughsql.rough.granules.rows import Rows
from roughsql.rough.greedy.criteria import GAIN
from roughsql.rough.greedy.forward import forward
from roughsql.rough.greedy.method import measure_steps
from roughsql.rough.method import Task
from roughsql.rough.selection import GranuleSelection, Measures, Selection
from roughsql.table.coded import LONGEST_DICTIONARY, CodedTable, code_table
from roughsql.table.codings import Bins, Dictionary, Ranks
from roughsql.table.concepts.column import Column
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.counts import Counts
from roughsql.table.concepts.values import on_grid
from roughsql.table.decision_table import Attribute, DecisionTable


def fit_full_tree(task: Task, options: Mapping[str, Any]) -> tuple[Tree, Selection | None]:
    """`options` are recorded in the model."""
    table = task.table
    table.require_classes("--full")
    table.require_whole_weights("--full")
    selection = task.select()
    counts = {y: label.rows for y, label in enumerate(table.labels) if label.rows}
    root, levels, described, branchers = grow(None, [], counts), [], [], []
    if columns := selection.columns if selection.tree_order is None else selection.tree_order:
        if isinstance(selection, GranuleSelection):
            coded = selection.coded
        else:
            coded = code_table(table, task.binning)
        codings = {column: _listed(coded, column) for column in columns}
        table.engine.progress.stage("Growing the tree")
        rows, steps = Rows.of(coded, columns), selection.steps
        if selection.tree_order is None:
            steps, _ = measure_steps(rows, _by_gain(rows), columns)
        for column, reach in steps:
            attribute, coding = table.attributes[column], codings[column]
            levels.append(_level(table, attribute, coding, reach))
            categories = list(map(str, coding.values)) if isinstance(coding, Dictionary) else []
            field = table.source.field(attribute.name)
            described.append(Column.of(field, attribute.kind, categories))
            branchers.append(Brancher(attribute, coding))
        root = grow(rows, [column for column, _ in steps], counts)
        rows.drop()

    description = describe(table, described, task.method.name, options)
    top = _described(root, description["labels"], branchers)
    model = Tree(root=top, levels=tuple(levels), **description)
    return model, selection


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


def _level(table: DecisionTable, attribute: Attribute, coding: Listed, reach: Measures) -> Level:
    name, kind = attribute.name, attribute.kind
    cuts = tuple(on_grid(cut, kind) for cut in coding.cuts) if isinstance(coding, Bins) else ()
    shares = reach.positive / table.rows, (reach.votes or 0) / table.rows
    return Level(name, cuts, *shares, reach.granules or 0)


def _described(root: Granule, labels: Sequence[str], branchers: Sequence[Brancher]) -> Node:
    """`branchers` has one for each level."""

    def node(branch: Condition | None, granule: Granule) -> Node:
        counts = Counts.of_labels({labels[y]: rows for y, rows in sorted(granule.counts.items())})
        return Node.voting(branch, counts, labels[granule.label])

    top = node(None, root)
    pending = [(root, top, 0)]
    for granule, parent, depth in pending:
        if children := granule.children:
            branches = branchers[depth].branches([child.code for child in children])
            parent.adopt(*map(node, branches, children))
            pending += zip(children, parent.children, repeat(depth + 1), strict=False)
    return number_nodes(top)
