"""What a lender's validator checks, each against a calculation of its own."""

import csv
import math
import random
import re
import sqlite3
from contextlib import closing
from functools import cache
from itertools import pairwise

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tree.walker import records

import roughsql
from roughsql import InputError
from roughsql.models.metrics.predictions import Prediction
from roughsql.models.metrics.quality import quality_of
from roughsql.table.concepts.findings import Evidence

pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")
LENDER = {"model": "scorecard", "points": "600,50,20", "decision": "bad"}
CODES = {-9: 0.7, 0: 0.6, 999: 0.05}
"""The rate of each code. One lies below the amounts, one among them and one above."""


def loans(size, seed=0):
    rng, rows = random.Random(seed), []
    for k in range(size):
        use = rng.choice([*CODES, None, *(rng.randrange(-5, 50) * 2 + 1 for _ in range(7))])
        job = rng.choices(["fixed", "part's", "none", None], [6, 2, 1, 1])[0]
        age = rng.randrange(20, 70)
        usual = CODES.get(use, 0.4 if use is None else 0.03 + max(use or 0, 0) ** 2 / 13_000)
        odds = usual / (1 - usual) * (3 if job == "none" else 1) * math.exp((45 - age) / 25)
        row = {"k": k, "use": use, "job": job, "age": age, "noise": rng.random()}
        rows.append(row | {"w": rng.uniform(0.2, 3), "bad": int(rng.random() < odds / (1 + odds))})
    return pa.Table.from_pylist(rows)


ROWS = loans(3000)
NEW = pa.Table.from_pylist(
    [*ROWS[:200].to_pylist(), {"k": 200, "job": "new", "use": -10}, {"k": 201, "use": 777}],
    ROWS.schema,
)


@cache
def card(weight=None, max_conditions=None):
    options = {
        "special": "use=-9,0,777,999",
        "monotone": "use=up",
        "max_conditions": max_conditions,
    }
    unused = ["k"] if weight else ["k", "w"]
    return roughsql.fit(ROWS, **LENDER, **options, exclude=unused, weight=weight)


def met(con, table, line):
    return records(con, f"FROM {table} WHERE {line['conditions_sql']}")


@pytest.mark.parametrize("weight", [None, "w"])
def test_the_classic_table_is_that_of_the_rows(con, weight):
    con.register("loans", ROWS)

    def weigh(rows, bad):
        return sum(row[weight] if weight else 1 for row in rows if row["bad"] == bad)

    bins = [x for x in card(weight).rules().to_dict()["bins"] if x["rows"]]
    assert {x["column"] for x in bins} >= {"use", "job", "age"}
    goods, bads = (weigh(ROWS.to_pylist(), bad) for bad in (0, 1))
    for column in {x["column"] for x in bins}:
        own, value, seen = [x for x in bins if x["column"] == column], 0, []
        for line in own:
            rows = met(con, "loans", line)
            good, bad = weigh(rows, 0), weigh(rows, 1)
            woe = math.log(good / goods / (bad / bads))
            figures = [line[name] for name in ("rows", "events", "rate", "woe")]
            assert figures == pytest.approx([good + bad, bad, bad / (good + bad), woe], 1e-4, 1e-4)
            value, seen = value + (good / goods - bad / bads) * woe, seen + rows
        assert sorted(row["k"] for row in seen) == list(range(len(ROWS)))
        assert own[0]["information_value"] == pytest.approx(value, abs=1e-4)  # Weights are rounded.


@given(
    st.lists(
        st.tuples(st.integers(0, 2), st.integers(1, 9), st.booleans(), st.floats(0.1, 9)),
        min_size=2,
    ).filter(lambda rows: len({bad for _, _, bad, _ in rows}) == 2)
)
def test_ks_and_gini(rows):
    def caught(cut, bad):
        own = [(chance, weight) for _, chance, is_bad, weight in rows if is_bad == bad]
        return sum(w for chance, w in own if chance >= cut) / sum(w for _, w in own)

    made = [Prediction(fold, (1 - x / 10, x / 10), bad, w) for fold, x, bad, w in rows]
    found = quality_of(made, 1, Evidence.NONE)
    assert found.ks == pytest.approx(max(caught(x, True) - caught(x, False) for x in range(11)))
    assert found.gini == pytest.approx(2 * found.auc - 1)


@pytest.mark.parametrize("max_conditions", [None, 2])
def test_the_listed_points_add_up_to_the_score(con, tmp_path, max_conditions):
    fitted = card(max_conditions=max_conditions)
    con.register("new_rows", NEW)
    fitted.rules(output=tmp_path / "card.csv")
    totals = [0] * len(NEW)
    for line in csv.DictReader((tmp_path / "card.csv").read_text("utf-8-sig").splitlines()):
        for row in met(con, "new_rows", line):
            totals[row["k"]] += int(line["points"])
    fitted.save(con)
    scored = roughsql.predict(con, NEW, label=1).to_pylist()
    assert [row["score"] for row in scored] == totals
    assert [row["score"] for row in records(con, f"FROM ({fitted.export()}) ORDER BY k")] == totals
    assert [row["status"] for row in scored[-2:]] == ["fallback"] * 2
    for row in scored:
        odds = (1 - row["probability"]) / row["probability"]
        assert odds == pytest.approx(50 * 2 ** ((row["score"] - 600) / 20))


