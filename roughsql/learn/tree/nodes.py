"""A node of a tree while it grows."""

from dataclasses import dataclass, field

from roughsql.learn.criteria import Criterion, Sums
from roughsql.learn.splits import Split


@dataclass(eq=False, slots=True)
class GrownNode:
    id: int
    run: int
    parent: "GrownNode | None" = None
    training: Sums = ()
    held_out: Sums = ()
    size: float = 0.0
    """Of its training rows."""
    criterion: Criterion | None = None
    """None if they have nothing left to explain."""
    split: Split | None = None
    """Its best split, taken or not."""
    children: list["GrownNode"] = field(default_factory=list)
    """The split's first side and its second, once it is taken."""
    tested: frozenset[int] = frozenset()
    """The columns on the way here."""

    def walk(self) -> list["GrownNode"]:
        """This node and all below it, each before its children."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes
