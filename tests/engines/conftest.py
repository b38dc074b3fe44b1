"""Each fixture starts its own server. Without one, its tests are skipped, or in CI fail."""

import os
import secrets

import pytest
from engines import backends, emulated, servers

NATIVE = ["duckdb_file", "postgres", "spark"]
PORTABLE = ["sqlite", "mysql", "clickhouse", "trino"]
EMULATED = ["bigquery", "snowflake"]
GAPS = {
    "test_no_result_replaces_the_table_under_a_view[snowflake]": "fakesnow lists no views",
}
"""What an emulator can't do. Each must go on failing, so that the list stays true."""
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def require(found, what):
    if not found:
        stop = pytest.fail if os.environ.get("ROUGHSQL_TEST_ALL") == "1" else pytest.skip
        stop(f"{what} is not installed")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker runs all the tests of a large server, so that it starts only once."""
    for item in items:
        if item.name in GAPS:
            item.add_marker(pytest.mark.xfail(reason=GAPS[item.name], strict=True))
        given = getattr(getattr(item, "callspec", None), "params", {})
        used = {*map(given.get, ("backend", "native", "portable")), *item.fixturenames}
        for engine in used & {"spark", "trino", "mysql", "clickhouse", *EMULATED}:
            item.add_marker(pytest.mark.xdist_group(engine))


@pytest.fixture(scope="session")
def duckdb_file(tmp_path_factory):
    return backends.DuckDBFile(tmp_path_factory.mktemp("engines") / "shop.duckdb")


@pytest.fixture(scope="session")
def postgres():
    require(servers.has_postgres(), "PostgreSQL or psycopg")
    with servers.postgres_server(fsync="off", timezone=backends.ZONE) as address:
        yield backends.Postgres(address)


@pytest.fixture(scope="session")
def spark():
    require(servers.has_spark(), "Java or pyspark[connect]")
    settings = {
        "spark.sql.session.timeZone": backends.ZONE,
        "spark.driver.extraJavaOptions": QUICK_START,
        "spark.executor.extraJavaOptions": QUICK_START,
    }
    with servers.spark_server(**settings) as (session, address):
        yield backends.Spark(session, address)


@pytest.fixture(scope="session")
def sqlite(tmp_path_factory):
    return backends.SQLite(tmp_path_factory.mktemp("engines") / "shop.sqlite")


@pytest.fixture(scope="session")
def mysql():
    require(servers.has_mysql(), "MySQL or PyMySQL")
    password = secrets.token_hex(8)
    with servers.mysql_server(password, backends.ZONE) as port:
        yield backends.MySQL(port, password)


@pytest.fixture(scope="session")
def clickhouse():
    require(servers.has_clickhouse(), "chdb or clickhouse-connect")
    password = secrets.token_hex(8)
    with servers.clickhouse_server(password, "Asia/Kolkata") as port:
        yield backends.ClickHouse(port, password)


@pytest.fixture(scope="session")
def trino():
    require(servers.has_trino(), "Trino or its client")
    with servers.trino_server(backends.ZONE, ["-Xmx2g", "-XX:TieredStopAtLevel=1"]) as port:
        yield backends.Trino(port)


@pytest.fixture(scope="session")
def bigquery():
    require(servers.has_bigquery(), "zetasql or sqlalchemy-bigquery")
    return emulated.BigQuery()


@pytest.fixture(scope="session")
def snowflake():
    require(servers.has_snowflake(), "fakesnow or snowflake-sqlalchemy")
    with servers.snowflake_server() as port:
        backend = emulated.Snowflake(port)
        yield backend
        backend.address.dispose()


@pytest.fixture(scope="session", params=[*PORTABLE, *EMULATED])
def portable(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session", params=NATIVE)
def native(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session", params=[*NATIVE, *PORTABLE, *EMULATED])
def backend(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def in_place(monkeypatch):
    """Treat a small table as a large one: an engine with scratch runs every statement itself."""
    monkeypatch.setattr("roughsql.sql.engines.warehouse.Warehouse.most_held_rows", -1)
    monkeypatch.setattr("roughsql.sql.engines.portable.engine.Portable.most_held_rows", 100_000)
    monkeypatch.setattr("roughsql.table.scans.FEW_ROWS", 0)
