"""Grows a tree level by level. Each level is one GROUP BY of the rows in its open nodes."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.granules.rows import Rows, weight
from roughsql.queries import syntax as q
from roughsql.tree.buds import Axis, Bud, Tally, vote
from roughsql.tree.merge import merge_alike

MOST_COUNTS = 1_000_000
"""The label counts that one tree may fetch. A tree has no more nodes than that."""
CROWDED_LEVEL = 2000
FEWEST_ERRORS = 3
"""On a crowded level, a tree that will be pruned doesn't split nodes with fewer errors."""
MANY_CATEGORIES = 8
"""Among more categories some look pure by chance, so pruning judges them by leave-one-out."""


def grow(
    rows: Rows, axes: Sequence[Axis], counts: Tally, *, full: bool, fewest: int | None = None
) -> Bud:
    """Split each mixed node of level k on the k-th axis.

    Unless the tree is `full`, a node with one branch passes to the next level as it is. With
    `fewest`, branches that are alike merge before they grow on, down to that many.
    """
    root = Bud([], counts, vote(counts))
    frontier, room = [root] if root.errors else [], MOST_COUNTS
    at_root = q.select([q.star(), q.named(q.bigint(0), "n")], rows.relation)
    level = replace(rows, relation=q.subquery(at_root))
    moves: list[tuple[int, int, Bud]] = []
    for depth, axis in enumerate(axes):
        if not full:
            frontier = _worth_splitting(frontier, rows.layout.sizes[axis.column], room)
        if not frontier:
            break
        if depth:
            level, previous = _descend(level, axes[depth - 1], moves, frontier), level
            previous.drop()
        found = _count(level, axis, room if full else None)
        room -= sum(len(child.counts) for children in found.values() for child in children)
        moves, following = [], []
        for n, bud in enumerate(frontier):
            children = found[n] if full else _grouped(bud, found[n], axis, fewest)
            if full or len(children) > 1:
                bud.axis, bud.children = axis, children
            for child in children:
                child.label = vote(child.counts, bud.label)
                if len(child.counts) > 1:
                    following.append(child if bud.children else bud)
                    moves += [(n, code, following[-1]) for code in child.codes]
        frontier = following
    level.drop()
    return root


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
    rows: Rows, axis: Axis, moves: Sequence[tuple[int, int, Bud]], frontier: Sequence[Bud]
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


def _worth_splitting(frontier: list[Bud], branches: int, room: int) -> list[Bud]:
    """The nodes with the most errors, as far as there is room for their children's counts."""
    if len(frontier) > CROWDED_LEVEL:
        frontier = [bud for bud in frontier if bud.errors >= FEWEST_ERRORS]
    chosen: list[Bud] = []
    for bud in sorted(frontier, key=lambda bud: -bud.errors):
        if room <= 0:
            break
        room -= min(bud.rows, branches * len(bud.counts))
        chosen.append(bud)
    return chosen


def _grouped(bud: Bud, children: list[Bud], axis: Axis, fewest: int | None) -> list[Bud]:
    if not axis.is_ordered and len(children) > MANY_CATEGORIES:
        for child in children:
            child.luck = _luck(child.counts, bud.label)
    return children if fewest is None else merge_alike(children, axis, fewest)


def _luck(counts: Tally, parent: int) -> int:
    """The rows that would lose the vote if each in turn had no part in it."""
    label = vote(counts, parent)
    others = {other: rows - (other == label) for other, rows in counts.items()}
    winner = vote(others, parent) if any(others.values()) else parent
    return 0 if winner == label else counts[label]
