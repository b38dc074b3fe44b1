"""Finds segments one by one. After each, its hits are discounted until it looks ordinary.

So the next must stand out against the usual rate by what no segment has told yet: it lies among
other rows, or is a peak inside an earlier one.

The search never sees the last fold. Those rows choose nothing, so their rates are honest.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from roughsql.constants import FEWEST_IN_A_BIN
from roughsql.learn.census import Census, take_census
from roughsql.learn.extents import Members
from roughsql.learn.sample import Sample
from roughsql.learn.segments.beam import Beam
from roughsql.learn.segments.contrast import SUMS, Contrast, Hits
from roughsql.models.metrics.intervals import Z, rate_interval
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Relation
from roughsql.table.concepts.condition import Concept
from roughsql.table.concepts.findings import Segment
from roughsql.table.runs import runs_of

FEWEST_HELD_OUT = 10
"""A rate from fewer rows would mislead more than it tells."""
COUNTLESS = 10_000
"""Against so many times all rows, the G statistic is that against a fixed rate."""


@dataclass(frozen=True)
class Wanted:
    limit: int = 5
    max_conditions: int = 3
    min_rows: int = 0
    lowest: bool = False


@dataclass(frozen=True)
class Segments:
    """As found on the sample. A census then counts their `concepts` on all rows."""

    concepts: Sequence[Concept]
    """Here the conditions go from the most needed to the least."""
    held_out: Census | None
    """Of the rows that the search didn't see."""

    @classmethod
    def of(cls, sample: Sample, wanted: Wanted) -> Self:
        *tested, everything = runs_of(sample.folds)
        run = tested[-1] if tested else everything
        concepts = _cover(sample, run.train, wanted)
        if not (run.test and concepts):
            return cls(concepts, None)
        return cls(
            concepts, take_census(replace(sample, table=sample.folds.part(run.test)), concepts)
        )

    def counted(self, census: Census) -> tuple[Segment, ...]:
        return tuple(self.segment(concept, census) for concept in self.concepts)

    def segment(self, concept: Concept, census: Census) -> Segment:
        label = census.sample.label
        own, everyone = (census.counts(census.of[x]) for x in (concept, ()))
        rate, usual = own.rate(label), everyone.rate(label)
        caught = None if label is None else own.by_label.get(label, 0) / everyone.by_label[label]
        lift = rate / usual if usual > 0 else None
        return Segment(concept, own.rows, rate, lift, caught, self.held_out_rate(concept))

    def held_out_rows(self, concept: Concept) -> int:
        """Rows of the sample. With fractional weights, as many plain rows as tell the same."""
        if self.held_out is None:
            return 0
        drawn = self.held_out.sample.drawn
        return round(self.held_out.of[concept].weight * drawn.weighting_efficiency)

    def held_out_rate(self, concept: Concept) -> float | None:
        if self.held_out is None or self.held_out_rows(concept) < FEWEST_HELD_OUT:
            return None
        sample, sums = self.held_out.sample, self.held_out.of[concept]
        # A rare label was sampled more often, so each label gets its weight in the table.
        rows = {y: sample.outcome.weight(y, weight) for y, weight in sorted(sums.by_label.items())}
        focus = sample.outcome.focus
        if focus is None:
            return self.held_out.counts(sums).mean
        return rows.get(focus, 0.0) / sum(rows.values())

    def held_out_interval(self, concept: Concept) -> tuple[float, float] | None:
        """The 95% interval of `held_out_rate`."""
        if self.held_out is None or (rate := self.held_out_rate(concept)) is None:
            return None
        outcome, sums = self.held_out.sample.outcome, self.held_out.of[concept]
        rows = sums.weight * outcome.efficiency
        if outcome.focus is None:
            reach = Z * sums.moments(outcome.efficiency).error
            return (rate - reach, rate + reach) if math.isfinite(reach) else None
        # The interval of the share in the sample, at the odds of the table.
        others = {y: weight for y, weight in sums.by_label.items() if y != outcome.focus}
        others = others or {y: 1 for y in range(outcome.labels) if y != outcome.focus}
        a_miss = sum(map(outcome.weight, others, others.values())) / sum(others.values())
        tilt = a_miss / outcome.stands_for[outcome.focus]
        low, high = rate_interval(sums.by_label.get(outcome.focus, 0) / sums.weight, rows)
        return low / (low + tilt * (1 - low)), high / (high + tilt * (1 - high))


def _cover(sample: Sample, folds: frozenset[int], wanted: Wanted) -> list[Concept]:
    engine = sample.engine
    target = Hits.of(sample, folds, wanted.lowest)
    rows, found = engine.materialize(target.rows), list[Concept]()
    [whole] = engine.fetch(q.select(map(q.total, q.cols(SUMS)), rows))
    hits, size = (part or 0 for part in whole[:2])
    fewest = _fewest(sample, target, hits, size, wanted.min_rows)
    contrast = Contrast(target, whole, fewest, min(2 * FEWEST_IN_A_BIN * target.unit, hits / 2))
    while 0 < hits < size and len(found) < wanted.limit:
        engine.progress.stage(f"Looking for segment {len(found) + 1}")
        if found:
            rows = _discounted(sample, rows, found[-1], hits / (size - hits))
            contrast = replace(contrast, whole=tuple(COUNTLESS * part for part in whole))
        concept = Beam(sample, rows, contrast, wanted.max_conditions).best(look_ahead=not found)
        if not concept or set(concept) in map(set, found):
            break
        found.append(concept)
    engine.drop(rows)
    return found


def _discounted(sample: Sample, rows: Relation, segment: Concept, odds: float) -> Relation:
    """The rows, with just so little weight on the segment's hits that it has the usual `odds`."""
    engine, (hits, size, squares) = sample.engine, q.cols(SUMS)
    marked = q.select(
        [*q.cols(["id", "size", *SUMS], "t"), q.col("n")],
        rows,
        q.join(
            Members(rows, (), concepts=[segment]).listed(sample),
            "e",
            q.same(["id"], "e"),
            left=True,
        ),
    )
    inside = q.not_null(q.col("n"))
    [(hit, every)] = engine.fetch(q.select([q.total(hits), q.total(size)], marked, where=inside))
    kept = q.case((inside, q.fixed(hits * q.lit(odds * (every - hit) / hit))), default=hits)
    left = q.add([size - hits, kept])
    sums = [kept, left, q.fixed(q.product([q.double(squares) / size, left]))]
    items = [*q.cols(["id", "size"]), *map(q.named, sums, SUMS)]
    return engine.replace(rows, q.select(items, marked, where=left > 0))


def _fewest(sample: Sample, target: Hits, hits: int, size: int, min_rows: int) -> float:
    """The searched part of `min_rows`, and three standard errors more, so that all rows have it."""
    searched = target.table_rows(hits, size) / (sample.table.rows * sample.table.scale)
    a_row = max(target.a_hit, target.a_miss) * target.unit
    error = math.sqrt(min_rows * searched * max(a_row - searched, 0.0))
    return min(min_rows, min_rows * searched + 3 * error)