def test_codes_and_missing_have_their_own_bins_outside_the_order():
    amounts = [-9, 0, 999, None, *range(-11, 100, 2)]
    rows = {"use": amounts, "job": ["fixed"] * len(amounts), "age": [45] * len(amounts)}
    rows["noise"] = [0.5] * len(amounts)
    chances = card().predict(rows, label=1)["probability"].to_pylist()
    assert chances[:4] == pytest.approx([*CODES.values(), 0.4], abs=0.08)
    ordinary = [x for use, x in zip(amounts[4:], chances[4:], strict=True) if use != -9]
    assert ordinary == sorted(ordinary) and ordinary[0] < 0.1 and ordinary[-1] > 0.55
    named = {x["conditions"] for x in card().rules().bins}
    assert {"use = -9", "use = 0", "use = 999", "use is missing", "job is missing"} <= named


def test_monitor_sees_a_code_spread():
    rows = [row | {"use": 999} if row["k"] % 2 else row for row in loans(1500, 1).to_pylist()]
    found = card().monitor(pa.Table.from_pylist(rows).drop("bad"))
    assert any(x["column"] == "use" and "999" in x["message"] for x in found.alerts)


def test_reasons_name_the_bin_and_the_points_lost(con):
    con.register("new_rows", NEW)
    bins, lost = [x for x in card().rules().bins if x["rows"]], [[] for _ in range(len(NEW))]
    for line in bins:
        own = [x for x in bins if x["column"] == line["column"]]
        below = round(sum(x["points"] * x["rows"] for x in own) / len(ROWS)) - line["points"]
        for row in met(con, "new_rows", line) * (below > 0):
            text = f"{line['conditions']}: {below:.0f} point{'s' * (below > 1)} below average"
            lost[row["k"]].append((-below, line["column"], text))
    expected = [[*(text for *_, text in sorted(some)), *[None] * 20][:20] for some in lost]
    ask = {"reasons": 20, "reason_text": True}
    with closing(sqlite3.connect(":memory:")) as lite:
        lite.execute(f"CREATE TABLE new_rows ({', '.join(NEW.column_names)})")
        cells = [list(row.values()) for row in NEW.to_pylist()]
        lite.executemany("INSERT INTO new_rows VALUES (?, ?, ?, ?, ?, ?, ?)", cells)
        exported = lite.execute(card().export(dialect="sqlite", **ask)).fetchall()
    for rows in (exported, [row.values() for row in card().predict(NEW, **ask).to_pylist()]):
        assert [list(row)[-20:] for row in rows] == expected


def test_the_export_has_one_named_case_for_each_column_and_their_sum():
    sql = " ".join(card().export(dialect="postgres", reasons=4).split())
    names = re.findall(r"END AS (roughsql_points_\w+)", sql)
    assert sorted(names) == sorted(f"roughsql_points_{name}" for name in card().columns)
    assert f"{card().rules().base[0].points:.0f} + {' + '.join(names)} AS" in sql


def test_the_bands_hold_on_fresh_rows():
    found, fresh = card().to_dict(), card().predict(loans(8000, 2)).to_pylist()
    bands = found["bands"]
    assert all(above["low"] == below["high"] + 1 for above, below in pairwise(bands))
    assert (len(bands), bands[0]["high"], bands[-1]["low"]) == (10, None, None)
    for band in bands:
        taken = [row["bad"] for row in fresh if band["low"] is None or row["score"] >= band["low"]]
        # Many rows share a score, and the folds' own cards put them on either side of a cut-off.
        assert band["accepted"] == pytest.approx(len(taken) / len(fresh), abs=0.06)
        assert band["accepted_rate"] == pytest.approx(sum(taken) / len(taken), abs=0.03)
    assert {found["folds_entered"][name] for name in ("use", "job", "age")} == {found["folds"]}
    assert found["folds"] > max(1, found["folds_entered"].get("noise", 0))


def test_a_stored_card_reads_as_it_did(con):
    card().save(con)
    loaded = roughsql.load(con)
    assert (loaded.export("html"), str(loaded.rules())) == (
        card().export("html"),
        str(card().rules()),
    )
    assert all(x in str(card()) for x in ("KS", "Gini", "WoE", "Information value", "score lowest"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "tree"}, "--points is for a scorecard"),
        ({"decision": "noise"}, "--points needs two labels.*is a number"),
        ({"decision": "job"}, "--points needs two labels.*has 3 labels"),
        ({"points": "600,50"}, "a score, its odds and the points"),
        ({"points": (600, 0, 20)}, "a score, its odds and the points"),
        ({"points": 600}, "a score, its odds and the points"),
        ({"points": "600,50,-20"}, "at least 10 points"),
        ({"points": None, "model": "tree", "special": "use=1"}, "--special is for a scorecard"),
        ({"special": "-9"}, "a column and its codes"),
        ({"special": "use=none"}, "takes numbers"),
        ({"special": {"job": [1]}}, "doesn't hold numbers"),
        ({"special": "bad=1"}, "is the decision"),
    ],
)
def test_what_can_not_be_done_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        roughsql.fit(ROWS[:80], **LENDER | options)


def test_reason_text_needs_reasons():
    with pytest.raises(InputError, match="needs --reasons"):
        card().predict(NEW, reason_text=True)
