"""The cheapest reduct, by branch and bound over constraints that are found as they are needed.

A set of columns is a bit mask. A *clause* is a set of columns of which at least one is needed.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from roughsql.bitsets import mask_of, members
from roughsql.deadline import Deadline
from roughsql.search.costs import Costs

PASSES = 8
"""The search raises its price ceiling in this many steps, each of which proves a lower bound."""


class Constraints(Protocol):
    """Says which sets of columns suffice. Every superset of a sufficient set must suffice too."""

    def met(self, chosen: int) -> bool:
        """Whether `chosen` suffices."""

    def unmet(self, chosen: int, allowed: int, budget: int) -> Sequence[int]:
        """Some clauses over `allowed` that `chosen` leaves open; none only if it suffices.

        The clauses need only hold for additions whose discounted prices sum to at most `budget`.
        The empty clause says that no such addition suffices.
        """


@dataclass(frozen=True)
class Cover:
    """A reduct with its total and a bound on any reduct's total, in the units of its `Costs`."""

    columns: tuple[int, ...]
    total: int
    lower_bound: int

    @property
    def optimal(self) -> bool:
        return self.lower_bound >= self.total


def cheapest_cover(
    constraints: Constraints,
    costs: Costs,
    names: Sequence[str],
    seed: Iterable[int],
    keep: Iterable[int],
    deadline: Deadline,
) -> Cover:
    """The cheapest reduct that holds `keep`, or the best one found before the deadline or Ctrl-C.

    `seed` is any such reduct. Given the same clauses, the order of the columns doesn't matter.
    The worst case is exponential in the number of columns.
    """
    search = _Search(constraints, costs, names, mask_of(seed), mask_of(keep), deadline)
    lower, first = costs.bound(members(search.keep)), search.total
    with deadline.attempt():
        for step in range(1, PASSES + 1):
            search.ceiling = min(search.total, -(-first * step // PASSES))
            if search.ceiling > lower:
                search.below_ceiling()
                lower = search.ceiling
    return Cover(members(search.best), search.total, min(lower, search.total))


@dataclass
class _Search:
    constraints: Constraints
    costs: Costs
    names: Sequence[str]
    best: int
    keep: int
    deadline: Deadline
    ceiling: int = 0

    @property
    def total(self) -> int:
        return self.costs.total(members(self.best))

    def below_ceiling(self) -> None:
        """Visit every set that could cost less than the ceiling, which falls as they are found."""
        stack = [self._branches(self.keep, (1 << len(self.names)) - 1 & ~self.keep)]
        while stack:
            self.deadline.check()
            if (node := next(stack[-1], None)) is None:
                stack.pop()
            else:
                stack.append(self._branches(*node))

    def _branches(self, chosen: int, allowed: int) -> Iterator[tuple[int, int]]:
        prices = self.costs.discounted
        budget = self.ceiling - 1 - self.costs.bound(members(chosen))
        if budget < 0:
            return
        allowed = mask_of(column for column in members(allowed) if prices[column] <= budget)
        clauses = sorted(self.constraints.unmet(chosen, allowed, budget), key=int.bit_count)
        if not clauses:
            self._offer(chosen)
        elif clauses[0] and not self._exceeds(clauses, budget):
            for column in sorted(members(clauses[0]), key=lambda c: self._promise(c, clauses)):
                allowed &= ~(1 << column)
                yield chosen | 1 << column, allowed

    def _exceeds(self, clauses: Sequence[int], budget: int) -> bool:
        """Dual ascent: each clause charges its columns the least price that one has left."""
        left, spent = list(self.costs.discounted), 0
        for clause in clauses:
            if not clause & spent:
                columns = members(clause)
                charge = min(left[column] for column in columns)
                budget -= charge
                if budget < 0:
                    return True
                for column in columns:
                    left[column] -= charge
                    spent |= (not left[column]) << column
        return False

    def _promise(self, column: int, clauses: Sequence[int]) -> tuple[float, str]:
        hits = sum(clause >> column & 1 for clause in clauses)
        return self.costs.full[column] / hits, self.names[column]

    def _offer(self, chosen: int) -> None:
        """Make a sufficient set a reduct, dearest column first, and keep it if it is cheaper."""
        optional = members(chosen & ~self.keep)
        for column in sorted(optional, key=lambda c: (self.costs.full[c], self.names[c]))[::-1]:
            if self.constraints.met(chosen & ~(1 << column)):
                chosen &= ~(1 << column)
        if self.costs.total(members(chosen)) < self.total:
            self.best = chosen
            self.ceiling = min(self.ceiling, self.total)
