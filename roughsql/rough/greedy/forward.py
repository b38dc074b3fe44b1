"""Greedy forward search: Algorithm 1 of the RSLRS paper, for any criterion."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from roughsql.rough.granules.boundary import Boundary
from roughsql.rough.granules.counts import Counts, count, count_boundary, count_runs
from roughsql.rough.granules.rows import Rows
from roughsql.rough.granules.splits import Split, Splits
from roughsql.rough.greedy.criteria import Criterion, Goal
from roughsql.rough.greedy.pairs import PairFinder

MANY_ROWS = 100_000
"""Speed only: from here a further statement that makes a table smaller pays for itself."""


@dataclass
class Search:
    """One run's progress."""

    order: list[int]
    counts: Counts
    """Of `order`, except that `granules` is only a bound on the mixed ones."""
    full: Counts
    goal: Goal
    last: Split | None = None

    def settle(self) -> None:
        """End the search, by asking for no more than it has reached."""
        self.goal = Goal(0, min(self.goal.votes, self.counts.votes))

    def add(self, column: int, split: Split) -> None:
        counts = self.counts
        self.order.append(column)
        self.last = split
        self.counts = replace(
            counts,
            granules=counts.granules + split.granules,
            positive=counts.positive + split.positive,
            votes=counts.votes + split.votes,
            entropy=counts.entropy - split.fall,
        )


def forward(
    rows: Rows,
    criterion: Criterion,
    start: Sequence[int] = (),
    *,
    slack: Callable[[int], int] | None = None,
    review: Callable[[list[Search]], None] = lambda searches: None,
    pair_steps: float = math.inf,
) -> list[Search]:
    """Add the best column until the goal is met, in every run of `rows` at once.

    `slack` gives the votes that may be lost, from a run's number of rows. `review` sees the
    searches before each round, and may `settle` some. Pairs are looked at only in the first
    `pair_steps` rounds.
    """
    searches = []
    for counts, full in _first_counts(rows, start):
        goal = criterion.goal(full, None if slack is None else slack(full.rows))
        searches.append(Search(list(start), counts, full, goal))

    def unfinished() -> dict[int, Search]:
        review(searches)
        return {
            run: search
            for run, search in enumerate(searches)
            if not search.goal.met_by(search.counts)
        }

    candidates = set(rows.columns) - set(start)
    pairs = PairFinder(
        range(rows.runs) if criterion.looks_at_pairs else (), len(start) + pair_steps
    )
    with closing(Boundary(rows, sum(search.full.rows for search in searches))) as boundary:
        while running := unfinished():
            orders = {run: search.order for run, search in running.items()}
            counts_now = {run: search.counts for run, search in running.items()}
            boundary.shrink(orders, counts_now)
            splits = _score(boundary, running, candidates)
            candidates = set().union(*splits.values())
            preferred = pairs.find(boundary.rows, orders, counts_now, splits)
            for run, search in running.items():
                choices = {
                    column: splits[run][column] for column in preferred.get(run, splits[run])
                }
                best = criterion.choose(choices, search.full.rows)
                search.add(best, splits[run][best])
    return searches


def _first_counts(rows: Rows, start: Sequence[int]) -> list[list[Counts]]:
    """For each run, the counts of `start` and of all columns."""
    if rows.runs == 1 and rows.size >= MANY_ROWS:
        [counts] = count(rows, [start])
        return [[counts, count_boundary(rows, rows.columns, counts.rows)]]
    return list(count_runs(rows, dict.fromkeys(range(rows.runs), (start, rows.columns))).values())


def _score(
    boundary: Boundary, running: Mapping[int, Search], candidates: set[int]
) -> dict[int, Splits]:
    orders = {run: search.order for run, search in running.items()}
    granules = sum(search.counts.granules for search in running.values())
    splits = None
    # Masks give no votes or entropy, which a round that makes no row positive falls back on.
    if boundary.suits_masks(granules) and not running[0].goal.votes:
        by_masks = boundary.positive_splits(orders[0], candidates, granules)
        if any(split.positive for split in by_masks.values()):
            splits = {0: by_masks}
    splits = splits or boundary.splits(orders, candidates, granules)
    for run, order in orders.items():
        if not order:  # The empty set counts as no granule, not as one.
            splits[run] = {c: replace(s, granules=s.granules + 1) for c, s in splits[run].items()}
    return splits
