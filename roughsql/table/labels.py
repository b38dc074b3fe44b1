"""Counts the decision's values in one scan, and tells classes from a number."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.io.sources.style import WORD_STEP
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.concepts.column import EXACT_IN_A_DOUBLE
from roughsql.table.concepts.values import as_number, shown
from roughsql.table.decision_table import FEW_VALUES, DecisionTable, Label, Total
from roughsql.table.lookalikes import describe_lookalikes
from roughsql.table.profile import is_integer
from roughsql.table.roles import Roles
from roughsql.table.weights import Weights

MAX_LABELS = 10_000
"""Each label is a count in every granule, rule and report."""
BUCKETS = 251
"""Enough to measure `Stratum.clumping` to within a tenth."""
SMOOTH = 0.7
"""In a random order, over 20 codes' counts have a lower ratio less than once in 1,000 tables."""
OTHER = "Choose another column with --decision"


@dataclass(frozen=True)
class Stratum:
    """The rows of one label, or all rows of a numeric decision, as a sampler must know them."""

    copies: int
    """The sum of `Weights.copies`."""
    squares: float
    """The sum, over hash buckets, of the squared distance of a bucket's copies from their mean."""

    @property
    def clumping(self) -> float:
        """How many rows share a hash with the average row, itself included."""
        return self.squares / (self.copies * (1 - 1 / BUCKETS))


@dataclass(frozen=True)
class Decision:
    kind: Kind
    labels: tuple[Label, ...]
    """Empty for a number."""
    strata: Sequence[Stratum]
    unlabelled: int
    records: int
    """The source's own rows that have a decision, whatever their weight."""
    total: Total = field(default_factory=Total)

    @property
    def copies(self) -> int:
        return sum(stratum.copies for stratum in self.strata)


def read_outcome(
    source: Source, roles: Roles, weights: Weights, row_hash: Expr | None = None
) -> Decision:
    """The labels in order, or the total of a number. Refuses a decision that can't be explained.

    `Stratum.clumping` is that of `row_hash`, and means nothing without one.
    """
    decision, kind = roles.decision, roles.kind(roles.decision)
    classes, number = _count(source, decision, kind, weights, row_hash)
    if kind is Kind.NUMBER and classes.labels:
        sizes = [abs(float(label.value)) for label in classes.labels]
        too_long = any(size >= EXACT_IN_A_DOUBLE for size in sizes)
        continuous = _looks_continuous(classes) and not (too_long and is_integer(decision))
        if number and len(sizes) > 1 and (roles.numeric_decision or continuous):
            return number
        if too_long:
            classes, _ = _count(source, decision, Kind.NOMINAL, weights, row_hash)
    _check_classes(decision.name, classes, decision.name in roles.overrides)
    texts = [label.text for label in classes.labels if classes.kind is Kind.NOMINAL]
    if warning := describe_lookalikes({decision.name: texts}):
        source.engine.progress.warn(warning)
    return classes


def is_finite(number: Expr) -> Expr:
    """Whether a number is a measurement: not missing, infinite or the stand-in of a word."""
    return exp.Abs(this=number) < q.lit(WORD_STEP)


def count_values(
    source: Source, decision: Field, kind: Kind, weights: Weights, row_hash: Expr | None = None
) -> Query:
    """A row for each of the decision's first values: `x`, `shown`, `w`, `copies`, `records` and
    `squares`. Numbers may be too many to fetch, so each row adds their totals.

    SELECT x, shown, SUM(w), … FROM (SELECT x, shown, bucket, SUM(w) … GROUP BY …) GROUP BY x, shown
    """
    x, w, copies = q.cols(["x", "w", "copies"])
    keys = [q.named(decision.read(kind), "x"), q.named(decision.read(Kind.NOMINAL), "shown")]
    # Grouping a typed column as it is spares a cast to text in every row.
    is_text = decision.type.is_type(*exp.DataType.TEXT_TYPES)
    group = [q.lit(1), q.lit(2)] if is_text else [decision.raw]
    if row_hash is not None:
        keys.append(q.named(row_hash % BUCKETS, "bucket"))
        group.append(q.lit(3))
    counts = {"w": q.total(weights.w), "copies": q.total(weights.copies), "records": q.count()}
    buckets = q.select(
        [*keys, *(q.named(count, name) for name, count in counts.items())],
        source.relation,
        group=group,
    )

    everything = q.double(q.total(copies))
    squares = exp.Sum(this=q.double(copies) * copies) - everything * everything * q.lit(1 / BUCKETS)
    sums = [*(q.named(q.total(q.col(name)), name) for name in counts), q.named(squares, "squares")]
    values = q.grouped([x, q.col("shown")], sums, buckets)

    each = q.cols([*counts, "squares"])
    totals = [q.over(exp.Sum(this=q.case((is_finite(x), item)))) for item in (*each, x * w)]
    totals.append(q.over(exp.Sum(this=copies)))
    items = [x, q.col("shown"), *each, *(totals if kind is Kind.NUMBER else [])]
    return q.select(items, values, limit=MAX_LABELS + 10)


