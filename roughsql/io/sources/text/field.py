"""A column whose cells are text, and the SQL that reads a form."""

import dataclasses
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

from sqlglot import exp

from roughsql.errors import InputError
from roughsql.io.sources.fields import Field, Kind, parsed, try_cast
from roughsql.io.sources.style import Form
from roughsql.io.sources.text.dates import is_month, with_clocks
from roughsql.io.sources.text.shapes import MINUS_SIGNS, MONTHS, NUMBER, whole_cell
from roughsql.sql import syntax as q
from roughsql.sql.lookup import unless
from roughsql.sql.syntax import Expr

TYPES = {Kind.DATE: exp.DType.DATE, Kind.TIMESTAMP: exp.DType.TIMESTAMP, Kind.TIME: exp.DType.TIME}
NATIVE = {
    "BOOLEAN": {"TRUTH"},
    "BIGINT": {"BIGINT", "UBIGINT"},
    "DOUBLE": {"BIGINT", "UBIGINT", "DOUBLE"},
}
HALF_A_DAY = 43_200


@dataclass(frozen=True)
class TextField(Field):
    """Every cell is missing, one of the form's words, or written as the form says."""

    marks: tuple[str, ...] = ()
    """The table's missing marks that a cell may hold."""
    loaded: bool = False
    """Whether roughsql made the cells from a file, so that they have no type of the user's."""
    types: frozenset[str] = frozenset()
    """The types that such a file gives its cells: JSON's, or a sheet's TRUTH and DATE."""
    null_mark: str = ""
    """What the file has where `raw` is NULL."""
    has_strptime: bool = True
    number: Expr | None = None
    """`raw` cast to DOUBLE, if the relation has that in a column."""
    place: Callable[[str], str | None] = dataclasses.field(default=lambda _: None, compare=False)
    """The file and line where a cell first stands."""
    by_custom: bool = False
    """Whether its numbers, such as 1.250, could be misread away from their file."""
    doubt: str | None = None
    """Why its cells can't be read as numbers or dates."""

    @property
    def holds_text(self) -> bool:
        return not self.loaded or self.types == {"VARCHAR"}

    @property
    def native_type(self) -> str | None:
        """The type of all its cells, if a sheet or JSON holds them as numbers or truth values."""
        fitting = (name for name, types in NATIVE.items() if self.types and self.types <= types)
        return next(fitting, None)

    @property
    def text(self) -> Expr:
        """The cell as it is written, whatever its column's collation."""
        return self.raw if self.loaded else q.exact(q.text(self.raw))

    def read(self, kind: Kind) -> Expr:
        text = self.text
        if kind is Kind.NOMINAL:
            gaps = self.form.missing if self.kind is Kind.NOMINAL else ()
            return unless(text, [*self.marks, *gaps])
        if self.doubt:
            raise InputError(self.doubt)
        if kind is not Kind.NUMBER:
            text = unless(text, [*self.marks, *self.form.missing])
            return read_moment(text, kind, self.form, self.has_strptime)
        plain = plain_number(text, self.form)
        number = (self.number if plain is text else None) or try_cast(plain, exp.DType.DOUBLE)
        if self.kind is not Kind.NUMBER:  # A cast would also take 1_0.
            number = q.case((q.matches(plain, whole_cell(NUMBER.pattern)), number))
        # A cast makes NULL of any other mark.
        marks = [m for m in (*self.marks, *self.form.missing) if re.search("(?i)[0-9]|nan|inf", m)]
        return with_words(text, marks, self.form, number)

    def moved(self, name: str) -> Self:
        return dataclasses.replace(super().moved(name), number=None)

    def reuse(self) -> Expr:
        if not self.loaded:
            return self.raw
        if self.doubt or self.form.words or self.kind is Kind.NOMINAL:
            return self.read(Kind.NOMINAL)
        if self.kind is Kind.NUMBER:
            number = self.read(Kind.NUMBER)
            return q.bigint(number) if self.form.whole else number
        assert self.kind is not None
        microseconds = q.bigint(self.read(self.kind) * 1_000_000)
        return q.cast(q.call("make_timestamp", microseconds), TYPES[self.kind])


def with_words(text: Expr, marks: Sequence[str], form: Form, number: Expr) -> Expr:
    """`number`, but NULL for each of `marks`, and its stand-in for each of the form's words."""
    special = form.word_values | dict.fromkeys(marks)
    branches = [(q.lit(cell), q.lit(value)) for cell, value in special.items()]
    return q.switch(text, branches, number) if branches else number


def plain_number(text: Expr, form: Form) -> Expr:
    """A number as a cast reads it: `(1.234,50 €)` becomes `-1234.50`."""
    meanings = dict.fromkeys("(" + MINUS_SIGNS, "-") | {form.decimal: "."}
    # The marks of thousands go before a decimal comma becomes a point.
    for sign in sorted(filter(None, [form.unit, *form.signs]), key=form.decimal.__eq__):
        if sign != "-":
            text = _replaced(text, sign, meanings.get(sign, ""))
    if "-" not in form.signs:
        return text
    text = exp.Trim(this=text)
    return q.case((like(text, "%-"), _joined("-", _replaced(text, "-", ""))), default=text)


def like(text: Expr, pattern: str) -> Expr:
    return exp.Like(this=text, expression=q.lit(pattern))


