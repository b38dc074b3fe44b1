import json
import subprocess
import sys

import pytest
from engines.backends import orders
from tables import DATASETS

import roughsql
from roughsql.progress import Progress

FAILS_IF_READ = (
    "SELECT word, CAST(COALESCE(word, '') AS INT) AS amount, word AS note, word AS outcome FROM {}"
)


@pytest.mark.parametrize(
    "backend",
    ["duckdb_file", "postgres", "spark", "clickhouse", "trino", "bigquery"],
    indirect=True,
)
def test_a_dry_run_reads_no_row(backend):
    """MySQL and SQLite would cast a word to 0."""
    words = orders(30).select(["outcome"]).rename_columns(["word"])
    query = FAILS_IF_READ.format(backend.load(words)) + "; -- every cast fails"
    found = roughsql.reduce(backend.reader, query=query, exclude="note", keep="word", dry_run=True)
    assert [(c.column, c.role, c.kind, c.reason) for c in found.columns] == [
        ("word", "keep", "nominal", None),
        ("amount", "condition", "number", None),
        ("note", "set aside", None, "excluded"),
        ("outcome", "decision", "nominal", None),
    ]
    with pytest.raises(roughsql.RoughSQLError):
        roughsql.reduce(backend.reader, query=query)


@pytest.mark.usefixtures("in_place")
def test_its_statements_are_those_that_a_run_starts_with(postgres):
    class Log(Progress):
        def statement(self, sql, seconds):
            ran.append(sql)

    ran, table = [], postgres.load(orders(50))
    options = {"table": table, "exclude": "order_id", "method": "gain"}
    planned = roughsql.reduce(postgres.reader, **options, dry_run=True).statements
    roughsql.reduce(postgres.reader, **options, progress=Log())
    ran = ran[ran.index(planned["Count the labels"]) :]  # Text is looked at before.
    assert [sql[:60] for sql in planned.values()] == [sql[:60] for sql in ran[: len(planned)]]


@pytest.mark.parametrize(
    "command", ["reduce", "reducts", "rank", "segments", "check", "fit", "evaluate"]
)
def test_each_command_has_it_and_writes_nothing(command, tmp_path):
    output = {"reduce": ["--output", "out.csv"], "fit": ["--into", "out.duckdb"]}.get(command, [])
    arguments = [command, DATASETS / "iris.csv", *output, "--dry-run", "--json"]
    shown = subprocess.check_output([sys.executable, "-m", "roughsql", *arguments], cwd=tmp_path)
    assert json.loads(shown)["decision"] == "class"
    assert not list(tmp_path.iterdir())