def _count(
    source: Source, decision: Field, kind: Kind, weights: Weights, row_hash: Expr | None
) -> tuple[Decision, Decision | None]:
    """The decision as classes, and as a number if it can be one."""
    found = source.engine.fetch(count_values(source, decision, kind, weights, row_hash))
    if not found:
        raise InputError(f"{source.name} has no rows.")
    labels: dict[str | float, Label] = {}
    strata: dict[str | float, Stratum] = {}
    present = sorted(row[:6] for row in found if row[0] is not None)
    for value, text, rows, copies, _, squares in present:  # 1 and 1.0 are one label.
        label, stratum = labels.get(value, Label(value, text, 0)), strata.get(value, Stratum(0, 0))
        labels[value] = replace(label, rows=label.rows + rows)
        strata[value] = Stratum(stratum.copies + copies, stratum.squares + squares)
    classes = Decision(
        kind,
        tuple(labels.values()),
        tuple(strata.values()),
        unlabelled=sum(row[3] for row in found if row[0] is None),
        records=sum(row[4] for row in present),
    )
    if kind is not Kind.NUMBER or found[0][6] is None:
        return classes, None
    rows, copies, records, squares, total, everything = found[0][6:]
    stratum, left_out = Stratum(int(copies), squares), int(everything - copies)
    return classes, Decision(kind, (), [stratum], left_out, int(records), Total(int(rows), total))


def _check_classes(name: str, outcome: Decision, declared: bool) -> None:
    """`declared` is true under --nominal."""
    labels = outcome.labels
    if not labels:
        raise InputError(f"The decision {name!r} is missing in every row. {OTHER}.")
    if len(labels) == 1:
        raise InputError(
            f"The decision {name!r} has only one label, {labels[0].text!r}, so there is no other"
            f" class to tell it from. {OTHER}."
        )
    count = f"{len(labels):,}" if len(labels) <= MAX_LABELS else f"more than {MAX_LABELS:,}"
    if outcome.kind is not Kind.NOMINAL and _looks_continuous(outcome):
        raise InputError(
            f"The decision {name!r} looks continuous: it has {count} values. {OTHER}, turn it into"
            " classes with --cuts, or pass it to --nominal if each value really is a class."
        )
    if len(labels) > MAX_LABELS:
        raise InputError(f"The decision {name!r} has {count} labels, which is the limit. {OTHER}.")
    rows = outcome.copies
    if not declared and len(labels) > 2 * FEW_VALUES and len(labels) >= 0.9 * rows:
        raise InputError(
            f"The decision {name!r} looks like an identifier: it has {count} labels in {rows:,}"
            f" rows. {OTHER}, or pass it to --nominal if each value really is a class."
        )


def _looks_continuous(outcome: Decision) -> bool:
    if len(outcome.labels) > MAX_LABELS:
        return True
    numbers = [float(x.value) for x in outcome.labels if abs(float(x.value)) < WORD_STEP]
    if not all(number.is_integer() for number in numbers):
        return len(numbers) > FEW_VALUES
    # Whole numbers may be class codes. Those recur, when they are many they have few gaps, and how
    # common one is says nothing of the next.
    seldom = 4 * len(numbers) > outcome.copies
    scattered = len(numbers) > 100 and numbers[-1] - numbers[0] > 2 * len(numbers)
    return len(numbers) > 2 * FEW_VALUES and (seldom or scattered or _is_smooth(outcome.labels))


def _is_smooth(labels: Sequence[Label]) -> bool:
    """By von Neumann's ratio of the counts: about 2 in any random order, and near 0 for a bell.

    Codes are often numbered from the commonest, so the peak must lie away from the ends.
    """
    rows = [label.rows for label in labels]
    steps = sum((a - b) ** 2 for a, b in pairwise(rows))
    has_a_peak = max(rows[0], rows[-1]) < max(rows) / 2
    return has_a_peak and steps < SMOOTH * len(rows) * statistics.pvariance(rows)


def label_texts(table: DecisionTable) -> tuple[str, ...]:
    """Each label as the user writes it, but a file's number in a form that SQL can cast."""
    is_number = (
        table.decision_kind is Kind.NUMBER and not table.source.field(table.decision).holds_text
    )

    def text(label: Label) -> str:
        if is_number and as_number(label.text) != label.value:
            return shown(float(label.value), Kind.NUMBER)
        return label.text

    return tuple(map(text, table.labels))
