"""The mixed table: amounts, counts, text and dates, as a warehouse has them, with a noisy outcome.

    python benchmarks/mixed.py ROWS FILE [SEED]

writes it as Parquet, or as CSV if FILE ends so. `mixed_sql` gives it as one SELECT, for a view.
Each cell is a hash of its row, its column and the seed, so no thread changes it.
"""

import math
import random
import sys
from itertools import accumulate
from pathlib import Path

import duckdb

DECISION = "outcome"
TRUE_COLUMNS = ("amount3", "amount7", "count0", "day0", "kind1", "kind2", "kind5")
KINDS = (2, 3, 5, 8, 12, 20, 50, 200, 2000)
LOG_ODDS = """-3 + 0.8 * ln(amount3 / 20) + 1.2 * (k2 = 1)::INT + 0.25 * count0
    - (k5 % 3 = 0)::INT + 1.5 * (amount7 > 40 AND k1 = 2)::INT + 0.8 * (d0 > 730)::INT"""
ZIPF, ZETA = 1.4, 3.10555
"""Zipf's exponent, and Riemann's zeta there."""


def mixed_sql(rows: int, seed: int = 0) -> str:
    """A counter `id`; amount0-11, count0-5, kind0-8 and day0-1; and `outcome`, yes or no."""

    def uniform(name: str) -> str:
        salt = random.Random(f"{name} {seed}").getrandbits(62)
        return f"((hash(xor(id, {salt})) >> 12)::BIGINT + 0.5::DOUBLE) / {2**52}"

    def amount(name: str) -> str:  # Lognormal, by Box and Muller.
        normal = f"sqrt(-2 * ln({uniform(name)})) * cos(2 * pi() * {uniform(name + ' angle')})"
        return f"greatest(round(exp(3 + {normal}), 2), 0.01)"

    counts = {f"count{j}": _poisson(f"u_count{j}", 2 + 3 * j) for j in range(6)}
    kinds = {f"k{j}": f"{_zipf(f'u_k{j}')} % {size}" for j, size in enumerate(KINDS)}
    chances = [f"{uniform(name)} AS u_{name}" for name in (*counts, *kinds)]
    numbers = [
        *(f"{amount(f'amount{j}')} AS amount{j}" for j in range(12)),
        *(f"{drawn} AS {name}" for name, drawn in (counts | kinds).items()),
        *(f"floor(1000 * {uniform(f'day{j}')})::INT AS d{j}" for j in range(2)),
    ]
    shown = [
        *(f"amount{j}" for j in range(12)),
        *counts,
        *(f"'v' || k{j} AS kind{j}" for j in range(len(KINDS))),
        *(f"DATE '2022-01-01' + d{j} AS day{j}" for j in range(2)),
    ]
    shown[1] = f"CASE WHEN {uniform('missing')} >= 0.1 THEN amount1 END AS amount1"
    yes = f"{uniform(DECISION)} < 1 / (1 + exp(-({LOG_ODDS})))"
    return f"""
        WITH chances AS (SELECT id, {", ".join(chances)} FROM range({rows}) AS t(id)),
        numbers AS (SELECT id, {", ".join(numbers)} FROM chances)
        SELECT id, {", ".join(shown)}, CASE WHEN {yes} THEN 'yes' ELSE 'no' END AS {DECISION}
        FROM numbers"""


def write_mixed(path: Path, rows: int, seed: int = 0) -> Path:
    duckdb.connect().execute(f"COPY ({mixed_sql(rows, seed)}) TO ?", [str(path)]).close()
    return path


def _inverse(chance: str, reached: list[float], first: int = 0) -> str:
    """The number of entries of `reached` that lie below `chance`, by nested halving."""
    if not reached:
        return str(first)
    middle = len(reached) // 2
    below = _inverse(chance, reached[:middle], first)
    above = _inverse(chance, reached[middle + 1 :], first + middle + 1)
    return f"CASE WHEN {chance} <= {reached[middle]:.12e} THEN {below} ELSE {above} END"


def _poisson(chance: str, mean: float) -> str:
    most = round(mean + 7 * math.sqrt(mean))
    shares = (math.exp(-mean) * mean**count / math.factorial(count) for count in range(most))
    return _inverse(chance, list(accumulate(shares)))


def _zipf(chance: str) -> str:
    """1 with its exact share. For the others, an integral stands for the sum of the tail."""
    tail = f"pow({chance} * {(ZIPF - 1) * ZETA:e}, {-1 / (ZIPF - 1):e}) + 0.5"
    rank = f"floor(least({tail}, 1e15))::BIGINT"
    return f"CASE WHEN {chance} > {1 - 1 / ZETA:e} THEN 1 ELSE {rank} END"


if __name__ == "__main__":
    write_mixed(Path(sys.argv[2]), int(sys.argv[1]), *map(int, sys.argv[3:]))
