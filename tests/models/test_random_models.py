"""Python, the stored tables and the exported SQL agree on models that no learner would make."""

import pickle
import sqlite3

import duckdb
import pytest
import sqlglot
from hypothesis import given, settings
from hypothesis import strategies as st
from models import by_hand
from models.random_models import OUTCOMES, probes, random_model, with_findings
from models.routes import check_every_route
from tables import ROOT
from tree.walker import records

import roughsql
from roughsql.sql.engines.registry import DIALECTS

pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")
every_model = pytest.mark.parametrize(
    ("kind", "outcome"),
    [*((kind, x) for kind in ("tree", "scorecard") for x in OUTCOMES), ("scorecard", "points")],
)


@every_model
@settings(max_examples=3)
@given(seed=st.integers(0, 10**6))
def test_every_route_agrees(kind, outcome, seed):
    fitted, rows = random_model(kind, outcome, seed), probes(seed)
    with duckdb.connect() as con:
        con.from_arrow(rows).create("new_rows")
        expected, ask = check_every_route(
            fitted, rows, con, "new_rows", "rct", lambda sql: records(con, sql)
        )
        loaded = pickle.loads(pickle.dumps(roughsql.load(con)))
    by_hand.check(fitted.predict(rows, **ask).to_pylist(), expected)
    assert loaded.rules().rules == fitted.rules().rules
    assert (str(loaded), loaded.export("html")) == (str(fitted), fitted.export("html"))


@pytest.mark.parametrize("kind", ["tree", "scorecard"])
@pytest.mark.parametrize(
    "limit",
    [
        "scoring.MOST_KEYS_IN_A_CASE",
        "scoring.MOST_NODES_IN_A_LIST",
        "scorecard.points.LONGEST_CHAIN",
    ],
)
def test_the_ways_kept_for_large_models_agree_and_keep_the_order(kind, limit, monkeypatch):
    monkeypatch.setattr(f"roughsql.models.{limit}", 2)
    models = (random_model(kind, "two", seed) for seed in range(99))
    fitted = next(x for x in models if "town" in x.columns and len(x.model.rules) > 9)
    rows = probes(3, 400)
    described = by_hand.from_model(fitted.model)
    expected = [by_hand.score(described, fitted.model.labels, row) for row in rows.to_pylist()]
    by_hand.check(fitted.predict(rows).to_pylist(), expected)


@every_model
def test_the_export_runs_on_sqlite(kind, outcome):
    fitted, rows = random_model(kind, outcome, 11), probes(4).to_pylist()
    lite = sqlite3.connect(":memory:")
    lite.row_factory = sqlite3.Row
    lite.execute(f"CREATE TABLE new_rows ({', '.join(f'[{name}]' for name in rows[0])})")
    for row in rows:
        row["seen"] = None  # SQLite has no timestamps of its own.
        cells = row | {"due": row["due"] and row["due"].isoformat()}
        lite.execute(
            f"INSERT INTO new_rows VALUES ({', '.join('?' * len(row))})", [*cells.values()]
        )
    sql = fitted.export(dialect="sqlite", reasons=2 * (kind == "scorecard"))
    described = by_hand.from_model(fitted.model)
    expected = [by_hand.score(described, fitted.model.labels, row) for row in rows]
    by_hand.check(
        [dict(row) for row in lite.execute(f"SELECT * FROM ({sql}) ORDER BY k")], expected
    )
    lite.close()


@pytest.mark.parametrize(("kind", "reasons"), [("tree", 0), ("scorecard", 1)])
def test_the_export_is_one_statement_in_every_dialect(kind, reasons):
    fitted = random_model(kind, "two", 11)
    for dialect in DIALECTS:
        sql = fitted.export(dialect=dialect, label="yes", reasons=reasons)
        [statement] = sqlglot.parse(sql, dialect)
        tables = {table.name for table in statement.find_all(sqlglot.exp.Table)}
        assert tables - {step.alias for step in statement.find_all(sqlglot.exp.CTE)} == {"new_rows"}
        assert sql.startswith("SELECT")  # dbt puts a WITH of its own before it.


def test_the_recipes_for_points_and_drivers():
    fitted = with_findings(random_model("scorecard", "two", 11))
    with duckdb.connect() as con:
        fitted.save(con)
        points, drivers = (
            records(con, (ROOT / "sql/recipes" / name).read_text("utf-8"))
            for name in ("scorecard/points_by_bin.sql", "driver_rates.sql")
        )
    bins = [x for x in fitted.model.rules if len(x.conditions) == 1]
    expected = [(x.conditions[0].column, x.points[0]) for x in bins]
    assert [(row["column_name"], row["points"]) for row in points] == expected != []
    assert [row["above_all"] for row in drivers] == pytest.approx([0.25, -0.15])
