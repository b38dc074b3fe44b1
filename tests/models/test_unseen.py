"""A value that training never saw counts as the average row's, and the row is a fallback."""

import math
import random

import duckdb
import pyarrow as pa
import pytest
from models.routes import check_every_route
from tree.walker import records

import roughsql
from roughsql.sklearn import ScorecardClassifier

pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")


def loans(size, seed):
    """Few have a record, and most of those default. A long term is risky only for renters."""
    rng, rows = random.Random(seed), []
    for _ in range(size):
        record, rents, term = rng.random() < 0.15, rng.random() < 0.4, rng.randrange(1, 5)
        odds = -4 + 5 * record + 4 * (rents and term > 2)
        rows.append(
            {
                "record": "some" if record else "none",
                "home": "rent" if rents else "own",
                "term": term,
                "bad": "yes" if rng.random() < 1 / (1 + math.exp(-odds)) else "no",
                "grade": "abc"[(odds + rng.gauss(0, 2) > -2) + (odds + rng.gauss(0, 2) > 1)],
                "loss": round(100 + 20 * odds + rng.gauss(0, 5), 2),
            }
        )
    return pa.Table.from_pylist(rows)


LOANS, COLUMNS = loans(2500, 0), ["record", "home", "term"]


def applicants(*rows):
    cells = [dict(zip(COLUMNS, row, strict=True)) | {"k": k} for k, row in enumerate(rows)]
    types = [pa.string(), pa.string(), pa.int64(), pa.int64()]
    return pa.Table.from_pylist(cells, pa.schema(zip([*COLUMNS, "k"], types, strict=True)))


@pytest.fixture(scope="module")
def card():
    return roughsql.fit(LOANS, "bad", columns=COLUMNS, model="scorecard")


@pytest.mark.parametrize("model", ["tree", "scorecard"])
@pytest.mark.parametrize(("decision", "label"), [("bad", "yes"), ("grade", "c"), ("loss", None)])
def test_a_row_of_unseen_values_gets_the_rate_of_all_rows(model, decision, label):
    fitted = roughsql.fit(LOANS, decision, columns=COLUMNS, model=model, max_rules=8)
    outcomes = [x == label if label else x for x in LOANS[decision].to_pylist()]
    rows = applicants((None, None, None), ("Some", "boat", None))
    for row in fitted.predict(rows, label=label).to_pylist():
        assert row["status"] == "fallback"
        rate = row["probability" if label else "prediction"]
        assert rate == pytest.approx(sum(outcomes) / len(outcomes), rel=0.02)


def test_an_unseen_category_scores_between_the_seen_ones_and_is_no_reason(card):
    rows = applicants(*((record, "rent", 4) for record in ("none", "Some", None, "some")))
    low, typo, blank, high = card.predict(rows, label="yes", reasons=3).to_pylist()
    assert low["probability"] < typo["probability"] == blank["probability"] < high["probability"]
    assert [x["status"] == "fallback" for x in (low, typo, blank, high)] == [0, 1, 1, 0]
    assert [typo[f"reason_{n}"] for n in (1, 2, 3)].count("record") == 0
    assert "record" in [high[f"reason_{n}"] for n in (1, 2, 3)]


def test_the_seen_half_of_an_interaction_still_counts(card):
    rows = applicants(*(("none", home, term) for term in (1, 4) for home in ("own", "x", "rent")))
    chances = card.predict(rows, label="yes")["probability"].to_pylist()
    short, (owner, unknown, renter) = chances[:3], chances[3:]
    assert min(short[::2]) <= short[1] <= max(short[::2]) < 0.06
    assert 2 * owner < unknown < renter / 1.5


def test_every_route_agrees(card):
    rows = applicants(
        *((a, b, c) for a in ("some", "SOME", None) for b in ("rent", "x") for c in (4, None))
    )
    with duckdb.connect() as con:
        con.from_arrow(rows).create("new_rows")
        expected, _ = check_every_route(
            card, rows, con, "new_rows", "rct", lambda sql: records(con, sql)
        )
    assert [row["status"] == "fallback" for row in expected] == [False] + [True] * 11


def test_dbt_warns_of_a_fallback(card, tmp_path):
    card.export("dbt", table="loans", output=tmp_path)
    assert "loans_scored_rows_meet_a_rule" in (tmp_path / "loans_scored.yml").read_text()


def test_scikit_learn_scores_alike():
    outcomes = LOANS["bad"].to_pylist()
    fitted = ScorecardClassifier(max_rules=4).fit(LOANS.select(COLUMNS), outcomes)
    [[_, chance]] = fitted.predict_proba(applicants(("?!", None, None)).select(COLUMNS))
    assert chance == pytest.approx(outcomes.count("yes") / len(outcomes), rel=0.02)


def towns(size, rare=0):
    """Three of forty towns stand out. The `rare` towns have one row each."""
    names = [f"t{k % 40}" for k in range(size)] + [f"hamlet{k}" for k in range(rare)]
    return {"town": names, "d": ["yes" if x in ("t1", "t2", "t3") else "no" for x in names]}


def test_a_not_in_branch_takes_only_the_seen_categories():
    tree = roughsql.fit(towns(1200), "d", nominal="town")
    [rule] = (x for x in tree.rules() if "not in" in x.conditions)
    rows = pa.table({"town": ["t7", "T7", None], "k": [0, 1, 2]})
    with duckdb.connect() as con:
        con.from_arrow(rows).create("new_rows")
        check_every_route(tree, rows, con, "new_rows", "rct", lambda sql: records(con, sql))
    seen, *unseen = tree.predict(rows, label="yes").to_pylist()
    assert (seen["rule_id"], seen["status"]) == (rule.rule_id, "certain")
    for row in unseen:
        assert (row["status"], row["probability"]) == ("fallback", pytest.approx(3 / 40))
    assert tree.export().count("'t39'") == 1


@pytest.mark.parametrize("model", ["tree", "scorecard"])
def test_a_category_that_only_the_sample_lacks_was_seen(model):
    rows = towns(8000, rare=30)
    fitted = roughsql.fit(rows, "d", nominal="town", model=model, sample=1000)
    assert "fallback" not in fitted.predict(rows)["status"].to_pylist()
    assert fitted.predict({"town": ["hamlet30"]})["status"].to_pylist() == ["fallback"]
    assert fitted.monitor(rows).columns[0].unseen == 0


def test_monitor_names_a_missing_value_that_was_never_seen(card):
    rows = loans(2000, 1)
    gaps = [None if k % 50 == 0 else x for k, x in enumerate(rows["term"].to_pylist())]
    found = card.monitor(rows.set_column(2, "term", [gaps]))
    assert [(x.kind, x.column, x.observed) for x in found.alerts] == [("unseen", "term", 0.02)]
    assert "term is missing in 2.0% of rows" in found.alerts[0].message
