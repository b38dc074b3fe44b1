"""Tells whether rows that are equal in every attribute are copies, or different people.

Where the columns allow few patterns, many people share each, and a new row will have one that was
seen. Where the columns could tell all rows apart, equal rows are one row written several times, and
a model that has seen one has seen the others.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.table.decision_table import TIME, DecisionTable, value
from roughsql.table.patterns import Patterns, copies_in_row
from roughsql.table.scans import batches

FEWEST_PATTERNS = 20
"""Fewer are the cells of a small cross table, however many columns spell them."""
MOST_COPIES = 10
"""More equal rows than this are a crowd, such as all customers who never bought anything."""
MANY_PATTERNS = 100
"""Unless there are this many patterns, their rows agree on the label, and most have as many."""
MOST_FILLED = 0.6
"""If the rows show more than this share of the patterns that the columns allow, they allow few."""
EVEN = 0.75
"""A column in which more of all pairs agree has too few near misses to judge by."""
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
    inflation: float = 1.0
    """All rows, over those that are left without the copies."""


def find_copies(of: Patterns, drawn_from: int | None = None) -> Copies:
    """In a sample, equal rows that chance explains among `drawn_from` rows don't count."""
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

    population = drawn_from or total
    agreeing = _chance_of_agreeing(table, total, negligible=1e-3 / population)
    filled = patterns * agreeing
    times = _common_factor({count for count, _, _ in found}, total / cells, filled)

    # From here on, each set of `times` equal rows counts as one.
    typical = total / times / patterns
    agree_on_label = patterns >= MANY_PATTERNS and cells <= 1.05 * patterns
    most = max(MOST_COPIES, math.ceil(4 * typical) if agree_on_label else 0)
    partners = sum(count * (size / times - 1) for size, count in rows_by_size.items()) / total
    by_chance = (population / times - 1) * agreeing
    are_few = filled > MOST_FILLED or typical > most or partners <= 2 * by_chance
    if are_few or partners * total * times <= 2 * _equal_pairs_by_chance(table, total):
        most = 0
    originals = sum(
        count // (size if size <= most * times else times) for size, count in rows_by_size.items()
    )
    return Copies(times, most * times, total - originals, total / originals)


def _common_factor(counts: set[int], mean_count: float, filled: float) -> int:
    """The factor that all counts share, unless something other than copying explains it."""
    factor = math.gcd(*counts)
    replicated_design = len(counts) == 1 and (filled > 1 - 1e-9 or factor > MOST_COPIES)
    rounded_counts = factor >= MOST_COPIES and mean_count > 3 * factor
    return 1 if replicated_design or rounded_counts else factor


def _chance_of_agreeing(table: DecisionTable, total: int, negligible: float) -> float:
    """That two rows would be equal in every attribute, were the attributes independent."""
    chance = 1.0
    for some in batches(_cells(table), COLUMNS_A_STEP):
        chance *= math.prod(pairs / total**2 for pairs in _pairs(table, [[x] for x in some]))
        if chance < negligible:
            break
    return chance


def _equal_pairs_by_chance(table: DecisionTable, total: int) -> float:
    """Going by the near misses: pairs that differ in just one column, which is as likely to agree
    there as anywhere. Related columns make many of those, as among the animals of a zoo. Copying
    makes none.
    """
    cells = _cells(table)
    agreeing = [pairs / total**2 for pairs in _pairs(table, [[x] for x in cells[:COLUMNS_A_STEP]])]
    even = [place for place, share in enumerate(agreeing) if share <= EVEN]
    equal, *near = _pairs(table, [cells, *(cells[:at] + cells[at + 1 :] for at in even)])
    odds = (agreeing[place] / (1 - agreeing[place]) for place in even)
    return max(((pairs - equal) * x for pairs, x in zip(near, odds, strict=True)), default=0.0)


def _cells(table: DecisionTable) -> list[Expr]:
    return [*map(value, table.columns), *q.cols([TIME] if table.time else [])]


def _pairs(table: DecisionTable, sets: Sequence[Sequence[Expr]]) -> list[float]:
    """For each set of cells, the ordered pairs of rows that agree in it, each with itself too."""
    n, copies = q.double(q.col("n")), q.named(q.total(copies_in_row(table)), "n")
    counts = (q.grouped(cells, [copies], table.select([*cells, copies])) for cells in sets)
    squares = [q.select([q.lit(k), exp.Sum(this=n * n)], own) for k, own in enumerate(counts)]
    return [pairs for _, pairs in sorted(table.engine.fetch(q.union_all(squares)))]
