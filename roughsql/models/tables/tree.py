"""A tree's own tables."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from operator import itemgetter
from typing import Any

from roughsql.io.sources.fields import Kind
from roughsql.models.tables.conditions import (
    CONDITION,
    Conjunctions,
    condition_cells,
    grouped,
    read_condition,
)
from roughsql.models.tables.counts import (
    counts_cells,
    counts_records,
    read_counts,
    rule_cells,
)
from roughsql.models.tables.records import Record, Records, Schema
from roughsql.models.tree.model import Level, Tree
from roughsql.models.tree.node import Node
from roughsql.table.concepts.condition import ConditionSQL
from roughsql.table.concepts.counts import whole
from roughsql.table.concepts.values import shown

OUTCOME: Schema = {"label": str, "support": whole, "confidence": float}
ESTIMATES: Schema = {"status": str, "probability": float, "estimate": float, "mean": float}
SCHEMAS: dict[str, Schema] = {
    "bins": {
        "column_name": str,
        "bin": int,
        "low": float,
        "high": float,
        "low_text": str,
        "high_text": str,
    },
    "nodes": {
        "node_id": int,
        "parent_id": int,
        "depth": int,
        "walk_order": int,
        **{name: type_ for name, type_ in CONDITION.items() if name != "wording"},
        "condition_sql": str,
        "conditions_sql": str,
        **OUTCOME,
        "region": str,
        "is_leaf": bool,
        **ESTIMATES,
        "deviation": float,
        "wording": str,
    },
    "values": {"node_id": int, "value": str},
    "counts": {"node_id": int, "label": str, "row_count": whole},
    "rates": {"node_id": int, "label": str, "probability": float},
    "rules": {
        "rule_id": int,
        "conditions": str,
        "conditions_sql": str,
        **OUTCOME,
        "length": int,
        "region": str,
        **ESTIMATES,
    },
}
MEASURES = ("dependency", "accuracy", "granules")


def rule_records(tree: Tree, sql: ConditionSQL, only: str | None = None) -> list[Record]:
    return [
        rule_cells(rule, sql) | _outcome(leaf)
        for rule, leaf in zip(tree.rules, tree.leaves, strict=True)
        if only in (None, leaf.label)
    ]


def write(tree: Tree, records: Records, conjunctions: Conjunctions, sql: ConditionSQL) -> None:
    nodes = tree.nodes
    records["model"][0] |= {"node_count": len(nodes), "accuracy": tree.accuracy}
    columns = {cells["column_name"]: cells for cells in records["columns"]}
    records["bins"] = []
    for level in tree.levels:
        columns[level.column] |= {name: getattr(level, name) for name in MEASURES}
        records["bins"] += _bins(level, Kind(columns[level.column]["kind"]))
    records["nodes"] = [_node(node, place, sql) for place, node in enumerate(nodes, 1)]
    records["values"] = [
        {"node_id": x.id, "value": value} for x in nodes if x.branch for value in x.branch.values
    ]
    records["counts"] = [row for x in nodes for row in counts_records("node_id", x.id, x.counts)]
    records["rates"] = [
        {"node_id": x.id, "label": label, "probability": rate}
        for x in nodes
        for label, rate in x.rates.items()
    ]
    records["rules"] = rule_records(tree, sql)


def read(records: Records, conjunctions: Conjunctions, common: Mapping[str, Any]) -> Tree:
    kinds = {column.name: column.kind for column in common["columns"]}
    values, counts, rates = (grouped(records[x], "node_id") for x in ("values", "counts", "rates"))
    nodes: dict[int, Node] = {}
    for cells in sorted(records["nodes"], key=itemgetter("walk_order")):
        id_ = cells["node_id"]
        nodes[id_] = node = Node(
            None,
            read_counts(cells, counts[id_]),
            cells["label"],
            {row["label"]: row["probability"] for row in rates[id_]},
            cells["estimate"],
            cells["status"] == "certain",
            id=id_,
        )
        if cells["parent_id"] is not None:
            node.branch = read_condition(cells, (row["value"] for row in values[id_]), kinds)
            nodes[cells["parent_id"]].adopt(node)
    [root] = (node for node in nodes.values() if node.parent is None)
    return Tree(**common, root=root, levels=_read_levels(records))


def _outcome(node: Node) -> Record:
    return counts_cells(node.counts) | {
        "label": node.label,
        "confidence": node.confidence,
        "status": node.status,
        "probability": None if node.label is None else node.rates[node.label],
        "estimate": node.estimate,
    }


def _node(node: Node, place: int, sql: ConditionSQL) -> Record:
    cells = _outcome(node) | {
        "node_id": node.id,
        "depth": node.depth,
        "walk_order": place,
        "conditions_sql": sql(*node.intent),
        "is_leaf": not node.children,
    }
    if node.parent and node.branch:
        cells |= {"parent_id": node.parent.id, "condition_sql": sql(node.branch)}
        cells |= condition_cells(node.branch)
    return cells


def _bins(level: Level, kind: Kind) -> list[Record]:
    bins = []
    for number, ends in enumerate(pairwise([None, *level.cuts, None] if level.cuts else []), 1):
        texts = (None if end is None else shown(end, kind) for end in ends)
        bins.append(dict(zip(SCHEMAS["bins"], (level.column, number, *ends, *texts), strict=True)))
    return bins


def _read_levels(records: Records) -> tuple[Level, ...]:
    cuts = defaultdict(list)
    for cells in records["bins"]:
        if cells["high"] is not None:
            cuts[cells["column_name"]].append(cells["high"])
    return tuple(
        Level(x["column_name"], tuple(sorted(cuts[x["column_name"]])), *itemgetter(*MEASURES)(x))
        for x in sorted(records["columns"], key=itemgetter("level"))
        if x["granules"] is not None
    )
