"""Histograms, overlaps and least squares, against brute force."""

import math
import random
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import DATASETS, churn

import roughsql
from roughsql.api.job import Request
from roughsql.io.sources.fields import Kind
from roughsql.learn.design import Design
from roughsql.learn.histogram import histograms
from roughsql.learn.marginals import members_of
from roughsql.learn.methods import AUTO
from roughsql.learn.scorecard.solver import Solver
from roughsql.models.metrics.selection import Guess, smallest
from roughsql.progress import Progress
from roughsql.table.concepts.condition import Condition

NUMBERS = [-math.inf, -2.5, 0.0, 0.1, 7.0, math.inf]


def rows_of(rng):
    def number():
        return rng.choice([None, *NUMBERS]) if rng.random() < 0.3 else round(rng.gauss(0, 3), 2)

    return [
        {"x": number(), "kind": rng.choice([*"pqrs", None]), "d": rng.choice("ab")}
        for _ in range(150)
    ]


def concept_of(rng, rows):
    """With the plain test of each of its conditions."""
    ends = [-math.inf, math.inf, *(row["x"] for row in rows[:20] if row["x"] is not None)]
    low, high = sorted(rng.sample(sorted(set(ends)), 2))
    seen = sorted({row["kind"] for row in rows} - {None})
    names, missing = rng.sample(seen, rng.randrange(3)), rng.random() < 0.5
    number, category = (
        rng.choice(own)
        for own in (
            [
                (Condition.is_missing("x", Kind.NUMBER), lambda x: x is None),
                (
                    Condition.between("x", Kind.NUMBER, low, high, missing),
                    lambda x: missing if x is None else (low == -math.inf or low < x) and x <= high,
                ),
            ],
            [
                (Condition.among("kind", names, missing), lambda x: x in names if x else missing),
                (
                    Condition.other_than("kind", names, missing),
                    lambda x: x not in names if x else missing,
                ),
            ],
        )
    )
    return rng.choice([[], [number], [category], [category, number]])


@contextmanager
def sample_of(rows):
    request = Request.of({name: [row[name] for row in rows] for name in rows[0]}, {}, "d")
    with request.opened() as (source, workspace):
        yield Design(source, request.preparing, AUTO, workspace, 10**6).draw()


@settings(max_examples=8)
@given(st.integers(0, 10**6))
def test_a_histogram_counts_the_rows_that_meet_each_concept(seed):
    rng = random.Random(seed)
    rows = rows_of(rng)
    concepts = [concept_of(rng, rows) for _ in range(140)]  # More than two words of them.
    with sample_of(rows) as sample:
        asked = [tuple(test for test, _ in concept) for concept in concepts]
        found = histograms(sample, members_of(sample)._replace(concepts=asked), [0, 1])
        axis = sample.axis("kind")
    for n, concept in enumerate(concepts):
        met = [row for row in rows if all(holds(row[x.column]) for x, holds in concept)]
        bins, names = found[n].along(axis), [*axis.categories, None]
        counted = {
            (names[code - axis.first], "ab"[y]): weight
            for code, sums in zip(bins.codes, bins.sums, strict=True)
            for y, weight in sums
        }
        assert counted == Counter((row["kind"], row["d"]) for row in met)


@given(st.integers(0, 10**6), st.integers(1, 7))
def test_the_solver_is_least_squares_on_the_variables_taken(seed, count):
    rng = np.random.default_rng(seed)
    rules, y = rng.integers(0, 2, (30, 8)), rng.normal(size=30)
    matrix, gradients = rules.T @ rules + np.eye(8) / 2, rules.T @ y
    solver, taken, gained = Solver(matrix.tolist(), gradients), rng.permutation(8)[:count], 0.0
    for variable in taken:
        gained += solver.gain(variable)
        solver.take(variable)
    expected = np.linalg.solve(matrix[np.ix_(taken, taken)], gradients[taken])
    assert [solver.solution()[variable] for variable in taken] == pytest.approx(expected)
    assert gained == pytest.approx(gradients[taken] @ expected / 2)


def test_the_smallest_candidate_that_is_as_good_as_the_best_wins():
    curve, guess = [0, 700, 990, 998, 1000, 999], Guess(5000)
    assert (smallest(curve, guess), smallest(curve, guess, strict=True)) == (3, 2)
    assert smallest([0, 1, 3], guess) == 0 != smallest([0, 1, 3], Guess(100))
    assert smallest([0, 4990, 4999], Guess(5000, numeric=True), strict=True) == 2


@pytest.mark.parametrize(("table", "most"), [("iris.csv", 90), ("churn.csv", 110)])
def test_the_default_reduce_sends_few_statements(table, most):
    class Counting(Progress):
        statements = 0

        def statement(self, sql, seconds):
            self.statements += 1

    roughsql.reduce(DATASETS / table, progress=(seen := Counting()))
    assert 30 < seen.statements <= most


def test_no_bin_of_a_noisy_scorecard_rests_on_a_few_rows():
    rows = churn(1500).to_pydict()
    rows["plan"][:2], rows["months"][2:4], rows["d"][:4] = [None] * 2, [None] * 2, ["yes"] * 4
    assert min(x.counts.rows for x in roughsql.fit(rows, model="scorecard").model.rules) >= 5


@pytest.mark.parametrize("model", ["tree", "scorecard"])
def test_the_fewest_rows_are_real_rows_under_fractional_weights(model):
    rng = random.Random(0)
    x = [rng.gauss(0, 1) for _ in range(2000)]
    d = [rng.random() < 1 / (1 + math.exp(3 - 2 * v)) for v in x]
    rows = {"x": x, "w": [4.5 if y else 0.55 for y in d], "d": d}
    rules = roughsql.fit(rows, "d", model=model, weight="w", min_rows=200).model.rules
    ends = [rule.conditions[0].interval for rule in rules]
    assert len(rules) > 2 and all(sum(a < v <= b for v in x) >= 200 for a, b in ends)


@pytest.mark.parametrize("seed", range(2))
def test_a_clean_rule_for_few_rows_keeps_no_junk_column(seed):
    rng = random.Random(seed)
    rows = {f"x{j}": [rng.gauss(0, 1) for _ in range(4000)] for j in range(6)}
    rows |= {f"c{j}": rng.choices("pqrstuvw", k=4000) for j in range(6)}
    rows["d"] = [c == "r" and x > 1.41 for c, x in zip(rows["c2"], rows["x4"], strict=True)]
    assert sorted(roughsql.reduce(rows).columns) == ["c2", "x4"]
