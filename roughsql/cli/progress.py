"""Progress, warnings and statements on standard error."""

import shutil
import sys
import threading
import time
from typing import Self

from roughsql.api.job import PythonProgress
from roughsql.report.blocks import inert

QUIET_SECONDS = 1.5
SECONDS_BETWEEN_LOG_LINES = 5.0


class TerminalProgress(PythonProgress):
    """Says nothing on a short run. Then it redraws one line, or in a log adds one now and then."""

    def __init__(self, show_sql: bool) -> None:
        super().__init__(show_sql)
        self._stage = self._shown = ""
        self._warned: set[str] = set()
        self._redraws = sys.stderr.isatty()
        self._started = time.monotonic()
        self._done = threading.Event()
        self._lock = threading.Lock()
        self._thread = threading.Thread(target=self._tick, daemon=True)

    def stage(self, text: str) -> None:
        self._stage = text

    def statement(self, sql: str, seconds: float) -> None:
        if self.show_sql:
            with self._lock:
                self._erase()
                super().statement(sql, seconds)

    def warn(self, text: str) -> None:
        with self._lock:
            if text not in self._warned:
                self._warned.add(text)
                self._erase()
                print(f"Note: {inert(text)}", file=sys.stderr)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._done.set()
        self._thread.join()
        self._erase()

    def _tick(self) -> None:
        wait = QUIET_SECONDS if self._redraws else SECONDS_BETWEEN_LOG_LINES
        while not self._done.wait(wait):
            line = inert(f"[{time.monotonic() - self._started:3.0f} s] {self._stage}")
            with self._lock:
                if self._redraws:
                    wait, width = 0.2, shutil.get_terminal_size().columns - 1
                    print(f"\r\x1b[K{line[:width]}", end="", file=sys.stderr, flush=True)
                elif self._stage != self._shown:
                    print(line, file=sys.stderr, flush=True)
                self._shown = self._stage

    def _erase(self) -> None:
        if self._redraws and self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._shown = ""
