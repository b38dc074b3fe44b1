"""Finds *cases* that no identifier names: people or shops that have several rows each.

A model that has seen one row of a person can recognise the others by their age, income and region,
so its held-out figures would be those of people it knows. As in record linkage:

    match some rows each with the row that is most like it
    the key is the columns in which the best matches agree
    drop those in which rows agree merely because they have few values
    the key names cases if nearly all its columns are decided by the others
    see whether the outcomes agree within a case far more than between neighbouring ones
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr, Query
from roughsql.table.decision_table import GROUP, Attribute, DecisionTable, value, value_name
from roughsql.table.hashing import hash_cells, scramble
from roughsql.table.identifiers import FEW_KEYS, HANDFUL

MOST_COLUMNS = 48
"""Rows are compared in no more columns. So many tell any two people apart."""
MATCHED_ROWS = 60
BEST_SHARE, LEAST_SHARE = 0.75, 0.2
"""Only the best matches are believed, since a case may have just one row: more so in a sample."""
AGREED = 0.9
"""A column is in the key if this share of the best matches agree in it."""
BY_CHANCE = 1 / 3
"""It leaves the key if chance explains this share of the pairs that agree in the whole key."""
FEWEST_ROWS, MOST_ROWS = 1.9, 100
"""Of the average case, in the table. With fewer, hardly a row has another to be recognised by. A
value with more is a category, about which a model should learn."""
DECIDED = 0.95
"""The others decide a column if without it the key keeps this share of its values."""
EVEN = 0.75
"""A column in which more of all pairs agree is nearly constant, and seems decided by any."""
SIGMAS = 1.0
"""The standard errors by which the outcome must agree within cases. Few, since keeping rows
together without need costs little."""


@dataclass(frozen=True)
class Cases:
    key: tuple[int, ...]
    """The columns that tell the cases apart."""
    shared: tuple[int, ...]
    """The others in which a case's rows agree."""
    count: int
    """In the sample."""
    share_an_outcome: bool
    """Only then must the folds keep each case whole."""


def find_cases(sample: DecisionTable, table_rows: int) -> Cases | None:
    """`table_rows` are those from which the sample was drawn."""
    if len(sample.columns) < 3:  # Two to agree in, and one in which the rows of a case differ.
        return None
    by_variety = sorted(sample.columns, key=lambda c: -(sample.attributes[c].distinct or math.inf))
    rows = _Rows(sample, sorted(by_variety[:MOST_COLUMNS]), table_rows / sample.rows)
    try:
        return _cases(rows) if rows.count > 2 * HANDFUL else None
    finally:
        sample.engine.drop(rows.relation)


def grouped_by(sample: DecisionTable, key: Sequence[int]) -> DecisionTable:
    """The sample with a group for each value of the key."""
    number = q.bigint(q.over(exp.DenseRank(), order=[value(column) for column in key]))
    query = q.select([q.star(), q.named(number, GROUP)], sample.relation)
    group = Attribute(" and ".join(sample.names(key)), Kind.NUMBER, integer=True)
    return replace(sample, relation=sample.engine.materialize(query), group=group)


def _cases(rows: "_Rows") -> Cases | None:
    key = rows.agreed_in()
    while len(key) > 1:
        whole, *parts = rows.sizes([key, *([c for c in key if c != gone] for gone in key)])
        without = dict(zip(key, parts, strict=True))
        # By chance, a column is as likely to agree where the rest of the key does as anywhere.
        by_chance = {c: (without[c].pairs - whole.pairs) * rows.odds(c) for c in key}
        if all(pairs <= BY_CHANCE * whole.pairs for pairs in by_chance.values()):
            break
        key = [c for c in key if by_chance[c] <= BY_CHANCE * whole.pairs]
    else:
        return None
    even = [c for c in key if rows.agreeing[c] <= EVEN]
    decided = [c for c in even if without[c].values >= DECIDED * whole.values]
    if len(decided) < max(1, AGREED * len(even) - 1):
        return None
    if whole.values < FEW_KEYS and rows.effective_values(key) <= HANDFUL:
        return None  # These are kinds, such as mammals and birds, which new rows will have too.
    first, *others = key = sorted(key, key=rows.agreeing.__getitem__)
    filled = whole.values * math.prod(rows.agreeing[c] for c in others)
    if first in decided and len(others) > 1 and filled > 1:
        return None  # The others fill a cross table, and the first is a formula of them.
    if not FEWEST_ROWS <= rows.size(whole.values) <= MOST_ROWS:
        return None
    alike = rows.share_an_outcome(key)
    if rows.values[first] >= AGREED * whole.values:
        return Cases((first,), tuple(others), whole.values, alike)
    is_a_cross = _is_a_cross(rows, first, others, whole)
    return None if is_a_cross else Cases(tuple(key), (), whole.values, alike)


def _is_a_cross(rows: "_Rows", first: int, others: Sequence[int], whole: "_Size") -> bool:
    """Whether the first column agrees by chance where the rest of the key does. Formulas of it,
    such as a date's week, hide that from the near misses, so they are left out here."""
    beside = zip(others, rows.sizes([[first, column] for column in others]), strict=True)
    rest = [column for column, size in beside if rows.values[first] < DECIDED * size.values]
    missed = rows.sizes([rest])[0].pairs - whole.pairs if rest else 0.0
    return missed * rows.odds(first) > BY_CHANCE * whole.pairs


class _Size(NamedTuple):
    """Of a key."""

    values: int
    pairs: float
    """The ordered pairs of different rows that agree in it."""


