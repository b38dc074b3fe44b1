"""A figure is of the model that is returned, and a mean is a mean."""

import math
import random
from statistics import fmean, stdev

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import r2_score, roc_auc_score
from tables import DATASETS

import roughsql
from roughsql.learn.validation import Learnt
from roughsql.models.metrics.intervals import auc_interval, rate_interval
from roughsql.models.metrics.predictions import Prediction
from roughsql.table.runs import Run

both = pytest.mark.parametrize("model", ["tree", "scorecard"])


def parity(seed):
    rng = random.Random(seed)
    table = {f"f{j}": rng.choices((0, 1), k=1500) for j in range(9)}
    cells = zip(table["f1"], table["f4"], table["f8"], strict=True)
    return table | {"d": [a ^ b ^ c ^ (rng.random() < 0.1) for a, b, c in cells]}


@pytest.mark.parametrize("seed", range(3))
def test_three_columns_that_matter_only_together_are_all_found(seed):
    assert sorted(roughsql.reduce(parity(seed)).columns) == ["f1", "f4", "f8"]
    tree, new = roughsql.fit(parity(seed)), parity(99)
    auc = roc_auc_score(new["d"], tree.predict(new, label=1)["probability"])
    assert 0.85 < auc == pytest.approx(tree.quality.auc, abs=0.04)


def test_a_fold_answers_where_the_last_run_misses_what_the_folds_found():
    runs = [Run(frozenset({1 - r}), frozenset({r}), ()) for r in (0, 1)]
    runs.append(Run(frozenset({0, 1}), frozenset(), ()))
    predictions = [Prediction(r, (0.5, 0.5), 0, 1) for r in (0, 1)]
    learnt = Learnt(["poor", "good", "poor"], predictions, 250)
    assert learnt.checked(runs, [3, 300, 290]) == learnt
    learnt = learnt.checked(runs, [3, 300, 5])
    assert (learnt.model, learnt.predictions) == ("good", predictions[1:])


def test_the_points_of_large_bins_match_their_rates():
    rng = random.Random(0)
    x = [rng.gauss(0, 1) for _ in range(4000)]
    d = [int(rng.random() < 1 / (1 + math.exp(1 - 2 * v))) for v in x]
    card = roughsql.fit({"x": x, "d": d}, model="scorecard", label=1, min_rows=450)
    scored = card.predict({"x": x, "d": d}, label=1).group_by("probability")
    bins = scored.aggregate([("d", "mean"), ("d", "count")]).to_pylist()
    assert len(bins) >= 4 and all(x["d_count"] >= 450 for x in bins)
    assert all(abs(x["probability"] - x["d_mean"]) < 0.05 for x in bins)


def accounts(seed, rows=2500):
    rng, means = random.Random(seed), {"free": 10, "team": 30, "large": 4000, "global": 90_000}
    plans = rng.choices(list(means), (60, 38, 1, 1), k=rows)
    spent = [rng.gauss(means[plan], 4) for plan in plans]
    return {"plan": plans, "city": rng.choices("pqrs", k=rows), "spent": spent}


def orders(seed, rows=4000):
    rng = random.Random(seed)
    plans = rng.choices("ab", k=rows)
    spent = [rng.lognormvariate(3, 1.4) * (4 if plan == "a" else 1) for plan in plans]
    return {"plan": plans, "city": rng.choices("pqrs", k=rows), "spent": spent}


@both
@pytest.mark.parametrize(("make", "sample"), [(accounts, None), (orders, None), (orders, 1500)])
def test_each_group_is_predicted_at_its_real_mean(model, make, sample):
    table, new = make(0), make(1, 20_000)
    fitted = roughsql.fit(table, model=model, sample=sample)
    scored = fitted.predict(table).to_pylist()
    for plan in set(table["plan"]):
        spent = [x["spent"] for x in scored if x["plan"] == plan]
        predicted = fmean(x["prediction"] for x in scored if x["plan"] == plan)
        assert abs(predicted - fmean(spent)) < 2 * stdev(spent) / math.sqrt(len(spent))
    low, high = fitted.quality.interval
    assert low - 0.01 <= r2_score(new["spent"], fitted.predict(new)["prediction"]) <= high + 0.01


@both
def test_later_periods_have_no_say_in_an_earlier_one(model):
    def table(turns_at):
        rng = random.Random(0)
        rows = [{"week": week, "x": rng.gauss(0, 1)} for week in range(5) for _ in range(250)]
        for row in rows:
            row["d"] = (row["x"] + rng.gauss(0, 0.6) > 0) != (row["week"] >= turns_at)
        return pa.Table.from_pylist(rows)

    steady, turned = (
        roughsql.evaluate(table(week), model=model, time="week", folds=4).folds for week in (9, 3)
    )
    assert turned[:2] == steady[:2] and min(steady) > 0.75
    assert turned[2] == pytest.approx(1 - steady[2])


