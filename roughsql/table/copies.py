"""Which rows that are equal in every attribute stay in one fold.

They may be copies, or different people. Keeping them together can only understate a model, so a
pattern stays together unless it is common: unless a new row will probably have a pattern that was
seen, as in a cross table.
"""

import math
from dataclasses import dataclass

from sqlglot import exp

from roughsql.sql import syntax as q
from roughsql.table.decision_table import TIME, DecisionTable, value
from roughsql.table.patterns import Patterns, copies_in_row
from roughsql.table.scans import batches

FEWEST_PATTERNS = 10
"""Fewer are the cells of a small cross table, however many columns spell them, and would not give
each fold two."""
MOST_COPIES = 10
"""More equal rows than this are a crowd, such as all customers who never bought anything."""
MANY_PATTERNS = 100
"""Unless there are this many patterns, their rows agree on the label, and most have as many."""
MOST_FILLED = 0.6
"""If the rows show more than this share of the patterns that the columns allow, they allow few."""
BEYOND_CHANCE = 1.5
"""Equal rows count as copies if they are so many times what independent columns would give."""
COLUMNS_A_STEP = 16
"""For speed only. So many columns nearly always settle that patterns are plenty."""


@dataclass(frozen=True)
class Copies:
    """The defaults say that there are none."""

    times: int = 1
    """Every row is there this many times, or a multiple of it."""
    most: int = 0
    """The rows of a pattern stay together if they are no more than this many."""
    rows: int = 0
    """The rows that are copies, not counting the first of each. 0 if chance explains them."""
    inflation: float = 1.0
    """All rows, over those that are left without the copies."""


def find_copies(of: Patterns) -> Copies:
    table, rows = of.table, of.keys
    # (pattern, y, n) → (n, the rows of its pattern, how many cells have both)
    in_pattern = q.total_over(q.col("n"), [q.col("pattern")])
    sized = q.select([q.col("n"), q.named(in_pattern, "in_pattern")], rows)
    counted = q.grouped(q.cols(["n", "in_pattern"]), [q.count()], sized)
    found: list[tuple[int, int, int]] = table.engine.fetch(counted)
    rows_by_size: dict[int, int] = {}
    for count, size, cells in found:
        rows_by_size[size] = rows_by_size.get(size, 0) + count * cells
    total, cells = sum(rows_by_size.values()), sum(row[2] for row in found)
    patterns = sum(count // size for size, count in rows_by_size.items())
    if patterns == total or patterns < FEWEST_PATTERNS:
        return Copies()

    agreeing = _chance_of_agreeing(table, total, negligible=1e-3 / total)
    filled = patterns * agreeing
    times = _common_factor({count for count, _, _ in found}, total / cells, filled)

    # From here on, each set of `times` equal rows counts as one.
    partners = sum(count * (size / times - 1) for size, count in rows_by_size.items()) / total
    are_copies = partners > BEYOND_CHANCE * (total / times - 1) * agreeing
    most = MOST_COPIES if are_copies or filled <= MOST_FILLED else 0
    if are_copies and patterns >= MANY_PATTERNS and cells <= 1.05 * patterns:
        most = max(most, math.ceil(4 * total / times / patterns))
    originals = sum(
        count // (size if are_copies and size <= most * times else times)
        for size, count in rows_by_size.items()
    )
    return Copies(times, most * times, total - originals, total / originals)


def copied_share(table: DecisionTable) -> float:
    """The share of the rows that equal an earlier one in every attribute and in the decision."""
    rows = table.select([*map(value, table.columns), q.col("y")])
    different = q.grouped([*map(value, table.columns), q.col("y")], [], rows)
    [(count,)] = table.engine.fetch(q.select([q.count()], different))
    return float(1 - count / table.rows)


def _common_factor(counts: set[int], mean_count: float, filled: float) -> int:
    """The factor that all counts share, unless something other than copying explains it."""
    factor = math.gcd(*counts)
    replicated_design = len(counts) == 1 and (filled > 1 - 1e-9 or factor > MOST_COPIES)
    rounded_counts = factor >= MOST_COPIES and mean_count > 3 * factor
    return 1 if replicated_design or rounded_counts else factor


def _chance_of_agreeing(table: DecisionTable, total: int, negligible: float) -> float:
    """That two rows would be equal in every attribute, were the attributes independent."""
    cells = [*map(value, table.columns), *q.cols([TIME] if table.time else [])]
    n, copies = q.double(q.col("n")), q.named(q.total(copies_in_row(table)), "n")
    chance = 1.0
    for some in batches(cells, COLUMNS_A_STEP):
        counts = (q.grouped([cell], [copies], table.select([cell, copies])) for cell in some)
        squares = q.union_all([q.select([exp.Sum(this=n * n)], own) for own in counts])
        chance *= math.prod(pairs / total**2 for (pairs,) in sorted(table.engine.fetch(squares)))
        if chance < negligible:
            break
    return chance
