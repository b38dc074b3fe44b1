"""How well `--tolerance auto` chooses columns.

python benchmarks/noise.py --data FOLDER [planted] [forest]
"""

import argparse
import random
from pathlib import Path
from statistics import mean

import pandas as pd
from common import markdown
from planted import PLANTED
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import mutual_info_classif
from sklearn.model_selection import train_test_split

import roughsql

SEEDS = 20
MOST_ROWS = 10_000


def planted(arguments):
    def found(make, seed):
        table, relevant = make(random.Random(seed))
        result = roughsql.reduce(table, tolerance="auto")
        return set(result.columns) == relevant and result.signal == bool(relevant)

    rows = ([name, sum(found(make, s) for s in range(SEEDS))] for name, make in PLANTED.items())
    markdown(["Table of 5,000 rows", f"Exactly right, of {SEEDS} seeds"], rows)


def compare(path):
    """Columns are chosen on 70% of the rows, and a forest of 60 trees is scored on the rest."""
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path)
    else:
        frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    frame = frame.sample(min(len(frame), MOST_ROWS), random_state=0)
    train, test = train_test_split(frame, test_size=0.3, random_state=0)
    result = roughsql.reduce(train, "class", tolerance="auto")

    names = [*result.columns, *result.redundant]
    numeric = frame[names].select_dtypes("number")
    codes = {name: pd.factorize(frame[name], sort=True)[0] for name in names if name not in numeric}
    x = numeric.fillna(numeric.min() - 1).assign(**codes).sort_index(axis=1)
    y = frame["class"].astype(str)
    discrete = [name in codes or x[name].nunique() <= 10 for name in x]
    for name in x.columns[discrete]:
        x[name] = pd.factorize(x[name], sort=True)[0]
    x_train, y_train = x.loc[train.index], y[train.index]
    information = mutual_info_classif(x_train, y_train, discrete_features=discrete, random_state=0)
    best = x.columns[(-information).argsort(kind="stable")][: len(result.columns)]

    def accuracy(columns):
        if not len(columns):
            return (y[test.index] == y_train.mode()[0]).mean()
        forest = RandomForestClassifier(60, random_state=0)
        forest.fit(x_train[sorted(columns)], y_train)
        return forest.score(x.loc[test.index, sorted(columns)], y[test.index])

    return (
        len(result.columns),
        len(names),
        *(100 * accuracy(c) for c in (result.columns, best, names)),
    )


def forest(arguments):
    def rows():
        measured = []
        for path in sorted((arguments.data / "tables").iterdir()):
            measured.append(compare(path))
            yield [path.stem, *measured[-1][:2], *(f"{share:.1f}" for share in measured[-1][2:])]
        yield ["mean", *(f"{mean(column):.1f}" for column in zip(*measured, strict=True))]

    markdown(["Table", "Kept", "Of", "auto", "Mutual information", "All columns"], rows())


if __name__ == "__main__":
    parts = {"planted": planted, "forest": forest}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--data", type=Path, help="a folder with the public tables in tables/")
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments)
