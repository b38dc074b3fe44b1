"""Each fixture starts its own server. Without one, its tests are skipped, or in CI fail."""

import os

import pytest
from engines import backends, servers

QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def require(found, what):
    if not found:
        stop = pytest.fail if os.environ.get("ROUGHSQL_TEST_ALL") == "1" else pytest.skip
        stop(f"{what} is not installed")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker runs all the Spark tests, so that one cluster serves them."""
    for item in items:
        engine = getattr(getattr(item, "callspec", None), "params", {}).get("backend")
        if engine == "spark" or "spark" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("spark"))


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


@pytest.fixture(scope="session", params=["duckdb_file", "postgres", "spark"])
def backend(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def in_place(monkeypatch):
    """Treat a small table as a large one: every statement runs in the warehouse."""
    monkeypatch.setattr("roughsql.engines.warehouse.Warehouse.most_held_rows", -1)
    monkeypatch.setattr("roughsql.table.scans.FEW_ROWS", 0)
