"""How far a segment stands out from the other rows: half its G statistic, in nats.

Each row is partly a *hit*. For a label that is all or nothing. A number is scaled to run from 0 to
1, and its nats are divided by its dispersion, as in a quasi-binomial model. So one statistic serves
both, and unlike a t statistic it isn't fooled by a number that is mostly zero.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Self

from sqlglot import exp

from roughsql.learn.criteria import Sums, entropy
from roughsql.learn.sample import Sample
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.decision_table import RECORDS

SUMS = ("hits", "trials", "squares")
"""In the outcome's `unit`."""


@dataclass(frozen=True)
class Hits:
    """What counts as a hit, and how the sample's hits and misses relate to the table's."""

    rows: Query
    """The rows to search: `id`, `size` and the SUMS. `squares` is for Kish's effective size."""
    unit: int
    a_hit: float
    a_miss: float
    """The table's rows that a unit of each stands for. A rare label is sampled more often."""
    dispersion: float

    @classmethod
    def of(cls, sample: Sample, folds: frozenset[int], lowest: bool) -> Self:
        outcome, table, w = sample.outcome, sample.drawn, q.col("w")
        searched = q.col("fold").isin(*sorted(folds))
        if outcome.numeric:
            share, dispersion = _scaled_number(sample, searched, lowest)
            a_hit = a_miss = outcome.stands_for[0]
            worth = q.lit(outcome.efficiency)
        else:
            is_hit = [(y == outcome.focus) != lowest for y in range(outcome.labels)]
            a_miss, a_hit = sides = [_stands_for(sample, is_hit, side) for side in (False, True)]
            worths = (x / sides[hit] for x, hit in zip(outcome.stands_for, is_hit, strict=True))
            worth = q.switch(q.col("y"), enumerate(q.lit(x * outcome.efficiency) for x in worths))
            is_focus = q.col("y").eq(outcome.focus)
            share, dispersion = q.case((is_focus, int(not lowest)), default=int(lowest)), 1.0
        exact = q.product([w, worth, sample.outcome.unit])
        size = q.case((exact < 1, 1), default=q.fixed(exact))
        # One record with a large fractional weight is still one observation.
        of_a_record = q.product([w, worth]) / q.col(RECORDS) if table.fractional else q.lit(1)
        sums = [q.fixed(q.product([size, share])), size, q.fixed(q.product([size, of_a_record]))]
        items = [q.col("id"), sample.size(), *map(q.named, sums, SUMS)]
        rows = q.select(items, table.relation, where=searched)
        scale = outcome.efficiency * sample.outcome.unit
        return cls(rows, sample.outcome.unit, a_hit / scale, a_miss / scale, dispersion)

    def table_rows(self, hits: float, size: float) -> float:
        return hits * self.a_hit + (size - hits) * self.a_miss

    def evidence(self, part: Sums, whole: Sums) -> float:
        """The nats by which the sample shows that `part` differs from the rest of `whole`."""
        nats = _half_g(part[0], part[1] - part[0], whole[0], whole[1] - whole[0])
        rest = whole[1] - part[1]
        # The smaller side has the larger error, so its weights say how many rows there really are.
        size, squares = part[1:] if part[1] < rest else (rest, whole[2] - part[2])
        return nats / (self.unit * self.dispersion) * min(1.0, size / (squares or 1))


