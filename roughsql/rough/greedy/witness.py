"""The reduct as a witness: a forward search in each fold, scored on the fold's held-out rows.

Granules see rules that no sum of effects can, such as parity. But they shatter after a few columns.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from roughsql.learn.binned import Run
from roughsql.learn.validation import SIGNAL, distinct, smallest_within
from roughsql.rough.granules.folds import FoldRows, fold_rows
from roughsql.rough.granules.prediction import Chain, Score, score_chains
from roughsql.rough.greedy.criteria import Criterion
from roughsql.rough.greedy.forward import Search, forward
from roughsql.rough.greedy.removal import remove_redundant
from roughsql.table.coded import CodedTable
from roughsql.table.folds import Folds, Split

NEAR_THE_BEST = 0.005
"""A column helps if it adds this share to the fall in held-out loss."""
ROWS_A_GRANULE = 3
"""With fewer, most new rows meet no training row, and the search could only memorize."""
PAIR_STEPS = 3
"""After so many columns, the scorecard finds a hidden pair more surely than small granules do."""
FEW_CELLS = 50_000
"""A smaller sample is searched to the end anyway. It costs little, and can find a longer parity."""


@dataclass(frozen=True)
class Witness:
    folds: Folds
    runs: Sequence[Run]
    population: Sequence[int]
    """Each label's rows in the whole table."""
    criterion: Criterion
    rows: FoldRows
    searches: Sequence[Search]
    """One for each run. The last is the one that the witness speaks for."""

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

        A `quick` witness only proposes columns, which a tree then tests on raw values. So its folds
        may share the table's bins, and it leaves late pairs to the scorecard.
        """
        columns = runs[-1].columns
        splits = [Split(run.train, run.test) for run in distinct(runs)]
        rows = fold_rows(coded, folds, splits, columns, not quick)

        def end_if_shattered(searches: list[Search]) -> None:
            for search in searches:
                size = search.full.rows
                if (
                    size * len(columns) > FEW_CELLS
                    and search.counts.granules * ROWS_A_GRANULE > size
                ):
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
    def falls(self) -> list[float]:
        """In held-out loss along `curve`, in nats."""
        return [(self.curve[0].loss - score.loss) * self.folds.evidence for score in self.curve]

    @property
    def signal(self) -> bool:
        return max(self.falls) >= SIGNAL

    def steps_that_help(self, most: int | None = None) -> int:
        falls = self.falls if most is None else self.falls[: most + 1]
        return max(smallest_within(falls, NEAR_THE_BEST, SIGNAL), len(self.folds.table.keep))

    def useful(self, steps: int) -> list[int]:
        """The last run's first columns, less those that it passed on the way and doesn't need."""
        columns = self.searches[-1].order[:steps]
        idle = [column for column in columns if column not in self.folds.table.keep]
        leeway = max(NEAR_THE_BEST * max(self.falls), 1.0) / self.folds.evidence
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