def test_a_strong_measurement_is_not_called_a_leak():
    found = roughsql.reduce(DATASETS / "iris.csv")
    assert found.without_leak is None and "leak" not in str(found).lower()
    rng = random.Random(0)
    d = rng.choices((0, 1), k=3000)
    table = {"size": [4.2 * y + rng.gauss(0, 1) for y in d], "junk": rng.choices("ab", k=3000)}
    text = str(roughsql.reduce(table | {"d": d}))
    assert text.startswith("Unusually strong. size") and "leak" not in text


@given(st.lists(st.tuples(st.integers(0, 9), st.booleans()), min_size=8, max_size=40))
def test_the_interval_of_one_fold_is_as_wide_as_delongs(rows):
    hits, others = ([x for x, y in rows if y == side] for side in (True, False))
    if min(len(hits), len(others)) < 2:
        return

    def right(hit, other):
        return (hit > other) + (hit == other) / 2

    auc = fmean(right(a, b) for a in hits for b in others)
    variance = sum((fmean(right(a, b) for b in others) - auc) ** 2 for a in hits) / len(hits) ** 2
    variance += (
        sum((fmean(right(a, b) for a in hits) - auc) ** 2 for b in others) / len(others) ** 2
    )
    fewest = min(len(hits), len(others))
    nearly = (auc * fewest + 0.5) / (fewest + 1)
    variance += (auc - nearly) ** 2
    expected = rate_interval(auc, nearly * (1 - nearly) / variance) if variance else (auc, auc)
    predictions = [Prediction(0, (1 - x / 9, x / 9), y, 1) for x, y in rows]
    assert auc_interval(predictions, auc, [1], [1, 1]) == pytest.approx(expected, abs=1e-6)


def test_wilsons_interval_has_its_published_value():
    assert rate_interval(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_every_held_out_figure_has_an_interval():
    path = DATASETS / "wdbc.csv"
    answer, evaluation = roughsql.reduce(path).to_dict(), roughsql.evaluate(path, folds=3)
    assert answer["evidence"] == evaluation.evidence == "clear"
    assert (
        answer["quality"]["interval"][0]
        < answer["quality"]["kept"]
        < answer["quality"]["interval"][1]
    )
    assert evaluation.interval[0] < evaluation.auc < evaluation.interval[1]
    first = roughsql.segments(path).segments[0]
    assert first.held_out_interval[0] < first.held_out_rate <= first.held_out_interval[1]


@both
@pytest.mark.parametrize("typos", [[1e9], [999_999_999.0] * 2, [1e200]])
def test_a_mistyped_value_or_two_change_neither_the_groups_nor_their_means(model, typos):
    rng = random.Random(1)
    table = {"big": rng.choices((0, 1), k=300), "junk": [rng.random() for _ in range(300)]}
    table["y"] = [*typos, *(100 + 20 * x + rng.gauss(0, 5) for x in table["big"][len(typos) :])]
    fitted = roughsql.fit(table, model=model)
    scored = fitted.predict(table).to_pylist()
    for big in (0, 1):
        predicted = [x["prediction"] for x in scored if x["big"] == big]
        assert fmean(predicted) == pytest.approx(100 + 20 * big, abs=3)
    assert len(fitted.model.rules) <= 8


def test_a_label_may_first_occur_in_a_late_period_and_caps_speak_of_all_rows():
    rng = random.Random(0)
    rows = [{"week": week, "x": rng.random()} for week in range(4) for _ in range(700)]
    for row in rows:
        row["d"] = "new" if row["week"] == 3 and row["x"] < 0.1 else "ab"[row["x"] > 0.5]
    options = {"time": "week", "folds": 3, "model": "scorecard", "sample": 400, "min_rows": 150}
    assert min(roughsql.evaluate(pa.Table.from_pylist(rows), **options).folds) > 0.75


@pytest.mark.parametrize("weight", [None, "w"])
def test_a_tree_finds_the_means_of_a_number_that_follows_a_parity_rule(weight):
    rng, table = random.Random(0), parity(0)
    table["d"] = [10 * x + rng.gauss(0, 3) for x in table["d"]]
    table |= {"w": [rng.uniform(0.5, 1.5) for _ in table["d"]]} if weight else {}
    tree = roughsql.fit(table, "d", weight=weight)
    assert sorted(tree.columns) == ["f1", "f4", "f8"] and tree.quality.r2 > 0.4