@dataclass(frozen=True)
class Contrast:
    """The criterion. A cut gains the nats of its side with more hits, against all other rows."""

    target: Hits
    whole: Sums
    """The rows that a segment is compared with, its own among them."""
    fewest: float
    """The fewest rows of the table in a segment."""
    least_size: float

    dispersion, charges_cuts = 1.0, False

    @cached_property
    def _tilt(self) -> float:
        """The weight of a miss beside a hit, which gives the sample the table's mix of them."""
        return self.target.a_miss / self.target.a_hit

    @cached_property
    def _scale(self) -> float:
        """Makes a faint contrast worth as many nats as the sample has to show for it."""
        hits, misses = self.whole[0], self.whole[1] - self.whole[0]
        shrunk = (misses + hits / self._tilt) / (misses + hits)
        return float(shrunk / (self.target.unit * self.target.dispersion))

    def nats(self, hits: int, size: int) -> float:
        """0 unless these rows make a segment."""
        every_hit, tilt = self.whole[0], self._tilt
        if hits * self.whole[1] <= size * every_hit or size < self.least_size:
            return 0.0
        if self.fewest and self.target.table_rows(hits, size) < self.fewest:
            return 0.0
        every_miss = (self.whole[1] - every_hit) * tilt
        # Where a sampled miss stands for many, a segment that shows none probably has some.
        misses = min((size - hits) * tilt + max(tilt - 1, 0) * self.target.unit, every_miss)
        if hits * every_miss <= misses * every_hit:
            return 0.0
        return self._scale * _half_g(hits, misses, every_hit, every_miss)

    def gains(self, bins: Sequence[Sums]) -> list[float]:
        hits, sizes = (list(accumulate(bin_[place] for bin_ in bins)) for place in (0, 1))
        hit, size, nats = hits.pop(), sizes.pop(), self.nats
        return [
            nats(a, n) if a * size > hit * n else nats(hit - a, size - n)
            for a, n in zip(hits, sizes, strict=True)
        ]

    def orders(self, bins: Sequence[Sums]) -> list[list[int]]:
        unit, rate = self.target.unit, sum(x[0] for x in bins) / sum(x[1] for x in bins)
        rates = [(bin_[0] + rate * unit) / (bin_[1] + unit) for bin_ in bins]
        return [sorted(range(len(bins)), key=rates.__getitem__)]


def _half_g(hits: float, misses: float, every_hit: float, every_miss: float) -> float:
    """The reduction in log loss when these hits and misses get a rate of their own."""
    inside, outside = entropy([hits, misses]), entropy([every_hit - hits, every_miss - misses])
    return entropy([every_hit, every_miss]) - inside - outside


def _stands_for(sample: Sample, is_hit: Sequence[bool], side: bool) -> float:
    """For labels that were sampled at different rates and now count as one, by Kish's formula."""
    every = zip(sample.outcome.stands_for, sample.drawn.labels, is_hit, strict=True)
    own = [(scale, scale * label.rows) for scale, label, hit in every if hit == side]
    return sum(scale * rows for scale, rows in own) / (sum(rows for _, rows in own) or 1) or 1.0


def _scaled_number(sample: Sample, searched: Expr, lowest: bool) -> tuple[Expr, float]:
    """The number from 0 to 1, and its dispersion. Values beyond one spread count as the end, so
    that a few of them can't make a segment."""
    engine, rows, w = sample.engine, sample.drawn.relation, q.col("w")
    number = q.clamped(q.product([sample.outcome.scaled(), -1 if lowest else 1]), -1.0, 1.0)
    [(low, high)] = engine.fetch(q.select([q.minimum(number), q.maximum(number)], rows))
    share = exp.Paren(this=q.add([number, q.lit(-low)])) / q.lit(high - low or 1.0)
    weight = q.product([w, q.lit(sample.outcome.efficiency * sample.outcome.unit)])
    shares = q.select([q.named(weight, "w"), q.named(share, "x")], rows, where=searched)
    powers = [q.total(q.fixed(q.product([w, *[q.col("x")] * power]))) for power in (0, 1, 2, 8)]
    [(size, *sums)] = engine.fetch(q.select(powers, shares))
    mean, square, top = (part / size for part in sums)
    if not 0 < top <= mean < 1:
        return share, 1.0
    # `top` is about the share of rows at the top. One of them must not earn more nats than its
    # rarity is worth, which the variance alone allows where the tail is long.
    return share, max((square - mean**2) / (mean - mean**2), math.log(mean) / math.log(top))
