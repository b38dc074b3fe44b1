"""Chooses the columns to offer for a table of events, from the events before their cut-offs.

The outcome has no part in it. Minima, maxima, distinct counts and further windows are left out:
they more than doubled the columns in trials, and predicted no better.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.syntax import Expr, Relation
from roughsql.table.concepts.column import Column
from roughsql.table.concepts.values import DAY
from roughsql.table.hashing import chance, hash_cells
from roughsql.table.identifier_clues import (
    Clue,
    has_id_name,
    name_clue,
    names_a_personal_number,
    value_clue,
    words_of,
)
from roughsql.table.related.definitions import Aggregate, Feature, Input
from roughsql.table.related.joins import (
    AS_OF,
    HAPPENED,
    KEY,
    TIME,
    Joins,
    by_moment,
    cut_off,
    has_zone,
    history,
)
from roughsql.table.related.links import Link

QUARTER_HOUR, HOUR = 900, 3600

WINDOWS = (1, 7, 30, 90, 365, 1095, 1825)
"""In days: the periods that people plan and report by."""
ACTIVE_SHARE = 0.25
"""The short window holds an event for this share of the rows that have any. With fewer, its
columns would be nearly all 0."""
EVERY_VALUE, COMMONEST = 10, 5
"""A column with more than the first number of categories gets a count for only the second."""
LEAST_SHARE = 0.01
"""Of the events. If even the commonest of many values is rarer, they are names or free text."""
PLANNED_EVENTS, FEWEST_KEYS = 200_000, 500
"""The columns are chosen on the histories of some keys. So many events show any category that is
common enough to matter, and so many keys give a median to within a few percent."""
DIGITS, FEWEST_PLACES = 10, 4
"""A sum keeps so many digits of the largest value, and at least so many decimals. Its terms are
then whole numbers, of which a DOUBLE adds a million exactly, and so in any order."""
CODES = {"upc", "ean", "sku", "isbn", "zip", "zipcode", "postcode"}
"""Numbers that name things, besides those that `has_id_name` knows."""
VALUES = {"value", "val", "valuenum", "result", "reading", "measurement"}
"""Names that leave it to another column to say what was measured."""
OTHER_UNITS = 1.5
"""The categories of such a value are different tests if their typical sizes differ this much."""


class Category(NamedTuple):
    name: str
    events: int
    size: float | None
    """The mean size of the table's value, if it has one."""


def has_only_dates(joins: Joins, engine: Engine, link: Link) -> bool:
    """Data frames and many loaders store a date as a timestamp at midnight.

    Engines forget which zone that was. But in UTC, a zone's midnights are on a quarter of an hour,
    and daylight saving moves them by an hour at most.
    """

    def past(item: Expr) -> exp.Select:
        return history(link, [item], joins.rows(link), joins.last_moments(link))

    step = QUARTER_HOUR if has_zone(link) else DAY
    if engine.fetch(past(HAPPENED).where(HAPPENED.neq(_rounded_down(step))).limit(1)):
        return False
    if not has_zone(link):
        return True
    clock = past(q.named(HAPPENED - _rounded_down(DAY), TIME))
    times = [time for (time,) in engine.fetch(q.grouped([q.col(TIME)], [], clock))]
    return all(min((a - b) % DAY, (b - a) % DAY) <= HOUR for a in times for b in times)


def _rounded_down(seconds: int) -> Expr:
    return exp.Floor(this=HAPPENED / seconds) * seconds


