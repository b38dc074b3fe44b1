"""Removes redundant columns."""

from collections.abc import Collection, Sequence

from roughsql.granules.counts import WORTH_NARROWING, count
from roughsql.granules.rows import Rows
from roughsql.search.criteria import Goal


def remove_redundant(
    rows: Rows, order: Sequence[int], goal: Goal, keep: Collection[int] = ()
) -> list[int]:
    """Try to remove each column, last first, and do so if the rest still meet the goal.

    Counts only fall as columns go, so a column that is needed now stays needed. One pass finds
    those, and only the others are tried again.
    """
    kept = list(order)

    def without(gone: Collection[int]) -> list[int]:
        return [column for column in kept if column not in gone]

    def removable(sets: Sequence[Collection[int]]) -> list[bool]:
        return [goal.met_by(counts) for counts in count(rows, [without(gone) for gone in sets])]

    doubtful = [column for column in reversed(order) if column not in keep]
    spare = removable([[column] for column in doubtful])
    doubtful = [column for column, alone in zip(doubtful, spare, strict=True) if alone]
    if doubtful:
        kept.remove(doubtful.pop(0))
    at_once = max(1, WORTH_NARROWING // (4 * max(rows.size, 1)))
    while doubtful:
        tried = doubtful[:at_once]
        outcomes = removable([tried[: end + 1] for end in range(len(tried))])
        gone = outcomes.count(True)
        kept = without(tried[:gone])
        del doubtful[: min(gone + 1, len(tried))]
    return kept
