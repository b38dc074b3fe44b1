"""A base score, and rules whose points add to it.

A score is a vector: one number for a numeric outcome, in its own units; one for two labels, the log
odds of one of them; and with more labels one for each, whose softmax gives the probabilities.

Every number of points is a whole multiple of one power of two. Doubles add those without rounding,
so a sum is the same in any order and on any engine, and so is a tie. On a lender's scale the points
are whole numbers, and rise as the log odds fall.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

from roughsql.models.model import Rule
from roughsql.models.scorecard.scale import PointScale
from roughsql.table.concepts.condition import Condition, merged
from roughsql.table.concepts.counts import Counts

LOG_ODDS_STEP = 2**-8
"""Rounding fifty rules to this moves a probability by about 0.002."""
BITS_OF_THE_LARGEST = 18
"""For a numeric outcome, the step is about 1/250,000 of the largest rule's points, so that a huge
group beside them leaves the small ones their means."""
BITS_OF_THE_BASE = 40
"""Nor is it finer than this, which leaves 13 of a double's bits for sums."""
Points = tuple[float, ...]


@dataclass(frozen=True)
class ScoreRule(Rule):
    points: Points
    shares: tuple[float, ...] = ()
    """How far an unseen value meets each condition. Empty in a model of format 2."""


@dataclass(frozen=True)
class Card:
    base: Points
    rules: tuple[ScoreRule, ...]
    """First each column's bins in order, then the rules on several columns: strongest first."""
    counts: Counts
    """Of all the training rows."""
    label: str | None = None
    """With two labels, the one whose log odds the score is."""
    certain_from: float | None = None
    """The confidence from which a prediction is `certain`. None if none is."""
    unseen_points: Mapping[str, Points] = field(default_factory=dict)
    """What an unseen value adds in each column, beside its shares."""
    scale: PointScale | None = None
    folds: int = 0
    """The folds that each fitted a card of their own. 0 if that wasn't recorded."""
    entered: Mapping[str, int] = field(default_factory=dict)
    """In how many of those cards each column was used."""

    @classmethod
    def of(
        cls,
        base: Sequence[float],
        rules: Iterable[tuple[Sequence[Condition], Sequence[float], Counts]],
        counts: Counts,
        label: str | None = None,
        certain_from: float | None = None,
    ) -> Self:
        """Rounds the points, and orders and numbers the `rules`: (conditions, points, counts)."""
        given = list(rules)
        step = LOG_ODDS_STEP if counts.by_label else _step(base[0], [x[0] for _, x, _ in given])

        def rounded(points: Sequence[float]) -> Points:
            return tuple(float(round(x / step) * step) for x in points)

        made = [ScoreRule(0, merged(tests), rows, rounded(x)) for tests, x, rows in given]
        numbered = tuple(
            ScoreRule(number, rule.conditions, rule.counts, rule.points)
            for number, rule in enumerate(_in_reading_order(made, counts.rows), 1)
        )
        return cls(rounded(base), numbered, counts, label, certain_from)

    def share(self, rule: Rule) -> float:
        """The share of the training rows that meet it."""
        return rule.counts.rows / self.counts.rows

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(test.column for x in self.rules for test in x.conditions))

    @cached_property
    def bins(self) -> dict[str, list[ScoreRule]]:
        """The rules that test only one column, for each column."""
        found: dict[str, list[ScoreRule]] = {column: [] for column in self.columns}
        for rule in (rule for rule in self.rules if len(rule.conditions) == 1):
            found[rule.conditions[0].column].append(rule)
        return found

    def overlaps(self, column: str) -> bool:
        """Whether a value may be in two of the column's bins. No learnt card has such bins."""
        tests = [rule.conditions[0] for rule in self.bins[column]]
        listed = [x for test in tests for x in (*test.values, *[None] * test.missing)]
        codes = {code for test in tests for code in test.special}
        ranges = pairwise(sorted(test.interval for test in tests if test.interval))
        return (
            len(set(listed)) < len(listed)
            or any(test.negated for test in tests)
            or any(sum(test.takes(code) for test in tests) > 1 for code in codes)
            or any(high > low for (_, high), (low, _) in ranges)
        )

    def usual(self, column: str) -> Points:
        """The mean points from the column's bins. On a scale it is a whole number."""
        mean = self._weighted(column, self.share)
        return tuple(float(round(x)) for x in mean) if self.scale else mean

    def if_unseen(self, column: str) -> Points:
        """What a value that training never saw gets, apart from the rules on several columns."""
        shared = self._weighted(column, lambda rule: sum(rule.shares))
        extra = self.unseen_points.get(column, [0.0] * len(shared))
        return tuple(a + b for a, b in zip(shared, extra, strict=True))

    def on_scale(self, scale: PointScale, guarded: Collection[str]) -> Self:
        """The card in whole points. So that these add up, an unseen value in a `guarded` column
        meets no rule in part, and gets a whole number of points of its own instead."""

        def whole(log_odds: float, start: float = 0.0) -> Points:
            return (float(round(start - scale.factor * log_odds)),)

        unseen: dict[str, float] = defaultdict(float)
        for rule in self.rules:
            for test in (test for test in rule.conditions if test.column in guarded):
                unseen[test.column] += rule.points[0] * math.prod(rule.shares) / len(rule.shares)
        rules = (
            replace(x, points=whole(x.points[0]), shares=(0.0,) * len(x.conditions))
            for x in self.rules
        )
        return replace(
            self,
            base=whole(self.base[0], scale.offset),
            rules=tuple(rules),
            unseen_points={column: whole(x) for column, x in unseen.items()},
            scale=scale,
        )

    def _weighted(self, column: str, weight: Callable[[ScoreRule], float]) -> Points:
        rules, outputs = self.bins[column], range(len(self.base))
        return tuple(math.fsum(x.points[k] * weight(x) for x in rules) for k in outputs)


def _step(base: float, points: Sequence[float]) -> float:
    largest = max(map(abs, points), default=0.0)
    step = max(largest / 2**BITS_OF_THE_LARGEST, abs(base) / 2**BITS_OF_THE_BASE)
    return 2.0 ** math.floor(math.log2(step)) if step else 1.0


def _in_reading_order(rules: Sequence[ScoreRule], rows: float) -> list[ScoreRule]:
    tables: dict[str, list[ScoreRule]] = defaultdict(list)
    for rule in rules:
        if len(rule.conditions) == 1:
            tables[rule.conditions[0].column].append(rule)
    several = [[rule] for rule in rules if len(rule.conditions) != 1]

    def weakness(disjoint: Sequence[ScoreRule]) -> float:
        """Minus the variance, over the training rows, of the points that these rules give."""
        shares = [rule.counts.rows / rows for rule in disjoint]

        def mean(numbers: Iterable[float]) -> float:
            return math.fsum(share * x for share, x in zip(shares, numbers, strict=True))

        return math.fsum(
            mean(points) ** 2 - mean(x * x for x in points)
            for points in zip(*(rule.points for rule in disjoint), strict=True)
        )

    def place(rule: ScoreRule) -> tuple[float, float]:
        """Intervals from the lowest, categories from the most points, then codes and missing."""
        test = rule.conditions[0]
        if test.interval:
            return 0, test.interval[0]
        if test.special:
            return 1, test.special[0]
        return (0 if test.values else 2), -rule.points[0]

    bins = [sorted(table, key=place) for table in tables.values()]
    groups = [*sorted(bins, key=weakness), *sorted(several, key=weakness)]
    return [rule for group in groups for rule in group]
