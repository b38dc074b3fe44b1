"""What every function does first: sort its keywords, and open its source."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from roughsql.options import Options, Reading, Running, refuse_unknown
from roughsql.progress import Progress
from roughsql.report.blocks import inert
from roughsql.sources.fields import Source
from roughsql.sources.open import open_source
from roughsql.workspace import Workspace


class PythonProgress(Progress):
    """Warns through `warnings`, and can print each statement on standard error."""

    def __init__(self, show_sql: bool) -> None:
        self.show_sql = show_sql

    def statement(self, sql: str, seconds: float) -> None:
        if self.show_sql:
            print(f"-- {seconds:.3f} s\n{inert(sql)};", file=sys.stderr)

    def warn(self, text: str) -> None:
        warnings.warn(inert(text), stacklevel=2)


def workspace_for(keywords: dict[str, Any], *taken: type[Options]) -> Workspace:
    """Take the `Running` options, and refuse any keyword that is then left."""
    running = Running.take(keywords)
    refuse_unknown(keywords, Running, *taken)
    return Workspace(running.progress or PythonProgress(running.show_sql), running.memory_limit)


@contextmanager
def opened(
    source: Any, keywords: dict[str, Any], *taken: type[Options]
) -> Iterator[tuple[Source, Workspace]]:
    """Open a source with the keywords that are left after the groups `taken` have had theirs."""
    reading = Reading.take(keywords)
    with workspace_for(keywords, Reading, *taken) as workspace:
        workspace.progress.stage("Reading the table")
        yield open_source(source, reading, workspace), workspace
