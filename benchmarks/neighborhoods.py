"""The neighborhood methods: accuracy, the δ rule, test costs and speed.

python benchmarks/neighborhoods.py --data FOLDER [PART ...]

FOLDER holds the public tables in tables/ and Turney's prices in costs/.
"""

import argparse
import json
import math
import time
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import networkx as nx
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from common import CACHE, ROUGHSQL, markdown, run
from scipy.spatial.distance import cdist
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import roughsql
from roughsql.api.job import opened
from roughsql.deadline import Deadline
from roughsql.learn.methods import METHODS, NRS
from roughsql.options import Preparing
from roughsql.progress import Progress
from roughsql.rough.costs import Costs
from roughsql.rough.greedy.criteria import weighted_cost
from roughsql.rough.greedy.search import find_reduct
from roughsql.rough.neighborhood_search.folds import spaces
from roughsql.rough.neighborhood_search.reduct import load as load_space
from roughsql.rough.neighborhood_search.reduct import reduce_space
from roughsql.rough.neighborhoods.classifier import classify
from roughsql.rough.neighborhoods.models import Classic, ConsistentBlocks
from roughsql.rough.neighborhoods.radius import SHARE, choose_delta
from roughsql.rough.neighborhoods.scaling import MISSING
from roughsql.table.folds import deal
from roughsql.table.prepare import prepare

MODELS = ("all columns", "nrs", "vpnrs", "maxnrs", "nmcbrs")
# Cheng, Li and Wang's Tables 4, 6 and 5: columns, 3-NN accuracy and SVM accuracy for MODELS.
PAPER = {
    "wine": "13 94.2 93.7, 9 97.6 97.4, 7 94.7 95.3, 8 97.9 95.2, 7 97.4 97.9",
    "wdbc": "30 97.2 94.6, 8 96.0 95.2, 26 96.7 95.2, 11 96.0 94.6, 4 95.3 95.4",
    "glass": "10 89.6 77.6, 10 90.7 78.4, 5 87.9 80.3, 3 93.1 77.8, 2 93.7 80.9",
    "wpbc": "32 70.1 76.0, 10 76.4 75.9, 7 76.9 75.9, 10 75.4 75.9, 5 81.8 76.4",
    "ionosphere": "33 83.5 85.0, 13 86.0 87.5, 15 85.0 87.5, 11 85.2 87.7, 8 89.2 87.6",
    "sonar": "60 80.2 71.3, 20 81.4 72.8, 11 80.1 73.7, 16 81.3 70.6, 9 81.5 76.0",
    "breast_cancer_wisconsin": "9 96.6 96.3, 7 96.4 96.5, 1 89.0 85.7, 5 95.8 95.9, 4 96.7 96.7",
}
MORE_TABLES = (
    *("iris", "pima", "heart_statlog", "australian", "saheart", "hepatitis", "dermatology"),
    *("vowel_528", "heart_cleveland"),
)


def table(data, name):
    return data / "tables" / f"{name}.csv"


def header(path):
    return path.read_text().partition("\n")[0].split(",")


def load(data, name, **options):
    with opened(table(data, name), {}) as (source, _):
        return load_space(prepare(source, Preparing(**options)), NRS)


def split(data, name, folds):
    with opened(table(data, name), {}) as (source, _):
        return list(spaces(deal(prepare(source, Preparing()), folds)))


def orders(data):
    """The forward orders of nrs, by position, beside Table 3 of Cheng, Li and Wang."""
    cases = [
        ("glass", 0.2, True, [1, 9, 2, 10, 5, 6, 4, 3, 7, 8]),
        ("wine", 0.3, False, [1, 13, 12, 11, 5, 2]),
        ("wdbc", 0.1, False, [1, 28, 22, 12, 25, 10]),
    ]

    def measure(name, delta, with_id, printed):
        names = [column for column in header(table(data, name))[:-1] if with_id or column != "id"]
        keep = [] if with_id else names[:1]
        result = roughsql.reduce(
            table(data, name), method="nrs", delta=delta, columns=names, keep=keep
        )
        order = [names.index(step.column) + 1 for step in result.steps]
        return name, delta, order, printed, "yes" if order[: len(printed)] == printed else "NO"

    markdown(["table", "δ", "order", "paper starts", "same"], (measure(*case) for case in cases))


def nearest_score(training, held, columns):
    right = classify(training, columns, held.coordinates) == held.labels
    return 100 * np.average(right, weights=held.weights)


def svm_score(training, held, columns):
    svm = make_pipeline(SimpleImputer(missing_values=MISSING), SVC())
    rows = training.only(np.repeat(np.arange(len(training)), training.weights))
    svm.fit(rows.on(columns), rows.labels)
    return 100 * svm.score(held.on(columns), held.labels, sample_weight=held.weights)


