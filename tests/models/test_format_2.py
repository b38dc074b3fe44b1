"""Models as format 2 first stored them. The fixture must never be edited."""

from pathlib import Path

import duckdb
import pytest

import roughsql

LABELS = {"tree": "yes", "card": "yes", "tiers": 3, "sums": None, "means": None, "paper": "yes"}


@pytest.fixture
def store():
    with duckdb.connect() as connection:
        connection.execute(Path(__file__).with_name("format_2.sql").read_text("utf-8"))
        yield connection


def records(store, query):
    return store.sql(query).to_arrow_table().to_pylist()


@pytest.mark.filterwarnings("ignore:.*training")
@pytest.mark.parametrize("name", LABELS)
def test_it_scores_as_it_did(store, name):
    model, expected = roughsql.load(store, name), records(store, f"FROM expected_{name} ORDER BY k")
    predicted = model.predict(store, table="examples", label=LABELS[name]).to_pylist()
    exported = records(store, model.export(table="examples", label=LABELS[name]))
    for scored in (predicted, exported):
        for row, wanted in zip(sorted(scored, key=lambda x: x["k"]), expected, strict=True):
            assert {key: row[key] for key in wanted} == pytest.approx(wanted)


@pytest.mark.parametrize("name", LABELS)
def test_it_opens_whole(store, name):
    """Saved again, it has all that it had. Only the spelling of its SQL may change."""
    roughsql.load(store, name).save(store, "again")
    tables = [table for (table,) in store.sql("SHOW TABLES").fetchall()]
    for part in (table.removeprefix(name) for table in tables if table.startswith(f"{name}_")):
        columns = store.table(name + part).columns
        kept = ", ".join(
            f'"{x}"' for x in columns if not x.endswith(("_sql", "checksum", "version", "_at"))
        )
        old, new = (
            records(store, f"SELECT {kept} FROM {x}{part} ORDER BY ALL") for x in (name, "again")
        )
        assert new == old


def test_it_has_evidence_but_no_interval(store):
    quality = roughsql.load(store, "card").to_dict()["quality"]
    assert (quality["evidence"], quality["interval"]) == ("clear", None)


def test_a_change_is_refused(store):
    store.execute("UPDATE card_rules SET points = points + 1 WHERE rule_id = 1")
    with pytest.raises(roughsql.InputError, match="checksum differs"):
        roughsql.load(store, "card")


@pytest.mark.parametrize("name", LABELS)
def test_it_can_be_monitored(store, name):
    found = roughsql.monitor(store, store, name=name, table="examples")
    assert found.verdict in ("unknown", "watch")
    assert found.unchecked[0].startswith("Rates and quality")
