"""The two periods or groups that --by, --before and --after choose. One scan finds them."""

import calendar
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from roughsql.errors import InputError, listed
from roughsql.io.sources.fields import Field, Kind, Source
from roughsql.io.sources.text.shapes import MONTHS
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.concepts.condition import Condition
from roughsql.table.concepts.periods import DATED, date_of, value_or_day
from roughsql.table.concepts.values import (
    DAY,
    EPOCH,
    as_number,
    label_named,
    shown,
)

MOST_VALUES = 20_000
"""The days of fifty years. Each value is fetched."""
CALENDAR = re.compile(r"(\d{4})(?:-?[Qq]([1-4])|-(\d\d?)(?:-(\d\d?))?)?")
BARE = re.compile(r"(?!(19|20)\d\d)[-.\d]+( to .*)?|true|false|yes|no", re.IGNORECASE)
EARLIER = ("before", "pre", "old", "prior", "previous", "last", "control", "baseline")


class Period(NamedTuple):
    name: str
    condition: Condition
    values: frozenset[str | float]
    """Those that it has rows of. A date's are its days since 1970."""


@dataclass(frozen=True)
class Periods:
    field: Field
    kind: Kind
    pair: tuple[Period, Period]
    unmeasured: tuple[float, ...]
    """The share of each period's rows that lack the metric."""
    is_flag: bool
    """Whether the metric is a label, or only ever 0 or 1 there."""
    unfinished: str | None
    """A last month that was passed over."""

    @property
    def names(self) -> list[str]:
        """For a sentence, where `2016` or `Q1` can stand alone, but `5` can't."""
        names = [x.name for x in self.pair]
        is_bare = self.kind not in DATED and all(map(BARE.fullmatch, names))
        return [f"{self.field.name} {name}" if is_bare else name for name in names]


def count_periods(source: Source, by: Field, kind: Kind, measured: Expr, is_flag: Expr) -> Query:
    """For each value or day: its rows, those that are `measured`, and those with `is_flag`."""
    counts = [q.count(), *(q.count(q.case((test, 1))) for test in (measured, is_flag))]
    return q.grouped([value_or_day(by, kind)], counts, source.relation).limit(MOST_VALUES + 2)


def find_periods(
    source: Source, by: Field, kind: Kind, counts: Query, metric: str, asked: Sequence[object]
) -> Periods:
    """`counts` is from `count_periods`, and `asked` has --before and --after."""
    source.engine.progress.stage("Finding the periods")
    found = {value: rest for value, *rest in source.engine.fetch(counts) if value is not None}
    if len(found) > MOST_VALUES:
        raise InputError(
            f"--by {by.name!r} has more than {MOST_VALUES:,} values, which is the limit. Choose a"
            " date, or a column that names the two periods."
        )
    choice = _Values(by.name, kind, sorted(found, key=_in_order if kind is Kind.NOMINAL else None))
    texts, unfinished = choice.defaults(*(None if x is None else str(x) for x in asked))
    before, after = map(choice.period, ("--before", "--after"), texts)
    if before.values & after.values:
        raise InputError(
            f"{before.name} and {after.name} share rows. Choose a --before and an --after that"
            " don't overlap."
        )
    unmeasured, is_flag = [], True
    for period in (before, after):
        rows, measured, flags = map(sum, zip(*(found[x] for x in period.values), strict=True))
        if not measured:
            raise InputError(
                f"{metric!r} is missing in all {rows:,} rows where {by.name} is {period.name}, so"
                " there is nothing to compare. Choose other periods with --before and --after."
            )
        unmeasured.append(1 - measured / rows)
        is_flag &= flags == measured
    return Periods(by, kind, (before, after), tuple(unmeasured), is_flag, unfinished)


