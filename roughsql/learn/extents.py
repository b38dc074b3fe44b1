"""The rows of the sample that meet some concepts. The concepts reach SQL as data.

Each concept has a bit in a word, and each code has the bits of the concepts that it fails. A row
meets those concepts whose bits none of its cells sets. So the statement is as short for a thousand
concepts as for one. This is the QuickScorer algorithm of Lucchese and others.

    failed:  SELECT id, BIT_OR(mask) AS word FROM cells JOIN masks USING (code) GROUP BY id
    marked:  SELECT rows.*, word FROM rows JOIN failed USING (id)
    SELECT marked.*, n FROM marked JOIN asked USING (r) WHERE word & flag = 0
"""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sqlglot import exp

from roughsql.learn.axes import Axis
from roughsql.learn.sample import Sample
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Query, Relation
from roughsql.table.concepts.condition import Concept, Condition

BITS = 62
"""Of a word. Every engine has a signed BIGINT."""
Mask = tuple[int, float, int, int]
"""A code, a cut, and the bits that a cell with the code sets: up to the cut, and above it."""


def within(
    sample: Sample,
    rows: Relation | Query,
    carried: Sequence[str],
    concepts: Sequence[Concept],
    runs: Sequence[int] | None = None,
    *,
    merged: bool = False,
) -> Query:
    """Each of the `rows` once for each concept that it meets: its `id`, its `carried` columns, and
    the concept's place as `n`. With `runs`, a concept is tested only on the rows with its `r`.

    With `merged`, the rows of a run that meet the same concepts are one row, which carries their
    sums: they are a granule.
    """
    places = {concept: place for place, concept in enumerate(dict.fromkeys(concepts))}
    asked = defaultdict[int, list[tuple[int, int, int]]](list)
    for n, (concept, run) in enumerate(zip(concepts, runs or [0] * len(concepts), strict=True)):
        word, bit = divmod(places[concept], BITS)
        asked[word].append((n, run, 1 << bit))
    items = [q.col("id", "t"), q.named(q.col("r") if runs else 0, "r"), *q.cols(carried)]
    words = q.cols(f"word{word}" for word in asked)
    marked = q.select([*items, *words], rows, q.join(q.table("failed"), "f", q.same(["id"], "f")))
    met = [
        q.select(
            [*q.cols(["id", *carried], "t"), q.col("n")],
            q.table("marked"),
            q.small(q.join(sample.engine.listed(["n", "r", "flag"], own), "a", q.same(["r"], "a"))),
            where=q.bit_and(q.col(f"word{word}"), q.col("flag")).eq(0),
        )
        for word, own in asked.items()
    ]
    steps = {"failed": _failed(sample, places)}
    steps["marked"] = _granules(sample, marked, carried, asked) if merged else marked
    return q.with_tables(q.select([q.star()], q.union_all(met)), **steps)


def _granules(
    sample: Sample,
    marked: Query,
    sums: Sequence[str],
    asked: Mapping[int, Sequence[tuple[int, int, int]]],
) -> Query:
    """A run's rows are told apart only by the bits of its own concepts."""
    masks = defaultdict[int, list[int]](lambda: [0] * len(asked))
    for word, own in asked.items():
        for _, run, flag in own:
            masks[run][word] |= flag
    names = [f"word{word}" for word in asked]
    listed = sample.engine.listed(["r", *names], ((run, *own) for run, own in masks.items()))
    keys = [q.named(q.bit_and(q.col(name, "t"), q.col(name, "m")), name) for name in names]
    totals = [q.named(q.total(q.col(name)), name) for name in sums]
    own_mask = q.small(q.join(listed, "m", q.same(["r"], "m")))
    granules = q.grouped([q.col("r", "t"), *keys], totals, marked, own_mask)
    return q.select([q.star(), q.named(q.row_id(), "id")], granules)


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