def accuracy(data):
    """Ten folds. Scaling, δ (auto) and the columns come from each fold's training rows."""

    def fold(model, training, held):
        columns = training.columns
        if model in MODELS[1:]:
            columns = reduce_space(training, METHODS[model], (), None, Progress()).columns
        return (
            len(columns),
            nearest_score(training, held, columns),
            svm_score(training, held, columns),
        )

    def rows():
        figures = {model: [] for model in MODELS}
        for name, printed in PAPER.items():
            folds = split(data, name, 10)
            for model, paper in zip(MODELS, printed.split(", "), strict=True):
                ours = np.mean([fold(model, *parts) for parts in folds], axis=0)
                figures[model].append(
                    np.column_stack([ours, np.array(paper.split(), float)]).ravel()
                )
                yield name, model, *(f"{figure:.1f}" for figure in figures[model][-1])
        for model in MODELS:
            yield "mean", model, *(f"{figure:.1f}" for figure in np.mean(figures[model], axis=0))

    markdown(["table", "model", "columns", "paper", "3-NN %", "paper", "SVM %", "paper"], rows())


def delta(data):
    """Rules for δ under nrs: five folds of sixteen tables, scored by 3-NN."""
    tables = [split(data, name, 5) for name in (*PAPER, *MORE_TABLES)]
    rules = {"all columns": None}
    rules |= {f"δ = {fixed}": lambda _, fixed=fixed: fixed for fixed in (0.05, 0.15, 0.3)}
    for share in (0.1, SHARE, 0.4):
        name = f"{share} × the median distance to another label{' (auto)' * (share == SHARE)}"
        rules[name] = lambda space, share=share: choose_delta(space, share)

    def fold(rule, training, held):
        columns = find_reduct(Classic(training, rule(training))).kept if rule else training.columns
        score = nearest_score(training, held, columns)
        loss = nearest_score(training, held, training.columns) - score
        return 100 * len(columns) / len(training.names), score, loss

    def measure(name, rule):
        found = np.array([np.mean([fold(rule, *f) for f in folds], axis=0) for folds in tables])
        return name, *(f"{x:.1f}" for x in (*found.mean(axis=0)[:2], found[:, 2].max()))

    headers = ["rule", "columns kept %", "3-NN %", "worst loss against all columns"]
    markdown(headers, (measure(*rule) for rule in rules.items()))


def factors(data):
    """test-cost on iris against the optimum: 100 draws of costs in 1..100, at nine radii."""
    space, random = load(data, "iris"), np.random.default_rng(0)
    models = [Classic(space, radius / 1000) for radius in range(5, 30, 3)]
    subsets = [subset for size in range(1, 5) for subset in combinations(space.columns, size)]
    draws = {
        "uniform": random.integers(1, 101, (100, 4)),
        "normal, σ 8": random.normal(50.5, 8, (100, 4)).round(),
        "Pareto, α 2": np.floor(random.pareto(2, (100, 4)) + 1),
    }

    def excess(model, prices, rho):
        costs, full = Costs(prices, prices, (None,) * 4), model.count(space.columns)
        least = min(costs.total(subset) for subset in subsets if model.count(subset) == full)
        merit = weighted_cost(costs, Fraction(rho))
        # Without ρ the search ignores costs altogether, in its removal step too.
        found = find_reduct(model, merit, (), costs if Fraction(rho) else None)
        return (costs.total(found.kept) - least) / least

    def measure(name, rho):
        drawn = [tuple(row) for row in draws[name].clip(1, 100).astype(int).tolist()]
        found = np.array([excess(model, prices, rho) for model in models for prices in drawn])
        return name, rho, *(f"{x:.3f}" for x in ((found == 0).mean(), found.max(), found.mean()))

    cases = ((name, rho) for name in draws for rho in ("0.01", "0"))
    markdown(["costs", "ρ", "FOF", "MEF", "AEF"], (measure(*case) for case in cases))


def turney(data):
    """test-cost against the proven optimum on Turney's priced tables, in Canadian dollars."""

    def measure(prices, radius):
        name, kind, _ = prices.name.split(".")
        greedy, exact = (
            roughsql.reduce(table(data, name), method=method, costs=prices, delta=radius)
            for method in ("test-cost", "cheapest")
        )
        costs = (exact.details["full_cost"], greedy.cost, exact.cost)
        return (
            name + " with groups" * (kind != "costs"),
            f"{exact.details['delta']:g}" + " (auto)" * (radius == "auto"),
            *(f"{cost:.2f}" for cost in costs),
            f"{greedy.cost / exact.cost - 1:.1%}",
            "yes" if exact.optimal else "no",
        )

    cases = ((path, r) for path in sorted(data.glob("costs/*.csv")) for r in ("auto", 0.02))
    headers = ["table", "δ", "all columns", "test-cost", "cheapest", "excess", "proven"]
    markdown(headers, (measure(*case) for case in cases))


