"""Related columns are made, stored, scored and exported alike on every engine."""

import datetime as dt
import functools
from dataclasses import replace
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest
from engines.backends import new_name
from engines.test_dbt import build, dbt, start  # noqa: F401
from related.by_hand import LINKS, about, check_columns, columns_of, frames, shop

import roughsql
from roughsql.api.job import opened

pytestmark = pytest.mark.filterwarnings("ignore:These rows look unlike")
ADDED = ["prediction", "rule_id", "status", "probability"]
OPTIONS = {"related": LINKS, "as_of": "snapshot"}


def varied(customers, seed, kind):
    """Zoned times with text keys, or dated events with whole keys."""
    tables = shop(
        customers, seed, key=lambda n: "cC"[n % 2] + str(n // 2) if kind == "zoned" else n
    )
    for row in tables["orders"]:
        if (when := row["ordered_at"]) is not None:
            row["ordered_at"] = when.replace(tzinfo=dt.UTC) if kind == "zoned" else when.date()
    for row in tables["customers"]:
        when = row["snapshot"]
        row["snapshot"] = when.replace(tzinfo=dt.UTC) if kind == "zoned" else when.replace(hour=23)
    return tables


@functools.cache
def case(kind):
    """A model that computes every column offered, and new rows for it."""
    base, others = frames(varied(300, 0, kind))
    fitted = roughsql.fit(base, model="scorecard", tables=others, **OPTIONS)
    with opened(base, OPTIONS | {"tables": others}) as (data, _):
        whole = data.related.only(data.related.features)
    fitted = replace(fitted, model=replace(fitted.model, related=whole))
    return fitted, varied(25, 1, kind)


def loaded(backend, tables):
    names = {name: backend.load(pa.Table.from_pylist(rows)) for name, rows in tables.items()}
    return names.pop("customers"), names


def in_order(rows, names):
    rows = ({x.lower(): y for x, y in row.items()} for row in rows)
    return [{x: row[x.lower()] for x in names} for row in sorted(rows, key=lambda x: x["number"])]


def test_the_export_is_predict_and_the_oracle(backend):
    """Spark and Trino take seconds for each statement, so they get only one kind of time."""
    for kind in ["zoned"] if backend.dialect in ("spark", "trino") else ["zoned", "dated"]:
        check_engine(backend, kind)


def check_engine(backend, kind):
    (fitted, tables), by_day = case(kind), kind == "dated"
    base, others = frames(tables)
    names = ["number", *fitted.model.related.features, *ADDED]
    wanted = in_order(fitted.predict(base, tables=others, label="yes").to_pylist(), names)
    assert len(check_columns(wanted, tables, by_day=by_day)) > 15

    table, places = loaded(backend, tables)
    ask = {"table": table, "tables": places, "label": "yes"}
    exported = backend.select(fitted.export(dialect=backend.dialect, **ask))
    assert in_order(exported, names) == [*map(about, wanted)]
    assert in_order(fitted.predict(backend.reader, **ask).to_pylist(), names) == [
        *map(about, wanted)
    ]

    if by_day:  # Planning and storing don't depend on the types.
        return
    planned = columns_of(backend.reader, table=table, tables=places, **OPTIONS)
    local = columns_of(base, tables=others, **OPTIONS)
    names = ["number", *list(local[0])[base.num_columns :]]
    assert len(planned[0]) == len(local[0])
    assert in_order(planned, names) == [*map(about, in_order(local, names))]


def test_dates_at_a_zones_midnight_wait_for_the_end_of_their_day(backend):
    winter = dt.datetime(2023, 1, 10, tzinfo=ZoneInfo("Europe/Berlin"))
    summer = winter.replace(month=7)
    days = [x.astimezone(dt.UTC) for x in (winter, summer)]
    times = [(summer + dt.timedelta(hours=n)).astimezone(dt.UTC) for n in (12, 24)]
    table = backend.load(pa.table({"number": [0, 1], "k": [1, 1], "snapshot": times}))
    dated = backend.load(pa.table({"k": [1, 1], "happened": days}))
    options = {"related": "e on k at happened", "as_of": "snapshot", "tables": {"e": dated}}
    found = in_order(columns_of(backend.reader, table=table, **options), ["e so far"])
    assert found == [{"e so far": 1}, {"e so far": 2}]


@pytest.mark.parametrize("engine", ["sqlite", "postgres"])
def test_a_run_makes_the_columns_once(engine, request, tmp_path, capsys):
    """With scratch or without. Its SQL, its table and its stored model agree."""
    backend, tables, name = request.getfixturevalue(engine), shop(120), new_name("m")
    table, places = loaded(backend, tables)
    options = {"table": table, "tables": places, **OPTIONS}
    outputs = {"sql": tmp_path / "kept.sql", "output_table": f"{name}_kept", "keep": "number"}
    found = roughsql.reduce(backend.address, show_sql=True, **options, **outputs)
    sent = capsys.readouterr().err.splitlines()
    made = [k for k, sql in enumerate(sent) if "cell_0" in sql and "rel_time" in sql]
    assert len(made) == 1 and not any(places["orders"] in sql for sql in sent[made[0] + 1 :])
    assert found.to_dict()["scans"] > 0

    selected = backend.select(outputs["sql"].read_text())
    names = [*check_columns(selected, tables), "number", "churned"]
    assert {*names} >= {*found.columns} - {"region_id"} and len(names) > 2
    assert in_order(backend.select(f"SELECT * FROM {name}_kept"), names) == in_order(
        selected, names
    )

    fitted = roughsql.fit(backend.address, into=backend.address, name=name, key="number", **options)
    assert roughsql.load(backend.reader, name).model.related == fitted.model.related is not None
    assert backend.run(f"SELECT COUNT(*) FROM {name}_extents") == [(240,)]
    with pytest.raises(roughsql.InputError, match="source of this run"):
        fitted.predict(backend.address, table=table, output_table=places["orders"], replace=True)


def test_sparks_frames_join_in_spark(spark):
    tables = shop(10)
    base, others = frames(tables)
    related = {"related": LINKS[2], "tables": {"regions": spark.frame(others["regions"])}}
    assert check_columns(columns_of(spark.frame(base), **related), tables) == ["regions: climate"]


def test_a_reader_without_scratch_gets_the_same_columns(postgres):
    tables = shop(30)
    table, places = loaded(postgres, tables)
    postgres.run(f"ALTER TABLE {table} ALTER region_id TYPE INT, ADD fee MONEY DEFAULT 1200.5")
    rows = columns_of(postgres.reader, table=table, tables=places, **OPTIONS)
    assert check_columns(rows, tables) and {row["fee"] for row in rows} == {1200.5}


def test_sqlite_may_hold_its_times_as_plain_text(sqlite):
    tables = shop(60)
    as_text = {
        name: [{x: str(y) if isinstance(y, dt.date) else y for x, y in row.items()} for row in rows]
        for name, rows in tables.items()
    }
    table, places = loaded(sqlite, as_text)
    options = {"table": table, "tables": places}
    fitted = roughsql.fit(sqlite.address, keep="orders: days since the last", **options, **OPTIONS)
    assert check_columns(fitted.predict(sqlite.address, **options).to_pylist(), tables)
    assert check_columns(sqlite.select(fitted.export(dialect="sqlite", **options)), tables)


@pytest.mark.parametrize("engine", ["duckdb_file", "postgres"])
def test_dbt_builds_the_rows_of_predict(dbt, engine, request, tmp_path):  # noqa: F811
    backend, (fitted, tables) = request.getfixturevalue(engine), case("zoned")
    models, (table, places) = start(tmp_path, backend), loaded(backend, tables)
    for name, place in {"buyers": table, **places}.items():
        (models / f"{name}.sql").write_text(f"SELECT * FROM {place}")
    ask = {"tables": {"regions": "{{ ref('regions') }}"}, "label": "yes"}
    fitted.export("dbt", table="buyers", dialect=backend.dialect, output=models, **ask)
    succeeded, printed, tests = build(dbt, tmp_path)
    assert succeeded and {*tests.values()} == {"pass"}, printed

    (base, others), names = frames(tables), ["number", *fitted.model.related.features, *ADDED]
    wanted = in_order(fitted.predict(base, tables=others, label="yes").to_pylist(), names)
    listed = ", ".join(f'"{name}"' for name in names)
    built = backend.select(f"SELECT {listed} FROM buyers_scored")
    assert in_order(built, names) == [*map(about, wanted)]
    for view in ("buyers_scored", "buyers", *places):
        backend.run(f"DROP VIEW {view}")