class _Rows:
    """The sample's different rows, in a few columns. Each has `place`, from 1 in a random order,
    and its `n` and `hits`: its rows, and those with the commonest label or above the mean."""

    def __init__(self, sample: DecisionTable, columns: Sequence[int], thinning: float) -> None:
        self.engine, self.thinning, y = sample.engine, thinning, q.col("y")
        self.attributes = sample.attributes
        commonest = max(range(len(sample.labels)), key=lambda k: sample.labels[k].rows, default=0)
        hit = _flag(y > q.lit(sample.mean) if sample.numeric else y.eq(commonest))
        cells = [value(column) for column in columns]
        sums = [q.named(q.count(), "n"), q.named(q.total(hit), "hits")]
        distinct = q.grouped(cells, sums, sample.select([*cells, y]))
        h = hash_cells([(value(c), sample.attributes[c].kind) for c in columns], seed=0)
        hashed = q.select([q.star(), q.named(h, "h")], distinct)
        place = q.over(exp.RowNumber(), order=[scramble(q.col("h"), 0), *cells])
        self.relation = self.engine.materialize(
            q.select([*cells, *q.cols(["n", "hits"]), q.named(place, "place")], hashed)
        )
        totals = q.select([q.count(), *map(q.total, q.cols(["n", "hits"]))], self.relation)
        [(self.count, self.rows, hits)] = self.engine.fetch(totals)
        self.rate = hits / self.rows
        found = dict(zip(columns, self.sizes([[column] for column in columns]), strict=True))
        self.values = {column: values for column, (values, _) in found.items()}
        self.agreeing: dict[int, float] = {
            column: (pairs + self.count) / self.count**2
            for column, (values, pairs) in found.items()
            if values > 1 and self.size(values) >= FEWEST_ROWS
        }
        """The chance that two rows agree, in each column whose values recur enough for a key."""

    def size(self, values: int) -> float:
        """About how many of the table's rows share one of so many values."""
        return float(1 + (self.count / values - 1) * self.thinning)

    def odds(self, column: int) -> float:
        return self.agreeing[column] / (1 - self.agreeing[column])

    def agreed_in(self) -> list[int]:
        """The columns in which the best matches agree. A rarer agreement counts for more."""
        if len(self.agreeing) < 2:
            return []
        agrees = {column: self._agrees(column) for column in self.agreeing}
        weights = {column: round(-10 * math.log(self.agreeing[column])) for column in agrees}
        matched = q.select([q.star()], self.relation, where=q.col("place") <= MATCHED_ROWS)
        # One number orders the matches by their score, and still says in which columns they agree.
        score = q.add(
            q.case((test, q.bigint((weights[c] << len(agrees)) + (1 << bit))), default=0)
            for bit, (c, test) in enumerate(agrees.items())
        )
        own, other = q.col("place", "m"), q.col("place", "t")
        best = q.grouped(
            [own], [q.maximum(score)], self.relation, q.join(matched, "m"), where=own.neq(other)
        )
        found = sorted((number for _, number in self.engine.fetch(best)), reverse=True)
        found = found[: math.ceil(max(BEST_SHARE / self.thinning, LEAST_SHARE) * len(found))]
        return [
            column
            for bit, column in enumerate(agrees)
            if sum(number >> bit & 1 for number in found) >= AGREED * len(found)
        ]

    def sizes(self, keys: Sequence[Sequence[int]]) -> list[_Size]:
        n = q.double(q.col("different"))
        sums = [
            q.select([q.lit(place), q.count(), exp.Sum(this=n * (n - 1))], self._granules(key))
            for place, key in enumerate(keys)
        ]
        return [_Size(*row[1:]) for row in sorted(self.engine.fetch(q.union_all(sums)))]

    def effective_values(self, key: Sequence[int]) -> float:
        """Kish's count of the key's values, which is low if a few of them hold most rows."""
        n = q.double(q.col("n"))
        [(squares,)] = self.engine.fetch(q.select([exp.Sum(this=n * n)], self._granules(key)))
        return float(self.rows**2 / squares)

    def share_an_outcome(self, key: Sequence[int]) -> bool:
        """Whether the outcome's covariance within a case is beyond chance, and over twice that with
        the case before it. Where neighbours agree as well, the key has an effect that holds."""
        n, hits, variance = q.double(q.col("n")), q.col("hits"), self.rate * (1 - self.rate)
        excess = exp.Paren(this=hits - n * q.lit(self.rate))
        squares = hits * q.lit(1 - 2 * self.rate) + n * q.lit(self.rate**2)
        before = q.over(exp.Lag(this=excess / n), order=[value(column) for column in key])
        parts = {"pairs": n * (n - 1), "own": excess * excess - squares, "near": excess * before}
        terms = q.select(map(q.named, parts.values(), parts), self._granules(key))
        sums = q.select([exp.Sum(this=q.col(name)) for name in parts], terms)
        [(pairs, own, near)] = self.engine.fetch(sums)
        is_real = own > SIGMAS * variance * math.sqrt(2 * pairs)
        return bool(is_real and own / pairs > 2 * near / self.rows)

    def _agrees(self, column: int) -> Expr:
        one, other = (q.col(value_name(column), alias) for alias in "tm")
        neither = q.all_of([q.is_null(one), q.is_null(other)])
        return q.any_of([one.eq(other), *[neither] * self.attributes[column].missing])

    def _granules(self, key: Sequence[int]) -> Query:
        sums = [q.named(q.total(q.col(name)), name) for name in ("n", "hits")]
        different = q.named(q.count(), "different")
        return q.grouped([value(column) for column in key], [different, *sums], self.relation)


def _flag(test: Expr) -> Expr:
    return q.case((test, 1), default=0)
