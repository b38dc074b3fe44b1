"""The SQL that sends a row down the tree, and the SQL that selects a node's rows.

The exported SELECT, `conditions_sql` and predictions all come from the same cells and branches.
"""

from collections.abc import Iterable, Mapping, Sequence

from sqlglot import exp

from roughsql.concepts.condition import Condition
from roughsql.engines.dialect import Dialect
from roughsql.models.cells import Cell, Key, constant
from roughsql.models.tree.model import Model, Node
from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr

LONGEST_LIST = 48
MOST_INTERVALS = 4
"""Beyond these, a search by halving beats trying the values or intervals in turn."""
When = tuple[Expr, Expr]


def end_node(root: Node, cells: Mapping[str, Cell]) -> Expr:
    """The id of the node where a row stops: a leaf, or an inner node with no branch for it."""
    return _Router(root, cells).route(root)


def intents(
    model: Model, cells: Mapping[str, Cell], dialect: Dialect
) -> dict[Node, tuple[str, str]]:
    """For each node, its own condition and that of its whole path, as SQL."""
    written: dict[Condition, str] = {}
    found = {model.root: ("1 = 1", "1 = 1")}
    for node in model.nodes[1:]:
        assert node.branch and node.parent
        if node.branch not in written:
            test = _condition(node.branch, cells[node.branch.column])
            written[node.branch] = dialect.render(test)
        own = written[node.branch]
        found[node] = own, f"{found[node.parent][1]} AND {own}" if node.depth > 1 else own
    return found


def _condition(branch: Condition, cell: Cell) -> Expr:
    """Fit to stand between ANDs. A NaN is above every number, so only a lone `>` must guard it."""
    short = cell.bare or cell.value
    tests = []
    if branch.values:
        tests.append(_among(short, _keys(branch, cell)))
    if branch.low is not None:
        left = cell.value if branch.high is None else short
        tests.append(exp.GT(this=left, expression=cell.cut(branch.low)))
    if branch.high is not None:
        tests.append(exp.LTE(this=short, expression=cell.cut(branch.high)))
    if branch.interval and not tests:
        tests.append(q.not_null(cell.value))
    if not tests:
        return q.is_null(cell.value)
    present = exp.and_(*tests, copy=False)
    return exp.Paren(this=q.any_of([present, q.is_null(cell.value)])) if branch.missing else present


