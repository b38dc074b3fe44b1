"""The shrinking boundary of a forward search, and the cheapest way to score columns on it."""

from collections.abc import Collection, Mapping

from roughsql.rough.granules.bitmasks import one_hot_places, score_by_masks, with_one_hot
from roughsql.rough.granules.counts import GROUPS_A_STATEMENT, Counts
from roughsql.rough.granules.rows import Rows, Sets
from roughsql.rough.granules.splits import splits_query
from roughsql.rough.relation import Split, Splits
from roughsql.table.scans import batches

# These change only the speed.
FEWEST_ROWS_TO_SHRINK = FEWEST_ROWS_FOR_CHUNKS = 4000
"""Below this a statement's time goes to planning it, not to its rows."""
FEWEST_ROWS_FOR_MASKS = 30_000
"""Below this the one-hot words take longer to write than they save."""
WORTH_SHRINKING = 0.7
"""A copy costs about a third of a round, so it must leave out about a third of the rows."""
ROWS_A_CHUNK_GROUP = 8
"""Chunks are so short that merging makes about one row of this many."""
FEWEST_CHUNK_BITS = 4
"""A shorter chunk holds one or two columns, which share no work."""
CHUNK_BITS_FOR_COUNTS = 6
"""Chunks of this width merge so many rows that counts cost no more than masks."""


class Boundary:
    """Rows that include every mixed granule of each run's chosen columns."""

    def __init__(self, rows: Rows, weight: int) -> None:
        self.rows = self._given = rows
        self._weight = weight
        self._has_one_hot = False

    def shrink(self, sets: Sets, counts: Mapping[int, Counts]) -> None:
        """Copy the boundary out, once the copy would save more than it costs (Theorem 1)."""
        weight = sum(counts[run].rows - counts[run].positive for run in sets)
        if self.rows.size >= FEWEST_ROWS_TO_SHRINK and weight <= WORTH_SHRINKING * self._weight:
            self._replace(self.rows.boundary(sets))
            self._weight = weight

    def splits(self, sets: Sets, candidates: Collection[int], granules: int) -> dict[int, Splits]:
        """Each run's splits. `granules` is an upper bound on the mixed ones, over all runs."""
        rows, chunk_bits = self.rows, self._chunk_bits(granules)
        widest = max((rows.layout.sizes[column] for column in candidates), default=1)
        groups = max(1, min(rows.size, granules * widest * rows.labels))
        found: dict[int, Splits] = {run: {} for run in sets}
        for batch in batches(sorted(candidates), max(1, GROUPS_A_STATEMENT // groups)):
            for run, column, *split in rows.engine.fetch(
                splits_query(rows, sets, batch, chunk_bits)
            ):
                found[run][column] = Split(*split)
        return found

    def suits_masks(self, granules: int) -> bool:
        """Masks win when granules are many. While they are few, counts cost as little."""
        large = self.rows.size >= FEWEST_ROWS_FOR_MASKS
        return large and self.rows.runs == 1 and self._chunk_bits(granules) < CHUNK_BITS_FOR_COUNTS

    def positive_splits(
        self, chosen: Collection[int], candidates: Collection[int], granules: int
    ) -> Splits:
        """Splits that may lack their votes and entropy, for rows that hold one run."""
        few = one_hot_places(self.rows).keys() & candidates
        found = self.splits({0: chosen}, set(candidates) - few, granules)[0]
        if few:
            if not self._has_one_hot:
                self._replace(with_one_hot(self.rows))
                self._has_one_hot = True
            found |= score_by_masks(self.rows, chosen, few)
        return found

    def close(self) -> None:
        self._replace(self._given)

    def _replace(self, rows: Rows) -> None:
        if self.rows is not self._given:
            self.rows.drop()
        self.rows = rows

    def _chunk_bits(self, granules: int) -> int:
        """The width of the chunks by which to merge rows, or 0 if too few would merge."""
        room = self.rows.size // (max(granules, 1) * min(self.rows.labels, 4) * ROWS_A_CHUNK_GROUP)
        bits = room.bit_length() - 1
        return bits if self.rows.size >= FEWEST_ROWS_FOR_CHUNKS and bits >= FEWEST_CHUNK_BITS else 0
