"""The best way to part a group of rows in two by one column, from its histogram."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from roughsql.constants import CHARGE, MOST_LISTED, SHARP
from roughsql.learn.axes import Axis
from roughsql.learn.criteria import Criterion
from roughsql.learn.histogram import ColumnBins, Histogram
from roughsql.table.concepts.condition import Condition


class Split(NamedTuple):
    """The *first* side is `value <= cut`, or the listed categories. The second is the rest."""

    column: int
    gain: float
    """In nats, less its `charge`."""
    missing_first: bool
    cut: float = math.inf
    listed: tuple[int, ...] = ()
    """Codes, in order."""
    lighter: int = 0
    """The side with fewer rows, or with the listed categories."""
    window: tuple[float, float] | None = None
    """The bins on either side of the cut, if a better cut may lie inside them."""
    sharp: bool = False
    """Whether it gains so much more than its neighbours that it is worth placing exactly."""
    charge: float = 0.0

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


def charge(log_ways: float, bins: int, rows: float) -> float:
    """What the best of so many ways to part some bins gains by chance alone.

    That is a share of the nats that it takes to name one of the ways, since they overlap. It is all
    of them where each bin has one row, since the choice then spells out the labels.
    """
    return (CHARGE + (1 - CHARGE) * bins / max(rows, bins)) * log_ways


@lru_cache(256)
def ways_to_pick(categories: int) -> list[float]:
    """The log of the number of ways to pick 1, 2… of the categories as one of two sides."""
    steps = (math.log((categories - picked + 1) / picked) for picked in range(1, categories))
    return [ways - math.log(2) for ways in accumulate(steps)]


def best_split(
    bins: ColumnBins,
    criterion: Criterion,
    above: float = 0.0,
    fewest: float = 0.0,
    direction: int = 0,
) -> Split | None:
    """None unless it gains `above`, with `fewest` rows on each side.

    With a `direction`, the gradient must rise (1) or fall (−1) across the cut.
    """
    if len(bins.codes) < 2:
        return None
    if not bins.axis.ordered:
        return _best_categories(bins, criterion, above, fewest)
    gains, missing_first = _cuts(bins, criterion, fewest, direction)
    if (best := max(gains)) <= above:
        return None
    owed = charge(math.log(len(gains)), len(bins.codes), sum(bins.sizes)) * criterion.charges_cuts
    return (
        _cut(bins, gains, gains.index(best), missing_first, owed) if best - owed > above else None
    )


def quartiles(bins: ColumnBins, criterion: Criterion, fewest: float, direction: int) -> list[Split]:
    """The cuts at an ordered column's quartiles. The outcome didn't choose them, so they pay no
    charge, and where rows are few they follow a trend better than the best cut does."""
    if len(bins.codes) < 3 or not bins.axis.ordered:
        return []
    gains, missing_first = _cuts(bins, criterion, fewest, direction)
    places = sorted({_nearest(bins.sizes, quarter / 4) for quarter in (1, 2, 3)})
    cuts = (_cut(bins, gains, at, missing_first, 0.0) for at in places)
    return [split._replace(window=None) for split in cuts]


def middle(bins: ColumnBins, fewest: float = 0.0) -> Split | None:
    """The split into the most even halves, whatever the outcome. Missing values go second."""
    axis = bins.axis
    sizes = {c: size for c, size in zip(bins.codes, bins.sizes, strict=True) if c != axis.missing}
    if len(sizes) < 2:
        return None
    order = list(sizes) if axis.ordered else sorted(sizes, key=lambda code: -sizes[code])
    at = _nearest([sizes[code] for code in order], 1 / 2)
    if not fewest <= sum(sizes[code] for code in order[: at + 1]) <= sum(bins.sizes) - fewest:
        return None
    if axis.ordered:
        return Split(axis.column, 0.0, False, axis.cuts[order[at] - axis.first])
    return Split(axis.column, 0.0, False, listed=tuple(sorted(order[: at + 1])))


def halves(
    root: Histogram, axes: Sequence[Axis], columns: Iterable[int]
) -> list[tuple[Axis, Split]]:
    """The search for pairs. Neither column of an XOR gains anything on all rows, but each does on
    half of the other. So a learner that is stuck looks into the first side of each of these."""
    middles = ((axes[column], middle(root.along(axes[column]))) for column in columns)
    return [(axis, split) for axis, split in middles if split]


def _nearest(sizes: Sequence[float], share: float) -> int:
    """The bin after which a cut has most nearly this share of the rows before it."""
    *passed, rows = accumulate(sizes)
    return min(range(len(passed)), key=lambda place: abs(passed[place] - share * rows))


def gains_along(
    bins: ColumnBins, order: Sequence[int], criterion: Criterion, fewest: float
) -> list[float]:
    """Of a cut after each bin in this order. −∞ where a side would be too small."""
    gains = criterion.gains([bins.sums[place] for place in order])
    if fewest <= min(bins.sizes[order[0]], bins.sizes[order[-1]]):
        return gains
    *passed, rows = accumulate(bins.sizes[place] for place in order)
    pairs = zip(gains, passed, strict=True)
    return [gain if fewest <= n <= rows - fewest else -math.inf for gain, n in pairs]


def _cuts(
    bins: ColumnBins, criterion: Criterion, fewest: float, direction: int
) -> tuple[list[float], bool]:
    """The gain of a cut after each code, and whether missing values go first.

    They are tried last, which also lets them stand alone, and then first.
    """
    count, has_missing = len(bins.codes), bins.codes[-1] == bins.axis.missing
    gains, missing_first = gains_along(bins, range(count), criterion, fewest), False
    if has_missing and count > 2:
        turned = gains_along(bins, range(-1, count - 1), criterion, fewest)[1:]
        if max(turned) > max(gains) + 1e-9:
            gains, missing_first = [*turned, -math.inf], True
    if direction:
        g, h = (list(accumulate(x[k] for x in bins.sums[: count - has_missing])) for k in (0, 1))
        for place in range(len(g) - 1):
            if direction * (g[place] * h[-1] - h[place] * g[-1]) > 0:
                gains[place] = -math.inf
    return gains, missing_first


def _cut(
    bins: ColumnBins, gains: Sequence[float], at: int, missing_first: bool, owed: float
) -> Split:
    axis, below, beyond, gain = bins.axis, bins.codes[at], bins.codes[at + 1], gains[at]
    if beyond == axis.missing:
        return Split(axis.column, gain - owed, False, lighter=1, charge=owed)
    first = sum(bins.sizes[: at + 1]) + missing_first * bins.sizes[-1]
    lighter = int(2 * first > sum(bins.sizes))
    return Split(
        axis.column,
        gain - owed,
        missing_first if bins.codes[-1] == axis.missing else bool(lighter),
        cut=axis.cuts[(below + beyond - 1) // 2 - axis.first],
        lighter=lighter,
        window=None if axis.values or axis.is_given else axis.bounds(below, beyond),
        sharp=gain - min([0.0, *gains, 0.0][at : at + 3]) > SHARP,
        charge=owed,
    )


def _best_categories(
    bins: ColumnBins, criterion: Criterion, above: float, fewest: float
) -> Split | None:
    """Line the categories up and cut the line. The side with fewer of them is listed."""
    axis, count, rows, best = bins.axis, len(bins.codes), sum(bins.sizes), None
    for order in criterion.orders(bins.sums) if count > 2 else [[0, 1]]:
        gains = gains_along(bins, order, criterion, fewest)
        if max(gains) <= above:
            continue
        share = charge(1.0, count, rows)
        net = [x - share * ways for x, ways in zip(gains, ways_to_pick(count), strict=True)]
        if (gain := max(net)) > above:
            end = net.index(gain) + 1
            size = sum(bins.sizes[place] for place in order[:end])
            side = order[:end] if (end, size) <= (count - end, rows - size) else order[end:]
            listed = {bins.codes[place] for place in side}
            names, owed = tuple(sorted(listed - {axis.missing})), gains[end - 1] - gain
            best = Split(axis.column, gain, axis.missing in listed, listed=names, charge=owed)
            above = gain
    return best
