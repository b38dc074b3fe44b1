"""What is compared with what, and the table that holds just those rows."""

from dataclasses import dataclass, replace
from typing import Any, Self

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.learn.census import meets
from roughsql.learn.compare.periods import Periods, count_periods
from roughsql.options import Preparing
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Query
from roughsql.table.concepts.cell import Cell
from roughsql.table.concepts.periods import by_field
from roughsql.table.labels import is_finite
from roughsql.table.roles import Roles, assign_roles, match

PERIOD = "roughsql_period"
"""The column that is added: 0 before, and 1 after."""
NOT_WHOLE = 1 + 2**-40
"""Whole weights count rows. Those of a number are the denominators of a ratio, and a line with 900
visits is still one observation. Times this they aren't whole, and no printed digit changes."""


@dataclass(frozen=True)
class Question:
    source: Source
    preparing: Preparing
    roles: Roles
    by: Field
    label: Any
    counts_rows: bool
    """--total without a decision."""

    @classmethod
    def of(cls, source: Source, preparing: Preparing, by: str, label: Any, total: bool) -> Self:
        field, _ = by_field(source, by)
        others = {"--weight": preparing.weight, "--group": preparing.group}
        taken = {source.spelled(str(x)): flag for flag, x in others.items() if x is not None}
        if preparing.decision is not None:
            taken[source.spelled(str(preparing.decision))] = "--decision"
        if field.name in taken:
            raise InputError(f"--by and {taken[field.name]} both name {by!r}. Change one.")
        counts_rows = total and preparing.decision is None and label is None
        if preparing.decision is None:
            free = [x.name for x in source.fields if x.name not in (field.name, *taken)]
            if not free:
                raise InputError(f"{source.name} has no column to compare by {field.name}.")
            last = source.decision if source.decision in free else free[-1]
            preparing = replace(preparing, decision=field.name if counts_rows else last)
        source = replace(source, set_aside={**source.set_aside, field.name: "--by"})
        roles = assign_roles(source, preparing)
        used = [*roles.conditions, roles.decision, roles.weight, roles.group, field]
        source.engine.will_read(source.relation, [x.name for x in used if x])
        return cls(source, preparing, roles, field, label, counts_rows)

    def first_statement(self) -> Query:
        """A number has a mean, however few its values, unless a label of it is asked for."""
        is_numeric = self.roles.kind(self.roles.decision) is Kind.NUMBER
        measured = is_flag = self.roles.labelled
        if is_numeric and self.label is None and not self.counts_rows:
            number = self.roles.decision.read(Kind.NUMBER)
            measured, is_flag = is_finite(number), q.any_of([number.eq(0), number.eq(1)])
        return count_periods(self.source, self.by, self.roles.kind(self.by), measured, is_flag)

    def narrowed(self, periods: Periods) -> tuple[Source, Preparing]:
        """The rows of the two periods, with PERIOD as a column that is kept. Where rows are only
        counted, it is the decision."""
        source, roles = self.source, self.roles
        cells = {self.by.name: Cell(self.by.read(periods.kind))}
        which = q.case(*((meets((x.condition,), cells), t) for t, x in enumerate(periods.pair)))
        marked = q.select([q.star(), q.named(q.bigint(which), PERIOD)], source.relation)
        rows = q.select([q.star()], marked, where=q.not_null(q.col(PERIOD)))
        fields = [*source.fields, _number(PERIOD, q.col(PERIOD), exp.DType.BIGINT)]

        decision = PERIOD if self.counts_rows else roles.decision.name
        # Globs are spelled out, lest one take in PERIOD.
        exclude, nominal, numeric = (
            [*match(names, source)]
            for names in (self.preparing.exclude, self.preparing.nominal, self.preparing.numeric)
        )
        numeric = [name for name in numeric if name != decision]
        if not periods.is_flag:
            numeric.append(decision)
            if weight := roles.weight:
                scaled = q.product([weight.read(Kind.NUMBER), q.lit(NOT_WHOLE)])
                fields[fields.index(weight)] = _number(weight.name, scaled, exp.DType.DOUBLE)
        preparing = replace(
            self.preparing,
            decision=decision,
            exclude=[name for name in exclude if name != decision],
            nominal=nominal,
            numeric=numeric,
            keep=() if self.counts_rows else [PERIOD],
        )
        return replace(source, relation=q.subquery(rows), fields=tuple(fields)), preparing


def _number(name: str, cell: q.Expr, type_: exp.DType) -> Field:
    return Field(name, cell, exp.DataType(this=type_), Kind.NUMBER)
