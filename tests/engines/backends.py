"""The engines behind one face, driven by their own clients and not by roughsql."""

import datetime as dt
import json
import math
import random
import secrets
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from decimal import Decimal
from typing import ClassVar

import duckdb
import pyarrow as pa
import pyarrow.parquet
from engines.servers import HOST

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


class Backend:
    def storable(self, table):
        """The table, with NULL for what the engine can't hold."""
        return table

    def select(self, sql):
        """Rows as dicts."""
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            rows, names = cursor.fetchall(), [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in rows]


def without(table, is_unfit):
    columns = [
        pa.array([None if x is None or is_unfit(x) else x for x in cells.to_pylist()], cells.type)
        for cells in table.columns
    ]
    return pa.table(columns, table.column_names)


class DuckDBFile(Backend):
    dialect = "duckdb"

    def __init__(self, path):
        self.address = self.reader = str(path)
        self.run("SELECT 1")

    def connect(self):
        return duckdb.connect(self.address)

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


class Postgres(Backend):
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


class Spark(Backend):
    dialect = "spark"

    def __init__(self, session, address):
        self.session, self.address, self.reader = session, address, address

    def run(self, sql):
        return [tuple(row) for row in self.session.sql(sql).collect()]

    def select(self, sql):
        return [row.asDict() for row in self.session.sql(sql).collect()]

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


class Portable(Backend):
    """An engine that roughsql reaches through DB-API."""

    def __init__(self, address):
        self.address, self.reader = address, address.replace("owner", "reader")

    def run(self, sql):
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(sql)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else []

    def load(self, table, name=None):
        name, table = name or new_name(), self.storable(table)
        types = [str(type_) for type_ in duckdb.connect().from_arrow(table).types]
        names = [self.quoted(column) for column in table.column_names]
        declared = [self.types.get(type_, type_) for type_ in types]
        self.fill(name, names, declared, list(zip(*table.to_pydict().values(), strict=True)))
        return name

    def fill(self, name, columns, types, rows):
        self.run(f"CREATE TABLE {name} ({', '.join(map('{} {}'.format, columns, types))})")
        self.insert(name, rows, types)

    def quoted(self, name):
        return '"' + name.replace('"', '""') + '"'

    def catalog(self):
        return sorted(("", name) for name, *_ in self.run("SHOW TABLES"))


class SQLite(Portable):
    dialect = "sqlite"
    types: ClassVar = {"FLOAT": "DOUBLE"}

    def __init__(self, path):
        self.address = self.reader = str(path)
        self.run("VACUUM")

    def connect(self):
        return sqlite3.connect(self.address, isolation_level=None)

    def insert(self, name, rows, types):
        def stored(cell):
            return str(cell) if isinstance(cell, dt.date | dt.time | Decimal) else cell

        with closing(self.connect()) as connection:
            connection.execute("BEGIN")
            marks = ", ".join("?" * len(types))
            stored_rows = (tuple(map(stored, row)) for row in rows)
            connection.executemany(f"INSERT INTO {name} VALUES ({marks})", stored_rows)
            connection.commit()

    def catalog(self):
        return sorted(self.run("SELECT type, name FROM sqlite_master"))


class MySQL(Portable):
    dialect = "mysql"
    types: ClassVar = {
        "VARCHAR": "VARCHAR(200)",
        "TIME": "TIME(6)",
        "TIMESTAMP": "DATETIME(6)",
        "TIMESTAMP WITH TIME ZONE": "TIMESTAMP(6) NULL",
    }

    def __init__(self, port, password):
        super().__init__(f"mysql://owner:{password}@{HOST}:{port}/shop")
        self.port, self.password = port, password

    def connect(self, user="owner"):
        import pymysql

        login = {"user": user, "password": self.password, "database": "shop"}
        return pymysql.connect(host=HOST, port=self.port, autocommit=True, **login)

    def quoted(self, name):
        return f"`{name}`"

    def storable(self, table):
        def is_unfit(cell):
            is_early = getattr(cell, "tzinfo", None) and cell.year < 1970
            return is_early or (isinstance(cell, float) and not math.isfinite(cell))

        return without(table, is_unfit)

    def insert(self, name, rows, types):
        with self.connect() as connection, connection.cursor() as cursor:
            cursor.execute("SET time_zone = '+00:00'")
            cursor.executemany(
                f"INSERT INTO {name} VALUES ({', '.join(['%s'] * len(types))})", rows
            )


