"""Ways to turn a column's values into the integers 0, 1, 2…

Codes follow the order of the values. A missing value gets the last code, never NULL, so joins and
comparisons treat it like any other.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self, TypeAlias

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.engines.duckdb import as_list
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.cut_grid import CutGrid

LONGEST_CASE = {str: 24, float: 64}
"""A longer dictionary is joined. Text is compared value by value, numbers by halving."""
MOST_JOINS = 24
"""Planning time grows quickly with joins, so further dictionaries are searched value by value."""
LONGEST_SEARCH = 5000
"""A longer dictionary is always joined."""


@dataclass(frozen=True)
class Range:
    """`count` consecutive whole numbers from `low`. Some may not occur."""

    low: int
    count: int
    missing: bool

    @property
    def values(self) -> tuple[float, ...]:
        return tuple(float(self.low + step) for step in range(self.count))

    @classmethod
    def holding(cls, values: Sequence[str | float]) -> Self | None:
        """The range of exactly these sorted values, if there is one."""
        numbers = [value for value in values if isinstance(value, float) and value.is_integer()]
        if len(numbers) == len(values) > 0 and all(b - a == 1 for a, b in pairwise(numbers)):
            return cls(int(numbers[0]), len(numbers), missing=False)
        return None


@dataclass(frozen=True)
class Dictionary:
    """Each value, in sorted order."""

    values: tuple[str | float, ...]
    missing: bool

    @property
    def count(self) -> int:
        return len(self.values)


@dataclass(frozen=True)
class Bins:
    """Bin i holds the values with `cuts[i - 1] < value <= cuts[i]`."""

    cuts: tuple[float, ...]
    missing: bool

    @property
    def count(self) -> int:
        return len(self.cuts) + 1


@dataclass(frozen=True)
class Ranks:
    """A dictionary too long to fetch. It stays in the engine, as (`value`, `code`)."""

    relation: Relation
    count: int
    missing: bool


Coding: TypeAlias = Range | Dictionary | Bins | Ranks


def size(coding: Coding) -> int:
    """The number of codes."""
    return coding.count + coding.missing


def coded_select(
    engine: Engine,
    source: Relation | Query,
    coded: Mapping[str, tuple[Expr, Coding]],
    others: Sequence[Expr],
) -> exp.Select:
    """SELECT the code of each value, as a BIGINT under its name, and `others`, FROM `source`."""
    items: list[Expr] = []
    joins: list[exp.Join] = []
    for name, (value, coding) in coded.items():
        alias, may_join = f"d{len(joins)}", len(joins) < MOST_JOINS
        if isinstance(coding, Ranks) or (
            _is_long(coding) and (may_join or coding.count > LONGEST_SEARCH)
        ):
            is_double = isinstance(coding, Dictionary) and isinstance(coding.values[0], float)
            on = (q.double(value) if is_double else value).eq(q.col("value", alias))
            joins.append(q.join(_dictionary(engine, coding), alias, on, left=True))
            code: Expr = q.col("code", alias)
        elif may_join and isinstance(coding, Bins) and (grid := CutGrid.over(coding.cuts)):
            joins.append(grid.join(engine, value, alias))
            code = grid.code(value, alias)
        elif isinstance(coding, Dictionary) and _is_long(coding) and engine.dialect.has_lists:
            # DuckDB plans a list a hundred times faster than a CASE with as many branches.
            code = q.call("list_position", as_list(coding.values), value) - 1
        else:
            code = _code(value, coding)
        if coding.missing:
            code = q.case((q.is_null(value), coding.count), default=code)
        items.append(q.named(q.bigint(code), name))
    return q.select([*items, *others], source, *joins)


def _is_long(coding: Coding) -> bool:
    if not isinstance(coding, Dictionary) or not coding.values:
        return False
    return coding.count > LONGEST_CASE[type(coding.values[0])]


def _dictionary(engine: Engine, coding: Coding) -> Relation:
    if isinstance(coding, Ranks):
        return coding.relation
    assert isinstance(coding, Dictionary)
    return engine.constants(value=coding.values, code=range(coding.count))


def _code(value: Expr, coding: Range | Dictionary | Bins) -> Expr:
    if coding.count < 2:
        return q.lit(0)
    if isinstance(coding, Range):
        return q.bigint(value) - q.lit(coding.low) if coding.low else value
    codes = [q.lit(code) for code in range(coding.count)]
    if isinstance(coding, Bins):
        return q.bisect(value, coding.cuts, codes)
    *before, _ = coding.values
    if isinstance(coding.values[0], str):
        return q.switch(value, zip(map(q.lit, before), codes, strict=False), default=codes[-1])
    return q.bisect(value, [float(number) for number in before], codes)
