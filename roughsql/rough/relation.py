"""The one protocol for "what is positive under these columns", and the counts that it deals in.

Granules, neighborhoods, tolerance and dominance all answer it. The forward search and the exact
solver know nothing else about them.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import ClassVar

from roughsql.bitsets import mask_of

ColumnSets = Sequence[Collection[int]]


@dataclass(frozen=True)
class Counts:
    """What a set of columns achieves. A relation leaves at 0 what it doesn't define."""

    rows: int = 0
    granules: int = 0
    cells: int = 0
    positive: int = 0
    votes: int = 0
    entropy: float = 0.0
    """The rows times the decision's conditional entropy, in nats."""

    def with_pure(self, rows: int, granules: int = 0) -> "Counts":
        """These counts, and further rows that lie in pure granules."""
        more = {"granules": self.granules + granules, "cells": self.cells + granules}
        positive, votes = self.positive + rows, self.votes + rows
        return replace(self, rows=self.rows + rows, positive=positive, votes=votes, **more)


@dataclass(frozen=True)
class Split:
    """The change in the counts when a column is added."""

    granules: int
    positive: int
    votes: int = 0
    fall: float = 0.0
    """The fall in `Counts.entropy`."""

    @classmethod
    def between(cls, before: Counts, after: Counts) -> "Split":
        """Criteria divide by the added granules, so a column counts as adding one at least."""
        granules = max(after.granules - before.granules, 1)
        return cls(granules, after.positive - before.positive, fall=before.entropy - after.entropy)


Splits = dict[int, Split]
"""By column."""


@dataclass(frozen=True)
class Goal:
    """The least counts that a set of columns must have."""

    positive: int
    votes: int = 0

    def met_by(self, counts: Counts) -> bool:
        return counts.positive >= self.positive and counts.votes >= self.votes


@dataclass
class Search:
    """The progress of one forward search."""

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


class Indiscernibility(ABC):
    """A table's rows, and a rule for when a set of columns can't tell two of them apart.

    A relation must define `columns` and `positive`. The other members follow from those two, and
    are overridden where a relation has a quicker way. Each takes many sets at once, because one
    statement can count them all.
    """

    monotone: ClassVar[bool] = True
    """Whether a row that is positive stays so when a column is added."""
    climbs: ClassVar[bool] = False
    """Whether a few columns can beat all, so that a search goes on while the count rises."""

    @property
    @abstractmethod
    def columns(self) -> Sequence[int]: ...

    @abstractmethod
    def positive(self, sets: ColumnSets, needed: int = 0) -> list[Counts]:
        """The positive rows of each set. Below `needed`, any smaller count may stand for them."""

    def clauses(self, sets: ColumnSets) -> set[int]:
        """Clauses that some of these insufficient sets miss, as bit masks. Every reduct hits them.

        This default grows the first set for as long as it stays insufficient. In a monotone
        relation, one of the columns that are then left is needed.
        """
        grown = set(sets[0])
        for column in self.columns:
            if column not in grown and self.sufficient([{*grown, column}]) == [None]:
                grown.add(column)
        return {mask_of(set(self.columns) - grown)}

    def affordable_clauses(self, chosen: int, allowed: int, budget: int) -> Sequence[int]:
        """Clauses that hold only for adding `allowed` columns to `chosen`, within a budget.

        They suit a relation in which columns add up, so that its general clauses are too weak.
        """
        return ()

    @cached_property
    def full(self) -> Counts:
        """Of all the columns."""
        return self.positive([self.columns])[0]

    @property
    def sample(self) -> "Indiscernibility | None":
        """The relation on some of the rows, if trying sets on those first saves time."""
        return None

    @property
    def sets_a_batch(self) -> int:
        """How many sets `sufficient` can check in a fraction of a second."""
        return 1

    def sufficient(self, sets: ColumnSets) -> list[int | None]:
        """For each set that keeps the positive region its granules, if they count; else None."""
        needed = self.full.positive
        return [0 if x.positive >= needed else None for x in self.positive(sets, needed)]

    def start(self, keep: Sequence[int]) -> list[int]:
        """The columns that a forward search begins with."""
        return list(keep)

    def splits(self, searches: Mapping[int, Search], among: Collection[int]) -> dict[int, Splits]:
        """For each search, what each column that it might take next would change."""
        found = {}
        for run, search in searches.items():
            left = [column for column in among if column not in search.order]
            before, *after = self.positive([search.order, *([*search.order, c] for c in left)])
            found[run] = {c: Split.between(before, x) for c, x in zip(left, after, strict=True)}
        return found

    def first_of(self, tied: Splits, chosen: Sequence[int]) -> int:
        """Of equally good columns, the one that adds fewer granules, then the first by name."""
        return min(tied, key=lambda column: (tied[column].granules, column))

    def core(self, candidates: Collection[int], parts: int = 2) -> list[int]:
        """The candidates without which all the other columns have fewer positive rows.

        If a group of columns can go at once, none of them is in the core. So only the groups that
        can't are split, into `parts`, and a wide table with a small core takes few counts.
        """
        core, every, needed = [], set(self.columns), self.full.positive
        groups = _dealt(sorted(candidates), 2 if self.monotone else len(candidates))
        while groups:
            counted = self.positive([every.difference(group) for group in groups], needed)
            missed = list(compress(groups, (left.positive < needed for left in counted)))
            core += [group[0] for group in missed if len(group) == 1]
            groups = [part for group in missed if len(group) > 1 for part in _dealt(group, parts)]
        return sorted(core)


def _dealt(columns: list[int], parts: int) -> list[list[int]]:
    return [columns[start::parts] for start in range(min(parts, len(columns)))]
