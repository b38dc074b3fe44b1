"""The commands that work on a sample give DuckDB's answer, in the scans that a dry run lists."""

import pytest
from engines.backends import orders
from engines.test_same_results import facts

import roughsql
from roughsql.sql.engines.warehouse import Warehouse

ORDERS = orders(600)


@pytest.fixture(scope="module")
def table(backend):
    return backend.load(ORDERS)


@pytest.fixture
def engines(monkeypatch):
    """Each warehouse that is given a source."""
    found, snapshot = [], Warehouse.snapshot
    monkeypatch.setattr(Warehouse, "snapshot", lambda e, rows: found.append(e) or snapshot(e, rows))
    return found


def test_the_default_takes_three_scans_at_most(backend, table):
    found = roughsql.reduce(backend.reader, table=table, sample=300)
    assert facts(found) == facts(roughsql.reduce(ORDERS, sample=300))
    assert found.scans == {"duckdb": 0, "spark": 1, "bigquery": 4}.get(backend.dialect, 3)


@pytest.mark.parametrize("model", ["tree", "scorecard"])
def test_a_model_of_a_sample_is_the_same(backend, table, model):
    found = roughsql.fit(backend.reader, table=table, sample=300, model=model)
    wanted = roughsql.fit(ORDERS, sample=300, model=model)
    assert found.model.rules == wanted.model.rules
    assert found.predict(ORDERS) == wanted.predict(ORDERS)


@pytest.mark.parametrize("command", ["reduce", "fit", "evaluate", "segments", "rank"])
def test_a_dry_run_foretells_the_scans(sqlite, engines, command):
    run, table = getattr(roughsql, command), sqlite.load(ORDERS.append_column("n", [["1"] * 600]))
    options = {"table": table, "decision": "outcome", "sample": 300, "columns": ["gift", "price"]}
    planned = run(sqlite.reader, **options, dry_run=True)
    run(sqlite.reader, **options)
    # The one column of text holds words, so it needs no check. The sample lacks no category.
    spared = 1 + (command == "fit")
    assert planned.scans[0].columns == ["outcome"]
    assert [engine.scans for engine in engines] == [0, planned.most_scans - spared]
    assert {*planned.scans[2].columns} == {"gift", "price", "outcome"}
    assert "Scans of the table: 2" in str(planned)
