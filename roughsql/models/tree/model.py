"""The rough concept tree."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from roughsql.errors import InputError
from roughsql.models.model import Ask, Model, Rule, Scoring
from roughsql.models.tree.node import Node
from roughsql.models.tree.routing import routed
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Constant
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.counts import Counts


@dataclass(frozen=True)
class Level:
    """A column of the paper's tree, and what it achieves together with those before it."""

    column: str
    cuts: tuple[float, ...]
    """Empty unless the column was binned."""
    dependency: float
    accuracy: float
    granules: int


@dataclass(frozen=True, kw_only=True)
class Tree(Model):
    kind: ClassVar[str] = "tree"

    root: Node
    """Its nodes have had `number_nodes`."""
    levels: tuple[Level, ...] = ()
    """Empty unless the tree was grown one column a level."""

    @cached_property
    def nodes(self) -> list[Node]:
        """Each before its children."""
        return list(self.root.walk())

    @cached_property
    def leaves(self) -> list[Node]:
        """Strongest first."""
        return sorted((node for node in self.nodes if not node.children), key=lambda n: n.id)

    @property
    def counts(self) -> Counts:
        return self.root.counts

    @cached_property
    def rules(self) -> list[Rule]:
        return [Rule(leaf.id, leaf.intent, leaf.counts) for leaf in self.leaves]

    @property
    def accuracy(self) -> float | None:
        """On the training rows."""
        if self.is_numeric:
            return None
        right = sum(leaf.counts.by_label.get(leaf.label or "", 0) for leaf in self.leaves)
        return right / self.counts.rows

    def conditions(self) -> Iterable[Condition]:
        return (node.branch for node in self.nodes if node.branch)

    @cached_property
    def guarded(self) -> Mapping[str, Condition]:
        """Only a `not in` branch could take an unseen value."""
        return {
            name: x for name, x in self.unseen.items() if any(y.negated for y in self.tests[name])
        }

    def scoring(self, cells: Mapping[str, Cell], ask: Ask) -> Scoring:
        """A row is routed to the node where it stops, and gets that node's constants."""
        node, stops = routed(self.root, cells)
        outcomes = self._outcomes(ask, stops)
        lookup = {f"roughsql_{name}": constants for name, constants in outcomes.items()}
        added = {name: q.col(f"roughsql_{name}") for name in outcomes}
        return Scoring(added, key=node, lookup=lookup)

    def _outcomes(self, ask: Ask, stops: Iterable[Node]) -> dict[str, list[Constant]]:
        """What a row gets at each of these nodes, in the order of their ids."""
        if ask.reasons:
            raise InputError(
                "--reasons is for a scorecard. A tree's reason is the one rule that rule_id names:"
                " see roughsql rules. Or fit with --model scorecard."
            )
        nodes = sorted(stops, key=lambda node: node.id)
        spelled = str if ask.as_text else self.label_value
        outcomes: dict[str, list[Constant]] = {
            "node_id": [node.id for node in nodes],
            "prediction": [x.estimate if x.label is None else spelled(x.label) for x in nodes],
            "rule_id": [None if node.children else node.id for node in nodes],
            "confidence": [node.confidence for node in nodes],
            "status": [node.status for node in nodes],
        }
        for name, label in ask.probabilities(self.labels).items():
            outcomes[name] = [node.rates.get(label, 0.0) for node in nodes]
        return outcomes
