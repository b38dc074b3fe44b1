"""Fuzzy-rough QuickReduct against Jensen and Shen's definitions."""

import random
import statistics

import pytest
from hypothesis import assume, given
from neighborhoods.brute import quick, tables
from tables import DATASETS

import roughsql

EXAMPLE = {
    "a": [-0.4, -0.4, -0.3, 0.3, 0.2, 0.2],
    "b": [-0.3, 0.2, -0.4, -0.3, -0.3, 0],
    "c": [-0.5, -0.1, -0.3, 0, 0, 0],
    "d": ["no", "yes", "no", "yes", "yes", "no"],
}


def dependency(frame, names):
    """With the t-norm, the implicator and the lower approximations as the paper gives them."""
    labels, rows = frame["label"], range(len(frame["label"]))

    def similarity(cells, x, y):
        if cells[x] == cells[y]:
            return 1
        if not all(isinstance(cells[row], int | float) for row in (x, y)):
            return 0
        deviation = statistics.stdev(cell for cell in cells if cell is not None)
        return max(0, 1 - abs(cells[x] - cells[y]) / deviation)

    def related(x, y):
        degree = 1
        for name in names:
            degree = max(0, degree + similarity(frame[name], x, y) - 1)
        return degree

    def lower(x, label):
        return min(min(1, 1 - related(x, y) + (labels[y] == label)) for y in rows)

    return statistics.fmean(max(lower(x, label) for label in set(labels)) for x in rows)


@pytest.mark.parametrize(
    ("columns", "expected"),
    [("a", 0.1002), ("b", 0.3597), ("c", 0.4078), ("a,c", 0.5501), ("b,c", 1)],
)
def test_the_dependencies_of_the_papers_example(columns, expected):
    found = roughsql.reduce(EXAMPLE, method="fuzzy", columns=columns)
    assert found.full_dependency == pytest.approx(expected, abs=5e-5)


def test_the_orders_of_the_example_and_of_wine():
    assert roughsql.reduce(EXAMPLE, method="fuzzy").columns == ["c", "b"]
    steps = roughsql.reduce(DATASETS / "wine.csv", method="fuzzy").steps
    expected = ["proline", "color_intensity", "flavanoids", "hue", "alcalinity_of_ash"]
    assert [step.column for step in steps] == expected


@quick(25)
@given(tables(most_rows=10))
def test_each_step_is_the_best_and_no_kept_column_is_redundant(table):
    frame = table.frame()
    names = [name for name in table.names if len(set(frame[name])) > 1]
    assume(names and (full := dependency(frame, names)))
    found, order = roughsql.reduce(frame, method="fuzzy", columns=names), []
    for step in found.steps:
        best = max(dependency(frame, [*order, name]) for name in names if name not in order)
        order.append(step.column)
        assert step.dependency == pytest.approx(best) == dependency(frame, order)
    assert found.dependency == pytest.approx(full) == dependency(frame, found.columns)
    assert all(dependency(frame, set(found.columns) - {x}) < full - 1e-9 for x in found.columns)


def test_a_constant_column_that_is_kept_divides_by_nothing():
    found = roughsql.reduce({"k": [2.5] * 6} | EXAMPLE, method="fuzzy", keep="k")
    assert (found.columns, found.dependency) == (["k", "c", "b"], 1)


def test_noise_saturates_it_and_held_out_rows_show_that():
    rng = random.Random(0)
    table = {f"a{j}": [rng.random() for _ in range(500)] for j in range(9)}
    table["d"] = rng.choices("pq", k=500)
    assert roughsql.reduce(table, method="fuzzy").dependency == 1
    assert roughsql.evaluate(table, method="fuzzy", folds=3).accuracy < 0.6
