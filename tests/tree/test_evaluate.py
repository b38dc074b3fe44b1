import json
import random

import pyarrow as pa
import pytest
from tables import DATASETS

import roughsql
from roughsql.api.job import opened
from roughsql.options import Preparing
from roughsql.sql import syntax as q
from roughsql.table.folds import deal
from roughsql.table.prepare import prepare


def noisy(rows, seed=0):
    rng = random.Random(seed)
    x = [round(rng.gauss(0, 1), 2) for _ in range(rows)]
    labels = ["high" if value + rng.gauss(0, 0.4) > 0.5 else "low" for value in x]
    return pa.table({"w": rng.choices(["p", "q", None], k=rows), "x": x, "d": labels})


def test_each_fold_of_the_full_tree_is_what_fit_and_predict_give():
    rows, expected = noisy(150), []
    with opened(rows, {}) as (source, _):
        folds = deal(prepare(source, Preparing()), 3)

        def fetched(numbers):
            table = folds.part(numbers)
            cells = table.engine.fetch(q.select(q.cols(["v0", "v1", "y", "w"]), table.relation))
            found = [(a, b, table.labels[y].text) for a, b, y, w in cells for _ in range(w)]
            return pa.table(list(zip(*found, strict=True)), rows.column_names)

        for split in folds.splits:
            tree = roughsql.fit(fetched(split.train), full=True)
            scored = tree.predict(fetched(split.test)).to_pylist()
            expected.append(sum(row["prediction"] == row["d"] for row in scored) / len(scored))
    assert roughsql.evaluate(rows, folds=3, full=True).folds == expected


def test_order_does_not_matter_but_the_seed_does():
    rows = noisy(120)
    result = roughsql.evaluate(rows, folds=2)
    assert roughsql.evaluate(rows[::-1].select([2, 1, 0]), "d", folds=2) == result
    assert roughsql.evaluate(rows, folds=2, seed=1).folds != result.folds


def test_random_labels_score_no_better_than_chance():
    rng = random.Random(0)
    rows = {f"c{j}": [rng.random() for _ in range(300)] for j in range(12)}
    result = roughsql.evaluate(rows | {"d": rng.choices("ab", k=300)}, folds=2, full=True)
    assert result.accuracy < 0.6


def test_a_label_or_a_value_may_be_absent_from_a_fold():
    rows = {"x": [1.5] + [None] * 5, "w": [None] * 5 + ["u"], "d": [*"abbbbb"]}
    result = roughsql.evaluate(rows, folds=6)
    assert result.per_class["a"].recall == 0
    assert result.per_class["b"].rows == 5


@pytest.mark.parametrize("method", ["auto", "nrs", "shortest"])
def test_the_command(run, method):
    arguments = ["evaluate", DATASETS / "iris.csv", "--folds", 3, "--method", method]
    result = json.loads(run(*arguments, "--json"))
    assert result["accuracy"] > 0.9 and result["baseline"] == 1 / 3 and len(result["folds"]) == 3
    for label, row in result["confusion"].items():
        assert row[label] / sum(row.values()) == result["per_class"][label]["recall"]
    assert ("neighbours" in result["classifier"]) == (method == "nrs")


def test_the_report_and_its_refusals(run):
    table = DATASETS / "rslrs_table_3.csv"
    report = run("evaluate", table, "--folds", 2)
    assert "commonest gets 50.0%" in report and "recall" in report and "Confusion" in report
    assert "from 2" in run("evaluate", table, "--folds", 1, status=2)
    assert "Lower --folds" in run("evaluate", table, "--folds", 15, status=2)
    assert "--full doesn't apply" in run("evaluate", table, "--method", "nrs", "--full", status=2)


def test_the_full_tree_has_no_signal_on_shuffled_labels():
    rows = noisy(120)
    labels = random.Random(0).sample(rows["d"].to_pylist(), k=120)
    shuffled = roughsql.evaluate(rows.set_column(2, "d", [labels]), full=True, folds=2)
    assert shuffled.signal is False and str(shuffled).startswith("No signal found")
    assert roughsql.evaluate(rows, full=True, folds=2).signal is True


@pytest.mark.parametrize("command", [roughsql.fit, roughsql.evaluate])
def test_the_full_tree_refuses_numbers_and_fractions_under_any_method(command):
    rows = noisy(60).append_column("share", [[n / 7 + 0.1 for n in range(60)]])
    with pytest.raises(roughsql.InputError, match="--full needs classes"):
        command(rows, "x", full=True, method="auto")
    with pytest.raises(roughsql.InputError, match="--full counts whole rows"):
        command(rows, "d", full=True, method="auto", weight="share")
