"""Reads the trees of release 0.1.0.

The format has no checksum, but it says most things twice: as cells and as text, in a node and in
its children. A tree is refused where the two disagree.
"""

import json
import math
import re
from collections import Counter

from roughsql.io.sources.fields import Kind
from roughsql.models.model import Model
from roughsql.models.tables.conditions import grouped
from roughsql.models.tables.format_2_3 import upgraded
from roughsql.models.tables.format_4 import from_records, schemas
from roughsql.models.tables.records import Reader, Records, conformed, read_records, require
from roughsql.models.tree.model import Tree
from roughsql.models.tree.node import Node
from roughsql.table.concepts.column import Column, ValueType
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.values import shown

COLUMNS = {
    "model": "decision decision_type labels method options row_count node_count source_columns",
    "columns": "level column_name kind value_type dependency accuracy granules",
    "bins": "column_name high",
    "nodes": "node_id parent_id walk_order column_name test value low high takes_missing condition"
    " condition_sql label support confidence region",
    "values": "node_id value",
    "counts": "node_id label row_count",
}
"""What is read. Later formats have the same columns, and more."""
FORMATS = ("decimal", "date_format")
PLAIN_WORD = re.compile(r"(?!missing$|and$|or$)[^\s,()\"]+")
MOST_VALUES_SHOWN = 20
"""How the format wrote categories in a condition's text."""


def from_tables(read: Reader) -> Model:
    layout = schemas("tree")
    records: Records = {part: [] for part in layout}
    for part, names in COLUMNS.items():
        found = read_records(read, part, {name: layout[part][name] for name in names.split()})
        records[part] = conformed(found, layout[part])
    _upgrade(records)
    tree = from_records(upgraded(records))
    assert isinstance(tree, Tree)
    _check_summary(tree, records)
    columns, stored = {x.name: x for x in tree.columns}, grouped(records["nodes"], "node_id")
    for node in tree.nodes:
        [cells] = stored[node.id]
        is_whole = _adds_up(node) and _parts_values(node) and node.confidence == cells["confidence"]
        if branch := node.branch:
            is_whole = is_whole and _is_as_said(
                branch, columns[branch.column], cells["condition_sql"]
            )
        require(is_whole and cells["region"] == node.counts.region, f"node {node.id} is not whole")
    return tree


def _upgrade(records: Records) -> None:
    """Add what format 2 would hold: a node's rates are its shares, and a pure leaf is certain."""
    records["model"][0] |= {"kind": "tree", "unit_weight": 1.0}
    support = {cells["node_id"]: cells["support"] for cells in records["nodes"]}
    for cells in records["nodes"]:
        cells["status"] = "certain" if cells["region"] == "positive" else "vote"
    records["rates"] = [
        x | {"probability": x["row_count"] / support[x["node_id"]]} for x in records["counts"]
    ]


def _check_summary(tree: Tree, records: Records) -> None:
    def are_texts(value: object) -> bool:
        return isinstance(value, list) and all(isinstance(x, str) for x in value)

    [summary], options = records["model"], tree.options
    require(summary["row_count"] == tree.counts.rows > 0, "row_count is wrong")
    ids = range(tree.root.id, tree.root.id + summary["node_count"])
    is_numbered = sorted(x.id for x in tree.nodes) == list(ids) and tree.root.id in (0, 1)
    require(is_numbered and tree.leaves[-1].id == len(tree.leaves), "nodes are missing")
    require(len(tree.levels) == len(tree.columns), "a column is incomplete")
    require(tree.decision is not None and tree.method is not None, "a name is missing")
    require(are_texts(json.loads(summary["source_columns"])), "source_columns is not a list")
    require(are_texts(json.loads(summary["labels"])), "labels is not a list")
    require(set(tree.labels) == set(tree.counts.by_label), "labels are missing")
    require(len(set(map(tree.label_value, tree.labels))) == len(tree.labels), "labels clash")
    require(isinstance(options, dict), "options is not an object")
    marks, formats = options.get("missing", []), [options.get(x, "") for x in FORMATS]
    require(
        (isinstance(marks, str) or are_texts(marks)) and are_texts(formats), "options are wrong"
    )


def _adds_up(node: Node) -> bool:
    own: Counter[str] = Counter(node.counts.by_label)
    below: Counter[str] = Counter()
    for child in node.children:
        below.update(child.counts.by_label)
    return node.label in own and own.total() == node.support and (not below or below == own)


def _parts_values(node: Node) -> bool:
    """Whether its branches share one column, and no value. Intervals cover the whole line."""
    branches = list(node.branches.values())
    values = [value for branch in branches for value in branch.values]
    intervals = sorted(branch.interval for branch in branches if branch.interval)
    lows, highs = [low for low, _ in intervals], [high for _, high in intervals]
    return (
        len({branch.column for branch in branches}) <= 1
        and sum(branch.missing for branch in branches) <= 1
        and len(set(values)) == len(values)
        and (not intervals or [*lows, math.inf] == [-math.inf, *highs])
    )


def _is_as_said(branch: Condition, column: Column, sql: str) -> bool:
    """Whether a branch's cells agree with its column, its text and its SQL."""
    if branch.negated or column.name not in branch.text or branch.missing is None:
        return False
    if not branch.values and not branch.interval:
        return branch.missing and branch.text == f"{column.name} is missing"
    if branch.missing != (branch.text.startswith("(") and branch.text.endswith(" or missing)")):
        return False
    if column.kind is Kind.NOMINAL:
        is_plain = column.type in (ValueType.TEXT, ValueType.BOOLEAN, ValueType.NUMBER)
        return is_plain and not branch.interval and _lists_its_values(branch)
    ends = [end for end in (branch.low, branch.high) if end is not None]
    if column.kind is Kind.NUMBER:
        is_number = column.type in (ValueType.NUMBER, ValueType.BOOLEAN)
        return (
            is_number and not branch.values and all(shown(abs(x), Kind.NUMBER) in sql for x in ends)
        )
    is_written = all(shown(x, column.kind) in sql for x in ends)
    return is_written and not branch.values and column.type.startswith(column.kind)


def _lists_its_values(branch: Condition) -> bool:
    if (unnamed := len(branch.values) - MOST_VALUES_SHOWN) > 0:
        return f", … {unnamed:,} more)" in branch.text
    words = [
        x if PLAIN_WORD.fullmatch(x) else json.dumps(x, ensure_ascii=False) for x in branch.values
    ]
    listing = f"in ({', '.join(words)})" if len(words) > 1 else f"= {words[0]}"
    return f"{branch.column} {listing}" in branch.text
