"""What both learners promise, checked on rows that they never saw."""

import random
from functools import cache
from itertools import pairwise, product

import duckdb
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import r2_score, roc_auc_score
from tables import DATASETS, arrow, churn, decision_tables

import roughsql
from roughsql import InputError
from roughsql.learn.scorecard import boosting
from roughsql.learn.tree import learn
from roughsql.rough.greedy import folded
from roughsql.table import runs, survey

both = pytest.mark.parametrize("model", ["tree", "scorecard"])


@cache
def fitted(model, **options):
    return roughsql.fit(churn(), model=model, **options)


def chances(model, rows):
    return model.predict(rows, label="yes")["probability"].to_pylist()


@both
@pytest.mark.parametrize("sample", [None, 900])
def test_it_ranks_new_rows_as_well_as_it_says_and_is_calibrated(model, sample):
    found, new = fitted(model, sample=sample), churn(6000, seed=1)
    scored = sorted(
        zip(chances(found, new), (x == "yes" for x in new["d"].to_pylist()), strict=True),
        key=lambda x: x[0],
    )
    predicted, actual = zip(*scored, strict=True)
    assert 0.77 < roc_auc_score(actual, predicted) == pytest.approx(found.quality.auc, abs=0.035)
    gaps = [
        abs(sum(predicted[at : at + 1200]) - sum(actual[at : at + 1200]))
        for at in range(0, 6000, 1200)
    ]
    assert sum(gaps) / 6000 < 0.035
    assert len(found.model.rules) <= 25


@both
def test_rules_are_counted_on_all_rows_though_learnt_on_a_sample(model):
    rows = duckdb.from_arrow(churn())
    rules = fitted(model, sample=900).rules().to_arrow().to_pylist()
    assert len(rules) > 3
    for rule in rules:
        assert rows.filter(rule["conditions_sql"]).count("*").fetchall()[0] == (rule["support"],)


@both
@pytest.mark.parametrize(
    ("table", "floor", "most"), [("iris", 0.92, 20), ("wine", 0.87, 45), ("wdbc", 0.92, 55)]
)
def test_bundled_tables_get_few_rules_that_are_right(model, table, floor, most):
    result = roughsql.evaluate(DATASETS / f"{table}.csv", model=model, folds=3)
    assert result.accuracy >= floor and result.rules <= most


@both
def test_random_labels_get_no_rule_and_nothing_certain(model):
    rows = churn(800)
    rows = rows.set_column(6, "d", [random.Random(0).choices(["yes", "no"], k=800)])
    found = roughsql.fit(rows, model=model)
    assert found.columns == [] and "No signal found" in str(found)
    assert set(found.predict(rows)["status"].to_pylist()) == {"vote"}


@both
@pytest.mark.parametrize("outcome", ["label", "number"])
def test_noise_on_a_few_categories_gets_no_rule_though_every_pattern_recurs(model, outcome):
    rng = random.Random(0)
    rows = {name: rng.choices("abc", k=4000) for name in "vwxyz"}
    rows["d"] = [rng.gauss(0, 1) if outcome == "number" else rng.random() < 0.3 for _ in rows["v"]]
    assert roughsql.fit(rows, model=model).columns == []
    assert roughsql.reduce(rows).signal is False


@both
def test_only_what_held_out_rows_bear_out_is_certain(model):
    def rows(seed):
        rng = random.Random(seed)
        x = [rng.uniform(0, 3) for _ in range(1500)]
        return {"x": x, "d": [v > 2 or (v > 1 and rng.random() < 0.5) for v in x]}

    scored = roughsql.fit(rows(0), model=model).predict(rows(1)).to_pylist()
    right = [row["prediction"] == row["d"] for row in scored if row["status"] == "certain"]
    assert len(right) > 400 and sum(right) >= 0.97 * len(right)


@both
def test_caps_hold(model):
    rules = fitted(model, max_rules=4, max_conditions=2, min_rows=200).model.rules
    assert 2 <= len(rules) <= 4
    assert all(len(rule.conditions) <= 2 and rule.counts.rows >= 200 for rule in rules)


@both
def test_only_the_users_cuts_are_used(model):
    tests = fitted(model, cuts="months=12,30", exclude="paid").model.tests["months"]
    assert {end for test in tests for end in (test.low, test.high)} <= {None, 12, 30}


