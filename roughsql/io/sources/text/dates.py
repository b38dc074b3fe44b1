"""Finds how a column's dates and times are written."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime

from roughsql.io.sources.fields import Kind
from roughsql.io.sources.style import Form
from roughsql.io.sources.text import shapes
from roughsql.io.sources.text.judgement import CellNote, Hints, Judgement
from roughsql.io.sources.text.shapes import whole_cell

CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
WITH_MONTH_NAMES = ("%d {} %y", "%d-{}-%y", "%d {} %Y", "%d-{}-%Y", "{} %d, %Y", "{} %d %Y")
Formats = tuple[str, ...]

_ISO = re.compile(whole_cell(f"{shapes.DATE}(?:[T ]{shapes.TIME}({shapes.ZONE})?)?"))
_LOCAL = whole_cell(shapes.LOCAL_DATE)


def judge_times(cells: Collection[str]) -> Judgement:
    strays = (c for c in cells if not (re.fullmatch(shapes.TIME, c) and _is_iso(f"2000-01-01 {c}")))
    return Judgement(Kind.TIME, Form(), tuple(sorted(strays)), shapes.TIME)


def judge_dates(cells: Collection[str], hints: Hints) -> Judgement:
    """The order of day, month and year that reads the most of these distinct cells.

    ISO dates are read beside any other format.
    """
    trained = hints.trained.dates if hints.trained else ()
    readings = [formats_of(sorted(cells), (hints.date_format,) if hints.date_format else trained)]
    unread = set(cells) - set(readings[0])
    iso = {cell: match for cell in unread if (match := _ISO.fullmatch(cell)) and _is_iso(cell)}
    rest = sorted(set(cells) - set(iso))
    local = [cell for cell in rest if re.fullmatch(_LOCAL, cell) and not _ISO.fullmatch(cell)]
    if local and not readings[0] and not hints.date_format:
        readings = [
            formats_of(local, formats) for formats in _orders(local[len(local) // 2].strip())
        ]
    best, *others = sorted(readings, key=len, reverse=True)

    zoned = any(match[1] for match in iso.values()) or "%z" in hints.date_format
    form = Form(dates=tuple(sorted(set(best.values()))), zoned=zoned)
    timed = any(":" in cell for cell in (*iso, *best)) or "%H" in hints.date_format
    kind, strays = Kind.TIMESTAMP if timed else Kind.DATE, tuple(c for c in rest if c not in best)
    # Any cell that the form reads is settled, unless it would bring a time or a zone.
    clock = f"(?:[T ]{shapes.TIME}(?: [AP]M)?{shapes.ZONE * zoned}{'?' * zoned})?" * timed
    local_day = shapes.MONTH if any(map(is_month, form.dates)) else shapes.LOCAL_DAY
    day = ".*" if hints.date_format else local_day if best else shapes.DATE
    settled = day + clock
    if not (best and others and len(others[0]) == len(best)):
        return Judgement(kind, form, strays, settled)
    rival = Form(dates=tuple(set(others[0].values())))
    choices = " or ".join(f"--date-format {one.dates[0]}" for one in (form, rival))
    text = "no date in {name} shows whether {cell} has its day or its month first."
    doubt = CellNote(min(best), f"{text} Pass {choices}.")
    return Judgement(kind, form, strays, settled, doubt=doubt, rival=rival)


def is_month(format_: str) -> bool:
    """Whether a format has just a year and a month, with marks between them."""
    return re.fullmatch(r"%-?[mbB][^%\w]+%[yY]|%[yY]([^%\w]+%-?[mbB]|M%m)", format_) is not None


def with_clocks(day: str) -> list[str]:
    """A format of days, alone and with each format of times."""
    return (
        [day] if is_month(day) or re.search("%-?[HI]", day) else [day + clock for clock in CLOCKS]
    )


def _is_iso(cell: str) -> bool:
    """Whether a cell of the right shape is in the calendar, as 2024-02-30 is not."""
    padded = re.sub("[ T]([0-9]:)", r" 0\1", cell.strip().removesuffix(" UTC"))
    with suppress(ValueError):
        return bool(datetime.fromisoformat(padded))
    return False


def formats_of(cells: Sequence[str], days: Formats) -> dict[str, str]:
    """The format among `days` of each cell that has one."""
    found, formats = (
        {},
        [(day, full.replace("%-", "%")) for day in days for full in with_clocks(day)],
    )
    for cell in cells:
        for place, (day, full) in enumerate(formats):
            with suppress(ValueError, re.error):
                datetime.strptime(cell.strip(), full)
                found[cell] = day
                formats.insert(0, formats.pop(place))  # The next cell is likely to be alike.
                break
    return found


def _orders(example: str) -> list[Formats]:
    """The readings that a date allows, each as the formats that spell it."""
    numbers = re.match(r"([0-9]+)([-/.])[0-9]+[-/.]([0-9]+)", example)
    if numbers is None:
        return [tuple(day.format(month) for day in WITH_MONTH_NAMES for month in ("%b", "%B"))]
    first, mark, last = numbers.groups()
    if len(first) == 4:
        return [(mark.join(("%Y", "%m", "%d")),)]
    year = "%Y" if len(last) == 4 else "%y"
    day_first, month_first = mark.join(("%d", "%m", year)), mark.join(("%m", "%d", year))
    return [(day_first,)] if mark == "." else [(day_first,), (month_first,)]
