"""Granules as a relation: rows are alike when they agree in every chosen column."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

from roughsql.rough.granules.clauses import consistent_rows, count_if_pure, missed_clauses
from roughsql.rough.granules.counts import count
from roughsql.rough.granules.rows import Rows
from roughsql.rough.relation import ColumnSets, Counts, Indiscernibility
from roughsql.table.coded import CodedTable

# These change only the speed and the memory.
FEW_WORDS = 20_000
"""On so small a table, fewer statements matter more than fewer groupings."""
LARGEST_UNSAMPLED, SAMPLE_ROWS = 25_000, 8000
"""Most sets fail, and a sample refutes them in a statement that costs little more than its plan."""
ROWS_A_BATCH = 1_000_000
"""Rows times sets: a fraction of a second, since the time limit is looked at between batches."""


class Granules(Indiscernibility):
    def __init__(self, rows: Rows | Callable[[], Rows], positive: int | None = None) -> None:
        """`rows` may be made only once they are needed. `positive` is that of all columns."""
        self._rows = rows
        if positive is not None:
            self.full = Counts(positive=positive)

    @cached_property
    def rows(self) -> Rows:
        return self._rows if isinstance(self._rows, Rows) else self._rows()

    @property
    def columns(self) -> Sequence[int]:
        return self.rows.columns

    def positive(self, sets: ColumnSets, needed: int = 0) -> list[Counts]:
        return count(self.rows, sets)

    def core(self, candidates: Collection[int], parts: int = 2) -> list[int]:
        is_small = self.rows.size * len(self.rows.layout.words) < FEW_WORDS
        return super().core(candidates, 4 if is_small else parts)


class ConsistentGranules(Granules):
    """For the exact solver: all boundary rows share one label, so a reduct has no mixed granule.

    On a large table the sample may refute every set, and then all rows are never packed.
    """

    def __init__(self, coded: CodedTable, one_in: int = 1) -> None:
        super().__init__(lambda: consistent_rows(coded, one_in), coded.table.rows)
        self.coded, self.one_in = coded, one_in

    @property
    def columns(self) -> Sequence[int]:
        return self.coded.table.columns

    @cached_property
    def sample(self) -> "ConsistentGranules | None":
        rows = self.coded.table.rows
        is_large = self.one_in == 1 and rows > LARGEST_UNSAMPLED
        return ConsistentGranules(self.coded, rows // SAMPLE_ROWS) if is_large else None

    @property
    def sets_a_batch(self) -> int:
        return max(1, ROWS_A_BATCH // max(self.rows.size * len(self.rows.layout.words), 1))

    def sufficient(self, sets: ColumnSets) -> list[int | None]:
        return count_if_pure(self.rows, sets)

    def clauses(self, sets: ColumnSets) -> set[int]:
        return missed_clauses(self.rows, sets)
