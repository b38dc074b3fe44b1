"""The three engines behind one face, driven by their own clients and not by roughsql."""

import datetime as dt
import random
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from decimal import Decimal

import duckdb
import pyarrow as pa

from roughsql.progress import Progress

ZONE = "America/New_York"
"""The servers' time zone. It has hours that don't exist, and results must not depend on it."""


def new_name(stem="t"):
    return f"{stem}_{secrets.token_hex(4)}"


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def started(*arguments):
    """The command, running. It hears Ctrl-C even where the tests run in the background."""
    script = (
        "import signal, roughsql.cli;"
        "signal.signal(signal.SIGINT, signal.default_int_handler); roughsql.cli.main()"
    )
    command = [sys.executable, "-c", script, *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        try:
            yield run
        finally:
            run.kill()


class DuckDBFile:
    dialect = "duckdb"

    def __init__(self, path):
        self.address = self.reader = str(path)
        self.run("SELECT 1")

    def run(self, sql):
        with duckdb.connect(self.address) as connection:
            return connection.execute(sql).fetchall()

    def load(self, table, name=None):
        name = name or new_name()
        with duckdb.connect(self.address) as connection:
            connection.from_arrow(table).create(name)
        return name

    def catalog(self):
        return sorted(self.run("SELECT schema_name, table_name FROM duckdb_tables()"))


class Postgres:
    dialect = "postgres"

    def __init__(self, address):
        self.address = address
        self.password = secrets.token_hex(8)
        self.reader = f"postgresql://reader:{self.password}@{address.rpartition('@')[2]}"
        """A role that may only SELECT, in read-only transactions."""
        self.run(
            f"CREATE ROLE reader LOGIN PASSWORD '{self.password}';"
            "ALTER ROLE reader SET default_transaction_read_only = on;"
            "REVOKE TEMPORARY ON DATABASE postgres FROM PUBLIC;"
            "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader;"
        )

    def connect(self, address=None, **options):
        import psycopg

        return psycopg.connect(address or self.address, **options)

    def run(self, sql):
        with self.connect() as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def load(self, table, name=None):
        name = name or new_name()
        types = [
            str(type_)
            .replace("DOUBLE", "FLOAT8")
            .replace("FLOAT", "REAL")
            .replace("REAL8", "FLOAT8")
            for type_ in duckdb.connect().from_arrow(table).types
        ]
        names = ['"' + column.replace('"', '""') + '"' for column in table.column_names]
        columns = ", ".join(map(" ".join, zip(names, types, strict=True)))
        with self.connect() as connection:
            connection.execute(f"CREATE TABLE {name} ({columns})")
            with connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
                for row in zip(*table.to_pydict().values(), strict=True):
                    copy.write_row(row)
        return name

    def catalog(self):
        return sorted(self.run("SELECT relnamespace::regnamespace::text, relname FROM pg_class"))


class Spark:
    dialect = "spark"

    def __init__(self, session, address):
        self.session, self.address, self.reader = session, address, address

    def run(self, sql):
        return [tuple(row) for row in self.session.sql(sql).collect()]

    def frame(self, table):
        from pyspark.sql.pandas.types import from_arrow_schema

        schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
        return self.session.createDataFrame(table, schema).repartition(2)

    def load(self, table, name=None):
        name = name or new_name()
        self.frame(table).write.saveAsTable(name)
        return name

    def catalog(self):
        return sorted(self.run("SHOW TABLES"))


class After(Progress):
    """Calls `action` once, after the first statement that contains `text`."""

    def __init__(self, text, action):
        self.text, self.action, self.done = text, action, False

    def statement(self, sql, seconds):
        if self.text in sql and not self.done:
            self.done = True
            self.action()


HOSTILE = ["it's", 'a "b"', "back\\slash\\", "100%s %", "${env:HOME}", "{x}", ":p ?", "NULL", ""]
HOSTILE += ["line\nbreak", "É", "é", "Z", "😀", "\uffee", " pad "]
PLAN = 'plan "${system:user.name}" 100%'


def orders(rows=400, seed=0):
    """A noisy table with a column of each everyday type, missing values and awkward text."""
    rng, start = random.Random(seed), dt.datetime(2021, 3, 14, 1, 30)

    def some(value):
        return None if rng.random() < 0.04 else value

    def row(number):
        plan, gift = some(rng.choice(HOSTILE[:5])), some(rng.random() < 0.5)
        price, minutes = some(Decimal(rng.randrange(100, 9000)) / 100), rng.randrange(120)
        late = (plan in HOSTILE[1:3]) != bool(gift) or (price or 0) > 75
        return {
            "order_id": number,
            PLAN: plan,
            "Gift": gift,
            "price": price,
            "items": some(rng.randrange(3)),
            "placed": some(start + dt.timedelta(minutes=minutes, milliseconds=250)),
            "due": some(dt.date(2021, 3, 1) + dt.timedelta(days=rng.randrange(3))),
            "outcome": some("lost" if minutes > 100 or rng.random() < 0.03 else f"late={late}"),
        }

    table = pa.Table.from_pylist([row(number) for number in range(rows)])
    return table.set_column(3, "price", table["price"].cast(pa.decimal128(8, 2)))
