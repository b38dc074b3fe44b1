"""Groups of the sample's rows. Those that concepts describe reach SQL as data.

Each concept has a bit in a word, and each code has the bits of the concepts that it fails. A row
meets those concepts whose bits none of its cells sets. So the statement is as short for a thousand
concepts as for one. This is the QuickScorer algorithm of Lucchese and others.

    failed:  SELECT id, BIT_OR(mask) AS word FROM cells JOIN masks USING (code) GROUP BY id
    marked:  SELECT rows.*, word FROM rows JOIN failed USING (id)
    SELECT marked.*, n FROM marked JOIN asked USING (r) WHERE word & flag = 0
"""

import math
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from sqlglot import exp

from roughsql.learn.axes import Axis
from roughsql.learn.criteria import Sums
from roughsql.learn.sample import ROW_PARTS, Sample
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Row
from roughsql.sql.syntax import Query, Relation
from roughsql.table.concepts.condition import Concept, Condition

BITS = 62
"""Of a word. Every engine has a signed BIGINT."""
Mask = tuple[int, float, int, int]
"""A code, a cut, and the bits that a cell with the code sets: up to the cut, and above it."""


class Members(NamedTuple):
    """The rows of some groups, and what to add up in them."""

    rows: Relation | Query
    """With each row's `id` and `size`, the columns below, and without `concepts` its group `n`."""
    sums: Sequence[str]
    by: Sequence[str] = ()
    """With this, there are sums for each of its values, such as each label."""
    concepts: Sequence[Concept] = ()
    """Group `n` is then the rows that meet the concept at that place."""
    runs: Sequence[int] = ()
    """With these, a concept is tested only on the rows whose `r` is at its place."""

    @property
    def carried(self) -> list[str]:
        return [*self.by, *self.sums, "size"]

    def listed(self, sample: Sample) -> Query:
        """Each row once for each of its groups: `n`, `id` and the `carried` columns."""
        if not self.concepts:
            return q.select(q.cols(["n", "id", *self.carried]), self.rows)
        return self._met(sample, self._marked(), ["id", *self.carried])

    def merged(self, sample: Sample, columns: Collection[int] | None = None) -> Query:
        """As `listed`, but the rows of a run that meet the same concepts are one row, with their
        sums: they are a granule. With `columns`, there is one for each `code` of those."""
        cells = (
            [q.join(sample.cells_of(columns), "c", q.same(["id"], "c"))]
            if columns is not None
            else []
        )
        keys, sums = [*["code"] * len(cells), *self.by], [*self.sums, "size"]
        if not self.concepts:
            return q.select(q.cols(["n", *keys, *sums]), self.rows, *cells)
        asked, masks = self._asked(), defaultdict[int, Counter[int]](Counter)
        for word, own in asked.items():
            for _, run, flag in own:
                masks[run][word] |= flag
        names = [f"word{word}" for word in asked]
        listed = ((run, *(own[word] for word in asked)) for run, own in masks.items())
        own_mask = q.join(sample.engine.listed(["r", *names], listed), "m", q.same(["r"], "m"))
        words = [q.named(q.bit_and(q.col(x, "t"), q.col(x, "m")), x) for x in names]
        items = [*q.cols(["id", "r", *self.carried], "t"), *words]
        granules = q.grouped(
            q.cols(["r", *names, *keys]),
            [q.named(q.total(q.col(name)), name) for name in sums],
            q.select(items, self._marked(), q.small(own_mask)),
            *cells,
        )
        numbered = q.select([q.star(), q.named(q.row_id(), "id")], granules)
        return self._met(sample, numbered, ["id", *keys, *sums])

    def _asked(self) -> dict[int, list[tuple[int, int, int]]]:
        """For each word, its concepts' places, runs and bits."""
        places, asked = _places(self.concepts), defaultdict(list)
        for n, concept in enumerate(self.concepts):
            word, bit = divmod(places[concept], BITS)
            asked[word].append((n, self.runs[n] if self.runs else 0, 1 << bit))
        return asked

    def _marked(self) -> Query:
        run, words = q.col("r") if self.runs else 0, (f"word{word}" for word in self._asked())
        items = [q.col("id", "t"), q.named(run, "r"), *q.cols([*self.carried, *words])]
        return q.select(items, self.rows, q.join(q.table("failed"), "f", q.same(["id"], "f")))

    def _met(self, sample: Sample, marked: Query, carried: Sequence[str]) -> Query:
        met = []
        for word, own in self._asked().items():
            asked = q.join(sample.engine.listed(["n", "r", "flag"], own), "a", q.same(["r"], "a"))
            passes = q.bit_and(q.col(f"word{word}"), q.col("flag")).eq(0)
            met.append(
                q.select(q.cols(["n", *carried]), q.table("marked"), q.small(asked), where=passes)
            )
        failed = _failed(sample, _places(self.concepts))
        return q.with_tables(q.select([q.star()], q.union_all(met)), failed=failed, marked=marked)

    def gathered(self, found: Iterable[Row], keys: int) -> Iterator[tuple[Row, Sums, float]]:
        """(*keys, *by, *sums, size), in order → (keys, sums, size)"""
        if not self.by:
            yield from ((row[:keys], row[keys:-1], row[-1] / ROW_PARTS) for row in found)
            return
        for key, rows in groupby(found, itemgetter(slice(keys))):
            sums, size = [], 0
            for row in rows:
                sums.append(row[keys:-1])
                size += row[-1]
            yield key, sums, size / ROW_PARTS


