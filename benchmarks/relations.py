"""Minimal rules, tolerance, dominance and fuzzy-rough selection.

    python benchmarks/relations.py --data FOLDER --peer PEER [rules] [tolerance] [dominance] [fuzzy]

FOLDER holds the public tables in tables/. PEER is a Python that has `fuzzy-rough-learn
'scikit-learn<1.6'`. Times are CPU seconds of the call alone.
"""

import argparse
import json
import subprocess
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
from common import markdown
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import roughsql

Row = list[object]
GAINS = {"relation": "dominance", "monotone": "*=up"}
PEER = """
import json, sys, time, numpy as np
from frlearn.feature_preprocessors import FRFS
cells, labels = map(np.array, json.load(sys.stdin))
started = time.process_time()
kept = np.flatnonzero(FRFS()(cells, labels).selection).tolist()
print(json.dumps([kept, time.process_time() - started]))
"""


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    started = time.process_time()
    try:
        found = function(*arguments, **options)
    except roughsql.InputError:
        found = None
    return found, time.process_time() - started


def rules(data: Path) -> Iterator[Row]:
    """Both models are judged by the folds of `fit`, whose time includes them."""
    for name in ("car", "mushroom", "nursery"):
        row: Row = [name]
        for model in ("rules", "tree"):
            fitted, seconds = timed(roughsql.fit, data / f"tables/{name}.csv", model=model)
            said = fitted.to_dict()
            row += [f"{seconds:.1f}", said["rules"], f"{said['quality']['accuracy']:.1%}"]
        yield row


def tolerance() -> Iterator[Row]:
    """Twenty columns of four values, of which five decide. All patterns but one lack two."""
    rng, rows = np.random.default_rng(0), 1_000_000
    cells = rng.integers(0, 4, (20, rows))
    label = cells[:3].sum(axis=0) > cells[3:5].sum(axis=0) + 1
    for where, first in (("the 15 others", 5), ("any column", 0)):
        patterns = np.zeros((20, 20), bool)
        for pattern in patterns[1:]:
            pattern[first + rng.choice(20 - first, 2, replace=False)] = True
        gaps = patterns[rng.integers(0, 20, rows)].T
        table = pa.table({f"c{j:02}": pa.array(cells[j], mask=gaps[j]) for j in range(20)})
        table = table.append_column("class", [label])
        plain, usual = timed(roughsql.reduce, table, method="gain")
        found, seconds = timed(roughsql.reduce, table, relation="tolerance")
        sizes = len(plain.columns), f"{usual:.1f}", len(found.columns), f"{seconds:.1f}"
        yield [where, *sizes, f"{seconds / usual:.1f}"]


def dominance() -> Iterator[Row]:
    """Ten columns. The label is their sum with noise, cut in three, or just noise."""
    rng = np.random.default_rng(0)
    for rows, values, is_noise in (
        (20_000, 10**6, False),
        (20_000, 10**6, True),
        (10**6, 5, False),
    ):
        cells = rng.integers(0, values, (10, rows)) / (values - 1)
        score = rng.normal(5, 1, rows) if is_noise else cells.sum(axis=0) + rng.normal(0, 0.5, rows)
        table = {f"c{j}": cells[j] for j in range(10)} | {"class": np.digitize(score, [4.5, 5.5])}
        row: Row = [f"{rows:,}", f"{values:,}", "noise" if is_noise else "sum"]
        for command in (roughsql.check, roughsql.reduce):
            found, seconds = timed(command, pa.table(table), **GAINS)
            row.append(f"{seconds:.1f}" if found else f"refused in {seconds:.1f}")
        yield row


def ours(cells: np.ndarray, labels: np.ndarray) -> tuple[list[int], float]:
    table = {f"{j:02}": column for j, column in enumerate(cells.T)} | {"class": labels}
    found, seconds = timed(roughsql.reduce, table, method="fuzzy", columns=list(table)[:-1])
    return list(map(int, found.columns)), seconds


def theirs(peer: str, cells: np.ndarray, labels: np.ndarray) -> tuple[list[int], float]:
    given = json.dumps([cells.tolist(), labels.tolist()])
    done = subprocess.run(
        [peer, "-c", PEER], input=given, capture_output=True, text=True, check=True
    )
    return tuple(json.loads(done.stdout))


def fuzzy(data: Path, peer: str) -> Iterator[Row]:
    """Each of three folds selects on its training rows, and three nearest neighbours judge it."""
    for name in ("wine", "sonar", "ionosphere", "wdbc"):
        table = pyarrow.csv.read_csv(data / f"tables/{name}.csv")
        cells = np.column_stack([table[x] for x in table.column_names[:-1] if x != "id"])
        cells = cells[:, cells.std(axis=0) > 0].astype(float)
        labels = np.unique(table["class"].to_pylist(), return_inverse=True)[1]
        row: Row = [name]
        for select in (ours, partial(theirs, peer), lambda x, y: (list(range(x.shape[1])), 0)):
            figures = []
            for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(
                cells, labels
            ):
                kept, seconds = select(cells[train], labels[train])
                judge = make_pipeline(StandardScaler(), KNeighborsClassifier(3))
                judge.fit(cells[train][:, kept], labels[train])
                figures.append(
                    [seconds, len(kept), judge.score(cells[test][:, kept], labels[test])]
                )
            seconds, columns, accuracy = np.mean(figures, axis=0)
            row += [f"{seconds:.2f}"] * bool(seconds) + [f"{columns:.1f}", f"{accuracy:.1%}"]
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["rules", "tolerance", "dominance", "fuzzy"])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--peer")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    roughsql.reduce({"a": [1, 2, 3], "b": [0, 1, 1]}, method="fuzzy")  # Imports aren't timed.
    if "rules" in arguments.parts:
        each = [f"{model} {x}" for model in ("LEM2", "tree") for x in ("s", "rules", "held out")]
        markdown(["table", *each], rules(arguments.data))
    if "tolerance" in arguments.parts:
        markdown(["gaps in", "gain keeps", "s", "tolerance keeps", "s", "ratio"], tolerance())
    if "dominance" in arguments.parts:
        markdown(["rows", "values", "label", "check s", "reduce s"], dominance())
    if "fuzzy" in arguments.parts:
        each = ["s", "columns", "3-NN", "peer s", "columns", "3-NN", "all columns", "3-NN"]
        markdown(["table", *each], fuzzy(arguments.data, arguments.peer))


if __name__ == "__main__":
    main()
