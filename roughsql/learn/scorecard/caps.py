"""Keeps a growing scorecard within --max-rules, and each of its bins at enough rows."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from roughsql.learn.axes import Axis
from roughsql.learn.histogram import Histogram
from roughsql.learn.sample import Sample
from roughsql.table.concepts.condition import Concept, Condition


class Caps:
    """The rules on one column cut each other up, so it is their bins that count."""

    def __init__(self, sample: Sample, most: int | None) -> None:
        self.sample, self._most = sample, most
        self.root = Histogram()
        """Of all training rows."""
        self._tests = defaultdict[str, list[Condition]](list)
        self._rules = Counter[str | Concept]()
        """Those that each column, and each concept of several, takes in the finished scorecard."""

    def admit(self, rule: Concept, fewest: float) -> bool:
        """Take this rule in, unless that would break a cap."""
        name, tests = rule[0].column, self._tests[rule[0].column]
        if rule in self._rules or (len(rule) == 1 and rule[0] in tests):
            return True
        cuts_up = len(rule) == 1 and bool(rule[0].interval or not rule[0].special)
        key, count = name if cuts_up else rule, 1
        if cuts_up:
            sizes = self._bin_sizes(self.sample.axis(name), [*tests, *rule], fewest)
            # A cut in the same code as another makes a bin that is too thin to be counted here.
            known = {end for test in tests for end in test.interval or ()} | {-math.inf, math.inf}
            is_thin = len(sizes) <= self._rules[key] + 1 and not known >= {
                *(rule[0].interval or ())
            }
            if fewest and (is_thin or min(sizes) < fewest):
                return False
            count = max(len(sizes) - 1, self._rules[key] + is_thin)
        if self._most and self._rules.total() - self._rules[key] + count > self._most:
            return False
        self._rules[key] = count
        tests += rule * cuts_up
        return True

    def _bin_sizes(self, axis: Axis, tests: Sequence[Condition], fewest: float) -> list[float]:
        """Codes share a bin if every test treats them alike, and ordered ones must also meet."""
        bins, listed = (
            self.root.along(axis).without_stray(fewest),
            [set(test.values) for test in tests],
        )

        def met(code: int) -> tuple[bool, ...]:
            if code == axis.missing:
                return tuple(test.missing for test in tests)
            if not axis.ordered:
                name = axis.categories[code - axis.first]
                return tuple(
                    (name in own) != x.negated for own, x in zip(listed, tests, strict=True)
                )
            top = axis.bounds(code, code)[1]
            return tuple(bool(x.interval and x.interval[0] < top <= x.interval[1]) for x in tests)

        marks = list(map(met, bins.codes))
        stretches = accumulate([0, *(axis.ordered and a != b for a, b in pairwise(marks))])
        keys, sizes = list(zip(marks, stretches, strict=True)), defaultdict[object, float](float)
        if bins.codes[-1] == axis.missing:
            keys[-1] = next(key for key in keys if key[0] == marks[-1])
        for key, size in zip(keys, bins.sizes, strict=True):
            sizes[key] += size
        return list(sizes.values())
