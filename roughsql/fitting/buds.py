"""A tree while it is still in codes. Columns and labels are known by their index."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

Tally = Mapping[int, int]
"""The rows of each label that occurs."""


@dataclass(frozen=True)
class Axis:
    """A level's column."""

    column: int
    is_ordered: bool
    missing: int
    """The code of a missing value. It is above all others."""


@dataclass(eq=False, slots=True)
class Bud:
    codes: list[int]
    """The codes on the parent's axis that lead here."""
    counts: Tally
    label: int = -1
    axis: Axis | None = None
    children: list["Bud"] = field(default_factory=list)
    luck: int = 0
    """Rows that are right here only because they voted themselves. See `grow.MANY_CATEGORIES`."""

    @property
    def rows(self) -> int:
        return sum(self.counts.values())

    @property
    def errors(self) -> int:
        return self.rows - max(self.counts.values())

    def absorb(self, other: Self) -> None:
        self.codes += other.codes
        self.counts = pooled(self.counts, other.counts)
        self.luck += other.luck

    def walk(self) -> list["Bud"]:
        """This bud and all below it, each before its children."""
        buds = [self]
        for bud in buds:
            buds += bud.children
        return buds


def vote(counts: Tally, parent: int = -1) -> int:
    """The commonest label. A tie goes to the parent's vote, then to the first label."""
    return min(counts, key=lambda label: (-counts[label], label != parent, label))


def pooled(one: Tally, other: Tally) -> Tally:
    both = dict(one)
    for label, rows in other.items():
        both[label] = both.get(label, 0) + rows
    return both
