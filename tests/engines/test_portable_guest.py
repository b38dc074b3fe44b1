"""What a run may do to an engine that it reaches through DB-API, and what it must withstand."""

import random
import signal
import sqlite3
from contextlib import closing
from dataclasses import replace

import pyarrow as pa
import pytest
from engines.backends import PLAN, After, new_name, orders, started, wait_for
from engines.servers import HOST, relay

import roughsql
from roughsql.progress import Progress
from roughsql.sql.engines.mysql import dialect as mysql_dialect
from roughsql.sql.engines.registry import dialect_named

ORDERS = orders(200)
FEW = {"columns": [PLAN, "gift"]}
SERVERS = ["mysql", "clickhouse", "trino"]


@pytest.fixture(scope="module")
def table(portable):
    return portable.load(ORDERS)


@pytest.fixture
def unchanged(portable, table):
    before = portable.catalog()
    yield
    assert portable.catalog() == before


class Log(Progress):
    def __init__(self):
        self.statements = []

    def statement(self, sql, seconds):
        self.statements.append(sql)


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.usefixtures("unchanged")
def test_a_callers_connection_gets_only_selects_of_the_columns_in_use(portable, table):
    log = Log()
    with closing(portable.connect()) as connection:
        found = roughsql.reduce(connection, table=table, progress=log, **FEW)
        connection.cursor().execute("SELECT 1")
    assert found.columns == roughsql.reduce(ORDERS, **FEW).columns
    sent = [sql for sql in log.statements if table in sql.lower()]
    assert sent and {sql.split()[0] for sql in sent} <= {"SELECT", "WITH"}
    assert not any(name in sql for sql in sent for name in ("price", "placed"))


def test_a_sqlalchemy_engine_gets_its_connection_back(mysql):
    import sqlalchemy

    pool = sqlalchemy.create_engine(mysql.reader.replace("mysql", "mysql+pymysql", 1))
    found = roughsql.reduce(pool, table=mysql.load(ORDERS), **FEW)
    assert found.columns == roughsql.reduce(ORDERS, **FEW).columns
    assert pool.pool.checkedout() == 0
    pool.dispose()


@pytest.mark.usefixtures("unchanged")
@pytest.mark.parametrize("portable", SERVERS, indirect=True)
def test_a_reader_who_may_not_write_is_told_so(portable, table):
    with pytest.raises(roughsql.InputError, match=r"refused.*another account"):
        roughsql.fit(ORDERS, into=portable.reader, name=new_name(), **FEW)


def test_an_interrupted_replacement_keeps_the_old_model(portable):
    name, new = new_name("model"), roughsql.fit(ORDERS, **FEW)
    roughsql.fit(ORDERS, columns="gift", full=True).save(portable.address, name)
    before = portable.catalog()
    with pytest.raises(KeyboardInterrupt):
        new.save(portable.address, name, replace=True, progress=After("CREATE", interrupt))
    assert portable.catalog() == before
    assert roughsql.load(portable.reader, name).columns == ["gift"]


