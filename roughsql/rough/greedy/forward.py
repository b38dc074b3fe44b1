"""The forward search on granules, which scores only the boundary, for many runs at once."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from roughsql.rough.granules.boundary import Boundary
from roughsql.rough.granules.counts import count, count_boundary, count_runs
from roughsql.rough.granules.relation import Granules
from roughsql.rough.granules.rows import Rows
from roughsql.rough.greedy.criteria import Criterion
from roughsql.rough.greedy.pairs import PairFinder
from roughsql.rough.greedy.search import Review, add_columns
from roughsql.rough.relation import Counts, Search, Splits

MANY_ROWS = 100_000
"""Speed only: from here a further statement that makes a table smaller pays for itself."""


def forward(
    rows: Rows,
    criterion: Criterion,
    start: Sequence[int] = (),
    *,
    slack: Callable[[int], int] | None = None,
    review: Review = lambda searches: None,
    pair_steps: float = math.inf,
) -> list[Search]:
    """Add the best column until the goal is met, in every run of `rows` at once.

    `slack` gives the votes that may be lost, from a run's number of rows. Pairs are looked at only
    in the first `pair_steps` rounds.
    """
    searches = []
    for counts, full in _first_counts(rows, start):
        goal = criterion.goal(full, None if slack is None else slack(full.rows))
        searches.append(Search(list(start), counts, full, goal))
    pairs = PairFinder(
        range(rows.runs) if criterion.looks_at_pairs else (), len(start) + pair_steps
    )
    with closing(Boundary(rows, sum(search.full.rows for search in searches))) as boundary:
        relation, among = _Shrinking(rows, boundary, pairs), set(rows.columns) - set(start)
        add_columns(relation, searches, criterion, among, review)
    return searches


def _first_counts(rows: Rows, start: Sequence[int]) -> list[list[Counts]]:
    """For each run, the counts of `start` and of all columns."""
    if rows.runs == 1 and rows.size >= MANY_ROWS:
        [counts] = count(rows, [start])
        return [[counts, count_boundary(rows, rows.columns, counts.rows)]]
    return list(count_runs(rows, dict.fromkeys(range(rows.runs), (start, rows.columns))).values())


class _Shrinking(Granules):
    """Granules that forget, round by round, the rows and the columns that no longer matter."""

    def __init__(self, rows: Rows, boundary: Boundary, pairs: PairFinder) -> None:
        super().__init__(rows)
        self.boundary, self.pairs, self.active = boundary, pairs, set(rows.columns)

    def splits(self, searches: Mapping[int, Search], among: Collection[int]) -> dict[int, Splits]:
        orders = {run: search.order for run, search in searches.items()}
        counts = {run: search.counts for run, search in searches.items()}
        self.boundary.shrink(orders, counts)
        splits = _score(self.boundary, searches, self.active.intersection(among))
        self.active = set().union(*splits.values())
        preferred = self.pairs.find(self.boundary.rows, orders, counts, splits)
        return {r: {c: own[c] for c in preferred.get(r, own)} for r, own in splits.items()}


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
