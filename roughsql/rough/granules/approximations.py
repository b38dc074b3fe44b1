"""Each label's approximations, the errors that no model can avoid, and the core."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.rough.granules.counts import count
from roughsql.rough.granules.rows import Rows
from roughsql.sql import syntax as q

FEW_WORDS = 20_000
"""Speed only: on so small a table, fewer statements matter more than fewer groupings."""


@dataclass(frozen=True)
class Approximations:
    lower: Sequence[int]
    """By label: the rows in granules that have only that label."""
    upper: Sequence[int]
    """By label: the rows in granules that have it at all."""
    conflicts: int
    """The mixed granules."""
    errors: int
    """The rows that don't carry their granule's commonest label."""

    @property
    def positive(self) -> int:
        return sum(self.lower)


def approximate(boundary: Rows, labels: Sequence[int]) -> Approximations:
    """From a table's boundary under all its columns, and the table's rows of each label."""
    lower, upper = list(labels), list(labels)
    if not boundary.size:
        return Approximations(lower, upper, 0, 0)
    # Merged rows are cells, so each label meets a granule once.
    granule = q.over(exp.Sum(this=q.col("w")), q.cols(boundary.layout.words))
    cells = q.select([*q.cols(["y", "w"]), q.named(granule, "n")], boundary.relation)
    by_label = q.grouped([q.col("y")], [q.total(q.col("w")), q.total(q.col("n"))], cells)
    for y, own, touched in boundary.engine.fetch(by_label):
        lower[y] -= own
        upper[y] += touched - own
    [counts] = count(boundary, [boundary.columns])
    return Approximations(lower, upper, counts.granules, counts.rows - counts.votes)


def core_among(rows: Rows, candidates: Collection[int], positive: int) -> list[int]:
    """The candidates without which all the other columns have fewer than `positive` rows.

    If a group of columns can go at once, none of them is in the core. So only the groups that can't
    are split, and a wide table with a small core takes few groupings.
    """
    core, every = [], set(rows.columns)
    groups = _dealt(sorted(candidates))
    while groups:
        counted = count(rows, [every.difference(group) for group in groups])
        needed = [g for g, left in zip(groups, counted, strict=True) if left.positive < positive]
        core += [group[0] for group in needed if len(group) == 1]
        parts = 4 if rows.size * len(rows.layout.words) < FEW_WORDS else 2
        groups = [part for group in needed if len(group) > 1 for part in _dealt(group, parts)]
    return sorted(core)


def _dealt(columns: list[int], parts: int = 2) -> list[list[int]]:
    return [columns[start::parts] for start in range(min(parts, len(columns)))]
