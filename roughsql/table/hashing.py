"""Chance that depends only on what a row holds, so on no order of rows, thread or engine.

Every step is whole-number arithmetic, or floating-point arithmetic in a fixed order, which all
engines round alike. Different rows may share a hash, so none is ever used as a key.
"""

import random
from collections.abc import Sequence
from typing import TypeAlias

from sqlglot import exp

from roughsql.io.sources.fields import Kind
from roughsql.sql import syntax as q
from roughsql.sql.syntax import Expr
from roughsql.table.scans import batches

Cells: TypeAlias = Sequence[tuple[Expr, Kind]]

PRIME = 2**31 - 1
"""The product of two smaller numbers fits a BIGINT on every engine."""
CELLS_A_SUM = 48
"""The terms of so many cells sum to less than 2**63, and PostgreSQL can join their text."""


def hash_cells(cells: Cells, seed: int) -> Expr:
    """A number below PRIME, from a random linear combination of the cells.

    Near values give related hashes, so pass it through `scramble` or `chance` before using it.
    """
    rng = random.Random(seed)
    sums = [_hash_of_sum(some, rng) for some in batches(cells, CELLS_A_SUM)]
    return sums[0] if len(sums) == 1 else exp.Paren(this=q.add(sums)) % PRIME


def scramble(number: Expr, seed: int) -> Expr:
    """A number below PRIME with no linear relation to `number`, which must not be negative."""
    rng = random.Random(seed + PRIME)
    first, second = ((number % PRIME * multiplier(rng) + multiplier(rng)) % PRIME for _ in range(2))
    return first * second % PRIME


def chance(number: Expr, seed: int) -> Expr:
    """A DOUBLE from 0 to below 1, from a number below PRIME.

    It is a random quadratic, so the chances of any three numbers are independent. Each row of a
    table needs one, and this takes half the divisions that `scramble` does.
    """
    rng = random.Random(seed + PRIME)
    linear = exp.Paren(this=number * multiplier(rng) + multiplier(rng)) % PRIME
    quadratic = exp.Paren(this=linear * number + multiplier(rng)) % PRIME
    return q.double(quadratic) * q.lit(1 / PRIME)


def multiplier(rng: random.Random) -> int:
    return 1 + int(rng.random() * (PRIME - 1))


def _hash_of_sum(cells: Cells, rng: random.Random) -> Expr:
    terms = [_term(cell, rng) for cell, kind in cells if kind is not Kind.NOMINAL]
    if texts := [cell for cell, kind in cells if kind is Kind.NOMINAL]:
        # One hash of all the text costs a fraction of one for each cell.
        parts = (exp.Coalesce(this=q.text(cell), expressions=[q.lit("?")]) for cell in texts)
        joined = exp.Concat(expressions=[x for part in parts for x in (part, q.lit(","))])
        terms.append(q.double(q.text_hash(joined)) * q.lit(1e6 * (1 + rng.random())))
    return q.bigint(exp.Floor(this=exp.Abs(this=q.add(terms)))) % PRIME


def _term(cell: Expr, rng: random.Random) -> Expr:
    """A DOUBLE below 1e16 in size. Small numbers are magnified, to keep their decimals.

    A NaN counts as missing. Most cells pass the first test, which needs no cast.
    """
    factor, otherwise = 0.5 + rng.random() / 2, q.lit(rng.random() * 1e15)
    number = q.double(cell)
    is_small = exp.Between(this=cell, low=q.lit(-(10**6)), high=q.lit(10**6))
    return q.case(
        (is_small, number * q.lit(factor * 1e10)),
        (exp.Abs(this=number) < 10**16, number * q.lit(factor)),
        default=otherwise,
    )
