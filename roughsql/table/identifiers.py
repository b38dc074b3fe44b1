"""Tells identifiers, which name a row or a person and so explain any label, from other columns.

Counts alone can't: 400 customers with 5 rows each look like 400 categories, and 300 credit scores
like 300 row numbers. So a clue from the name or the values says how many values make an identifier.
Without a clue, only text that nearly always differs is one, and a counter of the rows.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from sqlglot import exp

from roughsql.io.sources.fields import Kind, Source
from roughsql.sql import syntax as q
from roughsql.sql.engines.base import Engine
from roughsql.sql.pruning import pruner
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.decision_table import Attribute
from roughsql.table.identifier_clues import (
    Clue,
    name_clue,
    names_a_measurement,
    names_a_personal_number,
    value_clue,
)
from roughsql.table.scans import group_columns

DISTINCT_SHARE = 0.9
"""With this many values for each row, nearly all values differ."""
FEWEST_ROWS = 5
"""Fewer values all differ, or rise one by one, by chance."""
FEWEST_ROWS_FOR_TEXT = 20
"""In fewer rows, the values of an ordinary category often all differ."""
HANDFUL = 10
"""This many URLs or UUIDs are landing pages or plans, not visitors."""
FEW_KEYS, MANY_KEYS, ROWS_A_KEY = 50, 1000, 20
"""`store_id` is a category up to FEW_KEYS values, and up to MANY_KEYS with over ROWS_A_KEY rows
each: enough to learn something about each store."""
YEARS = 1700, 2100
"""A run of numbers within these is a series of years, not a counter."""
EXAMPLES = 100
"""The most values of a column that leave the engine to be looked at."""
FIRST_ROWS = 1000
SIGMAS, LEAST_EXPLAINED = 5, 0.01
"""The label follows a column if it does so beyond doubt, and for this share of its variance."""


@dataclass(frozen=True)
class Identifier:
    repeats: bool
    """Whether rows share its values, as a customer's orders do. Such rows belong in one fold."""
    values: int
    """About how many values it has in the whole table."""
    follows_label: bool
    """Whether the label goes with it: the rows of one value agree, or else ranges of its values
    differ. Then the table may be sorted by the label, or the column may be worth using."""


@dataclass(frozen=True)
class Spread:
    """How a column's values are spread over the whole table. Estimates, if from a sample."""

    rows: float
    """The rows that have a value."""
    values: float
    examples: Sequence[str]

    @property
    def nearly_unique(self) -> bool:
        return self.values >= DISTINCT_SHARE * self.rows


def find_identifiers(
    source: Source,
    engine: Engine,
    relation: Relation,
    rows: int,
    total_rows: int,
    columns: Sequence[tuple[Expr, Attribute]],
    label: Expr,
    weight: q.Term = 1,
) -> dict[str, Identifier]:
    """The identifiers among `columns`, by name.

    `relation` lies in `engine` and holds `rows` of the source's `total_rows` labelled rows: all of
    them, or a uniform sample in any order. Each column is its cell in `relation` and what was
    measured there. The source itself is asked only for the first cells of a possible counter.
    """
    judge = _Judge(source, engine, relation, rows, total_rows, label, weight)
    suspects = [*judge.suspect_texts(columns), *filter(judge.is_suspect_number, columns)]
    verdicts = {attribute.name: judge.verdict(cell, attribute) for cell, attribute in suspects}
    return {a.name: found for _, a in columns if (found := verdicts.get(a.name))}


