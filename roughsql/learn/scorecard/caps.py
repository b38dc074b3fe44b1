"""Keeps a growing scorecard within the user's --max-rules and --min-rows."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate

from roughsql.learn.binned import Binned, Concept
from roughsql.learn.limits import Limits
from roughsql.learn.scorecard.bins import sheet_of
from roughsql.learn.scorecard.scores import ROW_PARTS
from roughsql.learn.tally import Tally
from roughsql.table.concepts.condition import Condition


class Caps:
    """The splits of one column cut each other up, so it is their bins that must keep the caps."""

    def __init__(self, binned: Binned, limits: Limits) -> None:
        self.binned, self.limits = binned, limits
        self.is_full = False
        """Whether a split has been refused for want of room."""
        self._rules: dict[Concept, None] = {}
        self._rows: dict[int, Mapping[int, float]] = {}

    def note_rows(self, root: Tally, columns: Sequence[int]) -> None:
        """Remember the rows of each code. Under --min-rows, every cut is at the edge of one."""
        for column in columns if self.limits.min_rows else ():
            codes, bins = root.along(self.binned.axes[column])
            self._rows[column] = {c: x[2] / ROW_PARTS for c, x in zip(codes, bins, strict=True)}

    def barred(self, column: int) -> set[int]:
        """The codes after which a cut would leave too few rows beside a cut that was taken."""
        axis, fewest = self.binned.axes[column], self.limits.min_rows
        if not (fewest and axis.ordered and column in self._rows):
            return set()
        singles = (x[0] for x in self._rules if len(x) == 1 and x[0].column == axis.name)
        cuts = {end for test in singles for end in test.interval or ()}
        below = dict(zip(self._rows[column], accumulate(self._rows[column].values()), strict=True))
        below.pop(axis.missing, None)
        taken = [
            max((n for code, n in below.items() if axis.bounds(code, code)[1] <= cut), default=0)
            for cut in cuts
            if math.isfinite(cut)
        ]
        return {code for code, n in below.items() if any(0 < abs(n - x) < fewest for x in taken)}

    def admit(self, rules: Sequence[Concept]) -> bool:
        """Take these rules in, unless that would break a cap."""
        most, fewest = self.limits.max_rules, self.limits.min_rows
        if most is None and not fewest:
            return True
        needed = self._rules | dict.fromkeys(rules)
        # Points of 1, 2, 4… never add up alike, so this has every bin that the rules can make.
        points = {(rule, 0): 2.0 ** (place % 48) for place, rule in enumerate(needed)}
        made = sheet_of(self.binned, points, 1).rules
        if most is not None and len(made) > most:
            self.is_full = True
            return False
        for name in {rule[0].column for rule in rules if fewest and len(rule) == 1}:
            sizes = [self._size(x[0]) for x in made if len(x) == 1 and x[0].column == name]
            rest = sum(self._rows[self.binned.column(name)].values()) - sum(sizes)
            if any(1e-6 < rows < (fewest or 0) for rows in (*sizes, rest)):
                return False
        self._rules = needed
        return True

    def _size(self, test: Condition) -> float:
        axis, listed = self.binned.axes[self.binned.column(test.column)], set(test.values)

        def holds(code: int) -> bool:
            if code == axis.missing:
                return test.missing
            if not axis.ordered:
                return axis.categories[code - axis.first] in listed
            low, high = axis.bounds(code, code)
            return bool(test.interval and low < test.interval[1] and test.interval[0] < high)

        return sum(rows for code, rows in self._rows[axis.column].items() if holds(code))
