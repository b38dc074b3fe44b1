"""What a run says when it is called from Python."""

import sys
import warnings

from roughsql.inert import inert
from roughsql.progress import Progress


class PythonProgress(Progress):
    """Warns through `warnings`, and can print each statement on standard error."""

    def __init__(self, show_sql: bool) -> None:
        self.show_sql = show_sql

    def statement(self, sql: str, seconds: float) -> None:
        if self.show_sql:
            print(f"-- {seconds:.3f} s\n{inert(sql)};", file=sys.stderr)

    def warn(self, text: str) -> None:
        warnings.warn(inert(text), stacklevel=2)
