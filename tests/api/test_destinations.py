"""Where a result may go, and what it finds there."""

import csv
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet
import pytest
from python_calamine import CalamineWorkbook

import roughsql
from roughsql import InputError
from roughsql.io.outputs.destinations import Destinations
from roughsql.progress import Progress
from roughsql.sql.workspace import Workspace


class At(Progress):
    """Calls `action` once, at the first stage that starts with `text`."""

    def __init__(self, text, action):
        self.text, self.actions = text, [action]

    def stage(self, text):
        if text.startswith(self.text) and self.actions:
            self.actions.pop()()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"output": "old.csv"}, "--replace"),
        ({"output": "x.parquet.gz"}, "which format"),
        ({"output": "folder.csv", "replace": True}, "is a folder"),
        ({"output": "pipe.csv", "replace": True}, "not an ordinary file"),
        ({"output": "circle.csv", "replace": True}, "not an ordinary file"),
        ({"output": "link.csv", "replace": True}, "is a source"),
        ({"output": "twin.csv", "replace": True}, "is a source"),
        ({"output": "x" * 300 + ".csv"}, "too long"),
        ({"output": "s3://bucket/x.csv?token=secret"}, "not to s3://…$"),
        ({"proof": "proof.xlsx"}, "would hold SQL"),
        ({"output": "new.csv", "proof": "also_new.sql"}, "Two outputs"),
        ({"output_table": "small"}, "needs a database"),
        ({"output": "new.csv", "output_table": "small"}, "not both"),
    ],
)
def test_a_bad_destination_is_refused_before_the_work(rows, options, message):
    Path("old.csv").touch()
    Path("folder.csv").mkdir()
    os.mkfifo("pipe.csv")
    os.link(rows, "twin.csv")
    for link, target in {
        "link.csv": rows,
        "circle.csv": "circle.csv",
        "also_new.sql": "new.csv",
    }.items():
        os.symlink(target, link)
    with pytest.raises(InputError, match=message):
        roughsql.reduce(rows, dry_run=True, **options)


def test_a_link_leads_to_the_new_file_which_is_as_private_as_the_old(rows):
    Path("far").mkdir()
    (target := Path("far/2024")).touch(0o600)
    os.symlink(target, "latest.csv")
    roughsql.reduce(rows, output="latest.csv", replace=True)
    assert Path("latest.csv").is_symlink() and target.read_text().startswith("x,d\n")
    assert (target.stat().st_mode & 0o777, os.listdir("far")) == (0o600, ["2024"])


def test_a_new_store_may_be_a_link_or_an_empty_file(rows):
    model = roughsql.fit(rows)
    os.symlink("real.duckdb", "link.duckdb")
    Path("empty").touch()
    for name, real in (("link.duckdb", "real.duckdb"), ("empty", "empty")):
        model.save(name)
        assert roughsql.load(real).export() == model.export()
    Path("gone.duckdb.wal").touch()
    with pytest.raises(InputError, match="log of a database that is gone"):
        model.save("gone.duckdb")


def test_a_file_that_appears_meanwhile_is_kept_and_nothing_else_is_written(rows):
    theirs = At("Writing the reduced", lambda: Path("small.csv").write_text("theirs"))
    with pytest.raises(InputError, match="appeared during the run"):
        roughsql.reduce(rows, output="small.csv", proof="proof.sql", progress=theirs)
    assert (Path("small.csv").read_text(), sorted(os.listdir())) == ("theirs", [rows, "small.csv"])


def test_a_table_that_appears_meanwhile_is_kept(rows):
    with duckdb.connect() as con:
        con.execute(f"CREATE TABLE t AS FROM '{rows}'")
        theirs = At("Writing", lambda: con.cursor().execute("CREATE TABLE small AS SELECT 7"))
        with pytest.raises(roughsql.RoughSQLError, match="already exists"):
            roughsql.reduce(con, table="t", output_table="small", progress=theirs)
        assert con.table("small").fetchall() == [(7,)]


def test_a_model_waits_for_another_program_to_close_its_store(rows):
    model = roughsql.fit(rows, into="m.duckdb")
    script = "import duckdb; con = duckdb.connect('m.duckdb'); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as other:
        other.stdout.readline()
        model.save("m.duckdb", "second", progress=At("Waiting", lambda: other.communicate(b"\n")))
        assert other.returncode == 0
    assert roughsql.load("m.duckdb", "second").columns == ["x"]


def test_a_folder_is_made_only_with_its_files_and_keeps_its_others(rows):
    def write(text, fail=False):
        with Workspace() as workspace:
            for file in Destinations(workspace, replace=True).folder("dbt", ["a.sql", "a.yml"]):
                file.write(text)
            assert not fail

    with pytest.raises(AssertionError):
        write("lost", fail=True)
    assert os.listdir() == [rows]
    write("old")
    Path("dbt/mine.sql").write_text("mine")
    write("new")
    found = {path.name: path.read_text() for path in Path("dbt").iterdir()}
    assert found == {"a.sql": "new", "a.yml": "new", "mine.sql": "mine"}


def test_the_reduced_table_keeps_its_weights(rows):
    table = pa.table({"n": [30, 10], "x": [1, 2], "z": [0, 0], "d": ["a", "b"]})
    roughsql.reduce(table, weight="n", output="small.csv")
    assert Path("small.csv").read_text().split() == ["n,x,d", "30,1,a", "10,2,b"]


def test_export_sends_a_table_of_rules_to_rules(store, rows):
    with pytest.raises(InputError, match="roughsql rules --output"):
        roughsql.export(store, output="rules.csv")
    assert os.listdir() == [rows]


def test_rules_as_files_hold_no_formula(rows):
    labels = ["=1+1", "-1", "007", "@x"]
    model = roughsql.fit(pa.table({"=cmd": list("abcd") * 20, "d": labels * 20}), full=True)
    for name in ("r.csv", "r.xlsx", "r.parquet"):
        rules = model.rules(output=name)
    assert pyarrow.parquet.read_table("r.parquet").to_pylist() == rules.to_arrow().to_pylist()
    header, *sheet = CalamineWorkbook.from_path("r.xlsx").get_sheet_by_index(0).to_python()
    assert {row[header.index("label")] for row in sheet} == set(labels)
    with open("r.csv", newline="") as file:
        written = list(csv.DictReader(file))
    assert {row["label"] for row in written} == {"'=1+1", "-1", "007", "'@x"}
    assert [row["conditions"] for row in written] == [f"'{rule.conditions}" for rule in rules]
    model.rules(limit=0, output="none.csv")
    assert Path("none.csv").read_text().startswith("rule_id,conditions,")
