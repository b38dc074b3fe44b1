"""Tables for tests: random ones for properties, and the bundled ones."""

import math
import random
from pathlib import Path

import pyarrow as pa
from hypothesis import strategies as st

ROOT = Path(__file__).parent.parent
DATASETS = ROOT / "datasets"


@st.composite
def decision_tables(draw, most_columns=5, most_rows=24):
    """Rows for the oracle: text and number columns with missing values, often inconsistent.

    There are two labels or more, and no column is constant or could pass for an identifier.
    """
    count = draw(st.integers(4, most_rows))

    def column(values):
        cells = st.lists(st.sampled_from(values), min_size=count, max_size=count)
        return draw(cells.filter(lambda drawn: len(set(drawn)) > 1))

    domains = [
        [0, 1],
        [0, 1, None],
        [-3, 2, 40],
        ["a", "b", "c", None],
        [0.5, 1.5, None],
        ["", "x"],
    ]
    width = draw(st.integers(1, most_columns))
    columns = {f"a{j}": column(draw(st.sampled_from(domains))) for j in range(width)}
    columns["d"] = column(["p", "q", "r", "s", "t"][: draw(st.integers(2, 5))])
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def churn(rows=2500, seed=0):
    """A noisy outcome `d` of plan, months and calls. `paid` follows months, the rest is junk."""
    rng, table = random.Random(seed), []
    for _ in range(rows):
        plan, months, calls = rng.choice(["monthly", "yearly"]), rng.randrange(72), rng.randrange(6)
        odds = math.exp(-2 + 1.6 * (plan == "monthly") - 1.8 * (months > 24) + 0.35 * calls)
        table.append(
            {
                "plan": plan,
                "months": months,
                "paid": round(30 * months + rng.uniform(0, 300), 2),
                "calls": calls if rng.random() < 0.95 else None,
                "gender": rng.choice("fm"),
                "region": rng.choice(["north", "east", "south", "west"]),
                "d": "yes" if rng.random() < odds / (1 + odds) else "no",
            }
        )
    return arrow(table)


def arrow(rows):
    return pa.Table.from_pylist(rows)
