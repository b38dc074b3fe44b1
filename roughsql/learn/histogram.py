"""The histogram of a group of rows: what they add up to, for each code of each column."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from roughsql.learn.axes import Axis
from roughsql.learn.criteria import Sums
from roughsql.learn.extents import Members
from roughsql.learn.sample import Sample
from roughsql.sql import syntax as q


class ColumnBins(NamedTuple):
    """One column of a histogram: the codes that have rows, in order."""

    axis: Axis
    codes: Sequence[int]
    sums: Sequence[Sums]
    sizes: Sequence[float]
    """In rows."""

    def only(self, codes: Collection[int]) -> "ColumnBins":
        places = [place for place, code in enumerate(self.codes) if code in codes]
        sums, sizes = ([own[place] for place in places] for own in (self.sums, self.sizes))
        return ColumnBins(self.axis, [self.codes[place] for place in places], sums, sizes)

    def without_stray(self, fewest: float) -> "ColumnBins":
        """Missing values that are too few for a side of their own get no say in a split."""
        is_stray = self.codes and self.codes[-1] == self.axis.missing and self.sizes[-1] < fewest
        return self.only(set(self.codes[:-1])) if is_stray else self


@dataclass(frozen=True)
class Histogram:
    codes: list[int] = field(default_factory=list)
    sums: list[Sums] = field(default_factory=list)
    sizes: list[float] = field(default_factory=list)

    def along(self, axis: Axis, with_special: bool = False) -> ColumnBins:
        own = axis.among(self.codes, with_special)
        return ColumnBins(axis, self.codes[own], self.sums[own], self.sizes[own])


def histograms(
    sample: Sample, members: Members, columns: Collection[int]
) -> defaultdict[int, Histogram]:
    """That of each group, in these columns, from one statement:

    SELECT n, code, SUM(…) FROM members JOIN cells USING (id) GROUP BY n, code
    """
    # With two keys, DuckDB may add up each side of the join first, which takes five times as long.
    codes = sample.axes[-1].missing + 1
    keys = [q.add([q.product([q.col("n"), codes]), q.col("code")]), *q.cols(members.by)]
    totals = map(q.total, q.cols([*members.sums, "size"]))
    query = q.grouped(keys, totals, q.table("members"))
    found = sorted(
        sample.engine.fetch(q.with_tables(query, members=members.merged(sample, columns)))
    )
    result = defaultdict[int, Histogram](Histogram)
    for (key,), sums, size in members.gathered(found, 1):
        own = result[key // codes]
        own.codes.append(key % codes)
        own.sums.append(sums)
        own.sizes.append(size)
    return result
