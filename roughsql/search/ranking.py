"""Importance over many approximate reducts, each from a random part of the rows and columns."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from roughsql.granules.counts import count_runs
from roughsql.granules.ensemble import ensemble_rows, real, shuffled
from roughsql.granules.rows import Rows
from roughsql.search.criteria import Criterion
from roughsql.search.forward import Search, forward
from roughsql.table.coded import CodedTable

COLUMN_SHARE = 0.7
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
        [number for group in groups for number in _some_of(group, rng)] for _ in range(reducts)
    ]
    rows = ensemble_rows(sample, offered, min(ROW_SHARE, ROWS_A_REDUCT / table.rows), seed)
    errors = 1 - max(label.rows for label in table.labels) / table.rows
    share = ERRORS_LEFT * errors if tolerance is None else tolerance

    def announce(search: Search) -> None:
        table.engine.monitor.stage(f"Growing {reducts} reducts")

    searches = forward(rows, criterion, slack=lambda n: math.floor(share * n), announce=announce)
    tallies = {number: Tally() for group in groups for number in group}
    for columns, losses in zip(offered, _losses(rows, searches), strict=True):
        for number in columns:
            tallies[number].offered += 1
            tallies[number].chosen += number in losses
            tallies[number].explained += losses.get(number, 0.0)
    return [tallies[n] for n in groups[0]], [tallies[n] for n in groups[1]]


def _some_of(columns: Sequence[int], rng: random.Random) -> list[int]:
    return sorted(columns, key=lambda _: rng.random())[: math.ceil(COLUMN_SHARE * len(columns))]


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
                    c: (counts.entropy - whole.entropy) / none.entropy
                    for c, counts in without.items()
                }
                del pending[run]
    return losses
