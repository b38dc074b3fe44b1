"""Counts the segments on all rows, and shares the change among them.

With shares w and means m before (0) and after (1), and C halfway between the two overall means:

    mix  = (w1 - w0) * ((m0 + m1) / 2 - C)
    rate = (w0 + w1) / 2 * (m1 - m0)

Over disjoint segments these add up to the change (Kitagawa, 1955). For a total, w is the rows and C
is 0. Values that only one period has get the change less the change without them, all as mix.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from roughsql.constants import CLEAR_CHANGE, ENOUGH_FOR_A_RATE, FEWEST_ROWS
from roughsql.io.sources.fields import Kind
from roughsql.learn.census import DIGITS, meets
from roughsql.learn.compare.question import PERIOD
from roughsql.learn.compare.search import Partition
from roughsql.learn.compare.sums import Sums, added, clustered, independent, influences
from roughsql.learn.sample import Sample
from roughsql.models.metrics.intervals import Z
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Concept, Condition
from roughsql.table.concepts.findings import Evidence
from roughsql.table.labels import is_finite
from roughsql.table.profile import cell


class Subtotal(NamedTuple):
    """Some rows of one period."""

    rows: float
    share: float
    mean: float | None
    total: float


class Estimate(NamedTuple):
    value: float
    error: float

    def exceeds(self, errors: float) -> bool:
        return abs(self.value) > errors * self.error


class WaterfallLine(NamedTuple):
    conditions: Concept
    outside: Sequence[Sequence[Condition]]
    """Its rows also meet one condition of each of these, which keeps them out of earlier lines."""
    is_apart: bool
    """Whether it holds values that only one period has."""
    levels: Sequence[Subtotal]
    contribution: Estimate
    rate: float


@dataclass(frozen=True)
class Change:
    levels: Sequence[Subtotal]
    change: Estimate
    mix: Estimate
    """Like for like: without the values that only one period has."""
    rate: Estimate
    lines: Sequence[WaterfallLine]
    """Empty if nothing parts the rows."""
    rates_differ: bool
    is_few: bool
    """Whether there are too few independent rows to trust an error."""

    @property
    def evidence(self) -> Evidence:
        if self.lines or (self.change.exceeds(CLEAR_CHANGE) and not self.is_few):
            return Evidence.CLEAR
        return Evidence.WEAK if self.change.exceeds(Z) else Evidence.NONE


def count_change(sample: Sample, partition: Partition, total: bool) -> Change:
    """One scan, and one more if rows belong together."""
    table, concepts, apart = sample.table, partition.concepts, len(partition.apart)
    table.engine.progress.stage("Counting on all rows")
    names = sorted({test.column for concept in concepts for test in concept})
    rows, unit = _all_rows(sample, concepts, names)
    w, ww, y = q.cols(["w", "ww", "y"])
    sums = [exp.Sum(this=q.product(x)) for x in ([w], [w, y], [ww], [ww, y], [ww, y, y])]
    gaps = [q.count() - q.count(q.col(f"v{k}")) for k in range(len(names))]
    cells, missing = [Sums()] * (2 * len(concepts)), set()
    for place, *own in table.engine.fetch(q.grouped([q.col("cell")], [*sums, *gaps], rows)):
        cells[place] = Sums(*map(float, own[:5]))
        missing |= {(place // 2, name) for name, n in zip(names, own[5:], strict=True) if n}

    center = sample.outcome.center
    # A nearly empty segment has no mean to speak of, so all of its contribution is mix.
    has_rate = [
        k >= apart and min(x.rows for x in cells[2 * k : 2 * k + 2]) >= ENOUGH_FOR_A_RATE
        for k in range(len(concepts))
    ]
    shares = _Shares(apart, has_rate if concepts[1:] else [True], center if total else None)
    every = influences(shares.figures, cells)
    variances = [independent(influence, cells) for influence in every]
    fewest = min(added(cells[t::2]).rows for t in (0, 1))
    if unit:
        by_unit, units = clustered(table.engine, rows, unit, every)
        variances = by_unit if units >= FEWEST_ROWS else list(map(max, by_unit, variances))
        fewest = min(fewest, units)
    else:
        copies = table.weighting_efficiency / sample.efficiency_of(table)
        variances, fewest = [x * copies for x in variances], fewest / copies
    change, mix, rate, *parts = (
        Estimate(_rounded(x), _rounded(math.sqrt(variance), 5))
        for x, variance in zip(shares.figures(cells), variances, strict=True)
    )

    def level(own: Sums, among: Sequence[Sums]) -> Subtotal:
        mean = _rounded(center + own.mean) if own.w else None
        share = _rounded(own.w / added(among).w)
        weight = _rounded(own.w)
        return Subtotal(
            int(weight) if weight.is_integer() else weight,
            share,
            mean,
            _rounded(own.wy + center * own.w),
        )

    def line(k: int) -> WaterfallLine:
        """A condition speaks of missing values only where there are some."""

        def exact(tests: Sequence[Condition]) -> Concept:
            return tuple(x if (k, x.column) in missing else _present(x) for x in tests)

        first = 0 if k < apart else 2 * apart
        levels = [level(cells[2 * k + t], cells[first + t :: 2]) for t in (0, 1)]
        outside = [exact(others) for _, *others in partition.apart[:k]]
        own_rate = _rounded(shares.rates(cells)[k])
        return WaterfallLine(exact(concepts[k]), outside, k < apart, levels, parts[k], own_rate)

    return Change(
        [level(added(cells[t::2]), cells[t::2]) for t in (0, 1)],
        change,
        mix,
        rate,
        [line(k) for k in range(len(concepts))] if concepts[1:] else [],
        partition.rates_differ,
        fewest < FEWEST_ROWS,
    )


@dataclass(frozen=True)
class _Shares:
    """How the change is shared, as functions of the cells, so that `influences` can take them."""

    apart: int
    has_rate: Sequence[bool]
    center: float | None
    """For a total: what was taken off each row's metric."""

    def figures(self, cells: Sequence[Sums]) -> list[float]:
        """The change; mix and rate, like for like; and each segment's contribution."""
        without = [self._change(cells[2 * k :]) for k in range(self.apart + 1)]
        parts = [without[k] - without[k + 1] for k in range(self.apart)]
        sizes, level = self._scale(cells)
        for before, after in zip(*(cells[2 * self.apart + t :: 2] for t in (0, 1)), strict=True):
            parts.append(
                (after.wy - level * after.w) / sizes[1] - (before.wy - level * before.w) / sizes[0]
            )
        rate = sum(self.rates(cells))
        return [without[0], without[-1] - rate, rate, *parts]

    def rates(self, cells: Sequence[Sums]) -> list[float]:
        sizes, _ = self._scale(cells)
        return [
            has_rate * (before.w / sizes[0] + after.w / sizes[1]) / 2 * (after.mean - before.mean)
            for has_rate, before, after in zip(self.has_rate, cells[::2], cells[1::2], strict=True)
        ]

    def _scale(self, cells: Sequence[Sums]) -> tuple[Sequence[float], float]:
        """What turns each period's weights into w, and C."""
        if self.center is not None:
            return (1.0, 1.0), -self.center
        before, after = (added(cells[2 * self.apart + t :: 2]) for t in (0, 1))
        return (before.w, after.w), (before.mean + after.mean) / 2

    def _change(self, cells: Sequence[Sums]) -> float:
        before, after = added(cells[::2]), added(cells[1::2])
        if self.center is None:
            return after.mean - before.mean
        return after.wy - before.wy + self.center * (after.w - before.w)


