import json
import pickle
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
from tables import DATASETS, ROOT
from tree.walker import records

import roughsql
from roughsql import InputError
from roughsql.models.tables.format_4 import schemas
from roughsql.progress import Progress

ZOO, IRIS = DATASETS / "zoo.csv", DATASETS / "iris.csv"
SCHEMAS = schemas("tree")
VERSION_1 = Path(__file__).with_name("format_1.sql")


def tables(con):
    return {name for (name,) in con.sql("SHOW TABLES").fetchall()}


def test_a_loaded_tree_is_the_saved_one(tmp_path):
    tree = roughsql.fit(IRIS, full=True)
    tree.save(tmp_path / "m.duckdb", name="Iris")
    for copy in (roughsql.load(tmp_path / "m.duckdb", "iris"), pickle.loads(pickle.dumps(tree))):
        assert copy.model.levels == tree.model.levels
        assert copy.rules().rules == tree.rules().rules
        assert copy.export("html") == tree.export("html")
        assert copy.export("sql") == tree.export("sql")
    assert [path.name for path in tmp_path.iterdir()] == ["m.duckdb"]


def test_a_model_of_format_1_still_opens(con):
    """The file was written by the first release. It must never be edited."""
    con.execute(VERSION_1.read_text("utf-8"))
    scored = roughsql.predict(con, con, table="examples", prefix="now_").to_pylist()
    assert {row["status"] for row in scored} == {"certain", "vote", "fallback"}
    for name in ("prediction", "rule_id", "confidence", "status"):
        assert [row[f"now_{name}"] for row in scored] == [row[name] for row in scored]
    old = {name: records(con, f"FROM {name}") for name in tables(con) - {"examples", "rct_model"}}
    roughsql.load(con).save(con, replace=True)
    for name, rows in old.items():
        kept = [x for x in rows[0] if not x.endswith("_sql")]
        new = records(con, f"FROM {name}")
        assert sorted(repr([row[x] for x in kept]) for row in new) == sorted(
            repr([row[x] for x in kept]) for row in rows
        )


def test_the_docs_describe_every_stored_column():
    text = (ROOT / "docs/stored-tables.md").read_text("utf-8")
    for part, columns in [*SCHEMAS.items(), *schemas("scorecard", has_related=True).items()]:
        section = text.split(f"## `rct_{part}`")[1].split("\n## ")[0]
        assert [column for column in columns if f"`{column}`" not in section] == []


def test_clear_errors_on_loading(con, zoo, tmp_path):
    with pytest.raises(InputError, match=r"no model 'rct' .* roughsql fit"):
        roughsql.load(con)
    with pytest.raises(InputError, match="There is no file"):
        roughsql.load(tmp_path / "none.duckdb")
    with pytest.raises(InputError, match="is not a database"):
        roughsql.load(ZOO)
    zoo.save(con, "animals")
    with pytest.raises(InputError, match="Did you mean 'animals'"):
        roughsql.load(con, "animal")
    con.execute("DELETE FROM animals_nodes WHERE node_id = 2")
    with pytest.raises(InputError, match="have been changed"):
        roughsql.load(con, "animals")
    con.execute("UPDATE animals_model SET format_version = 5")
    with pytest.raises(InputError, match=r"format version 5.* Upgrade"):
        roughsql.load(con, "animals")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("part", ["model", "rules"])
def test_a_users_table_is_never_replaced(con, zoo, part):
    con.execute(f"CREATE TABLE RCT_{part} AS SELECT 1 AS format_version")
    with pytest.raises(InputError, match="no part of a model"):
        zoo.save(con, replace=True)
    assert tables(con) == {f"RCT_{part}"}


def test_replacing_takes_only_the_old_models_tables(con, zoo):
    con.execute(f"CREATE TABLE t AS SELECT row_number() OVER () AS id, * FROM '{ZOO}'")
    roughsql.fit(con, table="t", into=con, key="id")
    assert con.sql("SELECT count(DISTINCT row_key) FROM rct_extents").fetchall() == [(101,)]
    with pytest.raises(InputError, match="--replace"):
        zoo.save(con)
    zoo.save(con, replace=True)
    assert tables(con) == {"t", *(f"rct_{part}" for part in SCHEMAS)}
    con.execute("CREATE TABLE rct_extents AS SELECT 1")
    zoo.save(con, replace=True)
    assert "rct_extents" in tables(con)
    with pytest.raises(InputError, match="the source of this run"):
        roughsql.fit(con, "region", query="FROM rct_nodes", into=con, replace=True)


