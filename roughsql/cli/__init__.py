"""The `roughsql` command: a thin layer over the functions of the same names."""

import gc
import io
import os
import sys

from roughsql import signals


def main() -> None:
    # Imports and SQL trees make many objects, and collecting after every few costs a tenth of a
    # short run. So does a last collection at exit, which freezing skips.
    gc.set_threshold(200_000)
    signals.install()
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from roughsql.cli.app import app

        app(prog_name="roughsql")
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:  # A command reports its own, so this is from --help or --version.
        sys.exit(f"Error: Can't write to standard output: {error.strerror}.")
    finally:
        gc.freeze()
        _drop_unwritten()


def _drop_unwritten() -> None:
    """At exit Python would try these bytes again, complain, and change the exit status."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
