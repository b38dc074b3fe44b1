"""Turns the column that --weight names into `w`, a whole number above 0 for each row."""

import math
from dataclasses import dataclass, field, replace

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query

MEAN_UNITS = 1024
"""About the mean `w` of fractional weights, so rounding moves a usual weight by 0.05% at most."""
MOST_ROWS = 10**12
"""Whole weights may sum to this. Counts are multiplied by further factors inside a BIGINT."""
LARGEST = 1e100
"""The squares of larger weights could overflow."""


@dataclass(frozen=True)
class Weights:
    """The defaults are those of a table without --weight."""

    w: Expr = field(default_factory=lambda: q.bigint(1))
    """Reads a row of the source."""
    fractional: bool = False
    scale: float = 1.0
    efficiency: float = 1.0
    """As `DecisionTable.scale` and `weighting_efficiency`."""

    @property
    def copies(self) -> Expr:
        """How many equal rows a row of the source stands for. A fractional weight makes none."""
        return q.bigint(1) if self.fractional else self.w


def read_weights(source: Source, weight: Field, labelled: Expr) -> tuple[Source, Weights]:
    """Check the weights in one scan. Returns the source without its rows of weight 0."""
    number = weight.read(Kind.NUMBER)
    [(rows, present, least, most, fractions, count, total, squares)] = source.engine.fetch(
        summarise_weights(source, weight, labelled)
    )
    if not rows:
        raise InputError(f"{source.name} has no rows.")
    _check(weight, rows - present, least, most)
    if least == 0:
        weighed = q.select([q.star()], source.relation, where=number > 0)
        source = replace(source, relation=q.subquery(weighed))
    if not fractions or not squares:
        if (total or 0) > MOST_ROWS:
            raise InputError(
                f"--weight {weight.name!r} sums to {total:.3g} rows, and the limit is"
                f" {MOST_ROWS:.0e}. Divide it by a power of ten."
            )
        return source, Weights(q.bigint(number))
    # A power of two divides exactly, and rounding hides the sums' last digits, which depend on the
    # order of the rows.
    scale = 2.0 ** round(math.log2(total / count)) / MEAN_UNITS
    units = exp.Floor(this=number * q.lit(1 / scale) + q.lit(0.5))
    w = q.bigint(q.case((number < q.lit(scale), 1), default=units))
    return source, Weights(w, True, scale, float(f"{scale * total / squares:.9g}"))


def summarise_weights(source: Source, weight: Field, labelled: Expr) -> Query:
    """Of all rows: their count, that of weights, the least, the greatest, and how many have a
    fraction. Of the `labelled` rows with a weight above 0: their count, sum and sum of squares."""
    x = q.col("x")
    cells = [
        q.named(weight.read(Kind.NUMBER), "x"),
        q.named(q.case((labelled, 1), default=0), "labelled"),
    ]
    used = q.case((q.all_of([q.col("labelled").eq(1), x > 0, x <= q.lit(LARGEST)]), x))
    fractions = q.count(q.case((x.neq(exp.Floor(this=x)), x)))
    of_all = [q.count(), q.count(x), q.minimum(x), q.maximum(x), fractions]
    of_used = [q.count(used), exp.Sum(this=used), exp.Sum(this=used * used)]
    return q.select([*of_all, *of_used], q.select(cells, source.relation))


def _check(weight: Field, missing: int, least: float, most: float) -> None:
    advice = "Give each row a weight of 0 or more. A row of weight 0 is left out."
    if missing or any(value in (least, most) for value in weight.form.word_values.values()):
        where = f"{missing:,} row{'s' * (missing > 1)}" if missing else "some rows"
        raise InputError(
            f"--weight {weight.name!r} is missing or not a number in {where}. {advice}"
        )
    if least < 0:
        raise InputError(f"--weight {weight.name!r} holds {least:g}, which is negative. {advice}")
    if most > LARGEST:
        raise InputError(f"--weight {weight.name!r} holds {most:g}, which is too large. {advice}")
    if most == 0:
        raise InputError(f"--weight {weight.name!r} is 0 in every row, so no row is left.")
