"""No output replaces a file that the source reads, however indirectly."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import roughsql

TEXT = "x,z,d\n1,0,a\n2,0,b\n"


@pytest.fixture
def con(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(TEXT)
    with duckdb.connect() as connection:
        connection.execute("CREATE VIEW below AS FROM 'rows.csv'; CREATE VIEW above AS FROM Below")
        yield connection
    assert Path("rows.csv").read_text() == TEXT


@pytest.mark.parametrize(
    "reading",
    [
        {"query": "FROM 'rows.csv'"},
        {"query": "FROM rows.csv"},
        {"query": "FROM read_csv(['./r*.csv'])"},
        {"query": "FROM above"},
        {"table": "above"},
    ],
)
def test_a_file_behind_a_query_or_view(con, reading):
    with pytest.raises(roughsql.InputError, match="source of this run"):
        roughsql.reduce(con, output="rows.csv", replace=True, **reading)


def test_a_file_behind_a_relation(con):
    with pytest.raises(roughsql.InputError, match="source of this run"):
        roughsql.check(con.read_csv("rows.csv"), output="rows.csv", replace=True)


def test_a_file_on_standard_input(con):
    command = [sys.executable, "-m", "roughsql", "reduce", "-", "--output", "rows.csv", "--replace"]
    with open("rows.csv") as file:
        done = subprocess.run(command, stdin=file, capture_output=True, text=True)
    assert done.returncode == 2 and "source of this run" in done.stderr


def test_a_file_behind_another_view_may_be_replaced(con):
    Path("out.csv").write_text(TEXT)
    con.execute("CREATE VIEW other AS FROM 'out.csv'")
    roughsql.reduce(con, table="above", output="out.csv", replace=True)
    assert Path("out.csv").read_text().split() == ["x,d", "1,a", "2,b"]
