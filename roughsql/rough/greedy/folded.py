"""A forward search in each fold, scored on the fold's held-out rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from roughsql.constants import CLEAN, FEW_CELLS, PAIR_STEPS, ROWS_A_GRANULE, SIGNAL
from roughsql.models.metrics.selection import Guess, smallest, tolerance
from roughsql.rough.granules.folds import FoldRows, fold_rows
from roughsql.rough.granules.prediction import Chain, Score, score_chains
from roughsql.rough.greedy.criteria import Criterion
from roughsql.rough.greedy.forward import Search, forward
from roughsql.rough.greedy.removal import remove_redundant
from roughsql.table.coded import CodedTable
from roughsql.table.folds import Folds, FoldSplit
from roughsql.table.runs import Run, distinct


@dataclass(frozen=True)
class FoldedSearch:
    folds: Folds
    runs: Sequence[Run]
    population: Sequence[int]
    """Each label's rows in the whole table."""
    criterion: Criterion
    rows: FoldRows
    searches: Sequence[Search]
    """One for each run. The last gives the answer."""

    @classmethod
    def of(
        cls,
        coded: CodedTable,
        folds: Folds,
        runs: Sequence[Run],
        population: Sequence[int],
        criterion: Criterion,
        quick: bool = False,
    ) -> Self:
        """`coded` is the folds' table. All runs search the columns of the last.

        A `quick` search only proposes columns, which a tree then tests on raw values. So its folds
        may share the table's bins, and it leaves late pairs to the scorecard.
        """
        columns = runs[-1].columns
        splits = [FoldSplit(run.train, run.test) for run in distinct(runs)]
        rows = fold_rows(coded, folds, splits, columns, not quick)

        guessing = 1 - max(label.rows for label in folds.table.labels) / folds.table.rows

        def end_if_shattered(searches: list[Search]) -> None:
            """A search goes on in small granules only if they are nearly pure."""
            for search in searches:
                size, last, counts = search.full.rows, search.last, search.counts
                before = counts.granules - last.granules if last else 0
                is_small = before * ROWS_A_GRANULE > size and size * len(columns) > FEW_CELLS
                if is_small and size - counts.votes > CLEAN * size * guessing:
                    search.settle()

        searches = forward(
            rows.training,
            criterion,
            folds.table.keep,
            review=end_if_shattered,
            pair_steps=PAIR_STEPS if quick else math.inf,
        )
        searches += searches[-1:] * (len(runs) - len(splits))
        return cls(folds, runs, population, criterion, rows, searches)

    @cached_property
    def curve(self) -> list[Score]:
        """With none of each fold's own columns, its first, its first two…"""
        orders = {r: self.searches[r].order for r in self._tested}
        prefixes = {r: [own[:end] for end in range(len(own) + 1)] for r, own in orders.items()}
        return self._score([prefixes])[0]

    @cached_property
    def gains(self) -> list[float]:
        """On the held-out rows along `curve`, in nats. All 0 unless they show a signal."""
        gains = [self._guess.loss - score.loss * self.folds.efficiency for score in self.curve]
        return gains if max(gains) >= SIGNAL else [0.0] * len(gains)

    def steps_that_help(self, most: int | None = None) -> int:
        gains = self.gains if most is None else self.gains[: most + 1]
        return max(smallest(gains, self._guess), len(self.folds.table.keep))

    @property
    def _guess(self) -> Guess:
        return Guess(self.curve[0].loss * self.folds.efficiency)

    def useful(self, steps: int) -> list[int]:
        """The last run's first columns, less those that it passed on the way and doesn't need."""
        columns = self.searches[-1].order[:steps]
        idle = [column for column in columns if column not in self.folds.table.keep]
        leeway = (
            max(tolerance(max(self.gains), self._guess, strict=False), 1.0) / self.folds.efficiency
        )
        while idle and len(columns) > 1:
            sets = [columns, *([c for c in columns if c != gone] for gone in idle)]
            chains = [dict.fromkeys(self._tested, ((), some)) for some in sets]
            whole, *others = (scores[-1].loss for scores in self._score(chains))
            losses = {c: x for c, x in zip(idle, others, strict=True) if x < whole + leeway}
            idle = sorted(losses, key=lambda column: -losses[column])
            if idle:
                columns.remove(idle.pop())
        return columns

    def reduct(self, run: int) -> list[int] | None:
        """A run's exact reduct. None if its search ended early."""
        search = self.searches[run]
        goal = self.criterion.goal(search.full, None)
        if not goal.met_by(search.counts):
            return None
        rows = self.rows.of_run(min(run, self.rows.training.runs - 1))  # The last may repeat one.
        return remove_redundant(rows, search.order, goal, self.folds.table.keep)

    @property
    def _tested(self) -> list[int]:
        return [r for r, run in enumerate(self.runs) if run.test]

    def _score(self, chains: Sequence[Chain]) -> list[list[Score]]:
        sampled = [label.rows for label in self.folds.table.labels]
        return score_chains(self.rows.both, chains, sampled, self.population)
