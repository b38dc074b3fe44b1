"""Turns the codes that lead to a node's children into branches in the user's own values."""

import math
import sys
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from roughsql.concepts.condition import Condition
from roughsql.concepts.values import on_grid, shown, word
from roughsql.sources.fields import Kind
from roughsql.table.binning import between
from roughsql.table.codings import Bins, Dictionary, Range
from roughsql.table.decision_table import Attribute

MOST_VALUES_SHOWN = 20
Listed: TypeAlias = Range | Dictionary | Bins
"""The codings whose values or cuts are at hand."""


class Brancher:
    """Describes the splits of one column.

    In a `full` tree a branch is named after the value that its rows have. Otherwise it is named
    after all the values of the column that would follow it.
    """

    def __init__(
        self, attribute: Attribute, coding: Listed, occurring: Sequence[int] | None, full: bool
    ) -> None:
        """`occurring` are the codes that some row has, if not all do."""
        self.column, self.kind, self.full = attribute.name, attribute.kind, full
        self.missing_code = coding.count
        self.binned = isinstance(coding, Bins)
        if isinstance(coding, Bins):
            cuts = [on_grid(cut, self.kind) for cut in coding.cuts]
            self.lows, self.highs = [-math.inf, *cuts], [*cuts, math.inf]
        elif self.kind is Kind.NOMINAL:
            self.categories = [str(value) for value in coding.values]
        else:
            self.lows = self.highs = [float(value) for value in coding.values]
            self.known = self.lows if occurring is None else [self.lows[c] for c in occurring]

    def branches(self, groups: Sequence[Sequence[int]]) -> list[Condition]:
        """One branch for each group of sorted codes. The groups come in order."""
        present = [[code for code in codes if code != self.missing_code] for codes in groups]
        missing = [codes[-1] == self.missing_code for codes in groups]
        if self.kind is Kind.NOMINAL:
            return list(map(self._categories, present, missing))
        spans = [codes for codes in present if codes]
        cuts = [self._nearest(below[-1], above[0]) for below, above in pairwise(spans)]
        intervals = pairwise([-math.inf, *cuts, math.inf])
        return [
            self._interval(codes, next(intervals), also) if codes else self._categories([], True)
            for codes, also in zip(present, missing, strict=True)
        ]

    def _nearest(self, below: int, above: int) -> float:
        """The cut that sends an unseen number to the nearer branch, and to the lower on a tie."""
        last, first = self.highs[below], self.lows[above]
        if last == first:
            return last
        if math.isinf(last) or math.isinf(first):  # No finite number is near an infinity.
            return sys.float_info.max if first == math.inf else -sys.float_info.max
        return on_grid(between(last, first), self.kind)

    def _categories(self, codes: Sequence[int], missing: bool) -> Condition:
        values = tuple(self.categories[code] for code in codes)
        words = ", ".join(map(word, values[:MOST_VALUES_SHOWN]))
        if len(values) > MOST_VALUES_SHOWN:
            words += f", … {len(values) - MOST_VALUES_SHOWN:,} more"
        text = f"{self.column} in ({words})" if len(values) > 1 else f"{self.column} = {words}"
        text = self._or_missing(text, missing) if values else f"{self.column} is missing"
        only = values[0] if len(values) == 1 else None
        return Condition(self.column, text, values, missing=missing, value=only)

    def _interval(
        self, codes: Sequence[int], interval: tuple[float, float], missing: bool
    ) -> Condition:
        low, high = interval
        first, last, strict, only = low, high, True, None
        if not self.binned:
            known, strict = self.known, False
            start = bisect_right(known, low) if low > -math.inf else 0
            first, last = known[start], known[bisect_right(known, high) - 1]
            if self.full:
                first = last = self.lows[codes[0]]
        name, lower, upper = self.column, shown(first, self.kind), shown(last, self.kind)
        if first == last:
            text, only = f"{name} = {lower}", lower
        elif low == -math.inf:
            text = f"{name} <= {upper}" if high < math.inf else f"{name} is not missing"
        elif high == math.inf:
            text = f"{name} {'>' if strict else '>='} {lower}"
        else:
            text = f"{lower} {'<' if strict else '<='} {name} <= {upper}"
        return Condition(name, self._or_missing(text, missing), (), interval, missing, only)

    def _or_missing(self, text: str, missing: bool) -> str:
        return f"({text} or missing)" if missing else text
