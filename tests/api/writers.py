"""Every command that writes, and a way to run one in a process of its own, in trouble.

A command writes under `out/`. It has an old and a new version, which give different results.
"""

import ctypes
import multiprocessing
import os
import resource
import shutil
import signal
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import duckdb

import roughsql
import roughsql.cli
from roughsql import signals
from roughsql.io.sources import database

DESTINATIONS = [
    "reduce {rows} --output out/small.csv --html out/answer.html",
    "reduce {rows} --output out/small.parquet --proof out/proof.sql",
    "reduce out/shop.duckdb --table {version} --output-table small",
    "fit {rows} --into out/models.duckdb",
    "fit out/shop.duckdb --table {version} --into out/shop.duckdb --key id",
    "predict {store} {rows} --output out/scored.xlsx",
    "export {store} --format dbt --from orders --output out/scoring",
]
"""One command for each kind of destination. These meet every fault."""
WRITERS = [
    *DESTINATIONS,
    "check {rows} --columns a --output out/conflicts.jsonl --regions out/regions.csv",
    "check {rows} --columns a --html out/check.html",
    "rank {rows} --html out/rank.html",
    "evaluate {rows} --folds 2 --html out/evaluate.html",
    "segments {rows} --output out/segments.csv --html out/segments.html",
    "compare {rows} --by b --before 0 --after 1 --html out/change.html",
    "rules {store} --output out/rules.csv",
    "predict {store} {rows} --output out/scored.csv.gz",
    "predict {store} out/shop.duckdb --table {version} --output-table scored",
    "monitor {store} {rows} --html out/monitor.html",
    "export {store} --output out/score.sql",
    "export {store} --output out/model.html",
]
"""The others meet a full disk and a signal, which shows that they write through a destination."""

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        *("pytest", "pyarrow", "pandas", "xlsxwriter", "roughsql.cli.app"),
        *(f"roughsql.api.{name}" for name in ("check", "fit", "predict", "reduce", "stored")),
    ]
)
NEW_USER_AND_MOUNTS = 0x10000000 | 0x20000


def make_inputs(folder):
    """Rows, a model of them, and a database that holds them, in each version."""
    with duckdb.connect(folder / "shop.duckdb") as shop:
        for version, label in (("old", "a > 1"), ("new", "a > 0 AND b = 1")):
            shop.execute(
                f"CREATE TABLE {version} AS SELECT *, IF({label}, 'yes', 'no') AS label FROM"
                " (SELECT md5(range::text) AS id, range % 4 AS a, range % 3 AS b FROM range(900));"
                f"COPY {version} TO '{folder / version}.csv'"
            )
            roughsql.fit(folder / f"{version}.csv", into=folder / f"{version}.duckdb")


def contents(folder):
    """What a user would find in each file, hidden ones too. A database's log is part of it."""
    found = {}
    for path in sorted(folder.rglob("*")):
        name = str(path.relative_to(folder))
        if path.suffix == ".duckdb":
            with duckdb.connect(path, read_only=True) as con:
                for (table,) in con.sql("SHOW TABLES").fetchall():
                    rows = con.execute(f"FROM {table}")
                    found[name, table] = sorted(map(repr, rows.fetchall()))
        elif path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as book:
                found[name] = book.read("xl/worksheets/sheet1.xml")
        elif not (path.suffix == ".wal" and path.with_suffix("").exists()):
            found[name] = path.is_file() and path.read_bytes()
    return found


class Run:
    """`roughsql ARGUMENTS` in `folder`.

    `room` is the bytes left on the disk of `out/`. With `pause`, it stops just "before" or "after"
    the point from which it can't be ended, until `finish` is called.
    """

    def __init__(self, folder, arguments, room=None, pause=None):
        self._errors = tempfile.NamedTemporaryFile("r")  # noqa: SIM115
        self._line, theirs = PROCESSES.Pipe()
        given = (folder, arguments, self._errors.name, room, pause, theirs)
        self.process = PROCESSES.Process(target=_main, args=given, daemon=True)
        self.process.start()
        theirs.close()
        if pause:
            self._line.recv()

    def finish(self):
        """The exit status, and what was printed on standard error."""
        with suppress(OSError):
            self._line.send("go on")
        self.process.join()
        with self._errors as errors:
            return self.process.exitcode, "".join(x for x in errors if not x.startswith("["))


def _main(folder, arguments, errors, room, pause, line):
    os.chdir(folder)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(os.open(errors, os.O_WRONLY), 2)
    sys.argv, tempfile.tempdir = ["roughsql", *arguments], str(folder / "scratch")
    database.SECONDS_TO_OPEN = 0
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    hold = signals.hold

    def pausing():
        signals.hold = hold
        if pause == "after":
            hold()
        line.send("paused")
        line.recv()
        hold()

    if pause:
        signals.hold = pausing
    is_mounted = room is not None and _limit_disk(Path("out"), room)
    try:
        roughsql.cli.main()
    finally:
        if is_mounted:
            Path("out/filler").unlink()
            shutil.copytree("out", "real")


def _limit_disk(out, room):
    """A small disk that only this process sees, or else a limit on the size of files."""
    user, group, libc = os.getuid(), os.getgid(), ctypes.CDLL(None)
    with suppress(AttributeError, OSError):
        if libc.unshare(NEW_USER_AND_MOUNTS) == 0:
            Path("/proc/self/setgroups").write_text("deny")
            Path("/proc/self/uid_map").write_text(f"0 {user} 1")
            Path("/proc/self/gid_map").write_text(f"0 {group} 1")
            before = shutil.copytree(out, "before")
            if libc.mount(b"tmpfs", bytes(out), b"tmpfs", 0, b"size=16m") == 0:
                shutil.copytree(before, out, dirs_exist_ok=True)
                (out / "filler").write_bytes(bytes(shutil.disk_usage(out).free - room))
                return True
    room = max(room, 300)  # for the message
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    return False
