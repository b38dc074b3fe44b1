"""A fitted tree, in the user's own names and values. This is all that is stored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from roughsql.concepts.condition import Condition
from roughsql.sources.fields import Kind


class ValueType(StrEnum):
    """What a column's cells were in training. It decides how they are written in SQL."""

    TEXT = "text"
    BOOLEAN = "boolean"
    INTEGER = "integer"
    NUMBER = "number"
    DATE = "date"
    TIMESTAMP = "timestamp"
    TIMESTAMPTZ = "timestamptz"
    TIME = "time"


@dataclass(frozen=True)
class Level:
    """A column of the tree, and what it achieves together with those before it."""

    column: str
    kind: Kind
    type: ValueType
    cuts: tuple[float, ...]
    """Empty unless the column was binned."""
    dependency: float
    accuracy: float
    granules: int


@dataclass(eq=False)
class Node:
    """A concept: the path to it is its intent, and the rows that follow that path its extent."""

    branch: Condition | None
    counts: dict[str, int]
    label: str
    parent: "Node | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)
    id: int = 0
    """The leaves are 1, 2, 3… from the strongest rule. Inner nodes follow, but the root is 0."""
    depth: int = 0

    def adopt(self, child: "Node") -> None:
        child.parent, child.depth = self, self.depth + 1
        self.children.append(child)

    @cached_property
    def support(self) -> int:
        return sum(self.counts.values())

    @property
    def confidence(self) -> float:
        return self.counts[self.label] / self.support

    @property
    def region(self) -> str:
        return "positive" if len(self.counts) == 1 else "boundary"

    @property
    def status(self) -> str:
        """How a row that ends here was decided."""
        return "fallback" if self.children else "certain" if len(self.counts) == 1 else "vote"

    @property
    def conditions(self) -> str:
        path, node = [], self
        while node.parent and node.branch:
            path.append(node.branch.text)
            node = node.parent
        return " and ".join(reversed(path)) or "(all rows)"

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, each before its children."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)


@dataclass(frozen=True)
class Model:
    decision: str
    decision_type: ValueType
    labels: tuple[str, ...]
    """In sorted order."""
    method: str
    options: Mapping[str, Any]
    levels: tuple[Level, ...]
    root: Node
    source_columns: tuple[str, ...]
    """The training table's other columns than the decision, used or not."""

    @cached_property
    def nodes(self) -> list[Node]:
        """Each before its children."""
        return list(self.root.walk())

    @cached_property
    def leaves(self) -> list[Node]:
        """The rules, strongest first."""
        return sorted((node for node in self.nodes if not node.children), key=lambda n: n.id)

    @cached_property
    def needed(self) -> list[Level]:
        """The levels that some node still tests."""
        tested = {node.branch.column for node in self.nodes if node.branch}
        return [level for level in self.levels if level.column in tested]

    @property
    def accuracy(self) -> float:
        """On the training rows."""
        return sum(leaf.counts[leaf.label] for leaf in self.leaves) / self.root.support

    @property
    def missing_marks(self) -> list[str]:
        """The cells that were declared missing in training."""
        return list(self.options.get("missing", ()))


def number_nodes(root: Node) -> None:
    """A rule is the stronger for more rows, then for fewer conditions, then for more confidence."""
    nodes = list(root.walk())
    leaves = [node for node in nodes if not node.children]
    leaves.sort(key=lambda leaf: (-leaf.support, leaf.depth, -leaf.counts[leaf.label]))
    for number, node in enumerate([*leaves, *(node for node in nodes[1:] if node.children)], 1):
        node.id = number
