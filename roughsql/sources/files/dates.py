"""Finds the format of dates that aren't written the ISO way."""

import re
from dataclasses import replace

from roughsql.errors import InputError, RoughSQLError
from roughsql.queries import syntax as q
from roughsql.sources.fields import Kind
from roughsql.sources.files.cells import Cells
from roughsql.sources.files.field import TextField, parse_date
from roughsql.sources.files.shapes import NOT_AVAILABLE

TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
WITH_MONTH_NAMES = ("%d {} %y", "%d-{}-%y", "%d {} %Y", "%d-{}-%Y", "{} %d, %Y")


def with_local_dates(field: TextField, position: int, example: str, cells: Cells) -> TextField:
    """The field as dates, if just one order of day, month and year fits all its cells."""
    orders = [tuple(day + time for day in days for time in TIMES) for days in _orders(example)]
    readings = [parse_date(field.raw, formats) for formats in orders]
    failed = [q.minimum(q.case((q.is_null(reading), field.raw))) for reading in readings]
    query = q.select(
        [*failed, q.maximum(q.call("contains", field.raw, q.lit(":")))],
        cells.table,
        where=~q.call("upper", field.raw).isin(*map(q.lit, NOT_AVAILABLE)),
    )
    [(*failures, has_times)] = cells.engine.fetch(query)
    fitting = [formats for formats, bad in zip(orders, failures, strict=True) if bad is None]
    if len(fitting) == 1:
        kind = Kind.TIMESTAMP if has_times else Kind.DATE
        return replace(field, kind=kind, date_formats=fitting[0])
    if fitting:
        choices = " or ".join(f"--date-format {formats[0]}" for formats in fitting)
        doubt = (
            f"{cells.place(position, example)}: no date in {field.name!r} shows whether"
            f" {example!r} has its day or its month first. Pass {choices}."
        )
    else:
        odd = max(failures, key=failures.count)
        doubt = (
            f"{cells.place(position, odd)}: {odd[:60]!r} is no date in the format of the rest of"
            f" {field.name!r}. Correct it, or list it in --missing."
        )
    cells.warn(f"{doubt} Until then, that column is text.")
    return replace(field, doubt=doubt)


def with_given_dates(
    fields: dict[int, TextField], given: str, cells: Cells
) -> dict[int, TextField]:
    """The fields whose cells are all dates in the format `given`, as such."""
    formats = tuple(given + time for time in TIMES[: 1 if re.search("%[HI]", given) else None])
    tests = []
    for field in fields.values():
        present = q.case((~q.call("upper", field.raw).isin(*map(q.lit, NOT_AVAILABLE)), field.raw))
        parsed = parse_date(field.raw, formats)
        has_times = q.maximum(q.call("contains", field.raw, q.lit(":")))
        tests += [q.count(present), q.count(parsed), has_times]
    try:
        [found] = cells.engine.fetch(q.select(tests, cells.table))
    except RoughSQLError as error:
        raise InputError(f"--date-format {given} is no format such as %d/%m/%Y. {error}") from error
    dated = {
        position: replace(field, kind=Kind.TIMESTAMP if timed else Kind.DATE, date_formats=formats)
        for (position, field), present, parsed, timed in zip(
            fields.items(), found[0::3], found[1::3], found[2::3], strict=True
        )
        if 0 < parsed == present
    }
    if not dated:
        raise InputError(f"No column of {cells.name} has all its dates in the format {given}.")
    return dated


def _orders(example: str) -> list[list[str]]:
    """The readings that a date allows, each as the formats that spell it."""
    numbers = re.match(r"([0-9]+)([-/.])[0-9]+[-/.]([0-9]+)", example)
    if numbers is None:
        return [[form.format(month) for form in WITH_MONTH_NAMES for month in ("%b", "%B")]]
    first, mark, last = numbers.groups()
    if len(first) == 4:
        return [[mark.join(("%Y", "%m", "%d"))]]
    year = "%Y" if len(last) == 4 else "%y"
    day_first, month_first = mark.join(("%d", "%m", year)), mark.join(("%m", "%d", year))
    return [[day_first]] if mark == "." else [[day_first], [month_first]]
