"""Finds a column of months, such as 2024-12 or Dec 2024. Each is read as its first day."""

import re
from collections.abc import Collection
from dataclasses import replace

from roughsql.io.sources.fields import Kind
from roughsql.io.sources.style import Form
from roughsql.io.sources.text.dates import formats_of
from roughsql.io.sources.text.judgement import CellNote, Hints, Judgement
from roughsql.io.sources.text.shapes import MONTH, either, whole_cell

FORMATS = (
    *("%Y-%m", "%Y/%m", "%YM%m", "%m/%Y", "%m-%Y", "%m.%Y"),
    *(
        f.format(name)
        for f in ("{} %Y", "{}-%Y", "{}-%y", "%Y-{}", "%Y {}")
        for name in ("%b", "%B")
    ),
)
_MONTH = re.compile(whole_cell(MONTH))


def judge_months(cells: Collection[str], hints: Hints, other: Judgement) -> Judgement:
    """Months, if every cell with a digit is one. Otherwise the `other` verdict.

    Codes and decimals can have the same shapes, so one cell that is no month rules them all out.
    """
    months = sorted(cell for cell in cells if re.search("[0-9]", cell))
    if not (months and all(map(_MONTH.fullmatch, months))):
        return other
    formats = formats_of(months, FORMATS)
    if len(formats) < len(months) or _are_seasons(months):
        return other
    # Any further cell may tell months from numbers or seasons.
    settled = either(*(re.escape(cell.strip()) for cell in months))
    form = Form(dates=tuple(sorted(set(formats.values()))))
    may_be_numbers = form.dates == ("%m.%Y",) and not months[0].startswith("0")
    if may_be_numbers and (hints.decimal == "." or _are_like_decimals(months)):
        return replace(other, settled=settled)
    note = None
    if may_be_numbers or any("%y" in one for one in form.dates):
        option = "--numeric" if may_be_numbers else "--nominal"
        text = "{cell} in {name} is read as a month and its year. If it isn't one, pass "
        note = CellNote(months[0], text + option)
    return Judgement(Kind.DATE, form, tuple(sorted(set(cells) - set(months))), settled, note)


def _are_seasons(cells: Collection[str]) -> bool:
    """Whether they span two years each, as 2009-10 and 2010-11 do."""
    pairs = (re.fullmatch(" *([0-9]{4})[-/]([0-9]{2}) *", cell) for cell in cells)
    return len(cells) > 1 and all(p and (int(p[1]) + 1) % 100 == int(p[2]) for p in pairs)


def _are_like_decimals(cells: Collection[str]) -> bool:
    """Whether they are like the rates 1.1985 and 1.2031, or the padded 1.2000 and 3.2000.

    If such cells are months after all, they are in the right order as numbers too.
    """
    wholes, fractions = zip(*(cell.strip().split(".") for cell in cells), strict=True)
    return len(set(wholes)) == 1 or set(fractions) == {"2000"}
