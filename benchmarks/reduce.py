"""The speed of the forward methods, whole process, beside scikit-rough and one GROUP BY.

    python benchmarks/reduce.py --data FOLDER --peer PYTHON [peer] [plain] [scale] [noise] [start]

PYTHON is an interpreter with `scikit-rough 'scikit-learn<1.6' 'pyarrow<21'`.
"""

import argparse
import json
import sys
import time
from pathlib import Path

import duckdb
from common import ROUGHSQL, TRUE_COLUMNS, group_by_all, markdown, run, synthetic

import roughsql
from roughsql.progress import Progress

HERE = Path(__file__).parent
MILLION = 1_000_000
PEER_GIGABYTES = 16


def reduce(path, *options, repeats=3):
    """By `gain`, unless the options name another method."""
    options = options if "--method" in options else ("--method", "gain", *options)
    done = run([*ROUGHSQL, "reduce", path, "--json", *options], repeats)
    return done, json.loads(done.output)["columns"]


def peer(arguments):
    clean, noisy = synthetic(MILLION), synthetic(MILLION, noisy=True)
    cases = [
        ("1M clean", clean, 0, [[], ["--method", "rslrs"]]),
        ("1M noisy", noisy, 0, [[], ["--method", "rslrs"]]),
        ("1M noisy, peer's epsilon 0.05", noisy, 0.05, [["--tolerance", "0.02"]]),
    ]
    for name in ("connect_4", "fars", "kddcup99_10pct") if arguments.data else ():
        cases.append((name, arguments.data / "tables" / f"{name}.parquet", 0, [[]]))

    def rows():
        for name, path, epsilon, variants in cases:
            command = [arguments.peer, HERE / "peer.py", path, epsilon, PEER_GIGABYTES]
            theirs = run(command, arguments.peer_repeats)
            found = json.loads(theirs.output)["columns"]
            for options in variants:
                ours, columns = reduce(path, *options)
                if "--tolerance" in options:
                    assert set(columns) == TRUE_COLUMNS, columns
                mine = [f"{ours.seconds:.2f}", f"{ours.megabytes:.0f}", len(columns)]
                other = [f"{theirs.seconds:.1f}", f"{theirs.megabytes:.0f}", len(found or ())]
                other.append(f"{theirs.seconds / ours.seconds:.1f}")
                if found is None:
                    other[2:] = [f"out of memory at {PEER_GIGABYTES} GB", "-"]
                yield [name, " ".join(options) or "--method gain", *mine, *other]

    figures = ["s", "MB", "columns"]
    headers = [*(f"roughsql {x}" for x in figures), *(f"scikit-rough {x}" for x in figures)]
    markdown(["Table", "Options", *headers, "Times faster"], rows())


class Rounds(Progress):
    """Times the greedy rounds of a run, by the stages that it announces."""

    started = seconds = None

    def stage(self, text):
        if text.startswith("Choosing"):
            self.started = self.started or time.perf_counter()
        elif self.started:
            self.seconds = self.seconds or time.perf_counter() - self.started


def plain_rounds(path, order, shrinks):
    """Seconds for the same rounds with one query a column, on a table that is already loaded."""
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute("CREATE TABLE t AS FROM read_parquet(?)", [str(path)])
        names, started = connection.table("t").columns[:-1], time.perf_counter()
        for done in range(len(order)):
            for name in (name for name in names if name not in order[:done]):
                key = ", ".join([*order[:done], name])
                connection.execute(
                    "SELECT count(*), sum(n) FILTER (WHERE pure) FROM"
                    f" (SELECT count(*) n, min(class) = max(class) pure FROM t GROUP BY {key})"
                ).fetchall()
            if shrinks:
                key = ", ".join(order[: done + 1])
                connection.execute(
                    f"CREATE OR REPLACE TABLE t AS FROM t SEMI JOIN (SELECT {key} FROM t"
                    f" GROUP BY ALL HAVING min(class) <> max(class)) USING ({key})"
                )
        return time.perf_counter() - started


def plain(arguments):
    def rows():
        for noisy in (False, True):
            path, ours = synthetic(MILLION, noisy), Rounds()
            order = [s.column for s in roughsql.reduce(path, method="rslrs", progress=ours).steps]
            others = [plain_rounds(path, order, shrinks) for shrinks in (False, True)]
            gains = [f"{seconds:.1f} ({seconds / ours.seconds:.1f}×)" for seconds in others]
            yield ["1M noisy" if noisy else "1M clean", len(order), f"{ours.seconds:.1f}", *gains]

    others = ["A query a column and round, s", "The same on a shrinking boundary, s"]
    markdown(["Table", "Rounds", "`rslrs`, s", *others], rows())


def scale(arguments):
    def rows():
        for count, columns in [(1, 30), (1, 300), (10, 30), (100, 30)]:
            path, repeats = synthetic(count * MILLION, columns=columns), 3 if count < 100 else 1
            ours, kept = reduce(path, "--memory-limit", "2GB", repeats=repeats)
            assert set(kept) == TRUE_COLUMNS, kept
            against = ["", ""]
            if count == 10:
                grouped = group_by_all(path, repeats).seconds
                against = [f"{grouped:.2f}", f"{ours.seconds / grouped:.2f}"]
            yield [f"{count}M", columns, f"{ours.seconds:.2f}", f"{ours.megabytes:.0f}", *against]

    markdown(["Rows", "Columns", "s", "Peak MB", "One GROUP BY of all columns, s", "Ratio"], rows())


def noise(arguments):
    """An exact reduct that must tell nearly all rows apart."""
    path = synthetic(arguments.noisy_rows, noisy=True)
    (ours, kept), grouped = reduce(path), group_by_all(path, 3).seconds
    assert set(kept) > TRUE_COLUMNS, kept
    figures = [len(kept), f"{ours.seconds:.1f}", f"{ours.megabytes:.0f}", f"{grouped:.2f}"]
    markdown(
        ["Noisy rows", "Columns kept", "s", "Peak MB", "One GROUP BY of all columns, s", "Ratio"],
        [[f"{arguments.noisy_rows:,}", *figures, f"{ours.seconds / grouped:.1f}"]],
    )


def start(arguments):
    zoo = arguments.data / "tables" if arguments.data else HERE.parent / "datasets"
    ours = reduce(zoo / "zoo.csv", repeats=9)[0].seconds
    imports = run([sys.executable, "-c", "import duckdb, pyarrow, sqlglot, typer"], 9).seconds
    markdown(
        ["zoo, s", "Importing duckdb, pyarrow, sqlglot and typer, s", "Ratio"],
        [[f"{ours:.2f}", f"{imports:.2f}", f"{ours / imports:.1f}"]],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peer, plain, scale, noise, start)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--data", type=Path, help="a folder with the public tables in tables/")
    parser.add_argument("--peer", default=sys.executable)
    parser.add_argument("--peer-repeats", type=int, default=1)
    parser.add_argument("--noisy-rows", type=int, default=10 * MILLION)
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments)
