"""What is refused, what is said, and the edges of the options."""

import csv
import random

import duckdb
import pyarrow as pa
import pytest
from relations.textbook import BUSES, CARS, FLU, FLU_GAPS

import roughsql

GAINS = {"relation": "dominance", "monotone": "*=up"}
GRADES = pa.table(
    {"score": [1, 2, 3, 4], "kind": [*"abab"], "grade": ["low", "low", "mid", "high"]}
)
SCORED = {"relation": "dominance", "monotone": "score=up"}


@pytest.mark.parametrize(
    ("command", "table", "options", "message"),
    [
        ("check", FLU, {"relation": "tolerence"}, "Did you mean 'tolerance'"),
        ("check", FLU, {"consistency": 0.1}, "only to dominance"),
        ("check", FLU, {"relation": "dominance"}, "Pass --monotone"),
        ("check", FLU, {"accept": 0.8}, "Name it with --label"),
        ("check", FLU, {"label": "yes", "accept": 0.2, "reject": 0.6}, "Swap them"),
        ("check", FLU, {"label": "yse"}, "Did you mean 'yes'"),
        ("check", FLU, {"label": "yes", "method": "nrs"}, "don't apply to neighborhoods"),
        ("check", BUSES, GAINS | {"label": 1}, "at_least and at_most"),
        ("check", BUSES, GAINS | {"consistency": 1}, "from 0 to below 1"),
        ("check", BUSES, GAINS | {"monotone": "state=up"}, "is the decision"),
        ("check", BUSES, GAINS | {"monotone": "symtom1=up"}, "Did you mean 'symptom1'"),
        ("check", GRADES, SCORED, "--label-order"),
        ("check", GRADES, SCORED | {"label_order": "low,high"}, "each label once"),
        ("check", GRADES, GAINS | {"label_order": "low,mid,high"}, "have no order"),
        ("check", {"a": [1, 2, None], "d": [0, 1, 1]}, GAINS, "missing values"),
        ("reduce", CARS, {"relation": "tolerance", "method": "auto"}, "It goes with gain"),
        ("reduce", CARS, {"relation": "tolerance", "method": "astar"}, "no granules"),
        ("reduce", CARS, {"relation": "tolerance", "tolerance": 0.1}, "no granules"),
        ("reduce", CARS, {"monotone": "price=up"}, "only to dominance"),
        ("reduce", BUSES, GAINS | {"consistency": 0.1, "proof": "p.sql"}, "--proof doesn't"),
        ("reduce", BUSES, {"method": "fuzzy", "delta": 0.1}, "--delta doesn't apply"),
        ("reducts", CARS, {"relation": "tolerance", "sort": "granules"}, "no granules"),
    ],
)
def test_refusals(command, table, options, message):
    with pytest.raises(roughsql.InputError, match=message):
        getattr(roughsql, command)(table, **options)


@pytest.mark.parametrize(
    ("limit", "table", "options", "way_out"),
    [
        ("matching.MOST_WORK", CARS, {"relation": "tolerance"}, "4 patterns.*--exclude"),
        ("dominance.MOST_ROWS", BUSES, GAINS, "17 distinct rows.*--bins quantile:5"),
    ],
)
def test_quadratic_work_has_a_limit(limit, table, options, way_out, monkeypatch):
    monkeypatch.setattr(f"roughsql.rough.relations.{limit}", 16)
    for command in (roughsql.check, roughsql.reduce, roughsql.reducts):
        with pytest.raises(roughsql.InputError, match=way_out):
            command(table, **options)


def test_check_says_that_a_gap_counted_as_a_value():
    found = roughsql.check(FLU_GAPS)
    assert (found.dependency, found.relation) == (1, "equal")
    assert "counts as a value of its own" in str(found)
    assert "counts as a value of its own" not in str(roughsql.check(FLU))


def test_regions_has_every_row_in_order_and_keeps_the_sources_own_names(tmp_path):
    rng = random.Random(0)
    rows = [[f"r{n}", rng.choice("abcdefgh"), rng.choice(["y", "y", "n", ""])] for n in range(3000)]
    (tmp_path / "in.csv").write_text("\n".join(map(",".join, [["id", "region", "d"], *rows])))
    roughsql.check(tmp_path / "in.csv", regions=tmp_path / "out.csv")
    header, *written = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["id", "region", "d", "region_"]
    assert written == [[*row, "boundary" if row[2] else ""] for row in rows]


def test_output_has_the_boundary_rows(tmp_path):
    roughsql.check(BUSES, **GAINS, output=tmp_path / "out.csv")
    written = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [float(row["symptom1"]) for row in written] == BUSES["symptom1"].to_pylist()[4:9]
    assert {(row["at_least"], row["at_most"]) for row in written} == {("1", "2")}


def test_classes_from_cuts_are_in_the_order_of_their_numbers():
    table = {"a": [1, 2, 3, 4], "price": [5, 50, 150, 1500]}
    found = roughsql.check(table, **GAINS, decision="price", cuts="price=9,100,1000")
    assert found.dependency == 1
    assert [x.label for x in found.approximations[:3]] == ["> 1000", "100 to 1000", "9 to 100"]


def test_a_columns_own_name_outranks_a_glob():
    table = {"gain": [1, 2, 2, 3], "cost": [9, 5, 4, 1], "d": [0, 0, 1, 1]}
    options = {"relation": "dominance", "columns": "gain,cost"}
    assert roughsql.check(table, **options, monotone="cost=down,*=up").dependency == 1
    assert roughsql.check(table, **options, monotone="*=up").dependency == 0.5


def test_kept_columns_and_costs():
    options = {"relation": "characteristic", "method": "cheapest"}
    table = FLU_GAPS.append_column("twin", FLU_GAPS["cough"])
    costs = {"temperature": 1, "headache": 1, "cough": 5, "twin": 2}
    found = roughsql.reduce(table, "flu", costs=costs, **options)
    assert (found.columns, found.cost, found.optimal) == (["headache", "twin"], 3, True)
    kept = roughsql.reducts(table, "flu", relation="characteristic", keep="cough")
    assert kept.reducts == [["cough", "headache"]]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("bins", ["none", "mdlp"])
def test_a_star_among_numbers_matches_any_number(bins, tmp_path):
    lines = ["a,b,d", *(f"{n}.5,x,{'pq'[n > 20]}" for n in range(40)), "*,y,p", "3.5,y,q", "*,z,p"]
    (path := tmp_path / "t.csv").write_text("\n".join(lines))
    options = {"relation": "characteristic", "bins": bins}
    assert roughsql.check(path, **options).boundary == 2
    found = roughsql.reduce(path, **options, proof=tmp_path / "p.sql")
    queries = (tmp_path / "p.sql").read_text().split(";")[:-1]
    assert sorted(found.columns) == ["a", "b"]
    assert [len(duckdb.sql(query).fetchall()) for query in queries] == [0, 2, 2]