def test_a_model_in_a_schema_and_in_the_callers_transaction(con, zoo):
    con.execute("CREATE SCHEMA models; BEGIN")
    zoo.save(con, "models.zoo")
    assert roughsql.load(con, "models.zoo").columns == zoo.columns
    con.execute("ROLLBACK")
    with pytest.raises(InputError, match="no model"):
        roughsql.load(con, "models.zoo")


class Interrupts(Progress):
    def statement(self, sql, seconds):
        if sql.startswith("CREATE") and 'TABLE "rct_rules"' in sql:
            raise KeyboardInterrupt


def test_an_interrupted_save_changes_nothing(con, zoo, tmp_path):
    zoo.save(con)
    before = {name: records(con, f"FROM {name}") for name in tables(con)}
    for store in (con, tmp_path / "new.duckdb"):
        with pytest.raises(KeyboardInterrupt):
            roughsql.fit(IRIS, into=store, replace=True, progress=Interrupts())
    assert {name: records(con, f"FROM {name}") for name in tables(con)} == before
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_killed_replace_leaves_the_old_model_whole(zoo, tmp_path):
    zoo.save(store := tmp_path / "m.duckdb")
    script = f"""
import os, signal, tempfile, roughsql.progress
tempfile.tempdir = {str(tmp_path)!r}
class Dies(roughsql.progress.Progress):
    def statement(self, sql, seconds):
        if sql.startswith('CREATE OR REPLACE TABLE "rct_rules"'):
            os.kill(os.getpid(), signal.SIGKILL)
roughsql.fit({str(IRIS)!r}, into={str(store)!r}, replace=True, progress=Dies())
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert roughsql.load(store).export() == zoo.export()


def test_options_hold_no_query(con):
    query = f"FROM '{ZOO}' WHERE 'secret' <> ''"
    roughsql.fit(con, query=query, into=con, exclude=["hair"], tolerance=0.1)
    [(options,)] = con.sql("SELECT options FROM rct_model").fetchall()
    assert json.loads(options) == {
        "exclude": ["hair"],
        "tolerance": 0.1,
        "full": False,
        "key": None,
    }


def test_what_is_no_store_is_left_alone(run, tmp_path):
    (tmp_path / "notes.db").write_text("mine")
    assert "not a database" in run("fit", ZOO, "--into", "notes.db", "--replace", status=2)
    assert "not a database" in run("fit", ZOO, "--into", "model.csv", status=2)
    assert "--name takes" in run("fit", ZOO, "--into", "m.duckdb", "--name", "a b", status=2)
    assert "no column" in run("fit", ZOO, "--into", "m.duckdb", "-d", "nothing", status=2)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("notes.db", "mine")]


def test_one_file_as_source_store_and_output(run):
    with duckdb.connect("shop.duckdb") as shop:
        shop.execute(f"CREATE TABLE t AS FROM '{ZOO}'; CREATE VIEW v AS FROM t")
    fitted = json.loads(
        run("fit", "shop.duckdb", "--table", "t", "--into", "./shop.duckdb", "--json")
    )
    assert "rct_rules" in fitted["tables"]
    assert "milk is 1" in run("rules", "shop.duckdb", "--label", "mammal")
    predict = ["predict", "shop.duckdb", "shop.duckdb", "--table", "v", "--output-table"]
    assert "Scored 101 rows" in run(*predict, "scored")
    assert "--replace" in run(*predict, "scored", status=2)
    assert "a source" in run(*predict, "T", "--replace", status=2)
    assert "part of the model" in run(*predict, "rct_rules", "--replace", status=2)
    assert "a source" in run("export", "shop.duckdb", "-o", "shop.duckdb", "--replace", status=2)
    run("predict", "shop.duckdb", ZOO, "--output-table", "from_file")
    exported = run("export", "shop.duckdb", "--format", "sql", "--from", "main.t")
    with duckdb.connect("shop.duckdb") as shop:
        results = [shop.sql(sql).fetchall() for sql in ("FROM scored", "FROM from_file", exported)]
        assert sorted(results[0]) == sorted(results[1]) == sorted(results[2])
        with pytest.raises(InputError, match="Pass that connection"):
            roughsql.load("shop.duckdb")
