"""A rule set as a model: its figures, caps and limits, and its stored tables."""

import random
from pathlib import Path

import duckdb
import pytest
from relations import brute
from relations.textbook import BUSES, CARS, FLU
from tables import DATASETS, arrow

import roughsql

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GAINS = {"relation": "dominance", "monotone": "*=up"}
FIXTURE = Path(__file__).parent.parent / "models" / "format_4_rules.sql"
STORED = {"flu": (FLU, {"possible": True}), "buses": (BUSES, GAINS)}


def noisy(flipped, rows=400):
    rng = random.Random(0)
    table = [{f"a{j}": rng.choice("uvw") for j in range(7)} for _ in range(rows)]
    return [row | {"d": "pq"[(row["a0"] == "u") != (rng.random() < flipped)]} for row in table]


def test_held_out_figures_show_memorized_noise():
    clean, some, pure = (roughsql.fit(arrow(noisy(x)), model="rules") for x in (0, 0.1, 0.5))
    assert [x.to_dict()["evidence"] == "clear" for x in (clean, some, pure)] == [True, True, False]
    assert (len(clean.rules()), clean.to_dict()["quality"]["accuracy"]) == (3, 1)
    assert 0.7 < some.to_dict()["quality"]["accuracy"] < 0.9
    assert ["may only memorize" in str(x) for x in (clean, some, pure)] == [False, True, True]
    statuses = [set(x.predict(arrow(noisy(0)))["status"].to_pylist()) for x in (clean, pure)]
    assert (statuses[0], "certain" in statuses[1]) == ({"certain"}, False)


def test_caps():
    table = arrow(noisy(0.1))
    assert len(roughsql.fit(table, model="rules", max_rules=4).rules()) == 4
    rules = roughsql.fit(table, model="rules", min_rows=12, max_conditions=3).rules()
    assert min(x.support for x in rules) >= 12
    assert max(x.length for x in rules) == 3


def test_no_rule_gives_the_commonest_label():
    fitted = roughsql.fit({"a": [*"xxxyy"], "d": [*"pqqpq"]}, model="rules")
    [row] = fitted.predict({"a": ["x"]}).to_pylist()
    assert (len(fitted.rules()), row["prediction"], row["status"]) == (0, "q", "fallback")
    assert "There is no rule" in str(fitted)


def test_too_many_rules_are_refused_early(monkeypatch):
    monkeypatch.setattr("roughsql.rough.rules.induction.MOST_RULES", 20)
    monkeypatch.setattr("roughsql.rough.rules.induction.RULES_A_FORECAST", 5)
    with pytest.raises(roughsql.InputError, match=r"more than 20 rules.*--max-rules"):
        roughsql.fit(arrow(noisy(0.5)), model="rules")
    assert len(roughsql.fit(arrow(noisy(0.5)), model="rules", max_rules=4).rules()) == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"possible": True}, "need --model rules"),
        ({"relation": "tolerance"}, "need --model rules"),
        ({"model": "rules", "monotone": "*=up"}, "only to dominance"),
        ({"model": "rules", "consistency": 0.1, "possible": True} | GAINS, "certain rules"),
        ({"model": "rules", "numeric": "state"}, "needs classes"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(roughsql.InputError, match=message):
        roughsql.fit(BUSES, **options)


def test_a_method_chooses_the_columns_under_the_relation():
    fitted = roughsql.fit(CARS, model="rules", relation="tolerance", method="shortest")
    assert sorted(fitted.columns) == ["max_speed", "size"]


def test_rules_on_measurements_are_pure_with_or_without_bins():
    rows = duckdb.read_csv(DATASETS / "iris.csv").to_arrow_table().to_pylist()
    for bins, covered in ((None, 150), ("mdlp", roughsql.check(arrow(rows), bins="mdlp").positive)):
        rules = roughsql.fit(arrow(rows), model="rules", bins=bins).model.rules
        covers = [brute.covered(rule.conditions, rows) for rule in rules]
        labels = [{list(rows[n].values())[-1] for n in cover} for cover in covers]
        assert labels == [{rule.label} for rule in rules]
        assert len(set().union(*covers)) == covered


def test_evaluate_and_monitor():
    table = arrow(noisy(0))
    assert roughsql.evaluate(table, model="rules", folds=3).accuracy == 1
    dated = table.append_column("day", [list(range(len(table)))])
    assert roughsql.evaluate(dated, "d", model="rules", folds=3, time="day").accuracy == 1
    fitted = roughsql.fit(table, model="rules")
    assert fitted.monitor(table).to_dict()["verdict"] == "holds"
    assert fitted.monitor(arrow(noisy(0.4))).to_dict()["verdict"] == "refit"


@pytest.mark.parametrize("name", STORED)
def test_stored_and_exported_rules_score_alike(name, tmp_path):
    table, options = STORED[name]
    with duckdb.connect() as con:
        fitted = roughsql.fit(table, model="rules", into=con, **options)
        loaded = roughsql.load(con)
        con.from_arrow(table).create("new_rows")
        assert loaded.model == fitted.model
        assert con.sql(loaded.export()).to_arrow_table() == fitted.predict(table)
        for sql, rows in con.sql("SELECT conditions_sql, support FROM rct_rules").fetchall():
            assert con.sql(f"SELECT COUNT(*) FROM new_rows WHERE {sql}").fetchall() == [(rows,)]
    assert "The rules" in loaded.export("html")
    loaded.export("dbt", table="new_rows", output=tmp_path)
    assert "rule set" in next(tmp_path.glob("*.yml")).read_text()


@pytest.mark.parametrize("name", STORED)
def test_format_4_opens_and_scores_as_it_did(name):
    with duckdb.connect() as con:
        con.execute(FIXTURE.read_text())
        expected = con.table(f"expected_{name}").to_arrow_table()
        assert roughsql.load(con, name).predict(STORED[name][0]).to_pylist() == expected.to_pylist()
