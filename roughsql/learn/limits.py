"""What a user may ask of a model's shape."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from roughsql.table.runs import Run


@dataclass(frozen=True)
class Limits:
    max_rules: int | None = None
    max_conditions: int | None = None
    """The columns that one rule may test."""
    min_rows: float | None = None
    """The rows of the table that each side of a split must have."""
    monotone: Mapping[int, int] = field(default_factory=dict)
    """+1 for each column with which the score may only rise, and −1 where it may only fall."""
    new_column_share: float = 1.0
    """How much the gain of a column that isn't used yet counts."""

    def of_run(self, run: Run, folds: int) -> Self:
        """A fold sees only a share of any rule's rows, so it asks for that share of `min_rows`."""
        return replace(self, min_rows=self.min_rows and self.min_rows * len(run.train) / folds)
