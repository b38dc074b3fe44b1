"""Turns the points that boosting gave into the rules of a scorecard.

Rules on one column overlap: `age > 30`, `age > 50`, `age <= 20`. They add up to a table of points
by bin, which is how people read a scorecard.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

from roughsql.learn.axes import Axis
from roughsql.learn.sample import Sample
from roughsql.learn.scorecard.scores import Points
from roughsql.table.concepts.condition import Concept, Condition

Vector = tuple[float, ...]
"""Points for each output."""
DIGITS = 9
"""Points that agree to this many decimals are sums of the same steps."""


class Sheet(NamedTuple):
    """A scorecard on the scale of the table."""

    base: Vector
    rules: dict[Concept, Vector]
    gains: Mapping[int, float]
    """The nats that each of its columns gains."""
    forgone: Mapping[int, float]
    """The nats of the best split that each monotone column was refused."""


def sheet_of(
    sample: Sample, points: Points, gains: Mapping[int, float], forgone: Mapping[int, float]
) -> Sheet:
    """The same score as `points`, with the rules on each single column made disjoint."""
    outputs = len(sample.loss.base)
    rules = {
        concept: tuple(round(points.get((concept, k), 0.0), DIGITS) for k in range(outputs))
        for concept in dict.fromkeys([(), *(concept for concept, _ in points)])
    }
    base, singles = rules.pop(()), defaultdict[str, dict[Condition, Vector]](dict)
    for concept in [concept for concept in rules if len(concept) == 1]:
        singles[concept[0].column][concept[0]] = rules.pop(concept)
    for name, tests in singles.items():
        axis = sample.axis(name)
        bins = (_intervals if axis.ordered else _categories)(axis, tests, outputs)
        # One bin needs no rule: the one nearest to 0, which is also what an unseen value gets.
        plain = min((worth for _, worth in bins), key=lambda worth: math.hypot(*worth))
        base = _sum(base, plain)
        rules |= {(test,): _sum(worth, plain, -1) for test, worth in bins}
    spread = sample.outcome.spread
    rules = {x: tuple(part * spread for part in worth) for x, worth in rules.items() if any(worth)}
    used = sorted({column for concept in rules for column in sample.columns_of(concept)})
    return Sheet(
        sample.loss.in_the_table(base), rules, {c: gains.get(c, 0.0) for c in used}, forgone
    )


def _intervals(
    axis: Axis, tests: Mapping[Condition, Vector], outputs: int
) -> list[tuple[Condition, Vector]]:
    def worth(low: float, high: float) -> Vector:
        return _met(
            tests,
            outputs,
            lambda x: bool(x.interval and x.interval[0] <= low and high <= x.interval[1]),
        )

    ends = {end for test in tests for end in test.interval or ()} | {-math.inf, math.inf}
    missing = _met(tests, outputs, lambda test: test.missing) if axis.has_missing else None
    bins = []
    for points, same in groupby(pairwise(sorted(ends)), lambda span: worth(*span)):
        spans, takes_missing = list(same), points == missing
        bins.append((axis.between(spans[0][0], spans[-1][1], takes_missing), points))
        missing = None if takes_missing else missing
    bins += [(test, points) for test, points in tests.items() if test.special and not test.interval]
    return (
        bins if missing is None else [*bins, (Condition.is_missing(axis.name, axis.kind), missing)]
    )


def _categories(
    axis: Axis, tests: Mapping[Condition, Vector], outputs: int
) -> list[tuple[Condition, Vector]]:
    """A rule is a split's listed side, so a category that none lists is worth 0."""
    zero = (0.0,) * outputs
    worths: dict[str | None, Vector] = dict.fromkeys(axis.categories, zero)
    if axis.has_missing:
        worths[None] = zero
    for test, points in tests.items():
        for name in [*test.values, *[None] * test.missing]:
            worths[name] = _sum(worths[name], points)
    alike = defaultdict(list)
    for name, points in worths.items():
        alike[points].append(name)
    return [
        (Condition.among(axis.name, (x for x in names if x is not None), None in names), points)
        for points, names in alike.items()
    ]


def _met(
    tests: Mapping[Condition, Vector], outputs: int, holds: Callable[[Condition], bool]
) -> Vector:
    total = (0.0,) * outputs
    for test, points in tests.items():
        total = _sum(total, points) if holds(test) else total
    return total


def _sum(one: Vector, other: Vector, times: int = 1) -> Vector:
    return tuple(round(a + times * b, DIGITS) for a, b in zip(one, other, strict=True))
