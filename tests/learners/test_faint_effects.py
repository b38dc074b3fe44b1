"""An effect too weak for the usual sample gets a longer one."""

import random

import duckdb
import pyarrow as pa
import pytest

import roughsql

USUAL, ROWS = 1000, 40_000


@pytest.fixture(autouse=True)
def a_short_usual_sample(monkeypatch):
    monkeypatch.setattr("roughsql.search.auto.method.LONGER_ROWS", ROWS * 3 // 4)
    monkeypatch.setattr("roughsql.table.survey.MOST_ROWS", USUAL)


def table(lift):
    """A rate of 20%, and `lift` more where plan is b."""
    rng = random.Random(0)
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


@pytest.mark.parametrize("model", ["tree", "scorecard"])
def test_the_models_find_it(model):
    rows = table(0.04)
    assert roughsql.fit(rows, model=model).columns[:1] == ["plan"]
    assert roughsql.evaluate(rows, model=model).sample > 10 * USUAL


def test_a_size_that_was_asked_for_stands():
    found = roughsql.reduce(table(0.04), sample=USUAL)
    assert not found.signal and found.sample < 2 * USUAL
    assert "A larger --sample may show a weaker effect." in str(found)


def test_a_clear_effect_needs_no_more_rows():
    found = roughsql.reduce(table(0.75))
    assert found.columns == ["plan"] and found.sample < 2 * USUAL


def test_noise_is_still_no_signal():
    found = roughsql.reduce(table(0))
    assert not found.signal and found.sample > 10 * USUAL
