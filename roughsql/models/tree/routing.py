"""The SQL that sends a row down the tree, as one CASE."""

import math
from collections.abc import Mapping, Sequence
from functools import cache, partial

from sqlglot import exp

from roughsql.models.tree.node import Node
from roughsql.sql import syntax as q
from roughsql.sql.lookup import LONGEST_LIST, Key, found_in, looked_up
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Condition

MOST_INTERVALS = 4
"""Beyond these, a search by halving beats trying the intervals in turn."""
When = tuple[Expr, Expr]
Span = tuple[float, Node | None]
"""The upper end of a stretch of the line, and the child that takes it, if one does."""


def end_node(root: Node, cells: Mapping[str, Cell]) -> Expr:
    """The id of the node where a row stops: a leaf, or an inner node with no branch for it."""
    return routed(root, cells)[0]


def routed(root: Node, cells: Mapping[str, Cell]) -> tuple[Expr, set[Node]]:
    """`end_node`, and all the nodes that it can give."""
    router = _Router(root, cells)
    return router.route(root), router.stops


class _Router:
    def __init__(self, root: Node, cells: Mapping[str, Cell]) -> None:
        self.cells = cells
        self.route = cache(self._route)
        self.stops: set[Node] = set()
        self.sizes: dict[Node, int] = {}
        for node in reversed(list(root.walk())):
            self.sizes[node] = 1 + sum(self.sizes[child] for child in node.children)

    def _route(self, node: Node) -> Expr:
        """One CASE. Rows that leave it nowhere else go on to the largest child, in the same CASE.

        So the nesting grows with the logarithm of the tree's size, however deep the tree is.
        """
        whens: list[When] = []
        while branches := node.branches:
            cell = self.cells[next(iter(branches.values())).column]
            onward = max(node.children, key=self.sizes.__getitem__)
            missing = next((child for child, branch in branches.items() if branch.missing), None)
            if any(branch.interval for branch in branches.values()):
                own = self._intervals(node, onward, cell)
            else:
                own = self._categories(node, onward, cell)
            if missing is not onward:  # Otherwise no test is true of a NULL, so it goes on.
                own = _with_missing(own, q.is_null(cell.value), self._into(missing, node))
            whens += own
            node = onward
        return q.case(*whens, default=self._stop(node)) if whens else self._stop(node)

    def _stop(self, node: Node) -> Expr:
        self.stops.add(node)
        return q.lit(node.id)

    def _into(self, child: Node | None, node: Node) -> Expr:
        return self._stop(node) if child is None else self.route(child)

    def _intervals(self, node: Node, onward: Node, cell: Cell) -> list[When]:
        """Sends off every number that doesn't lead to `onward`."""
        spans, interval = _spans(node.branches), node.branches[onward].interval
        if interval is None:
            return [(q.not_null(cell.value), self._halved(node, spans, cell))]
        place = spans.index((interval[1], onward))
        whens: list[When] = []
        if below := spans[:place]:
            whens.append((_up_to(cell, interval[0]), self._halved(node, below, cell)))
        if above := spans[place + 1 :]:
            test = exp.GT(this=cell.value, expression=cell.cut(interval[1]))
            whens.append((test, self._halved(node, above, cell)))
        return whens

    def _halved(self, node: Node, spans: Sequence[Span], cell: Cell) -> Expr:
        if len(spans) > MOST_INTERVALS:
            lower, upper = spans[: len(spans) // 2], spans[len(spans) // 2 :]
            first = (_up_to(cell, lower[-1][0]), self._halved(node, lower, cell))
            return q.case(first, default=self._halved(node, upper, cell))
        whens = [(_up_to(cell, high), self._into(child, node)) for high, child in spans[:-1]]
        last = self._into(spans[-1][1], node)
        return q.case(*whens, default=last) if whens else last

    def _categories(self, node: Node, onward: Node, cell: Cell) -> list[When]:
        """Sends off every category that doesn't lead to `onward`.

        One child may take all the seen categories but some. What no child takes stops at `node`.
        """
        value, branches = cell.value, node.branches
        keys: dict[Node | None, list[Key]] = {x: test.keys(cell) for x, test in branches.items()}
        others = next((child for child, branch in branches.items() if branch.negated), None)
        whens: list[When] = []
        if others:
            keys[None] = sorted(set(keys.pop(others)).difference(*keys.values()))
            whens += [(cell.unseen.eq(1), self._stop(node))] if cell.unseen else []
        own, searched = keys.pop(onward, []), []
        is_searched = others is None and len(keys) > LONGEST_LIST
        for child, some in keys.items():
            if is_searched and len(some) == 1:
                searched.append((some[0], child))
            elif some:  # So a subtree that many categories lead to is written once.
                whens.append((found_in(value, some), self._into(child, node)))
        if others is not onward:
            into = partial(self._into, node=node)
            rest = looked_up(value, sorted(searched), into, into(others))
            whens.append((found_in(value, own, negated=True), rest))
        return whens


def _with_missing(whens: Sequence[When], is_null: Expr, result: Expr) -> list[When]:
    """NULL joins the branch that has its result, so that no subtree is written twice."""
    if not any(known is result for _, known in whens):
        return [(is_null, result), *whens]
    return [
        (exp.Or(this=test, expression=is_null) if x is result else test, x) for test, x in whens
    ]


def _spans(branches: Mapping[Node, Condition]) -> list[Span]:
    """The whole line, in order."""
    taken = sorted((b.interval, c.id, c) for c, b in branches.items() if b.interval)
    spans: list[Span] = []
    reached = -math.inf
    for (low, high), _, child in taken:
        if low > reached:
            spans.append((low, None))
        spans.append((reached := high, child))
    return spans if reached == math.inf else [*spans, (math.inf, None)]


def _up_to(cell: Cell, cut: float) -> Expr:
    return exp.LTE(this=cell.bare, expression=cell.cut(cut))