@dataclass(frozen=True)
class _Values:
    """Those of the --by column, in order."""

    column: str
    kind: Kind
    values: Sequence[str | float]

    @property
    def names(self) -> list[str]:
        if self.kind is Kind.NOMINAL:
            return list(map(str, self.values))
        if self.kind in DATED:
            return [date_of(float(day)).isoformat() for day in self.values]
        return [shown(float(x), self.kind) for x in self.values]

    def defaults(self, before: str | None, after: str | None) -> tuple[Sequence[str], str | None]:
        """The two periods as a user would write them, and any last month that isn't whole."""
        names, column = self.names, self.column
        if len(names) < 2:
            has = f"only one value, {names[0]}" if names else "no value"
            raise InputError(f"--by {column!r} has {has}, and it takes two periods to compare.")
        if before is not None and after is not None:
            return (before, after), None
        if (given := after if before is None else before) is not None:
            taken = self.period("--after" if before is None else "--before", given).values
            others = [name for name, x in zip(names, self.values, strict=True) if x not in taken]
            if len(others) != 1:
                raise InputError(f"Give both --before and --after. {self._range()}")
            return (others[0], given) if before is None else (given, others[0]), None
        if len(names) == 2:
            return names, None
        if self.kind not in DATED:
            raise InputError(
                f"--by {column!r} has {len(names):,} values: {listed(names)}. Choose two, as in"
                f" --before {names[-2]} --after {names[-1]}."
            )
        months = self._whole_months()
        if len(months) < 2:
            raise InputError(
                f"{self._range()} That is less than two whole months, so choose the periods, as in"
                f" --before {names[0]}..{names[len(names) // 2 - 1]}"
                f" --after {names[len(names) // 2]}..{names[-1]}."
            )
        return months[-2:], None if names[-1].startswith(months[-1]) else names[-1][:7]

    def period(self, flag: str, text: str) -> Period:
        if self.kind is Kind.NOMINAL:
            try:
                name = label_named(self.names, text)
            except InputError:
                raise self._empty(flag, text) from None
            return Period(name, Condition.among(self.column, [name]), frozenset([name]))
        first, _, last = (part.strip() for part in text.partition(".."))
        low, high = self._ends(flag, first)[0], self._ends(flag, last or first)[1]
        numbers = list(map(float, self.values))
        if not (held := [x for x in numbers if low <= x <= high]):
            raise self._empty(flag, text)
        if self.kind in DATED:  # An interval is open below, and no engine's clock is finer.
            ends = low * DAY - 1e-6, (high + 1) * DAY - 1e-6
        else:
            ends = max((x for x in numbers if x < low), default=-math.inf), high
        name = f"{first} to {last}" if last else first
        return Period(name, Condition.between(self.column, self.kind, *ends), frozenset(held))

    def _ends(self, flag: str, text: str) -> tuple[float, float]:
        """The least and the greatest value that one word stands for."""
        if self.kind not in DATED:
            number = dict(zip(self.names, self.values, strict=True)).get(text, as_number(text))
            if number is None:
                raise self._empty(flag, text)
            return float(number), float(number)
        try:
            [parts] = CALENDAR.findall(day := text.removesuffix(" 00:00:00"))
            if CALENDAR.fullmatch(day):
                return _days(*(int(part) if part else None for part in parts))
        except ValueError:
            pass
        raise InputError(
            f"{flag} takes a year, a quarter, a month, a day or a range, such as 2024, 2024-Q1,"
            f" 2024-03 or 2024-03-01..2024-03-15, not {text!r}."
        )

    def _whole_months(self) -> list[str]:
        """A month at either end isn't whole if one more date would fit in, even at the longest
        recent gap. So rows that come only on weekdays, or once a month, fill their months."""
        days, months = list(map(float, self.values)), sorted({name[:7] for name in self.names})
        ends = [self._ends("--by", month) for month in (months[0], *months[-3:])]
        recent = [day for day in days if day >= ends[1][0]]
        gap = max(later - earlier for earlier, later in pairwise(recent))
        return months[days[0] - gap >= ends[0][0] : len(months) - (days[-1] + gap <= ends[-1][1])]

    def _range(self) -> str:
        if self.kind in DATED:
            return f"{self.column} runs from {self.names[0]} to {self.names[-1]}."
        return f"{self.column} has {listed(self.names)}."

    def _empty(self, flag: str, text: str) -> InputError:
        return InputError(f"{flag} {text} has no rows. {self._range()}")


def _days(
    year: int | None, quarter: int | None, month: int | None, day: int | None
) -> tuple[float, float]:
    """The first and the last day of a year, a quarter, a month or a day."""
    year = year or 0
    first, last = (3 * quarter - 2, 3 * quarter) if quarter else (1, 12)
    first, last = (first, last) if month is None else (month, month)
    days = (1, calendar.monthrange(year, last)[1]) if day is None else (day, day)
    start, end = date(year, first, days[0]), date(year, last, days[1])
    return (start - EPOCH.date()).days, (end - EPOCH.date()).days


def _in_order(name: str) -> tuple[object, ...]:
    """`Q4 2023` before `Q1 2024`, `May` before `June`, `old` before `new`, and 9 before 10."""
    words = re.findall(r"[a-z]+|[0-9]+", name.lower())
    years = [word for word in words if len(word) == 4 and word.isdigit()]
    months = [MONTHS.index(word[:3]) for word in words if word[:3] in MONTHS]
    padded = [word.zfill(20) if word.isdigit() else word for word in words]
    return years, not set(words) & set(EARLIER), months, padded, name
