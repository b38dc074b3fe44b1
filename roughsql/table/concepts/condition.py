"""The one kind of test that rules, trees, segments and drivers are made of."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Self

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.io.sources.style import WORD_STEP
from roughsql.sql import syntax as q
from roughsql.sql.engines.dialect import Dialect
from roughsql.sql.lookup import Key, among
from roughsql.sql.syntax import Expr
from roughsql.table.concepts.cell import Cell, rule_cell
from roughsql.table.concepts.column import Column
from roughsql.table.concepts.values import on_grid, shown, word

LONGEST_LIST_SHOWN, SHOWN_OF_A_LONGER = 12, 6
"""A dozen names, such as the months, can still be read. Of more, a few serve as examples."""
Ends = tuple[float, float]


@dataclass(frozen=True)
class Condition:
    """A test of one column: some categories, all categories but some, or an interval.

    A missing value meets it only if `missing` says so. Build one with `among`, `other_than`,
    `between` or `is_missing`, which write its text.
    """

    column: str
    kind: Kind
    text: str
    """The condition, for people."""
    values: tuple[str, ...] = ()
    """Categories, in sorted order."""
    negated: bool = False
    """Whether it takes every category that is not in `values`. A model may rule out the unseen."""
    interval: Ends | None = None
    """`low < value <= high`. An infinite end is open, and takes in that infinity too."""
    span: Ends | None = None
    """The least and the greatest training value in the interval, where the text names those."""
    words: tuple[tuple[str, float], ...] = ()
    """The words among the column's numbers, such as <LOD, whose stand-ins are in the interval."""
    missing: bool = False
    value: str | None = None
    """The one value that the condition stands for, if there is only one."""
    special: tuple[float, ...] = ()
    """Codes among a column's numbers, such as -9 for no record. An interval leaves these out, and
    without an interval they are what the condition takes."""

    @classmethod
    def among(cls, column: str, values: Iterable[str], missing: bool = False) -> Self:
        """`color = red`, `color in (blue, red)`."""
        listed = tuple(sorted(values))
        if not listed:
            text = f"{column} is missing" if missing else f"{column} in ()"
        else:
            text = _or_missing(_listing(column, "=", "in", listed), missing)
        only = listed[0] if len(listed) == 1 else None
        return cls(column, Kind.NOMINAL, text, listed, missing=missing, value=only)

    @classmethod
    def other_than(cls, column: str, values: Iterable[str], missing: bool = False) -> Self:
        """`color != red`, `color not in (blue, red)`."""
        listed = tuple(sorted(values))
        if not listed:
            text = _any_value(column, missing)
        else:
            text = _or_missing(_listing(column, "!=", "not in", listed), missing)
        return cls(column, Kind.NOMINAL, text, listed, negated=True, missing=missing)

    @classmethod
    def between(
        cls,
        column: str,
        kind: Kind,
        low: float = -math.inf,
        high: float = math.inf,
        missing: bool = False,
        known: Sequence[float] = (),
        words: Mapping[str, float] | None = None,
        special: Iterable[float] = (),
    ) -> Self:
        """`2.45 < length <= 4.75`, `day > 2024-02-01`. Dates and times are given as seconds.

        For a column of few values, pass them as `known`, in order. The text then names those that
        the interval holds: `legs = 2`, `4 <= legs <= 6`. `words` are the field's `word_values`.
        """
        low, high = (x if math.isinf(x) else on_grid(float(x), kind) for x in (low, high))
        held = known[bisect_right(known, low) if low > -math.inf else 0 : bisect_right(known, high)]
        inside = tuple(sorted((w, x) for w, x in (words or {}).items() if low < x <= high))
        if words:
            held = [x for x in held if x not in words.values()]
        span = (float(held[0]), float(held[-1])) if held else None
        text = _interval_text(column, kind, (low, high), span, missing, [w for w, _ in inside])
        only = shown(span[0], kind) if span and span[0] == span[1] and not inside else None
        if but := tuple(sorted({float(code) for code in special if low < code <= high})):
            text += f" and {_listing(column, '!=', 'not in', [shown(x, kind) for x in but])}"
        return cls(column, kind, text, (), False, (low, high), span, inside, missing, only, but)

    @classmethod
    def is_code(cls, column: str, codes: Iterable[float], missing: bool = False) -> Self:
        """`use = -9`, for special codes among numbers."""
        special = tuple(sorted(map(float, codes)))
        spelled = [shown(code, Kind.NUMBER) for code in special]
        text = _or_missing(_listing(column, "=", "in", spelled), missing)
        only = spelled[0] if len(special) == 1 else None
        return cls(column, Kind.NUMBER, text, missing=missing, value=only, special=special)

    @classmethod
    def is_missing(cls, column: str, kind: Kind) -> Self:
        return cls(column, kind, f"{column} is missing", missing=True)

    @property
    def low(self) -> float | None:
        return self.interval[0] if self.interval and self.interval[0] > -math.inf else None

    @property
    def high(self) -> float | None:
        return self.interval[1] if self.interval and self.interval[1] < math.inf else None

    @property
    def tells_missing(self) -> bool:
        """Whether it treats a missing value otherwise than a category that it doesn't name."""
        return self.missing != self.negated

    @property
    def measured(self) -> Ends | None:
        """The interval as it is put to people. None if it holds only words, such as <LOD."""
        if self.interval is None:
            return None
        low, high = _measured(self.interval)
        return (low, high) if low < high else None if self.words else self.interval

    def present(self) -> "Condition":
        """The same interval, without the missing values."""
        ends = self.interval or (-math.inf, math.inf)
        return Condition.between(
            self.column, self.kind, *ends, False, self.span or (), dict(self.words), self.special
        )

    def takes(self, number: float) -> bool:
        """Whether a value of an ordered column meets it."""
        if self.interval is None:
            return number in self.special
        low, high = self.interval
        return (low < number or low == -math.inf) and number <= high and number not in self.special

    def keys(self, cell: Cell) -> list[Key]:
        """`values` as `cell` holds them, in order."""
        return sorted({key for key in map(cell.key, self.values) if key is not None})

    def test(self, cell: Cell) -> Expr:
        """SQL that is true where the cell meets the condition, and elsewhere false or NULL.

        It is fit to stand between ANDs. For a value that is text or a number, and NULL where it
        is missing, pass `Cell(value)`.
        """
        tests: list[Expr] = []
        if self.negated:
            keys = self.keys(cell)
            if keys and len(keys) == cell.codes - 1:  # One code is left, so no list is needed.
                tests.append(among(cell.value, [*{*range(cell.codes)}.difference(keys)]))
            elif keys:
                tests.append(among(cell.value, keys, negated=True))
        elif self.values:
            tests.append(among(cell.bare, self.keys(cell)))
        if self.low is not None:  # A NaN is above every number, so only a lone `>` must guard it.
            left = cell.value if self.high is None else cell.bare
            tests.append(exp.GT(this=left, expression=cell.cut(self.low)))
        if self.high is not None:
            tests.append(exp.LTE(this=cell.bare, expression=cell.cut(self.high)))
        if self.special:
            tests.append(among(cell.value, self.special, negated=bool(self.interval)))
        if (self.interval or self.negated) and not tests:
            tests.append(q.not_null(cell.value))
        if self.negated and cell.unseen:
            tests.append(cell.unseen.eq(0))
        if not tests:
            return q.is_null(cell.value) if self.missing else q.lit(1).eq(0)
        present = exp.and_(*tests, copy=False)
        if self.missing:
            return exp.Paren(this=exp.or_(present, q.is_null(cell.value), copy=False))
        return present

    def without(self, unseen: "Condition | None") -> "Condition":
        """The condition, with the categories that it takes listed, if only the seen ones count."""
        if not (self.negated and unseen):
            return self
        return Condition.among(self.column, set(unseen.values) - set(self.values), self.missing)

    def __and__(self, other: "Condition") -> "Condition":
        """The one condition that holds where both do. They test the same column."""
        column, kind, missing = self.column, self.kind, self.missing and other.missing
        if kind is Kind.NOMINAL:
            ours, theirs = set(self.values), set(other.values)
            if self.negated and other.negated:
                return Condition.other_than(column, ours | theirs, missing)
            both = theirs - ours if self.negated else ours - theirs if other.negated else None
            return Condition.among(column, ours & theirs if both is None else both, missing)
        if self.interval and other.interval:
            low, high = _overlap(self.interval, other.interval)
            span = _overlap(self.span, other.span) if self.span and other.span else None
            if low < high:
                known = span if span and span[0] <= span[1] else ()
                words, special = dict(self.words), (*self.special, *other.special)
                return Condition.between(column, kind, low, high, missing, known, words, special)
        elif codes := {
            x for x in (*self.special, *other.special) if self.takes(x) and other.takes(x)
        }:
            return Condition.is_code(column, codes, missing)
        if missing:
            return Condition.is_missing(column, kind)
        return Condition(column, kind, f"{column} in ()")


