"""Tables of 5,000 rows whose relevant columns are known. Each maker returns (table, columns)."""

from itertools import product

import pyarrow as pa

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


PLANTED = {
    "3 columns among 30, 2% of labels redrawn": three_of_thirty,
    "the same, with two many-valued junk columns": lambda rng: three_of_thirty(rng, True),
    "XOR among 50 columns of categories": xor,
    "XOR among 50 continuous columns": lambda rng: xor(rng, True),
    "a two-column rule for 1% of rows": rare_rule,
    "shuffled labels (no signal)": shuffled,
}