def _all_rows(
    sample: Sample, concepts: Sequence[Concept], names: Sequence[str]
) -> tuple[Query, list[Expr]]:
    """Each row's `cell`, `w`, `ww`, `y` and the columns in `names`; and the columns of its unit.

    They are read from the source, since a decision table rounds weights and knows no cases.
    """
    table, drawn, source = sample.table, sample.drawn, sample.table.source
    items = {f"v{k}": cell(source.field(x), sample.axis(x).kind) for k, x in enumerate(names)}
    keys = map(source.field, drawn.shared or ([drawn.group.name] if drawn.group else []))
    unit = {f"unit{k}": cell(x, x.kind or Kind.NOMINAL) for k, x in enumerate(keys)}
    w = source.field(table.weight).read(Kind.NUMBER) if table.weight else q.lit(1.0)
    metric = source.field(table.decision).read(table.decision_kind)
    items |= {**unit, "w": w, "y": metric, "period": q.col(PERIOD)}
    read = q.select(map(q.named, items.values(), items), source.relation)

    y: Expr = q.col("y")
    if sample.outcome.focus is None:
        measured, y = is_finite(y), sample.outcome.real()
    else:
        hit = y.eq(q.lit(table.labels[sample.outcome.focus].value))
        measured = q.not_null(y)
        y = q.lit(1.0) if table.decision == PERIOD else q.double(q.case((hit, 1), default=0))
    cells = {name: Cell(q.col(f"v{k}")) for k, name in enumerate(names)}
    place = q.case(*((meets(concept, cells), 2 * k) for k, concept in enumerate(concepts)))
    ww = q.product(q.cols(["w"] * (1 + table.fractional)))
    named = [q.named(q.add([place, q.col("period")]), "cell"), q.named(ww, "ww"), q.named(y, "x")]
    kept = q.cols(name for name in items if name not in ("y", "period"))
    placed = q.select([*named, *kept], read, where=measured)
    # In ClickHouse, an alias would hide the column that it is made from.
    rows = q.select([*q.cols(["cell", "ww"]), q.named(q.col("x"), "y"), *kept], placed)
    return rows, q.cols(unit)


def _present(test: Condition) -> Condition:
    if test.interval:
        return test.present()
    return Condition.other_than(test.column, test.values) if test.negated else test


def _rounded(number: float, digits: int = DIGITS + 1) -> float:
    """The last digits of a sum of doubles depend on the order of the rows."""
    return float(f"{number:.{digits}g}") + 0.0