class Dense(Classic):
    """The same search on chunks of the distance matrix between labels, by matrix products."""

    def _rivals(self, space, columns):
        points, labels = space.on(columns), space.labels
        norms, ones = np.square(points).sum(axis=1), np.ones(len(points))
        left, right = (
            np.column_stack([-2 * points, norms, ones]),
            np.column_stack([points, ones, norms]),
        )
        squared = np.full(len(points), np.inf)
        for label in np.unique(labels):
            own, rivals = np.flatnonzero(labels == label), right[labels != label].T.copy()
            for chunk in np.split(own, range(256, len(own), 256)):
                squared[chunk] = (left[chunk] @ rivals).min(axis=1, initial=np.inf)
        return np.where(squared > self.cutoff, np.inf, squared)


def positive_by_networkx(space, columns, radius):
    points = space.on(columns)
    linked = cdist(points, points, "sqeuclidean") <= radius**2 * (1 + 1e-9)
    np.fill_diagonal(linked, False)
    labels, best = space.labels.tolist(), [(0, False)] * len(space)
    for clique in nx.find_cliques(nx.from_numpy_array(linked)):
        merit = len(clique), len({labels[row] for row in clique}) == 1
        for row in clique:
            best[row] = max(best[row], merit)
    return sum(pure for _, pure in best)


def race(job, ours, peer, theirs):
    """The medians of five runs each, taken in turn."""
    times, answers = [], []
    for function in (ours, theirs) * 5:
        started = time.perf_counter()
        answers.append(function())
        times.append(time.perf_counter() - started)
    seconds = np.median(times[::2]), np.median(times[1::2])
    if answers[0] != answers[1]:
        raise SystemExit(f"{job}: the answers differ: {answers}")
    return job, f"{seconds[0]:.2f}", peer, f"{seconds[1]:.2f}", f"{seconds[1] / seconds[0]:.0f}"


def speed(data):
    """Wall seconds. Each pair must give the same answer."""

    def whole(path, *options):
        done = run([*ROUGHSQL, "reduce", path, "--json", *options])
        result = json.loads(done.output)
        figures = result["delta"], len(result["columns"]), f"{done.seconds:.1f}"
        return path.stem, result["method"], *figures, f"{done.megabytes:.0f}"

    runs = [
        (table(data, "wdbc"), "--method", "nmcbrs", "--delta", 0.1),
        (table(data, "wdbc"), "--method", "shortest", "--delta", 0.1),
        (uniform_table(), "--method", "nrs"),
    ]
    markdown(["table", "method", "δ", "columns", "seconds", "peak MB"], (whole(*r) for r in runs))

    magic, wdbc = load(data, "magic"), load(data, "wdbc")
    four = [wdbc.names.index(name) for name in header(table(data, "wdbc"))[1:5]]
    races = [
        (
            "nrs reduct of magic, δ 0.02",
            lambda: find_reduct(Classic(magic, 0.02)),
            "chunked dense numpy",
            lambda: find_reduct(Dense(magic, 0.02)),
        ),
        (
            "nmcbrs positive region of wdbc, 4 columns, δ 0.2",
            lambda: ConsistentBlocks(wdbc, 0.2, Deadline(math.inf)).count(four),
            "networkx find_cliques",
            lambda: positive_by_networkx(wdbc, four, 0.2),
        ),
    ]
    markdown(["job", "seconds", "peer", "peer's seconds", "ratio"], (race(*r) for r in races))


def uniform_table():
    """200,000 rows of 10 uniform columns. The label is whether x0 + x1·x2 exceeds 0.75."""
    path = CACHE / "uniform_200000_10.parquet"
    CACHE.mkdir(exist_ok=True)
    cells = np.random.default_rng(0).random((10, 200_000))
    columns = {f"x{place}": column for place, column in enumerate(cells)}
    columns["class"] = cells[0] + cells[1] * cells[2] > 0.75
    pq.write_table(pa.table(columns), path)
    return path


def main():
    parts = {part.__name__: part for part in (orders, accuracy, delta, factors, turney, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part: {', '.join(sorted(unknown))}")
    for name in arguments.parts or parts:
        print(f"\n{parts[name].__doc__}")
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
