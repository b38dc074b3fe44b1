"""Routes rows in DuckDB by one list lookup a level.

DuckDB runs every branch of a CASE on a few rows at a time, so a CASE slows down as the tree grows.
Here each open node owns a stretch of its level's list, with an entry for each code of the column.
A row's state is where its node's stretch starts, or -1 - the node's id once it has stopped.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import pairwise

from sqlglot import exp

from roughsql.concepts.condition import Condition
from roughsql.engines.duckdb import as_list
from roughsql.models.cells import Cell
from roughsql.models.tree.model import Model, Node
from roughsql.models.tree.routing import end_node
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Relation

MOST_ENTRIES = 200_000
MOST_LEVELS = 60


def stepped(model: Model, cells: Mapping[str, Cell], rows: Relation, name: str) -> Relation | None:
    """`rows` with the id of their last node as `name`. None if the lists would be too long."""
    splitting: dict[str, list[Node]] = {level.column: [] for level in model.needed}
    for node in model.nodes:
        if node.children and (branch := node.children[0].branch):
            splitting[branch.column].append(node)
    codes = {column: _Codes(column, nodes) for column, nodes in splitting.items()}
    state, entries = {node: -1 - node.id for node in model.leaves}, 0
    for column, nodes in splitting.items():
        for node in nodes:
            state[node], entries = entries, entries + codes[column].count
    if entries > MOST_ENTRIES or len(splitting) > MOST_LEVELS:
        return None

    now: Expr = q.lit(state[model.root])
    for level, (column, nodes) in enumerate(splitting.items()):
        moves = [
            -1 - node.id if child is None else state[child]
            for node in nodes
            for child in codes[column].children(node)
        ]
        first = state[nodes[0]]
        here = exp.Between(this=now, low=q.lit(first), high=q.lit(first + len(moves) - 1))
        place = q.add([now, 1 - first, codes[column].code(cells)])
        step = q.case((here, q.call("list_extract", as_list(moves), place)), default=now)
        now = q.col(f"{name}_{level}")
        rows = q.subquery(q.select([q.star(), q.named(step, now.name)], rows))
    return q.subquery(q.select([q.star(), q.named(q.lit(-1) - now, name)], rows))


class _Codes:
    """The finest distinctions that any node makes in a column, then missing, then unseen."""

    def __init__(self, column: str, nodes: Sequence[Node]) -> None:
        branches = [child.branch for node in nodes for child in node.children if child.branch]
        self.column = column
        takers: dict[str, list[int]] = {}
        for number, branch in enumerate(branches):
            for value in branch.values:
                takers.setdefault(value, []).append(number)
        alike: dict[tuple[int, ...], list[str]] = {}
        for value, numbers in takers.items():
            alike.setdefault(tuple(numbers), []).append(value)
        self.groups = [tuple(values) for values in alike.values()]
        """Categories that no node tells apart share a code."""
        self.cuts = sorted({branch.high for branch in branches if branch.high is not None})
        self.places = {value: code for code, group in enumerate(self.groups) for value in group}
        self.missing = len(self.groups) or len(self.cuts) + 1
        self.count = self.missing + 2

    def children(self, node: Node) -> list[Node | None]:
        """Where each code leads from `node`."""
        found: list[Node | None] = [None] * self.count
        for child in node.children:
            branch = child.branch
            assert branch
            places = [self.places[value] for value in branch.values]
            if branch.interval:
                low, high = (bisect_right(self.cuts, end) for end in branch.interval)
                places += range(low, high + (branch.high is None))
            for place in [*places, *[self.missing] * branch.missing]:
                found[place] = child
        return found

    def code(self, cells: Mapping[str, Cell]) -> Expr:
        """The code is the id of the leaf that a row reaches in a tree of one level."""
        column, ends = self.column, pairwise([-math.inf, *self.cuts, math.inf])
        branches = [Condition(column, "", group) for group in self.groups]
        branches = branches or [Condition(column, "", interval=interval) for interval in ends]
        unseen = Node(None, {}, "", id=self.missing + 1)
        for code, branch in enumerate([*branches, Condition(column, "", missing=True)]):
            unseen.adopt(Node(branch, {}, "", id=code))
        return end_node(unseen, cells)
