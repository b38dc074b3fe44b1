"""`monitor` names what has changed, and is quiet when nothing has."""

import json
import math
import random
import warnings
from datetime import date, datetime, time, timedelta
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.csv
import pytest
from typer.testing import CliRunner

import roughsql
from roughsql.cli.app import app

PLANS = {"monthly": 0.5, "yearly": 0.3, "trial": 0.17, "staff": 0.03}


def customers(size, seed, change=lambda row: row):
    rng, rows = random.Random(seed), []
    for _ in range(size):
        [plan] = rng.choices(list(PLANS), PLANS.values())
        row = {
            "plan": plan,
            "spent": None if rng.random() < 0.05 else round(rng.lognormvariate(3, 1), 2),
            "calls": rng.randrange(4),
            "day": date(2024, 1, 1) + timedelta(rng.randrange(91)),
        }
        odds = -2.5 + 2.5 * (plan in ("monthly", "staff")) + 2 * ((row["spent"] or 0) > 30)
        odds -= 2 * (row["calls"] == 0)
        row["left"] = "yes" if rng.random() < 1 / (1 + math.exp(-odds)) else "no"
        rows.append(change(row))
    return pa.Table.from_pylist(rows)


@pytest.fixture(scope="module", params=["tree"])
def fitted(request):
    return roughsql.fit(customers(4000, 0), exclude="day")


def rescaled(row):
    return row | {"spent": row["spent"] and row["spent"] * 100}


def named(result):
    return {
        (x["kind"], x["column"] or x["rule_id"], x["period"]) for x in result.to_dict()["alerts"]
    }


def test_fresh_draws_seldom_raise_an_alert(fitted):
    draws = [customers((30, 300, 3000, 1000)[seed % 4], seed) for seed in range(1, 21)]
    results = [fitted.monitor(rows, by="day" if k % 3 else None) for k, rows in enumerate(draws)]
    assert sum(bool(named(result)) for result in results) <= 2


def test_a_rescaled_column_is_named_and_its_index_is_the_usual_one(fitted):
    rows = customers(1000, 1, rescaled).drop_columns("left")
    result = fitted.monitor(rows)
    assert named(result) == {("spread", "spent", None)}
    assert result.to_dict()["quality"] is None
    [column] = (x for x in result.to_dict()["columns"] if x["column"] == "spent")

    def shares(table):
        spent, groups = table["spent"].to_pylist(), fitted.model.profile["spent"]
        ends = [x.condition.interval for x in groups[:-1]]
        counts = [sum(x is not None and low < x <= high for x in spent) for low, high in ends]
        return [max(n / len(spent), 1e-4) for n in [*counts, spent.count(None)]]

    before, after = shares(customers(4000, 0)), shares(rows)
    assert before[:-1] == pytest.approx([0.095] * 10, abs=0.003)
    psi = sum((b - a) * math.log(b / a) for a, b in zip(before, after, strict=True))
    assert column["psi"] == pytest.approx(psi)


def test_an_alert_that_recurs_takes_one_line(fitted):
    rows = customers(1500, 1, rescaled).drop_columns("left")
    result = fitted.monitor(rows.append_column("batch", [[*"abc"] * 500]), by="batch")
    assert named(result) == {("spread", "spent", batch) for batch in "abc"}
    text = " ".join(str(result).split())
    assert (text.count("has shifted"), text.count("2 more alerts")) == (1, 1)


def test_a_renamed_category_is_named_even_if_it_is_small(fitted):
    rows = customers(2000, 2, lambda x: x | {"plan": x["plan"].replace("staff", "Staff")})
    found = fitted.monitor(rows).to_dict()
    [alert] = (x for x in found["alerts"] if x["kind"] == "unseen")
    assert (alert["column"], "such as Staff." in alert["message"]) == ("plan", True)
    unseen = {x["column"]: x["unseen"] for x in found["columns"] if x["unseen"]}
    assert unseen == {"plan": rows["plan"].to_pylist().count("Staff") / 2000}


def test_a_rule_whose_outcome_flips_is_named_with_its_month(fitted):
    rule = next(x for x in fitted.rules() if x.confidence > 0.75)  # Even odds flip into even odds.
    with duckdb.connect() as con:
        con.register("fresh", customers(6000, 3))
        flipped = f"""SELECT * REPLACE (CASE WHEN month(day) = 2 AND {rule.conditions_sql}
            THEN if("left" = 'yes', 'no', 'yes') ELSE "left" END AS "left") FROM fresh"""
        result = fitted.monitor(con, query=flipped, by="day")
    assert [x["period"] for x in result.to_dict()["periods"]] == ["2024-01", "2024-02", "2024-03"]
    assert ("rate", rule.rule_id, "2024-02") in named(result)
    assert {period for *_, period in named(result)} == {"2024-02"}


def test_weights_count_as_rows_unless_they_are_fractional(fitted):
    rows = customers(8, 4).to_pylist()[:2]
    as_counts = pa.Table.from_pylist([row | {"w": 500} for row in rows])
    as_survey = pa.Table.from_pylist([row | {"w": 500.5} for row in rows])
    assert named(fitted.monitor(as_counts, weight="w"))
    result = fitted.monitor(as_survey, weight="w")
    assert (named(result), result.to_dict()["rows"]) == (set(), pytest.approx(1001, rel=1e-3))


