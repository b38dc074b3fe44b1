"""The splits that boosting takes, and how they become rules."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeAlias

from roughsql.learn.binned import Binned, Concept, narrowed
from roughsql.learn.splits import Split
from roughsql.table.concepts.condition import Condition

Points: TypeAlias = Mapping[tuple[Concept, int], float]
"""The points that each concept adds to each output. Those of the empty concept are the base."""


class Candidate(NamedTuple):
    """A split of a concept, for one output."""

    concept: Concept
    output: int
    split: Split
    rows: float
    """About those of the concept."""

    def sides(self, binned: Binned) -> tuple[Condition, Condition]:
        """The lighter side, and the other."""
        first, second = self.split.sides(binned.axes[self.split.column])
        return (second, first) if self.split.lighter else (first, second)


class Round(NamedTuple):
    points: Points
    """What the round added."""
    gains: Mapping[int, float]
    """The nats that each column gained by it."""
    sides: Mapping[Concept, int]
    """Of its splits, each with the one direction in which its points may move, or else 0."""


class Rulebook:
    """Writes any concept that splits have made as a sum of *rules*, with one rule a split.

    A split's lighter side is a rule. Its other side is the whole concept less that rule. So values
    that training never saw are scored like the heavier side.
    """

    def __init__(self) -> None:
        self._terms: dict[Concept, dict[Concept, int]] = {(): {(): 1}}

    def split(
        self, concept: Concept, light: Condition, heavy: Condition
    ) -> tuple[Concept, Concept]:
        """The concepts of both sides."""
        rule, rest = narrowed(concept, light), narrowed(concept, heavy)
        self._terms.setdefault(rule, {rule: 1})
        terms = dict(self._terms[concept])
        for term, times in self._terms[rule].items():
            terms[term] = terms.get(term, 0) - times
        self._terms.setdefault(rest, {term: times for term, times in terms.items() if times})
        return rule, rest

    def terms(self, concept: Concept) -> Mapping[Concept, int]:
        """How many times each rule counts in a concept."""
        return self._terms[concept]

    def as_rules(self, points: Iterable[tuple[Concept, int, float]]) -> Points:
        """The same score as (concept, output, points) give, on rules alone."""
        return summed(
            {(rule, output): times * worth for rule, times in self._terms[concept].items()}
            for concept, output, worth in points
        )


def summed(parts: Iterable[Points]) -> Points:
    whole: dict[tuple[Concept, int], float] = {}
    for part in parts:
        for key, worth in part.items():
            whole[key] = whole.get(key, 0.0) + worth
    return whole
