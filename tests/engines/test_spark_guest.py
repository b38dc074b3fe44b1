"""What a run may do to a Spark cluster, and what it must withstand."""

import gc
import random
import signal
from pathlib import Path
from urllib.parse import urlparse

import pyarrow as pa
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
    writer = After("-- kept", lambda: overwrite.saveAsTable(table))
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
        return session.conf.getAll, session.getTags(), tables

    def blocks():
        """Their numbers alone, since a Python handle would keep them alive."""
        gc.collect()
        spark.session.sparkContext._jvm.System.gc()
        numbers = spark.session.sparkContext._jsc.sc().getPersistentRDDs().keys().mkString(",")
        return set(numbers.split(","))

    held = blocks()
    before, wanted = observed(), result(roughsql.reduce(ORDERS, **FEW))
    assert result(roughsql.reduce(session.table(table), **FEW)) == wanted
    with pytest.raises(KeyboardInterrupt):
        roughsql.reduce(session, table=table, progress=After("COUNT", interrupt))
    with pytest.raises(roughsql.InputError, match="only one label"):
        roughsql.reduce(session, query=f"SELECT * FROM {table} WHERE outcome = 'lost'")
    assert observed() == before
    if kind == "connect":
        wait_for(lambda: blocks() <= {*held, ""})
        session.stop()
    assert blocks() <= {*held, ""}


@pytest.mark.usefixtures("in_place")
def test_no_window_spans_the_table(spark, table):
    class Windows(Progress):
        def statement(self, sql, seconds):
            assert "OVER ()" not in sql
            assert "OVER (ORDER" not in sql

    found = roughsql.reduce(
        spark.address, table=table, method="gain", sample="all", progress=Windows(), **FEW
    )
    assert result(found) == result(roughsql.reduce(ORDERS, method="gain", sample="all", **FEW))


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
    name, old = new_name("model"), roughsql.fit(ORDERS, columns="gift", full=True)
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


class Log(Progress):
    def __init__(self):
        self.statements = []

    def statement(self, sql, seconds):
        self.statements.append(sql)


def test_only_the_columns_in_use_are_copied(spark, table):
    log = Log()
    model = roughsql.fit(spark.address, table=table, progress=log, **FEW)
    [copy] = [sql for sql in log.statements if sql.startswith("-- kept") and "`gift`" in sql][:1]
    assert "`outcome`" in copy
    assert not any(name in copy for name in ("*", "price", "placed"))
    log = Log()
    model.predict(spark.address, table=table, progress=log)
    assert not any(sql.startswith("-- kept") for sql in log.statements)


def test_a_run_beside_another_active_session(spark, table):
    from pyspark.sql.connect.session import SparkSession

    other = SparkSession.builder.remote(spark.address).create()
    found = roughsql.reduce(spark.address, table=table, **FEW)
    assert result(found) == result(roughsql.reduce(ORDERS, **FEW))
    assert SparkSession.getActiveSession() is other
    other.stop()


@pytest.fixture
def serverless(monkeypatch):
    """Spark Connect, refusing what the documents of Databricks' serverless compute rule out."""
    from pyspark.errors import AnalysisException
    from pyspark.sql.connect.conf import RuntimeConf
    from pyspark.sql.connect.dataframe import DataFrame

    from roughsql.sql.engines.spark.session import SETTINGS

    def refuse(*arguments):
        raise AnalysisException("[NOT_SUPPORTED_WITH_SERVERLESS] It is not supported.")

    get = RuntimeConf.get
    monkeypatch.setattr(
        RuntimeConf,
        "get",
        lambda conf, key, *rest: (refuse if key in SETTINGS else get)(conf, key, *rest),
    )
    monkeypatch.setattr(RuntimeConf, "set", refuse)
    for name in ("localCheckpoint", "checkpoint", "persist", "cache"):
        monkeypatch.setattr(DataFrame, name, refuse)


@pytest.mark.usefixtures("serverless")
def test_without_settings_or_checkpoints(spark, table, monkeypatch):
    name, wanted = new_name("model"), roughsql.fit(ORDERS, **FEW).predict(ORDERS)
    roughsql.fit(spark.address, table=table, into=spark.address, name=name, **FEW)
    scored = roughsql.predict(spark.address, spark.address, name=name, table=table)
    assert scored.sort_by("order_id")["prediction"].to_pylist() == wanted["prediction"].to_pylist()

    rng = random.Random(0)
    wide = pa.table({f"c{place}": rng.choices(range(2), k=300) for place in range(40)})
    found = roughsql.reduce(spark.address, table=spark.load(wide), sample=100)
    assert found.columns == roughsql.reduce(wide, sample=100).columns

    monkeypatch.setattr("roughsql.sql.engines.warehouse.Warehouse.most_held_rows", 5)
    with pytest.raises(roughsql.InputError, match=r"more than 5 rows.*default method"):
        roughsql.reducts(spark.address, table=table, **FEW)
