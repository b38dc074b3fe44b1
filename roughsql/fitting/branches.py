"""Turns the codes that lead to a node's children into branches in the user's own values."""

import math
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from roughsql.concepts.condition import Condition
from roughsql.concepts.values import on_grid
from roughsql.sources.fields import Kind
from roughsql.table.binning import between
from roughsql.table.codings import Bins, Dictionary, Range
from roughsql.table.decision_table import Attribute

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
        self.words, self.missing_code = attribute.words, coding.count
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
        if not codes:
            return Condition.is_missing(self.column, self.kind)
        return Condition.among(self.column, (self.categories[code] for code in codes), missing)

    def _interval(
        self, codes: Sequence[int], interval: tuple[float, float], missing: bool
    ) -> Condition:
        known = [] if self.binned else [self.lows[codes[0]]] if self.full else self.known
        return Condition.between(self.column, self.kind, *interval, missing, known, self.words)
