"""Grzymala-Busse's LEM2, with the conditions of his MLEM2 or of Greco et al.'s DomLEM.

Each rule is grown, a condition at a time, until it covers only rows that it may. The cost is the
rules times their conditions times the candidates, each a few steps on the bits of all rows.
"""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from roughsql.constants import MANY_ROWS, MANY_VALUES, STEPS
from roughsql.rough.rules.blocks import Blocks, Test

Tests = tuple[Test, ...]


class Concept(NamedTuple):
    """What the rules of one label or union must cover, and what they may."""

    rows: int
    allowed: int
    slack: int = 0
    """The weight of other rows that one rule may cover."""


class Conditions(ABC):
    """The conditions that rules are made of, and the order in which a rule takes them."""

    def __init__(self, blocks: Blocks, equalities: Sequence[Test]) -> None:
        self.blocks, self.equalities = blocks, equalities
        self.tried = 0
        """The conditions that have been scored."""

    @abstractmethod
    def best_first(self, goal: int) -> Iterator[Test]:
        """The best condition, then the best for the rows that meet it, and so on."""

    def _helps(self, test: Test, goal: int, covered: int) -> bool:
        self.tried += 1
        block = self.blocks.block(test)
        return bool(goal & block) and covered & block != covered

    def _next_cut(self, test: Test, goal: int) -> Test | None:
        """The next tighter one at a value of the goal."""
        (column, code, sign), blocks, skip = test, self.blocks, 0
        if blocks.rows > MANY_ROWS and blocks.values[column] > MANY_VALUES:
            skip = goal.bit_count() // STEPS
        if not 0 <= code + sign < blocks.values[column]:
            return None
        beyond = goal & blocks.block(Test(column, code + sign, sign))
        found = blocks.loosest(beyond, column, sign, skip)
        return None if found is None else Test(column, found, sign)


class Mlem2(Conditions):
    """The condition that most goal rows meet, then the one that fewest rows of the table do."""

    def best_first(self, goal: int) -> Iterator[Test]:
        """The goal only shrinks, so a condition needs scoring again only while it might be best.

        The heap has each equality, and each direction of each ordered column, by its last score.
        """
        blocks, covered = self.blocks, self.blocks.every
        ordered = (column for column, values in enumerate(blocks.values) if values > 1)
        tests = [*self.equalities, *(Test(c, 0, sign) for c in ordered for sign in (-1, 1))]
        heap = sorted((False, -math.inf, test) for test in tests)
        while True:
            scored: list[tuple[bool, float, int, Test]] = []
            while heap and (not scored or heap[0][:2] <= scored[0][:2]):
                test = heapq.heappop(heap)[2]
                test = self._loosest_cut(test, goal, covered) if test.sign else test
                if self._helps(test, goal, covered):
                    # Only do-not-care rows meet conditions that exclude each other: a last resort.
                    block, gaps = blocks.block(test), blocks.any_value[test.column]
                    is_odd = bool(gaps) and not covered & block & ~gaps
                    rows = blocks.weight(goal & block)
                    heapq.heappush(scored, (is_odd, -rows, blocks.size(test), test))
            for entry in scored:
                heapq.heappush(heap, (*entry[:2], entry[3]))
            yield (best := scored[0][3])
            goal, covered = goal & blocks.block(best), covered & blocks.block(best)

    def _loosest_cut(self, like: Test, goal: int, covered: int) -> Test:
        """Of one column and direction, only the loosest cut that excludes something can be best."""
        column, _, sign = like
        tightest = Test(column, self.blocks.values[column] - 1 if sign > 0 else 0, sign)
        code = self.blocks.loosest(goal, column, sign)
        if code is None:  # Do-not-care rows meet any cut.
            return tightest
        test = Test(column, code, sign)
        if self._helps(test, goal, covered):
            return test
        return self._next_cut(test, goal) or tightest


class DomLem(Conditions):
    """The condition with the highest share of goal rows among those covered, then as in LEM2."""

    def __init__(
        self, blocks: Blocks, equalities: Sequence[Test], signs: Mapping[int, int]
    ) -> None:
        """`signs` is the one direction in which each ordered column may be cut."""
        super().__init__(blocks, equalities)
        self.signs = signs

    def best_first(self, goal: int) -> Iterator[Test]:
        blocks, covered = self.blocks, self.blocks.every

        def merit(test: Test) -> tuple[Fraction, int, int]:
            block = blocks.block(test)
            own = blocks.weight(goal & block)
            return Fraction(own, blocks.weight(covered & block)), own, -blocks.size(test)

        while True:
            tests = sorted([*self.equalities, *self._cuts(goal)])
            yield (best := max((x for x in tests if self._helps(x, goal, covered)), key=merit))
            goal, covered = goal & blocks.block(best), covered & blocks.block(best)

    def _cuts(self, goal: int) -> Iterator[Test]:
        for column, sign in self.signs.items():
            test: Test | None = Test(column, self.blocks.loosest(goal, column, sign) or 0, sign)
            while test:
                yield test
                test = self._next_cut(test, goal)


def cover(concept: Concept, conditions: Conditions) -> Iterator[tuple[Tests, int]]:
    """Rules until the concept is covered, each with the rows that are still uncovered after it."""
    goal = concept.rows
    while goal:
        rule = _minimal(_grown(goal, concept, conditions), concept, conditions.blocks)
        goal &= ~conditions.blocks.meeting(rule)
        yield rule, goal


def needed(rules: Sequence[Tests], concept: Concept, blocks: Blocks) -> list[Tests]:
    """Without each rule, oldest first, whose rows the others cover."""
    covered = [blocks.meeting(rule) & concept.rows for rule in rules]
    later = [*accumulate(reversed(covered), or_, initial=0)][-2::-1]
    kept, earlier = [], 0
    for rule, own, rest in zip(rules, covered, later, strict=True):
        if own & ~(earlier | rest):
            kept.append(rule)
            earlier |= own
    return kept


def _grown(goal: int, concept: Concept, conditions: Conditions) -> list[Test]:
    blocks, tests = conditions.blocks, conditions.best_first(goal)
    rule: list[Test] = []
    covered = blocks.every
    while not _is_allowed(covered, concept, blocks):
        best = next(tests)
        # A tighter cut takes the place of a looser one.
        rule = [x for x in rule if not (x.sign and (x.column, x.sign) == (best.column, best.sign))]
        rule.append(best)
        covered &= blocks.block(best)
    return rule


def _minimal(rule: list[Test], concept: Concept, blocks: Blocks) -> Tests:
    """Without each condition, oldest first, that the rule can do without."""
    for test in list(rule):
        if _is_allowed(blocks.meeting(x for x in rule if x != test), concept, blocks):
            rule.remove(test)
    return tuple(rule)


def _is_allowed(covered: int, concept: Concept, blocks: Blocks) -> bool:
    others = covered & ~concept.allowed
    return not others or (concept.slack > 0 and blocks.weight(others) <= concept.slack)
