"""Values from textbooks, from the peers' own tests, and from R's RoughSets. Rows count from 1."""

import duckdb
import pyarrow.csv
import pyarrow.parquet
import pytest
from relations.textbook import BUSES, CARS, FLU, FLU_GAPS, GOLF, TRIP, public

import roughsql

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
GAINS = {"relation": "dominance", "monotone": "*=up"}


@pytest.fixture
def regions(tmp_path):
    def rows_where(table, column, **options):
        """For each value of a column of --regions, its rows."""
        roughsql.check(table, regions=tmp_path / "r.parquet", replace=True, **options)
        cells = pyarrow.parquet.read_table(tmp_path / "r.parquet")[column].to_pylist()
        return {x: {n for n, cell in enumerate(cells, 1) if cell == x} for x in cells}

    return rows_where


def rules(table, **options):
    fitted = roughsql.fit(table, model="rules", **options)
    return {
        (*sorted(x.text for x in rule.conditions), *filter(None, [rule.direction]), rule.label)
        for rule in fitted.model.rules
    }


@pytest.mark.parametrize(
    ("label", "lower", "upper"), [("yes", {2}, {1, 2, 7}), ("no", {3, 4}, {1, 3, 4, 7})]
)
def test_the_approximations_of_flu(regions, label, lower, upper):
    actions = regions(FLU, "action", label=label)
    assert (actions["accept"], actions["accept"] | actions["defer"]) == (lower, upper)


def test_three_way_decisions_on_golf(regions):
    accept, reject = 1 - 1 / 4, 1 / 4  # Deferring costs 1, and either mistake 4.
    options = {"columns": "outlook,humidity", "label": "yes", "accept": accept, "reject": reject}
    actions = regions(GOLF, "action", **options)
    assert (actions["reject"], actions["defer"]) == ({1, 2, 8}, {4, 5, 6, 10, 14})


@pytest.mark.parametrize(("columns", "placed"), [("wind", 8), ("wind,temperature", 3)])
def test_variable_precision_is_not_monotone(columns, placed):
    each = (roughsql.check(GOLF, columns=columns, label=x, accept=0.75) for x in ("yes", "no"))
    assert sum(found.decisions["accept"] for found in each) == placed


def test_the_characteristic_sets_of_flu(regions):
    named = FLU_GAPS.append_column("row", [list("12345678")])
    options = {"relation": "characteristic", "decision": "row", "exclude": "flu"}
    reaching = {y: regions(named, "action", label=str(y), **options) for y in range(1, 9)}
    found = [{y for y in reaching if x not in reaching[y]["reject"]} for x in range(1, 9)]
    assert found == [{1, 6}, {2, 6, 7}, {3, 4, 5}, {4}, {1, 4, 5}, {1, 6, 7}, {6, 7}, {1, 6, 8}]
    assert regions(FLU_GAPS, "region", relation="characteristic")["positive"] == {4, 7}
    assert roughsql.reducts(FLU_GAPS, relation="characteristic").reducts == [["cough", "headache"]]


@pytest.mark.parametrize(("possible", "concept"), [(False, {6, 7}), (True, {1, 4, 5, 6, 7, 8})])
def test_rules_describe_the_concept_approximations_of_flu(possible, concept):
    fitted = roughsql.fit(FLU_GAPS, model="rules", relation="characteristic", possible=possible)
    rows = duckdb.from_arrow(FLU_GAPS.append_column("n", [list(range(1, 9))]))
    where = " OR ".join(f"({rule.conditions_sql})" for rule in fitted.rules("no"))
    assert {n for (n,) in rows.filter(where).select("n").fetchall()} == concept


def test_kryszkiewiczs_cars(regions, tmp_path):
    assert regions(CARS, "region", relation="tolerance")["positive"] == {1, 2, 3}
    assert roughsql.reducts(CARS, relation="tolerance").reducts == [["max_speed", "size"]]
    pyarrow.csv.write_csv(CARS, path := tmp_path / "cars.csv")
    lost = {"relation": "characteristic", "missing": "*"}
    assert regions(path, "region", **lost)["positive"] == {1, 2, 3, 4, 6}
    assert roughsql.reducts(path, **lost).reducts == [["price", "size"]]


