import csv
import json
import random

import oracle
import pyarrow.parquet
import pytest
from exact import brute
from hypothesis import given
from tables import DATASETS, arrow, decision_tables
from typer.testing import CliRunner

import roughsql
from roughsql import InputError
from roughsql.cli.app import app


def suspects(result, kind):
    return [suspect.columns for suspect in result.suspects if suspect.kind == kind]


@given(decision_tables())
def test_regions_agree_with_brute_force(rows):
    names, result = oracle.conditions(rows), roughsql.check(arrow(rows))
    granules = [oracle.labels(granule) for granule in oracle.granules(rows, names)]
    assert result.positive == oracle.positive(rows, names) == len(rows) - result.boundary
    assert result.conflicts == sum(len(labels) > 1 for labels in granules)
    assert result.unavoidable_errors == len(rows) - oracle.votes(rows, names)
    assert result.core == sorted(set(names).intersection(*oracle.reducts(rows)))
    for one in result.approximations:
        holding = [labels for labels in granules if one.label in labels]
        assert one.upper == sum(labels.total() for labels in holding)
        assert one.lower == sum(labels.total() for labels in holding if len(labels) == 1)
    for group in suspects(result, "stand-in"):
        assert {brute.granules(rows, [name]) for name in group} == {brute.granules(rows, group)}


def claims(count=60):
    """Rows 1 and 2 conflict, though their ids differ."""
    rng = random.Random(1)
    rows = [
        {"claim_id": 100 + i, "zone": "nsew"[i % 4], "amount": i + 0.5, "d": rng.choice("ny")}
        for i in range(count)
    ]
    rows[2] |= {"zone": "s", "amount": 1.5, "d": "n"}
    rows[1] |= {"d": "y"}
    return rows


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_an_id_hides_no_conflict_and_is_written_with_it(tmp_path, suffix):
    rows = [*claims(), {**claims()[1], "claim_id": 999, "d": None}]
    source, path = tmp_path / "claims.csv", tmp_path / f"out{suffix}"
    with source.open("w", newline="") as file:
        csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])
    result = roughsql.check(source, output=path)
    assert (result.boundary, result.conflicts, result.rows_without_decision) == (2, 1, 1)
    assert suspects(result, "identifier") == [["claim_id"]]
    assert [(one.label, one.values["claim_id"]) for one in result.examples] == [
        ("n", "102"),
        ("y", "101"),
    ]
    if suffix == ".csv":
        assert path.read_text() == "claim_id,zone,amount,d,conflict\n101,s,1.5,y,1\n102,s,1.5,n,1\n"
    else:
        written = pyarrow.parquet.read_table(path).to_pylist()
        assert written == [row | {"conflict": 1} for row in rows[1:3]]
    with pytest.raises(InputError, match="--replace"):
        roughsql.check(source, output=path)


def test_written_conflicts_are_grouped_largest_first(tmp_path):
    rows = brute.random_rows(2, 200, 3, values=4)
    rows = [
        {"conflict": row["a00"], "k0": row["a01"], "s1": row["a02"], "d": row["d"]} for row in rows
    ]
    roughsql.check(arrow(rows), output=tmp_path / "out.parquet")
    written = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    numbers = [row.pop("conflict_") for row in written]
    assert sorted(map(repr, written)) == sorted(
        map(repr, oracle.boundary(rows, ["conflict", "k0", "s1"]))
    )
    sizes = [len(granule) for granule in oracle.granules(written, ["conflict", "k0", "s1"])]
    assert sizes == sorted(sizes, reverse=True)
    assert numbers == [number for number, size in enumerate(sizes, 1) for _ in range(size)]


def test_numbers_are_raw_unless_bins_are_asked_for():
    raw, binned = (roughsql.check(DATASETS / "iris.csv", bins=bins) for bins in (None, "mdlp"))
    assert (raw.boundary, raw.binned) == (0, {})
    assert binned.boundary > 0
    assert len(binned.binned) == 4


def test_columns_narrow_the_check():
    result = roughsql.check(DATASETS / "zoo.csv", columns="milk,feathers")
    assert (result.positive, result.core) == (41 + 20, ["feathers", "milk"])


def test_suspects():
    rng = random.Random(4)
    rows = []
    for i in range(300):
        city, celsius, left = rng.randrange(6), rng.random() * 40, rng.random() < 0.3
        rows.append(
            {
                "row_no": i,
                "city": "abcdef"[city],
                "zip": [7, 2, 9, 4, 0, 5][city],
                "coast": city < 2,
                "celsius": celsius,
                "cold": -celsius,
                "noise": rng.random(),
                "word": f"w{rng.randrange(400)}",
                "refund": (left ^ (i == 0)) * 5 + rng.random(),
                "year": 2024,
                "d": left,
            }
        )
    result = roughsql.check(arrow(rows))
    assert suspects(result, "stand-in") == [["celsius", "cold"], ["city", "zip"]]
    assert suspects(result, "giveaway") == [["refund"]]
    assert suspects(result, "identifier") == [["row_no"]]
    assert suspects(result, "constant") == [["year"]]
    assert "refund (99.7% right alone)" in str(result)


def test_a_wide_table_takes_few_statements():
    rows = brute.random_rows(5, 40, 300)
    rows = [{"twin": 2 - row["a123"]} | row for row in rows]
    rows.append(rows[0] | {"a07": (rows[0]["a07"] + 1) % 3, "d": "other"})
    result = roughsql.check(arrow(rows))
    assert (result.core, suspects(result, "stand-in")) == (["a07"], [["a123", "twin"]])
    assert result.statements < 50


def test_many_columns_of_many_values(tmp_path):
    rng = random.Random(6)
    rows = [
        {f"n{j:02}": rng.choice([None, rng.random(), rng.random()]) for j in range(26)}
        | {"text": f"t{i % 30}", "few": i % 2, "d": rng.choice("xy")}
        for i in range(150)
    ]
    rows += [rows[0] | {"d": "z"}, rows[1] | {"n25": 7.5, "d": "z"}, rows[2] | {"few": 1, "d": "z"}]
    result = roughsql.check(arrow(rows), output=tmp_path / "out.parquet")
    assert (result.boundary, result.core) == (2, ["few", "n25"])
    written = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert written == [row | {"conflict": 1} for row in (rows[0], rows[150])]


def test_the_commands_print_json():
    def run(*arguments):
        done = CliRunner().invoke(app, [*arguments, str(DATASETS / "rslrs_table_1.csv"), "--json"])
        assert done.exit_code == 0
        return json.loads(done.stdout)

    checked = run("check")
    assert [checked[key] for key in ("rows", "positive", "boundary", "dependency")] == [
        8,
        6,
        2,
        0.75,
    ]
    assert (checked["core"], checked["conflicts"]) == (["a1", "a6"], 1)
    listed = run("reducts", "--limit", "1")
    assert (listed["reducts"], listed["complete"]) == ([["a1", "a2", "a6"]], False)
    assert listed["core"] == ["a1", "a6"]
