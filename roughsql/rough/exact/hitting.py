"""The exact solver: hitting sets below a price ceiling, by Murakami and Uno's MMCS.

A *clause* is a set of columns of which at least one is needed. Relations differ only in where
their clauses come from.

Sets of columns are bit masks, and so are sets of clauses: a step costs a few operations on long
integers, however many clauses there are.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from roughsql import bitsets
from roughsql.rough.costs import Costs

# These change only the speed.
CLAUSES_TO_COMPARE = 24
"""A node branches on the tightest of this many of its shortest open clauses."""
NODES_BETWEEN_PAUSES = 4096
"""Sets that wait to be checked can't lower the ceiling, so they mustn't wait long."""

Below = Callable[[int, int, int], Sequence[int]]
"""`Indiscernibility.affordable_clauses`."""

members = lru_cache(maxsize=1 << 13)(bitsets.members)


def deepen(lower: int, best: Callable[[], int], levels: int) -> Iterator[int]:
    """Cost ceilings that rise in even steps from above `lower` to the `best` cost known by then.

    A low ceiling prunes much, and each finished search below one proves it a lower bound.
    """
    first = best()
    for step in range(1, levels + 1):
        if (level := min(best(), -(-first * step // levels))) > lower:
            yield (lower := level)


class Prices:
    """Orders sets by cost, then by size, then by their sorted names, in one whole number.

    No two sets have the same price, so the best is the same whichever clauses led to it.
    """

    def __init__(self, costs: Costs) -> None:
        width = len(costs.full)
        self.costs = costs
        self.unit = (width + 1) << width
        """One unit of cost, which outweighs all sizes and names."""
        self.ties = [(1 << width) - (1 << width - 1 - column) for column in range(width)]
        self.each = [c * self.unit + t for c, t in zip(costs.discounted, self.ties, strict=True)]
        self.opening = [(costs.bound([c]) - costs.discounted[c]) * self.unit for c in range(width)]
        """What a column adds besides, at least, when it is the first of its group."""
        groups = dict.fromkeys(costs.groups, 0)
        for column, group in enumerate(costs.groups):
            groups[group] |= 1 << column
        self.group = [groups[group] for group in costs.groups]

    def exact(self, columns: Collection[int]) -> int:
        return self.costs.total(columns) * self.unit + sum(self.ties[c] for c in columns)

    def bound(self, columns: Collection[int]) -> int:
        """At most the price of `columns` and of every superset."""
        return self.costs.bound(columns) * self.unit + sum(self.ties[c] for c in columns)


class SearchNode(NamedTuple):
    chosen: int
    allowed: int
    """The columns that may still be added."""
    unhit: int
    hit_once: int
    added: tuple[int, ...]
    """The chosen columns that weren't forced. Each must be the only one to hit some clause."""
    price: int


