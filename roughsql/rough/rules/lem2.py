"""Grzymala-Busse's LEM2, with the conditions of his MLEM2 or of Greco et al.'s DomLEM.

Each rule is grown, a condition at a time, until it covers only rows that it may. The cost is the
rules times their conditions times the candidates, each a few steps on the bits of all rows.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from roughsql.rough.rules.blocks import Blocks, Test

Tests = tuple[Test, ...]

MANY_VALUES, STEPS = 500, 32
"""MLEM2 shaves one value at a time off a number. A column with more than so many loses at least
1/STEPS of its range in the goal instead. Other rules result, as pure and as complete."""


class Concept(NamedTuple):
    """What the rules of one label or union must cover, and what they may."""

    rows: int
    allowed: int
    slack: int = 0
    """The weight of other rows that one rule may cover."""


class Conditions(ABC):
    """The conditions that rules are made of, and which of them is best."""

    def __init__(self, blocks: Blocks, equalities: Sequence[Test]) -> None:
        self.blocks, self.equalities = blocks, equalities

    @abstractmethod
    def cuts(self, goal: int, covered: int) -> Iterator[Test]:
        """The conditions on ordered columns that are worth trying."""

    @abstractmethod
    def merit(self, test: Test, goal: int, covered: int) -> tuple[Fraction | int, ...]:
        """`goal` and `covered` are what would be left of each."""

    def _next_cut(self, test: Test, goal: int) -> Test | None:
        """The next tighter one at a value of the goal."""
        column, code, sign = test
        blocks, step = self.blocks, 1
        if blocks.values[column] > MANY_VALUES:
            step = max(abs((blocks.loosest(goal, column, -sign) or 0) - code) // STEPS, 1)
        beyond = code + sign * step
        if not 0 <= beyond < blocks.values[column]:
            return None
        found = blocks.loosest(goal & blocks.block(Test(column, beyond, sign)), column, sign)
        return None if found is None else Test(column, found, sign)


class Mlem2(Conditions):
    """The condition that most goal rows meet, then the one that fewest rows of the table do."""

    def cuts(self, goal: int, covered: int) -> Iterator[Test]:
        """Only the loosest cut that excludes something can be the best of its direction."""
        for column, values in enumerate(self.blocks.values):
            for sign in (-1, 1) if values > 1 else ():
                last = Test(column, values - 1 if sign > 0 else 0, sign)  # For do-not-care rows.
                code = self.blocks.loosest(goal, column, sign)
                test = last if code is None else Test(column, code, sign)
                if covered & self.blocks.block(test) == covered:
                    test = self._next_cut(test, goal) or last
                yield test

    def merit(self, test: Test, goal: int, covered: int) -> tuple[int, int]:
        return self.blocks.weight(goal), -self.blocks.size(test)


class DomLem(Conditions):
    """The condition with the highest share of goal rows among those covered, then as in LEM2."""

    def __init__(
        self, blocks: Blocks, equalities: Sequence[Test], signs: Mapping[int, int]
    ) -> None:
        """`signs` is the one direction in which each ordered column may be cut."""
        super().__init__(blocks, equalities)
        self.signs = signs

    def cuts(self, goal: int, covered: int) -> Iterator[Test]:
        for column, sign in self.signs.items():
            test: Test | None = Test(column, self.blocks.loosest(goal, column, sign) or 0, sign)
            while test:
                yield test
                test = self._next_cut(test, goal)

    def merit(self, test: Test, goal: int, covered: int) -> tuple[Fraction, int, int]:
        own = self.blocks.weight(goal)
        return Fraction(own, self.blocks.weight(covered)), own, -self.blocks.size(test)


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
    blocks, equalities = conditions.blocks, conditions.equalities
    rule: list[Test] = []
    covered = blocks.every

    def helps(test: Test) -> bool:
        block = blocks.block(test)
        return bool(goal & block) and covered & block != covered

    def merit(test: Test) -> tuple[Fraction | int, ...]:
        """Only do-not-care rows meet two conditions that exclude each other: a last resort."""
        block = blocks.block(test)
        is_plain = not blocks.any_value[test.column] or bool(
            covered & block & ~blocks.any_value[test.column]
        )
        return is_plain, *conditions.merit(test, goal & block, covered & block)

    while not _is_allowed(covered, concept, blocks):
        equalities = list(filter(helps, equalities))
        best = max(sorted([*equalities, *filter(helps, conditions.cuts(goal, covered))]), key=merit)
        # A tighter cut takes the place of a looser one.
        rule = [x for x in rule if not (x.sign and (x.column, x.sign) == (best.column, best.sign))]
        rule.append(best)
        goal, covered = goal & blocks.block(best), covered & blocks.block(best)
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
