"""Everything that one run opens, so that all of it is closed whatever happens."""

import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from roughsql.engines.base import Engine
from roughsql.engines.duckdb import DuckDB
from roughsql.progress import Progress

E = TypeVar("E", bound=Engine)


class Workspace(ExitStack):
    def __init__(self, progress: Progress | None = None, memory_limit: str | None = None) -> None:
        super().__init__()
        self.progress = progress or Progress()
        self.memory_limit = memory_limit

    def adopt(self, engine: E) -> E:
        """Close `engine` with the workspace."""
        self.callback(engine.close)
        return engine

    @cached_property
    def local(self) -> DuckDB:
        """A private DuckDB, for files and for small tables fetched from another engine."""
        return self.adopt(DuckDB(self.progress, memory_limit=self.memory_limit))

    @cached_property
    def folder(self) -> Path:
        """A private folder for scratch files."""
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="roughsql-")))