class Hypergraph:
    """A fixed set of clauses. The shortest has the highest bit, which is the quickest to find.

    Of equally short clauses, the search takes the last first.
    """

    def __init__(self, clauses: Iterable[int], prices: Prices) -> None:
        self.prices, self.width = prices, len(prices.each)
        self.clauses = sorted(clauses, key=int.bit_count, reverse=True)
        self.every = (1 << len(self.clauses)) - 1
        bits = "".join(f"{clause:0{self.width}b}" for clause in self.clauses)[::-1]
        self.hits = [int(bits[column :: self.width] or "0", 2) for column in range(self.width)]
        self.misses = [self.every ^ hit for hit in self.hits]
        self._cheapest = min(prices.each)

    def without_supersets(self, of: Collection[int]) -> list[int]:
        """The clauses, shortest first, less those that one of the clauses `of` implies."""
        implied = 0
        for place, clause in enumerate(self.clauses):
            if clause in of:
                supersets = (1 << place) - 1
                for column in bitsets.members(clause):
                    if not (supersets := supersets & self.hits[column]):
                        break
                implied |= supersets
        flags = f"{implied:0{len(self.clauses)}b}"
        return [c for c, flag in zip(self.clauses[::-1], flags, strict=False) if flag == "0"]

    def node(self, forced: int, added: int = 0, allowed: int | None = None) -> SearchNode:
        chosen, unhit, hit_once = forced | added, self.every, 0
        for column in (columns := members(chosen)):
            hit_once = hit_once & self.misses[column] | unhit & self.hits[column]
            unhit &= self.misses[column]
        allowed = (1 << self.width) - 1 & ~chosen if allowed is None else allowed
        price = self.prices.bound(columns)
        return SearchNode(chosen, allowed, unhit, hit_once, members(added & ~forced), price)

    def minimal_sets(
        self, forced: int, ceiling: Callable[[], int], check: Callable[[], None], below: Below
    ) -> Iterator[int | None]:
        """Each minimal hitting set that may be priced below the ceiling, depth first.

        Yields None now and then, so that a caller who collects the sets gets a turn. The worst
        case is exponential in the number of columns.
        """
        stack = [self.node(forced)]
        for step in count(1):
            if not stack:
                return
            check()
            node, limit = stack.pop(), ceiling()
            if node.unhit:
                stack += self.branches(node, limit)
            elif node.price < limit:
                budget = (limit - 1 - node.price) // self.prices.unit
                if clauses := below(node.chosen, node.allowed, budget):
                    stack += self._branches_below(node, clauses, limit)
                else:
                    yield node.chosen
            if not step % NODES_BETWEEN_PAUSES:
                yield None

    def branches(self, node: SearchNode, ceiling: int) -> list[SearchNode]:
        """One child for each column that can hit one open clause, the most promising last.

        A child may use the columns of those before it in the list, so no set is reached twice.
        """
        chosen, allowed, unhit, hit_once, added, spent = node
        if spent + self.still_to_pay(node, ceiling - spent) >= ceiling:
            return []
        hits, misses, prices = self.hits, self.misses, self.prices
        clause, viable = self._tightest(unhit, allowed), []
        for column in members(clause):
            price = spent + prices.each[column]
            if not chosen & prices.group[column]:
                price += prices.opening[column]
            rest = unhit & misses[column]
            if (price + self._cheapest if rest else price) >= ceiling:
                continue
            if rest and price + 2 * self._cheapest >= ceiling and not self._one_hits(rest, allowed):
                continue
            alone = hit_once & misses[column]
            for other in added:
                if not alone & hits[other]:
                    break
            else:
                now = unhit ^ rest
                merit = now.bit_count() * prices.unit / (price - spent + prices.unit // 8)
                viable.append((merit, -column, rest, alone | now, price))
        allowed &= ~clause
        children = []
        for _, negated, rest, alone, price in sorted(viable):
            bit = 1 << -negated
            children.append(
                SearchNode(chosen | bit, allowed, rest, alone, (*added, -negated), price)
            )
            allowed |= bit
        return children

    def _branches_below(
        self, node: SearchNode, clauses: Sequence[int], ceiling: int
    ) -> list[SearchNode]:
        """By clauses that hold below this node alone, and so can't show a column redundant."""
        if not all(clauses):
            return []
        local = Hypergraph(clauses[::-1], self.prices)
        fresh = SearchNode(node.chosen, node.allowed, local.every, 0, (), node.price)
        return [x._replace(unhit=0, hit_once=0, added=()) for x in local.branches(fresh, ceiling)]

    def still_to_pay(self, node: SearchNode, enough: int) -> int:
        """A lower bound on what hitting the open clauses adds. It stops rising at `enough`.

        Each clause charges all its columns the least price that one of them has left. The clauses
        of a column that has nothing left are passed over.
        """
        unhit, left, unit, total = node.unhit, self.prices.each.copy(), self.prices.unit, 0
        while unhit:
            columns = members(self.clauses[unhit.bit_length() - 1] & node.allowed)
            charge = min([left[column] for column in columns], default=enough)
            if (total := total + charge) >= enough:
                break
            for column in columns:
                left[column] -= charge
                if left[column] < unit:
                    unhit &= self.misses[column]
        return total

    def _one_hits(self, unhit: int, allowed: int) -> bool:
        """Whether a single column hits all these clauses. Most nodes end here."""
        clauses, misses, missed = self.clauses, self.misses, unhit
        while allowed := allowed & clauses[missed.bit_length() - 1]:
            if not (missed := unhit & misses[allowed.bit_length() - 1]):
                return True
        return False

    def _tightest(self, unhit: int, allowed: int) -> int:
        best, fewest = 0, self.width + 1
        for _ in range(CLAUSES_TO_COMPARE):
            place = unhit.bit_length() - 1
            if (size := (clause := self.clauses[place] & allowed).bit_count()) < fewest:
                best, fewest = clause, size
            if fewest < 2 or not (unhit := unhit ^ 1 << place):
                break
        return best
