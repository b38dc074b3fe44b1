"""What a run may do to a PostgreSQL server, and what it must withstand."""

import signal
import subprocess
import sys
import threading

import pytest
from engines.backends import After, new_name, orders, started, wait_for

import roughsql
from roughsql.io.sources.open import open_source
from roughsql.options import Reading
from roughsql.sql import syntax as q
from roughsql.sql.workspace import Workspace

ORDERS = orders(200)
SETTINGS = "SELECT name, setting FROM pg_settings"
OURS = "FROM pg_stat_activity WHERE application_name = 'roughsql'"


@pytest.fixture(scope="module")
def expected():
    return roughsql.reduce(ORDERS)


@pytest.fixture
def table(postgres):
    return postgres.load(ORDERS)


@pytest.fixture
def unchanged(postgres, table):
    """The catalog ends as it began, and no session is left."""
    before = postgres.catalog()
    yield
    wait_for(lambda: not postgres.run(f"SELECT pid {OURS}"))
    assert postgres.catalog() == before


def result(found):
    return found.rows, found.steps, found.holdout


def emptying(postgres, table):
    return After("", lambda: postgres.run(f'DELETE FROM {table} WHERE "gift"'))


@pytest.mark.usefixtures("unchanged")
@pytest.mark.parametrize("role", ["address", "reader"])
def test_a_run_sees_one_snapshot(postgres, table, expected, role):
    writer = emptying(postgres, table)
    found = roughsql.reduce(getattr(postgres, role), table=table, progress=writer)
    assert writer.done
    assert result(found) == result(expected)


def test_a_run_in_an_open_transaction_sees_its_rows_and_one_snapshot(postgres, table):
    with postgres.connect() as connection:
        connection.execute(f"INSERT INTO {table} (order_id, outcome) VALUES (-1, 'new')")
        wanted = roughsql.reduce(connection, table=table)
        found = roughsql.reduce(connection, table=table, progress=emptying(postgres, table))
    assert (found.labels, result(found)) == (4, result(wanted))


def test_an_open_transaction_with_no_snapshot_and_no_scratch_is_refused(postgres, table):
    with postgres.connect(postgres.reader) as connection:
        connection.execute("SELECT 1")
        with pytest.raises(roughsql.InputError, match=r"commit\(\) or rollback\(\)"):
            roughsql.reduce(connection, table=table)


@pytest.mark.parametrize("role", ["address", "reader"])
def test_a_random_query_has_the_same_rows_in_every_scan(postgres, role):
    query = "SELECT n FROM generate_series(1, 5000) AS n ORDER BY random() LIMIT 50;"
    with Workspace() as workspace:
        source = open_source(getattr(postgres, role), Reading(query=query), workspace)
        rows = q.select([q.col("n")], source.relation)
        first, twice = source.engine.fetch(rows), source.engine.fetch(q.union_all([rows, rows]))
    assert len(set(first)) == 50
    assert sorted(twice) == sorted(first * 2)


def test_a_query_that_cannot_be_repeated_is_refused_to_a_reader(postgres, table):
    with pytest.raises(roughsql.InputError, match="TABLESAMPLE without REPEATABLE"):
        roughsql.reduce(postgres.reader, query=f"SELECT * FROM {table} TABLESAMPLE BERNOULLI (50)")


def test_a_query_changes_nothing(postgres, table):
    writes = new_name("writes")
    postgres.run(
        f"CREATE FUNCTION {writes}() RETURNS int AS 'DELETE FROM {table}; SELECT 1' LANGUAGE sql"
    )
    roughsql.reduce(postgres.address, query=f"SELECT {writes}(), * FROM {table}")
    with pytest.raises(roughsql.InputError):
        roughsql.reduce(postgres.address, query=f"WITH x AS (DELETE FROM {table}) SELECT 1, 2")
    assert postgres.run(f"SELECT COUNT(*) FROM {table}") == [(len(ORDERS),)]


@pytest.mark.usefixtures("unchanged", "in_place")
def test_two_runs_do_not_collide(postgres, table, expected):
    inner = []
    with postgres.connect() as connection:

        def again():
            inner.append(roughsql.reduce(connection, table=table))
            inner.append(roughsql.reduce(postgres.address, table=table))

        outer = roughsql.reduce(connection, table=table, progress=After("TEMPORARY", again))
    assert [result(found) for found in (outer, *inner)] == [result(expected)] * 3


@pytest.mark.parametrize("state", ["autocommit", "idle", "in a transaction"])
@pytest.mark.parametrize("ending", [None, KeyboardInterrupt, "stored"])
def test_a_callers_connection_is_left_as_it_was(postgres, table, state, ending):
    from psycopg.rows import dict_row

    def interrupt():
        raise KeyboardInterrupt

    def observed():
        status = connection.info.transaction_status, connection.autocommit
        with connection.transaction():
            scratch = "SELECT relname FROM pg_class WHERE relnamespace = pg_my_temp_schema()"
            return status, *(connection.execute(sql).fetchall() for sql in (SETTINGS, scratch))

    options = {"autocommit": state == "autocommit", "row_factory": dict_row}
    with postgres.connect(**options, options="-c DateStyle=German") as connection:
        if state == "in a transaction":
            connection.execute("CREATE TEMPORARY TABLE mine AS SELECT 1")
        before, name = observed(), new_name("model")
        if ending == "stored":
            roughsql.fit(connection, table=table, into=connection, name=name, key="order_id")
            is_public = postgres.run(f"SELECT to_regclass('{name}_model') IS NOT NULL")
            assert is_public == [(state != "in a transaction",)]
        elif ending:
            with pytest.raises(ending):
                roughsql.reduce(connection, table=table, progress=After("TEMPORARY", interrupt))
        else:
            roughsql.reduce(connection, table=table)
        assert observed() == before