def test_an_interrupted_first_save_leaves_nothing(portable):
    model, name, before = roughsql.fit(ORDERS, **FEW), new_name("model"), portable.catalog()
    midway = After(dialect_named(portable.dialect).folded("conditions_sql"), interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.save(portable.address, name, progress=midway)
    assert portable.catalog() == before


@pytest.mark.parametrize("portable", [*SERVERS, "bigquery"], indirect=True)
def test_a_table_that_another_run_made_meanwhile_is_kept(portable):
    model, name, before = roughsql.fit(ORDERS, **FEW), new_name("model"), portable.catalog()
    theirs = After("CREATE", lambda: portable.load(pa.table({"n": [7]}), f"{name}_rules"))
    with pytest.raises(roughsql.InputError, match=f"Another run made the table {name}_rules"):
        model.save(portable.address, name, progress=theirs)
    assert [table for _, table in set(portable.catalog()) - set(before)] == [f"{name}_rules"]
    assert portable.run(f"SELECT n FROM {name}_rules") == [(7,)]


@pytest.mark.parametrize("portable", ["trino", "bigquery", "snowflake"], indirect=True)
def test_a_new_model_takes_one_statement_a_table(portable):
    model, name, log = roughsql.fit(ORDERS, **FEW), new_name("model"), Log()
    before = len(portable.catalog())
    model.save(portable.address, name, progress=log)
    sent = [
        sql.split()[0] for sql in log.statements if sql.startswith(("CREATE", "INSERT", "ALTER"))
    ]
    assert sent == ["CREATE"] * (len(portable.catalog()) - before) + ["ALTER"]
    assert roughsql.load(portable.reader, name).model.rules == model.model.rules


def test_a_table_of_many_statements_appears_whole(portable, monkeypatch):
    monkeypatch.setattr("roughsql.sql.engines.portable.catalog.BYTES_AN_INSERT", 5000)
    model, name, scored = roughsql.fit(ORDERS, **FEW), new_name("model"), new_name()
    model.save(portable.address, name)
    before = portable.catalog()
    options = {"name": name, "output_table": scored}
    with pytest.raises(KeyboardInterrupt):
        roughsql.predict(portable.address, ORDERS, progress=After("INSERT", interrupt), **options)
    assert portable.catalog() == before
    roughsql.predict(portable.address, ORDERS, **options)
    assert portable.run(f"SELECT COUNT(*) FROM {scored}") == [(len(ORDERS),)]


def test_a_catalog_that_cannot_be_listed_is_not_called_a_missing_table(trino):
    with pytest.raises(
        roughsql.InputError, match=r"Can't list the tables of none\.shop\. .*'none'"
    ):
        roughsql.reduce(trino.reader, table="none.shop.orders")
    with pytest.raises(roughsql.InputError, match=r"no table 'none\.orders'"):
        roughsql.reduce(trino.reader, table="none.orders")


def test_past_the_bound_an_exact_method_is_refused_and_the_default_works(
    portable, table, monkeypatch
):
    monkeypatch.setattr("roughsql.sql.engines.warehouse.Warehouse.most_held_rows", 100)
    columns = ["price", "placed"]
    with pytest.raises(roughsql.InputError, match=r"more than 100 rows.*Use the default method"):
        roughsql.reduce(portable.reader, table=table, columns=columns, method="rslrs", bins="none")
    assert roughsql.reduce(portable.reader, table=table, columns=columns, sample=70).rows == (
        len(ORDERS) - ORDERS["outcome"].null_count
    )


def test_many_columns_of_text_fit_the_shortest_statements(clickhouse):
    rng = random.Random(0)
    cells = {f"word{n}": rng.choices(["yes", "no"], k=60) for n in range(50)}
    cells |= {f"digits{n}": rng.choices(["1.5", "2.5"], k=60) for n in range(50)}
    table = clickhouse.load(pa.table(cells | {"d": cells["word7"]}))
    assert roughsql.reduce(clickhouse.reader, table=table, method="gain").columns == ["word7"]


def test_a_statement_past_the_limit_gets_the_way_out(clickhouse):
    query = f"SELECT 1 AS a, 2 AS b, '{'x' * 261_900}' AS c"
    with pytest.raises(roughsql.InputError, match=r"takes 262,144\. Use fewer columns"):
        roughsql.reduce(clickhouse.reader, query=query)


def test_sample_all_lets_no_row_leave(mysql):
    with pytest.raises(roughsql.InputError, match="--sample all keeps every row in the warehouse"):
        roughsql.reduce(mysql.reader, table=mysql.load(ORDERS), sample="all", **FEW)


def test_a_random_query_is_refused(mysql):
    query = f"SELECT * FROM {mysql.load(ORDERS)} WHERE RAND() < 0.5"
    with pytest.raises(roughsql.InputError, match="rows change between scans"):
        roughsql.reduce(mysql.reader, query=query)


@pytest.mark.parametrize(
    ("mode", "subject"), [("NO_BACKSLASH_ESCAPES", "text"), ("REAL_AS_FLOAT,ANSI_QUOTES", None)]
)
def test_a_session_that_would_give_wrong_answers_is_stopped(mysql, mode, subject):
    table = mysql.load(ORDERS)
    with mysql.connect() as connection:
        connection.cursor().execute(f"SET sql_mode = '{mode}'")
        if subject is None:
            assert roughsql.reduce(connection, table=table, **FEW).columns
            return
        with pytest.raises(roughsql.EngineError, match=f"treats {subject} otherwise"):
            roughsql.reduce(connection, table=table, **FEW)


@pytest.mark.parametrize(
    ("mistake", "subject"),
    [
        ({"exact": "{0}", "text": "CAST({0} AS CHAR)"}, "text"),
        ({"matches": "({0} LIKE {1})"}, "patterns"),
        ({"replace": "REGEXP_REPLACE({0}, {1}, {2}, 1, 1)"}, "patterns"),
        ({"whole_division": "FLOOR({0} / CAST({1} AS DOUBLE))"}, "whole numbers"),
        ({"microseconds": {mysql_dialect.T.TIMESTAMP: "UNIX_TIMESTAMP({0}) * 1e6"}}, "dates"),
    ],
)
def test_a_mistaken_dialect_is_stopped(mysql, monkeypatch, mistake, subject):
    rules = mysql_dialect.RULES | replace(mysql_dialect.PHRASES, **mistake).rules
    monkeypatch.setattr(mysql_dialect, "MYSQL", replace(mysql_dialect.MYSQL, rules=rules))
    with pytest.raises(roughsql.EngineError, match=f"treats {subject} otherwise.* gives "):
        roughsql.reduce(mysql.reader, query="SELECT 1 AS a, 2 AS b")


@pytest.mark.parametrize("portable", ["mysql", "clickhouse"], indirect=True)
def test_a_wrong_password_and_a_lost_connection_are_explained(portable, table):
    with pytest.raises(roughsql.InputError, match="Can't connect") as refusal:
        roughsql.reduce(portable.reader.replace("@", "x@"), table=table)
    assert portable.password not in str(refusal.value)
    with relay(portable.port) as (port, cut):
        address = portable.reader.replace(f"{HOST}:{portable.port}", f"{HOST}:{port}")
        with pytest.raises(roughsql.EngineError, match="was lost") as loss:
            roughsql.reduce(address, table=table, progress=After("SELECT", cut))
    assert portable.password not in str(loss.value)


def test_ctrl_c_stops_the_statement_on_the_server(mysql):
    def sleepers():
        return mysql.run("SELECT id FROM information_schema.processlist WHERE state = 'User sleep'")

    query = f"SELECT gift, items FROM {mysql.load(ORDERS)} WHERE SLEEP(600 + items) = 0"
    with started("reduce", mysql.reader, "--query", query) as run:
        wait_for(sleepers)
        run.send_signal(signal.SIGINT)
        assert run.communicate(timeout=60)[1].splitlines()[-1] == "Interrupted."
    wait_for(lambda: not sleepers())


def test_a_sqlite_column_is_typed_by_its_cells(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "loose.db")) as connection, connection:
        connection.execute("CREATE TABLE t (size, day DATE, outcome)")
        rows = [(n + 0.5 * (n % 2), f"2024-01-{n % 28 + 1:02}", n > 60) for n in range(100)]
        connection.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    found = roughsql.reduce(path, table="t", dry_run=True)
    assert [column.kind for column in found.columns] == ["number", "date", "number"]
