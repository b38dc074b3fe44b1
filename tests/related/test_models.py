"""A model keeps the definitions that it uses, and computes just those for new rows."""

import datetime as dt
import functools
import http.server
import pickle
import threading

import duckdb
import pyarrow as pa
import pyarrow.csv
import pytest
from related.by_hand import LINKS, START, about, check_columns, frames, shop
from tree.walker import records

import roughsql

pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")
LATER = dt.datetime(2021, 4, 20, 9)


@pytest.fixture(scope="module")
def new():
    return shop(40, seed=1)


def as_files(tables, folder):
    for name, rows in tables.items():
        pyarrow.csv.write_csv(pa.Table.from_pylist(rows), folder / f"{name}.csv")
    return [f"{folder}/{link.replace(' ', '.csv ', 1)}" for link in LINKS]


def loaded(tables):
    connection = duckdb.connect()
    for name, rows in tables.items():
        connection.from_arrow(pa.Table.from_pylist(rows)).create(name)
    return connection


def test_it_finds_what_was_planted_and_keeps_only_what_it_uses(card):
    used = card.model.related
    assert {"orders: last amount", "orders: days since the last"} <= {*used.features}
    assert {*used.features} == {*card.columns} - {"region_id"}


def test_scoring_reads_no_table_or_column_that_the_model_ignores(shop_rows):
    base, others = frames(shop_rows)
    options = {"related": LINKS, "as_of": "snapshot", "columns": "orders: days since the last"}
    tree = roughsql.fit(base, tables=others, **options)
    assert not [word for word in ("amount", "products", "regions") if word in tree.export()]
    times = {"orders": others["orders"].select(["customer_id", "ordered_at"])}
    assert check_columns(tree.predict(base, tables=times).to_pylist(), shop_rows) == tree.columns


@pytest.mark.parametrize("as_of", [None, LATER, "2021-04-20T09:00"])
def test_new_rows_are_scored_as_of_a_new_time(card, new, as_of):
    base, others = frames(new)
    scored = pickle.loads(pickle.dumps(card)).predict(base, tables=others, as_of=as_of).to_pylist()
    assert [row["number"] for row in scored] == list(range(80))
    assert check_columns(scored, new, LATER if as_of else "snapshot") == [
        *card.model.related.features
    ]
    with loaded(new) as connection:
        sql = card.export(table="customers", as_of=as_of)
        assert records(connection, f"FROM ({sql}) ORDER BY number") == [*map(about, scored)]


def test_a_row_with_no_time_or_no_key_is_still_scored(card, new):
    rows = [new["customers"][0] | {"snapshot": None}, new["customers"][1] | {"customer_id": None}]
    tables = new | {"customers": [*rows, *new["customers"][2:]]}
    base, others = frames(tables)
    check_columns(card.predict(base, tables=others).to_pylist(), tables)
    with loaded(tables) as connection:
        check_columns(records(connection, card.export(table="customers")), tables)


def test_the_checks_are_made_again(card, new):
    base, others = frames(new)
    zoned = others["orders"].set_column(
        1, "ordered_at", others["orders"][1].cast(pa.timestamp("us", "UTC"))
    )
    text = others["orders"].set_column(0, "customer_id", others["orders"][0].cast(pa.string()))
    words = others["orders"].set_column(2, "amount", [["lots"] * len(text)])
    for options, message in [
        ({}, "--tables orders=FILE"),
        ({"tables": others | {"orders": zoned}}, "time zone"),
        ({"tables": others | {"orders": text}}, "keys differ in type"),
        ({"tables": others | {"orders": words}}, "'lots', but the model needs a number"),
        ({"tables": others | {"orders": others["orders"].drop_columns("amount")}}, "'amount'"),
    ]:
        with pytest.raises(roughsql.InputError, match=message):
            card.predict(base, **options)


def test_a_repeated_lookup_key_never_multiplies_the_rows(shop_rows):
    base, others = frames(shop_rows)
    options = {"related": LINKS[2], "columns": "regions*", "tables": {"regions": others["regions"]}}
    fitted = roughsql.fit(base, full=True, **options)
    twice = shop_rows | {"regions": [*shop_rows["regions"], {"id": 1, "climate": "hot"}]}
    with loaded(twice) as connection:
        with pytest.raises(roughsql.InputError, match="several rows"):
            fitted.predict(connection, table="customers", tables="regions=regions")
        scored = records(connection, fitted.export(table="customers"))
    assert len(scored) == len(base)
    assert {row["regions: climate"] for row in scored if row["region_id"] == 1} == {None}