@pytest.mark.usefixtures("unchanged")
def test_an_error_leaves_no_scratch(postgres, table):
    with pytest.raises(roughsql.InputError, match="only one label"):
        roughsql.reduce(postgres.address, query=f"SELECT * FROM {table} WHERE outcome = 'lost'")


@pytest.mark.usefixtures("unchanged")
@pytest.mark.parametrize("moment", ["COUNT", "TEMPORARY", "CREATE TABLE", '_model" FROM STDIN'])
def test_a_killed_connection_is_explained_and_leaves_no_model(postgres, table, moment):
    killer = After(moment, lambda: postgres.run(f"SELECT pg_terminate_backend(pid, 5000) {OURS}"))
    address = postgres.address
    with pytest.raises(roughsql.EngineError, match="connection to PostgreSQL was lost"):
        roughsql.fit(address, table=table, into=address, name=new_name(), progress=killer)


@pytest.mark.usefixtures("unchanged")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_the_running_statement(postgres, number):
    query = "SELECT n, pg_sleep(600)::text FROM generate_series(1, 2) AS n"
    with started("reduce", postgres.address, "--query", query) as run:
        wait_for(lambda: postgres.run(f"SELECT pid {OURS} AND wait_event = 'PgSleep'"))
        run.send_signal(number)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130


def test_a_run_can_go_on_after_ctrl_c(postgres, table):
    """An exact search does, to report the best that it has."""
    slow = q.select([q.call("pg_sleep", 600)], q.table(table))

    def press():
        wait_for(lambda: postgres.run(f"SELECT pid {OURS} AND wait_event = 'PgSleep'"))
        signal.raise_signal(signal.SIGUSR1)

    handler = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    with Workspace() as workspace:
        workspace.callback(signal.signal, signal.SIGUSR1, handler)
        source = open_source(postgres.address, Reading(table=table), workspace)
        scratch = source.engine.materialize(q.select([q.star()], source.relation))
        for fetch in (source.engine.fetch, source.engine.fetch_arrow):
            threading.Thread(target=press).start()
            with pytest.raises(KeyboardInterrupt):
                fetch(slow)
            assert source.engine.fetch(q.select([q.count()], scratch)) == [(len(ORDERS),)]


@pytest.mark.usefixtures("unchanged")
def test_refused_permissions_are_explained(postgres, table):
    with pytest.raises(roughsql.InputError, match="read-only transaction"):
        roughsql.fit(postgres.reader, table=table, into=postgres.reader, name=new_name())
    postgres.run(f"REVOKE SELECT ON {table} FROM reader")
    with pytest.raises(roughsql.InputError, match=f"permission denied for table {table}"):
        roughsql.reduce(postgres.reader, table=table)


def test_libpq_finds_the_login(postgres, table, expected, monkeypatch, tmp_path):
    host, port = postgres.address.rpartition("@")[2].partition("/")[0].split(":")
    passwords = tmp_path / "pgpass"
    passwords.write_text(f"{host}:{port}:*:reader:{postgres.password}\n")
    passwords.chmod(0o600)
    monkeypatch.delenv("PGPASSWORD", raising=False)
    monkeypatch.setenv("PGPASSFILE", str(passwords))
    monkeypatch.setenv("PGUSER", "reader")
    found = roughsql.reduce(f"postgres://{host}:{port}/postgres", table=table)
    assert result(found) == result(expected)


def test_the_password_is_in_no_output_or_model(postgres, table, tmp_path):
    store, proof = tmp_path / "models.duckdb", tmp_path / "proof.sql"
    shown = ""
    for arguments in (
        ["fit", postgres.reader, "--table", table, "--into", store, "--show-sql", "--json"],
        ["reduce", postgres.reader, "--table", table, "--proof", proof],
        ["reduce", postgres.reader],
        ["rules", postgres.reader, "--name", "absent"],
    ):
        done = subprocess.run([sys.executable, "-m", "roughsql", *arguments], capture_output=True)
        shown += (done.stdout + done.stderr).decode()
    assert "with --table or --query" in shown
    assert postgres.password not in shown + proof.read_text()
    assert postgres.password not in roughsql.export(store, format="html")
    assert postgres.password.encode() not in store.read_bytes()


def test_rows_too_wide_for_a_temporary_table(postgres):
    cells = ", ".join(f"(n >> {column % 4} & 1)::smallint AS c{column}" for column in range(1100))
    name = new_name()
    postgres.run(f"CREATE TABLE {name} AS SELECT {cells}, n % 4 AS d FROM generate_series(0, 15) n")
    assert len(roughsql.reduce(postgres.address, table=name).columns) == 2