Concept = tuple[Condition, ...]
"""A conjunction with one condition a column. The rows that meet it are its *extent*."""


def narrowed(concept: Concept, condition: Condition) -> Concept:
    """The concept of the rows that also meet `condition`, sorted by column."""
    return tuple(sorted(merged([*concept, condition]), key=lambda test: test.column))


def merged(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The same conjunction with one condition a column, in the order that the columns appear."""
    return tuple(reduce(Condition.__and__, some) for some in by_column(conditions).values())


def by_column(conditions: Iterable[Condition]) -> dict[str, list[Condition]]:
    found = defaultdict(list)
    for condition in conditions:
        found[condition.column].append(condition)
    return dict(found)


def conjunction_text(conditions: Iterable[Condition]) -> str:
    return " and ".join(condition.text for condition in conditions) or "(all rows)"


class ConditionSQL:
    """Writes conditions as SQL to put after WHERE on the user's own table.

    `age <= 30 and plan = basic` becomes `"age" <= 30 AND "plan" = 'basic'`, with casts only where
    a column's type calls for them.
    """

    def __init__(
        self,
        columns: Iterable[Column],
        conditions: Iterable[Condition],
        marks: Sequence[str],
        dialect: Dialect,
        unseen: Mapping[str, Condition] | None = None,
    ) -> None:
        """`conditions` are all that will be written, and `marks` the cells that were missing in
        training. A value that is `unseen` in its column meets none."""
        described, tests = {column.name: column for column in columns}, by_column(conditions)

        @cache
        def cell(name: str, tells_missing: bool) -> Cell:
            categories = {value for test in tests[name] for value in test.values}
            return rule_cell(described[name], categories, marks, dialect, tells_missing)

        @cache
        def written(x: Condition) -> str:
            return dialect.render(x.test(cell(x.column, x.tells_missing)))

        self._unseen, self._written = unseen or {}, written

    def __call__(self, *conjunction: Condition) -> str:
        exact = (x.without(self._unseen.get(x.column)) for x in conjunction)
        return " AND ".join(map(self._written, exact)) or "1 = 1"

    def any_of(self, *alternatives: Condition) -> str:
        either = " OR ".join(map(self, alternatives))
        return f"({either})" if alternatives[1:] else either

    def unseen(self, column: str) -> str:
        return self._written(self._unseen[column])


def _overlap(one: Ends, other: Ends) -> Ends:
    return max(one[0], other[0]), min(one[1], other[1])


def _listing(column: str, one: str, many: str, values: Sequence[str]) -> str:
    if len(values) == 1:
        return f"{column} {one} {word(values[0])}"
    named = values if len(values) <= LONGEST_LIST_SHOWN else values[:SHOWN_OF_A_LONGER]
    rest = f", … {len(values) - len(named):,} more" if len(named) < len(values) else ""
    return f"{column} {many} ({', '.join(map(word, named))}{rest})"


def _interval_text(
    column: str, kind: Kind, ends: Ends, span: Ends | None, missing: bool, words: Sequence[str]
) -> str:
    low, high = _measured(ends)
    if low == high and words:
        return _or_missing(_listing(column, "=", "in", words), missing)
    lower, upper = (shown(end, kind) for end in span or ends)
    if span and lower == upper:
        text = f"{column} = {lower}"
    elif ends == (-math.inf, math.inf):
        return _any_value(column, missing)
    elif low == high:
        text = f"{lower} < {column} <= {upper}"
    elif low == -math.inf:
        text = f"{column} <= {upper}" if high < math.inf else f"{column} is a number"
    elif high == math.inf:
        text = f"{column} {'>=' if span else '>'} {lower}"
    else:
        text = f"{lower} {'<=' if span else '<'} {column} <= {upper}"
    also = [*map(word, words), *["missing"] * missing]
    return f"({' or '.join([text, *also])})" if also else text


def _measured(ends: Ends) -> Ends:
    """An end beyond all measurements only parts them from a word's stand-in, so it isn't shown."""
    low, high = (
        math.copysign(math.inf, x) if WORD_STEP / 4 <= abs(x) <= WORD_STEP * 100 else x
        for x in ends
    )
    return low, high


def _any_value(column: str, missing: bool) -> str:
    return f"{column} is anything" if missing else f"{column} is not missing"


def _or_missing(text: str, missing: bool) -> str:
    return f"({text} or missing)" if missing else text
