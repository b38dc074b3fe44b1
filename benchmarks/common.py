"""Shared by the benchmarks: synthetic tables, whole-process timing and Markdown output."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import duckdb

CACHE = Path(tempfile.gettempdir()) / "benchmark-tables-roughsql"
ROUGHSQL = [sys.executable, "-m", "roughsql"]
TRUE_COLUMNS = {"c0", "c3", "c7", "c11", "c13"}
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - started} {usage.ru_maxrss} {status}")
"""
"""A process inherits the peak memory of the one that starts it, so a small one does that."""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def synthetic(rows: int, noisy: bool = False, columns: int = 30) -> Path:
    """A Parquet file of uniform columns, column j with 2 + j mod 7 values.

    The label is (c0 + 2·c3 + c7·c11 + c13) mod 3. In a noisy table, 1% of labels are redrawn.
    """
    path = CACHE / f"{'noisy' if noisy else 'clean'}_{rows}_{columns}.parquet"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        cells = ", ".join(f"({_draw(j)} % {2 + j % 7})::INT AS c{j}" for j in range(columns))
        label = "(c0 + 2 * c3 + c7 * c11 + c13) % 3"
        if noisy:
            label = f"CASE WHEN {_draw(-1)} % 100 = 0 THEN {_draw(-2)} % 3 ELSE {label} END"
        table = f"SELECT i, {cells} FROM range({rows}) AS r(i)"
        draft = path.with_suffix(f".{os.getpid()}")
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false")
            rows_out = connection.sql(f"SELECT * EXCLUDE i, ({label})::INT AS class FROM ({table})")
            rows_out.write_parquet(str(draft))
        draft.rename(path)
    return path


def _draw(column: int) -> str:
    return f"hash(hash(i * 8192 + {column + 2}))"


def run(command: Sequence[object], repeats: int = 1) -> Run:
    """The run with the median wall time, with its peak resident memory."""
    runs = []
    for _ in range(repeats):
        launch = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
        done = subprocess.run(launch, stdout=subprocess.PIPE, text=True)
        output, _, figures = done.stdout.rstrip().rpartition("\n")
        seconds, kilobytes, status = map(float, figures.split())
        if status:
            raise SystemExit(f"Failed: {' '.join(map(str, command))}")
        runs.append(Run(seconds, kilobytes / 1024, output))
    return sorted(runs)[len(runs) // 2]


def group_by_all(path: Path, repeats: int = 1) -> Run:
    """One GROUP BY of all columns, timed inside its process, so without start-up."""
    script = (
        "import duckdb, sys, time; c = duckdb.connect(); c.sql('SET enable_progress_bar = false');"
        "t = time.perf_counter();"
        "c.execute('SELECT count(*), sum(n) FROM"
        " (SELECT *, count(*) AS n FROM read_parquet(?) GROUP BY ALL)', [sys.argv[1]]).fetchall();"
        "print(time.perf_counter() - t)"
    )
    done = run([sys.executable, "-c", script, path], repeats)
    return done._replace(seconds=float(done.output))


def markdown(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, each row as soon as it is measured."""
    print(f"\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
