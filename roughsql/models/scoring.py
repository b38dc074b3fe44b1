"""Adds `prediction`, `rule_id`, `confidence` and `status` to rows, inside their engine."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from sqlglot import exp

from roughsql.engines.duckdb import as_list
from roughsql.errors import InputError
from roughsql.models.cells import source_cells
from roughsql.models.tree.model import Model, ValueType
from roughsql.models.tree.routing import end_node
from roughsql.models.tree.stepping import stepped
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Constant, Expr, Relation
from roughsql.sources.fields import Source

ADDED = ("prediction", "rule_id", "confidence", "status")
NODE = "roughsql_node"


@dataclass(frozen=True)
class Routed:
    """A source's rows, each with the id of the node where it stops."""

    model: Model
    source: Source
    relation: Relation

    @classmethod
    def of(cls, model: Model, source: Source) -> Self:
        cells, dialect = source_cells(model, source), source.engine.dialect
        relation = stepped(model, cells, source.relation, NODE) if dialect.has_lists else None
        if relation is None:
            node = q.named(end_node(model.root, cells), NODE)
            relation = q.subquery(q.select([q.star(), node], source.relation))
        return cls(model, source, relation)

    def scored(self, as_text: bool = False) -> tuple[Relation, list[Expr]]:
        """The rows and the four added columns. With `as_text`, labels keep their spelling."""
        columns = outcomes(self.model, as_text)
        engine, ids = self.source.engine, columns.pop("node_id")
        if engine.dialect.has_lists:  # A join would lose the order of the rows.
            place = q.col(NODE) + (0 if ids[0] else 1)
            added = [q.call("list_extract", as_list(cells), place) for cells in columns.values()]
            relation = self.relation
        else:
            own = {f"{NODE}_{name}": cells for name, cells in columns.items()}
            same = q.col(NODE).eq(q.col(f"{NODE}_id"))
            lookup = q.join(engine.constants(**own, **{f"{NODE}_id": ids}), "r", same, left=True)
            relation, added = q.subquery(q.select([q.star()], self.relation, lookup)), q.cols(own)
        return relation, typed(self.model, added, as_text)

    def statuses(self) -> dict[str, int]:
        """The number of rows with each status."""
        status = {node.id: node.status for node in self.model.nodes}
        found = dict.fromkeys(("certain", "vote", "fallback"), 0)
        counted = q.grouped([q.col(NODE)], [q.count()], self.relation)
        for node, rows in self.source.engine.fetch(counted):
            found[status[node]] += rows
        return found


def outcomes(model: Model, as_text: bool = False) -> dict[str, list[Constant]]:
    """What a row gets at each node, in the order of the ids, which have no gaps."""
    nodes = sorted(model.nodes, key=lambda node: node.id)
    return {
        "node_id": [node.id for node in nodes],
        "prediction": [n.label if as_text else label_value(model, n.label) for n in nodes],
        "rule_id": [None if node.children else node.id for node in nodes],
        "confidence": [node.confidence for node in nodes],
        "status": [node.status for node in nodes],
    }


def typed(model: Model, added: Sequence[Expr], as_text: bool = False) -> list[Expr]:
    """The four columns, with the same types whatever the engine made of the constants."""
    prediction, rule_id, confidence, status = added
    types = {
        ValueType.INTEGER: exp.DType.BIGINT,
        ValueType.NUMBER: exp.DType.DOUBLE,
        ValueType.DATE: exp.DType.DATE,
    }
    if model.decision_type in types and not as_text:
        prediction = q.cast(prediction, types[model.decision_type])
    return [prediction, q.bigint(rule_id), q.double(confidence), status]


def label_value(model: Model, label: str) -> str | int | float | bool:
    match model.decision_type:
        case ValueType.BOOLEAN:
            return label == "true"
        case ValueType.INTEGER:
            return int(label)
        case ValueType.NUMBER:
            return float(label)
        case _:
            return label


def added_names(prefix: str, columns: Iterable[str], where: str) -> list[str]:
    """The names of the four columns. SQL would confuse names that differ only by case."""
    names = [prefix + name for name in ADDED]
    for column in columns:
        if column.lower() in map(str.lower, names):
            raise InputError(
                f"{where} has a column {column!r}, and scoring adds one of that name."
                " Pass --prefix, such as --prefix rct_, to rename the added columns."
            )
    return names
