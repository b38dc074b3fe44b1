"""What a run may do to a Spark cluster, and what it must withstand."""

import signal
from pathlib import Path
from urllib.parse import urlparse

import pytest
from engines.backends import PLAN, After, new_name, orders, started, wait_for
from engines.servers import HOST, relay

import roughsql
from roughsql.progress import Progress

ORDERS = orders(200)
FEW = {"columns": [PLAN, "gift"]}


@pytest.fixture(scope="module")
def table(spark):
    return spark.load(ORDERS)


@pytest.fixture
def unchanged(spark, table):
    before = spark.catalog()
    yield
    assert spark.catalog() == before


def result(found):
    return found.rows, found.steps, found.holdout


def interrupt():
    raise KeyboardInterrupt


def test_a_run_sees_one_snapshot(spark):
    table = spark.load(ORDERS)
    overwrite = spark.frame(orders(50, seed=1)).write.mode("overwrite")
    writer = After("COUNT", lambda: overwrite.saveAsTable(table))
    found = roughsql.reduce(spark.address, table=table, progress=writer, **FEW)
    assert writer.done
    assert result(found) == result(roughsql.reduce(ORDERS, **FEW))


@pytest.mark.usefixtures("unchanged")
@pytest.mark.parametrize("kind", ["classic", "connect"])
def test_a_callers_session_is_left_as_it_was(spark, table, kind):
    from pyspark.sql import SparkSession

    session = spark.session
    if kind == "connect":
        session = SparkSession.builder.remote(spark.address).create()

    def observed():
        tables = session.sql("SHOW TABLES").collect()
        blocks = spark.session.sparkContext._jsc.getPersistentRDDs() if kind == "classic" else {}
        return session.conf.getAll, session.getTags(), tables, set(blocks.keys())

    before, wanted = observed(), result(roughsql.reduce(ORDERS, **FEW))
    assert result(roughsql.reduce(session.table(table), **FEW)) == wanted
    with pytest.raises(KeyboardInterrupt):
        roughsql.reduce(session, table=table, progress=After("COUNT", interrupt))
    with pytest.raises(roughsql.InputError, match="only one label"):
        roughsql.reduce(session, query=f"SELECT * FROM {table} WHERE outcome = 'lost'")
    *after, blocks = observed()
    assert tuple(after) == before[:-1]
    assert blocks <= before[-1]
    if kind == "connect":
        session.stop()


@pytest.mark.usefixtures("in_place")
def test_no_window_spans_the_table(spark, table):
    class Windows(Progress):
        def statement(self, sql, seconds):
            assert "OVER ()" not in sql
            assert "OVER (ORDER" not in sql

    found = roughsql.reduce(spark.address, table=table, sample="all", progress=Windows(), **FEW)
    assert result(found) == result(roughsql.reduce(ORDERS, sample="all", **FEW))


@pytest.mark.usefixtures("unchanged")
def test_ctrl_c_cancels_the_running_job(spark):
    jobs = spark.session.sparkContext.statusTracker().getActiveJobsIds
    query = "SELECT id, id % 2 FROM range(1000000000000000) WHERE xxhash64(id) = 1"
    wait_for(lambda: not jobs())
    with started("reduce", spark.address, "--query", query) as run:
        wait_for(jobs)
        run.send_signal(signal.SIGINT)
        assert run.communicate(timeout=60)[1].splitlines()[-1] == "Interrupted."
    assert run.returncode == 130
    wait_for(lambda: not jobs())


@pytest.mark.usefixtures("unchanged")
def test_a_lost_connection_is_explained(spark, table):
    with relay(int(spark.address.rpartition(":")[2])) as (port, cut):
        address = f"sc://{HOST}:{port}"
        with pytest.raises(roughsql.EngineError, match="connection to Spark was lost"):
            roughsql.fit(address, table=table, into=address, progress=After("COUNT", cut))
        with pytest.raises(roughsql.InputError, match="Can't connect to Spark"):
            roughsql.reduce(address, table=table)


def test_an_interrupted_or_failed_replacement_keeps_the_old_model(spark):
    name, old = new_name("model"), roughsql.fit(ORDERS, columns="gift")
    old.save(spark.address, name)
    before, new = spark.catalog(), roughsql.fit(ORDERS, key="order_id", **FEW)
    with pytest.raises(KeyboardInterrupt):
        new.save(spark.address, name, replace=True, progress=After("CREATE TABLE", interrupt))
    # A stray folder fails the switch half way, when the old tables have already been moved aside.
    warehouse = Path(urlparse(spark.session.conf.get("spark.sql.warehouse.dir")).path)
    (warehouse / f"{name}_extents" / "stray").mkdir(parents=True)
    with pytest.raises(roughsql.RoughSQLError, match="already exists"):
        new.save(spark.address, name, replace=True)
    assert spark.catalog() == before
    assert roughsql.load(spark.address, name).columns == ["gift"]
