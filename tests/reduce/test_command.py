"""`roughsql reduce` and `roughsql.reduce` as users call them."""

import csv
import json
import subprocess
import sys

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest
from tables import DATASETS
from typer.testing import CliRunner

import roughsql
from roughsql.cli.app import app

ZOO = DATASETS / "zoo.csv"
ZOO_REDUCT = ["milk", "backbone", "fins", "aquatic", "legs"]


def run(*arguments):
    return CliRunner().invoke(app, ["reduce", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "shop.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute("CREATE SCHEMA park")
        connection.execute('CREATE TABLE park."Zoo" AS FROM read_csv(?)', [str(ZOO)])
    return path


def test_json_has_the_promised_keys():
    shown = json.loads(run(ZOO, "--method", "gain", "--json").stdout)
    expected = {"method": "gain", "decision": "class", "rows": 101, "columns": ZOO_REDUCT}
    expected |= {"dependency": 1, "full_dependency": 1, "granules": 20, "cost": None}
    expected |= {"optimal": None, "set_aside": {}, "signal": True}
    assert {key: shown[key] for key in expected} == expected
    milk = {"column": "milk", "dependency": 41 / 101, "granules": 2, "accuracy": 61 / 101}
    assert shown["steps"][0] == milk | {"kept": True}


def test_the_report_accounts_for_every_column_and_sql_goes_to_standard_error():
    done = run(ZOO, "--exclude", "hair,e*", "--show-sql")
    assert all(name in done.stdout for name in pyarrow.csv.read_csv(ZOO).column_names)
    assert "Set aside (excluded): hair, eggs" in done.stdout
    assert "GROUP BY" in done.stderr
    assert "GROUP BY" not in done.stdout


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv, pyarrow.csv.read_csv, duckdb.read_csv])
def test_tables_in_memory(read):
    assert roughsql.reduce(read(str(ZOO)), method="gain").columns == ZOO_REDUCT


def test_a_database_file_is_only_read(database):
    before = database.read_bytes()
    assert roughsql.reduce(database, table="park.zoo", method="gain").columns == ZOO_REDUCT
    query = "SELECT milk, class = 'mammal' AS d FROM park.\"Zoo\"; -- a comment"
    assert roughsql.reduce(database, query=query, method="gain").columns == ["milk"]
    assert run(database, "--query", 'DELETE FROM park."Zoo"').exit_code == 2
    assert "Did you mean 'park.Zoo'" in run(database, "--table", "park.zo").stderr
    assert "park.Zoo" in run(database).stderr
    assert database.read_bytes() == before
    assert list(database.parent.iterdir()) == [database]


def test_a_connection_is_left_as_it_was(database):
    with duckdb.connect(database) as connection:
        before = connection.sql("SHOW ALL TABLES").fetchall()
        assert roughsql.reduce(connection, table="park.Zoo", method="gain").columns == ZOO_REDUCT
        with pytest.raises(roughsql.InputError):
            roughsql.reduce(connection, "nothing", query='FROM park."Zoo"')
        assert connection.sql("SHOW ALL TABLES").fetchall() == before


def test_odd_names_and_values_come_back_unchanged(tmp_path):
    names = ["order", "net income", "a=b", "größe", 'say "hi"', "x, y", "k0", "[bold]\x1b[2J", "y"]
    values = ["007", "yes", "O'Neil", "7"]
    rows = [[values[(row >> shift) % 4] for shift in range(9)] for row in range(300)]
    source, target = tmp_path / "odd.csv", tmp_path / "out.csv"
    with source.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([names, *rows])
    done = run(source, "--keep", ",".join(names[:-1]), "--output", target)
    assert "\x1b" not in done.stdout
    assert "[bold]\\x1b[2J" in done.stdout
    with target.open(newline="", encoding="utf-8") as file:
        assert list(csv.reader(file)) == [names, *rows]
    assert "--replace" in run(source, "--output", target).stderr
    assert run(source, "--output", source, "--replace").exit_code == 2


def test_a_notebook_shows_names_as_text():
    html = roughsql.reduce(pa.table({"<b>x": [0, 1], "d": [0, 1]}))._repr_html_()
    assert "&lt;b&gt;x" in html
    assert "<b>x" not in html


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([DATASETS / "zo.csv"], "zoo.csv"),
        ([ZOO, "-d", "clas"], "Did you mean 'class'"),
        ([ZOO, "--exclude", "Milk"], "Did you mean 'milk'"),
        ([ZOO, "--keep", "milk", "--exclude", "m*"], "both --keep and --exclude"),
        ([ZOO, "--keep", "class"], "is the decision"),
        ([ZOO, "--exclude", "*"], "No column is left"),
        ([ZOO, "--numeric", "class"], "not a number"),
        ([ZOO, "--method", "rsrls"], "Did you mean 'rslrs'"),
        ([ZOO, "--method", "rslrs", "--sample", "9"], "--sample doesn't apply"),
        ([ZOO, "--method", "gain", "--delta", "0.1"], "--delta doesn't apply"),
        ([ZOO, "--table", "t"], "--table doesn't apply"),
        ([ZOO, "--bins", "quantile:1"], "--bins takes"),
        ([ZOO, "--sample", "0"], "--sample takes"),
        ([ZOO, "--tolerance", "5%"], "--tolerance takes"),
        ([ZOO, "--tolerance", "0.9"], "met with no columns"),
        ([ZOO, "--memory-limit", "lots"], "--memory-limit takes"),
        ([DATASETS / "iris.csv", "-d", "petal_width", "--method", "gain"], "looks continuous"),
    ],
)
def test_bad_input_gets_one_message(arguments, message):
    done = run(*arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": pa.array([], pa.int8()), "d": pa.array([], pa.int8())}, "no rows"),
        ({"a": [0, 1], "d": ["p", "p"]}, "only one label"),
        ({"a": [0, 1], "d": [None, None]}, "missing in every row"),
        ({"d": [0, 1]}, "only one column"),
        ({"a": [0, 1] * 20, "d": [f"n{row}" for row in range(40)]}, "looks like an identifier"),
        ({"a": [0, 1] * 10_001, "d": [f"n{row // 2}" for row in range(20_002)]}, "the limit"),
        ({f"a{j}": [0, 1] for j in range(5002)}, "the limit is 5,000"),
    ],
)
def test_tables_that_cannot_be_reduced(columns, message):
    with pytest.raises(roughsql.InputError, match=message):
        roughsql.reduce(pa.table(columns))


def test_a_misspelled_keyword_is_refused():
    with pytest.raises(roughsql.InputError, match="Did you mean 'tolerance'"):
        roughsql.reduce(ZOO, tolerence=0.1)


def test_start_up_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "roughsql", "reduce", ZOO]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "duckdb" in imported
    assert not imported & {"numpy", "pandas", "pyarrow", "scipy"}
