"""Moves cuts from the edge of a bin to the best value nearby, and then to a round number."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import itemgetter

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.learn.axes import BINS
from roughsql.learn.binned import Binned
from roughsql.learn.criteria import Bin, Criterion
from roughsql.learn.round_numbers import cut_between, roundest
from roughsql.learn.splits import Split
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Query
from roughsql.table.decision_table import value

LEEWAY, LEEWAY_SHARE = 1.0, 0.05
"""A rounder cut may give up a nat, which is within chance, but no more than this of the gain."""
MOST_VALUES = 20_000
"""A cut whose two bins may hold more values than this stays where it is. It bounds the fetch."""
BELOW, INSIDE, ABOVE, MISSING = range(4)


def can_refine(split: Split, rows: float) -> bool:
    """`rows` are those of the concept."""
    return split.window is not None and 2 * rows / BINS <= MOST_VALUES


def refine(
    binned: Binned,
    members: Query,
    asked: Mapping[int, tuple[Split, Criterion]],
    sums: Sequence[str],
    by: Sequence[str] = (),
) -> dict[int, Split]:
    """`members` has the training rows of each split's concept: `n`, its key in `asked`, `id`,
    and the columns to group `by` and to sum, which make a bin."""
    splits = {n: split for n, (split, _) in asked.items()}
    found = binned.engine.fetch(_values_near_cuts(binned, members, splits, sums, by))
    for n, rows in groupby(found, itemgetter(0)):
        (split, criterion), spans, bins, missing = asked[n], [], [], []
        for (zone, _), same in groupby(rows, itemgetter(1, 2)):
            own = list(same)
            bin_ = criterion.gather([row[5:] for row in own])
            if zone == MISSING:
                missing.append(bin_)
            else:
                spans.append((min(row[3] for row in own), max(row[4] for row in own)))
                bins.append(bin_)
        splits[n] = _moved(split, spans, bins, missing, criterion, binned.axes[split.column].kind)
    return splits


def _moved(
    split: Split,
    spans: Sequence[tuple[float, float]],
    bins: Sequence[Bin],
    missing: Sequence[Bin],
    criterion: Criterion,
    kind: Kind,
) -> Split:
    """`spans` are the least and the greatest value in each of `bins`."""
    if split.missing_first:
        gains = criterion.gains([*missing, *bins])[len(missing) :]
    else:
        gains = criterion.gains([*bins, *missing])[: len(bins) - 1]
    if not gains or (gain := max(gains)) <= 0:
        return split._replace(window=None)
    first = last = at = gains.index(gain)
    enough = gain - min(LEEWAY, LEEWAY_SHARE * gain)
    while first > 0 and gains[first - 1] >= enough:
        first -= 1
    while last + 1 < len(gains) and gains[last + 1] >= enough:
        last += 1
    cut = cut_between(spans[at][1], spans[at + 1][0], kind)
    if first < last:
        cut = roundest(spans[first][1], spans[last + 1][0], cut, kind)
    return split._replace(cut=cut, gain=gain, window=None)


def _values_near_cuts(
    binned: Binned,
    members: Query,
    splits: Mapping[int, Split],
    sums: Sequence[str],
    by: Sequence[str],
) -> exp.Select:
    """→ (n, zone, value, least value, greatest value, *by, *sums), in order.

    Each value inside a split's window is a group. So is all below it, all above, and the missing.
    """
    lows, highs = zip(*(split.window or (0.0, 0.0) for split in splits.values()), strict=True)
    columns = [split.column for split in splits.values()]
    windows = binned.engine.constants(k=list(splits), c=columns, low=lows, high=highs)
    v, used = q.col("v"), sorted(set(columns))
    valued = q.select(
        [
            *q.cols(["n", *by, *sums, "low", "high"]),
            q.named(q.switch(q.col("c"), [(c, q.double(value(c))) for c in used]), v.name),
        ],
        members,
        binned.values_in(used),
        q.join(windows, "s", q.col("n").eq(q.col("k"))),
    )
    below = q.all_of([v <= q.col("low"), q.col("low") > q.lit(-math.inf)])
    zone = q.case(
        (q.is_null(v), MISSING), (below, BELOW), (v > q.col("high"), ABOVE), default=INSIDE
    )
    zoned = q.select([*q.cols(["n", *by, *sums]), v, q.named(zone, "zone")], valued)
    keys = [q.col("n"), q.col("zone"), q.case((q.col("zone").eq(INSIDE), v))]
    items = [*keys, q.minimum(v), q.maximum(v), *q.cols(by), *map(q.total, q.cols(sums))]
    places = [q.lit(place) for place in (1, 2, 3, *range(6, 6 + len(by)))]
    return q.select(items, zoned, group=places, order=places)
