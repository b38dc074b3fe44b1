"""Grows a tree level by level. Each level is one GROUP BY of the rows in its open nodes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from roughsql.granules.rows import Rows, weight
from roughsql.queries import syntax as q

MOST_NODES = 1_000_000


@dataclass(eq=False, slots=True)
class Bud:
    """A node while the tree is still in codes. Labels are known by their index."""

    codes: list[int]
    """The codes of the parent's column that lead here, sorted."""
    counts: Counter[int]
    column: int = -1
    """The column that the children differ in."""
    children: list["Bud"] = field(default_factory=list)
    label: int = -1

    @property
    def errors(self) -> int:
        return self.counts.total() - max(self.counts.values())

    def vote(self, parent: int) -> None:
        """Take the commonest label. A tie goes to the parent's vote, then to the first label."""
        counts = self.counts
        self.label = min(counts, key=lambda label: (-counts[label], label != parent, label))

    def walk(self) -> list["Bud"]:
        """This bud and all below it, each before its children."""
        buds = [self]
        for bud in buds:
            buds += bud.children
        return buds


def grow(rows: Rows, order: Sequence[int], root: Bud) -> None:
    """Split each mixed node of level k on the k-th column of `order`."""
    frontier = [root] if root.errors else []
    at_root = q.select([q.star(), q.named(q.bigint(0), "n")], rows.relation)
    rows = replace(rows, relation=q.subquery(at_root))
    for level, column in enumerate(order):
        if not frontier:
            break
        code = rows.layout.code(column)
        keys = [q.col("n"), q.named(code, "c"), q.col("y")]
        cells: dict[int, dict[int, Counter[int]]] = defaultdict(lambda: defaultdict(Counter))
        for n, c, y, w in sorted(rows.engine.fetch(q.grouped(keys, [weight()], rows.relation))):
            cells[n][c][y] = w
        edges = []
        following: list[Bud] = []
        for n, bud in enumerate(frontier):
            bud.column = column
            bud.children = [Bud([c], counts) for c, counts in cells[n].items()]
            for child in bud.children:
                child.vote(bud.label)
                if child.errors:
                    edges += [(n, c, len(following)) for c in child.codes]
                    following.append(child)
        frontier = following
        if frontier and level + 1 < len(order):
            parents, codes, children = zip(*edges, strict=True)
            moves = rows.engine.constants(parent=parents, code=codes, child=children)
            on = q.col("n").eq(q.col("parent")) & exp.Paren(this=code).eq(q.col("code"))
            items = [*q.cols([*rows.layout.words, "y", "w"]), q.named(q.col("child"), "n")]
            rows = rows.derive(q.select(items, rows.relation, q.join(moves, "m", on)))
