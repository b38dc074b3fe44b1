"""The runs of a fit: one for each fold that is worth testing, and one on all rows."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from roughsql.constants import ENOUGH_OF_EACH, ENOUGH_ROWS, FEWEST_ROWS, FOLDS, MOST_WORK
from roughsql.table.folds import Folds


class Run(NamedTuple):
    """One fit among several that share their statements."""

    train: frozenset[int]
    test: frozenset[int]
    """Folds. The run that gives the answer comes last, and tests none."""
    columns: tuple[int, ...]
    """The columns that it may use."""

    def on(self, columns: Iterable[int]) -> "Run":
        return self._replace(columns=tuple(sorted(columns)))


def runs_of(folds: Folds) -> list[Run]:
    """The folds that are worth running, then the run on all rows. With --time, the latest folds."""
    table = folds.table
    allowed = tuple(table.columns)
    rows = table.rows * table.efficiency
    rarest = min((x.rows for x in table.labels), default=table.rows // 4) * table.efficiency
    share = min(ENOUGH_ROWS / max(rows, 1), ENOUGH_OF_EACH / max(rarest, 1))
    wanted = (
        max(1, math.ceil(share * FOLDS - 0.1))
        if table.rows * table.weighting_efficiency >= FEWEST_ROWS
        else 0
    )
    work = table.rows * table.weighting_efficiency * len(allowed) * max(len(table.labels) - 1, 1)
    wanted = min(wanted, max(2, int(MOST_WORK / (work or 1))))
    splits = folds.splits[max(len(folds.splits) - wanted, 0) :]
    tested = folds.part({fold for split in splits for fold in split.test})
    if table.time and tested.rows * table.weighting_efficiency < FEWEST_ROWS / 3:
        splits = ()
    return [
        *(Run(s.train, s.test, allowed) for s in splits),
        Run(frozenset(folds.totals), frozenset(), allowed),
    ]


def distinct(runs: Sequence[Run]) -> Sequence[Run]:
    """Without the last run, if it would learn just what the fold before it does."""
    repeats = len(runs) > 1 and runs[-1] == runs[-2]._replace(test=frozenset())
    return runs[:-1] if repeats else runs
