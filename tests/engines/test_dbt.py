"""`dbt build` on an export gives the rows of `predict`. ROUGHSQL_DBT lists the programs to run."""

import json
import os
import random
import shutil
import subprocess
from urllib.parse import urlparse

import jinja2
import pyarrow as pa
import pytest
import yaml
from engines.backends import DuckDBFile, new_name
from engines.conftest import require
from hypothesis import given
from hypothesis import strategies as st

import roughsql
from roughsql.models.dbt import as_text

PLAN = "plan {{ 1 }}"
PLANS = ["{{ env_var('HOME') }}", "{% if x %}", "{# it's #}\r\n100%", "{% endraw %}{{{"]
LEFT, STAYED = "{{ 'left' }}", "ref('stayed')"


@pytest.fixture(scope="module")
def customers():
    rng, rows = random.Random(1), []
    for id_ in range(900):
        plan, age = rng.randrange(4), rng.randrange(18, 70)
        has_left = rng.random() < 0.05 + 0.2 * plan + 0.3 * (age < 30)
        outcomes = {"churn": LEFT if has_left else STAYED, "gone": has_left}
        outcomes["spent"] = 9.5 * plan + age + rng.random()
        rows.append({"id": id_, PLAN: PLANS[plan], "age": age if id_ % 50 else None, **outcomes})
    return pa.Table.from_pylist(rows)


def profile(backend):
    if backend.dialect == "duckdb":
        return {"type": "duckdb", "path": backend.address}
    at = urlparse(backend.address)
    login = {"host": at.hostname, "port": at.port, "user": at.username, "password": at.password}
    return {"type": "postgres", **login, "dbname": "postgres", "schema": "public"}


def build(dbt, project):
    """Whether it succeeded, what it printed, and the status of each test by its name."""
    offline = {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_PROFILES_DIR": str(project)}
    environment = {x: y for x, y in os.environ.items() if x != "PYTHONPATH"} | offline
    command = [dbt, "--warn-error", "build"]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    assert (project / "target/run_results.json").exists(), done.stdout
    results = json.loads((project / "target/run_results.json").read_text())["results"]
    tests = [x for x in results if x["unique_id"].startswith("test.")]
    return (
        not done.returncode,
        done.stdout,
        {x["unique_id"].split(".")[2]: x["status"] for x in tests},
    )


def start(project, backend):
    (project / "models").mkdir()
    outputs = {"shop": {"target": "test", "outputs": {"test": profile(backend)}}}
    (project / "profiles.yml").write_text(yaml.safe_dump(outputs))
    (project / "dbt_project.yml").write_text("name: shop\nprofile: shop\n")
    return project / "models"


@pytest.fixture(params=os.environ.get("ROUGHSQL_DBT", "dbt").split(os.pathsep))
def dbt(request):
    require(shutil.which(request.param), "dbt")
    return shutil.which(request.param)


@pytest.mark.parametrize("engine", ["duckdb_file", "postgres"])
def test_dbt_builds_the_rows_of_predict(dbt, engine, request, customers, tmp_path):
    backend = request.getfixturevalue(engine)
    models, table, rows = start(tmp_path, backend), backend.load(customers), new_name()
    (models / f"{rows}.sql").write_text(f"SELECT * FROM {table}")

    expected, ref = {}, f"{{{{ ref('{rows}') }}}}"
    for name, decision, kind, ask in [
        ("scored", "churn", "tree", {"label": LEFT}),
        ("card", "churn", "scorecard", {"label": LEFT, "reasons": 2, "prefix": "Now_"}),
        ("truth", "gone", "tree", {}),
        ("number", "spent", "tree", {}),
        ("plain", "churn", "tree", {}),
    ]:
        name = f"{rows}_{name}"
        model = roughsql.fit(customers, decision, columns=[PLAN, "age"], model=kind)
        assert PLAN in model.columns
        expected[name] = [tuple(x.values()) for x in model.predict(customers, **ask).to_pylist()]
        ask["dialect"] = backend.dialect
        if name.endswith("plain"):
            model.export(table=ref, output=models / f"{name}.sql", **ask)
        elif name.endswith("scored"):
            model.export("dbt", table=rows, output=models / "scoring", **ask)
        else:
            model.export("dbt", table=ref, dbt_name=name, output=models / "scoring", **ask)

    succeeded, printed, tests = build(dbt, tmp_path)
    assert succeeded, printed
    assert list(tests.values()) == ["pass"] * 21
    nodes = json.loads((tmp_path / "target/manifest.json").read_text())["nodes"]
    assert PLAN in nodes[f"model.shop.{rows}_scored"]["description"]
    for name, scored in expected.items():
        built = backend.run(f"SELECT * FROM {name} ORDER BY id")
        assert built == [pytest.approx(row) for row in scored]
        backend.run(f"DROP VIEW {name}")


def test_its_tests_catch_a_strange_label_and_a_row_with_no_rule(dbt, tmp_path):
    models = start(tmp_path, DuckDBFile(tmp_path / "shop.duckdb"))
    (models / "plans.sql").write_text("SELECT 'unseen' AS plan")
    tree = roughsql.fit({"plan": [*"abc"], "d": [*"xyz"]}, full=True)
    tree.export("dbt", table="plans", output=models)
    scoring = models / "plans_scored.sql"
    scoring.write_text(f"SELECT * REPLACE ('w' AS prediction) FROM ({scoring.read_text()}\n)")
    _, _, tests = build(dbt, tmp_path)
    failed = {name for name, status in tests.items() if status != "pass"}
    assert failed == {"plans_scored_predicts_a_label", "plans_scored_rows_meet_a_rule"}


@given(st.text("{}%#'\\\r\n -a", max_size=12))
def test_any_text_renders_as_itself(text):
    assert jinja2.Template(f"({as_text(text)})").render() == f"({text})"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"table": "shop.customers"}, "source"),
        ({}, "--from takes"),
        ({"table": "customers", "output": None}, "--output"),
        ({"table": "customers", "dbt_name": "../x"}, "--as takes"),
        ({"table": "customers", "dbt_name": "customers"}, "itself"),
        ({"table": "customers", "prefix": "{{"}, "--prefix takes"),
        ({"format": "sql", "dbt_name": "x"}, "--as doesn't apply"),
    ],
)
def test_what_dbt_could_not_run_is_refused(options, message, tmp_path):
    tree = roughsql.fit({"a": [0, 1], "d": ["x", "y"]}, full=True)
    with pytest.raises(roughsql.InputError, match=message):
        tree.export(**{"format": "dbt", "output": tmp_path / "out"} | options)
    assert list(tmp_path.iterdir()) == []
