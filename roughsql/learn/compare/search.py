"""Parts the sample's rows into a few segments that moved differently.

set aside the columns that stand for the period
give the values that only one period has a segment of their own
grow a tree on the other rows: of all splits that are beyond chance, the largest first
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from statistics import NormalDist
from typing import NamedTuple

from sqlglot import exp

from roughsql import constants as c
from roughsql.learn.axes import Axis
from roughsql.learn.census import cells_of, meets
from roughsql.learn.compare.question import PERIOD
from roughsql.learn.compare.shifts import Leaf, Pair, Shift
from roughsql.learn.compare.sums import Sums, added, clustered, independent, influences
from roughsql.learn.extents import Members
from roughsql.learn.histogram import histograms
from roughsql.learn.marginals import Marginals
from roughsql.learn.sample import Sample
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.concepts.condition import Concept, Condition, narrowed
from roughsql.table.concepts.periods import DATED
from roughsql.table.decision_table import GROUP, RECORDS, value

Counted = dict[int, Pair]
"""Of one column: the sums for each code that has rows, in order."""


class Side(NamedTuple):
    """Some codes of a column: categories, an interval, or the missing value."""

    axis: Axis
    codes: Sequence[int]

    def conditions(self) -> list[Condition]:
        """Its own, then the one or two that take all other values, seen or not."""
        axis, has_missing = self.axis, self.axis.missing in self.codes
        if not axis.ordered:
            names = [axis.categories[x - axis.first] for x in self.codes if x != axis.missing]
            own = Condition.among(axis.name, names, has_missing)
            return [own, Condition.other_than(axis.name, names, not has_missing)]
        if has_missing:
            return [Condition.is_missing(axis.name, axis.kind), axis.between(-math.inf, math.inf)]
        low, high = axis.bounds(self.codes[0], self.codes[-1])
        others = [ends for ends in ((-math.inf, low), (high, math.inf)) if ends[0] < ends[1]]
        return [axis.between(low, high), *(axis.between(*ends, True) for ends in others)]


class CandidateSplit(NamedTuple):
    shift: Shift
    side: Side
    sums: Pair
    tries: float
    """The splits that it is the best of."""

    @property
    def bar(self) -> float:
        """The standard errors that are beyond chance, for mix or for rate, up or down."""
        return -NormalDist().inv_cdf(c.FALSE_SPLITS / 4 / self.tries)

    @property
    def is_clear(self) -> bool:
        return min(self.shift.z) >= self.bar

    @property
    def margin(self) -> float:
        """About how many nats it is above the bar."""
        return self.shift.z[0] ** 2 / 2 - math.log(self.tries)


@dataclass
class Partition:
    apart: list[list[Condition]] = field(default_factory=list)
    """Values that only one period has, as `Side.conditions`. The first to fit takes a row."""
    leaves: list[Concept] = field(default_factory=lambda: [()])
    """These part all other rows."""
    rates_differ: bool = False
    """Whether some split was made for a shift in rate."""
    set_aside: list[str] = field(default_factory=list)

    @property
    def concepts(self) -> list[Concept]:
        return [*((own,) for own, *_ in self.apart), *self.leaves]


@dataclass
class Search:
    sample: Sample
    total: bool
    found: Partition = field(default_factory=Partition)
    proven: set[int] = field(default_factory=set)
    """The columns that have shown a shift. In another leaf, they needn't beat all others again."""

    def __post_init__(self) -> None:
        self.axes = [axis for axis in self.sample.axes if axis.name != PERIOD]
        self.weights = 1.0, 1.0

    def partition(self, limit: int) -> Partition:
        self.sample.engine.progress.stage("Looking for what moved")
        found, root = self.found, self._take_apart(limit // 2)
        if not root:
            return found
        before, after = _sum(root[self.axes[0].column])
        self.weights = before.w, after.w
        splits = {found.leaves[0]: self._splits((), root)}
        while len(found.concepts) < limit and any(splits.values()):
            every = ((leaf, x) for leaf, own in splits.items() for x in own)
            leaf, (_, side, *_) = max(every, key=lambda pair: pair[1].shift.size)
            found.rates_differ |= any(
                x.shift.is_rate for x in splits.pop(leaf) if x.side.axis is side.axis
            )
            sides = [narrowed(leaf, test) for test in side.conditions()]
            splits |= zip(sides, map(self._splits, sides, self._count(sides)), strict=True)
            found.leaves = list(splits)
        found.rates_differ |= any(x.shift.is_rate for own in splits.values() for x in own)
        return found

    def giveaways(self) -> list[str]:
        """The columns of the leaves that alone nearly decide the metric."""
        names = sorted({test.column for leaf in self.found.leaves for test in leaf})
        if not names or self.sample.drawn.decision == PERIOD:
            return []
        alone = Marginals.of(self.sample)
        return [name for name in names if alone.gives_away(self.sample.axis(name).column)]

    def _take_apart(self, most: int) -> dict[int, Counted]:
        """Returns the histogram of the rows that are left, unless they are too few to search."""
        alike, found = self._rows_of_a_unit() / self.sample.drawn.design_effect, self.found
        while self.axes:
            [root] = self._count([()])
            whole = _sum(root[self.axes[0].column])
            if min(x.rows for x in whole) < c.ENOUGH_FOR_A_RATE:
                break
            if not found.apart:
                gone = [x for x in self.axes if _stands_for_the_period(x, root[x.column], whole)]
                found.set_aside = [axis.name for axis in gone]
                self.axes = [axis for axis in self.axes if axis not in gone]
            lone = [
                # Quantiles miss the true edge by up to a bin, so a month goes before a week.
                (share - bool(axis.cuts and not axis.values) / c.BINS, side)
                for axis in self.axes
                for share, side in self._lone(axis, root[axis.column], whole, alike)
                if c.OWN_LINE <= share < c.STANDS_FOR_THE_PERIOD
            ]
            if not lone or len(found.apart) == most:
                return root if self.axes else {}
            found.apart.append(max(lone, key=lambda pair: pair[0])[1].conditions())
        return {}

    def _lone(
        self, axis: Axis, counted: Counted, whole: Pair, alike: float
    ) -> Iterator[tuple[float, Side]]:
        """The values that a period lacks, and not by chance, with their share of the other."""
        for t in (0, 1):
            lone = [code for code, pair in counted.items() if not pair[1 - t].w]
            runs = [[code] for code in lone]
            if axis.ordered:
                alongside = groupby(counted, lambda x: (x in lone, x == axis.missing))  # noqa: B023
                runs = [list(codes) for (is_lone, _), codes in alongside if is_lone]
            surprise = math.log1p(whole[1 - t].w / whole[t].w) / max(alike, 1)
            needed = math.log(2 * len(self.axes) * len(counted) / c.FALSE_SPLITS) + c.SIGNAL
            runs = [x for x in runs if _sum(counted, x)[t].rows * surprise >= needed]
            for codes in runs if axis.ordered or not runs else [[code for (code,) in runs]]:
                yield _sum(counted, codes)[t].w / whole[t].w, Side(axis, codes)

    def _splits(self, concept: Concept, histogram: dict[int, Counted]) -> list[CandidateSplit]:
        """Each column's surest shift in mix, and in rate, where those are beyond chance."""
        whole, outcome = _sum(histogram[self.axes[0].column]), self.sample.outcome
        if min(x.rows for x in whole) < c.ENOUGH_FOR_A_RATE:
            return []
        zero = -outcome.center / outcome.spread if outcome.numeric else None
        leaf = Leaf(whole, self.weights, zero, self.total)
        best = self._candidates(leaf, concept, histogram)
        passed = [x for x in best if x.is_clear and self._holds_for_units(concept, whole, x)]
        passed = passed or self._looking_ahead(leaf, concept, best)
        self.proven |= {x.side.axis.column for x in passed}
        return passed

    def _candidates(
        self, leaf: Leaf, concept: Concept, histogram: dict[int, Counted], before: float = 1.0
    ) -> list[CandidateSplit]:
        """`concept` is the leaf's, or that of a part of it, which was one of so many `before`."""
        used, best = self.sample.columns_of(concept), []
        for axis in self.axes:
            if len(used | {axis.column}) > c.CONDITIONS_OF_A_CHANGE:
                continue
            columns = 1 if axis.column in self.proven else len(self.axes)
            sides = list(_sides(axis, histogram[axis.column]))
            if before > 1:  # Against the rest of the leaf, the second side is another test.
                part = _sum(histogram[axis.column])
                sides += [(x, (part[0].less(a), part[1].less(b)), n) for x, (a, b), n in sides]
            own = [
                CandidateSplit(shift, side, sums, before * columns * tries)
                for side, sums, tries in sides
                for shift in leaf.shifts(sums)
            ]
            for is_rate in (False, True):
                kind = (x for x in own if x.shift.is_rate == is_rate)
                best += sorted(kind, key=lambda x: (x.is_clear, x.margin))[-1:]
        return best

    def _looking_ahead(
        self, leaf: Leaf, concept: Concept, failed: Sequence[CandidateSplit]
    ) -> list[CandidateSplit]:
        """A shift in rate where two conditions meet is diluted under either. So the nearest miss is
        taken after all, if a part of one of its sides stands out from the rest of the leaf."""
        rates = [x for x in failed if x.shift.is_rate]
        if not rates or self.sample.drawn.group:  # Only whole splits are tested by customer.
            return []
        first = max(rates, key=lambda x: x.margin)
        sides = [narrowed(concept, test) for test in first.side.conditions()]
        parts = [
            x
            for side, histogram in zip(sides, self._count(sides), strict=True)
            for x in self._candidates(leaf, side, histogram, len(sides) * first.tries)
            if x.shift.is_rate and x.is_clear
        ]
        if not parts:
            return []
        self.proven.add(max(parts, key=lambda x: x.margin).side.axis.column)
        return [first]

    def _holds_for_units(self, concept: Concept, whole: Pair, split: CandidateSplit) -> bool:
        """The sums allow for how alike a customer's outcomes are. A column that is the customer's
        own makes their rows more alike still, so a split that passes is tested by customer too."""
        drawn = self.sample.drawn
        if not drawn.group:
            return True
        cells = [*split.sums, *map(Sums.less, whole, split.sums)]
        every, outcome = influences(split.shift.figures, cells), self.sample.outcome
        # The sums have divided both w and w² by the design effect.
        factor = q.switch(q.col("label"), enumerate(map(q.lit, self._factors())))
        w = q.product([q.col("w"), q.lit(outcome.efficiency), factor])
        ww = q.product([w, q.col("each_w"), factor, q.lit(1 / drawn.design_effect)])
        items = [q.named(q.col("n") * 2 + q.col("period"), "cell"), q.named(q.col("x"), "y")]
        sides = [narrowed(concept, test) for test in split.side.conditions()]
        items += [q.named(w, "w"), q.named(ww, "ww"), q.col(GROUP)]
        variances, _ = clustered(
            drawn.engine, q.select(items, self._rows(sides)), [q.col(GROUP)], every
        )
        return all(
            z * z * independent(influence, cells) >= split.bar**2 * variance
            for z, influence, variance in zip(split.shift.z, every, variances, strict=True)
        )

    def _count(self, concepts: Sequence[Concept]) -> list[dict[int, Counted]]:
        """The histogram of each of some concepts, which share no row."""
        outcome, (each, x) = self.sample.outcome, q.cols(["each_w", "x"])
        terms = [[], [x], [each], [each, x], [each, x, x]]
        sums = {f"sum{k}": outcome.summed(q.product(own)) for k, own in enumerate(terms)}
        items = [
            *q.cols(["n", "id", "period", "label", "size"]),
            *map(q.named, sums.values(), sums),
        ]
        members = Members(q.select(items, self._rows(concepts)), list(sums), ["period", "label"])
        found = histograms(self.sample, members, [axis.column for axis in self.axes])
        scales = [[f / outcome.unit] * 2 + [f * f / outcome.unit] * 3 for f in self._factors()]

        def pair(lines: Sequence[Sequence[int]]) -> Pair:
            both = [[0.0] * 5, [0.0] * 5]
            for t, label, *own in lines:
                both[t] = [a + b * f for a, b, f in zip(both[t], own, scales[label], strict=True)]
            return Sums(*both[0]), Sums(*both[1])

        return [
            {x.axis.column: dict(zip(x.codes, map(pair, x.sums), strict=True)) for x in columns}
            for columns in (map(found[n].along, self.axes) for n in range(len(concepts)))
        ]

    def _rows(self, concepts: Sequence[Concept]) -> Query:
        """Those of concept `n`, with their `period`, `label` and metric `x`. A line may stand for
        several equal rows, and `each_w` is the weight of one."""
        drawn, outcome, y = self.sample.drawn, self.sample.outcome, q.col("y")
        cells, apart = cells_of(drawn), self.found.concepts[: len(self.found.apart)]
        places = enumerate([*apart, *concepts], -len(apart))
        n = q.case(*((meets(concept, cells), place) for place, concept in places))
        period: Expr = y
        if drawn.decision == PERIOD:
            x = q.lit(1.0)
        else:
            period = q.bigint(value(self.sample.axis(PERIOD).column))
            x = outcome.scaled() if outcome.numeric else q.case((y.eq(outcome.focus), 1), default=0)
        each = q.double(q.col("w")) / q.col(RECORDS) if drawn.fractional else q.lit(1.0)
        named = {"n": n, "period": period, "label": q.lit(0) if outcome.numeric else y}
        named |= {"x": q.double(x), "each_w": each * q.lit(drawn.weighting_efficiency)}
        items = [*map(q.named, named.values(), named), self.sample.size()]
        rows = q.select([*items, *q.cols(["id", "w", *drawn.carried])], drawn.relation)
        return q.select([q.star()], rows, where=q.col("n") >= 0)

    def _factors(self) -> list[float]:
        """The weight of each label's rows, since a rare label is drawn more often."""
        stands_for = self.sample.outcome.stands_for
        return [x / max(stands_for) for x in stands_for]

    def _rows_of_a_unit(self) -> float:
        """The rows that the average row shares a customer with, itself included."""
        drawn, n = self.sample.drawn, q.double(q.col("n"))
        if not drawn.group:
            return 1.0
        rows = q.named(q.total(q.col(RECORDS if drawn.fractional else "w")), "n")
        units = q.grouped([q.col(GROUP)], [rows], drawn.relation, where=q.not_null(q.col(GROUP)))
        [(size,)] = drawn.engine.fetch(q.select([exp.Sum(this=n * n) / exp.Sum(this=n)], units))
        return float(size or 1)


def _stands_for_the_period(axis: Axis, counted: Counted, whole: Pair) -> bool:
    """Dates move with time in any case, so of a date half as much is enough."""
    lone = sum(x[t].w / whole[t].w for x in counted.values() for t in (0, 1) if not x[1 - t].w)
    return lone * (1 + (axis.kind in DATED)) >= c.STANDS_FOR_THE_PERIOD


def _sides(axis: Axis, counted: Counted) -> Iterator[tuple[Side, Pair, float]]:
    """The first side of each split to try, and of how many such splits it is one."""

    def running(codes: Sequence[int]) -> Iterator[Pair]:
        pairs = (counted[code] for code in codes)
        return accumulate(pairs, lambda a, b: (added([a[0], b[0]]), added([a[1], b[1]])))

    if axis.ordered:
        codes = [code for code in counted if code != axis.missing]
        for code, sums in zip(codes[:-1], running(codes), strict=False):
            yield Side(axis, [axis.first, code]), sums, len(counted) - 1
        if codes and axis.missing in counted:
            yield Side(axis, [axis.missing]), counted[axis.missing], len(counted) - 1
        return
    common = [x for x, pair in counted.items() if max(y.rows for y in pair) >= c.ENOUGH_FOR_A_RATE]
    for code in common[:1] if len(counted) == 2 else common:
        yield Side(axis, [code]), counted[code], 1 if len(counted) == 2 else len(common)
    most = min(c.MOST_GROUPS, len(counted) // 2) if len(axis.categories) <= c.MOST_LISTED else 0
    by_rate = {x: counted[x][1].mean - counted[x][0].mean for x in common}
    by_share = {x: counted[x][1].w / (counted[x][0].w + counted[x][1].w) for x in common}
    for change in (by_rate, by_share):
        order = sorted(common, key=change.__getitem__)
        for end in (order[:most], order[::-1][:most]):
            for size, sums in list(enumerate(running(end), 1))[1:]:
                # All sets together get a quarter of the chance that single categories do.
                yield Side(axis, end[:size]), sums, 2 ** (size + 1) * math.comb(len(common), size)


def _sum(counted: Counted, codes: Sequence[int] | None = None) -> Pair:
    pairs = [counted[code] for code in (counted if codes is None else codes) if code in counted]
    return added(x for x, _ in pairs), added(x for _, x in pairs)
