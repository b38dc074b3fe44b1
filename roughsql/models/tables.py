"""The stored format: a model as plain tables, and back. See docs/stored-tables.md.

Every later release must read what this one writes. Columns and tables may be added under the same
version, since reading goes by name. Any other change needs a new version, and a reader for the old.
"""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from roughsql.concepts.column import Column, ValueType
from roughsql.concepts.condition import Condition
from roughsql.concepts.counts import Counts
from roughsql.concepts.values import shown
from roughsql.engines.base import Row
from roughsql.engines.dialect import Dialect
from roughsql.models.tree.model import Level
from roughsql.models.tree.model import Tree as Model
from roughsql.models.tree.node import Node
from roughsql.sources.fields import Kind

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT = "roughsql"
FORMAT_VERSION = 1
SCHEMAS: dict[str, dict[str, type]] = {
    "columns": {
        "level": int,
        "column_name": str,
        "kind": str,
        "value_type": str,
        "is_needed": bool,
        "dependency": float,
        "accuracy": float,
        "granules": int,
    },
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
        "column_name": str,
        "test": str,
        "value": str,
        "low": float,
        "high": float,
        "takes_missing": bool,
        "condition": str,
        "condition_sql": str,
        "conditions_sql": str,
        "label": str,
        "support": int,
        "confidence": float,
        "region": str,
        "is_leaf": bool,
    },
    "values": {"node_id": int, "value": str},
    "counts": {"node_id": int, "label": str, "row_count": int},
    "rules": {
        "rule_id": int,
        "conditions": str,
        "conditions_sql": str,
        "label": str,
        "support": int,
        "confidence": float,
        "length": int,
        "region": str,
    },
    "model": {
        "format": str,
        "format_version": int,
        "decision": str,
        "decision_type": str,
        "labels": str,
        "method": str,
        "options": str,
        "row_count": int,
        "node_count": int,
        "rule_count": int,
        "accuracy": float,
        "sql_dialect": str,
        "parts": str,
        "source_columns": str,
    },
}
"""Each table's columns, by the end of its name. The model's own row comes last."""
Reader = Callable[[str, Sequence[str]], list[Row]]
"""Fetches some columns of one of the tables."""


def to_tables(model: Model, dialect: Dialect, parts: Sequence[str]) -> dict[str, "pa.Table"]:
    """`parts` names the tables that make up the model, the extents included if it has them."""
    import pyarrow as pa

    write = model.condition_sql(dialect)
    sql = {x: (write(*x.path[-1:]), write(*x.intent)) for x in model.nodes}
    rows: dict[str, Iterable[Row]] = {
        "columns": (
            (n, x.name, x.kind.value, x.type.value, x in model.needed, *_reach(y))
            for n, (x, y) in enumerate(zip(model.columns, model.levels, strict=True), 1)
        ),
        "bins": (
            row
            for x, level in zip(model.columns, model.levels, strict=True)
            for row in _bins(level, x.kind)
        ),
        "nodes": (_node(node, place, *sql[node]) for place, node in enumerate(model.nodes, 1)),
        "values": ((n.id, value) for n in model.nodes if n.branch for value in n.branch.values),
        "counts": (
            (n.id, label, rows) for n in model.nodes for label, rows in n.counts.by_label.items()
        ),
        "rules": (rule_row(leaf, sql[leaf][1]) for leaf in model.leaves),
        "model": [_summary(model, dialect, parts)],
    }
    types = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string()}
    tables = {}
    for part, columns in SCHEMAS.items():
        cells = list(zip(*rows[part], strict=True)) or [() for _ in columns]
        schema = pa.schema((name, types[type_]) for name, type_ in columns.items())
        tables[part] = pa.table(dict(zip(columns, cells, strict=True)), schema)
    return tables


def rule_row(leaf: Node, sql: str) -> Row:
    facts = leaf.label, leaf.support, leaf.confidence, leaf.depth, leaf.counts.region
    return leaf.id, leaf.conditions, sql, *facts


def _reach(level: Level) -> Row:
    return level.dependency, level.accuracy, level.granules


