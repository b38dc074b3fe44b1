"""Grows the tree level by level, in codes. Each level is one GROUP BY of the rows still mixed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.rough.granules.rows import Rows, weight
from roughsql.sql import syntax as q

MOST_COUNTS = 1_000_000
"""The label counts that one tree may fetch. A tree has no more nodes than that."""


@dataclass(eq=False, slots=True)
class Granule:
    """The rows that agree in the columns of the levels so far."""

    code: int
    """Of its rows, in its level's column."""
    counts: Mapping[int, int]
    """The rows of each label that occurs."""
    label: int
    children: list["Granule"] = field(default_factory=list)


def grow(rows: Rows | None, columns: Sequence[int], counts: Mapping[int, int]) -> Granule:
    """A branch for each value, until a granule is pure or the levels run out."""
    root = Granule(-1, counts, _vote(counts, -1))
    if rows is None or len(counts) == 1:
        return root
    level = replace(rows, relation=q.subquery(q.select([q.star(), q.named(0, "n")], rows.relation)))
    mixed, room = [root], MOST_COUNTS
    for column in columns:
        room -= _split(level, column, mixed, room)
        moves = [(n, x) for n, own in enumerate(mixed) for x in own.children if len(x.counts) > 1]
        if not moves or column == columns[-1]:
            break
        level, previous = _descend(level, column, moves), level
        previous.drop()
        mixed = [child for _, child in moves]
    level.drop()
    return root


def _split(rows: Rows, column: int, mixed: Sequence[Granule], room: int) -> int:
    """Give `mixed[n]` a child for each code of its rows. Returns the counts that were fetched."""
    keys = [q.col("n"), q.named(rows.layout.code(column), "c"), q.col("y")]
    cells = rows.engine.fetch(q.grouped(keys, [weight()], rows.relation).limit(room + 1))
    if len(cells) > room:
        raise InputError(
            f"The full tree would hold more than {MOST_COUNTS:,} label counts, which is the limit."
            " Leave out --full, or use fewer columns with --tolerance."
        )
    found: dict[tuple[int, int], dict[int, int]] = {}
    for n, code, label, count in sorted(cells):
        found.setdefault((n, code), {})[label] = count
    for (n, code), counts in found.items():
        mixed[n].children.append(Granule(code, counts, _vote(counts, mixed[n].label)))
    return len(cells)


def _descend(rows: Rows, column: int, moves: Sequence[tuple[int, Granule]]) -> Rows:
    """Each row's `n` becomes its child's place in `moves`. The rows of pure granules drop out."""
    table = rows.engine.constants(
        parent=[n for n, _ in moves], code=[x.code for _, x in moves], child=range(len(moves))
    )
    code = exp.Paren(this=rows.layout.code(column))
    on = q.all_of([q.col("n").eq(q.col("parent")), code.eq(q.col("code"))])
    items = [*q.cols([*rows.layout.words, "y", "w"]), q.named(q.col("child"), "n")]
    moved = rows.derive(q.select(items, rows.relation, q.join(table, "m", on)))
    rows.engine.drop(table)
    return moved


def _vote(counts: Mapping[int, int], parent: int) -> int:
    """The commonest label. A tie goes to the parent's vote, then to the first label."""
    return min(counts, key=lambda label: (-counts[label], label != parent, label))
