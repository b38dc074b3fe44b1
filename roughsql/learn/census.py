"""Counts, in one scan of all rows, what learners have found on a sample."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from roughsql.learn.binned import Concept
from roughsql.learn.means import Moments
from roughsql.learn.outcome import Outcome
from roughsql.learn.study import Study
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.counts import Counts
from roughsql.table.decision_table import DecisionTable, value
from roughsql.table.scans import batches

SUMS_A_STATEMENT = 1200
"""PostgreSQL allows 1,664 columns in a result."""
DIGITS = 10
"""The last digits of a sum of doubles depend on the order of the rows, so only these are kept."""


@dataclass
class Sums:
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

    def add(self, other: "Sums") -> "Sums":
        for label, weight in other.by_label.items():
            self.by_label[label] += weight
        self.numbers += other.numbers
        self.squares += other.squares
        self.clipped += other.clipped
        self.clipped_squares += other.clipped_squares
        return self

    def moments(self, evidence: float, clipped: bool = False) -> Moments:
        """A unit of weight is worth `evidence` rows."""
        sums = (self.clipped, self.clipped_squares) if clipped else (self.numbers, self.squares)
        return Moments.of(self.weight, _rounded(sums[0]), _rounded(sums[1]), evidence)


@dataclass(frozen=True)
class Census:
    study: Study
    of: Mapping[Concept, Sums]
    """Each concept's. The empty concept is there too."""
    by_key: Mapping[int, Sums]

    def counts(self, sums: Sums) -> Counts:
        """In the user's labels and weights."""
        table, labels = self.study.table, self.study.labels
        if not table.numeric:
            pairs = sorted(sums.by_label.items())
            return Counts.of_labels({labels[y]: _rounded(w * table.scale) for y, w in pairs})
        weight = sums.weight or 1
        mean = sums.numbers / weight
        deviation = math.sqrt(max(sums.squares / weight - mean * mean, 0.0))
        rows = _rounded(sums.weight * table.scale)
        center = self.study.outcome.center
        return Counts.of_numbers(rows, _rounded(center + mean), float(f"{deviation:.7g}"))

    def clipped_mean(self, sums: Sums) -> float:
        return _rounded(self.study.outcome.center + sums.clipped / (sums.weight or 1))


def cells_of(table: DecisionTable) -> dict[str, Cell]:
    """For testing conditions on a decision table's rows."""
    return {a.name: Cell(value(column)) for column, a in enumerate(table.attributes)}


def take_census(study: Study, concepts: Iterable[Concept], key: Expr | None = None) -> Census:
    """`key` is a whole number that parts the rows, such as the leaf of a tree.

    SELECT key, y, SUM(w), SUM(CASE WHEN age > 40 THEN w ELSE 0 END), … GROUP BY key, y
    """
    table, cells = study.whole, cells_of(study.whole)
    table.engine.progress.stage(f"Counting on all {round(table.rows * table.scale):,} rows")
    parts = _parts(study.outcome)
    every: list[Concept] = list(dict.fromkeys([(), *concepts]))
    of, by_key = {concept: Sums() for concept in every}, defaultdict[int, Sums](Sums)
    for some in batches(every, SUMS_A_STATEMENT // len(parts)):
        is_first = not some[0]
        tests = [q.all_of(test.test(cells[test.column]) for test in concept) for concept in some]
        flags = [
            q.named(q.case((t, 1), default=0), f"in{n}") for n, t in enumerate(tests) if some[n]
        ]
        label = q.lit(0) if table.numeric else q.col("y")
        keys = [q.named(key if key and is_first else 0, "node"), q.named(label, "label")]
        items = [*keys, *flags, *(q.named(part, name) for name, part in parts.items())]
        sums = [
            (q.total if name == "weight" else _double_sum)(
                q.product(q.cols([name, *[f"in{n}"] * bool(concept)]))
            )
            for n, concept in enumerate(some)
            for name in parts
        ]
        query = q.grouped(q.cols(["node", "label"]), sums, q.select(items, table.select(items)))
        for node, y, *totals in sorted(table.engine.fetch(query)):
            for concept, (weight, *numbers) in zip(some, batches(totals, len(parts)), strict=True):
                if weight:
                    of[concept].add(own := Sums({y: weight}, *numbers))
                    if not concept:
                        by_key[node].add(own)
    return Census(study, of, dict(by_key))


def _parts(outcome: Outcome) -> dict[str, Expr]:
    """What each row adds to the fields of `Sums`."""
    w = q.col("w")
    if not outcome.numeric:
        return {"weight": w}
    y, clipped = outcome.real(), q.add([outcome.clipped(), q.lit(-outcome.center)])
    products: dict[str, Sequence[Expr]] = {"numbers": [y], "squares": [y, y], "clipped": [clipped]}
    products["clipped_squares"] = [clipped, clipped]
    return {"weight": w} | {name: q.product([*terms, w]) for name, terms in products.items()}


def _double_sum(number: Expr) -> Expr:
    return exp.Sum(this=number)


def _rounded(number: float) -> float:
    return number if number == int(number) else float(f"{number:.{DIGITS}g}")
