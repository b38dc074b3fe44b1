"""Removes redundant columns."""

from collections.abc import Collection, Sequence

from roughsql.granules.counts import count
from roughsql.granules.rows import Rows
from roughsql.search.greedy.criteria import Goal

SMALL = 150_000
"""Rows times columns up to which the columns are tried side by side."""


def remove_redundant(
    rows: Rows, order: Sequence[int], goal: Goal, keep: Collection[int] = ()
) -> list[int]:
    """Try to remove each column, last first, and do so if the rest still meet the goal."""
    doubtful = [column for column in reversed(order) if column not in keep]
    gone = _redundant(rows, set(order), doubtful, goal)
    return [column for column in order if column not in gone]


def _redundant(rows: Rows, kept: set[int], doubtful: list[int], goal: Goal) -> set[int]:
    """Decide half of the columns at a time, on the rows that are mixed without that half."""
    if len(doubtful) <= 2 or rows.size * len(doubtful) <= SMALL:
        return _redundant_side_by_side(rows, kept, doubtful, goal)
    gone: set[int] = set()
    for half in (doubtful[: len(doubtful) // 2], doubtful[len(doubtful) // 2 :]):
        mixed = rows.boundary({0: kept - gone - set(half)})
        certain = rows.weight - mixed.weight
        rest = Goal(goal.positive - certain, goal.votes - certain)
        gone |= _redundant(mixed, kept - gone, half, rest)
        mixed.drop()
    return gone


def _redundant_side_by_side(
    rows: Rows, kept: set[int], doubtful: list[int], goal: Goal
) -> set[int]:
    """Counts only fall as columns go, so a column that is needed now stays needed."""
    gone: set[int] = set()
    while doubtful:
        alone = [kept - gone - {column} for column in doubtful]
        together = [kept - gone - set(doubtful[:end]) for end in range(2, len(doubtful) + 1)]
        enough = [goal.met_by(counts) for counts in count(rows, alone + together)]
        spare = [column for column, fine in zip(doubtful, enough, strict=False) if fine]
        # The longest run from the front that can go at once; failing that, the first that can.
        leading = enough[0] + sum(enough[len(alone) :])
        gone.update(spare[: max(leading, 1)])
        tried = set(doubtful[: leading + 1]) if leading else set()
        doubtful = [column for column in spare if column not in gone | tried]
    return gone