@dataclass(frozen=True)
class _Judge:
    source: Source
    engine: Engine
    relation: Relation
    rows: int
    total_rows: int
    label: Expr
    weight: q.Term
    """How many rows a row of `relation` stands for."""

    def suspect_texts(
        self, columns: Sequence[tuple[Expr, Attribute]]
    ) -> list[tuple[Expr, Attribute]]:
        """All text columns but the plain categories, which one statement clears together."""
        texts = [(cell, a) for cell, a in columns if a.kind is Kind.NOMINAL and a.distinct != 0]
        few = min(EXAMPLES, max(HANDFUL, self.rows // 4))
        short = {
            place: cell
            for place, (cell, a) in enumerate(texts)
            if (a.distinct or math.inf) <= few and not name_clue(a.name, text=True)
        }
        values = defaultdict(list)
        for place, value in group_columns(self.engine, self.relation, self.rows, short):
            values[place].append(value)
        return [
            (cell, a)
            for place, (cell, a) in enumerate(texts)
            if place not in short or value_clue(a.name, values[place])
        ]

    def is_suspect_number(self, column: tuple[Expr, Attribute]) -> bool:
        _, a = column
        if a.kind is not Kind.NUMBER or not a.whole:
            return False
        named = name_clue(a.name, text=False) or names_a_personal_number(a.name)
        return bool(named) or self._has_range_of_counter(a)

    def verdict(self, cell: Expr, attribute: Attribute) -> Identifier | None:
        text, spread = attribute.kind is Kind.NOMINAL, self._spread(cell)
        clues = {name_clue(attribute.name, text=text), value_clue(attribute.name, spread.examples)}
        if not (
            any(_is_enough(clue, spread) for clue in clues if clue)
            or (text and spread.nearly_unique and spread.rows >= FEWEST_ROWS_FOR_TEXT)
            or (not text and self._is_counter(cell, attribute, spread))
        ):
            return None
        repeats = not spread.nearly_unique
        return Identifier(repeats, round(spread.values), self._follows_label(cell, repeats))

    def _spread(self, cell: Expr) -> Spread:
        n, v = q.col("n"), q.col("v")
        values = q.grouped(
            [v], [q.named(q.total(q.col("w")), "n")], self._cells(cell), where=q.not_null(v)
        )
        tile = q.named(q.over(exp.Ntile(this=q.lit(EXAMPLES)), order=[v]), "tile")
        seen = [q.total(q.case((n.eq(times), 1), default=0)) for times in (1, 2)]
        totals = [q.minimum(v), q.maximum(n), q.total(n), q.count(), *seen]
        tiles = self.engine.fetch(
            q.grouped([q.col("tile")], totals, q.select([v, n, tile], values))
        )
        rows, distinct, once, twice = (sum(row[place] for row in tiles) for place in range(3, 7))
        if 2 * once > rows:  # The commonest value of such a column is a placeholder: "unknown".
            commonest = max(row[2] for row in tiles)
            rows -= commonest - 1 if commonest > 2 else 0
        share = self.rows / self.total_rows
        # Chao's estimate of the values that a sample misses, for draws without replacement.
        unseen = once**2 / (2 * twice + once * share / (1 - share)) if once and share < 1 else 0
        return Spread(rows / share, distinct + unseen, [str(row[1]) for row in tiles])

    def _has_range_of_counter(self, a: Attribute) -> bool:
        """A counter may have gaps, but in a short table only a nearly full range shows one."""
        fill = self.total_rows / (a.high - a.low + 1)
        return (
            self.total_rows >= FEWEST_ROWS
            and (0.5 if self.total_rows >= 50 else DISTINCT_SHARE) <= fill <= 1 / DISTINCT_SHARE
            and not names_a_measurement(a.name)
            and not YEARS[0] <= a.low <= a.high <= YEARS[1]
        )

    def _is_counter(self, cell: Expr, a: Attribute, spread: Spread) -> bool:
        """Whether it numbers the rows in their order, or did so before they were shuffled."""
        if not (self._has_range_of_counter(a) and spread.nearly_unique):
            return False
        number = self.source.field(a.name).read(Kind.NUMBER)
        first = self.source.engine.fetch(q.select([number], self.source.relation, limit=FIRST_ROWS))
        steps = list(pairwise(value for (value,) in first if value is not None))
        rises, falls = sum(x < y for x, y in steps), sum(x > y for x, y in steps)
        if max(rises, falls) >= DISTINCT_SHARE * len(steps):
            return True
        if not self.source.engine.is_local:  # A warehouse may have lost the order.
            return spread.values >= DISTINCT_SHARE * (a.high - a.low + 1)
        from_one = 0 <= a.low <= max(1, a.high / 1000)  # A sample misses the first numbers.
        fills = spread.values >= DISTINCT_SHARE * a.high
        return from_one and fills and not self._follows_label(cell, repeats=False)

    def _follows_label(self, cell: Expr, repeats: bool) -> bool:
        """An analysis of variance of the label, by value or by tenths of the sorted values.

        (v, y, w) → (part, y, n) → (y, rows, Σ n / size, Σ n² / size), with a part's rows as `size`.
        Over all labels, the last two sum to the parts, and to the rows that a random guess from
        their own part would get right.
        """
        part, v, y, w, n = q.cols(["part", "v", "y", "w", "n"])
        rank = q.bigint(q.over(exp.Sum(this=w), order=[v]) - q.over(exp.Sum(this=w), [v]))
        tenth = q.whole_division(rank * min(10, max(2, self.rows // 10)), self.rows)
        group = v if repeats else q.case((q.is_null(v), -1), default=tenth)
        grouped = q.select([q.named(group, "part"), y, w], self._cells(cell))
        counts = q.grouped([part, y], [q.named(q.total(w), "n")], grouped)
        size = q.named(q.double(q.over(exp.Sum(this=n), [part])), "size")
        within = q.double(n) / q.col("size")
        sums = [q.total(n), exp.Sum(this=within), exp.Sum(this=within * n)]
        labels = self.engine.fetch(q.grouped([y], sums, q.select([y, n, size], counts)))
        rows, groups, agreement = (sum(row[place] for row in labels) for place in (1, 2, 3))
        by_chance = sum(row[1] ** 2 for row in labels) / rows
        if len(labels) < 2 or not 1 < round(groups) < rows:
            return False
        # The share that random groups explain has a beta distribution, widest with two labels.
        explained, mean = (agreement - by_chance) / (rows - by_chance), (groups - 1) / (rows - 1)
        deviation = math.sqrt(2 * mean * (1 - mean) / (rows + 1))
        return bool(explained - mean > max(SIGMAS * deviation, LEAST_EXPLAINED * (1 - mean)))

    def _cells(self, cell: Expr) -> Query:
        cells = [q.named(cell, "v"), q.named(self.label, "y"), q.named(self.weight, "w")]
        return q.select(cells, pruner(self.relation)(cells))


def is_category(values: float, rows: float) -> bool:
    """Whether a key's values are few enough, or recur enough, to learn something about each."""
    return values <= (FEW_KEYS if rows <= ROWS_A_KEY * values else MANY_KEYS)


def _is_enough(clue: Clue, spread: Spread) -> bool:
    """Whether a column with this clue has the values of an identifier."""
    if spread.nearly_unique and spread.rows >= FEWEST_ROWS:
        return True
    match clue:
        case Clue.CONTACT:
            return True
        case Clue.PERSONAL:
            return spread.rows >= FEWEST_ROWS and spread.values > 2
        case Clue.TOKEN:
            return spread.values > HANDFUL
        case Clue.KEY:
            return not is_category(spread.values, spread.rows)
        case Clue.WEAK:
            return False
