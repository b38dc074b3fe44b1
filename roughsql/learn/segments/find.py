"""From a sample to its segments: their figures on all rows, together and one after another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from roughsql.learn.census import Count, cells_of, meets, take_census
from roughsql.learn.marginals import Marginals
from roughsql.learn.sample import Sample
from roughsql.learn.segments.covering import Segments, Wanted
from roughsql.sql import syntax as q
from roughsql.table.concepts.counts import Counts
from roughsql.table.concepts.findings import Segment


@dataclass(frozen=True)
class FoundSegments:
    sample: Sample
    wanted: Wanted
    segments: Sequence[Segment]
    new: Sequence[Counts]
    """The rows of each segment that are in none before it."""
    together: Counts
    others: Counts
    everyone: Counts
    held_out_rate: float | None
    """Of all held-out rows."""
    held_out_rows: Sequence[int]
    """All of them, then those in each segment."""
    held_out_intervals: Sequence[tuple[float, float] | None]
    wild: float
    giveaways: Sequence[str]
    """The columns in the segments that alone give the outcome away."""


def find_segments(sample: Sample, wanted: Wanted) -> FoundSegments:
    found, cells = Segments.of(sample, wanted), cells_of(sample.whole)
    tests = [meets(concept, cells) for concept in found.concepts]
    places = range(1, len(tests) + 1)
    first = q.case(*zip(tests, places, strict=True), default=0) if tests else None
    census = take_census(sample, found.concepts, first)
    others, *new = (census.by_key.get(place, Count()) for place in (0, *places))
    names = sorted({test.column for concept in found.concepts for test in concept})
    alone = Marginals.of(sample) if names else None
    return FoundSegments(
        sample,
        wanted,
        found.counted(census),
        [census.counts(sums) for sums in new],
        census.counts(reduce(Count.add, new, Count())),
        census.counts(others),
        census.counts(census.of[()]),
        found.held_out_rate(()),
        [found.held_out_rows(concept) for concept in [(), *found.concepts]],
        list(map(found.held_out_interval, found.concepts)),
        _wild_rows(sample),
        [name for name in names if alone and alone.gives_away(sample.axis(name).column)],
    )


def _wild_rows(sample: Sample) -> float:
    outcome, drawn = sample.outcome, sample.drawn
    if not outcome.numeric:
        return 0
    moved = q.select([q.total(q.col("w"))], drawn.relation, where=outcome.clipped().neq(q.col("y")))
    return outcome.weight(0, drawn.engine.fetch(moved)[0][0] or 0)
