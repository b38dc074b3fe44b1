"""Finds two or three columns that matter only together, as in an XOR."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from roughsql.constants import ROWS_A_GRANULE
from roughsql.rough.granules.counts import Counts, count_runs
from roughsql.rough.granules.rows import Rows
from roughsql.rough.relation import Splits

# These change answers.
FALSE_ALARMS = 0.05
"""The usual level of a test, here for all the columns or pairs of a round together."""
ROWS_TIMES_PAIRS = 30_000_000
"""About a second of work."""
ROWS_TIMES_THREES = 15_000_000
"""Every table of noise pays for this look, so it is half as long."""
ROWS_A_SET = 2000
"""Asking for one more set takes as long as counting so many rows."""
FEWEST_COLUMNS, MOST_COLUMNS = 8, 150
"""The pairs of as many of the best columns are tried as ROWS_TIMES_PAIRS allows."""


def beats_chance(fall: float, granules: int, labels: int, tried: int) -> bool:
    """A G-test of a reduction in entropy, the best of `tried`, that cost `granules` added granules.

    By chance, twice the fall is about chi-squared. The threshold is Laurent and Massart's bound on
    that distribution's tail.
    """
    freedom, surprise = granules * (labels - 1), math.log(tried / FALSE_ALARMS)
    return 2 * fall > freedom + 2 * math.sqrt(freedom * surprise) + 2 * surprise


class PairFinder:
    """Looks at pairs when no single column beats chance, until a look has found nothing."""

    def __init__(self, runs: Iterable[int], depth: float) -> None:
        """A run that has `depth` columns looks no more."""
        self._hopeful, self._depth = set(runs), depth

    def find(
        self,
        rows: Rows,
        orders: Mapping[int, Sequence[int]],
        counts: Mapping[int, Counts],
        splits: Mapping[int, Splits],
    ) -> dict[int, tuple[int, ...]]:
        """The best pair of each run that needs one and has one, or else its best three.

        No column of a parity rule shows anything alone, so threes are tried only if all can be.
        """
        stuck = {
            run: _shortlist(splits[run], counts[run])
            for run in orders
            if run in self._hopeful
            and len(orders[run]) < self._depth
            and _is_stuck(splits[run], counts[run], rows.labels)
        }
        if not stuck:
            return {}
        rows.engine.progress.stage("Looking at pairs of columns")
        used = {column for run, columns in stuck.items() for column in (*orders[run], *columns)}
        mixed = rows.boundary({run: orders[run] for run in stuck})
        narrow = mixed.project(sorted(used)) if len(rows.layout.words) > 3 else mixed
        found = _best(narrow, orders, stuck, 2)
        left = {
            run: columns for run, columns in stuck.items() if run not in found and not orders[run]
        }
        work = (narrow.size + ROWS_A_SET * len(left)) * math.comb(len(splits[min(stuck)]), 3)
        if left and work <= ROWS_TIMES_THREES:
            found |= _best(narrow, orders, left, 3)
        narrow.drop()
        mixed.drop()
        self._hopeful -= stuck.keys() - found.keys()
        return found


def _best(
    rows: Rows, orders: Mapping[int, Sequence[int]], columns: Mapping[int, Sequence[int]], size: int
) -> dict[int, tuple[int, ...]]:
    """For each run, the set of so many of its columns that gains most, if that beats chance."""
    added = {run: list(combinations(own, size)) for run, own in columns.items()}
    sets = {run: [[*orders[run], *more] for more in [(), *added[run]]] for run in columns}
    found = {}
    for run, (before, *after) in count_runs(rows, sets).items():
        rates = {
            more: round(fall / granules, 6)
            for more, now in zip(added[run], after, strict=True)
            for fall, granules in [(before.entropy - now.entropy, now.granules - before.granules)]
            if beats_chance(fall, granules, rows.labels, len(after))
        }
        if rates:
            found[run] = max(rates, key=rates.__getitem__)
    return found


def _is_stuck(splits: Splits, counts: Counts, labels: int) -> bool:
    if len(splits) < 3 or counts.rows - counts.positive < ROWS_A_GRANULE * counts.granules:
        return False
    could_tell = beats_chance(counts.entropy, 2, labels, math.comb(len(splits), 2))
    return could_tell and not any(
        beats_chance(split.fall, split.granules, labels, len(splits)) for split in splits.values()
    )


def _shortlist(splits: Splits, counts: Counts) -> list[int]:
    affordable = math.isqrt(2 * ROWS_TIMES_PAIRS // (counts.rows - counts.positive))
    ranked = sorted(splits, key=lambda c: (-round(splits[c].fall / splits[c].granules, 6), c))
    return sorted(ranked[: min(max(affordable, FEWEST_COLUMNS), MOST_COLUMNS)])