def test_files_are_found_again_and_a_date_is_asked_for_again(shop_rows, new, tmp_path):
    links, store = as_files(shop_rows, tmp_path), tmp_path / "models.duckdb"
    roughsql.fit(tmp_path / "customers.csv", related=links, as_of=START, into=store)
    as_files(new, tmp_path)
    with pytest.raises(roughsql.InputError, match="Pass --as-of"):
        roughsql.predict(store, tmp_path / "customers.csv")
    scored = roughsql.predict(store, tmp_path / "customers.csv", as_of=LATER).to_pylist()
    assert check_columns(scored, new, LATER)
    with loaded(new) as connection:
        sql = roughsql.export(store, table="customers", as_of=LATER)
        exported = records(connection, f"SELECT * EXCLUDE (snapshot) FROM ({sql}) ORDER BY number")
    assert exported == [about({x: row[x] for x in exported[0]}) for row in scored]


def test_what_reduce_writes_is_the_same_either_way_and_can_be_scored(shop_rows, card, tmp_path):
    links, sql, table = as_files(shop_rows, tmp_path), tmp_path / "k.sql", tmp_path / "k.parquet"
    options = {"related": links, "as_of": "snapshot", "keep": ["number", *card.columns]}
    roughsql.reduce(tmp_path / "customers.csv", sql=sql, output=table, **options)
    with duckdb.connect() as connection:
        selected = records(connection, f"FROM ({sql.read_text()}) ORDER BY number")
        assert selected == records(connection, f"FROM '{table}'")
    check_columns(selected, shop_rows)
    assert {"customer_id", "snapshot", "churned"} <= selected[0].keys()
    base, others = frames(shop_rows)
    assert card.predict(table)["prediction"] == card.predict(base, tables=others)["prediction"]
    with pytest.raises(roughsql.InputError, match="already has a column"):
        card.predict(table, as_of=LATER)


def test_reduce_writes_a_select_for_one_table_too(tmp_path):
    with loaded({"t": [{"a b": n % 2, "c": n % 3, "y": n % 2} for n in range(60)]}) as connection:
        roughsql.reduce(connection, table="t", sql=tmp_path / "kept.sql")
        rows = records(connection, (tmp_path / "kept.sql").read_text())
    assert rows == [{"a b": n % 2, "y": n % 2} for n in range(60)]


def test_monitor_notices_events_that_stopped_arriving(card):
    base, others = frames(shop(300, seed=2))
    assert not card.monitor(base, tables=others).alerts
    stale = card.monitor(base, tables=others, as_of="2022-01-01").to_dict()["alerts"]
    assert "orders: days since the last" in {alert["column"] for alert in stale}


def test_no_address_is_stored(shop_rows, tmp_path, needs):
    needs("fsspec"), needs("aiohttp")
    as_files(shop_rows, tmp_path)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/orders.csv?token=hunter2"
        link = f"{address} on customer_id at ordered_at"
        try:
            fitted = roughsql.fit(tmp_path / "customers.csv", related=link, as_of="snapshot")
        finally:
            server.shutdown()
    assert fitted.model.related.links["orders"].location is None
    assert b"hunter2" not in pickle.dumps(fitted) and "hunter2" not in str(fitted)


def test_a_model_without_related_tables_takes_no_time():
    tree = roughsql.fit({"a": [0, 1], "d": ["x", "y"]}, full=True)
    with pytest.raises(roughsql.InputError, match="--as-of doesn't apply"):
        tree.predict({"a": [0]}, as_of="2024-01-01")


def test_a_changed_definition_is_noticed(card):
    with duckdb.connect() as store:
        card.save(store)
        assert roughsql.load(store).model.related == card.model.related
        store.execute("UPDATE rct_related SET days = 3")
        with pytest.raises(roughsql.InputError, match="checksum"):
            roughsql.load(store)
