"""Held-out figures, verdicts and pairs, on tables with planted columns."""

import math
import random
from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tables import DATASETS

import roughsql
from roughsql.rough.granules.layout import Layout
from roughsql.rough.granules.prediction import score_chains
from roughsql.rough.granules.rows import Rows
from roughsql.sql.workspace import Workspace


def planted(rule, cell=lambda rng: rng.randrange(3), rows=2000, columns=12, noise=0.0, seed=0):
    rng = random.Random(seed)
    table = [{f"x{j:02}": cell(rng) for j in range(columns)} for _ in range(rows)]
    labels = [rule(row["x04"], row["x09"]) for row in table]
    labels = [rng.choice(labels) if rng.random() < noise else label for label in labels]
    return pa.Table.from_pylist(table).append_column("d", pa.array(labels))


TABLES = {
    "noisy": lambda: planted(max, noise=0.05),
    "xor": lambda: planted(lambda a, b: a ^ b, lambda rng: rng.randrange(2), columns=30),
    "continuous xor": lambda: planted(lambda a, b: a * b > 0, lambda rng: rng.gauss(0, 1)),
    "rare": lambda: planted(lambda a, b: a == b == 3, lambda rng: rng.randrange(10), rows=4000),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_default_keeps_the_planted_columns(name):
    result = roughsql.reduce(TABLES[name]())
    assert sorted(result.columns) == sorted(result.useful) == ["x04", "x09"]
    assert result.signal and result.quality.kept > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_columns_that_only_explain_a_few_wrong_labels_are_left_out(seed):
    result = roughsql.reduce(planted(max, rows=1000, noise=0.02, seed=seed))
    assert sorted(result.columns) == ["x04", "x09"]


def test_the_reduct_of_gain_is_exact_and_says_what_helps():
    result = roughsql.reduce(TABLES["noisy"](), method="gain")
    assert len(result.columns) > 5
    assert result.dependency == result.full_dependency
    assert sorted(result.useful) == ["x04", "x09"]
    assert "further columns don't help" in str(result)


def test_gain_takes_a_pair_before_a_junk_column():
    assert [step.column for step in roughsql.reduce(TABLES["xor"](), method="gain").steps] in (
        ["x04", "x09"],
        ["x09", "x04"],
    )


@pytest.mark.parametrize("cell", [lambda rng: rng.randrange(3), lambda rng: rng.random()])
def test_random_labels_have_no_signal(cell):
    table = planted(lambda a, b: a > b, cell, rows=600, noise=1)
    result = roughsql.reduce(table, method="gain")
    assert (result.signal, result.useful) == (False, [])
    assert str(result).startswith("No signal")
    found = roughsql.reduce(table)
    assert not found.signal and len(found.columns) <= 1


def test_too_few_rows_to_tell():
    shown = roughsql.reduce(DATASETS / "rslrs_table_3.csv", method="gain").to_dict()
    assert (shown["holdout"], shown["useful"], shown["signal"]) == (None, None, None)
    assert shown["columns"] == ["B", "C"]


def test_held_out_rows_are_not_used_for_bins():
    """Two hundred cuts would fit these labels exactly, but only if they saw every row."""
    labels = [row // 10 % 2 for row in range(200)]
    table = pa.table({"x": [row + 0.5 for row in range(200)], "d": labels})
    result = roughsql.reduce(table, method="gain", bins="quantile:20")
    assert result.accuracy == 1
    assert 0.5 < result.holdout[0].accuracy < 1


BIT, WEIGHT = st.integers(0, 1), st.integers(0, 3)


@given(st.lists(st.tuples(BIT, BIT, BIT, st.integers(0, 2), WEIGHT, WEIGHT), max_size=14))
def test_held_out_scores_match_a_walk_down_the_granules(drawn):
    rows, population = [(0, 0, 0, 0, 1, 1), *drawn], [5, 9, 7]

    def verdict(row, depth):
        seen = None
        for level in range(depth + 1):
            here = Counter()
            for other in rows:
                if other[:level] == row[:level] and other[4]:
                    here[other[3]] += other[4]
            seen = here or seen
        vote = max(seen, key=lambda label: (seen[label], population[label]))
        chance = (seen[row[3]] + 2 * population[row[3]] / 24) / (seen.total() + 2)
        return vote == row[3], -math.log(chance)

    with Workspace() as workspace:
        a, b, c, y, w, t = zip(*rows, strict=True)
        words = [x + 2 * v + 4 * z for x, v, z in zip(a, b, c, strict=True)]
        relation = workspace.local.constants(k0=words, y=y, w=w, t=t)
        packed = Rows(workspace.local, relation, Layout({0: 2, 1: 2, 2: 2}), 3, len(rows))
        [scores] = score_chains(packed, [{0: [range(n) for n in range(4)]}], population, population)
    assert len(scores) == 4
    for depth, score in enumerate(scores):
        right = sum(row[5] * verdict(row, depth)[0] for row in rows)
        assert score.accuracy == pytest.approx(right / sum(t))
        loss = sum(row[5] * verdict(row, depth)[1] for row in rows)
        assert score.loss == pytest.approx(loss, abs=1e-3)