def _bins(level: Level, kind: Kind) -> Iterable[Row]:
    for number, ends in enumerate(pairwise([None, *level.cuts, None] if level.cuts else []), 1):
        texts = (None if end is None else shown(end, kind) for end in ends)
        yield level.column, number, *ends, *texts


def _node(node: Node, place: int, own_sql: str, path_sql: str) -> Row:
    branch: Row = (None,) * 8
    if b := node.branch:
        test = "values" if b.values else "interval" if b.interval else "missing"
        branch = b.column, test, b.value, b.low, b.high, b.missing, b.text, own_sql
    parent = node.parent.id if node.parent else None
    outcome = node.label, node.support, node.confidence, node.counts.region, not node.children
    return node.id, parent, node.depth, place, *branch, path_sql, *outcome


def _summary(model: Model, dialect: Dialect, parts: Sequence[str]) -> Row:
    def as_json(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, sort_keys=True)

    return (
        *(FORMAT, FORMAT_VERSION, model.decision, model.decision_type.value, as_json(model.labels)),
        *(model.method, as_json(model.options), model.root.support, len(model.nodes)),
        *(len(model.leaves), model.accuracy, dialect.name, ",".join(parts)),
        as_json(model.source_columns),
    )


def from_tables(read: Reader) -> Model:
    """Raises KeyError or ValueError if the tables don't fit together."""
    names = ["decision", "decision_type", "method", "node_count"]
    [(decision, type_, method, node_count, *encoded)] = read(
        "model", [*names, "labels", "options", "source_columns"]
    )
    labels, options, others = map(json.loads, encoded)
    levels = _read_levels(read)
    kinds = read("columns", ["level", "column_name", "kind", "value_type"])
    columns = tuple(Column(name, Kind(k), ValueType(t)) for _, name, k, t in sorted(kinds))
    root = _read_nodes(read, labels, {x.name: x.kind for x in columns})
    model = Model(
        decision=decision,
        decision_type=ValueType(type_),
        labels=tuple(labels),
        method=method,
        options=options,
        levels=levels,
        columns=columns,
        root=root,
        source_columns=tuple(others),
    )
    if sorted(node.id for node in model.nodes) != list(range(root.id, root.id + node_count)):
        raise ValueError("nodes are missing")
    if {node.branch.column for node in model.nodes if node.branch} - {x.column for x in levels}:
        raise ValueError("columns are missing")
    return model


def _read_levels(read: Reader) -> tuple[Level, ...]:
    cuts = defaultdict(list)
    for column, high in read("bins", ["column_name", "high"]):
        if high is not None:
            cuts[column].append(high)
    names = ["level", "column_name", "kind", "value_type", "dependency", "accuracy", "granules"]
    return tuple(
        Level(column, tuple(sorted(cuts[column])), *reach)
        for _, column, kind, type_, *reach in sorted(read("columns", names))
    )


def _read_nodes(read: Reader, labels: Sequence[str], kinds: dict[str, Kind]) -> Node:
    values = defaultdict(list)
    for id_, value in sorted(read("values", ["node_id", "value"])):
        values[id_].append(value)
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    place = {label: place for place, label in enumerate(labels)}
    counted = read("counts", ["node_id", "label", "row_count"])
    for id_, label, rows in sorted(counted, key=lambda row: place[row[1]]):
        counts[id_][label] = rows

    names = ["walk_order", "node_id", "parent_id", "label", "column_name", "condition", "test"]
    nodes: dict[int, Node] = {}
    for _, id_, parent, label, column, text, test, low, high, missing in sorted(
        read("nodes", [*names, "low", "high", "takes_missing"])
    ):
        if label not in counts[id_] or (test == "values") != bool(values[id_]):
            raise ValueError(f"node {id_} is incomplete")
        nodes[id_] = node = Node.voting(None, Counts.of_labels(counts[id_]), label)
        node.id = id_
        if parent is not None:
            ends = -math.inf if low is None else low, math.inf if high is None else high
            interval = ends if test == "interval" else None
            node.branch = Condition(
                column, kinds[column], text, tuple(values[id_]), interval=interval, missing=missing
            )
            nodes[parent].adopt(node)
    [root] = (node for node in nodes.values() if node.parent is None)
    return root
