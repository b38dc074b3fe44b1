"""The default `reduce` on the mixed table in each engine, on servers that it starts on loopback.

python benchmarks/each_engine.py [ENGINE[=ROWS] …]
"""

import json
import sqlite3
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
from common import CACHE, ROUGHSQL, markdown, run
from mixed import TRUE_COLUMNS, write_mixed

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from engines import backends, servers

MILLION = 1_000_000
PASSWORD = "benchmark"


def declared(path, text="VARCHAR(10)", double="DOUBLE"):
    table, own = duckdb.read_parquet(str(path)), {"VARCHAR": text, "DOUBLE": double}
    types = (own.get(str(type_), type_) for type_ in table.types)
    return ", ".join(map("{} {}".format, table.columns, types))


def as_csv(path, folder, null=""):
    duckdb.read_parquet(str(path)).write_csv(str(csv := folder / "mixed.csv"), na_rep=null)
    return csv


def duckdb_file(path, folder):
    engine = backends.DuckDBFile(folder / "mixed.duckdb")
    engine.run(f"CREATE TABLE mixed AS FROM '{path}'")
    yield engine


def sqlite(path, folder):
    engine, table = backends.SQLite(folder / "mixed.sqlite"), duckdb.read_parquet(str(path))
    cells = table.select("* REPLACE (day0::TEXT AS day0, day1::TEXT AS day1)")
    with closing(sqlite3.connect(engine.address)) as connection, connection:
        connection.execute(f"CREATE TABLE mixed ({declared(path)})")
        marks = ", ".join("?" * len(table.columns))
        for batch in cells.to_arrow_table().to_batches(100_000):
            rows = zip(*batch.to_pydict().values(), strict=True)
            connection.executemany(f"INSERT INTO mixed VALUES ({marks})", rows)
    yield engine


def postgres(path, folder):
    with servers.postgres_server() as address:
        engine = backends.Postgres(address)
        engine.run(f"CREATE TABLE mixed ({declared(path, double='FLOAT8')})")
        copy = f"-c\\copy mixed FROM '{as_csv(path, folder)}' CSV HEADER"
        run([servers.postgres_programs() / "psql", address, copy, "-cVACUUM ANALYZE mixed"])
        yield engine


def mysql(path, folder):
    options = (f"--secure-file-priv={folder}", "--innodb-buffer-pool-size=1G")
    with servers.mysql_server(PASSWORD, "UTC", *options) as port:
        engine, csv = backends.MySQL(port, PASSWORD), as_csv(path, folder, null=r"\N")
        engine.run(f"CREATE TABLE mixed ({declared(path)})")
        engine.run(
            f"LOAD DATA INFILE '{csv}' INTO TABLE mixed FIELDS TERMINATED BY ',' IGNORE 1 LINES"
        )
        yield engine


def clickhouse(path, folder):
    with servers.clickhouse_server(PASSWORD) as port:
        engine = backends.ClickHouse(port, PASSWORD)
        rows = f"SELECT * FROM file('{path}')"
        engine.run(f"CREATE TABLE mixed ENGINE = MergeTree ORDER BY tuple() AS {rows}")
        yield engine


def trino(path, folder):
    (folder / "rows").mkdir()
    (folder / "rows/mixed.parquet").hardlink_to(path)
    hive = "connector.name=hive\nhive.metastore=file\n"
    hive += f"hive.metastore.catalog.dir=file://{folder}/meta\n"
    with servers.trino_server(
        "UTC", ["-Xmx4g"], ["hive"], {"catalog/lake.properties": hive}
    ) as port:
        engine = backends.Trino(port)
        engine.run("CREATE SCHEMA lake.shop")
        where = f"format = 'PARQUET', external_location = 'file://{folder}/rows'"
        engine.run(f"CREATE TABLE lake.shop.mixed ({declared(path, 'VARCHAR')}) WITH ({where})")
        engine.run("CREATE VIEW mixed AS SELECT * FROM lake.shop.mixed")
        yield engine


def spark(path, folder):
    with servers.spark_server(2048) as (session, address):
        session.sql(f"CREATE TABLE mixed USING parquet LOCATION '{path}'")
        yield backends.Spark(session, address)


ENGINES = {
    "duckdb": (duckdb_file, 10 * MILLION),
    "clickhouse": (clickhouse, 10 * MILLION),
    "trino": (trino, 10 * MILLION),
    "spark": (spark, MILLION),
    "postgres": (postgres, MILLION),
    "mysql": (mysql, MILLION),
    "sqlite": (sqlite, MILLION),
}


def measured(choice):
    name, _, rows = choice.partition("=")
    load, rows = ENGINES[name][0], int(rows or ENGINES[name][1])
    CACHE.mkdir(exist_ok=True)
    if not (path := CACHE / f"mixed_{rows}.parquet").exists():
        write_mixed(path.with_stem("draft"), rows).rename(path)
    ends = ", ".join(f"MAX({column})" for column in duckdb.read_parquet(str(path)).columns)
    with (
        tempfile.TemporaryDirectory() as folder,
        contextmanager(load)(path, Path(folder)) as engine,
    ):
        for _ in range(2):  # The first warms the server up.
            started = time.perf_counter()
            engine.run(f"SELECT {ends} FROM mixed WHERE id % 1000 <> 7")
            one_scan = time.perf_counter() - started
        done = run([*ROUGHSQL, "reduce", engine.reader, "--table", "mixed", "--json"])
    found = json.loads(done.output)
    chosen = set(found["columns"])
    right = f"{len(chosen.intersection(TRUE_COLUMNS))} of {len(chosen)}"
    usage = [found["scans"] or "", f"{found['rows_fetched']:,}" if found["scans"] else ""]
    return [name, f"{rows / MILLION:g}M", f"{done.seconds:.1f}", f"{one_scan:.1f}", *usage, right]


if __name__ == "__main__":
    headers = [
        "Engine",
        "Rows",
        "`reduce` s",
        "One scan s",
        "Scans",
        "Rows fetched",
        "True columns",
    ]
    markdown(headers, map(measured, sys.argv[1:] or ENGINES))
