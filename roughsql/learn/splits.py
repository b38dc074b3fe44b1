"""The best way to part a concept's rows in two by one column, from a tally."""

import math
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

from roughsql.learn.axes import Axis
from roughsql.learn.criteria import Bin, Criterion
from roughsql.table.concepts.condition import Condition

FREE_CHOICE = 1.0
"""Nats of a choice of categories that go uncharged, as the choice of a cut does."""
MOST_LISTED = 25
"""Both sides of a column with more categories aren't listed: one says `not in`."""
SHARP = 4.0
"""A cut that gains this many nats more than its neighbour can be placed better than a bin can."""


class Split(NamedTuple):
    """The *first* side is `value <= cut`, or the listed categories. The second is the rest."""

    column: int
    gain: float
    """Nats, less the charge for choosing categories."""
    missing_first: bool
    cut: float = math.inf
    listed: tuple[int, ...] = ()
    """Codes, in order."""
    lighter: int = 0
    """The side with fewer rows, or with the listed categories."""
    window: tuple[float, float] | None = None
    """The bins on either side of the cut, if a better cut may lie inside them."""
    sharp: bool = False

    def first_codes(self, axis: Axis) -> set[int]:
        """The codes on the first side, while the cut is still at the edge of a bin."""
        ends = enumerate((*axis.cuts, math.inf) if axis.ordered else (), axis.first)
        below = (code for code, end in ends if end <= self.cut)
        return {*below, *self.listed, *[axis.missing] * self.missing_first}

    def sides(self, axis: Axis) -> tuple[Condition, Condition]:
        """A column that is never missing in the sample has no side for missing values."""
        first = axis.has_missing and self.missing_first
        second = axis.has_missing and not self.missing_first
        name, kind = axis.name, axis.kind
        if axis.ordered:
            if self.cut == math.inf:
                return axis.between(-math.inf, math.inf), Condition.is_missing(name, kind)
            return axis.between(-math.inf, self.cut, first), axis.between(
                self.cut, math.inf, second
            )
        names = [axis.categories[code - axis.first] for code in self.listed]
        if len(axis.categories) > MOST_LISTED or not names:
            return Condition.among(name, names, first), Condition.other_than(name, names, second)
        others = set(axis.categories).difference(names)
        return Condition.among(name, names, first), Condition.among(name, others, second)


def best_split(
    axis: Axis,
    codes: Sequence[int],
    bins: Sequence[Bin],
    criterion: Criterion,
    above: float = 0.0,
    barred: Collection[int] = (),
) -> Split | None:
    """`codes` are those that the concept's rows have, in order. None unless it gains `above`.

    No cut comes right after a code in `barred`.
    """
    if len(codes) < 2:
        return None
    if axis.ordered:
        return _best_cut(axis, codes, bins, criterion, above, barred)
    return _best_categories(axis, codes, bins, criterion, above)


def middle(
    axis: Axis, codes: Sequence[int], bins: Sequence[Bin], criterion: Criterion
) -> Split | None:
    """The split into the most even halves, whatever the outcome. Missing values go second."""
    sizes = {c: criterion.rows(b) for c, b in zip(codes, bins, strict=True) if c != axis.missing}
    if len(sizes) < 2:
        return None
    order = list(sizes) if axis.ordered else sorted(sizes, key=lambda code: -sizes[code])
    passed = list(accumulate(sizes[code] for code in order))
    at = min(range(len(order) - 1), key=lambda place: abs(2 * passed[place] - passed[-1]))
    if axis.ordered:
        return Split(axis.column, 0.0, False, axis.cuts[order[at] - axis.first])
    return Split(axis.column, 0.0, False, listed=tuple(sorted(order[: at + 1])))


def _best_cut(
    axis: Axis,
    codes: Sequence[int],
    bins: Sequence[Bin],
    criterion: Criterion,
    above: float,
    barred: Collection[int],
) -> Split | None:
    """Missing values are tried last, which also lets them stand alone, and then first."""
    has_missing, missing_first = codes[-1] == axis.missing, False
    gains = criterion.gains(bins)
    if has_missing and len(codes) > 2:
        turned = criterion.gains([bins[-1], *bins[:-1]])[1:]
        if max(turned) > max(gains) + 1e-9:
            gains, missing_first = turned, True
    if barred:
        gains = [-math.inf if code in barred else x for code, x in zip(codes, gains, strict=False)]
    gain = max(gains)
    if gain <= above:
        return None
    at = gains.index(gain)
    sizes = [criterion.rows(bin_) for bin_ in bins]
    first = sum(sizes[: at + 1]) + missing_first * sizes[-1]
    lighter = int(2 * first > sum(sizes))
    below, beyond = codes[at], codes[at + 1]
    if beyond == axis.missing:
        return Split(axis.column, gain, False, lighter=1)
    return Split(
        axis.column,
        gain,
        missing_first if has_missing else bool(lighter),
        cut=axis.cuts[(below + beyond - 1) // 2 - axis.first],
        lighter=lighter,
        window=None if axis.values or axis.is_given else axis.bounds(below, beyond),
        sharp=gain - min([0.0, *gains, 0.0][at : at + 3]) > SHARP,
    )


def _best_categories(
    axis: Axis, codes: Sequence[int], bins: Sequence[Bin], criterion: Criterion, above: float
) -> Split | None:
    """Line the categories up and cut the line. The side with fewer of them is listed."""
    count, best = len(codes), None
    for order in criterion.orders(bins) if count > 2 else [[0, 1]]:
        gains = criterion.gains([bins[place] for place in order])
        if max(gains) <= above:
            continue
        sizes = [criterion.rows(bins[place]) for place in order]
        gains = [g - c for g, c in zip(gains, _charges(count, sum(sizes)), strict=True)]
        if (gain := max(gains)) > above:
            end = gains.index(gain) + 1
            ours, theirs = (end, sum(sizes[:end])), (count - end, sum(sizes[end:]))
            listed = {codes[place] for place in (order[:end] if ours <= theirs else order[end:])}
            names = tuple(sorted(listed - {axis.missing}))
            best, above = Split(axis.column, gain, axis.missing in listed, listed=names), gain
    return best


def _charges(categories: int, rows: float) -> list[float]:
    """What picking the best 1, 2… of the categories gains by chance alone.

    That is a share of the log of the number of ways to pick them: about 0.6 when each has many
    rows, and all of it when each has one, since the pick then spells out the labels.
    """
    share = 0.6 + 0.4 * categories / max(rows, categories)
    charges, ways = [], 0.0
    for picked in range(1, categories):
        ways += math.log((categories - picked + 1) / picked)
        charges.append(max(0.0, share * ways - FREE_CHOICE))
    return charges
