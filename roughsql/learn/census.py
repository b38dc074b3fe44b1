"""Counts, in one scan of all rows, what learners have found on a sample."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlglot import exp

from roughsql.learn.means import Moments
from roughsql.learn.outcome import Outcome
from roughsql.learn.sample import Sample
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Concept
from roughsql.table.concepts.counts import Counts
from roughsql.table.decision_table import DecisionTable, value
from roughsql.table.scans import batches

SUMS_A_STATEMENT = 1200
"""PostgreSQL allows 1,664 columns in a result."""
DIGITS = 10
"""The last digits of a sum of doubles depend on the order of the rows, so only these are kept."""


@dataclass
class Count:
    """What some rows add up to. Weights are in units of `w`, and numbers less the median."""

    by_label: dict[int, int] = field(default_factory=lambda: defaultdict(int))
    """A number's rows are those of label 0."""
    numbers: float = 0.0
    squares: float = 0.0
    clipped: float = 0.0
    clipped_squares: float = 0.0
    """The same, of the numbers as learners see them."""

    @property
    def weight(self) -> int:
        return sum(self.by_label.values())

    def add(self, other: "Count") -> "Count":
        for label, weight in other.by_label.items():
            self.by_label[label] += weight
        self.numbers += other.numbers
        self.squares += other.squares
        self.clipped += other.clipped
        self.clipped_squares += other.clipped_squares
        return self

    def without(self, part: "Count") -> "Count":
        """Of a number."""
        sums = self.numbers - part.numbers, self.squares - part.squares, self.clipped - part.clipped
        return Count({0: self.weight - part.weight}, *sums)

    def moments(self, efficiency: float, clipped: bool = False) -> Moments:
        """A unit of weight is worth `efficiency` rows."""
        sums = (self.clipped, self.clipped_squares) if clipped else (self.numbers, self.squares)
        return Moments.of(self.weight, _rounded(sums[0]), _rounded(sums[1]), efficiency)


@dataclass(frozen=True)
class Census:
    sample: Sample
    of: Mapping[Concept, Count]
    """Each concept's. The empty concept is there too."""
    by_key: Mapping[int, Count]
    further: Sequence[int]
    """The totals of `Merged.further`."""

    def counts(self, sums: Count) -> Counts:
        """In the user's labels and weights."""
        table, labels = self.sample.table, self.sample.labels
        if not table.numeric:
            pairs = sorted(sums.by_label.items())
            return Counts.of_labels({labels[y]: _rounded(w * table.scale) for y, w in pairs})
        weight = sums.weight or 1
        mean = sums.numbers / weight
        deviation = math.sqrt(max(sums.squares / weight - mean * mean, 0.0))
        rows = _rounded(sums.weight * table.scale)
        center = self.sample.outcome.center
        return Counts.of_numbers(rows, _rounded(center + mean), float(f"{deviation:.7g}"))

    def clipped_mean(self, sums: Count) -> float:
        return _rounded(self.sample.outcome.center + sums.clipped / (sums.weight or 1))


class Merged(NamedTuple):
    """All rows, merged where no concept of a census tells them apart."""

    table: DecisionTable
    further: Sequence[str]
    """Other columns of its relation, which hold whole numbers to add up."""


def cells_of(table: DecisionTable) -> dict[str, Cell]:
    """For testing conditions on a decision table's rows."""
    return {a.name: Cell(value(column)) for column, a in enumerate(table.attributes)}


def meets(concept: Concept, cells: Mapping[str, Cell]) -> Expr:
    return q.all_of([test.test(cells[test.column]) for test in concept] or [q.lit(1).eq(1)])


def take_census(
    sample: Sample,
    concepts: Iterable[Concept],
    key: Expr | None = None,
    error: Expr | None = None,
    merged: Merged | None = None,
) -> Census:
    """`key` is a whole number that parts the rows, such as the leaf of a tree. `error` is a number
    to add up in place of the outcome.

    SELECT key, y, SUM(w), SUM(CASE WHEN age > 40 THEN w ELSE 0 END), … GROUP BY key, y
    """
    table, names = merged or Merged(sample.whole, ())
    cells, further = cells_of(table), [0] * len(names)
    table.engine.progress.stage(f"Counting on all {round(table.rows * table.scale):,} rows")
    parts = _parts(sample.outcome, error is not None)
    every: list[Concept] = list(dict.fromkeys([(), *concepts]))
    of, by_key = {concept: Count() for concept in every}, defaultdict[int, Count](Count)
    for some in batches(every, SUMS_A_STATEMENT // len(parts)):
        is_first = not some[0]
        tests = [meets(concept, cells) for concept in some]
        flags = [
            q.named(q.case((t, 1), default=0), f"in{n}") for n, t in enumerate(tests) if some[n]
        ]
        label = q.lit(0) if table.numeric else q.col("y")
        keys = [q.named(key if key and is_first else 0, "node"), q.named(label, "label")]
        items = [*keys, *flags, *q.cols(["y", "w"]), *[q.named(error or 0, "e")] * bool(error)]
        items += (others := q.cols(names if is_first else ()))
        each_part = [q.star(), *(q.named(part, name) for name, part in parts.items())]
        rows = q.select(each_part, q.select(items, table.select(items)))
        sums = [
            (q.total if name == "weight" else _double_sum)(
                q.product(q.cols([name, *[f"in{n}"] * bool(concept)]))
            )
            for n, concept in enumerate(some)
            for name in parts
        ]
        query = q.grouped(q.cols(["node", "label"]), [*sums, *map(q.total, others)], rows)
        for node, y, *totals in sorted(table.engine.fetch(query)):
            for place in reversed(range(len(others))):
                further[place] += totals.pop()
            for concept, (weight, *numbers) in zip(some, batches(totals, len(parts)), strict=True):
                if weight:
                    of[concept].add(own := Count({y: weight}, *numbers))
                    if not concept:
                        by_key[node].add(own)
    return Census(sample, of, dict(by_key), further)


def _parts(outcome: Outcome, of_errors: bool) -> dict[str, Expr]:
    """What each row adds to the fields of `Count`."""
    w = q.col("w")
    if not outcome.numeric:
        return {"weight": w}
    if of_errors:
        return {"weight": w, "numbers": q.col("e") * w, "squares": q.col("e") * q.col("e") * w}
    y, clipped = outcome.real(), q.add([outcome.clipped(), q.lit(-outcome.center)])
    products: dict[str, Sequence[Expr]] = {"numbers": [y], "squares": [y, y], "clipped": [clipped]}
    products["clipped_squares"] = [clipped, clipped]
    return {"weight": w} | {name: q.product([*terms, w]) for name, terms in products.items()}


def _double_sum(number: Expr) -> Expr:
    return exp.Sum(this=number)


def _rounded(number: float) -> float:
    return number if number == int(number) else float(f"{number:.{DIGITS}g}")
