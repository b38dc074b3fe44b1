"""The default tree against scikit-learn's default decision tree, on the same stratified folds.

    python benchmarks/tree_accuracy.py --data FOLDER [TABLE…]

FOLDER holds the tables in tables/, each with its decision last. Both get the same columns:
identifiers are left out, and for scikit-learn categories are one-hot. A table over 25,000 rows runs
one of its ten folds.
"""

import argparse
import statistics
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import scipy.sparse
from common import markdown
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import roughsql
from roughsql.api.job import opened
from roughsql.options import Preparing
from roughsql.outputs.files import to_arrow
from roughsql.table.prepare import prepare

PAPER = {
    "anneal": 82.7,
    "healthy_older_people_s2": 92.9,
    "hepatitis": 72.2,
    "htru2": 96.2,
    "lymphography": 71.7,
    "zoo": 94.1,
    "letter_2class": 83.6,
    "ionosphere": 85.8,
    "sensor_readings_24": 82.0,
    "vowel_528": 56.2,
}
"""Ten-fold accuracy in Table VI of the RSLRS paper."""
LARGE_ROWS = 25_000
DENSE_CELLS = 50_000_000


def usable_columns(path):
    """The rows as Arrow, and the names of the categorical conditions."""
    with opened(path, {}) as (source, _):
        table = prepare(source, Preparing())
        names = [*table.names(table.columns), table.decision]
        rows = to_arrow(source, list(map(source.field, names)))
    return rows, [attribute.name for attribute in table.attributes if attribute.kind == "nominal"]


def matrix(rows, nominal):
    frame = rows.to_pandas(date_as_object=False).iloc[:, :-1]
    numbers = frame.drop(columns=nominal)
    numbers = numbers.apply(lambda c: c.rank(method="dense") if c.dtype.kind == "M" else c)
    parts = [numbers.to_numpy(np.float32, na_value=np.nan)]
    if nominal:
        hot = OneHotEncoder(dtype=np.float32).fit_transform(frame[nominal].astype(str))
        if np.prod(hot.shape) > DENSE_CELLS:  # A sparse matrix can't hold missing values.
            return scipy.sparse.hstack([np.nan_to_num(parts[0], nan=-1e9), hot], "csr")
        parts.append(hot.toarray())
    return np.hstack(parts)


def compare(path):
    """Rows, then the mean accuracy and rules of ours, then those of scikit-learn."""
    warnings.simplefilter("ignore")
    rows, nominal = usable_columns(path)
    X, y = matrix(rows, nominal), rows[-1].to_numpy()
    folds = list(StratifiedKFold(10, shuffle=True, random_state=0).split(y, y))
    results = []
    for training, tested in folds[: 1 if len(y) > LARGE_ROWS else None]:
        ours = roughsql.fit(rows.take(training))
        predicted = ours.predict(rows.take(tested), prefix="rct_")["rct_prediction"].to_numpy()
        theirs = DecisionTreeClassifier(random_state=0).fit(X[training], y[training])
        mine = 100 * np.mean(predicted == y[tested]), len(ours.model.leaves)
        results.append((*mine, 100 * theirs.score(X[tested], y[tested]), theirs.get_n_leaves()))
    return len(y), *np.mean(results, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("tables", nargs="*", help="Default: all. `paper` is the ten of Table VI.")
    arguments = parser.parse_args()
    wanted = set(PAPER) if arguments.tables == ["paper"] else set(arguments.tables)
    paths = sorted((arguments.data / "tables").iterdir())
    paths = [path for path in paths if not wanted or path.stem in wanted]
    paths.sort(key=lambda path: path.stem not in PAPER)
    started, results = time.perf_counter(), {}

    def lines(pool):
        for path, result in zip(paths, pool.map(compare, paths), strict=True):
            results[path.stem] = rows, ours, rules, theirs, leaves = result
            figures = f"{ours:.1f}", f"{theirs:.1f}", PAPER.get(path.stem, "")
            yield path.stem, f"{rows:,}", *figures, f"{rules:,.0f}", f"{leaves:,.0f}"

    headers = ["Table", "Rows", "roughsql %", "scikit-learn %", "Paper %", "Rules", "Leaves"]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        markdown(headers, lines(pool))
    _, ours, rules, theirs, leaves = zip(*results.values(), strict=True)
    reached = [round(results[name][1], 1) >= PAPER[name] for name in PAPER if name in results]
    ahead = [round(a - b, 1) for a, b in zip(ours, theirs, strict=True)]
    markdown(
        [f"{len(results)} tables", "roughsql", "scikit-learn"],
        [
            ["Mean accuracy %", *(f"{statistics.mean(x):.2f}" for x in (ours, theirs))],
            ["Median rules", *(f"{statistics.median(x):.0f}" for x in (rules, leaves))],
            ["Tables ahead", sum(x > 0 for x in ahead), sum(x < 0 for x in ahead)],
            ["At or above the paper", f"{sum(reached)} of {len(reached)}", ""],
        ],
    )
    print(f"\nTook {time.perf_counter() - started:.0f} s.")


if __name__ == "__main__":
    main()