class Trino(Portable):
    dialect = "trino"
    types: ClassVar = {
        "FLOAT": "REAL",
        "TIME": "TIME(6)",
        "TIMESTAMP": "TIMESTAMP(6)",
        "TIMESTAMP WITH TIME ZONE": "TIMESTAMP(6) WITH TIME ZONE",
    }

    def __init__(self, port):
        super().__init__(f"trino://owner@{HOST}:{port}/memory/default?timezone=%22{ZONE}%22")
        self.port = port

    def connect(self, user="owner"):
        from trino.dbapi import connect

        return connect(HOST, self.port, user, catalog="memory", schema="default", timezone=ZONE)

    def insert(self, name, rows, types):
        def text(cell):
            return cell if cell is None else (json.dumps if isinstance(cell, float) else str)(cell)

        casts = ", ".join(f"CAST(r[{place}] AS {type_})" for place, type_ in enumerate(types, 1))
        step = 20_000 // len(types)
        for start in range(0, len(rows), step):
            some = json.dumps([[*map(text, row)] for row in rows[start : start + step]])
            array = "CAST(JSON '{}' AS ARRAY(ARRAY(VARCHAR)))".format(some.replace("'", "''"))
            self.run(f"INSERT INTO {name} SELECT {casts} FROM UNNEST({array}) AS t (r)")


class ClickHouse(Portable):
    dialect = "clickhouse"

    def __init__(self, port, password):
        super().__init__(f"clickhouse://owner:{password}@{HOST}:{port}/default")
        self.port, self.password = port, password

    def connect(self, user="owner"):
        from clickhouse_connect.dbapi import connect

        return connect(host=HOST, port=self.port, username=user, password=self.password)

    def load(self, table, name=None):
        """A timestamp with no zone is loaded as it reads, in the server's zone."""
        name, types = (
            name or new_name(),
            {pa.timestamp("us"): "DateTime64(6)", pa.time64("us"): "String"},
        )
        names = [self.quoted(column) for column in table.column_names]
        items = [
            f"CAST({column} AS Nullable({types[type_]})) AS {column}" if type_ in types else column
            for column, type_ in zip(names, table.schema.types, strict=True)
        ]
        as_text = [c.cast(pa.string()) if c.type in types else c for c in table.columns]
        with tempfile.NamedTemporaryFile(suffix=".parquet") as file:
            pyarrow.parquet.write_table(pa.table(as_text, table.column_names), file.name)
            rows = f"SELECT {', '.join(items)} FROM file('{file.name}')"
            self.run(f"CREATE TABLE {name} ENGINE = MergeTree ORDER BY tuple() AS {rows}")
        return name


class After(Progress):
    """Calls `action` once, after the first statement that contains `text`."""

    def __init__(self, text, action):
        self.text, self.action, self.done = text, action, False

    def statement(self, sql, seconds):
        if self.text in sql and not self.done:
            self.done = True
            self.action()


HOSTILE = ["it's", 'a "b"', "back\\slash\\", "100%s %%", "${env:HOME}", "{x}", ":p ?", "NULL", ""]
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
            "gift": gift,
            "price": price,
            "items": some(rng.randrange(3)),
            "placed": some(start + dt.timedelta(minutes=minutes, milliseconds=250)),
            "due": some(dt.date(2021, 3, 1) + dt.timedelta(days=rng.randrange(3))),
            "outcome": some("lost" if minutes > 100 or rng.random() < 0.03 else f"late={late}"),
        }

    table = pa.Table.from_pylist([row(number) for number in range(rows)])
    return table.set_column(3, "price", table["price"].cast(pa.decimal128(8, 2)))