def test_a_monotone_score_never_moves_the_other_way():
    rng = random.Random(0)
    rows = [{"x": rng.randrange(40), "z": rng.choice("ab")} for _ in range(1500)]
    for row in rows:
        rate = row["x"] / 50 + 0.5 * (5 < row["x"] < 12 and row["z"] == "a")
        row["d"] = "yes" if rng.random() < rate else "no"

    def falls(**options):
        card = roughsql.fit(arrow(rows), model="scorecard", **options)
        lines = (chances(card, {"x": list(range(40)), "z": [z] * 40}) for z in "ab")
        return any(a > b for line in lines for a, b in pairwise(line))

    assert falls() and not falls(monotone="x=up")


@both
def test_a_number_is_predicted_despite_a_wild_value(model):
    def rows(seed):
        rng = random.Random(seed)
        x, z = [rng.uniform(0, 10) for _ in range(800)], rng.choices("ab", k=800)
        y = [3 * a + 10 * (b == "a") + rng.gauss(0, 2) for a, b in zip(x, z, strict=True)]
        return {"x": x, "z": z, "y": y}

    training, new = rows(0), rows(1)
    training["y"][0] = 1e12
    predicted = roughsql.fit(training, model=model).predict(new)["prediction"]
    assert r2_score(new["y"], predicted) > 0.85


@both
@settings(max_examples=6)
@given(decision_tables(most_columns=3, most_rows=14), st.randoms(use_true_random=False))
def test_weights_give_the_model_of_their_expansion(model, rows, rng):
    weights = [rng.randint(1, 9) for _ in rows]
    expanded = [row for row, weight in zip(rows, weights, strict=True) for _ in range(weight)]
    weighted = arrow(rows).append_column("n", [weights])
    ours, theirs = (
        roughsql.fit(weighted, "d", model=model, weight="n"),
        roughsql.fit(arrow(expanded[::-1]), "d", model=model),
    )
    assert ours.model.rules == theirs.model.rules
    assert ours.model.findings == theirs.model.findings


@both
def test_survey_weights_do_not_inflate_the_evidence(model):
    rng = random.Random(0)
    rows = churn(400).set_column(6, "d", [rng.choices(["yes", "no"], k=400)])
    rows = rows.append_column("w", [[rng.uniform(500, 5000) for _ in range(400)]])
    assert roughsql.fit(rows, "d", model=model, weight="w").columns == []


