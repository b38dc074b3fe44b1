"""`fit` against `reduce`, and `predict` against `fit`, as whole processes.

python benchmarks/tree_speed.py [--rows N] [--repeats N] [clean] [noisy]
"""

import argparse
import json
import tempfile
from pathlib import Path

from common import ROUGHSQL, markdown, run, synthetic


def measure(rows, noisy, repeats):
    table = synthetic(rows, noisy)
    with tempfile.TemporaryDirectory() as folder:
        store, scored = Path(folder, "models.duckdb"), Path(folder, "scored.parquet")
        reduce, fit, predict = (
            run([*ROUGHSQL, *command, "--json"], repeats)
            for command in (
                ["reduce", table],
                ["fit", table, "--into", store, "--replace"],
                ["predict", store, table, "--output", scored, "--replace"],
            )
        )
    tree = json.loads(fit.output)
    return [
        f"{rows:,} {'noisy' if noisy else 'clean'}",
        *(f"{done.seconds:.2f}" for done in (reduce, fit, predict)),
        f"{fit.seconds / reduce.seconds:.2f}",
        f"{predict.seconds / fit.seconds:.2f}",
        f"{tree['rules']:,}",
        f"{tree['accuracy']:.2%}",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["clean", "noisy"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    markdown(
        [
            "Table",
            "reduce s",
            "fit s",
            "predict s",
            "fit / reduce",
            "predict / fit",
            "Rules",
            "Right",
        ],
        (measure(given.rows, name == "noisy", given.repeats) for name in given.tables),
    )
