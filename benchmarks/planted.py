"""Tables of 5,000 rows whose relevant columns are known. Each maker returns (table, columns)."""

from itertools import product

import duckdb
import mixed
import pyarrow as pa
from common import TRUE_COLUMNS

ROWS = 5000


def categories(rng, count, sizes=(2, 3, 4, 5)):
    sized = {f"x{j:02}": rng.choice(sizes) for j in range(count)}
    return {name: rng.choices(range(size), k=ROWS) for name, size in sized.items()}


def finished(columns, labels, relevant):
    return pa.table(columns | {"class": labels}), set(relevant)


def three_of_thirty(rng, many_valued=False):
    columns = categories(rng, 30)
    relevant = rng.sample(sorted(columns), 3)
    cells = list(product(*(sorted(set(columns[name])) for name in relevant)))
    rule = dict(zip(cells, rng.sample([i % 3 for i in range(len(cells))], len(cells)), strict=True))
    rows = zip(*(columns[name] for name in relevant), strict=True)
    labels = [rng.randrange(3) if rng.random() < 0.02 else rule[row] for row in rows]
    for values in (200, 1500) if many_valued else ():
        columns[f"junk{values}"] = [f"v{rng.randrange(values)}" for _ in range(ROWS)]
    return finished(columns, labels, relevant)


def xor(rng, continuous=False):
    columns = categories(rng, 50, sizes=[2])
    if continuous:
        columns = {name: [rng.gauss(0, 1) for _ in range(ROWS)] for name in columns}
    a, b = rng.sample(sorted(columns), 2)
    labels = [int((x > 0) != (y > 0)) for x, y in zip(columns[a], columns[b], strict=True)]
    return finished(columns, labels, [a, b])


def rare_rule(rng):
    columns = categories(rng, 30, sizes=[2, 3, 5, 10])
    a, b = rng.sample(sorted(columns), 2)
    columns |= {name: rng.choices(range(10), k=ROWS) for name in (a, b)}
    labels = [int(x == 3 and y == 7) for x, y in zip(columns[a], columns[b], strict=True)]
    return finished(columns, labels, [a, b])


def shuffled(rng):
    table, _ = three_of_thirty(rng)
    labels = table["class"].to_pylist()
    return finished(table.to_pydict(), rng.sample(labels, ROWS), [])


def xor_beside_many_values(rng):
    table, relevant = xor(rng)
    zipf = [1 / rank for rank in range(1, 701)]
    junk = [f"v{value}" for value in rng.choices(range(700), zipf, k=ROWS)]
    return table.add_column(0, "junk700", [junk]), relevant


def weak_rate(rng):
    columns = categories(rng, 30)
    name = rng.choice(sorted(columns))
    labels = [int(rng.random() < (0.12 if x == 0 else 0.03)) for x in columns[name]]
    return finished(columns, labels, [name])


def noisy_synthetic(rng):
    columns = {f"c{j}": rng.choices(range(2 + j % 7), k=ROWS) for j in range(30)}
    rows = zip(*(columns[f"c{j}"] for j in (0, 3, 7, 11, 13)), strict=True)
    labels = [(a + 2 * b + c * d + e) % 3 for a, b, c, d, e in rows]
    labels = [rng.randrange(3) if rng.random() < 0.01 else label for label in labels]
    return finished(columns, labels, TRUE_COLUMNS)


def mixed_table(rng, rows=20_000):
    with duckdb.connect() as connection:
        table = connection.sql(mixed.mixed_sql(rows, rng.randrange(10**6))).to_arrow_table()
    return table, set(mixed.TRUE_COLUMNS)


def heavy_tailed(rng):
    """A number: a slope, a step and an interaction, plus Student's noise with 1.5 degrees."""
    columns = categories(rng, 10) | {
        f"z{j}": [rng.gauss(0, 1) for _ in range(ROWS)] for j in range(10)
    }
    names = [*rng.sample(sorted(columns)[:10], 2), *rng.sample(sorted(columns)[10:], 2)]
    numbers = [
        x
        + (a == 0)
        + 2 * (b == 1 and z > 0)
        + rng.gauss(0, 1) / (rng.gammavariate(0.75, 2) / 1.5) ** 0.5
        for a, b, x, z in zip(*(columns[name] for name in names), strict=True)
    ]
    return finished(columns, numbers, names)


def copied(rng):
    table, relevant = shuffled(rng)
    return pa.concat_tables([table] * 3), relevant


PLANTED = {
    "the mixed table, 20,000 rows": mixed_table,
    "the noisy synthetic table": noisy_synthetic,
    "3 columns among 30, 2% of labels redrawn": three_of_thirty,
    "the same, with two many-valued junk columns": lambda rng: three_of_thirty(rng, True),
    "XOR among 50 columns of categories": xor,
    "XOR among 50 continuous columns": lambda rng: xor(rng, True),
    "a two-column rule for 1% of rows": rare_rule,
    "XOR beside a column of 700 values": xor_beside_many_values,
    "a rate of 12% against 3%": weak_rate,
    "a number with heavy-tailed noise": heavy_tailed,
    "shuffled labels (no signal)": shuffled,
    "the same, with every row three times": copied,
}
