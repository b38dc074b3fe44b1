"""What --by splits the rows into."""

from dataclasses import dataclass
from datetime import date, timedelta

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind, Source
from roughsql.io.sources.text.columns import judged_field
from roughsql.sql import syntax as q
from roughsql.sql.lookup import looked_up
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.values import DAY, EPOCH, FIRST_SECOND, LAST_SECOND, shown

MOST_PERIODS = 400
"""A year of days, or thirty of months. No one reads more."""
MISSING = "(missing)"


@dataclass(frozen=True)
class Periods:
    names: list[str]
    """In order."""
    index: Expr
    """A row's place in `names`."""


def periods_of(source: Source, column: str) -> Periods:
    """The months of a date or timestamp, in UTC, or the values of any other column."""
    field = judged_field(source, column)
    if field.kind is None:
        raise InputError(f"--by can't group by {column!r}, whose type is {field.type.sql()}.")
    cell, is_dated = field.read(field.kind), field.kind in (Kind.DATE, Kind.TIMESTAMP)
    if is_dated:
        on_calendar = exp.Between(this=cell, low=q.lit(FIRST_SECOND), high=q.lit(LAST_SECOND))
        cell = q.case((on_calendar, exp.Floor(this=q.double(cell) / q.lit(float(DAY)))))
    distinct = q.grouped([cell], [], source.relation).limit(31 * (MOST_PERIODS + 1))
    found = [value for (value,) in source.engine.fetch(distinct)]
    values = sorted(value for value in found if value is not None)
    if is_dated:
        last_days = {_month(day): float(day) for day in values}
        names = list(last_days)
    else:
        names = [x if field.kind is Kind.NOMINAL else shown(float(x), field.kind) for x in values]
    if len(names) > MOST_PERIODS:
        raise InputError(
            f"--by {column!r} gives more than {MOST_PERIODS} periods, which is the limit. Choose a"
            " date, which is split by month, or a column of fewer values."
        )
    missing, places = q.lit(len(names)), list(map(q.lit, range(len(names) or 1)))
    if field.kind is Kind.NOMINAL:
        index = looked_up(cell, [(x, place) for place, x in enumerate(names)], q.lit, missing)
    else:
        ends = list(last_days.values()) if is_dated else list(map(float, values))
        index = q.case((q.not_null(cell), q.bisect(cell, ends[:-1], places)), default=missing)
    return Periods(names + [MISSING] * (None in found), index)


def _month(day: float) -> str:
    moment: date = EPOCH + timedelta(int(day))
    return f"{moment.year:04}-{moment.month:02}"
