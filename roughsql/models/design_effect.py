"""How many of the training rows told as much as one independent row.

Rows tell less than their number where they are copies, where one person has several, or where heavy
weights fall on a few of one kind. New rows are taken to come in the same way.
"""

from collections.abc import Sequence

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.cases import grouped_by
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.condition import Condition
from roughsql.table.decision_table import GROUP, DecisionTable, value
from roughsql.table.patterns import copies_in_row


def in_cases(sample: DecisionTable) -> DecisionTable:
    """The sample with a group for each person, also where their outcomes don't agree.

    The folds may part those, yet their ages still come ten rows at a time.
    """
    return grouped_by(sample, sample.parted) if sample.parted else sample


def of_weights(sample: DecisionTable) -> float:
    """Kish's effect of uneven weights: the rows, over their effective number."""
    if not sample.fractional:
        return 1.0
    [(rows,)] = sample.engine.fetch(q.select([q.total(copies_in_row(sample))], sample.relation))
    return max(1.0, round(rows / (sample.rows * sample.weighting_efficiency), 3))


def of_outcome(sample: DecisionTable) -> float:
    """At least what the folds measured. A number counts as above its mean or not."""
    y = q.col("y")
    part = q.case((y > q.lit(sample.mean), 1), default=0) if sample.numeric else y
    return max(round(sample.design_effect, 3), _design_effect(sample, part))


def of_column(sample: DecisionTable, place: int, groups: Sequence[Condition]) -> float:
    """For the shares of some disjoint groups of its values, and of the rest.

    It may be far from the outcome's: all of a person's rows have one age, whatever they bought.
    """
    tests = [(group.test(Cell(value(place))), k) for k, group in enumerate(groups)]
    return _design_effect(sample, q.case(*tests, default=-1)) if tests else 1.0


def _design_effect(sample: DecisionTable, part: Expr) -> float:
    """The variance of a part's share when whole units are drawn, over that among independent rows
    of Kish's effective number. Of several parts, the greatest.

    A unit is a group, or else a row. If it has weight N, n of it in a part whose share is p, it
    adds (n - N·p)² to the first variance. Copies are in no group, so the folds speak for those.
    """
    of_copies = 1.0 if sample.group else sample.design_effect
    if not sample.group and not sample.fractional:
        return round(of_copies, 3)
    w, (n, unit, alone) = q.double(q.col("w")), q.cols(["n", "unit", "alone"])
    keys = [q.named(q.col(GROUP) if sample.group else q.bigint(q.lit(None)), "unit")]
    keys.append(q.named(part, "part"))
    squares = w * w / q.double(copies_in_row(sample))
    sums = [q.named(exp.Sum(this=w), "n"), q.named(exp.Sum(this=squares), "alone")]
    counted = q.grouped(keys, sums, sample.select([*keys, *sums]))
    sized = q.select([q.star(), q.named(q.over(exp.Sum(this=n), [unit]), "whole")], counted)
    products = [q.case((q.is_null(unit), alone), default=n * x) for x in (n, q.col("whole"))]
    query = q.grouped([q.col("part")], [exp.Sum(this=x) for x in (n, *products)], sized)
    found = [row[1:] for row in sorted(sample.engine.fetch(query))]

    total, sizes_squared = sum(row[0] for row in found), sum(row[2] for row in found)
    effect = 1.0
    for weight, squared, by_size in found:
        if (p := weight / total) < 1:
            of_units = squared - 2 * p * by_size + p**2 * sizes_squared
            effect = max(effect, of_units * sample.weighting_efficiency / (weight * (1 - p)))
    return round(of_copies * effect, 3)  # The last digits depend on the order of the rows.
