"""Chance that depends only on what a row holds, so on no order of rows, thread or engine.

Every step is whole-number arithmetic, or floating-point arithmetic in a fixed order, which all
engines round alike. Different rows may share a hash, so none is ever used as a key.
"""

import random
from collections.abc import Iterable

from sqlglot import exp

from roughsql.queries import syntax as q
from roughsql.queries.syntax import Expr
from roughsql.sources.fields import Kind

PRIME = 2**31 - 1
MOST_CELLS = 64
"""A hash reads no more cells than this. Their terms then sum to less than 2**63."""


def hash_cells(cells: Iterable[tuple[Expr, Kind]], seed: int) -> Expr:
    """A number below PRIME, from a random linear combination of the first MOST_CELLS cells.

    Near values give related hashes, so pass it through `scramble` before using it as chance.
    """
    rng = random.Random(seed)
    terms = [
        _term(cell, kind, rng) for (cell, kind), _ in zip(cells, range(MOST_CELLS), strict=False)
    ]
    return q.bigint(exp.Floor(this=exp.Abs(this=q.add(terms)))) % PRIME


def scramble(number: Expr, seed: int) -> Expr:
    """A number below PRIME with no linear relation to `number`, which must not be negative."""
    rng = random.Random(seed + PRIME)
    first, second = ((number % PRIME * multiplier(rng) + multiplier(rng)) % PRIME for _ in range(2))
    return first * second % PRIME


def chance(number: Expr, seed: int) -> Expr:
    """A DOUBLE from 0 to below 1."""
    return q.double(scramble(number, seed)) * q.lit(1 / PRIME)


def multiplier(rng: random.Random) -> int:
    return 1 + int(rng.random() * (PRIME - 1))


def _term(cell: Expr, kind: Kind, rng: random.Random) -> Expr:
    """A DOUBLE below 1e16 in size. Small numbers are magnified, to keep their decimals."""
    factor, otherwise = 0.5 + rng.random() / 2, q.lit(rng.random() * 1e15)
    if kind is Kind.NOMINAL:
        hashed = q.double(q.text_hash(q.text(cell))) * q.lit(factor * 1e7)
        return exp.Coalesce(this=hashed, expressions=[otherwise])
    number = q.double(cell)
    size = exp.Abs(this=number)
    return q.case(
        (size < 10**6, number * q.lit(factor * 1e10)),
        (size < 10**16, number * q.lit(factor)),
        default=otherwise,
    )
