"""The forward search, for any relation and criterion: Algorithm 1 of the RSLRS paper."""

from collections.abc import Callable, Collection, Sequence
from itertools import compress
from typing import NamedTuple

from roughsql.progress import Progress
from roughsql.rough.costs import Costs
from roughsql.rough.greedy.criteria import MOST_POSITIVE, Criterion
from roughsql.rough.relation import Goal, Indiscernibility, Search

Review = Callable[[list[Search]], None]
"""Sees the searches before each round, and may `settle` some."""


class Reduct(NamedTuple):
    order: list[int]
    """The columns as they were added."""
    kept: list[int]


def add_columns(
    relation: Indiscernibility,
    searches: list[Search],
    criterion: Criterion,
    among: Collection[int],
    review: Review,
) -> None:
    """Add the best column to each search until it meets its goal. They share each round."""
    while True:
        review(searches)
        running = {run: x for run, x in enumerate(searches) if not x.goal.met_by(x.counts)}
        if not running:
            return
        for run, splits in relation.splits(running, among).items():
            search = running[run]
            tied = {column: splits[column] for column in criterion.best(splits, search)}
            best = relation.first_of(tied, search.order)
            search.add(best, splits[best])


def forward_order(
    relation: Indiscernibility,
    criterion: Criterion = MOST_POSITIVE,
    start: Sequence[int] = (),
    among: Collection[int] | None = None,
    review: Review = lambda searches: None,
) -> list[int]:
    """The columns that bring `start` up to the positive rows of all columns."""
    among = relation.columns if among is None else among
    counts, full = relation.positive([start, among])
    search = Search(list(start), counts, full, Goal(full.positive))
    add_columns(relation, [search], criterion, among, review)
    while relation.climbs and len(search.order) < len(among):
        splits = relation.splits({0: search}, among)[0]
        if (rise := max(split.positive for split in splits.values())) <= 0:
            break
        search.goal = Goal(search.counts.positive + rise)
        add_columns(relation, [search], criterion, among, review)
    return search.order


def find_reduct(
    relation: Indiscernibility,
    criterion: Criterion = MOST_POSITIVE,
    keep: Sequence[int] = (),
    costs: Costs | None = None,
    review: Review = lambda searches: None,
    start: Sequence[int] = (),
) -> Reduct:
    """Search from `start` or `keep`. Then remove redundant columns, the dearest or last first."""
    order = forward_order(relation, criterion, start or relation.start(keep), review=review)
    doubtful = [column for column in reversed(order) if column not in keep]
    if costs is not None:
        doubtful.sort(key=lambda column: -costs.full[column])
    remove = redundant if relation.monotone else _redundant_one_by_one
    gone = remove(relation, set(order), doubtful, Goal(relation.full.positive))
    return Reduct(order, [column for column in order if column not in gone])


def redundant(
    relation: Indiscernibility, kept: set[int], doubtful: list[int], goal: Goal
) -> set[int]:
    """Those of `doubtful` that can go, tried in order, while the rest of `kept` meet the goal.

    Counts only fall as columns go, so a column that is needed now stays needed.
    """
    gone: set[int] = set()

    def enough(removals: list[list[int]]) -> list[bool]:
        sets = [kept - gone - set(columns) for columns in removals]
        return [goal.met_by(counts) for counts in relation.positive(sets)]

    while spare := list(compress(doubtful, enough([[column] for column in doubtful]))):
        # The longest run from the front goes at once. The column after it is then needed.
        run = 1 + sum(enough([spare[:end] for end in range(2, len(spare) + 1)]))
        gone.update(spare[:run])
        doubtful = spare[run + 1 :]
    return gone


def _redundant_one_by_one(
    relation: Indiscernibility, kept: set[int], doubtful: list[int], goal: Goal
) -> set[int]:
    """Without monotony a needed column may become redundant, so passes repeat until none goes."""
    gone: set[int] = set()
    needed = relation.positive([kept])[0].positive if relation.climbs else goal.positive
    while True:
        before = len(gone)
        for column in [column for column in doubtful if column not in gone]:
            [counts] = relation.positive([kept - gone - {column}], needed)
            if counts.positive >= needed:
                gone.add(column)
                needed = counts.positive if relation.climbs else needed
        if len(gone) == before:
            return gone


def announcer(progress: Progress, parts: int = 1) -> Review:
    """`parts` are the units of the positive count that make up a row."""

    def announce(searches: list[Search]) -> None:
        [search] = searches
        boundary = search.counts.rows - search.counts.positive // parts
        progress.stage(f"Choosing column {len(search.order) + 1}, on {boundary:,} boundary rows")

    return announce
