"""Removes redundant columns from a large table of granules, on as few rows as will do."""

from collections.abc import Collection, Sequence

from roughsql.rough.granules.counts import count
from roughsql.rough.granules.relation import Granules
from roughsql.rough.granules.rows import Rows
from roughsql.rough.greedy.search import redundant
from roughsql.rough.relation import Goal
from roughsql.sql import syntax as q

# These change only the speed.
SMALL = 200_000
"""Rows times columns up to which the columns are tried side by side, in fewer statements."""
ROWS_A_MIXED_GRANULE = 200
"""With this many rows a granule, even 1% of noise leaves most rows in the boundary."""
SLICES = 8
"""At 1% of noise, about 50 pairs of rows need a true column. A slice should hold a few."""


def remove_redundant(
    rows: Rows, order: Sequence[int], goal: Goal, keep: Collection[int] = ()
) -> list[int]:
    """Try to remove each column, last first, and do so if the rest still meet the goal."""
    doubtful = [column for column in reversed(order) if column not in keep]
    gone = _redundant(rows, set(order), doubtful, goal)
    return [column for column in order if column not in gone]


def _redundant(rows: Rows, kept: set[int], doubtful: list[int], goal: Goal) -> set[int]:
    """Decide half of the columns at a time, on the rows that are mixed without that half.

    The other rows stay positive whichever of that half go.
    """
    if len(doubtful) <= 2 or rows.size * len(doubtful) <= SMALL:
        return redundant(Granules(rows), kept, doubtful, goal)
    gone: set[int] = set()
    for half in (doubtful[: len(doubtful) // 2], doubtful[len(doubtful) // 2 :]):
        needed = _plainly_needed(rows, kept - gone, half, goal)
        if not (half := [column for column in half if column not in needed]):
            continue
        others = kept - gone - set(half)
        if rows.layout.capacity(others) * ROWS_A_MIXED_GRANULE < rows.size:
            gone |= _redundant(rows, kept - gone, half, goal)
            continue
        boundary = rows.boundary({0: others})
        positive = rows.weight - boundary.weight
        rest = Goal(goal.positive - positive, goal.votes - positive)
        gone |= _redundant(boundary, kept - gone, half, rest)
        boundary.drop()
    return gone


def _plainly_needed(rows: Rows, kept: set[int], doubtful: list[int], goal: Goal) -> set[int]:
    """Which of the columns that define the exceptions are needed, going by a slice of the rows.

    They matter to so many rows that a slice shows a loss, and the other rows can't make up for it.
    The rest of `doubtful` can then be tried by way of the exceptions.
    """
    if not (rows.exceptions and (tried := sorted(rows.exceptions.columns & set(doubtful)))):
        return set()
    fixed: list[int] = []
    others = sorted(kept - rows.exceptions.columns)
    while others and rows.layout.capacity(fixed) < SLICES:
        fixed.append(others.pop())
    zeros = q.all_of(key.eq(0) for key in rows.keys({0: fixed}))
    part = rows.derive(q.select([q.star()], rows.relation, where=zeros))
    counted = count(part, [kept - {column} for column in tried])
    part.drop()
    at_best = (counts.with_pure(rows.weight - counts.rows) for counts in counted)
    return {c for c, counts in zip(tried, at_best, strict=True) if not goal.met_by(counts)}
