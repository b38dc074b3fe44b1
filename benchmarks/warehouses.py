"""The speed of `reduce` in PostgreSQL and Spark, on servers that it starts on loopback.

    python benchmarks/warehouses.py --peer PYTHON [postgres] [spark] [shapes]

PYTHON is an interpreter with `scikit-rough 'scikit-learn<1.6' 'pyarrow<21'`.
"""

import argparse
import json
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import duckdb
from common import ROUGHSQL, TRUE_COLUMNS, markdown, run, synthetic

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent / "tests"))
from engines import servers  # noqa: E402

MILLION = 1_000_000
PEER_GIGABYTES = 16
EXECUTOR_MEGABYTES = 4096
GROUP_BY_ALL = "SELECT COUNT(*), SUM(n) FROM (SELECT *, COUNT(*) AS n FROM {} GROUP BY ALL)"
OURS = ["roughsql s", "Columns", "Statements", "Rows fetched"]


def seconds(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def reduce(address, table, *options):
    """Whole-process seconds, and the cells under OURS."""
    done = run(
        [*ROUGHSQL, "reduce", address, "--table", table, "--method", "gain", "--json", *options]
    )
    found = json.loads(done.output)
    if table != "noisy" or options:
        assert set(found["columns"]) == TRUE_COLUMNS, found["columns"]
    counts = [len(found["columns"]), found["statements"], f"{found['rows_fetched']:,}"]
    return done.seconds, [f"{done.seconds:.1f}", *counts]


def psql(address, *commands):
    program = servers.postgres_programs() / "psql"
    return run([program, address, "-qAt", "-vON_ERROR_STOP=1", *(f"-c{sql}" for sql in commands)])


@contextmanager
def loaded_postgres(**files):
    """A server with PostgreSQL's default settings, and a scratch CSV file."""
    with servers.postgres_server() as address, tempfile.TemporaryDirectory() as folder:
        csv = Path(folder, "table.csv")
        for name, path in files.items():
            table = duckdb.read_parquet(str(path))
            table.write_csv(str(csv))
            columns = ", ".join(f"{column} INT" for column in table.columns)
            copy = f"\\copy {name} FROM '{csv}' CSV HEADER"
            psql(address, f"CREATE TABLE {name} ({columns})", copy, f"VACUUM ANALYZE {name}")
        psql(address, "CHECKPOINT")
        yield address, csv


@contextmanager
def loaded_spark(**files):
    """Two executors of one core each, warmed up on a small table."""
    with servers.spark_server(EXECUTOR_MEGABYTES) as (session, address):
        for name, path in (files | {"small": synthetic(200_000)}).items():
            session.sql(f"CREATE TABLE {name} USING parquet LOCATION '{path}'")
        session.sql(GROUP_BY_ALL.format("small")).collect()
        reduce(address, "small")
        yield address, lambda sql: session.sql(sql).collect()


def postgres(arguments):
    files = {"clean": synthetic(MILLION), "noisy": synthetic(MILLION, noisy=True)}
    cases = [("clean", 0, []), ("noisy", 0.05, ["--tolerance", "0.02"]), ("noisy", 0, [])]

    def rows(address, csv):
        read_only = f"{address}?options=-cdefault_transaction_read_only%3Don"
        for table, epsilon, options in cases[: 1 if arguments.clean_only else None]:
            export = psql(address, f"\\copy {table} TO '{csv}' CSV HEADER").seconds
            peer = run([arguments.peer, HERE / "peer.py", csv, epsilon, PEER_GIGABYTES]).seconds
            for scratch, where in (("temporary tables", address), ("read-only", read_only)):
                ours, cells = reduce(where, table, *options)
                theirs = [f"{export:.1f} + {peer:.1f}", f"{(export + peer) / ours:.1f}"]
                yield [
                    f"1M {table}",
                    " ".join(options) or "--method gain",
                    scratch,
                    *cells,
                    *theirs,
                ]

    headers = ["PostgreSQL", "Options", "Transaction", *OURS]
    with loaded_postgres(**files) as server:
        markdown([*headers, "Export + scikit-rough s", "Times faster"], rows(*server))


def spark(arguments):
    sizes = {"clean": arguments.spark_rows, "noisy": arguments.noisy_spark_rows}
    cases = [("clean", []), ("noisy", ["--tolerance", "0.02"]), ("noisy", [])]
    cases = cases[: 1 if arguments.clean_only else None]
    files = {table: synthetic(sizes[table], noisy=table == "noisy") for table, _ in cases}

    def rows(address, query):
        plain = {table: seconds(query, GROUP_BY_ALL.format(table)) for table in files}
        for table, options in cases:
            ours, cells = reduce(address, table, *options)
            ratio = [f"{plain[table]:.1f}", f"{ours / plain[table]:.1f}"]
            name = f"{sizes[table] / MILLION:g}M {table}"
            yield [name, " ".join(options) or "--method gain", *cells, *ratio]

    with loaded_spark(**files) as server:
        markdown(["Spark", "Options", *OURS, "One GROUP BY s", "Ratio"], rows(*server))


def shapes(arguments):
    """Three ways to list the values of 30 columns of 1M rows."""
    columns = [f"c{column}" for column in range(30)]
    cases = " ".join(f"WHEN {place} THEN {column}" for place, column in enumerate(columns))
    places = ", ".join(f"({place})" for place in range(len(columns)))
    queries = {
        "UNION ALL s": " UNION ALL ".join(f"SELECT {c} FROM clean GROUP BY 1" for c in columns),
        "Long form s": f"SELECT c, CASE c {cases} END FROM clean"
        f" CROSS JOIN (VALUES {places}) AS v(c) GROUP BY 1, 2",
        "GROUPING SETS s": f"SELECT COALESCE({', '.join(columns)}) FROM clean"
        f" GROUP BY GROUPING SETS ({', '.join(f'({column})' for column in columns)})",
    }

    def rows():
        with loaded_postgres(clean=synthetic(MILLION)) as (address, _):
            times = [psql(address, "SET jit = off", sql).seconds for sql in queries.values()]
        yield ["PostgreSQL", *(f"{time:.1f}" for time in times)]
        with loaded_spark(clean=synthetic(MILLION)) as (_, query):
            yield ["Spark", *(f"{seconds(query, sql):.1f}" for sql in queries.values())]

    markdown(["Engine", *queries], rows())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (postgres, spark, shapes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--peer", default=sys.executable)
    parser.add_argument("--clean-only", action="store_true", help="leave out the noisy tables")
    parser.add_argument("--spark-rows", type=int, default=10 * MILLION)
    parser.add_argument("--noisy-spark-rows", type=int, default=MILLION)
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments)