def test_later_rows_show_a_drift_that_random_folds_hide():
    rng = random.Random(0)
    rows = {"day": list(range(900)), "batch": [f"b{day // 30}" for day in range(900)]}
    rates = rng.choices([0.1, 0.9], k=30)
    rows["d"] = [rng.random() < rates[day // 30] for day in range(900)]
    assert roughsql.evaluate(rows, exclude="day", folds=3).auc > 0.8
    assert roughsql.evaluate(rows, time="day", folds=3).auc < 0.62


@both
def test_a_sample_that_lacks_categories_is_widened(model, monkeypatch):
    monkeypatch.setattr(survey, "MOST_ROWS", 3000)
    rng = random.Random(0)
    labels = rng.choices("ab", k=1000)
    rows = pa.table(
        {
            "kind": [f"k{n % 1000}" for n in range(12_000)],
            "junk": [rng.random() for _ in range(12_000)],
            "d": labels * 12,
        }
    )
    assert roughsql.fit(rows, model=model).predict(rows)["prediction"].equals(rows["d"])


@both
def test_a_fold_that_is_also_the_answer_is_learnt_once_to_the_same_end(model, monkeypatch):
    monkeypatch.setattr(runs, "ENOUGH_OF_EACH", 50)
    once, repeated = roughsql.fit(churn(), model=model, sample=900), []

    def every(given):
        repeated.append(len(runs.distinct(given)) < len(given))
        return given

    for module in (boosting, learn, folded):
        monkeypatch.setattr(module, "distinct", every)
    twice = roughsql.fit(churn(), model=model, sample=900)
    assert any(repeated)
    assert (once.rules().to_arrow(), once.quality) == (twice.rules().to_arrow(), twice.quality)


@both
@pytest.mark.parametrize("sample", [12_000, "all"])
def test_a_rule_just_above_the_fewest_rows_is_found_though_a_fold_sees_fewer(model, sample):
    rng = random.Random(0)
    groups = rng.choices("pq", [0.11, 0.89], k=40_000)
    table = {"a": groups, "b": rng.choices(range(9), k=40_000)}
    table["d"] = [rng.random() < (0.8 if a == "p" else 0.4) for a in groups]
    assert roughsql.fit(table, model=model, min_rows=3800, sample=sample).columns == ["a"]


def test_a_scorecard_adds_up_what_a_tree_must_repeat():
    rows = [dict(zip("abcdef", bits, strict=True)) for bits in product([0, 1], repeat=6)] * 4
    rows = arrow([row | {"y": sum(row.values()) + 0.5} for row in rows])
    card = roughsql.fit(rows, model="scorecard", numeric="y", max_conditions=1)
    assert len(card.model.rules) == 6
    assert r2_score(rows["y"], card.predict(rows)["prediction"]) > 0.97


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "forest"}, "scorecard"),
        ({"monotone": "months=up"}, "Add --model scorecard"),
        ({"model": "scorecard", "monotone": "months"}, "COLUMN=up"),
        ({"model": "scorecard", "monotone": "plan=up"}, "no order"),
        ({"model": "scorecard", "key": "paid"}, "only a tree"),
        ({"full": True, "max_rules": 3}, "--max-rules doesn't apply"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        roughsql.fit(churn(60), **options)


def test_the_decision_cannot_be_monotone():
    with pytest.raises(InputError, match="is the decision"):
        roughsql.fit(churn(60), model="scorecard", monotone="d=up")


def test_up_is_toward_yes_though_no_is_rarer_and_a_costly_constraint_is_named():
    rng = random.Random(0)
    x = [rng.uniform(0, 1) for _ in range(1200)]
    rows = {"x": x, "d": ["yes" if rng.random() < 0.4 + 0.6 * v else "no" for v in x]}
    card = roughsql.fit(rows, model="scorecard", monotone="x=up")
    assert card.quality.auc > 0.68 and card.label == "yes" and "costs much" not in str(card)
    against = roughsql.fit(rows, model="scorecard", monotone="x=up", label="no")
    assert against.columns == [] and "--monotone costs much for x" in str(against)


def test_a_monotone_column_may_still_matter_more_in_one_group():
    rng = random.Random(0)
    rows = {"x": [rng.uniform(0, 1) for _ in range(2500)], "kind": rng.choices("abc", k=2500)}
    slopes = {"a": -0.7, "b": 0.8, "c": 0.8}
    cells = zip(rows["x"], rows["kind"], strict=True)
    rows["d"] = [int(rng.random() < 0.5 + slopes[kind] * (x - 0.5)) for x, kind in cells]
    card = roughsql.fit(rows, model="scorecard", monotone="x=up")
    assert sorted(card.columns) == ["kind", "x"] and card.quality.auc > 0.65
    for kind in "abc":
        line = card.predict({"x": [n / 50 for n in range(50)], "kind": [kind] * 50}, label=1)
        assert all(a <= b for a, b in pairwise(line["probability"].to_pylist()))


def test_a_scorecard_gives_points_to_each_column_to_keep():
    card = roughsql.fit(churn(500), model="scorecard", keep="gender,region")
    assert {"gender", "region", "plan"} <= set(card.columns)


def test_a_short_noisy_table_gets_a_tree_that_can_be_read():
    rng = random.Random(3)
    rows = {name: [rng.gauss(0, 1) for _ in range(500)] for name in "pqrs"}
    cells = zip(rows["p"], rows["q"], rows["r"], strict=True)
    rows["d"] = [1.5 * p + q + 0.7 * r + rng.gauss(0, 1.7) > 0 for p, q, r in cells]
    assert 3 <= len(roughsql.fit(rows).model.rules) <= 25


def test_a_whole_score_is_a_number_and_class_codes_are_not():
    rng = random.Random(0)
    x = [rng.gauss(0, 1) for _ in range(3000)]
    assert roughsql.reduce({"x": x, "d": [round(50 + 7 * v + rng.gauss(0, 5)) for v in x]}).mean
    codes = rng.choices(range(26), k=3000)
    assert roughsql.reduce({"x": codes, "d": codes}, method="gain", bins="none").labels == 26


def test_a_column_that_gives_one_major_label_away_is_named_by_fit_and_evaluate():
    rng = random.Random(0)
    d = rng.choices(["open", "paid", "late"], (6, 3, 1), k=600)
    rows = {"owed": [0 if y == "paid" else rng.randrange(1, 99) for y in d], "d": d}
    for report in (roughsql.fit(rows), roughsql.evaluate(rows, folds=3)):
        assert "Possible leak. owed alone" in str(report)


def test_costs_in_time_blame_a_short_first_period():
    rng = random.Random(0)
    rows = {"day": list(range(200)), "a": rng.choices([0, 1], k=200)}
    rows["d"] = [a ^ (rng.random() < 0.1) for a in rows["a"]]
    with pytest.raises(InputError, match=r"first period is too short.*fewer --folds"):
        roughsql.evaluate(rows, time="day", costs={"a": 1})
    assert roughsql.evaluate(rows, time="day", costs={"a": 1}, folds=2).auc > 0.8
