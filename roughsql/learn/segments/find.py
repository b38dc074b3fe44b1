"""From a study to its segments: their figures on all rows, together and one after another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from roughsql.learn.census import Sums, cells_of, take_census
from roughsql.learn.marginals import Marginals
from roughsql.learn.segments.covering import Segments, Wanted
from roughsql.learn.study import Study
from roughsql.sql import syntax as q
from roughsql.table.concepts.counts import Counts
from roughsql.table.concepts.findings import Segment


@dataclass(frozen=True)
class Found:
    study: Study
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


def find_segments(study: Study, wanted: Wanted) -> Found:
    found, cells = Segments.of(study, wanted), cells_of(study.whole)
    tests = [q.all_of(x.test(cells[x.column]) for x in concept) for concept in found.concepts]
    places = range(1, len(tests) + 1)
    first = q.case(*zip(tests, places, strict=True), default=0) if tests else None
    census = take_census(study, found.concepts, first)
    others, *new = (census.by_key.get(place, Sums()) for place in (0, *places))
    names = sorted({test.column for concept in found.concepts for test in concept})
    alone = Marginals.of(study.binned) if names else None
    return Found(
        study,
        wanted,
        found.counted(census),
        [census.counts(sums) for sums in new],
        census.counts(reduce(Sums.add, new, Sums())),
        census.counts(others),
        census.counts(census.of[()]),
        found.held_out_rate(()),
        [found.held_out_rows(concept) for concept in [(), *found.concepts]],
        list(map(found.held_out_interval, found.concepts)),
        _wild_rows(study),
        [name for name in names if alone and alone.gives_away(study.binned.column(name))],
    )


def _wild_rows(study: Study) -> float:
    outcome, sample = study.outcome, study.folds.table
    if not outcome.numeric:
        return 0
    moved = q.select(
        [q.total(q.col("w"))], sample.relation, where=outcome.clipped().neq(q.col("y"))
    )
    return outcome.weight(0, sample.engine.fetch(moved)[0][0] or 0)
