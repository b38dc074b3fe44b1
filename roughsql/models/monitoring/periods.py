"""What --by splits the rows into."""

from dataclasses import dataclass

from roughsql.errors import InputError
from roughsql.io.sources.fields import Kind, Source
from roughsql.sql import syntax as q
from roughsql.sql.lookup import looked_up
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.periods import DATED, by_field, date_of, value_or_day
from roughsql.table.concepts.values import shown

MOST_PERIODS = 400
"""A year of days, or thirty of months. No one reads more."""
MISSING = "(missing)"


@dataclass(frozen=True)
class PeriodIndex:
    names: list[str]
    """In order."""
    index: Expr
    """A row's place in `names`."""


def periods_of(source: Source, column: str) -> PeriodIndex:
    """The months of a date or timestamp, in UTC, or the values of any other column."""
    field, kind = by_field(source, column)
    cell, is_dated = value_or_day(field, kind), kind in DATED
    distinct = q.grouped([cell], [], source.relation).limit(31 * (MOST_PERIODS + 1))
    found = [value for (value,) in source.engine.fetch(distinct)]
    values = sorted(value for value in found if value is not None)
    if is_dated:
        last_days = {date_of(day).isoformat()[:7]: float(day) for day in values}
        names = list(last_days)
    else:
        names = [x if kind is Kind.NOMINAL else shown(float(x), kind) for x in values]
    if len(names) > MOST_PERIODS:
        raise InputError(
            f"--by {column!r} gives more than {MOST_PERIODS} periods, which is the limit. Choose a"
            " date, which is split by month, or a column of fewer values."
        )
    missing, places = q.lit(len(names)), list(map(q.lit, range(len(names) or 1)))
    if kind is Kind.NOMINAL:
        index = looked_up(cell, [(x, place) for place, x in enumerate(names)], q.lit, missing)
    else:
        ends = list(last_days.values()) if is_dated else list(map(float, values))
        index = q.case((q.not_null(cell), q.bisect(cell, ends[:-1], places)), default=missing)
    return PeriodIndex(names + [MISSING] * (None in found), index)
