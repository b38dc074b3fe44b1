"""Merges equal rows, and numbers their *patterns*: the combinations of the attributes' values."""

import math
from dataclasses import dataclass

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.sql import syntax as q
from roughsql.sql.pruning import pruner
from roughsql.sql.syntax import Expr, Query, Relation
from roughsql.table.decision_table import GROUP, RECORDS, TIME, DecisionTable, value
from roughsql.table.hashing import PRIME, Cells, hash_cells

HASHED_CELLS = 48
"""A pattern's hash reads only so many cells, the most varied. The rest break ties."""
ROW_WEIGHT = "row_weight"
"""With fractional weights, the `w` of a single row. Rows that differ in it are never merged."""


@dataclass(frozen=True)
class Patterns:
    """Each different row of a table once, in two relations that `same_row` joins.

    Both have `pattern`, `y` and `n`: how often the row is there. Rows at different times are
    different events, so the time is part of a pattern.
    """

    table: DecisionTable
    rows: Relation
    """With all columns of `distinct_rows`."""
    keys: Relation
    """Without the attributes, so cheap to sort however wide the table is. If the table has a
    group, `member_of` numbers it as `pattern` numbers the pattern."""

    @classmethod
    def of(cls, table: DecisionTable) -> "Patterns":
        engine, attributes = table.engine, table.attributes
        by_variety = sorted(table.columns, key=lambda c: -(attributes[c].distinct or math.inf))
        cells: list[tuple[Expr, Kind]] = [(q.col(TIME), table.time.kind)] if table.time else []
        cells += [(value(column), attributes[column].kind) for column in by_variety]
        rows = _if_hashes_differ(table, cells) if len(cells) > HASHED_CELLS else None
        rows = rows or engine.materialize(_numbered(distinct_rows(table), cells, "pattern"))
        names = ["pattern", "n", *_beside_attributes(table), *[ROW_WEIGHT] * table.fractional]
        keys: Query = q.select(q.cols(names), pruner(rows)(q.cols(names)))
        if table.group:
            keys = _numbered(keys, [(q.col(GROUP), table.group.kind)], "member_of")
        return cls(table, rows, engine.materialize(keys))

    @property
    def key(self) -> list[str]:
        """The columns that tell the rows apart."""
        optional = {ROW_WEIGHT: self.table.fractional, GROUP: self.table.group}
        return ["pattern", "y", *(name for name, there in optional.items() if there)]

    def same_row(self, prefix: str) -> Expr:
        """Whether the columns of `key` equal those whose names start with `prefix`."""
        tests: dict[str, Expr] = {name: q.col(name).eq(q.col(prefix + name)) for name in self.key}
        if GROUP in tests:
            neither = q.all_of(q.is_null(q.col(name)) for name in (GROUP, prefix + GROUP))
            tests[GROUP] = q.any_of([tests[GROUP], neither])
        return q.all_of(tests.values())

    def drop(self) -> None:
        self.table.engine.drop(self.keys)
        self.table.engine.drop(self.rows)


def distinct_rows(table: DecisionTable) -> Query:
    """SELECT v0, …, y, SUM(w) AS n FROM table GROUP BY v0, …, y"""
    keys = [*_content(table), *_row_weight(table)]
    return q.grouped(keys, [q.named(q.total(copies_in_row(table)), "n")], table.relation)


def copies_in_row(table: DecisionTable) -> Expr:
    """How many equal rows a row of `table.relation` stands for."""
    return q.col(RECORDS if table.fractional else "w")


def as_table_row(table: DecisionTable, n: Expr) -> list[Expr]:
    """The columns of `table.relation`, for `n` copies of a row of `distinct_rows`."""
    if table.fractional:
        return [*_content(table), q.named(n * q.col(ROW_WEIGHT), "w"), q.named(n, RECORDS)]
    return [*_content(table), q.named(n, "w")]


def _numbered(rows: Query, cells: Cells, name: str) -> Query:
    """`rows`, with a number for each different value of `cells`. Its remainder by PRIME is their
    hash, and its quotient, from 1, tells apart the values that share a hash."""
    h = q.col(f"{name}_hash")
    hashed = q.select([q.star(), q.named(hash_cells(cells[:HASHED_CELLS], seed=0), h.name)], rows)
    rank = q.bigint(q.over(exp.DenseRank(), [h], [cell for cell, _ in cells]))
    return q.select([q.star(), q.named(rank * PRIME + h, name)], hashed)


def _if_hashes_differ(table: DecisionTable, cells: Cells) -> Relation | None:
    """What grouping and numbering would give, if there is nothing for them to do.

    For speed only: engines take seconds to group and sort by thousands of columns.
    """
    h = hash_cells(cells[:HASHED_CELLS], seed=0)
    counts = [q.count(), q.count(exp.Distinct(expressions=[h]))]
    [(rows, hashes)] = table.engine.fetch(q.select(counts, table.select([h])))
    if hashes < rows:
        return None
    added = [q.named(copies_in_row(table), "n"), q.named(h + PRIME, "pattern"), *_row_weight(table)]
    return q.subquery(q.select([*_content(table), *added], table.relation))


def _content(table: DecisionTable) -> list[Expr]:
    return [*map(value, table.columns), *q.cols(_beside_attributes(table))]


def _beside_attributes(table: DecisionTable) -> list[str]:
    return ["y", *(name for name in table.carried if name != RECORDS)]


def _row_weight(table: DecisionTable) -> list[Expr]:
    each = q.whole_division(q.col("w"), q.col(RECORDS))
    return [q.named(each, ROW_WEIGHT)] if table.fractional else []