def _places(concepts: Sequence[Concept]) -> dict[Concept, int]:
    return {concept: place for place, concept in enumerate(dict.fromkeys(concepts))}


def _failed(sample: Sample, places: Mapping[Concept, int]) -> Query:
    """Each row's `id`, and the bits of the concepts that it fails: `word0`, `word1`…"""
    words, every = range(math.ceil(len(places) / BITS)), (1 << BITS) - 1
    masks = [
        (code, cut, *(bits >> BITS * word & every for word in words for bits in both))
        for code, cut, *both in _masks(sample, places)
    ]
    names = [f"{side}{word}" for word in words for side in ("below", "above")]
    is_above, bits = q.col("v") > q.col("cut"), []
    for word in words:
        mask = q.case((is_above, q.col(f"above{word}")), default=q.col(f"below{word}"))
        bits.append(q.named(exp.BitwiseOrAgg(this=mask), f"word{word}"))
    listed = q.join(
        sample.engine.listed(["code", "cut", *names], masks), "m", q.same(["code"], "m")
    )
    return q.grouped([q.col("id")], bits, sample.cells, q.small(listed))


def _masks(sample: Sample, places: Mapping[Concept, int]) -> Iterator[Mask]:
    """Every row has a cell with one of these codes."""
    tests = defaultdict[str, dict[Condition, int]](lambda: defaultdict(int))
    for concept, place in places.items():
        for test in concept:
            tests[test.column][test] |= 1 << place
    for name in tests or [min(sample.axes, key=lambda axis: axis.missing - axis.first).name]:
        axis, own = sample.axis(name), tests.get(name, {})
        yield from (_of_intervals if axis.ordered else _of_categories)(axis, own)
        for code, number in zip(axis.special_codes, axis.special, strict=True):
            yield _whole(code, sum(bits for test, bits in own.items() if not test.takes(number)))
        yield _whole(axis.missing, sum(bits for test, bits in own.items() if not test.missing))


def _of_categories(axis: Axis, tests: dict[Condition, int]) -> Iterator[Mask]:
    masks = [sum(bits for test, bits in tests.items() if not test.negated)] * len(axis.categories)
    for test, bits in tests.items():
        for name in test.values:
            masks[bisect_left(axis.categories, name)] ^= bits
    return (_whole(code, mask) for code, mask in enumerate(masks, axis.first))


def _of_intervals(axis: Axis, tests: dict[Condition, int]) -> Iterator[Mask]:
    """A cut that lies inside a bin gets a mask of its own."""
    masks = [sum(bits for x, bits in tests.items() if not x.interval)] * (len(axis.cuts) + 1)
    for (low, high), bits in ((x.interval, bits) for x, bits in tests.items() if x.interval):
        first, last = bisect_right(axis.cuts, low), bisect_left(axis.cuts, high)
        for place in (*range(first), *range(last + 1, len(masks))):
            masks[place] |= bits
        if low > axis.bounds(axis.first + first, axis.first + first)[0]:
            yield axis.first + first, low, bits, 0
        if high < axis.bounds(axis.first + last, axis.first + last)[1]:
            yield axis.first + last, high, 0, bits
    yield from (_whole(code, mask) for code, mask in enumerate(masks, axis.first))


def _whole(code: int, mask: int) -> Mask:
    return code, 0.0, mask, mask
