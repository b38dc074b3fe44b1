"""A node of a tree."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Self

from roughsql.table.concepts.condition import Condition, merged
from roughsql.table.concepts.counts import Counts


@dataclass(eq=False)
class Node:
    """A concept: the path to it is its intent, and the rows that follow that path its extent.

    Its children all test one column, and no value meets the branches of two. A row that meets
    none stays here. Build nodes with `of_labels`, `of_numbers` or `voting`.
    """

    branch: Condition | None
    counts: Counts
    label: str | None = None
    rates: Mapping[str, float] = field(default_factory=dict)
    """Each label's probability for a new row. A label that isn't here has none."""
    estimate: float | None = None
    """The prediction of a numeric outcome."""
    certain: bool = False
    parent: "Node | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)
    id: int = 0
    """The leaves are 1, 2, 3… from the strongest rule. Inner nodes follow, but the root is 0."""

    @classmethod
    def of_labels(
        cls, branch: Condition | None, counts: Counts, rates: Mapping[str, float], certain: bool
    ) -> Self:
        """It predicts the label with the highest rate, and on a tie the first in `rates`."""
        likely = {label: float(rate) for label, rate in rates.items() if rate}
        return cls(branch, counts, max(likely, key=likely.__getitem__), likely, certain=certain)

    @classmethod
    def of_numbers(cls, branch: Condition | None, counts: Counts, estimate: float) -> Self:
        return cls(branch, counts, estimate=float(estimate))

    @classmethod
    def voting(cls, branch: Condition | None, counts: Counts, label: str) -> Self:
        """The paper's node: its rates are its own shares, and it is certain if it is pure."""
        shares = {label: counts.share(label) for label in counts.by_label}
        return cls(branch, counts, label, shares, certain=len(shares) == 1)

    def adopt(self, *children: "Node") -> Self:
        for child in children:
            child.parent = self
        self.children += children
        return self

    @property
    def branches(self) -> dict["Node", Condition]:
        return {child: child.branch for child in self.children if child.branch}

    @property
    def support(self) -> float:
        return self.counts.rows

    @property
    def confidence(self) -> float | None:
        """The share of its training rows that have its label."""
        return None if self.label is None else self.counts.share(self.label)

    @property
    def status(self) -> str:
        """How a row that ends here was decided."""
        return "fallback" if self.children else "certain" if self.certain else "vote"

    @property
    def path(self) -> list[Condition]:
        """The branches from the root to here."""
        branches, node = [], self
        while node.parent and node.branch:
            branches.append(node.branch)
            node = node.parent
        return branches[::-1]

    @property
    def depth(self) -> int:
        return len(self.path)

    @property
    def intent(self) -> tuple[Condition, ...]:
        """The path, with one condition a column."""
        return merged(self.path)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, each before its children."""
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)


def number_nodes(root: Node) -> Node:
    """Give every node its id, once the tree is whole. Returns the root.

    A rule is the stronger for more rows, then for fewer conditions, then for more confidence.
    """
    nodes = list(root.walk())
    leaves = [node for node in nodes if not node.children]
    leaves.sort(key=lambda x: (-x.support, len({b.column for b in x.path}), -(x.confidence or 0)))
    for number, node in enumerate([*leaves, *(node for node in nodes[1:] if node.children)], 1):
        node.id = number
    return root
