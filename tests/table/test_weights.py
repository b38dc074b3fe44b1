"""A table of counts is its expansion, and fractional weights are worth Kish's rows."""

import random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from table.support import arrow, prepared, surveyed, weights
from tables import decision_tables

import roughsql
from roughsql import InputError
from roughsql.table import survey
from roughsql.table.binning import Binning
from roughsql.table.coded import code_table
from roughsql.table.folds import deal
from roughsql.table.sample import draw


def counted_and_expanded(rows, counts):
    pairs = list(zip(rows, counts, strict=False))
    return [row | {"n": n} for row, n in pairs], [row for row, n in pairs for _ in range(n)]


def measurements(rng, count, most):
    rows = [{"x": rng.randrange(400) / 4, "kind": rng.choice("abc")} for _ in range(count)]
    rows = [row | {"d": rng.random() < (0.8 if row["x"] > 60 else 0.2)} for row in rows]
    return counted_and_expanded(rows, [rng.randint(0, most) for _ in rows])


@given(
    rows=decision_tables(),
    counts=st.lists(st.sampled_from([0, 1, 1, 2, 3, 9]), min_size=24, max_size=24),
    method=st.sampled_from(["gain", "rslrs", "shortest"]),
)
@settings(max_examples=10)
def test_a_table_of_counts_has_the_reducts_of_its_expansion(rows, counts, method):
    counted, expanded = counted_and_expanded(rows, counts)
    assume(len({row["d"] for row in expanded}) > 1)

    def reduced(data, **options):
        try:
            result = roughsql.reduce(arrow(data), method=method, **options)
        except InputError as error:
            return str(error).split(".")[0]
        return result.columns, result.rows, result.dependency, result.accuracy, result.granules

    assert reduced(counted, weight="n") == reduced(expanded)


@given(rng=st.randoms(use_true_random=True), bins=st.sampled_from(["mdlp", "quantile:5"]))
@settings(max_examples=5)
def test_it_has_the_same_labels_bins_draws_and_folds(rng, bins):
    counted, expanded = measurements(rng, 80, most=rng.choice([3, 30]))
    found = []
    for data, options in ((counted, {"weight": "n"}), (expanded, {})):
        with prepared(data, **options) as table:
            coded, dealt = code_table(table, Binning.parse(bins)), deal(table, 3, 0)
            drawn = weights(draw(coded, 50).table)
            dealing = weights(dealt.table, "fold"), dealt.efficiency, dealt.copies
            found.append((table.labels, table.attributes, coded.codings, drawn, dealing))
    assert found[0] == found[1]


@pytest.mark.parametrize(("most", "clumping"), [(2, 100), (40, 2)])
@pytest.mark.parametrize("decision", ["d", "x"])
def test_it_has_the_same_sample(monkeypatch, most, clumping, decision):
    monkeypatch.setattr(survey, "MOST_CLUMPING", clumping)
    counted, expanded = measurements(random.Random(0), 600, most)
    with (
        surveyed(counted, 50, weight="n", decision=decision) as one,
        surveyed(expanded, 50, decision=decision) as other,
    ):
        assert (one.table.rows, one.table.mean) == (len(expanded), other.table.mean)
        assert weights(one.sample) == weights(other.sample)


def test_a_row_of_weight_0_is_not_there():
    data = {"a": [1, 2, 3, 4], "b": [0, 0, 1, 0], "d": ["p", "q", "r", None], "n": [2, 5, 0, 4]}
    with prepared(data, weight="n") as table:
        assert [(label.text, label.rows) for label in table.labels] == [("p", 2), ("q", 5)]
        assert (table.set_aside, table.unlabelled) == ({"b": "constant", "n": "--weight"}, 4)
        assert (table.fractional, table.scale, table.efficiency) == (False, 1, 1)


def test_the_lines_of_a_table_of_counts_may_be_numbered():
    rows = [{"line": i + 1, "a": i % 4, "b": i % 5, "d": i < 20, "n": 30 + i} for i in range(40)]
    with prepared(rows, weight="n") as table:
        assert (table.set_aside["line"], table.group) == ("identifier", None)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e6])
def test_fractional_weights_are_worth_kishs_rows_in_any_unit(unit):
    rng = random.Random(0)
    given = [unit * rng.lognormvariate(0, 1) for _ in range(3000)]
    data = {"a": [i % 3 for i in range(3000)], "d": [i % 2 for i in range(3000)], "n": given}
    with surveyed(data, 500, weight="n") as found:
        table, sample = found.table, found.sample
        assert table.labels[1].rows * table.scale == pytest.approx(sum(given[1::2]), rel=1e-4)
        kish = sum(given) ** 2 / sum(x * x for x in given)
        assert table.rows * table.efficiency == pytest.approx(kish, rel=1e-4)
        assert sample.rows * sample.efficiency == pytest.approx(kish / 6, rel=0.25)
        each = {(*row, w // records) for *row, w, records in weights(sample, "w", "records")}
        assert each <= set(weights(table, "w"))


@pytest.mark.parametrize(
    ("n", "message"),
    [
        ([1, -2, 1], "holds -2, which is negative"),
        ([1, None, 1], "missing or not a number in 1 row\\."),
        ([1.0, float("nan"), float("nan")], "missing or not a number in 2 rows"),
        (["a", "b", "c"], "missing or not a number in 3 rows"),
        ([1.0, float("inf"), 1.0], "too large"),
        ([0, 0, 0], "0 in every row"),
        ([10**13, 1, 1], "limit"),
        ([0.5, 1, 1], "has fractions, and --method gain.* counts whole rows"),
    ],
)
def test_bad_weights_are_refused(n, message):
    with pytest.raises(InputError, match=message):
        roughsql.reduce({"a": [0, 1, 1], "d": [0, 1, 1], "n": n}, weight="n", method="gain")
