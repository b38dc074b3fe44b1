"""Moves cuts from the edge of a bin to the best value nearby, and then to a round number."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby

from roughsql.constants import BINS, LEEWAY, LEEWAY_SHARE
from roughsql.learn.criteria import Criterion
from roughsql.learn.extents import Members
from roughsql.learn.histogram import ColumnBins
from roughsql.learn.round_numbers import cut_between, roundest
from roughsql.learn.sample import Sample
from roughsql.learn.splits import Split, gains_along
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Query

MOST_VALUES = 20_000
"""A cut whose two bins may hold more values than this stays where it is. It bounds the fetch."""
BELOW, INSIDE, ABOVE, MISSING = range(4)


def can_refine(split: Split, rows: float) -> bool:
    """`rows` are those that are split, or more."""
    return split.window is not None and 2 * rows / BINS <= MOST_VALUES


def refine(
    sample: Sample,
    members: Members,
    asked: Mapping[int, tuple[Split, Criterion]],
    fewest: float = 0.0,
) -> dict[int, Split]:
    """Each split is of the `members` whose `n` is its key. A side keeps `fewest` rows."""
    splits = {n: split for n, (split, _) in asked.items()}
    found = sorted(sample.engine.fetch(_values_near_cuts(sample, members, splits)))
    for n, own in groupby(members.gathered(found, 3), lambda row: row[0][0]):
        keys, sums, sizes = zip(*own, strict=True)
        values = [value for _, zone, value in keys if zone != MISSING]
        bins = ColumnBins(sample.axes[splits[n].column], range(len(sums)), sums, sizes)
        splits[n] = _moved(splits[n], values, bins, asked[n][1], fewest)
    return splits


def _moved(
    split: Split, values: Sequence[float], bins: ColumnBins, criterion: Criterion, fewest: float
) -> Split:
    """`bins` are those of the `values`, and then of any missing ones."""
    kind, turn = bins.axis.kind, split.missing_first * (len(bins.codes) - len(values))
    order = range(-turn, len(bins.codes) - turn)
    gains = gains_along(bins, order, criterion, fewest)[turn:][: len(values) - 1]
    if not gains or (gain := max(gains)) <= 0:
        return split._replace(window=None)
    first = last = at = gains.index(gain)
    enough = gain - min(LEEWAY, LEEWAY_SHARE * gain)
    while first > 0 and gains[first - 1] >= enough:
        first -= 1
    while last + 1 < len(gains) and gains[last + 1] >= enough:
        last += 1
    cut = cut_between(values[at], values[at + 1], kind)
    if first < last:
        cut = roundest(values[first], values[last + 1], cut, kind)
    return split._replace(cut=cut, gain=gain - split.charge, window=None)


def _values_near_cuts(sample: Sample, members: Members, splits: Mapping[int, Split]) -> Query:
    """→ (n, zone, value, *by, *sums, size)

    Each value inside a split's window is a group. So is all below it, with its greatest value; all
    above, with its least; and the missing.
    """
    listed = [(n, split.column, *(split.window or ())) for n, split in splits.items()]
    windows = sample.engine.listed(["n", "j", "low", "high"], listed)
    v, low, carried = q.col("v"), q.col("low"), q.cols(members.carried)
    own = q.all_of([q.same(["id"], "c"), q.col("j", "c").eq(q.col("j", "s"))])
    if special := [code for axis in sample.axes for code in axis.special_codes]:
        own = q.all_of([own, ~q.col("code", "c").isin(*special)])
    zone = q.case(
        (q.is_null(v), MISSING),
        (q.all_of([v <= low, low > q.lit(-math.inf)]), BELOW),
        (v > q.col("high"), ABOVE),
        default=INSIDE,
    )
    zoned = q.select(
        [q.col("n", "t"), q.named(zone, "zone"), v, *carried],
        members.listed(sample),
        q.small(q.join(windows, "s", q.same(["n"], "s"))),
        q.join(sample.cells_of({split.column for split in splits.values()}), "c", own),
    )
    keys, zone = q.cols(["n", "zone"]), q.col("zone")
    inside = q.named(q.case((zone.eq(INSIDE), v)), "inside")
    sums = [q.named(q.total(q.col(name)), name) for name in (*members.sums, "size")]
    extremes = [q.named(q.maximum(v), "greatest_v"), q.named(q.minimum(v), "least_v")]
    grouped = q.grouped([*keys, inside, *q.cols(members.by)], [*extremes, *sums], zoned)
    ends = {
        BELOW: q.over(q.maximum(q.col("greatest_v")), keys),
        INSIDE: q.col("inside"),
        ABOVE: q.over(q.minimum(q.col("least_v")), keys),
    }
    return q.select([*keys, q.switch(zone, ends.items(), q.lit(0.0)), *carried], grouped)
