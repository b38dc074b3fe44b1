"""Reads rows and dates as plain values."""

from datetime import UTC, date, datetime, time


def records(con, sql):
    return con.sql(sql).to_arrow_table().to_pylist()


def as_seconds(value):
    if isinstance(value, datetime):
        return (value if value.tzinfo else value.replace(tzinfo=UTC)).timestamp()
    if isinstance(value, date):
        return as_seconds(datetime.combine(value, time()))
    if isinstance(value, time):
        return as_seconds(datetime.combine(date(1970, 1, 1), value))
    return float(value)
