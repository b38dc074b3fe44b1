"""Models as format 3 first stored them. The fixture must never be edited."""

from pathlib import Path

import duckdb
import pytest
from models import by_hand
from tree.walker import records

import roughsql

LABELS = {"tree": "yes", "card": "yes", "tiers": "3", "sums": None, "means": None}
pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")


@pytest.fixture(scope="module")
def store():
    with duckdb.connect() as connection:
        connection.execute(Path(__file__).with_name("format_3.sql").read_text("utf-8"))
        yield connection


@pytest.mark.parametrize("name", LABELS)
def test_it_scores_as_it_did(store, name):
    model, expected = roughsql.load(store, name), records(store, f"FROM expected_{name} ORDER BY k")
    ask = {"label": LABELS[name], "reasons": 2 * ("reason_1" in expected[0])}
    predicted = model.predict(store, table="examples", **ask).to_pylist()
    exported = records(store, model.export(table="examples", **ask))
    assert {"vote", "fallback"} <= {row["status"] for row in expected}
    for scored in (predicted, exported):
        for row, wanted in zip(sorted(scored, key=lambda x: x["k"]), expected, strict=True):
            assert {key: row[key] for key in wanted} == pytest.approx(wanted)


@pytest.mark.parametrize("name", LABELS)
def test_its_tables_alone_give_those_answers(store, name):
    described = by_hand.from_tables(lambda part: records(store, f"FROM {name}_{part}"))
    labels, rows = (
        roughsql.load(store, name).model.labels,
        records(store, "FROM examples ORDER BY k"),
    )
    expected = records(store, f"FROM expected_{name} ORDER BY k")
    if labels:
        expected = [row | {"prediction": str(row["prediction"])} for row in expected]
    by_hand.check(expected, [by_hand.score(described, labels, x, LABELS[name]) for x in rows])


@pytest.mark.parametrize("name", LABELS)
def test_it_opens_whole(store, name):
    """Saved again, it has all that it had. Only the spelling of its SQL may change."""
    roughsql.load(store, name).save(store, "again", replace=True)
    tables = [table for (table,) in store.sql("SHOW TABLES").fetchall()]
    for part in (table.removeprefix(name) for table in tables if table.startswith(f"{name}_")):
        columns = store.table(name + part).columns
        kept = ", ".join(
            f'"{x}"' for x in columns if not x.endswith(("_sql", "checksum", "version", "parts"))
        )
        old, new = (
            records(store, f"SELECT {kept} FROM {x}{part} ORDER BY ALL") for x in (name, "again")
        )
        assert new == old


@pytest.mark.parametrize(
    ("name", "evidence"), [("tree", "clear"), ("card", "weak"), ("means", "none")]
)
def test_it_keeps_its_evidence_and_interval(store, name, evidence):
    quality = roughsql.load(store, name).to_dict()["quality"]
    [interval] = store.sql(f"SELECT interval_low, interval_high FROM {name}_model").fetchall()
    assert (quality["evidence"], quality["signal"]) == (evidence, evidence == "clear")
    assert quality["interval"] == list(interval)
    assert interval[0] < quality["value"] < interval[1]
