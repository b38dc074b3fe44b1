"""Importance over many approximate reducts, each from a random part of the rows and columns."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from roughsql.granules.counts import Counts, count_runs
from roughsql.granules.ensemble import ensemble_rows, real, shuffled
from roughsql.granules.rows import Rows
from roughsql.search.greedy.criteria import Criterion
from roughsql.search.greedy.forward import Search, forward
from roughsql.search.greedy.pairs import beats_chance
from roughsql.table.coded import CodedTable

COLUMN_SHARE = 0.7
SHUFFLED_SHARE = 0.3
ROW_SHARE = 0.7
ROWS_A_REDUCT = 2500
MOST_SHUFFLED = 200
ERRORS_LEFT = 0.1
"""By default a reduct may keep this share of the errors that the commonest label makes."""


@dataclass
class Tally:
    offered: int = 0
    chosen: int = 0
    explained: float = 0.0

    @property
    def frequency(self) -> float:
        return self.chosen / max(self.offered, 1)

    @property
    def importance(self) -> float:
        """The share of the decision's entropy that a reduct loses without the column, on average
        over the reducts that could have chosen it."""
        return round(self.explained / max(self.offered, 1), 9)


def rank_columns(
    sample: CodedTable, criterion: Criterion, reducts: int, tolerance: float | None, seed: int
) -> tuple[list[Tally], list[Tally]]:
    """The tallies of the columns, and those of shuffled copies, which can only matter by chance."""
    table, rng = sample.table, random.Random(seed)
    copied = sorted(table.columns, key=lambda _: rng.random())[:MOST_SHUFFLED]
    groups = [[real(c) for c in table.columns], [shuffled(c) for c in copied]]
    offered = [
        _some_of(groups[0], COLUMN_SHARE, rng) + _some_of(groups[1], SHUFFLED_SHARE, rng)
        for _ in range(reducts)
    ]
    rows = ensemble_rows(sample, offered, min(ROW_SHARE, ROWS_A_REDUCT / table.rows), seed)
    errors = 1 - max(label.rows for label in table.labels) / table.rows
    share = ERRORS_LEFT * errors if tolerance is None else tolerance

    def end_when_memorizing(searches: list[Search]) -> None:
        for search in searches:
            last, fine = search.last, search.counts.granules > math.isqrt(search.full.rows)
            if last and fine and not beats_chance(last.fall, last.granules, rows.labels, 1):
                search.settle()

    table.engine.progress.stage(f"Growing {reducts} reducts")
    searches = forward(
        rows, criterion, slack=lambda n: math.floor(share * n), review=end_when_memorizing
    )
    tallies = {number: Tally() for group in groups for number in group}
    for columns, losses in zip(offered, _losses(rows, searches), strict=True):
        for number in columns:
            tallies[number].offered += 1
            tallies[number].chosen += number in losses
            tallies[number].explained += losses.get(number, 0.0)
    return [tallies[n] for n in groups[0]], [tallies[n] for n in groups[1]]


def _some_of(columns: Sequence[int], share: float, rng: random.Random) -> list[int]:
    return sorted(columns, key=lambda _: rng.random())[: math.ceil(share * len(columns))]


def _losses(rows: Rows, searches: Sequence[Search]) -> list[dict[int, float]]:
    """Remove each run's redundant columns, last first, and say what each of the rest explains."""
    losses: list[dict[int, float]] = [{} for _ in searches]
    pending = {run: list(search.order) for run, search in enumerate(searches) if search.order}
    while pending:
        sets = {
            run: [[], kept, *([c for c in kept if c != gone] for gone in kept)]
            for run, kept in pending.items()
        }
        for run, (none, whole, *rest) in count_runs(rows, sets).items():
            without = dict(zip(pending[run], rest, strict=True))
            if spare := [c for c, counts in without.items() if searches[run].goal.met_by(counts)]:
                pending[run].remove(spare[-1])
            else:
                losses[run] = {
                    column: max(0.0, _unbiased(counts) - _unbiased(whole)) / _unbiased(none)
                    for column, counts in without.items()
                }
                del pending[run]
    return losses


def _unbiased(counts: Counts) -> float:
    """Entropy with Miller and Madow's correction for what small granules explain by chance."""
    return counts.entropy + (counts.cells - counts.granules) / 2
