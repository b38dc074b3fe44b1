"""New rows, scored and ready to be summed by period."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from sqlglot import exp

from roughsql.models.model import Model
from roughsql.models.scoring import Scored
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.condition import Condition
from roughsql.table.weights import Weights

MOST_SUMS = 1000
"""In one statement. PostgreSQL allows 1,664 columns."""
ALL = None
"""The period that holds every row."""
Period: TypeAlias = Any
Sums: TypeAlias = dict[tuple[Any, ...], list[float]]
"""For each value of the keys, the sum of the weights and then that of each weighted value."""


@dataclass(frozen=True)
class Watched:
    model: Model
    engine: Engine
    scored: Scored
    period: Expr | None = None
    """Never NULL. Like `outcome` and `weights`, it is SQL over `scored.relation`."""
    outcome: Expr | None = None
    """The number, or the label's index, which is -1 for a new label. NULL where it is unknown."""
    weights: Weights = field(default_factory=Weights)

    def in_group(self, group: Condition) -> Expr:
        """Tests a group of the profile, which unlike a rule may take unseen values."""
        return group.test(replace(self.scored.cells[group.column], unseen=None))

    def sums(
        self,
        keys: Sequence[Expr],
        values: Sequence[Expr],
        *joins: exp.Join,
        where: Expr | None = None,
    ) -> dict[Period, Sums]:
        """SELECT period, keys, SUM(w), SUM(w * value)… GROUP BY period, keys. Adds `ALL`.

        Weights are turned into effective rows. A value that is NULL counts as 0.
        """
        w, periods = q.double(self.weights.w), [] if self.period is None else [self.period]
        totals = [exp.Sum(this=w), *(exp.Sum(this=w * value) for value in values)]
        found: dict[tuple[Any, ...], list[float]] = defaultdict(list)
        size = len(periods) + len(keys)
        for start in range(0, len(totals), MOST_SUMS):
            some = totals[start : start + MOST_SUMS]
            query = q.grouped([*periods, *keys], some, self.scored.relation, *joins, where=where)
            for row in self.engine.fetch(query):
                found[row[:size]] += (float(x or 0) * self.weights.efficiency for x in row[size:])
        by_period: dict[Period, Sums] = defaultdict(dict)
        for key in sorted(found, key=repr):  # A sum of doubles depends on its order.
            own, before = key[len(periods) :], by_period[ALL].get(key[len(periods) :])
            by_period[ALL][own] = added(before, found[key]) if before else found[key]
            if periods:
                by_period[key[0]][own] = found[key]
        return by_period


def added(one: Sequence[float], other: Sequence[float]) -> list[float]:
    return [a + b for a, b in zip(one, other, strict=True)]


def where(test: Expr, value: Expr | int = 1) -> Expr:
    """A value to sum over only the rows that pass a test."""
    return q.case((test, value), default=0)
