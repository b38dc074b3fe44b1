"""The column of --by, as `monitor` and `compare` both read it."""

from datetime import date, timedelta

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.io.sources.text.columns import judged_field
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.values import DAY, EPOCH, FIRST_SECOND, LAST_SECOND

DATED = (Kind.DATE, Kind.TIMESTAMP)


def by_field(source: Source, column: str) -> tuple[Field, Kind]:
    field = judged_field(source, column)
    if field.kind is None:
        raise InputError(f"--by can't group by {column!r}, whose type is {field.type.sql()}.")
    return field, field.kind


def value_or_day(field: Field, kind: Kind) -> Expr:
    """A date or a timestamp is its days since 1970 in UTC, or NULL if no calendar has it."""
    cell = field.read(kind)
    if kind not in DATED:
        return cell
    on_calendar = exp.Between(this=cell, low=q.lit(FIRST_SECOND), high=q.lit(LAST_SECOND))
    return q.case((on_calendar, exp.Floor(this=q.double(cell) / q.lit(float(DAY)))))


def date_of(day: float) -> date:
    return EPOCH.date() + timedelta(int(day))
