"""The command as a process: its progress, its signals and its standard streams."""

import os
import re
import signal
import subprocess
import sys

import duckdb
import pytest

pty = pytest.importorskip("pty")

COMMAND = [sys.executable, "-m", "roughsql"]
ENDLESS = "SELECT sum(hash(i)) AS a, 1 AS d FROM range(1000000000000) AS t(i)"
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


@pytest.mark.parametrize("number", SIGNALS)
def test_progress_moves_until_a_signal_ends_a_query(tmp_path, number):
    (scratch := tmp_path / "scratch").mkdir()
    duckdb.connect(tmp_path / "empty.duckdb").close()
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [*COMMAND, "reduce", tmp_path / "empty.duckdb", "--query", ENDLESS],
        stderr=theirs,
        env=os.environ | {"TMPDIR": str(scratch), "TERM": "xterm"},
        preexec_fn=lambda: [signal.signal(number, signal.SIG_DFL) for number in SIGNALS],
    ) as run:
        try:
            shown = b""
            while len(set(re.findall(rb"(.) \[ *\d+ s\] Reading the table", shown))) < 2:
                shown += os.read(ours, 1024)
                assert b"\n" not in shown
            run.send_signal(number)
            while b"\n" not in shown:
                shown += os.read(ours, 1024)
            assert run.wait() == 130
        finally:
            run.kill()
            os.close(ours)
            os.close(theirs)
    assert shown.endswith(b"\r\x1b[KInterrupted.\r\n")
    assert list(scratch.iterdir()) == []


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("rules $STORE >&-", 1, "it is closed."),
        ("rules $STORE >/dev/full", 1, "No space left on device."),
        ("rules $STORE -o r.csv >/dev/full", 1, "device. The run's other results were written."),
        ("--help >/dev/full", 1, "No space left on device."),
        ("export $STORE -o score.sql >&- 2>&-", 0, ""),
        ("rules nowhere.duckdb 2>/dev/full", 2, ""),
    ],
)
def test_a_stream_that_is_closed_or_full(store, tmp_path, arguments, status, said):
    done = subprocess.run(
        ["sh", "-c", f'exec "$@" {arguments}', "sh", *COMMAND],
        env=os.environ | {"STORE": str(store), "PYTHONUNBUFFERED": ""},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (status, bool(said)), done.stderr
    assert done.stderr.strip().endswith(said)


def test_a_reader_that_has_left_is_not_complained_of(store):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "rules", store], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")
