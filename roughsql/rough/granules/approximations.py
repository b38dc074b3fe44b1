"""Each label's approximations, and the errors that no model can avoid."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.rough.granules.counts import count
from roughsql.rough.granules.rows import Rows
from roughsql.sql import syntax as q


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