def read_moment(text: Expr, kind: Kind, form: Form, has_strptime: bool) -> Expr:
    """Seconds since 1970 in UTC, or since midnight. A time with no offset is taken as UTC."""
    if kind is Kind.TIME:
        return parsed(text, kind)
    if form.zoned:
        closed_up = _replaced(_replaced(text, " +", "+"), " -", "-")
        iso = parsed(_replaced(closed_up, " UTC", "Z"), kind)
    else:
        iso = exp.TimeToUnix(this=try_cast(text, exp.DType.TIMESTAMP))
    if not form.dates:
        return iso
    if has_strptime:
        formats = exp.Array(expressions=[q.lit(f) for day in form.dates for f in with_clocks(day)])
        local: list[Expr] = [exp.TimeToUnix(this=q.call("try_strptime", text, formats))]
    else:
        local = [_rearranged(text, day) for day in form.dates]
    # A cast alone would read 13/02/24 as the year 13.
    return q.call("COALESCE", *local, q.case((q.matches(text, "^ *[0-9]{4}-"), iso)))


def can_rearrange(day: str) -> bool:
    """Whether a format has just a month, a year and perhaps a day, with marks between them."""
    return is_month(day) or bool(re.fullmatch(r"(%-?[dmbByY][^%\w]+){2}%-?[dmbByY]", day))


def _rearranged(text: Expr, day: str) -> Expr:
    """What `strptime` does, for an engine without it: the parts are put in ISO's order."""
    order = re.findall("%-?([a-zA-Z])", day)
    if not can_rearrange(day):
        raise InputError(f"This engine can't read dates in the format {day}. Convert them first.")
    if is_month(day):
        first_day = iso_month(exp.Trim(this=text), day)
        return exp.TimeToUnix(this=try_cast(first_day, exp.DType.TIMESTAMP))
    part, gap = "[0-9A-Za-z]", "[^0-9A-Za-z]"
    text = exp.Trim(this=text)  # Where the longest match wins, a leading space would take it all.
    parts = {
        letter: _without(text, f"^ *({part}+{gap}+){{{place}}}|{gap}.*")
        for place, letter in enumerate(order)
    }
    if name := parts.get("b") or parts.get("B"):
        parts["m"] = _month_number(name)
    if year := parts.get("y"):
        parts["Y"] = _full_year(year)
    clock = _without(text, f"^ *({part}+{gap}+){{2}}{part}+| [AP]M *$")
    iso = try_cast(
        _joined(parts["Y"], "-", parts["m"], "-", parts["d"], clock), exp.DType.TIMESTAMP
    )
    shift = q.case(
        (q.matches(text, " 12:.* AM"), -HALF_A_DAY),
        (q.matches(text, " (0?[1-9]|1[01]):.* PM"), HALF_A_DAY),
        default=0,
    )
    return q.add([exp.TimeToUnix(this=iso), shift])


def iso_month(text: Expr, format_: str) -> Expr:
    """A month as the ISO date of its first day, and NULL for other text. It needs no patterns."""
    first, mark, last = re.split("(?<=[mbByY])([^%]+)", format_, maxsplit=1)
    starts_with_year = first in ("%Y", "%y")
    digits = 4 if "%Y" in format_ else 2
    rest = exp.Length(this=text) - (digits + len(mark))
    if starts_with_year:
        year, month = _cut(text, 1, digits), _cut(text, digits + len(mark) + 1, rest)
        shape = "_" * digits + mark + "%"
    else:
        year, month = _cut(text, rest + len(mark) + 1, digits), _cut(text, 1, rest)
        shape = "%" + mark + "_" * digits
    if (last if starts_with_year else first).endswith("m"):
        spellings = {spelled: n for n in range(1, 13) for spelled in (str(n), f"{n:02}")}
        number = q.switch(month, ((q.lit(x), q.lit(f"{n:02}")) for x, n in spellings.items()))
    else:
        number = _month_number(month)
    day = _joined(year if digits == 4 else _full_year(year), "-", number, "-01")
    return q.case((like(text, shape), q.case((q.not_null(number), day))))


def _month_number(name: Expr) -> Expr:
    numbers = ((q.lit(month), q.lit(f"{n:02}")) for n, month in enumerate(MONTHS, 1))
    return q.switch(exp.Lower(this=_cut(name, 1, 3)), numbers)


def _full_year(year: Expr) -> Expr:
    """POSIX puts 69 to 99 in the last century."""
    return _joined(q.case((year >= q.lit("69"), q.lit("19")), default=q.lit("20")), year)


def _cut(text: Expr, start: Expr | int, length: Expr | int) -> Expr:
    start, length = (q.lit(x) if isinstance(x, int) else x for x in (start, length))
    return exp.Substring(this=text, start=start, length=length)


def _replaced(text: Expr, old: str, new: str) -> Expr:
    return exp.Replace(this=text, expression=q.lit(old), replacement=q.lit(new))


def _without(text: Expr, pattern: str) -> Expr:
    return exp.RegexpReplace(
        this=text, expression=q.lit(pattern), replacement=q.lit(""), modifiers=q.lit("g")
    )


def _joined(*texts: Expr | str) -> Expr:
    return exp.Concat(expressions=[q.lit(t) if isinstance(t, str) else t for t in texts])
