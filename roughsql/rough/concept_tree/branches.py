"""Turns the codes that lead to a node's children into branches in the user's own values."""

import math
import sys
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from roughsql.io.sources.fields import Kind
from roughsql.table.binning import between
from roughsql.table.codings import Bins, Dictionary, Range
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.values import on_grid
from roughsql.table.decision_table import Attribute

Listed: TypeAlias = Range | Dictionary | Bins
"""The codings whose values or cuts are at hand."""


class Brancher:
    """Describes the splits of one column. A branch is named after the value that its rows have."""

    def __init__(self, attribute: Attribute, coding: Listed) -> None:
        self.column, self.kind = attribute.name, attribute.kind
        self.words, self.missing_code = attribute.words, coding.count
        self.binned = isinstance(coding, Bins)
        if isinstance(coding, Bins):
            cuts = [on_grid(cut, self.kind) for cut in coding.cuts]
            self.lows, self.highs = [-math.inf, *cuts], [*cuts, math.inf]
        elif self.kind is Kind.NOMINAL:
            self.categories = [str(value) for value in coding.values]
        else:
            self.lows = self.highs = [float(value) for value in coding.values]

    def branches(self, codes: Sequence[int]) -> list[Condition]:
        """One branch for each of the codes, which come in order. That of missing is the last."""
        present = [code for code in codes if code != self.missing_code]
        missing = [Condition.is_missing(self.column, self.kind)] * (len(present) < len(codes))
        if self.kind is Kind.NOMINAL:
            return [
                *(Condition.among(self.column, [self.categories[c]]) for c in present),
                *missing,
            ]
        cuts = [self._nearest(below, above) for below, above in pairwise(present)]
        intervals = pairwise([-math.inf, *cuts, math.inf])
        return [*map(self._interval, present, intervals), *missing]

    def _nearest(self, below: int, above: int) -> float:
        """The cut that sends an unseen number to the nearer branch, and to the lower on a tie."""
        last, first = self.highs[below], self.lows[above]
        if last == first:
            return last
        if math.isinf(last) or math.isinf(first):  # No finite number is near an infinity.
            return sys.float_info.max if first == math.inf else -sys.float_info.max
        return on_grid(between(last, first), self.kind)

    def _interval(self, code: int, interval: tuple[float, float]) -> Condition:
        known = [] if self.binned else [self.lows[code]]
        return Condition.between(self.column, self.kind, *interval, False, known, self.words)
