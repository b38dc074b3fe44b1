"""The `roughsql` command: a thin layer over the functions of the same names."""

import gc
import io
import signal
import sys


def main() -> None:
    # Imports and SQL trees make many objects, and collecting after every few costs a tenth of a
    # short run. So does a last collection at exit, which freezing skips.
    gc.set_threshold(200_000)
    from roughsql.cli.app import app

    # Ending by an exception, as on Ctrl-C, lets a run remove its scratch.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="roughsql")
    finally:
        gc.freeze()