def test_a_table_of_counts_looks_like_itself():
    counts = {"a": [*"xxyy"] * 50, "n": [900, 100, 10, 90] * 50, "d": [*"pqpq"] * 50}
    fitted = roughsql.fit(counts, weight="n")
    with warnings.catch_warnings(action="error"):
        fitted.predict(counts)
    result = fitted.monitor(counts)
    assert (result.rows, result.alerts, result.columns[0]["psi"]) == (55_000, [], pytest.approx(0))


def test_a_column_of_many_rare_values_may_have_unseen_ones():
    def rows(seed):
        rng = random.Random(seed)
        towns = [int(rng.paretovariate(0.4)) for _ in range(1500)]
        return {"town": [f"t{x}" for x in towns], "d": [x < 3 for x in towns]}

    result = roughsql.fit(rows(0), columns="town").monitor(rows(1))
    assert result.to_dict()["columns"][0]["unseen"] > 0.05
    assert [alert for alert in named(result) if alert[1] == "town"] == []


def test_a_decision_that_was_cut_into_classes_is_cut_again():
    rows = {"x": [k % 10 for k in range(400)], "price": [k % 10 * 10 + k / 400 for k in range(400)]}
    found = roughsql.fit(rows, cuts={"price": [30, 60]}).monitor(rows).to_dict()
    assert (found["quality"]["accuracy"] > 0.99, found["alerts"]) == (True, [])


def test_a_model_of_format_1_is_watched_at_its_splits():
    with duckdb.connect() as con:
        con.execute((Path(__file__).parents[1] / "tree/format_1.sql").read_text("utf-8"))
        rows = """SELECT ['01', 'A1', 'it''s', NULL][1 + k % 4] AS plan, k // 4 % 2 = 0 AS member,
            100.0 + k AS spent, DATE '2024-01-01' + k::INT % 80 AS since FROM range(800) t(k)"""
        result = roughsql.monitor(con, con, query=rows)
    assert ("spread", "spent", None) in named(result)
    assert "plan" not in {name for _, name, _ in named(result)}


def test_predict_warns_of_rows_that_look_different(fitted):
    with warnings.catch_warnings(action="error"):
        fitted.predict(customers(1000, 5))
        fitted.predict(customers(1, 5, rescaled))
        fitted.predict(customers(5, 5).slice(0, 0))
    with pytest.warns(UserWarning, match="unlike the training rows.* spent has shifted"):
        fitted.predict(customers(300, 5, rescaled))


def test_fail_gives_status_3_and_still_the_report(fitted, tmp_path):
    fitted.save(store := tmp_path / "m.duckdb")
    for change, status in ((lambda row: row, 0), (rescaled, 3)):
        pa.csv.write_csv(rows := customers(500, 6, change), tmp_path / "new.csv")
        command = ["monitor", str(store), str(tmp_path / "new.csv"), "--by", "day", "--json"]
        done = CliRunner().invoke(app, [*command, "--fail"], catch_exceptions=False)
        assert (done.exit_code, bool(json.loads(done.stdout)["alerts"])) == (status, bool(status))
    assert CliRunner().invoke(app, command).exit_code == 0
    with pytest.raises(roughsql.AlertError, match="spent has shifted") as raised:
        fitted.monitor(rows, fail=True)
    assert named(raised.value.result)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (customers(5, 1).slice(0, 0), {}, "has no rows"),
        (customers(5, 1).drop_columns("spent"), {}, "needs 'spent'"),
        (customers(600, 1), {"by": "spent"}, "more than 400 periods"),
        (customers(5, 1), {"by": "dya"}, "Did you mean 'day'"),
        (customers(5, 1), {"label": "maybe"}, "no label 'maybe'"),
    ],
)
def test_refusals(fitted, rows, options, message):
    with pytest.raises(roughsql.InputError, match=message):
        fitted.monitor(rows, **options)


@pytest.mark.parametrize("written", ["%Y-%m-%d", "%d/%m/%Y", "%Y-%m-%d %H:%M:%S"])
@pytest.mark.parametrize("holder", ["csv", "frame"])
def test_dates_written_as_text_are_split_by_month(fitted, tmp_path, holder, written):
    def spelled(row):
        moment = datetime.combine(row["day"], time()) + timedelta(seconds=next(seconds))
        return row | {"day": moment.strftime(written)}

    seconds = iter(range(600))
    rows = customers(600, 3, spelled)
    pyarrow.csv.write_csv(rows, path := tmp_path / "new.csv")
    found = fitted.monitor(path if holder == "csv" else rows, by="day").to_dict()["periods"]
    assert [x["period"] for x in found] == ["2024-01", "2024-02", "2024-03"]
    assert found == fitted.monitor(customers(600, 3), by="day").to_dict()["periods"]


def test_numbers_in_a_file_give_periods_in_their_order(fitted, tmp_path):
    rows = customers(300, 3, lambda row: row | {"week": 8 + row["day"].month})
    pyarrow.csv.write_csv(rows, path := tmp_path / "new.csv")
    found = fitted.monitor(path, by="week").to_dict()["periods"]
    assert [x["period"] for x in found] == ["9", "10", "11"]
