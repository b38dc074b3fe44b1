"""Whether the two sides of a split moved differently between the periods.

A split shows a shift in *mix* if its sides' shares changed and their means differ. It shows one in
*rate* if the gap between their means changed, and not merely in proportion to the mean of both.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from roughsql.constants import CLEAR_CHANGE, ENOUGH_FOR_A_RATE
from roughsql.learn.compare.sums import Figures, Sums

Pair = tuple[Sums, Sums]
"""Before and after."""


class Shift(NamedTuple):
    is_rate: bool
    size: float
    """About how much of the change the split moves between its sides, times the table's rows."""
    z: Sequence[float]
    """Each of the `figures`, in standard errors. All must be beyond chance."""
    figures: Figures
    """From the first side's cells, and then the second's."""


@dataclass(frozen=True)
class Leaf:
    whole: Pair
    weights: tuple[float, float]
    """Those of the two periods."""
    zero: float | None
    """Where a number's 0 lies among the values of `y`. None for a rate."""
    total: bool

    def shifts(self, side: Pair) -> Iterator[Shift]:
        other = self.whole[0].less(side[0]), self.whole[1].less(side[1])
        rows = [(side[t].rows, other[t].rows) for t in (0, 1)]
        gaps = {
            t: (side[t].mean - other[t].mean, self._noise(side[t], t) + self._noise(other[t], t))
            for t in (0, 1)
            if min(rows[t]) >= ENOUGH_FOR_A_RATE
        }
        gaps = {t: gap for t, gap in gaps.items() if gap[1] or gap[0] or self.total}
        if not gaps:
            return
        shares = [side[t].w / self.whole[t].w for t in (0, 1)]
        share = (side[0].w + side[1].w) / (self.whole[0].w + self.whole[1].w)
        weight = sum(x.w / w for x, w in zip(self.whole, self.weights, strict=True)) / 2

        moved = shares[1] - shares[0]
        noise = sum(
            max(
                (side[t].ww * (1 - shares[t]) ** 2 + other[t].ww * shares[t] ** 2) / x.w**2,
                share * (1 - share) / x.rows,
            )
            for t, x in enumerate(self.whole)
        )
        if self.total:
            level = sum(abs(x[t].mean - (self.zero or 0)) for x in (side, other) for t in gaps)
            yield Shift(False, weight * abs(moved) * level / len(gaps), [_z(moved, noise)], _share)
        else:
            gap, unsure = map(sum, zip(*gaps.values(), strict=True))

            def figures(cells: Sequence[Sums]) -> list[float]:
                return [*_share(cells), sum(cells[t].mean - cells[2 + t].mean for t in gaps)]

            z = [_z(moved, noise), _z(gap, unsure)]
            yield Shift(False, weight * abs(moved * gap) / len(gaps), z, figures)

        if len(gaps) == 2:
            (before, v0), (after, v1) = gaps.values()
            # Had both sides moved by one amount or one factor, the gap would lie between these.
            (low, k_low), (high, k_high) = sorted((k * before, k) for k in (1.0, self._growth()))
            beyond, k = max((low - after, k_low), (after - high, k_high))
            if beyond > 0 and _z(beyond, v1 + k * k * v0) >= CLEAR_CHANGE:
                size = 2 * weight * share * (1 - share) * abs(after - before)
                yield Shift(True, size, [_z(beyond, v0 + v1)], _gap_change)

    def _noise(self, part: Sums, period: int) -> float:
        """The variance of a side's mean. One that looks calmer than the leaf may just be lucky."""
        whole = self.whole[period]
        usual = whole.squares(-whole.mean, 1) / whole.ww * part.ww
        return max(part.squares(-part.mean, 1), usual) / part.w**2

    def _growth(self) -> float:
        """The factor by which the mean grew. For a rate, that of the rarer outcome."""
        before, after = (x.mean - (self.zero or 0) for x in self.whole)
        if self.zero is None and before + after > 1:
            before, after = 1 - before, 1 - after
        return after / before if before * after > 0 else 1.0


def _share(cells: Sequence[Sums]) -> list[float]:
    before, after = (cells[t].w / (cells[t].w + cells[2 + t].w) for t in (0, 1))
    return [after - before]


def _gap_change(cells: Sequence[Sums]) -> list[float]:
    return [cells[1].mean - cells[3].mean - cells[0].mean + cells[2].mean]


def _z(figure: float, variance: float) -> float:
    """A figure below the rounding of the sums is 0, even where nothing varies."""
    return abs(figure) / math.sqrt(variance + 1e-12)
