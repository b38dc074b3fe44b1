"""Progress, warnings and statements on standard error."""

import itertools
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Self

from rich.cells import cell_len, set_cell_size

from roughsql import signals
from roughsql.api.progress import PythonProgress
from roughsql.inert import inert
from roughsql.report.numbers import plural

QUIET_SECONDS = 1.0
"""Starting Python takes up to another second, so every run over two seconds shows progress."""
SECONDS_BETWEEN_FRAMES = 0.15
SECONDS_BETWEEN_LOG_LINES = 5.0
ERASE = "\r\x1b[K"


class TerminalProgress(PythonProgress):
    """Says nothing on a short run. Then it redraws one line, or in a log adds one now and then."""

    def __init__(self, show_sql: bool) -> None:
        super().__init__(show_sql)
        self._stage, self._shown = "Starting", ""
        self._statements = 0
        self._warned: set[str] = set()
        self._redraws = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._started = time.monotonic()
        self._done = threading.Event()
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._tick, daemon=True)

    def stage(self, text: str) -> None:
        signals.check()
        self._stage = text

    def statement(self, sql: str, seconds: float) -> None:
        self._statements += 1
        if self.show_sql:
            with self._lock, suppress(OSError):
                self._erase()
                super().statement(sql, seconds)

    def warn(self, text: str) -> None:
        with self._lock:
            if text not in self._warned:
                self._warned.add(text)
                self._erase()
                say(f"Note: {inert(text)}\n")

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._thread.join()
        self._erase()

    def _tick(self) -> None:
        wait = QUIET_SECONDS if self._redraws else SECONDS_BETWEEN_LOG_LINES
        for spinner in itertools.cycle("|/-\\"):
            if self._done.wait(wait):
                return
            stage = self._stage
            line = f"[{time.monotonic() - self._started:3.0f} s] {inert(stage)}"
            with self._lock:
                if self._redraws:
                    wait = SECONDS_BETWEEN_FRAMES
                    done = f" ({plural(self._statements, 'statement')})" * bool(self._statements)
                    say(ERASE + _fitted(f"{spinner} {line}{done}"))
                elif stage != self._shown:
                    say(f"{line}\n")
                self._shown = stage

    def _erase(self) -> None:
        if self._redraws and self._shown:
            say(ERASE)
            self._shown = ""


def say(text: str) -> None:
    """Write to standard error. A run doesn't fail because nobody hears it."""
    with suppress(OSError):
        print(text, end="", file=sys.stderr, flush=True)


def _fitted(line: str) -> str:
    """A line that wrapped could not be erased."""
    width = 80
    with suppress(OSError):
        width = os.get_terminal_size(sys.stderr.fileno()).columns or width
    return line if cell_len(line) < width else set_cell_size(line, width - 1)
