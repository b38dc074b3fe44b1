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
        connection.execute("CREATE MACRO made() AS TABLE FROM above")
        yield connection
    assert Path("rows.csv").read_text() == TEXT


@pytest.mark.parametrize(
    "reading",
    [
        {"query": "FROM 'rows.csv'"},
        {"query": "FROM rows.csv"},
        {"query": "FROM read_csv(['./r*.csv'])"},
        {"query": "FROM above"},
        {"query": "FROM made()"},
        {"table": "above"},
    ],
)
def test_a_file_behind_a_query_or_view(con, reading):
    with pytest.raises(roughsql.InputError, match="source of this run"):
        roughsql.reduce(con, output="rows.csv", replace=True, **reading)


def test_a_file_behind_a_relation(con):
    for relation in (con.read_csv("rows.csv"), con.view("above")):
        with pytest.raises(roughsql.InputError, match="source of this run"):
            roughsql.check(relation, output="rows.csv", replace=True)


def test_a_file_in_a_folder_that_a_query_reads(con):
    Path("parts").mkdir()
    con.execute("COPY above TO 'parts/a.parquet'")
    with pytest.raises(roughsql.InputError, match="inside parts"):
        roughsql.reduce(con, query="FROM read_parquet('parts')", output="parts/b.parquet")
    roughsql.reduce(con, query="FROM read_csv('rows.csv', decimal_separator='.')", output="b.csv")


@pytest.mark.parametrize(
    "query",
    [
        "FROM s.t",
        "FROM s.inner_view",
        "FROM joined",
        "FROM by_macro()",
        "FROM query_table('s.t')",
        "FROM above WHERE x IN (SELECT x FROM s.t)",
    ],
)
def test_a_table_behind_a_query_or_relation(con, query):
    con.execute(
        "CREATE SCHEMA s; CREATE TABLE s.t AS FROM above; CREATE VIEW s.inner_view AS FROM t;"
        "CREATE VIEW joined AS FROM s.t JOIN (SELECT x FROM above) USING (x);"
        "CREATE MACRO by_macro() AS TABLE FROM joined"
    )
    model = roughsql.fit("rows.csv")
    model.save(con)
    with pytest.raises(roughsql.InputError, match="source of this run"):
        roughsql.reduce(con, query=query, output_table="s.t", replace=True)
    with pytest.raises(roughsql.InputError, match="source of this run"):
        roughsql.predict(con, con.sql(query), output_table="s.t", replace=True)


def test_a_table_that_only_shares_a_name_may_be_replaced(con):
    con.execute("CREATE SCHEMA s; CREATE TABLE t AS FROM above; CREATE TABLE s.t AS SELECT 1")
    con.execute("CREATE TABLE x AS SELECT 1")
    roughsql.reduce(con, table="t", output_table="s.t", replace=True)
    roughsql.reduce(con, query="SELECT x, z, d FROM t", output_table="x", replace=True)
    assert con.table("s.t").fetchall() == con.table("x").fetchall() == [(1, "a"), (2, "b")]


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
