"""Grows a tree level by level. Each level is one GROUP BY of the rows in its open nodes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.fitting.buds import Axis, Bud, Tally, vote
from roughsql.fitting.merge import Merging, merge_alike
from roughsql.granules.rows import Rows, weight
from roughsql.queries import syntax as q

MOST_COUNTS = 1_000_000
"""The label counts that one tree may fetch. A tree has no more nodes than that."""
CROWDED_LEVEL = 2000
FEWEST_ERRORS = 3
"""On a crowded level, a tree that will be pruned doesn't split nodes with fewer errors."""
MANY_CATEGORIES = 8
"""Among more categories some look pure by chance, so pruning judges them by leave-one-out."""


class Growth:
    """One way to grow a tree, and how far it has got.

    Unless the tree is `full`, a node with one branch passes to the next level as it is. With
    `merging`, branches that are alike merge before they grow on.
    """

    def __init__(
        self, counts: Tally, *, full: bool = False, merging: Merging | None = None
    ) -> None:
        self.full, self.merging, self.room = full, merging, MOST_COUNTS
        self.root = Bud([], counts, vote(counts))
        self.frontier = [self.root] if self.root.errors else []

    def choose(self, branches: int) -> list[Bud]:
        """The nodes to split: those with the most errors, while there is room for their counts."""
        if self.full:
            return self.frontier
        fewest = FEWEST_ERRORS if len(self.frontier) > CROWDED_LEVEL else 1
        chosen, room = [], self.room
        for bud in sorted(self.frontier, key=lambda bud: -bud.errors):
            if room <= 0 or bud.errors < fewest:
                break
            room -= min(bud.rows, branches * len(bud.counts))
            chosen.append(bud)
        return chosen

    def split(self, bud: Bud, children: list[Bud], axis: Axis) -> Iterator[tuple[int, Bud]]:
        """Give `bud` its children. Yields each code whose rows stay open, and the node it is in."""
        self.room -= sum(len(child.counts) for child in children)
        if not axis.is_ordered and len(children) > MANY_CATEGORIES:
            for child in children:
                child.luck = _luck(child.counts, bud.label)
        if self.merging:
            children = merge_alike(children, axis, self.merging, bud.counts)
        if self.full or len(children) > 1:
            bud.axis, bud.children = axis, children
        for child in children:
            child.label = vote(child.counts, bud.label)
            if len(child.counts) > 1:
                self.frontier.append(child if bud.children else bud)
                yield from ((code, self.frontier[-1]) for code in child.codes)


def grow(rows: Rows, axes: Sequence[Axis], growths: Sequence[Growth]) -> None:
    """Split each mixed node of level k on the k-th axis. All trees share a level's statements."""
    level = rows
    moves: list[tuple[int, int, Bud]] = []
    for depth, axis in enumerate(axes):
        branches = rows.layout.sizes[axis.column]
        frontier = {bud: growth for growth in growths for bud in growth.choose(branches)}
        if not frontier:
            break
        if depth:
            level, previous = _descend(level, axes[depth - 1], moves, frontier), level
            previous.drop()
        else:
            roots = q.join(rows.engine.constants(n=range(len(frontier))), "m")
            level = replace(rows, relation=q.subquery(q.select([q.star()], rows.relation, roots)))
        found = _count(level, axis, growths[0].room if growths[0].full else None)
        for growth in growths:
            growth.frontier = []
        moves = [
            (n, *move)
            for n, (bud, growth) in enumerate(frontier.items())
            for move in growth.split(bud, found[n], axis)
        ]
    if level is not rows:
        level.drop()


def full_tree(rows: Rows, axes: Sequence[Axis], counts: Tally) -> Bud:
    """The paper's tree: a branch for each value, until a node is pure or the levels run out."""
    grow(rows, axes, [growth := Growth(counts, full=True)])
    return growth.root


def _count(rows: Rows, axis: Axis, most: int | None) -> dict[int, list[Bud]]:
    """For each open node, a child for each code that occurs in it."""
    keys = [q.col("n"), q.named(rows.layout.code(axis.column), "c"), q.col("y")]
    counted = q.grouped(keys, [weight()], rows.relation)
    cells = rows.engine.fetch(counted if most is None else counted.limit(most + 1))
    if most is not None and len(cells) > most:
        raise InputError(
            f"The full tree would hold more than {MOST_COUNTS:,} label counts, which is the limit."
            " Leave out --full, or use fewer columns with --tolerance."
        )
    tallies: dict[tuple[int, int], dict[int, int]] = {}
    for node, code, label, count in sorted(cells):
        tallies.setdefault((node, code), {})[label] = count
    children: dict[int, list[Bud]] = {}
    for (node, code), counts in tallies.items():
        children.setdefault(node, []).append(Bud([code], counts))
    return children


def _descend(
    rows: Rows, axis: Axis, moves: Sequence[tuple[int, int, Bud]], frontier: Iterable[Bud]
) -> Rows:
    """Move each row to its place `n` in the new frontier. The rows of closed nodes drop out."""
    places = {bud: n for n, bud in enumerate(frontier)}
    taken = [(n, code, places[bud]) for n, code, bud in moves if bud in places]
    parents, codes, children = zip(*taken, strict=True)
    table = rows.engine.constants(parent=parents, code=codes, child=children)
    code = exp.Paren(this=rows.layout.code(axis.column))
    on = q.all_of([q.col("n").eq(q.col("parent")), code.eq(q.col("code"))])
    items = [*q.cols([*rows.layout.words, "y", "w"]), q.named(q.col("child"), "n")]
    moved = rows.derive(q.select(items, rows.relation, q.join(table, "m", on)))
    rows.engine.drop(table)
    return moved


def _luck(counts: Tally, parent: int) -> int:
    """The rows that would lose the vote if each in turn had no part in it."""
    label = vote(counts, parent)
    others = {other: rows - (other == label) for other, rows in counts.items()}
    winner = vote(others, parent) if any(others.values()) else parent
    return 0 if winner == label else counts[label]
