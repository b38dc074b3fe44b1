"""Models as format 4 first stored them. The fixture must never be edited."""

from pathlib import Path

import duckdb
import pytest
from related.by_hand import about
from tree.walker import records

import roughsql

TABLES = {name: name for name in ("orders", "products", "regions")}
pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")


@pytest.fixture(scope="module")
def store():
    with duckdb.connect() as connection:
        connection.execute(Path(__file__).with_name("format_4.sql").read_text("utf-8"))
        yield connection


@pytest.mark.parametrize("name", ["card", "tree"])
def test_it_makes_its_related_columns_and_scores_as_it_did(store, name):
    model, ask = (
        roughsql.load(store, name),
        {"table": "customers", "tables": TABLES, "label": "yes"},
    )
    expected = [*map(about, records(store, f"FROM expected_{name} ORDER BY number"))]
    assert any(column.startswith("orders") for column in expected[0])
    assert model.predict(store, **ask).to_pylist() == expected
    assert records(store, f"FROM ({model.export(**ask)}) ORDER BY number") == expected
    model.save(store, "again", replace=True)
    assert roughsql.load(store, "again").model.related == model.model.related


def test_a_lenders_card_scores_as_it_did(store):
    model, ask = roughsql.load(store, "lender"), {"label": 1, "reasons": 2, "reason_text": True}
    expected = [pytest.approx(row) for row in records(store, "FROM expected_lender ORDER BY k")]
    assert model.predict(store, table="loans", **ask).to_pylist() == expected
    assert records(store, f"FROM ({model.export(table='loans', **ask)}) ORDER BY k") == expected
    found = model.to_dict()
    assert (found["points"]["odds"], found["folds_entered"]["use"]) == (50, found["folds"])
    assert 0 < found["quality"]["ks"] < found["quality"]["gini"] and len(found["bands"]) == 10