def test_a_lers_file_keeps_its_two_kinds_of_gap(regions, tmp_path):
    lines = (" ".join(x or "?" for x in row.values()) for row in FLU_GAPS.to_pylist())
    path = tmp_path / "flu.lers"
    path.write_text("\n".join(["< a a a d >", "[ temperature headache cough flu ]", *lines]))
    assert regions(path, "region", relation="characteristic")["positive"] == {4, 7}


@pytest.mark.parametrize(
    ("relation", "positive"), [("equal", 435), ("characteristic", 430), ("tolerance", 142)]
)
def test_the_gaps_of_vote(relation, positive):
    found = roughsql.check(public("tables/vote.csv"), relation=relation)
    assert found.positive == positive
    assert ("1 row has no known value" in " ".join(found.notes)) == (relation != "equal")


@pytest.mark.parametrize(("name", "patterns"), [("mushroom", 2), ("soybean_683", 9), ("vote", 76)])
def test_the_patterns_of_gaps(name, patterns, monkeypatch):
    monkeypatch.setattr("roughsql.rough.relations.matching.MOST_WORK", 0)
    with pytest.raises(roughsql.InputError, match=f" {patterns} patterns"):
        roughsql.check(public(f"tables/{name}.csv"), relation="tolerance")


def test_the_rules_of_flu():
    both = {("nausea = yes", "maybe"), ("headache = no", "temperature = very_high", "yes")}
    assert rules(FLU, possible=True) == both | {
        ("nausea = no", "temperature = high", "yes"),
        ("headache = no", "temperature = normal", "no"),
        ("headache = yes", "nausea = no", "no"),
    }
    assert rules(FLU) == both | {
        ("headache = yes", "temperature = very_high", "no"),
        ("nausea = no", "temperature = normal", "no"),
    }


@pytest.mark.parametrize(
    ("possible", "no", "others", "status"), [(True, 4, 2, "vote"), (False, 2, 0, "fallback")]
)
def test_the_votes_for_the_first_row_of_flu(possible, no, others, status):
    first = roughsql.fit(FLU, model="rules", possible=possible).predict(FLU).to_pylist()[0]
    assert (first["prediction"], first["status"]) == ("no", status)
    assert first["confidence"] == pytest.approx((no + 3 / 7) / (no + others + 1))


def test_the_mlem2_rules_of_trip():
    """A range is closed above here, and below in the paper. No row lies on a cut."""
    assert rules(TRIP) == {
        ("humidity = high", "no"),
        ("humidity = low", "temperature = low", "yes"),
        ("wind <= 6", "yes"),
        ("humidity = medium", "wind > 6", "maybe"),
        ("temperature = medium", "wind > 10", "maybe"),
    }


@pytest.mark.parametrize(("name", "count"), [("car", 246), ("tic_tac_toe", 23)])
def test_the_number_of_rules(name, count):
    assert len(rules(public(f"tables/{name}.csv"), nominal="*")) == count


def test_the_buses(regions):
    assert regions(BUSES, "region", **GAINS)["boundary"] == {5, 6, 7, 8, 9}
    assert rules(BUSES, **GAINS) == {
        ("symptom1 >= 31", "at least", "2"),
        ("symptom1 >= 18", "at least", "1"),
        ("symptom2 >= 17", "at least", "1"),
        ("symptom1 <= 5", "at most", "0"),
        ("symptom2 <= 9", "at most", "0"),
        ("symptom1 <= 21", "at most", "1"),
    }


def test_the_houses_of_windsor():
    path = public("textbook/windsor.csv")
    found, looser = (roughsql.check(path, **GAINS, consistency=x) for x in (0, 0.1))
    assert [x.lower for x in found.approximations] == [90, 200, 294, 46, 179, 337]
    assert [x.upper for x in found.approximations] == [209, 367, 500, 252, 346, 456]
    assert [x.lower for x in looser.approximations] == [135, 268, 391, 134, 275, 409]
    assert found.dependency == 190 / 546
    assert roughsql.reducts(path, **GAINS).sizes == [10]
    first = pyarrow.csv.read_csv(path)[:30]
    assert roughsql.check(first, **GAINS).positive == 22
    assert roughsql.reducts(first, **GAINS).sizes == [7, 7]
    # Other ways to break ties give from 122 to 128 rules, and ruleLearn's own conditions 131.
    assert len(rules(path, **GAINS)) == 123
