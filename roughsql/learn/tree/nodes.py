"""A node of a tree while it grows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from roughsql.learn.splits import Split
from roughsql.sql.engines.base import Row


@dataclass(eq=False, slots=True)
class Node:
    id: int
    run: int
    parent: "Node | None" = None
    training: Sequence[Row] = ()
    held_out: Sequence[Row] = ()
    """What its rows add up to, as the engine gave it."""
    split: Split | None = None
    """Its best split, taken or not."""
    children: list["Node"] = field(default_factory=list)
    """The split's first side and its second, once it is taken."""
    tested: frozenset[int] = frozenset()
    """The columns on the way here."""

    def walk(self) -> list["Node"]:
        """This node and all below it, each before its children."""
        nodes = [self]
        for node in nodes:
            nodes += node.children
        return nodes