@dataclass(frozen=True)
class Vocabulary:
    joins: Joins
    engine: Engine
    link: Link
    events: Relation
    """Those of some keys, before each key's last as-of time."""

    @classmethod
    def of(cls, joins: Joins, engine: Engine, link: Link, keys: int, events: int) -> Self:
        """The base table has so many `keys`, with so many `events`. Which keys are drawn depends
        only on their values."""
        moments = joins.last_moments(link)
        share = max(PLANNED_EVENTS / max(events, 1), FEWEST_KEYS / max(keys, 1))
        if share < 1:
            key = q.col(KEY), link.columns[link.key].kind
            hashed = q.select([q.star(), q.named(hash_cells([key], seed=0), "h")], moments)
            drawn = chance(q.col("h"), seed=0) < q.lit(share)
            moments = q.select(q.cols([KEY, AS_OF]), hashed, where=drawn)
        inputs = [*_inputs(joins, link, _is_amount), *_inputs(joins, link, _is_category)]
        names = [KEY, TIME, *map(joins.alias, inputs)]
        items = [q.named(q.col(name, "t"), name) for name in names]
        some = history(link, items, joins.rows(link, inputs), moments)
        return cls(joins, engine, link, engine.materialize(some))

    def features(self) -> list[Feature]:
        numbers = _inputs(self.joins, self.link, _is_amount)
        windows, largest = self._windows_and_sizes(numbers)
        value = next((x for x in numbers if {*words_of(x.column)} <= VALUES), None)
        categories = self._categories(value)
        tests = next((x for x, found in categories.items() if _are_tests(found)), None)

        count = Feature(self.link.name, Aggregate.COUNT)
        found = [count, *(replace(count, days=days) for days in windows)]
        found += [
            replace(count, aggregate=x) for x in (Aggregate.SINCE_LAST, Aggregate.SINCE_FIRST)
        ]
        for number, size in zip(numbers, largest, strict=True):
            last = Feature(self.link.name, Aggregate.LAST, number)
            mean = replace(last, aggregate=Aggregate.MEAN, places=_places(size))
            total = replace(mean, aggregate=Aggregate.TOTAL)
            if tests and number == value:  # Values in different units are never pooled.
                names = [x.name for x in categories[tests] if x.size is not None]
                found += [replace(x, where=tests, equals=n) for n in names for x in (last, mean)]
            else:
                found += [last, mean, total, *(replace(total, days=days) for days in windows)]
        for column, listed in categories.items():
            found += [replace(count, where=column, equals=x.name) for x in listed]
        return found

    def _windows_and_sizes(self, numbers: Sequence[Input]) -> tuple[list[int], list[float | None]]:
        """The shortest window in which many rows have an event, the longest that the median
        history outlasts, and the largest size of each number."""
        ends = {"recency": q.maximum(HAPPENED), "span": q.minimum(HAPPENED)}
        items = [q.named(q.minimum(cut_off(self.link)) - end, name) for name, end in ends.items()]
        names = [f"largest_{k}" for k in range(len(numbers))]
        items += [q.named(q.maximum(self._size(x)), n) for x, n in zip(numbers, names, strict=True)]
        each = by_moment(self.link, items, self.events, self.joins.moments(self.link))
        tests: list[Expr] = [q.col("recency") <= days * DAY for days in WINDOWS]
        tests += [q.col("span") > days * DAY for days in WINDOWS]
        sums = [q.count(), *(q.count(q.case((test, 1))) for test in tests)]
        rows, *found = self.engine.fetch(q.select([*sums, *map(q.maximum, q.cols(names))], each))[0]
        active, longer = (zip(WINDOWS, found[k * len(WINDOWS) :], strict=False) for k in (0, 1))
        short = next((days for days, n in active if n >= ACTIVE_SHARE * rows), WINDOWS[-1])
        long = max((days for days, n in longer if 2 * n > rows), default=short)
        return sorted({short, long}), found[len(tests) :]

    def _categories(self, value: Input | None) -> dict[Input, list[Category]]:
        """The values to count in each column of categories. None of them names a person."""
        size = exp.Avg(this=self._size(value)) if value else q.double(q.lit(None))
        sums, found = [q.named(q.count(), "events"), q.named(size, "typical")], {}
        for column in _inputs(self.joins, self.link, _is_category):
            cell = q.named(q.col(self.joins.alias(column), "t"), "category")
            counted = q.grouped([cell], sums, self.events)
            name, n, typical = q.cols(["category", "events", "typical"])
            order = [exp.Ordered(this=n, desc=True), q.exact(name)]
            commonest = q.select(
                [name, n, typical, q.total_over(n)],
                counted,
                where=q.not_null(name),
                order=order,
                limit=EVERY_VALUE + 1,
            )
            rows = self.engine.fetch(commonest)
            if len(rows) > EVERY_VALUE:
                rows = [row for row in rows[:COMMONEST] if row[1] >= LEAST_SHARE * row[3]]
            if value_clue(column.column, [row[0] for row in rows]) is not Clue.CONTACT:
                found[column] = sorted(Category(*row[:3]) for row in rows)
        return found

    def _size(self, number: Input) -> Expr:
        size = exp.Abs(this=q.col(self.joins.alias(number), "t"))
        return q.case((size < q.lit(1e300), size))


def _inputs(joins: Joins, root: Link, is_wanted: Callable[[Column], bool]) -> list[Input]:
    """Of the events and their lookups. A key is never one."""
    family = list(joins.definitions.family(root))
    keys = {(x.name, x.key) for x in family} | {(x.parent, x.parent_key) for x in family}
    return [
        Input(link.name, name)
        for link in family
        for name, column in sorted(link.columns.items())
        if (link.name, name) not in keys and is_wanted(column)
    ]


def _is_amount(column: Column) -> bool:
    name = column.name
    is_code = has_id_name(name) or names_a_personal_number(name) or CODES & {*words_of(name)}
    return column.kind is Kind.NUMBER and not is_code


def _is_category(column: Column) -> bool:
    is_personal = name_clue(column.name, text=True) in (Clue.PERSONAL, Clue.TOKEN)
    return column.kind is Kind.NOMINAL and not is_personal


def _are_tests(categories: Sequence[Category]) -> bool:
    sizes = [x.size for x in categories if x.size is not None]
    return bool(sizes) and max(sizes) > OTHER_UNITS * min(sizes)


def _places(largest: float | None) -> int:
    """Past 22 places, a power of ten is no longer exact."""
    return min(22, max(FEWEST_PLACES, DIGITS - math.ceil(math.log10(largest or 1))))
