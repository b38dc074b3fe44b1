"""Tells whether rows that are equal in every attribute are copies, or different people.

A *pattern* is one combination of values. Where the columns allow few patterns, many people share
each, and a new row will have one that was seen. Where the columns could tell all rows apart, equal
rows are one row written several times, and a model that has seen one has seen the others.
"""

import math
from dataclasses import dataclass

from sqlglot import exp

from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr, Query, Relation
from roughsql.sources.fields import Kind
from roughsql.table.decision_table import RECORDS, TIME, DecisionTable, value
from roughsql.table.hashing import MOST_CELLS, PRIME, hash_cells
from roughsql.table.scans import batches

FEWEST_PATTERNS = 20
"""Fewer are the cells of a small cross table, however many columns spell them."""
MOST_COPIES = 10
"""More equal rows than this are a crowd, such as all customers who never bought anything."""
MANY_PATTERNS = 100
"""Unless there are this many patterns, their rows agree on the label, and most have as many."""
MOST_FILLED = 0.6
"""If the rows show more than this share of the patterns that the columns allow, they allow few."""
COLUMNS_A_STEP = 16
"""For speed only. So many columns nearly always settle that patterns are plenty."""


@dataclass(frozen=True)
class Copies:
    """The defaults say that there are none."""

    times: int = 1
    """Every row is there this many times, or a multiple of it."""
    most: int = 0
    """The rows of a pattern are copies if they are no more than this many."""
    rows: int = 0
    """The rows that are copies, not counting the first of each."""


def distinct_rows(table: DecisionTable) -> Query:
    """Each different row once, with `n`, how often it is there, in place of its weight.

    With fractional weights, rows differ by their weight too, which is the column `row_weight`.
    """
    keys = _content(table)
    if table.fractional:
        keys.append(q.named(q.whole_division(q.col("w"), q.col(RECORDS)), "row_weight"))
    n = q.total(q.col(RECORDS if table.fractional else "w"))
    return q.grouped(keys, [q.named(n, "n")], table.relation)


def weights_of(table: DecisionTable, n: Expr) -> list[Expr]:
    """The columns of `table.relation` for a row of `distinct_rows` that is there `n` times."""
    if table.fractional:
        return [*_content(table), q.named(n * q.col("row_weight"), "w"), q.named(n, RECORDS)]
    return [*_content(table), q.named(n, "w")]


def with_patterns(table: DecisionTable) -> Query:
    """`distinct_rows`, with `pattern`: a number above 0 that only rows of one pattern share.

    Rows at different times are different events, so the time is part of a pattern.
    """
    by_variety = sorted(table.columns, key=lambda c: -(table.attributes[c].distinct or math.inf))
    cells = [(value(column), table.attributes[column].kind) for column in by_variety]
    if table.time:
        cells.insert(0, (q.col(TIME), table.time.kind))
    return numbered(distinct_rows(table), cells, "pattern")


def numbered(rows: Query | Relation, cells: list[tuple[Expr, Kind]], name: str) -> Query:
    """`rows`, with a number for each different value of `cells`. Its remainder by PRIME is their
    hash, and its quotient tells apart the values that share one."""
    h = q.col(f"{name}_hash")
    hashed = q.select([q.star(), q.named(hash_cells(cells[:MOST_CELLS], seed=0), h.name)], rows)
    rank = q.bigint(q.over(exp.DenseRank(), [h], [cell for cell, _ in cells]))
    return q.select([q.star(), q.named(rank * PRIME + h, name)], hashed)


def find_copies(table: DecisionTable, rows: Relation, drawn_from: int | None = None) -> Copies:
    """`rows` holds `with_patterns(table)`.

    If `table` is a sample, equal rows that chance explains among `drawn_from` rows are no copies.
    """
    n, m = q.cols("nm")
    sized = q.select([n, q.named(q.bigint(q.over(exp.Sum(this=n), [q.col("pattern")])), "m")], rows)
    found: list[tuple[int, int, int]] = table.engine.fetch(q.grouped([n, m], [q.count()], sized))
    rows_by_size: dict[int, int] = {}
    for count, size, cells in found:
        rows_by_size[size] = rows_by_size.get(size, 0) + count * cells
    total, cells = sum(rows_by_size.values()), sum(row[2] for row in found)
    patterns = sum(count // size for size, count in rows_by_size.items())
    if patterns == total or patterns < FEWEST_PATTERNS:
        return Copies()

    population = drawn_from or total
    agreeing = _chance_of_agreeing(table, rows, total, negligible=1e-3 / population)
    filled = patterns * agreeing
    times = _common_factor({count for count, _, _ in found}, total / cells, filled)

    # From here on, each set of `times` equal rows counts as one.
    typical = total / times / patterns
    agree_on_label = patterns >= MANY_PATTERNS and cells <= 1.05 * patterns
    most = max(MOST_COPIES, math.ceil(4 * typical) if agree_on_label else 0)
    partners = sum(count * (size / times - 1) for size, count in rows_by_size.items()) / total
    by_chance = (population / times - 1) * agreeing
    if filled > MOST_FILLED or typical > most or partners <= 2 * by_chance:
        most = 0
    originals = sum(
        count // (size if size <= most * times else times) for size, count in rows_by_size.items()
    )
    return Copies(times, most * times, total - originals)


def _common_factor(counts: set[int], mean_count: float, filled: float) -> int:
    """The factor that all counts share, unless something other than copying explains it."""
    factor = math.gcd(*counts)
    replicated_design = len(counts) == 1 and (filled > 1 - 1e-9 or factor > MOST_COPIES)
    rounded_counts = factor >= MOST_COPIES and mean_count > 3 * factor
    return 1 if replicated_design or rounded_counts else factor


def _chance_of_agreeing(
    table: DecisionTable, rows: Relation, total: int, negligible: float
) -> float:
    """That two rows would be equal in every attribute, were the attributes independent."""
    chance, n = 1.0, q.double(q.col("n"))
    cells = [*map(value, table.columns), *q.cols([TIME] if table.time else [])]
    for some in batches(cells, COLUMNS_A_STEP):
        counts = [q.grouped([cell], [q.named(q.total(q.col("n")), "n")], rows) for cell in some]
        squares = [q.select([exp.Sum(this=n * n)], by_value) for by_value in counts]
        for (pairs,) in sorted(table.engine.fetch(q.union_all(squares))):
            chance *= pairs / total**2
        if chance < negligible:
            break
    return chance


def _content(table: DecisionTable) -> list[Expr]:
    others = ["y", *(name for name in table.carried if name != RECORDS)]
    return [*map(value, table.columns), *q.cols(others)]
