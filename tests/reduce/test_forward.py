"""The forward methods against the paper's examples and the oracle."""

import random

import oracle
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from tables import DATASETS, arrow, decision_tables

import roughsql

METHODS = ["gain", "entropy", "rslrs", "quickreduct"]


def order(result):
    return [step.column for step in result.steps]


def reduce(rows, method, **options):
    """With every column named, so that none is taken for an identifier."""
    assume(method in ("gain", "entropy") or oracle.positive(rows, oracle.conditions(rows)))
    names = oracle.conditions(rows)
    return roughsql.reduce(arrow(rows), "d", method=method, columns=names, **options)


def assert_is_reduct(result, rows, method, keep=()):
    names, kept = oracle.conditions(rows), set(result.columns)
    wanted = oracle.kept_counts(rows, names, method)
    assert oracle.kept_counts(rows, kept, method) == wanted
    assert kept >= set(keep)
    for name in kept - set(keep):
        assert oracle.kept_counts(rows, kept - {name}, method) != wanted
    assert result.dependency == result.full_dependency == wanted[0] / len(rows)
    assert result.full_accuracy == oracle.votes(rows, names) / len(rows)
    assert result.granules == (len(oracle.granules(rows, kept)) if kept else 0)
    assert sorted([*result.columns, *result.redundant, *result.set_aside]) == names
    for end, step in enumerate(result.steps, 1):
        columns = order(result)[:end]
        assert step.dependency == oracle.positive(rows, columns) / len(rows)
        assert step.accuracy == oracle.votes(rows, columns) / len(rows)
        assert step.granules == len(oracle.granules(rows, columns))
        assert step.kept == (step.column in kept)


@pytest.mark.parametrize("method", METHODS)
def test_table_1(method):
    result = roughsql.reduce(DATASETS / "rslrs_table_1.csv", method=method)
    assert result.dependency == 6 / 8
    assert sorted(result.columns) in (["a1", "a2", "a6"], ["a1", "a3", "a4", "a6"])


def test_table_2():
    path, every = DATASETS / "rslrs_table_2.csv", "C1,C2,C3,C4"
    assert roughsql.reduce(path, method="gain").set_aside == {"C1": "identifier"}
    assert order(roughsql.reduce(path, method="quickreduct", columns=every)) == ["C1"]
    assert order(roughsql.reduce(path, method="rslrs", columns=every)) == ["C2", "C3", "C1"]


def test_table_3():
    result = roughsql.reduce(DATASETS / "rslrs_table_3.csv", method="rslrs")
    assert (order(result), result.columns) == (["B", "A", "C"], ["B", "C"])
    assert result.dependency == 11 / 14


def test_zoo():
    added = order(roughsql.reduce(DATASETS / "zoo.csv", method="rslrs"))
    assert added == ["milk", "feathers", "fins", "airborne", "legs", "backbone", "aquatic"]
    added = order(roughsql.reduce(DATASETS / "zoo.csv", method="quickreduct"))
    assert added[:3] == ["milk", "legs", "fins"]


@pytest.mark.parametrize("method", METHODS)
@given(rows=decision_tables(), keeps=st.booleans())
def test_follows_the_oracle_step_by_step(method, rows, keeps):
    keep = oracle.conditions(rows)[-1:] if keeps else []
    result = reduce(rows, method, keep=keep)
    assert order(result) == oracle.forward_order(rows, method, keep)
    assert_is_reduct(result, rows, method, keep)


@pytest.mark.parametrize("method", ["gain", "entropy"])
@given(rows=decision_tables(), sample=st.integers(1, 20))
def test_any_sample_gives_a_reduct(method, rows, sample):
    assert_is_reduct(reduce(rows, method, sample=sample), rows, method)


@settings(max_examples=12)
@given(
    rows=decision_tables(most_rows=60),
    method=st.sampled_from(METHODS),
    sample=st.integers(3, 40),
    rng=st.randoms(),
)
def test_row_and_column_order_change_nothing(rows, method, sample, rng):
    options = {"sample": sample} if method in ("gain", "entropy") else {}
    names = rng.sample(list(rows[0]), len(rows[0]))
    shuffled = [{name: row[name] for name in names} for row in rng.sample(rows, len(rows))]
    one, other = (reduce(some, method, **options) for some in (rows, shuffled))
    assert (one.steps, one.columns, one.holdout) == (other.steps, other.columns, other.holdout)


@given(
    rows=decision_tables(),
    method=st.sampled_from(METHODS),
    percent=st.integers(1, 30),
    sample=st.sampled_from([5, "all"]),
)
def test_a_tolerance_keeps_votes_and_no_needless_column(rows, method, percent, sample):
    least = 100 * oracle.votes(rows, oracle.conditions(rows)) - percent * len(rows)
    options = {"tolerance": percent / 100, "sample": sample if method == "gain" else None}
    if 100 * oracle.votes(rows, []) >= least:
        with pytest.raises(roughsql.InputError, match="met with no columns"):
            reduce(rows, method, **options)
        return
    kept = set(reduce(rows, method, **options).columns)
    assert 100 * oracle.votes(rows, kept) >= least
    assert all(100 * oracle.votes(rows, kept - {name}) < least for name in kept)


@pytest.mark.parametrize("method", METHODS)
def test_columns_beyond_one_word(method):
    rng = random.Random(1)
    rows = [{f"a{j:02}": rng.randrange(2 + j % 7) for j in range(60)} for _ in range(29)]
    rows = [row | {"d": rng.choice("pqr")} for row in rows]
    result = roughsql.reduce(arrow(rows), method=method)
    assert order(result) == oracle.forward_order(rows, method)
    assert_is_reduct(result, rows, method)


def test_votes_are_kept_where_no_row_is_positive():
    rows = [
        {"a": a, "b": b, "junk": junk, "d": (a + b + (copy == 0)) % 2}
        for a in (0, 1)
        for b in (0, 1)
        for junk in (0, 1)
        for copy in range(20)
    ]
    result = roughsql.reduce(arrow(rows), method="gain")
    assert (sorted(result.columns), result.dependency, result.accuracy) == (["a", "b"], 0, 0.95)
    with pytest.raises(roughsql.InputError, match="--method gain"):
        roughsql.reduce(arrow(rows), method="rslrs")


def test_an_empty_result_is_explained():
    rows = [{"a": a, "d": d} for a in (0, 1) for d in "ppq"]
    result = roughsql.reduce(arrow(rows), method="gain")
    assert result.columns == []
    assert "No column is needed" in str(result)
