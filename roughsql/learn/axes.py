"""The codes that a histogram counts by: each category of a column, or each of its quantiles."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from sqlglot import exp

from roughsql.constants import BINS
from roughsql.io.sources.fields import Kind
from roughsql.learn.round_numbers import cut_between, roundest
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine, Row
from roughsql.sql.syntax import Relation
from roughsql.table.concepts.condition import Condition
from roughsql.table.decision_table import Attribute

SLICES = 4
"""Slices in a bin. A cut may move by half a bin, in steps of a slice, to become a round number."""


@dataclass(frozen=True)
class Axis:
    """One column's codes. They run from `first`, and the last one stands for a missing value.

    The user's special values have the codes just before `first`, where no split sees them.
    """

    column: int
    name: str
    kind: Kind
    first: int
    has_missing: bool
    words: Mapping[str, float]
    """Words among numbers, such as `<LOD`, and the values that stand in for them."""
    special: tuple[float, ...] = ()
    categories: tuple[str, ...] = ()
    cuts: tuple[float, ...] = ()
    """Code `first + i` holds the values with `cuts[i - 1] < value <= cuts[i]`."""
    values: tuple[float, ...] = ()
    """The values of an ordered column that has so few that each has its own code."""
    is_given: bool = False
    """Whether the cuts are the user's, and so the only ones allowed."""

    @cached_property
    def ordered(self) -> bool:
        return self.kind is not Kind.NOMINAL

    @cached_property
    def missing(self) -> int:
        """The code of a missing value."""
        return self.first + (len(self.cuts) + 1 if self.ordered else len(self.categories))

    def between(self, low: float, high: float, missing: bool = False) -> Condition:
        known = self.values, self.words, self.special
        return Condition.between(self.name, self.kind, low, high, missing, *known)

    @cached_property
    def special_codes(self) -> dict[int, Condition]:
        start = self.first - len(self.special)
        return {
            code: Condition.is_code(self.name, [x]) for code, x in enumerate(self.special, start)
        }

    def among(self, codes: Sequence[int], with_special: bool = False) -> slice:
        """Where this column's codes lie in a sorted list."""
        start = bisect_left(codes, self.first - with_special * len(self.special))
        return slice(start, bisect_right(codes, self.missing, start))

    def bounds(self, first: int, last: int) -> tuple[float, float]:
        """The interval that these codes and those between them cover."""
        ends = (-math.inf, *self.cuts, math.inf)
        return ends[first - self.first], ends[last - self.first + 1]


def find_axes(
    engine: Engine,
    attributes: Sequence[Attribute],
    numbers: Relation | None,
    texts: Relation | None,
) -> list[Axis]:
    """`numbers` and `texts` hold the cells of the ordered and the nominal columns: j, v and w.

    The outcome has no part in this, so the folds can share the axes and still be honest.
    """
    found: dict[int, list[Row]] = defaultdict(list)
    if numbers is not None:
        for column, *rest in engine.fetch(_slices(numbers)):
            found[column].append(tuple(rest))
    if texts is not None:
        for column, *rest in engine.fetch(q.grouped(q.cols(["j", "v"]), [], texts)):
            found[column].append(tuple(rest))
    axes: list[Axis] = []
    for column, attribute in enumerate(attributes):
        present = sorted(row for row in found[column] if row[-1] is not None)
        first = (axes[-1].missing + 1 if axes else 0) + len(attribute.special)
        has_missing = len(present) < len(found[column])
        apart = attribute.words, attribute.special
        head = column, attribute.name, attribute.kind, first, has_missing, *apart
        if attribute.kind is Kind.NOMINAL:
            axes.append(Axis(*head, categories=tuple(name for (name,) in present)))
        elif attribute.cuts:
            axes.append(Axis(*head, cuts=attribute.cuts, is_given=True))
        elif len(present) <= BINS and all(low == high for _, low, high in present):
            values = tuple(low for _, low, _ in present)
            cuts = tuple(cut_between(a, b, attribute.kind) for a, b in pairwise(values))
            axes.append(Axis(*head, cuts=cuts, values=values))
        else:
            axes.append(Axis(*head, cuts=_round_quantiles(present, attribute.kind)))
    return axes


def _slices(numbers: Relation) -> exp.Select:
    """(j, v, w) → (j, slice, least v, greatest v), and (j, −1, NULL, NULL) for missing values.

    A value's place is half its rank among the rows and half its rank among the distinct values. So
    a value that most rows share, such as 0, leaves half of the slices to the others, and in a
    column of up to 64 values each has a slice of its own.
    """
    j, v, w = q.cols(["j", "v", "w"])
    distinct = q.grouped([j, v], [q.named(q.total(w), "w")], numbers)
    column = [j, q.is_null(v)]

    def share(size: q.Expr) -> q.Expr:
        before = q.over(exp.Sum(this=size), column, [v]) - size
        return q.double(before) / q.double(q.over(exp.Sum(this=size), column))

    place = exp.Floor(this=q.add([share(w), share(q.lit(1))]) * (BINS * SLICES // 2))
    number = q.bigint(q.case((q.is_null(v), -1), default=place))
    sliced = q.select([j, v, q.named(number, "slice")], distinct)
    return q.grouped([j, q.col("slice")], [q.minimum(v), q.maximum(v)], sliced)


def _round_quantiles(slices: Sequence[Row], kind: Kind) -> tuple[float, ...]:
    """One cut for each bin's worth of slices, from (slice, least value, greatest value)."""
    gaps: dict[int, list[tuple[float, float]]] = defaultdict(list)
    for (_, _, below), (number, above, _) in pairwise(slices):
        gaps[min(number // SLICES, BINS - 1)].append((below, above))
    cuts = set()
    for near in gaps.values():
        below, above = near[len(near) // 2]
        middle = below if math.isfinite(below) else above
        cuts.add(roundest(near[0][0], near[-1][1], middle if math.isfinite(middle) else 0.0, kind))
    return tuple(sorted(cuts))