class _Router:
    def __init__(self, root: Node, cells: Mapping[str, Cell]) -> None:
        self.cells = cells
        self.sizes: dict[Node, int] = {}
        for node in reversed(list(root.walk())):
            self.sizes[node] = 1 + sum(self.sizes[child] for child in node.children)

    def route(self, node: Node) -> Expr:
        """One CASE. Rows that leave it nowhere else go on to the largest child, in the same CASE.

        So the nesting grows with the logarithm of the tree's size, however deep the tree is.
        """
        whens: list[When] = []
        while node.children:
            branches = {child: child.branch for child in node.children if child.branch}
            cell = self.cells[next(iter(branches.values())).column]
            largest = max(node.children, key=self.sizes.__getitem__)
            missing = next((child for child, branch in branches.items() if branch.missing), None)
            if missing is not largest:
                stop = self.route(missing) if missing else q.lit(node.id)
                whens.append((q.is_null(cell.value), stop))
            if any(branch.interval for branch in branches.values()):
                whens += self._intervals(branches, largest, cell)
            else:
                whens += self._categories(node, branches, largest, cell)
            node = largest
        return q.case(*whens, default=node.id) if whens else q.lit(node.id)

    def _intervals(
        self, branches: Mapping[Node, Condition], onward: Node, cell: Cell
    ) -> list[When]:
        """Sends off every number that doesn't lead to `onward`."""
        spans = [(child, branch.interval) for child, branch in branches.items() if branch.interval]
        interval = branches[onward].interval
        if interval is None:
            return [(q.not_null(cell.value), self._halved(spans, cell))]
        place = spans.index((onward, interval))
        whens: list[When] = []
        test: Expr
        if below := spans[:place]:
            test = exp.LTE(this=cell.bare or cell.value, expression=cell.cut(interval[0]))
            whens.append((test, self._halved(below, cell)))
        if above := spans[place + 1 :]:
            test = exp.GT(this=cell.value, expression=cell.cut(interval[1]))
            whens.append((test, self._halved(above, cell)))
        return whens

    def _halved(self, spans: Sequence[tuple[Node, tuple[float, float]]], cell: Cell) -> Expr:
        def up_to(cut: float) -> Expr:
            return exp.LTE(this=cell.bare or cell.value, expression=cell.cut(cut))

        if len(spans) > MOST_INTERVALS:
            lower, upper = spans[: len(spans) // 2], spans[len(spans) // 2 :]
            first = (up_to(lower[-1][1][1]), self._halved(lower, cell))
            return q.case(first, default=self._halved(upper, cell))
        whens = [(up_to(high), self.route(child)) for child, (_, high) in spans[:-1]]
        last = self.route(spans[-1][0])
        return q.case(*whens, default=last) if whens else last

    def _categories(
        self, node: Node, branches: Mapping[Node, Condition], onward: Node, cell: Cell
    ) -> list[When]:
        """Sends off every category that doesn't lead to `onward`, the unseen ones to `node`."""
        keys = {child: _keys(branch, cell) for child, branch in branches.items()}
        own, stop = keys.pop(onward), q.lit(node.id)
        if len(own) + sum(map(len, keys.values())) <= LONGEST_LIST:
            whens = [(_among(cell.value, k), self.route(child)) for child, k in keys.items() if k]
            other = exp.Not(this=_among(cell.value, own)) if own else q.not_null(cell.value)
            if len(own) == 1:
                other = cell.value.neq(constant(own[0]))
            return [*whens, (other, stop)]
        # A subtree that many categories lead to is written once, behind a test of its own.
        shared = [child for child, k in keys.items() if child.children and len(k) > 1]
        whens = [(self._is_among(cell, keys.pop(child)), self.route(child)) for child in shared]
        rest = sorted((key, child) for child, some in keys.items() for key in some)
        other = q.all_of([q.not_null(cell.value), exp.Not(this=self._is_among(cell, own))])
        return [*whens, (other, self._looked_up(cell, rest, stop))]

    def _is_among(self, cell: Cell, keys: Sequence[Key]) -> Expr:
        if len(keys) <= LONGEST_LIST:
            return _among(cell.value, keys)
        lower, upper = keys[: len(keys) // 2], keys[len(keys) // 2 :]
        first = (self._up_to(cell, lower[-1]), self._is_among(cell, lower))
        return q.case(first, default=self._is_among(cell, upper))

    def _looked_up(self, cell: Cell, pairs: Sequence[tuple[Key, Node]], stop: Expr) -> Expr:
        if len(pairs) > LONGEST_LIST:
            lower, upper = pairs[: len(pairs) // 2], pairs[len(pairs) // 2 :]
            first = (self._up_to(cell, lower[-1][0]), self._looked_up(cell, lower, stop))
            return q.case(first, default=self._looked_up(cell, upper, stop))
        keys: dict[Node, list[Key]] = {}
        for key, child in pairs:
            keys.setdefault(child, []).append(key)
        whens = [(_among(cell.value, some), self.route(child)) for child, some in keys.items()]
        return q.case(*whens, default=stop) if whens else stop

    def _up_to(self, cell: Cell, key: Key) -> Expr:
        value = q.exact(cell.value) if isinstance(key, str) else cell.value
        return exp.LTE(this=value, expression=constant(key))


def _keys(branch: Condition, cell: Cell) -> list[Key]:
    return sorted(key for key in map(cell.key, branch.values) if key is not None)


def _among(value: Expr, keys: Iterable[Key]) -> Expr:
    literals = list(map(constant, keys))
    if len(literals) > 1:
        return exp.In(this=value, expressions=literals)
    return exp.EQ(this=value, expression=literals[0]) if literals else q.lit(False)
