"""Routes rows by one list lookup for each depth, on an engine that has lists.

DuckDB runs every branch of a CASE on a few rows at a time, so a CASE slows down as the tree grows.
Here a cell first becomes a code. Each inner node owns a stretch of its depth's list, with an entry
for each code of its column. A row's state is where its node's stretch starts, or -1 - the node's
id once it has stopped. A step adds the code to the state, and looks up the next state.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from roughsql.io.sources.fields import Kind
from roughsql.models.tree.node import Node
from roughsql.sql import syntax as q
from roughsql.sql.engines.duckdb.engine import as_list
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Condition

MOST_ENTRIES = 1_000_000
DEEPEST = 60
"""Past either, the lists or the nested steps take longer to plan than a CASE takes to run."""
Steps = list[dict[str, Expr]]


def stepped(
    root: Node,
    tests: Mapping[str, Sequence[Condition]],
    unseen: Mapping[str, Condition],
    cells: Mapping[str, Cell],
) -> tuple[Steps, Expr] | None:
    """The steps, and then the id of a row's last node. None if the lists would be too long.

    Each nominal cell is coded, as `models.scoring` does it.
    """
    codes = {x: _Codes(some, unseen.get(x), cells[x]) for x, some in tests.items()}
    depths: list[dict[str, list[Node]]] = []
    state: dict[Node, int] = {}
    nodes, entries = [root], 0
    while nodes:
        state |= {node: -1 - node.id for node in nodes}
        splitting: dict[str, list[Node]] = {}
        for node in nodes:
            if node.children and (branch := node.children[0].branch):
                splitting.setdefault(branch.column, []).append(node)
        start = 0
        for column, some in splitting.items():
            for node in some:
                state[node], start = start, start + codes[column].count
        depths += [splitting] * bool(splitting)
        nodes, entries = [child for node in nodes for child in node.children], entries + start
    if entries > MOST_ENTRIES or not 0 < len(depths) <= DEEPEST:
        return None

    names = {column: f"roughsql_code_{k}" for k, column in enumerate(codes)}
    steps, now = [{names[column]: codes[column].code for column in codes}], q.lit(0)
    for depth, splitting in enumerate(depths):
        moves: list[int] = []
        by_column = []
        for column, some in splitting.items():
            for node in some:
                moves += (state[x] if x else -1 - node.id for x in codes[column].children(node))
            by_column.append((now < len(moves), q.col(names[column])))
        move = q.call("list_extract", as_list(moves), q.add([now, 1, q.case(*by_column)]))
        steps.append({f"roughsql_state_{depth}": q.case((now >= 0, move), default=now)})
        now = q.col(f"roughsql_state_{depth}")
    return steps, q.lit(-1) - now


class _Codes:
    """The finest distinctions that any node makes in a column. The last code is for missing."""

    def __init__(self, tests: Sequence[Condition], unseen: Condition | None, cell: Cell) -> None:
        self.cell = cell
        self.cuts = sorted({end for x in tests for end in (x.low, x.high) if end is not None})
        if tests[0].kind is Kind.NOMINAL:
            missing, present = cell.codes, cell.value
        else:
            missing = len(self.cuts) + 1
            present = q.bisect(cell.value, self.cuts, list(map(q.lit, range(missing))), cell.cut)
        self.code = q.case((q.is_null(cell.value), missing), default=present)
        self.count = missing + 1
        self.seen = set(map(int, unseen.keys(cell))) if unseen else set(range(missing))

    def children(self, node: Node) -> list[Node | None]:
        """Where each code leads from `node`."""
        found: list[Node | None] = [None] * self.count
        missing = self.count - 1
        for child, branch in node.branches.items():
            places = {int(key) for key in branch.keys(self.cell)}
            if branch.negated:
                places = self.seen - places
            elif branch.interval:
                low, high = (bisect_right(self.cuts, end) for end in branch.interval)
                places = set(range(low, high + (branch.high is None)))
            for place in [*places, *[missing] * branch.missing]:
                found[place] = child
        return found
