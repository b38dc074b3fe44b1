"""An effect too weak for the usual sample gets a longer one."""

import random

import duckdb
import pyarrow as pa
import pytest
from table.support import weights

import roughsql
from roughsql.learn.auto import method

USUAL, ROWS = 1000, 40_000


@pytest.fixture(autouse=True)
def a_short_usual_sample(monkeypatch):
    monkeypatch.setattr("roughsql.learn.design.LONGER_ROWS", ROWS * 3 // 4)
    monkeypatch.setattr("roughsql.table.survey.MOST_ROWS", USUAL)


def table(lift, seed=0):
    """A rate of 20%, and `lift` more where plan is b."""
    rng = random.Random(seed)
    plans = rng.choices("ab", k=ROWS)
    return pa.table(
        {
            "id": range(ROWS),
            "plan": plans,
            "junk": rng.choices("pqr", k=ROWS),
            "d": ["yes" if rng.random() < 0.2 + lift * (x == "b") else "no" for x in plans],
        }
    )


def test_reduce_finds_it_and_counts_it_on_all_rows():
    rows = table(0.04)
    found = roughsql.reduce(rows)
    assert (found.columns, found.signal) == (["plan"], True)
    assert 10 * USUAL < found.sample < ROWS
    for group in found.drivers[0].groups:
        counted = duckdb.from_arrow(rows).filter(group.condition_sql)
        expected = counted.aggregate("count(*), avg((d = 'yes')::INT)").fetchall()[0]
        assert (group.rows, group.rate) == pytest.approx(expected)


def test_it_is_confirmed_whichever_rows_are_held_out():
    """The longer sample shows it by seven standard errors, and a fifth of it by only three."""
    answers = [roughsql.reduce(table(0.03, seed)) for seed in range(1, 11)]
    assert [(found.columns, found.signal) for found in answers] == [(["plan"], True)] * 10


@pytest.mark.parametrize("model", ["tree", "scorecard"])
def test_the_models_find_it(model):
    rows = table(0.04)
    assert roughsql.fit(rows, model=model).columns[:1] == ["plan"]
    assert roughsql.evaluate(rows, model=model).sample > 10 * USUAL


def test_a_size_that_was_asked_for_stands():
    found = roughsql.reduce(table(0.04), sample=USUAL)
    assert not found.signal and found.sample < 2 * USUAL
    assert "A larger --sample" in str(found)


def test_a_clear_effect_needs_no_more_rows():
    found = roughsql.reduce(table(0.75))
    assert found.columns == ["plan"] and found.sample < 2 * USUAL


def test_noise_is_still_no_signal():
    found = roughsql.reduce(table(0))
    assert not found.signal and found.sample > 10 * USUAL


def test_a_low_memory_limit_shortens_the_longer_sample(monkeypatch):
    monkeypatch.setattr("roughsql.learn.design.BYTES_A_CELL", 10_000)
    found = roughsql.reduce(table(0), memory_limit="200MB")
    assert found.sample == pytest.approx(200e6 / 10_000 / 4, rel=0.1)


def test_the_full_tree_uses_the_columns_of_its_own_sample():
    rows = table(0.2).add_column(0, "a_rare_flag", [[1] + [0] * (ROWS - 1)])
    rows = rows.drop_columns("junk")
    assert roughsql.fit(rows, full=True, method="auto").columns == ["plan"]


@pytest.mark.parametrize("sample", [200, "all"])
def test_no_fold_of_a_full_tree_chooses_its_columns_on_its_test_rows(monkeypatch, sample):
    seen, thinned = [], method.thinned

    def watched(table, rows):
        found = thinned(table, rows)
        drawn, training = weights(found), weights(table)
        seen.append((sum(drawn.values()), all(n <= training[x] for x, n in drawn.items())))
        return found

    monkeypatch.setattr(method, "thinned", watched)
    roughsql.evaluate(table(0.6)[:1000], full=True, method="auto", folds=2, sample=sample)
    assert seen == [(pytest.approx(500 if sample == "all" else sample, rel=0.2), True)] * 2
